#include "sandbox/confine/remedies.hpp"

#include "sandbox/confine/host.hpp"
#include "sandbox/confine/mounts.hpp"

namespace reprobox::sandbox {
namespace {

constexpr const char* container_flags =
    "--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined";
constexpr const char* old_kernel_remedy =
    "The sandbox needs Linux 5.12 or newer. `reprobox capture`, `reprobox bisect --in-place -- COMMAND` and "
    "`--in vm` work without it.";

}  // namespace

std::string namespace_remedy(const Error& refusal) {
  const int error = refusal.error_number();
  if (!has_mount_setattr()) return old_kernel_remedy;
  const std::string or_a_vm = " Or add `--in vm`, which runs a manifest in a virtual machine.";
  if (error == ENOSPC || error == EUSERS) {
    return "This host allows no more namespaces. Raise the user.max_*_namespaces settings, for example with "
           "`sudo sysctl user.max_user_namespaces=15000`." +
           or_a_vm;
  }
  if (error == EAGAIN || error == ENOMEM) return "This host is out of processes or memory. Try a lower -j.";
  if (setting_is("/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1")) {
    return "AppArmor restricts user namespaces here, as on Ubuntu 24.04. Install reprobox's .deb, which has a profile "
           "that allows them, or run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`." +
           or_a_vm;
  }
  if (setting_is("/proc/sys/kernel/unprivileged_userns_clone", "0")) {
    return "User namespaces are turned off for plain users. Run `sudo sysctl kernel.unprivileged_userns_clone=1`." +
           or_a_vm;
  }
  return fmt::format(
      "A seccomp filter, a security module or a chroot forbids user namespaces here. Start a Docker container with "
      "`{}`. `reprobox capture` and `reprobox bisect -- COMMAND` need no namespaces, and nor does `--in vm`, "
      "which runs a manifest in a virtual machine.",
      container_flags);
}

std::string overlay_remedy(const fs::path& layer) {
  if (!has_mount_setattr()) return old_kernel_remedy;
  const std::string unfit = unfit_file_system(layer);
  if (unfit.empty()) {
    return "Load overlayfs with `sudo modprobe overlay`, and set REPROBOX_HOME to a folder on a local ext4, XFS or "
           "Btrfs disk. `dmesg` has the kernel's reason.";
  }
  return fmt::format(
      "The store is on {}, which cannot hold layers. Set REPROBOX_HOME to a folder on a local ext4, XFS or Btrfs disk "
      "(in a container, a volume).",
      unfit);
}

std::string proc_remedy() {
  return "Parts of this host's /proc are covered, as in a container, so the kernel refuses a fresh one. Start the "
         "container with `--security-opt systempaths=unconfined`, or pass `--allow weak` to let the script see this "
         "host's process list.";
}

std::string seccomp_remedy() { return "The sandbox needs a kernel with CONFIG_SECCOMP_FILTER that lets us use it."; }

void with_remedy(const std::function<void()>& step, const std::function<std::string(const Error&)>& remedy) {
  try {
    step();
  } catch (const Error& error) {
    throw Error(error.fault(), error.what(), remedy(error));
  }
}

}  // namespace reprobox::sandbox
