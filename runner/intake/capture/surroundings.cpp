#include "runner/intake/capture/surroundings.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "runner/intake/capture/host_files.hpp"
#include "runner/model/manifest.hpp"

namespace reprobox::capture {
namespace {

// Each character is replaced by one of as many bytes.
std::string masked_path(std::string path, const char* letter) {
  RE2::GlobalReplace(&path, RE2("[0-9A-Za-z]", RE2::Latin1), letter);
  RE2::GlobalReplace(&path, RE2(R"([\xc2-\xdf][\x80-\xbf])", RE2::Latin1), "\u00e9");
  RE2::GlobalReplace(&path, RE2(R"([\xe0-\xef][\x80-\xbf]{2})", RE2::Latin1), "\u65e5");
  RE2::GlobalReplace(&path, RE2(R"([\xf0-\xf4][\x80-\xbf]{3})", RE2::Latin1), "\U00020000");
  return path;
}

}  // namespace

void keep_shape_of_path(const Observation& seen, const Relocation& own, Draft& draft) {
  const auto project = std::ranges::find_if(
      own.moves(), [](const auto& move) { return move.second == work_folder && real_path(move.first) == move.first; });
  if (project == own.moves().end()) return;
  const std::string& real = project->first;
  const std::string below = seen.invocation.folder.native().substr(real.size());
  std::string named = seen.invocation.variable("PWD");
  named = named.ends_with(below) ? named.substr(0, named.size() - below.size()) : real;
  const bool has_link = named != real && named.starts_with('/') && real_path(named) == real;
  // From about here, a socket in the folder can pass the 108 bytes that its name may have.
  static const RE2 ordinary(R"((/[\w-][\w.-]*)+)", RE2::Latin1);
  constexpr std::size_t longest_ordinary = 64;
  if (!has_link && real.size() <= longest_ordinary && RE2::FullMatch(real, ordinary)) return;

  const std::string workdir = masked_path(has_link ? named : real, "x");
  draft.document["system"]["workdir"] = workdir;
  draft.comments["/system/workdir"] = "the shape of the folder's path, with its letters masked";
  if (has_link) draft.document["files"][workdir] = {{"link", masked_path(real, "y")}};
  draft.replaced.push_back(fmt::format("{} stands in for the folder's path, and has its shape", workdir));
}

void keep_user_packages(const Inventory& inventory, const Relocation& own, Relocation& move, Draft& draft) {
  const Pythons& pythons = inventory.pythons;
  Strings names;
  for (const std::string& site : pythons.sites) {
    if (pythons.series.empty() || !is_user_site(own(site))) continue;
    for (const auto& [id, package] : inventory.packages) {
      for (const std::string& file : package.files) {
        if (!is_within(file, site) || package.owner.manager != "pip") continue;
        const std::string top = "/" + split(file.substr(site.size()), "/").front();
        move.add(site + top, pythons.site_inside() + top);
        draft.document["files"][own(site) + top] = {{"link", pythons.site_inside() + top}};
        add_once(names, package.owner.name);
      }
    }
  }
  if (!names.empty()) {
    draft.replaced.push_back(fmt::format("links in ~/.local lead to pip's new copy of {}", listed_briefly(names, 7)));
  }
}

}  // namespace reprobox::capture
