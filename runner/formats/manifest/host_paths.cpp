#include "runner/formats/manifest/host_paths.hpp"

#include <unistd.h>

#include "sandbox/base/error.hpp"
#include "sandbox/base/text.hpp"

namespace reprobox {
namespace {

std::string remedy_for_missing(const fs::path& path) {
  Strings neighbours;
  std::error_code no_folder;
  for (const auto& entry : fs::directory_iterator(path.parent_path(), no_folder)) {
    neighbours.push_back(entry.path().filename());
  }
  const std::optional<std::string> nearest = nearest_word(path.filename().native(), neighbours);
  return nearest ? fmt::format("Did you mean `{}`?", *nearest) : "A relative path starts at the manifest's folder.";
}

}  // namespace

bool leads_outside(const fs::path& folder, const fs::path& name) {
  std::error_code unreachable;
  const fs::path path = fs::weakly_canonical(folder / name, unreachable);
  return unreachable || !is_beneath(path, fs::weakly_canonical(folder));
}

fs::path locate_host_path(const fs::path& folder, const fs::path& name, const images::Grants& grants) {
  std::error_code problem;
  fs::path path = fs::canonical(folder / name, problem);
  if (leads_outside(folder, problem ? name : path)) {
    grants.require("host", fmt::format("`{}`, which lies outside the manifest's folder,", name.native()));
  }
  if (!problem && ::access(path.c_str(), R_OK) != 0) problem.assign(errno, std::generic_category());
  if (problem) {
    const bool missing = problem == std::errc::no_such_file_or_directory;
    throw Error(Fault::input, fmt::format("cannot read `{}`: {}", name.native(), problem.message()),
                missing ? remedy_for_missing(folder / name) : "");
  }
  return path;
}

}  // namespace reprobox
