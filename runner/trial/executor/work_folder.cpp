#include "runner/trial/executor/work_folder.hpp"

#include <sys/stat.h>

#include "runner/model/surroundings.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/sha256.hpp"

namespace reprobox {

using sandbox::Placement;

Placement placement_of(const std::string& target, const Json& file, const images::Store& store) {
  if (file.is_null()) return {Placement::Kind::absent, target};
  if (is_local_file(file)) {
    throw Error(Fault::input, fmt::format("{} is a file of the machine that made this record", printable_line(target)),
                "`reprobox capture -o bug.yaml -- COMMAND` writes a manifest that has the files.");
  }
  if (file.contains("link")) return {Placement::Kind::link, target, file.at("link")};
  const auto mode = static_cast<unsigned>(parse_number(value_text(file.at("mode")), 8).value());
  if (file.contains("folder")) return {Placement::Kind::folder, target, "", mode};
  if (file.contains("text")) return {Placement::Kind::text, target, file.at("text"), mode};
  if (!store.has_blob(file.at("sha256"))) {
    throw Error(Fault::input, fmt::format("the content of {} is not in this machine's store", target),
                "A record names its files by hash. To move it to another machine, use `reprobox pack`.");
  }
  return {Placement::Kind::copy, target, store.blob(file.at("sha256")), mode};
}

std::string file_state(const fs::path& path) {
  struct stat status {};
  ::lstat(path.c_str(), &status);
  return fmt::format("{} {} {} {}.{}\n", path.native(), status.st_ino, status.st_size, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

WorkFolder::WorkFolder(const Manifest& manifest, const images::Store& store) : folder_(manifest.folder), store_(store) {
  for (const Side& side : {manifest.own, good_side(manifest)}) {
    for (const auto& [target, file] : entries_of(side.environment, DeltaKind::file)) {
      if (!file.contains("folder")) named_.insert(target);
    }
  }
}

fs::path WorkFolder::real_path(const std::string& target) const {
  return is_beneath(target, work_folder) ? folder_.native() + target.substr(work_folder.size()) : target;
}

std::vector<Placement> WorkFolder::all_files(const Environment& environment) const {
  std::vector<Placement> placements;
  for (const auto& [target, file] : entries_of(environment, DeltaKind::file)) {
    if (!file.is_null()) placements.push_back(placement_of(real_path(target), file, store_));
  }
  return placements;
}

// Every file is looked at for every trial, since its owner may go on editing during a long search.
std::vector<Placement> WorkFolder::changes_for(const Environment& environment) {
  const std::map<std::string, Json> files = entries_of(environment, DeltaKind::file);
  std::vector<Placement> placements;
  for (const std::string& target : named_) {
    const fs::path path = real_path(target);
    if (!files.contains(target) && !is_in_place(path, nullptr)) placements.push_back({Placement::Kind::absent, path});
  }
  for (const auto& [target, file] : files) {
    const fs::path path = real_path(target);
    if (!is_in_place(path, file)) placements.push_back(placement_of(path, file, store_));
  }
  return placements;
}

bool WorkFolder::is_in_place(const fs::path& path, const Json& file) {
  std::error_code unreadable;
  const fs::file_status status = fs::symlink_status(path, unreadable);
  if (file.is_null()) return !fs::exists(status);
  if (file.contains("folder")) return fs::is_directory(status);
  if (file.contains("link"))
    return fs::is_symlink(status) && fs::read_symlink(path).native() == value_text(file.at("link"));
  if (!fs::is_regular_file(status) || !file.contains("sha256")) return false;
  const bool is_program = (status.permissions() & fs::perms::owner_exec) != fs::perms::none;
  if (is_program != value_text(file.at("mode")).starts_with('7')) return false;
  const std::scoped_lock lock(mutex_);
  std::string& hash = hashes_[file_state(path)];
  if (hash.empty()) hash = sha256_of_file(path);
  return hash == value_text(file.at("sha256"));
}

}  // namespace reprobox
