// How QEMU is started for a guest.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "sandbox/spec/spec.hpp"

namespace reprobox::images {

// All that a guest is given as it boots. Commands that agree in it can share one.
struct Hardware {
  sandbox::Machine machine;
  std::string arch;
  std::string cpu;         // a QEMU model; empty for the best that there is
  std::uint64_t disk = 0;  // for what commands write
  bool kvm = false;        // the processor itself runs the guest

  bool operator==(const Hardware&) const = default;
};

// Each is a socket in QEMU's folder, and a port of the guest with that number. init.sh opens them.
enum Port : std::size_t { terminal_port, command_port, output_port, error_port, input_port, port_count };
constexpr std::array<const char*, port_count> port_names{"terminal", "commands", "output", "errors", "input"};

// The other files that QEMU finds in its folder.
constexpr const char* initramfs_file = "initramfs";
constexpr const char* folders_file = "folders";
constexpr const char* scratch_file = "scratch";

// Whether this host offers KVM for such a guest. Only a boot shows whether that works.
bool offers_kvm(const Hardware& hardware);

// Throws Unsupported, with the package to install, if the host lacks QEMU or a program that makes disks.
void require_vm_programs(const std::string& arch);
std::string find_mke2fs();

Strings qemu_command(const Hardware& hardware);

}  // namespace reprobox::images
