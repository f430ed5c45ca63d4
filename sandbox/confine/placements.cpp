#include "sandbox/confine/placements.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <system_error>

#include "sandbox/base/error.hpp"
#include "sandbox/confine/entries.hpp"

namespace reprobox::sandbox {
namespace {

constexpr int most_links = 40;  // as in the kernel

void change_mode(const fs::path& path, unsigned mode) { fs::permissions(path, static_cast<fs::perms>(mode & 07777)); }

void place_folder(const fs::path& root, const Placement& placement, const fs::path& name) {
  // /lib is a link to a folder on most systems, and replacing it would take every library away.
  if (fs::is_directory(resolve_in(root, placement.target))) return;
  fs::remove(name);
  make_folder(name);
  if ((placement.mode & 0111) != 0) change_mode(name, placement.mode);
}

void place_at(const fs::path& root, const Placement& placement) {
  fs::path target = placement.target;
  if (!target.has_filename()) target = target.parent_path();
  if (!target.has_filename() || target.filename() == "." || target.filename() == "..") {
    if (placement.kind == Placement::Kind::folder) return;
    throw Error(Fault::environment, "it does not end in a name");
  }
  const fs::path name = resolve_in(root, target.parent_path()) / target.filename();
  if (placement.kind != Placement::Kind::absent) make_folders(name.parent_path());
  if (placement.kind == Placement::Kind::folder) return place_folder(root, placement, name);
  if (fs::exists(fs::symlink_status(name))) fs::remove_all(name);
  if (placement.kind == Placement::Kind::link) make_link(name, placement.source);
  if (placement.kind == Placement::Kind::text) make_file(name, placement.source);
  if (placement.kind == Placement::Kind::copy) fs::copy_file(placement.source, name);
  if (placement.kind == Placement::Kind::text || placement.kind == Placement::Kind::copy) {
    change_mode(name, placement.mode);
  }
}

}  // namespace

fs::path resolve_in(const fs::path& root, const fs::path& path) {
  Strings ahead;
  const auto go_along = [&](const fs::path& next) {
    const Strings names = split(next.native(), "/");
    ahead.insert(ahead.end(), names.rbegin(), names.rend());
  };
  go_along(path);
  fs::path here = root;
  for (int links = 0; !ahead.empty();) {
    const std::string name = std::move(ahead.back());
    ahead.pop_back();
    if (name == ".." && here != root) here = here.parent_path();
    if (name == ".." || name == ".") continue;
    if (!fs::is_symlink(fs::symlink_status(here / name))) {
      here /= name;
      continue;
    }
    if (++links > most_links) throw Error(Fault::environment, fmt::format("the links in {} loop", path.native()));
    const fs::path points_to = fs::read_symlink(here / name);
    if (points_to.is_absolute()) here = root;
    go_along(points_to);
  }
  return here;
}

std::vector<fs::path> make_folders(const fs::path& folder) {
  std::vector<fs::path> missing;
  for (fs::path path = folder; !path.empty() && !fs::exists(path); path = path.parent_path()) missing.push_back(path);
  std::reverse(missing.begin(), missing.end());
  for (const fs::path& path : missing) make_folder(path);
  return missing;
}

void place(const fs::path& root, const Placement& placement) {
  const auto failure = [&](const std::string& reason) {
    const std::string from = placement.kind == Placement::Kind::copy ? " from " + placement.source : "";
    return Error(Fault::environment, fmt::format("cannot place {}{}: {}", placement.target, from, reason));
  };
  try {
    place_at(root, placement);
  } catch (const fs::filesystem_error& error) {
    throw failure(error.code().message());
  } catch (const Error& error) {
    throw failure(replace_all(error.what(), " " + root.native() + "/", " /"));
  }
}

}  // namespace reprobox::sandbox
