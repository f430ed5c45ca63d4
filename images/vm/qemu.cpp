#include "images/vm/qemu.hpp"

#include <fcntl.h>
#include <linux/kvm.h>
#include <re2/re2.h>
#include <sys/ioctl.h>

#include "images/client/client.hpp"
#include "images/client/configuration.hpp"
#include "images/kernels/boot_files.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/fd.hpp"

namespace reprobox::images {
namespace {

struct Board {
  const char* program;
  const char* package;
  const char* type;
  const char* emulated_cpu;
  const char* console;
};

// Five levels of page tables, SVE and pointer authentication are rare in real machines, and slow to emulate.
Board board_for(const std::string& arch) {
  if (arch == "arm64")
    return {"qemu-system-aarch64", "qemu-system-arm", "virt,gic-version=max", "neoverse-n1", "ttyAMA0"};
  return {"qemu-system-x86_64", "qemu-system-x86", "pc", "max,la57=off", "ttyS0"};
}

bool kvm_makes_machines() {
  const Fd kvm(::open("/dev/kvm", O_RDWR | O_CLOEXEC));
  return kvm && Fd(::ioctl(kvm.get(), KVM_CREATE_VM, 0));
}

std::string cpu_of(const Hardware& hardware) {
  if (hardware.cpu.empty()) return hardware.kvm ? "host" : board_for(hardware.arch).emulated_cpu;
  std::string model = replace_all(hardware.cpu, " ", "");
  if (model != "help" && RE2::FullMatch(model, R"([\w.-]{1,60}(,[\w.+=-]{1,60}){0,40})")) return model;
  throw Error(Fault::input, fmt::format("'{}' is not a CPU model", printable_line(hardware.cpu, 60)),
              "Name a QEMU model, with features to add or remove: Nehalem, or Haswell,-avx2.");
}

}  // namespace

bool offers_kvm(const Hardware& hardware) {
  // Under KVM a CPU model only hides features: their instructions still run.
  if (!configured_flag("kvm", true) || hardware.arch != sandbox::host_arch() || !hardware.cpu.empty()) return false;
  static const bool works = kvm_makes_machines();
  return works;
}

// A plain user's PATH often lacks sbin.
std::string find_mke2fs() {
  for (const char* name : {"mke2fs", "/usr/sbin/mke2fs", "/sbin/mke2fs"}) {
    if (const std::optional<fs::path> found = find_program(name)) return *found;
  }
  return "mke2fs";
}

void require_vm_programs(const std::string& arch) {
  const Board board = board_for(arch);
  const std::pair<std::string, const char*> needs[] = {
      {board.program, board.package}, {"mkfs.erofs", "erofs-utils"}, {find_mke2fs(), "e2fsprogs"}};
  Strings programs;
  Strings packages;
  for (const auto& [program, package] : needs) {
    if (find_program(program)) continue;
    programs.push_back(program);
    packages.emplace_back(package);
  }
  if (programs.empty()) return;
  throw Unsupported(fmt::format("a virtual machine for {} needs {} on PATH", arch, listed(programs)),
                    fmt::format("Run `sudo apt install --no-install-recommends {}`.", join(packages, " ")));
}

Strings qemu_command(const Hardware& hardware) {
  const Board board = board_for(hardware.arch);
  const sandbox::Machine& machine = hardware.machine;
  Strings command{board.program, "-nodefaults", "-no-user-config", "-no-reboot"};
  const auto add = [&](const char* option, const std::string& value) {
    command.insert(command.end(), {option, value});
  };
  add("-sandbox", "on,obsolete=deny,elevateprivileges=deny,spawn=deny");
  add("-accel", hardware.kvm ? "kvm" : "tcg");
  add("-machine", board.type);
  add("-cpu", cpu_of(hardware));
  add("-m", fmt::format("{}M", machine.memory / mebibyte));
  add("-smp", std::to_string(machine.cores));
  add("-nic", "none");
  add("-display", "none");
  add("-serial", "stdio");
  add("-kernel", fs::path(machine.kernel) / kernel_image_name);
  add("-initrd", initramfs_file);
  // A panic restarts the machine, which ends QEMU. On a busy host the timer's test would fail, and cause one.
  add("-append", fmt::format("console={} quiet printk.time=0 panic=-1 no_timer_check cryptomgr.notests "
                             "rcupdate.rcu_expedited=1",
                             board.console));
  add("-drive", fmt::format("file={},format=raw,if=virtio,readonly=on", folders_file));
  add("-drive", fmt::format("file={},format=raw,if=virtio,cache=unsafe", scratch_file));
  add("-device", fmt::format("virtio-serial-pci,max_ports={}", port_names.size()));
  for (const Port port : {command_port, output_port, error_port, input_port, terminal_port}) {
    add("-chardev", fmt::format("socket,id={0},path={0}", port_names.at(port)));
    add("-device", fmt::format("{},chardev={},nr={}", port == terminal_port ? "virtconsole" : "virtserialport",
                               port_names.at(port), static_cast<std::size_t>(port)));
  }
  return command;
}

}  // namespace reprobox::images
