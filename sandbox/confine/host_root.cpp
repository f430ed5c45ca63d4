#include "sandbox/confine/host_root.hpp"

#include <unistd.h>

#include <algorithm>

#include "sandbox/base/error.hpp"
#include "sandbox/confine/entries.hpp"
#include "sandbox/confine/mounts.hpp"

namespace reprobox::sandbox {
namespace {

constexpr std::uintmax_t largest_copied_file = 64 * kibibyte;

bool is_left_empty(const fs::path& folder) {
  return folder == "proc" || folder == "dev" || folder == "sys" || folder == "run";
}

// Whether `folder` is in `layer` with no link on the way, which could lead anywhere on the host.
bool has_folder(fs::path layer, const fs::path& folder) {
  std::error_code unreadable;
  return std::all_of(folder.begin(), folder.end(), [&](const fs::path& name) {
    return fs::is_directory(fs::symlink_status(layer /= name, unreadable));
  });
}

bool lies_in(const fs::path& layer, const fs::path& folder) { return is_beneath(fs::canonical(layer), "/" / folder); }

// A layer that was made on the host holds an empty copy of the very folder that it is then kept in. If that counted,
// the folder could not be one overlay, and each layer in the store would need its own.
bool adds_to(const fs::path& layer, const fs::path& folder) {
  std::error_code unreadable;
  return has_folder(layer, folder) && !(lies_in(layer, folder) && fs::is_empty(layer / folder, unreadable));
}

// Makes `folder` under `tree`, with the modes that it and those above it have on the host.
void imitate_folders(const fs::path& tree, const fs::path& folder) {
  fs::path path;
  for (const fs::path& name : folder) {
    path /= name;
    if (!fs::exists(tree / path)) fs::create_directory(tree / path, "/" / path);
  }
}

std::string overlay_name(std::size_t index) { return fmt::format("h{}_", index); }

}  // namespace

HostRoot::HostRoot(const Spec& spec, std::vector<fs::path> layers, fs::path upper, fs::path work,
                   std::vector<Missing>& missing)
    : layers_(std::move(layers)), upper_(std::move(upper)), work_(std::move(work)), mount_points_(host_mounts()) {
  open_for_writing("/var/tmp");
  open_for_writing(spec.folder);
  for (const Placement& placement : spec.placements) open_for_writing(fs::path(placement.target).parent_path());
  for (const Mount& mount : spec.mounts) open_for_writing(fs::path(mount.target).parent_path());
  make_folder(outline());
  draw({}, missing);
}

// Overlayfs cannot copy up a folder whose owner has no uid in the sandbox, but needs not if the copy is there already.
void HostRoot::open_for_writing(const fs::path& folder) const {
  std::error_code unreadable;
  fs::path known = fs::weakly_canonical(folder, unreadable).relative_path();
  while (!known.empty() && !has_folder("/", known)) known = known.parent_path();
  if (!known.empty() && !is_left_empty(*known.begin())) imitate_folders(upper_, known);
}

void HostRoot::draw(const fs::path& folder, std::vector<Missing>& missing) {
  std::error_code unreadable;  // what this user cannot see is left out
  for (const fs::directory_entry& entry : fs::directory_iterator("/" / folder, unreadable)) {
    const fs::path path = entry.path().relative_path();
    try {
      draw_entry(path, entry.symlink_status(unreadable), missing);
    } catch (const std::runtime_error& error) {
      // Other programs go on working in folders such as /tmp, so what was gone may also be back.
      if (as_error(error).error_number() != ENOENT && fs::exists(fs::symlink_status(entry.path(), unreadable))) throw;
    }
  }
}

void HostRoot::draw_entry(const fs::path& path, fs::file_status status, std::vector<Missing>& missing) {
  const fs::path on_host = "/" / path;
  if (fs::is_symlink(status)) make_link(outline() / path, fs::read_symlink(on_host));
  if (fs::is_regular_file(status) && ::access(on_host.c_str(), R_OK) == 0) draw_file(path);
  if (!fs::is_directory(status)) return;
  make_folder(outline() / path, static_cast<mode_t>(status.permissions()));
  if (is_left_empty(path) || ::access(on_host.c_str(), X_OK) < 0) return;
  if (needs_outline(path)) return draw(path, missing);
  try {
    overlay(path);
  } catch (const Error& error) {
    if (error.error_number() == ENOENT) return;
    missing.emplace_back(fmt::format("This machine's /{} is shown empty: {}.", path.native(), error.what()));
  }
}

void HostRoot::draw_file(const fs::path& file) {
  if (fs::file_size("/" / file) <= largest_copied_file) {
    make_file(outline() / file, read_file("/" / file), static_cast<mode_t>(fs::status("/" / file).permissions()));
    return;
  }
  make_file(outline() / file);
  const auto replaces = [&](const fs::path& layer) { return fs::exists(fs::symlink_status(layer / file)); };
  if (std::none_of(layers_.begin(), layers_.end(), replaces)) large_files_.push_back(file);
}

bool HostRoot::needs_outline(const fs::path& folder) const {
  const fs::path path = "/" / folder;
  const auto next = mount_points_.upper_bound(path);
  if (next != mount_points_.end() && is_beneath(next->first, path)) return true;
  // Nor may one folder of an overlay lie in another, as the store does in /home.
  return lies_in(upper_, folder) || std::any_of(layers_.begin(), layers_.end(), [&](const fs::path& layer) {
           return adds_to(layer, folder) && lies_in(layer, folder);
         });
}

void HostRoot::overlay(const fs::path& folder) {
  std::vector<fs::path> lower{"/" / folder};
  for (const fs::path& layer : layers_) {
    if (adds_to(layer, folder)) lower.push_back(layer / folder);
  }
  imitate_folders(upper_, folder);
  const std::string name = overlay_name(overlays_.size());
  overlays_.emplace_back();  // the name is used up even if the mount fails
  mount_overlay(name, lower, upper_ / folder, work_ / name);
  overlays_.back() = folder;
}

void HostRoot::attach(const fs::path& root) const {
  for (std::size_t index = 0; index < overlays_.size(); ++index) {
    const fs::path& folder = overlays_[index];
    // A layer may have removed or replaced it.
    if (!folder.empty() && has_folder(root, folder)) move_tree(overlay_name(index), root / folder);
  }
  for (const fs::path& file : large_files_) {
    try {
      if (has_folder(root, file.parent_path())) bind_tree("/" / file, root / file, read_only | inert);
    } catch (const Error& error) {
      if (error.error_number() != ENOENT) throw;
    }
  }
}

}  // namespace reprobox::sandbox
