// Refuses writes outside some folders, with no namespace or privilege.
#pragma once

#include "sandbox/base/text.hpp"

namespace reprobox::sandbox {

// 0 where the kernel has none, or a filter refuses it. Version 1 refuses to move a file to another folder.
int landlock_version();

// From now on this process and its children can make, write and remove files only beneath `writable`, and files
// directly in /dev/shm. Devices and the files of /proc and /sys can still be written. Landlock does not look at
// changes of mode, owner, time or extended attributes, nor before version 3 at truncation.
void refuse_writes_outside(const Strings& writable);

}  // namespace reprobox::sandbox
