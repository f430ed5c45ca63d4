#include "images/vm/folder_disk.hpp"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "images/client/client.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::images {
namespace {

constexpr std::uint64_t folder_disk_size = 1024 * gibibyte;
// A guest reads ahead, and would remember the zeros where a later image is to go.
constexpr std::uint64_t gap_between_images = 64 * mebibyte;

Strings opaque_folders(const fs::path& layer) {
  Strings names;
  for (fs::recursive_directory_iterator entry(layer); entry != fs::end(entry); ++entry) {
    if (entry->is_symlink() || !entry->is_directory()) continue;
    char mark = 0;
    if (::lgetxattr(entry->path().c_str(), "user.overlay.opaque", &mark, 1) != 1 || mark != 'y') continue;
    names.push_back(entry->path().lexically_relative(layer));
    entry.disable_recursion_pending();
  }
  return names;
}

}  // namespace

FolderDisk::FolderDisk(Store& store) : store_(store), folder_(store.scratch()) {
  const Fd disk = open_file(file(), O_WRONLY | O_CREAT | O_EXCL);
  check(::ftruncate(disk.get(), folder_disk_size), "make a sparse file for the guests' disk");
}

PackedFolder FolderDisk::once(const std::string& key, const std::function<PackedFolder()>& pack) {
  const std::scoped_lock guard(mutex_);
  if (!packed_.contains(key)) packed_.emplace(key, pack());
  return packed_.at(key);
}

PackedFolder FolderDisk::add_layer(const fs::path& layer) {
  return once("layer " + layer.native(), [&] { return PackedFolder{append(layer), opaque_folders(layer)}; });
}

PackedFolder FolderDisk::add_folder(const fs::path& folder) {
  return once("folder " + folder.native(), [&] { return PackedFolder{append(folder)}; });
}

PackedFolder FolderDisk::add_changing(const fs::path& folder) {
  const std::scoped_lock guard(mutex_);
  return {append(folder)};
}

PackedFolder FolderDisk::add_made(const std::string& name, const std::function<void(const fs::path&)>& fill) {
  return once("made " + name, [&] {
    const TemporaryFolder folder = store_.scratch();
    fill(folder.path());
    return PackedFolder{append(folder.path())};
  });
}

std::uint64_t FolderDisk::append(const fs::path& folder) {
  const fs::path image = folder_.path() / "image";
  // The short kind of inode has no time of its own, and Python would compile every module again.
  const Reply reply = call({.command = {"mkfs.erofs", "--all-root", "-x-1", "-Eforce-inode-extended", image, folder}});
  if (reply.status != 0) {
    throw Error(Fault::machine,
                fmt::format("mkfs.erofs cannot pack {}:\n{}", folder.native(), trim(last_lines(reply.err, 4))),
                "Every file in it must be readable, and the store's disk needs room for a copy.");
  }
  const std::uint64_t offset = end_;
  const Fd from = open_file(image, O_RDONLY);
  const Fd to = open_file(file(), O_WRONLY);
  fs::remove(image);
  check(::lseek(to.get(), static_cast<off_t>(offset), SEEK_SET), "seek in the guests' disk");
  while (const ssize_t sent = check(::sendfile(to.get(), from.get(), nullptr, gibibyte), "write the guests' disk")) {
    end_ += sent;
  }
  end_ += 2 * gap_between_images - end_ % gap_between_images;
  return offset;
}

}  // namespace reprobox::images
