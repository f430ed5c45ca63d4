// Mounting, in a mount namespace of our own.
#pragma once

#include <sys/mount.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "sandbox/base/fd.hpp"
#include "sandbox/base/files.hpp"

namespace reprobox::sandbox {

// Every host has it, and it can hold no layer or file that we would hide from ourselves.
constexpr const char* scratch_point = "/dev/pts";

constexpr std::uint64_t inert = MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV;
constexpr std::uint64_t read_only = MOUNT_ATTR_RDONLY;

// The type of the file system on each mount point.
std::map<fs::path, std::string> host_mounts();

// A copy of `source` and the mounts beneath it, attached nowhere, with MOUNT_ATTR_* flags added to them all.
Fd clone_tree(const fs::path& source, std::uint64_t attributes);
void attach_tree(const Fd& tree, const fs::path& target);
void bind_tree(const fs::path& source, const fs::path& target, std::uint64_t attributes);
void restrict_tree(const fs::path& mounted, std::uint64_t attributes);
void move_tree(const fs::path& source, const fs::path& target);

void mount_memory(const fs::path& target, std::uint64_t size, mode_t mode);

struct OverlayOptions {
  unsigned long flags = MS_NOSUID | MS_NODEV;
  bool privileged = false;  // mounted by the host's root, for whom a lower folder can also be renamed
};

// `lower` is lowest first. `work` is a missing folder on the file system of `upper`. Leaves links, named after
// `target`, in the current folder.
void mount_overlay(const std::string& target, const std::vector<fs::path>& lower, const fs::path& upper,
                   const fs::path& work, const OverlayOptions& options = {});

// Makes `folder` the root, and lets go of the old one.
void pivot_into(const fs::path& folder);

// It came with Linux 5.12, but a kernel's version says nothing of backports.
bool has_mount_setattr();

}  // namespace reprobox::sandbox
