// Stacks a Spec's layers in a guest.
//
// The guest's own root mounts them, and not the sandbox, because what overlayfs allows a user namespace has changed
// with nearly every kernel, and we would blame the kernel for our own mounts. Such a mount does not read the attribute
// by which a layer's folder hides those beneath it. So a layer that has one gets another just beneath, in which that
// name is removed.
#pragma once

#include "images/vm/guest.hpp"

namespace reprobox::images {

constexpr const char* root_in_guest = "/root";
constexpr const char* writes_in_guest = "/scratch/upper";
constexpr const char* copies_in_guest = "/scratch/copies";  // of the mounts that can be written

struct GuestRoot {
  std::string mount;  // scripts for the guest
  std::string unmount;
};

GuestRoot plan_root(const sandbox::Spec& spec, Guest& guest, FolderDisk& folders);

// Where the guest has a copy of this machine's file or folder, as it was when it was first asked for.
std::string share_with_guest(const fs::path& path, Guest& guest, FolderDisk& folders);

// Those of the machine's sysctls that a new namespace does not inherit.
std::map<std::string, std::string> namespace_sysctls(const sandbox::Machine& machine);

// A command for the guest's shell.
std::string sysctl_command(const std::string& name, const std::string& value);

}  // namespace reprobox::images
