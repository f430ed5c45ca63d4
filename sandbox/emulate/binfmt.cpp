#include "sandbox/emulate/binfmt.hpp"

#include <elf.h>
#include <fcntl.h>
#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <set>

#include "sandbox/base/error.hpp"
#include "sandbox/confine/entries.hpp"
#include "sandbox/confine/mounts.hpp"
#include "sandbox/emulate/architecture.hpp"

namespace reprobox::embedded {
std::string_view qemu_shim();
}

namespace reprobox::sandbox {
namespace {

// QEMU and the shim are programs of the host's architecture too, and a rule that matched them would loop. Our copies
// have this byte of ELF padding set, and the rule asks for it to be clear.
constexpr std::size_t native_mark = EI_NIDENT - 1;

std::string escaped(const std::array<std::uint8_t, 20>& bytes) {
  std::string text;
  for (const std::uint8_t byte : bytes) text += fmt::format("\\x{:02x}", byte);
  return text;
}

// P passes argv[0] on, and F opens the shim now, while its path still leads to it.
std::string binfmt_rule(const Architecture& architecture, const fs::path& shim) {
  std::array<std::uint8_t, 20> magic{ELFMAG0, 'E', 'L', 'F'};
  std::array<std::uint8_t, 20> mask{0xff, 0xff, 0xff, 0xff, 0xff, 0xff};
  magic[EI_CLASS] = architecture.wide ? ELFCLASS64 : ELFCLASS32;
  magic[EI_DATA] = architecture.big_endian ? ELFDATA2MSB : ELFDATA2LSB;
  mask[native_mark] = 0xff;
  const auto set_half_word = [&](std::size_t at, std::uint16_t value, std::uint8_t low_mask) {
    const std::size_t low = architecture.big_endian ? at + 1 : at;
    magic.at(low) = value & 0xff;
    mask.at(low) = low_mask;
    magic.at(low ^ 1) = value >> 8;
    mask.at(low ^ 1) = 0xff;
  };
  set_half_word(offsetof(Elf64_Ehdr, e_type), ET_EXEC, 0xfe);  // or ET_DYN
  set_half_word(offsetof(Elf64_Ehdr, e_machine), architecture.elf_machine, 0xff);
  return fmt::format(":reprobox:M::{}:{}:{}:PF", escaped(magic), escaped(mask), shim.native());
}

std::string shim_for(const std::string& model) {
  std::string shim(embedded::qemu_shim());
  const std::string ended = model + '\0';
  shim.replace(shim.find("reprobox cpu model"), ended.size(), ended);
  shim.at(native_mark) = 1;
  return shim;
}

void copy_as_native(const fs::path& program, const fs::path& copy) {
  fs::copy_file(program, copy);
  fs::permissions(copy, static_cast<fs::perms>(0755));
  check(::pwrite(open_file(copy, O_WRONLY).get(), "\1", 1, native_mark), "mark {}", copy.native());
}

// Not busybox, which is every other program too.
std::set<fs::path> shells_in_root() {
  std::set<fs::path> shells;
  for (const char* name : {"/bin/sh", "/bin/dash", "/bin/bash", "/usr/bin/bash"}) {
    std::error_code absent;
    const fs::path shell = fs::canonical(name, absent);
    if ((shell.filename() != "dash" && shell.filename() != "bash") || !fs::is_regular_file(shell)) continue;
    std::array<char, SELFMAG> magic{};
    read_some(open_file(shell, O_RDONLY).get(), magic.data(), magic.size());
    if (std::memcmp(magic.data(), ELFMAG, SELFMAG) == 0 && fs::file_size(shell) < 16 * mebibyte) shells.insert(shell);
  }
  return shells;
}

bool script_sets_a_dropped_limit(const Spec& spec) {
  static const RE2 call(R"(\bulimit[ \t]+(-\w+[ \t]+)*-[SH]*[sdv][ \t]+[\w$"])");
  return RE2::PartialMatch(join(spec.command, " "), call) ||
         std::any_of(spec.placements.begin(), spec.placements.end(), [](const Placement& placement) {
           return placement.kind == Placement::Kind::text && RE2::PartialMatch(placement.source, call);
         });
}

void provide_qemu(const Emulation& emulation, const fs::path& path) {
  if (emulation.arch != host_arch()) {
    make_file(path);
    bind_tree(emulation.qemu, path, 0);
    return;
  }
  copy_as_native(emulation.qemu, path);
}

// Before Linux 6.7 only the host's rules apply. Its QEMU will do for another architecture if the kernel holds it open.
void rely_on_host_rule(const Emulation& emulation, const Spec& spec, std::vector<Missing>& missing) {
  const std::string reason = std::strerror(errno);
  const std::string rule =
      fmt::format("/proc/sys/fs/binfmt_misc/qemu-{}", architecture_named(emulation.arch).qemu_name);
  const Strings lines = spec.cpu.empty() && fs::exists(rule) ? split_lines(read_file(rule)) : Strings{};
  if (lines.size() < 3 || lines[0] != "enabled" || !contains(lines[2], "F")) {
    throw Unsupported(
        "cannot mount a private binfmt_misc: " + reason,
        "`cpu` needs Linux 6.7 or newer, with `sudo modprobe binfmt_misc`. On older kernels `arch` works once "
        "`sudo apt install qemu-user-static binfmt-support` has registered QEMU for the whole host.");
  }
  missing.emplace_back("This host's own binfmt_misc rule chose the emulated CPU, so /proc/cpuinfo may not match it.");
  if (spec.limits.stack < Limits{}.stack || spec.limits.stack == unlimited) {
    missing.emplace_back("The stack is QEMU's own 8 MiB: another size needs Linux 6.7 or newer.", Setting::stack);
  }
}

}  // namespace

void start_emulation(const Emulation& emulation, const Spec& spec, std::vector<Missing>& missing) {
  for (const std::string& sentence : emulation.missing) missing.emplace_back(sentence);
  // The shim knows this folder. Its own tmpfs keeps QEMU out of the trial's disk limit.
  const fs::path folder = "dev/.emulator";
  make_folder(folder);
  mount_memory(folder, unlimited, 0755);
  make_file(folder / "cpuinfo", emulation.cpuinfo, 0444);
  bind_tree(folder / "cpuinfo", "proc/cpuinfo", read_only);

  // The rules last as long as this mount, so it goes along into the root.
  make_folder(folder / "rules");
  make_folder(folder / "shells");
  if (::mount("binfmt_misc", (folder / "rules").c_str(), "binfmt_misc", 0, nullptr) == 0) {
    provide_qemu(emulation, folder / "qemu");
    make_file(folder / "shim", shim_for(emulation.cpu), 0755);
    write_setting(folder / "rules/register", binfmt_rule(architecture_named(emulation.arch), folder / "shim"));
  } else {
    rely_on_host_rule(emulation, spec, missing);
  }
  restrict_tree(folder, read_only);
}

void let_shells_set_limits(const Emulation& emulation, const Spec& spec, std::vector<Missing>& missing) {
  if (spec.installing) return;  // it may replace a shell
  const bool own_arch = emulation.arch == host_arch();
  const std::set<fs::path> shells = own_arch ? shells_in_root() : std::set<fs::path>{};
  const fs::path folder = "/dev/.emulator/shells";
  if (!shells.empty()) mount_memory(folder, unlimited, 0755);
  std::size_t count = 0;
  for (const fs::path& shell : shells) {
    const fs::path copy = folder / std::to_string(count++);
    copy_as_native(shell, copy);
    bind_tree(copy, shell, read_only);
  }
  if (!shells.empty()) restrict_tree(folder, read_only);
  if (shells.empty() && script_sets_a_dropped_limit(spec)) {
    missing.emplace_back(
        "QEMU ignores the script's `ulimit -s`, `-d` and `-v`. Set `limits.stack` or `limits.address_space`.",
        own_arch ? Setting::cpu : Setting::arch);
  }
  if (spec.limits.address_space != unlimited) {
    missing.emplace_back("QEMU's own memory counts against the limit on address_space.");
  }
}

}  // namespace reprobox::sandbox
