#include "sandbox/emulate/architecture.hpp"

#include <elf.h>
#include <unistd.h>

#include <cstdlib>

#include "sandbox/base/error.hpp"
#include "sandbox/base/text.hpp"

namespace reprobox::sandbox {
namespace {

// On arm64 QEMU would choose a CPU with SVE and pointer authentication, which few machines have and it emulates slowly.
constexpr Architecture architectures[] = {
    {"amd64", "x86_64", EM_X86_64, true, false, "max"}, {"arm64", "aarch64", EM_AARCH64, true, false, "neoverse-n1"},
    {"armel", "arm", EM_ARM, false, false, ""},         {"armhf", "arm", EM_ARM, false, false, ""},
    {"i386", "i386", EM_386, false, false, ""},         {"mips64el", "mips64el", EM_MIPS, true, false, ""},
    {"ppc64el", "ppc64le", EM_PPC64, true, false, ""},  {"riscv64", "riscv64", EM_RISCV, true, false, ""},
    {"s390x", "s390x", EM_S390, true, true, ""}};

}  // namespace

const Architecture& architecture_named(std::string_view name) {
  Strings names;
  for (const Architecture& architecture : architectures) {
    if (architecture.name == name) return architecture;
    names.emplace_back(architecture.name);
  }
  throw Error(Fault::input, fmt::format("cannot emulate the architecture '{}'", name),
              fmt::format("Use {}.", listed(names, "or")));
}

fs::path find_qemu(const Architecture& architecture) {
  const char* path = std::getenv("PATH");
  // From Debian 13 on, the one without the suffix is static.
  for (const char* suffix : {"-static", ""}) {
    for (const fs::path folder : split(path != nullptr ? path : "/usr/bin", ":")) {
      const fs::path qemu = folder / fmt::format("qemu-{}{}", architecture.qemu_name, suffix);
      if (folder.is_absolute() && ::access(qemu.c_str(), X_OK) == 0) return fs::canonical(qemu);
    }
  }
  throw Unsupported(fmt::format("qemu-{}-static is not on PATH", architecture.qemu_name), qemu_remedy());
}

std::string qemu_remedy() {
  return "`arch` and `cpu` need a statically linked QEMU, 7.2 or newer: `sudo apt install qemu-user-static`.";
}

}  // namespace reprobox::sandbox
