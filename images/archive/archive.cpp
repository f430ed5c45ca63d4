// libarchive's own writer changes the umask and the working folder of the whole process, and cannot follow a link
// within the target, which every root with a merged /usr needs. So entries are written through FolderAsRoot.
#include "images/archive/archive.hpp"

#include <archive_entry.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <set>

#include "images/archive/folder_as_root.hpp"
#include "images/archive/reader.hpp"
#include "sandbox/base/text.hpp"
#include "sandbox/base/units.hpp"

namespace reprobox::images {
namespace {

class Extraction {
 public:
  Extraction(ArchiveReader& reader, const fs::path& folder, const Unpacking& how)
      : reader_(reader), root_(folder), how_(how) {}

  void run() {
    while (archive_entry* entry = reader_.next()) {
      count(512);
      const fs::path name = safe_name(archive_entry_pathname(entry));
      if (name.empty()) continue;
      if (how_.whiteouts && hides_nothing(name)) continue;
      const Fd parent = root_.folder(name.parent_path());
      if (how_.whiteouts && apply_whiteout(parent, name)) continue;
      place(entry, parent, name);
    }
  }

 private:
  void count(std::uint64_t bytes) {
    total_ += bytes;
    if (total_ <= how_.most_bytes) return;
    throw Error(Fault::input, reader_.fault("it holds more than the limit of " + format_size(how_.most_bytes)).what());
  }

  fs::path safe_name(const char* text) const {
    if (text == nullptr) throw reader_.fault("an entry has no readable name");
    if (std::string_view(text).size() >= PATH_MAX) throw reader_.fault("an entry's name is too long");
    fs::path name;
    for (const std::string& part : split(text, "/")) {
      if (part == "..") throw reader_.fault(fmt::format("the name {} leads outside it", text));
      if (part.size() > NAME_MAX) throw reader_.fault("an entry's name is too long");
      if (part != ".") name /= part;
    }
    return name;
  }

  // Where a folder has become a file or a link, image builders may still list whiteouts for what it held.
  bool hides_nothing(const fs::path& name) const {
    if (!name.filename().native().starts_with(".wh.")) return false;
    for (fs::path above = name.parent_path(); !above.empty(); above = above.parent_path()) {
      if (root_.open(above, O_PATH | O_DIRECTORY | O_NOFOLLOW) || !root_.open(above, O_PATH | O_NOFOLLOW)) continue;
      // An earlier archive's link to a folder is followed, as it is for any other entry.
      if (new_links_.contains(above) || !root_.open(above, O_PATH | O_DIRECTORY)) return true;
    }
    return false;
  }

  bool apply_whiteout(const Fd& parent, const fs::path& name) {
    const std::string leaf = name.filename();
    const bool is_whiteout = leaf.starts_with(".wh.");
    for (fs::path path = is_whiteout ? name.parent_path() : name; !path.empty(); path = path.parent_path()) {
      if (!written_.insert(path).second) break;
    }
    if (!is_whiteout) return false;
    const std::string hidden = leaf.substr(4);
    if (hidden == ".wh..opq") {
      hide_children(path_of(parent), name.parent_path());
    } else if (!hidden.empty() && hidden != "." && hidden != "..") {
      hide(path_of(parent) / hidden, name.parent_path() / hidden);
    }
    return true;
  }

  // A whiteout hides only what earlier archives left, wherever in this one it stands.
  void hide(const fs::path& path, const fs::path& name) {
    if (!written_.contains(name)) {
      remove_tree(path);
    } else if (fs::is_directory(fs::symlink_status(path))) {
      hide_children(path, name);
    }
  }

  void hide_children(const fs::path& path, const fs::path& name) {
    for (const fs::directory_entry& child : fs::directory_iterator(path)) hide(child, name / child.path().filename());
  }

  void place(archive_entry* entry, const Fd& parent, const fs::path& name) {
    const std::string leaf = name.filename();
    const mode_t type = archive_entry_filetype(entry);
    const mode_t mode = archive_entry_perm(entry) & ~(S_ISUID | S_ISGID);
    const char* linked = archive_entry_hardlink(entry);
    if (linked != nullptr && safe_name(linked) == name) return;

    struct stat old {};
    const bool exists = ::fstatat(parent.get(), leaf.c_str(), &old, AT_SYMLINK_NOFOLLOW) == 0;
    const bool is_folder = type == AE_IFDIR && linked == nullptr;
    if (is_folder && how_.keep_folder_links && S_ISLNK(old.st_mode) && root_.open(name, O_PATH | O_DIRECTORY)) return;
    const bool stays_a_folder = is_folder && S_ISDIR(old.st_mode);
    if (exists && !stays_a_folder) remove_tree(path_of(parent) / leaf);
    if (how_.whiteouts && type == AE_IFLNK) new_links_.insert(name);

    if (linked != nullptr) {
      link_to(safe_name(linked), parent, name);
    } else if (is_folder) {
      // With one uid and no capabilities, the owner's bits must stand in for root's right to enter and write.
      check(::fchmod(root_.folder(name).get(), mode | S_IRWXU), "set the mode of {}", name.native());
    } else if (type == AE_IFLNK) {
      const char* target = archive_entry_symlink(entry);
      if (target == nullptr || *target == '\0') throw reader_.fault(name.native() + " is a link to nothing");
      check(::symlinkat(target, parent.get(), leaf.c_str()), "make the link {}", name.native());
    } else if (type == AE_IFREG) {
      write_content(entry, parent, name, mode | S_IRUSR);
    }
  }

  void link_to(const fs::path& target, const Fd& parent, const fs::path& name) {
    const Fd folder = root_.open(target.parent_path(), O_PATH | O_DIRECTORY);
    if (folder && ::linkat(folder.get(), target.filename().c_str(), parent.get(), name.filename().c_str(), 0) == 0)
      return;
    if (folder && errno != ENOENT && errno != EPERM) throw_errno("make the link " + name.native());
    throw reader_.fault(
        fmt::format("{} is a hard link to {}, which is not a file in it", name.native(), target.native()));
  }

  void write_content(archive_entry* entry, const Fd& parent, const fs::path& name, mode_t mode) {
    const Fd file(check(::openat(parent.get(), name.filename().c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600),
                        "write {}", name.native()));
    for (std::string_view piece = reader_.read(); !piece.empty(); piece = reader_.read()) {
      count(piece.size());
      write_all(file.get(), piece);
    }
    check(::fchmod(file.get(), mode), "set the mode of {}", name.native());
    // Python trusts a .pyc file only if its source has kept its time.
    const std::array<timespec, 2> times{{{.tv_nsec = UTIME_OMIT}, {.tv_sec = archive_entry_mtime(entry)}}};
    check(::futimens(file.get(), times.data()), "set the time of {}", name.native());
  }

  ArchiveReader& reader_;
  FolderAsRoot root_;
  const Unpacking& how_;
  std::uint64_t total_ = 0;
  std::set<fs::path> written_;
  std::set<fs::path> new_links_;
};

}  // namespace

void unpack(const fs::path& archive, const fs::path& folder, const Unpacking& how) {
  fs::create_directories(folder);
  ArchiveReader reader(archive, how.whiteouts);
  if (how.member.empty()) return Extraction(reader, folder, how).run();
  while (archive_entry* entry = reader.next()) {
    const char* name = archive_entry_pathname(entry);
    if (name == nullptr || !std::string_view(name).starts_with(how.member)) continue;
    ArchiveReader inner(reader, false);
    return Extraction(inner, folder, how).run();
  }
  throw reader.fault("it holds no " + how.member);
}

}  // namespace reprobox::images
