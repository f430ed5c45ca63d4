// Lets a command rename folders on a plain user's overlays.
//
// There overlayfs answers EXDEV for a folder that lies in the lower layer, and few programs but mv then copy it. So
// each rename is held until the folder has been replaced with a copy in the upper layer, which can be renamed.
#pragma once

#include "sandbox/init/call_listener.hpp"

namespace reprobox::sandbox {

// Made before the command's process is.
class FolderMover {
 public:
  // In the command's process. Where seccomp is refused, such renames go on failing.
  void submit() const;
  // In the init, once that process exists.
  void start();

 private:
  CallListener listener_;
};

}  // namespace reprobox::sandbox
