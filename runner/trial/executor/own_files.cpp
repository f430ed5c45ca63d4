#include "runner/trial/executor/own_files.hpp"

#include <set>

#include "runner/model/surroundings.hpp"
#include "runner/trial/executor/work_folder.hpp"
#include "runner/trial/executor/workdir.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox {
namespace {

void add_folders_above(const fs::path& path, std::set<fs::path>& folders) {
  for (fs::path folder = path.parent_path(); folder.has_relative_path() && folders.insert(folder).second;) {
    folder = folder.parent_path();
  }
}

std::vector<sandbox::Placement> changes_to_own_files(const Environment& environment, const images::Store& store) {
  std::map<fs::path, Json> files;  // as paths, all that lies in a folder follows it directly
  std::set<fs::path> filled;
  for (const auto& [path, file] : entries_of(environment, DeltaKind::file)) {
    files[path] = file;
    if (!file.is_null()) add_folders_above(path, filled);
  }
  std::vector<sandbox::Placement> placements;
  for (const auto& [path, file] : files) {
    if (is_local_file(file) || file.contains("folder") || (file.is_null() && filled.contains(path))) continue;
    if (file.is_null() && !placements.empty() && is_beneath(path, placements.back().target)) continue;
    placements.push_back(placement_of(path, file, store));
  }
  return placements;
}

// Where nothing can be mounted, HOME names a stand-in. The folders that any trial changes are real there, and all else
// in them is a link to the user's own.
std::vector<sandbox::Placement> stand_in_for_home(const Manifest& manifest, const fs::path& home, const fs::path& top) {
  using enum sandbox::Placement::Kind;
  std::set<fs::path> folders{home};
  add_folders_above(top, folders);
  for (const auto& [path, file] : entries_of(manifest.own.environment, DeltaKind::file))
    add_folders_above(path, folders);
  std::vector<sandbox::Placement> placements;
  for (const fs::path& real : folders) {
    if (!is_beneath(real, home) || is_beneath(real, top)) continue;
    if (!is_beneath(top, real)) placements.push_back({absent, real});
    placements.push_back({folder, real, "", 0755});
    std::error_code unreadable;
    for (const fs::directory_entry& entry : fs::directory_iterator(real, unreadable)) {
      if (!is_beneath(top, entry.path())) placements.push_back({link, entry.path(), entry.path()});
    }
  }
  return placements;
}

void change_in_a_copy(const Manifest& manifest, const fs::path& top, const fs::path& new_top, sandbox::Spec& spec) {
  spec.mounts.push_back({top, new_top});
  for (sandbox::Placement& placement : spec.placements) {
    if (is_beneath(placement.target, top)) placement.target.replace(0, top.native().size(), new_top);
  }
  const Json named = entries_of(manifest.own.environment, DeltaKind::env)["HOME"];
  std::error_code absent;
  const fs::path home = named.is_string() ? fs::canonical(value_text(named), absent) : fs::path();
  if (!home.has_relative_path() || is_beneath(home, top)) return;
  spec.mounts.push_back({"", value_text(named)});
  std::vector<sandbox::Placement> first = stand_in_for_home(manifest, home, top);
  if (new_top != top && is_beneath(top, home)) first.push_back({sandbox::Placement::Kind::link, top, top});
  spec.placements.insert(spec.placements.begin(), first.begin(), first.end());
}

}  // namespace

fs::path checkout_top(const fs::path& folder) {
  std::error_code unreadable;
  for (fs::path top = folder; top.has_relative_path(); top = top.parent_path()) {
    if (fs::exists(top / ".git", unreadable)) return top;
  }
  return folder;
}

void change_own_files(const Manifest& manifest, const Environment& environment, images::Context& context,
                      sandbox::Spec& spec) {
  if (spec.mode != sandbox::Mode::throw_away) {
    throw Error(Fault::input, "a comparison with `clean` takes files away, so it cannot run on the real ones",
                "Leave --in-place out.");
  }
  const bool has_workdir = environment.contains(workdir_id);
  const fs::path top = has_workdir ? checkout_top(manifest.folder) : manifest.folder;
  fs::path new_top = top;
  if (has_workdir) {
    std::error_code absent;
    if (!fs::equivalent(workdir_of(environment), top, absent)) new_top = real_workdir_of(environment);
    spec.folder = workdir_of(environment) + manifest.folder.native().substr(top.native().size());
    set_pwd(spec);
  }
  // A trace gave these their paths.
  for (sandbox::Placement& placement : spec.placements)
    placement.target = with_folder_replaced(placement.target, new_top, top);
  const std::vector<sandbox::Placement> changes = changes_to_own_files(environment, context.store);
  spec.placements.insert(spec.placements.begin(), changes.begin(), changes.end());
  if (context.launcher.throw_away() == sandbox::ThrowAway::copy) return change_in_a_copy(manifest, top, new_top, spec);
  if (new_top != top) spec.aliases.push_back({top, new_top});
}

}  // namespace reprobox
