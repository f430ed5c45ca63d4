// Keeps a command that has no namespaces from changing files outside its own folders.
//
// Landlock refuses most writes. It ignores chmod and its like, and cannot tell the command's own files in /dev/shm,
// which semaphores need, from the user's. Seccomp holds those calls until a thread of the init has looked at the path.
// The command could change the path after that, so this guards against accidents only.
#pragma once

#include <set>
#include <thread>
#include <utility>

#include "sandbox/init/channel.hpp"
#include "sandbox/init/guarded_calls.hpp"

namespace reprobox::sandbox {

class WriteGuard {
 public:
  // Made before the command's process is. `writable` is free of links.
  explicit WriteGuard(Strings writable) : writable_(std::move(writable)) {}
  WriteGuard(const WriteGuard&) = delete;
  WriteGuard& operator=(const WriteGuard&) = delete;
  // Removes what the command left in /dev/shm.
  ~WriteGuard();

  // In the command's process.
  void submit() const;
  // In the init, once that process exists.
  void start();

 private:
  void answer_calls();
  bool allows(const FileChange& change);

  Strings writable_;
  std::pair<Channel, Channel> handover_ = Channel::make_pair();
  Pipe stop_ = make_pipe();
  std::set<fs::path> shared_memory_;  // the names that the command has made there
  std::thread thread_;
};

}  // namespace reprobox::sandbox
