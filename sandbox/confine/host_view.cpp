#include "sandbox/confine/host_view.hpp"

#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <set>
#include <utility>

#include <algorithm>
#include "sandbox/base/error.hpp"
#include "sandbox/confine/copies.hpp"
#include "sandbox/confine/entries.hpp"
#include "sandbox/confine/host.hpp"
#include "sandbox/confine/mounts.hpp"

namespace reprobox::sandbox {
namespace {

// What no overlay can show is copied for every trial, up to these sizes.
constexpr std::uint64_t largest_file_elsewhere = mebibyte;
constexpr TreeSize largest_own_part{2000, 64 * mebibyte};
constexpr TreeSize largest_own_folder{50'000, gibibyte};

bool is_kernels(const fs::path& path) { return path == "/proc" || path == "/sys" || path == "/dev"; }

bool may_write(const fs::path& path) { return ::access(path.c_str(), W_OK) == 0; }

unsigned long flags_of_mount(const fs::path& path) {
  struct statvfs status {};
  check(::statvfs(path.c_str(), &status), "read the flags of {}", path.native());
  return status.f_flag;
}

// An overlay answers ELOOP for its own top. This makes that a name that has been removed.
void hide_in_upper(const fs::path& hidden, const fs::path& folder, const fs::path& upper) {
  fs::path path;
  for (const fs::path& name : hidden.parent_path().lexically_relative(folder)) {
    path /= name;
    if (fs::create_directory(upper / path)) copy_attributes(folder / path, upper / path);
  }
  ::mknod((upper / path / hidden.filename()).c_str(), S_IFCHR, 0);
}

}  // namespace

HostView::HostView(const Spec& spec, fs::path writes, std::map<fs::path, std::string> mounts, bool all_ids)
    : command_folder_(fs::weakly_canonical(spec.folder)),
      writes_(std::move(writes)),
      mounts_(std::move(mounts)),
      uppers_(spec, all_ids),
      privileged_(is_privileged()),
      room_for_folders_(largest_own_part) {
  for (const Placement& placement : spec.placements) {
    if (placement.kind == Placement::Kind::absent) removed_.emplace_back(placement.target);
  }
}

fs::path HostView::new_name() { return writes_ / std::to_string(names_++); }

// Those beneath no other one.
std::vector<fs::path> HostView::mounts_in(const fs::path& folder) const {
  std::vector<fs::path> points;
  for (auto mount = mounts_.upper_bound(folder); mount != mounts_.end() && is_beneath(mount->first, folder); ++mount) {
    if (points.empty() || !is_beneath(mount->first, points.back())) points.push_back(mount->first);
  }
  return points;
}

void HostView::show(const fs::path& source, const fs::path& target) {
  if (fs::is_directory(fs::symlink_status(source))) return show_folder(source, target);
  show_file(source, target);
}

void HostView::show_if_possible(const fs::path& source, const fs::path& target) {
  try {
    if (!is_kernels(source)) show(source, target);
  } catch (const std::runtime_error&) {
    // It may be another user's, hidden by a later mount, or gone by now.
    if (::access(source.c_str(), R_OK) == 0) not_shown_.push_back(source);
  }
}

void HostView::show_folder(const fs::path& source, const fs::path& target) {
  const std::vector<fs::path> inner = mounts_in(source);
  const auto mount = mounts_.find(source);
  // Looking into an automounter's folder would set it off.
  if ((mount != mounts_.end() && mount->second == "autofs") || (flags_of_mount(source) & ST_RDONLY) != 0) {
    attach_tree(clone_tree(source, read_only), target);
  } else {
    try {
      overlay(source, target);
    } catch (const Error&) {
      if (!inner.empty()) return draw(source, target);
      show_read_only(source, target);
    }
  }
  for (const fs::path& point : inner) show_if_possible(point, target / point.lexically_relative(source));
}

void HostView::overlay(const fs::path& source, const fs::path& target, const Strings& beneath) {
  const std::string name = fmt::format("v{}_", names_);
  const fs::path upper = new_name();
  uppers_.make(source, upper);
  if (writes_.is_absolute() && is_beneath(writes_, source)) hide_in_upper(writes_, source, upper);
  // A placement names a path of the view, and a mount shows its folder under another.
  const bool is_in_its_own_place = source == "/" || target.native().ends_with(source.native());
  if (is_in_its_own_place) hide_removed_folders(source, upper);
  const unsigned long flags = flags_of_mount(source) & (ST_NOSUID | ST_NODEV | ST_NOEXEC);  // equal to the MS_ flags
  std::vector<fs::path> lower(beneath.begin(), beneath.end());
  lower.push_back(source);
  mount_overlay(name, lower, upper, new_name(), {.flags = flags, .privileged = privileged_});
  move_tree(name, target);
  ++overlays_;
}

// Removing a folder through the overlay takes a call for each file in it. One mark in the top does the same.
void HostView::hide_removed_folders(const fs::path& source, const fs::path& upper) const {
  for (const fs::path& folder : removed_) {
    std::error_code trouble;
    if (folder == source || !is_beneath(folder, source) || !fs::is_directory(fs::symlink_status(folder, trouble)) ||
        fs::canonical(folder, trouble) != folder || mounts_.contains(folder) || !mounts_in(folder).empty()) {
      continue;
    }
    const auto is_above = [&](const fs::path& other) { return other != folder && is_beneath(folder, other); };
    if (std::ranges::any_of(removed_, is_above)) continue;
    remove_tree(upper / folder.lexically_relative(source));
    hide_in_upper(folder, source, upper);
  }
}

// The command's own folder has to be writable, so it is copied.
void HostView::show_read_only(const fs::path& source, const fs::path& target) {
  attach_tree(clone_tree(source, read_only), target);
  const bool copied = is_beneath(command_folder_, source) && fs::is_directory(command_folder_) &&
                      room_left_by(command_folder_, largest_own_folder);
  if (copied) {
    const fs::path copy = new_name();
    copy_tree(command_folder_, copy);
    bind_tree(copy, target / command_folder_.lexically_relative(source), 0);
  }
  if (may_write(source) && !(copied && source == command_folder_)) read_only_.push_back(source);
}

// For a folder that may be entered and not listed, as /home often is.
std::vector<fs::path> HostView::known_entries(const fs::path& folder) const {
  std::vector<fs::path> paths = mounts_in(folder);
  paths.insert(paths.end(), uppers_.paths().begin(), uppers_.paths().end());
  std::set<fs::path> entries;
  for (const fs::path& path : paths) {
    if (path != folder && is_beneath(path, folder)) entries.insert(folder / *path.lexically_relative(folder).begin());
  }
  return {entries.begin(), entries.end()};
}

void HostView::draw(const fs::path& source, const fs::path& target) {
  const fs::path drawing = new_name();
  make_folder(drawing);
  bind_tree(drawing, target, 0);
  std::error_code unlisted;
  std::vector<fs::path> entries(fs::directory_iterator(source, unlisted), {});
  if (unlisted) entries = known_entries(source);
  for (const fs::path& entry : entries) {
    try {
      if (entry != writes_) draw_entry(entry, target / entry.filename());
    } catch (const std::runtime_error&) {
      if (::access(entry.c_str(), R_OK) == 0) not_shown_.push_back(entry);
    }
  }
  copy_attributes(source, drawing);
}

// A mount point cannot be removed or renamed, so what is small and the command's own is copied instead.
void HostView::draw_entry(const fs::path& source, const fs::path& target) {
  const fs::file_status status = fs::symlink_status(source);
  if (fs::is_symlink(status)) return make_link(target, fs::read_symlink(source));
  if (!fs::is_directory(status)) {
    if (is_copied(source)) return copy_regular_file(source, target);
    make_file(target);
    return attach_tree(clone_tree(source, read_only), target);
  }
  if (source.parent_path() == command_folder_ && may_write(source) && command_folder_.has_relative_path() &&
      !mounts_.contains(source) && mounts_in(source).empty()) {
    if (const std::optional<TreeSize> room = room_left_by(source, room_for_folders_)) {
      room_for_folders_ = *room;
      return copy_tree(source, target);
    }
  }
  make_folder(target, 0);
  show_if_possible(source, target);
}

// A file that is not is shown read-only.
bool HostView::is_copied(const fs::path& file) {
  if (!fs::is_regular_file(file) || ::access(file.c_str(), R_OK) < 0) return false;
  if (!may_write(file) && !may_write(file.parent_path())) return false;
  const std::uint64_t largest = is_beneath(file, command_folder_) ? largest_own_part.bytes : largest_file_elsewhere;
  if (fs::file_size(file) <= largest) return true;
  read_only_.push_back(file);
  return false;
}

void HostView::show_file(const fs::path& source, const fs::path& target) {
  if (!may_write(source) || !is_copied(source)) return attach_tree(clone_tree(source, read_only), target);
  const fs::path copy = new_name();
  copy_regular_file(source, copy);
  bind_tree(copy, target, 0);
}

void HostView::require_an_overlay() const {
  if (overlays_ == 0) throw Error(Fault::machine, "cannot mount an overlay");
}

void HostView::add_what_is_missing(std::vector<Missing>& missing) const {
  if (!read_only_.empty()) {
    missing.emplace_back(fmt::format("The command cannot write {}: no overlay can be put there.",
                                     printable_line(listed_briefly(read_only_, 4))));
  }
  if (!not_shown_.empty()) {
    missing.emplace_back(fmt::format("The command does not see what is in {}: it could not be mounted.",
                                     printable_line(listed_briefly(not_shown_, 4))));
  }
}

}  // namespace reprobox::sandbox
