// Python's database: a NAME-VERSION.dist-info folder for each package, beside its modules.
#include <algorithm>

#include "images/pip/line.hpp"
#include "images/pip/version.hpp"
#include "runner/intake/capture/host_files.hpp"
#include "runner/intake/capture/owners.hpp"

namespace reprobox::capture {
namespace {

constexpr std::size_t largest_metadata = 64 * mebibyte;

Strings metadata_values(const fs::path& info, const std::string& key) {
  Strings values;
  for (const std::string& line : split_lines(plain_text(small_file(info / "METADATA", largest_metadata)))) {
    if (line.empty()) break;
    if (line.starts_with(key + ":")) values.push_back(trim(line.substr(key.size() + 1)));
  }
  return values;
}

std::optional<Owner> served_package(const fs::path& info) {
  if (info.extension() != ".dist-info" || is_regular(info / "direct_url.json")) return std::nullopt;
  if (trim(small_file(info / "INSTALLER")) == "conda") return std::nullopt;
  const Strings names = metadata_values(info, "Name");
  const Strings versions = metadata_values(info, "Version");
  if (names.empty() || versions.empty()) return std::nullopt;
  const std::string name = images::pip::normal_name(names[0]);
  return Owner{"pip", name, versions[0], name + "==" + versions[0]};
}

struct RecordLine {
  std::string path;
  std::optional<std::uint64_t> size;
};

// PATH,HASH,SIZE as CSV. Only the path can need quotes.
RecordLine read_record_line(const fs::path& site, const std::string& line) {
  const std::size_t last = line.rfind(',');
  std::string name = line.substr(0, line.rfind(',', last - 1));
  if (name.size() > 1 && name.starts_with('"')) name = replace_all(name.substr(1, name.size() - 2), "\"\"", "\"");
  return {(site / name).lexically_normal(), parse_number(line.substr(last + 1))};
}

}  // namespace

Owners pip_owners(Paths& paths, const fs::path& site, bool everything) {
  Owners owners;
  for (const fs::path& info : entries_in(site)) {
    std::optional<Owner> owner = served_package(info);
    if (!owner) continue;
    for (const std::string& line : split(small_file(info / "RECORD", largest_metadata), "\r\n")) {
      const auto [path, size] = read_record_line(site, line);
      // pip itself is seldom what a command is about, and is in every environment.
      if (everything && owner->name != "pip" && path.ends_with("/__init__.py")) paths.insert(path);
      if (everything && owner->name != "pip" && fs::path(path).parent_path() == site) paths.insert(path);
      if (!paths.contains(path)) continue;
      std::error_code absent;
      owner->changed = size && fs::path(path).extension() == ".py" && fs::file_size(path, absent) != *size;
      owners[path] = *owner;
    }
  }
  return owners;
}

bool pip_versions_conflict(const fs::path& site, const std::map<std::string, std::string>& versions) {
  for (const fs::path& info : entries_in(site)) {
    const std::optional<Owner> owner = served_package(info);
    if (!owner || !versions.contains(owner->name)) continue;
    for (const std::string& requirement : metadata_values(info, "Requires-Dist")) {
      const std::size_t range = requirement.find_first_of("<>=!~");
      const auto version =
          versions.find(images::pip::normal_name(requirement.substr(0, requirement.find_first_of(" [(<>=!~"))));
      if (contains(requirement, ";") || range == std::string::npos || version == versions.end()) continue;
      if (!images::pip::satisfies(version->second, join(split(requirement.substr(range), " )"), ""))) return true;
    }
  }
  return false;
}

}  // namespace reprobox::capture
