// Keeps a command that has no namespaces from changing files outside its own folders.
//
// Landlock refuses most writes. It ignores chmod and its like, and cannot tell the command's own files in /dev/shm,
// which semaphores need, from the user's. Seccomp holds those calls until a thread of the init has looked at the path.
// The command could change the path after that, so this guards against accidents only.
#pragma once

#include <set>
#include <utility>

#include "sandbox/init/call_listener.hpp"
#include "sandbox/spec/missing.hpp"

namespace reprobox::sandbox {

class WriteGuard {
 public:
  // Made before the command's process is. `writable` is free of links.
  explicit WriteGuard(Strings writable) : writable_(std::move(writable)) {}

  // In the command's process.
  void submit() const;
  // In the init, once that process exists.
  void start();
  // Once the command has ended. Removes what it left in /dev/shm, and says if it was refused a write.
  void finish(std::vector<Missing>& missing);

 private:
  bool allows(const FileChange& change);
  void note_refusal(const fs::path& path);

  Strings writable_;
  std::set<fs::path> shared_memory_;  // the names that the command has made there
  fs::path first_refused_folder_;
  CallListener listener_;
};

}  // namespace reprobox::sandbox
