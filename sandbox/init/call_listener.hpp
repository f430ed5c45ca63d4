// Lets a thread of the init look at some of the command's system calls before the kernel acts on them.
#pragma once

#include <functional>
#include <thread>
#include <utility>
#include <vector>

#include "sandbox/init/channel.hpp"
#include "sandbox/init/guarded_calls.hpp"

namespace reprobox::sandbox {

// Made before the command's process is.
class CallListener {
 public:
  // Whether the call may go on. If not, it fails with EACCES.
  using Decision = std::function<bool(const std::vector<FileChange>&)>;

  CallListener() = default;
  CallListener(const CallListener&) = delete;
  CallListener& operator=(const CallListener&) = delete;
  ~CallListener() { stop(); }

  // In the command's process, with the result of hold_calls().
  void hand_over(const Fd& listener) const;
  // In the init, once that process exists.
  void start(Decision decide);
  void stop();

 private:
  void answer_calls(const Decision& decide) const;

  std::pair<Channel, Channel> handover_ = Channel::make_pair();
  Pipe stop_ = make_pipe();
  std::thread thread_;
};

}  // namespace reprobox::sandbox
