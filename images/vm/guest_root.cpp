#include "images/vm/guest_root.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "sandbox/base/error.hpp"
#include "sandbox/confine/layers.hpp"

namespace reprobox::images {
namespace {

// Adds its folders, by their names in /disks and highest first.
void add_guest_layer(const PackedFolder& layer, Guest& guest, Strings& lower, std::string& script) {
  const std::string name = fs::path(guest.mount(layer)).filename();
  if (std::ranges::count(lower, name) > 0) return;  // overlayfs refuses it twice, and only the higher place matters
  lower.push_back(name);
  if (layer.opaque.empty()) return;
  lower.push_back(name + "h");
  script += fmt::format("if [ ! -e {} ]; then\n", lower.back());
  for (const std::string& folder : layer.opaque) {
    const fs::path mark = fs::path(lower.back()) / folder;
    script += fmt::format("mkdir -p {}; mknod {} c 0 0\n", shell_word(mark.parent_path().native()),
                          shell_word(mark.native()));
  }
  script += "fi\n";
}

}  // namespace

GuestRoot plan_root(const sandbox::Spec& spec, Guest& guest, FolderDisk& folders) {
  std::vector<PackedFolder> layers;
  for (const std::string& layer : spec.layers) layers.push_back(folders.add_layer(layer));
  const auto fill = [&](const fs::path& folder) {
    sandbox::fill_machine_layer(folder, spec);
    // The user's umask has no part in a sandbox.
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
      const unsigned mode = entry.path().filename() == "tmp" ? 01777 : entry.is_directory() ? 0755 : 0644;
      fs::permissions(entry, static_cast<fs::perms>(mode));
    }
  };
  layers.insert(layers.begin() + (layers.empty() ? 0 : 1), folders.add_made("host " + spec.system.hostname, fill));

  GuestRoot root{"cd /disks\n", fmt::format("umount {}\n", root_in_guest)};
  Strings lower;
  std::for_each(layers.rbegin(), layers.rend(),
                [&](const PackedFolder& layer) { add_guest_layer(layer, guest, lower, root.mount); });
  // Only tmpfs can be made to run full at a chosen size. Otherwise files must not take up the machine's memory.
  if (spec.limits.disk < sandbox::Limits().disk) {
    root.mount += fmt::format("mount -t tmpfs -o size={} tmpfs /scratch\n", spec.limits.disk);
    root.unmount += "umount /scratch\n";
  } else {
    root.unmount += fmt::format("rm -rf {} {} /scratch/work\n", writes_in_guest, copies_in_guest);
  }
  root.mount += fmt::format("mkdir {} /scratch/work\n", writes_in_guest);
  if (spec.keep_writes_in && !fs::is_empty(*spec.keep_writes_in)) {
    root.mount +=
        fmt::format("cp -a {}/. {}\n", guest.mount(folders.add_changing(*spec.keep_writes_in)), writes_in_guest);
  }
  // The features are turned off as they are in a user namespace, and so in the sandbox on the host.
  root.mount += fmt::format(
      "mount -t overlay -o nosuid,nodev,lowerdir={0},upperdir={1},workdir=/scratch/work,"
      "index=off,xino=off,metacopy=off,redirect_dir=nofollow,volatile overlay {2}\n",
      join(lower, ":"), writes_in_guest, root_in_guest);
  return root;
}

std::string share_with_guest(const fs::path& path, Guest& guest, FolderDisk& folders) {
  if (fs::is_directory(path)) return guest.mount(folders.add_folder(path));
  struct stat status {};
  check(::stat(path.c_str(), &status), "read {}", path.native());
  const std::string version =
      fmt::format("file {} {} {}.{}", path.native(), status.st_ino, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
  const auto copy = [&](const fs::path& folder) { fs::copy_file(path, folder / "file"); };
  return guest.mount(folders.add_made(version, copy)) + "/file";
}

std::map<std::string, std::string> namespace_sysctls(const sandbox::Machine& machine) {
  std::map<std::string, std::string> own = machine.sysctls;
  std::erase_if(own, [](const auto& entry) {
    constexpr std::array beginnings{"net.", "kernel.shm", "kernel.msg", "kernel.sem", "fs.mqueue.", "kernel.pid_max"};
    return std::ranges::none_of(beginnings, [&](const char* beginning) { return entry.first.starts_with(beginning); });
  });
  return own;
}

std::string sysctl_command(const std::string& name, const std::string& value) {
  return fmt::format("printf '%s\\n' {} >{}", shell_word(value),
                     shell_word("/proc/sys/" + replace_all(name, ".", "/")));
}

}  // namespace reprobox::images
