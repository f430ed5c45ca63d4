// Builds the file system that a command sees, and moves this process into it.
#pragma once

#include <vector>

#include "sandbox/base/files.hpp"
#include "sandbox/confine/blank.hpp"
#include "sandbox/spec/missing.hpp"

namespace reprobox::sandbox {

class Root {
 public:
  // Does what needs no Spec. Until enter(), the current folder is scratch space that holds proc, dev and sys, and
  // absolute paths are the host's.
  explicit Root(const Blank& blank);

  // `disk` is as for mount_layers(). Adds to `missing` each protection that the host refused.
  void enter(const Spec& spec, const fs::path& disk, std::vector<Missing>& missing);

  // Takes the mount points that enter() made out of a layer that is kept. The command must have ended.
  void tidy() const;

 private:
  void restrict_kernel(const Spec& spec, std::vector<Missing>& missing) const;
  fs::path make_mount_point(const fs::path& target, bool folder);

  bool real_root_;
  bool fresh_proc_ = false;
  std::vector<fs::path> mounted_;
  std::vector<fs::path> made_;
};

}  // namespace reprobox::sandbox
