#include "sandbox/spec/spec.hpp"

namespace reprobox::sandbox {

REPROBOX_DEFINE_JSON(Mount, host, target, writable, beneath)
REPROBOX_DEFINE_JSON(Placement, kind, target, source, mode)
REPROBOX_DEFINE_JSON(Limits, stack, nofile, address_space, file_size, shm, disk, processes, memory, cpus)
REPROBOX_DEFINE_JSON(System, umask, uid, aslr, hostname, tmp_exec, tty, clock, dir_order, traced)
REPROBOX_DEFINE_JSON(Alias, folder, target)
REPROBOX_DEFINE_JSON(Machine, kernel, memory, cores, sysctls)
REPROBOX_DEFINE_JSON(InGuest, root, sysctls)
REPROBOX_DEFINE_JSON(Spec, command, variables, folder, timeout, watch, interactive, input, patterns, mode, layers,
                     host_root, placements, mounts, aliases, keep_writes_in, writes_to_disk, installing, limits, system,
                     failing_syscalls, network, arch, cpu, allow_weak, machine, in_guest)

std::string host_arch() {
#if defined(__x86_64__)
  return "amd64";
#elif defined(__aarch64__)
  return "arm64";
#else
#error "reprobox runs on amd64 and arm64"
#endif
}

}  // namespace reprobox::sandbox
