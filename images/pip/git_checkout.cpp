#include "images/pip/git_checkout.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "images/client/client.hpp"
#include "sandbox/base/json.hpp"

namespace reprobox::images::pip {
namespace {

bool build_uses_git(const fs::path& project) {
  static const RE2 sign(R"re((?i)(setuptools|flit)[-_]scm|hatch[-_]vcs|versioneer|versioningit|\bpbr\b|dunamai|)re"
                        R"re((dynamic|git)[-_]versioning|source\s*=\s*.scm|["']git["' ])re");
  return std::ranges::any_of(Strings{"pyproject.toml", "setup.py", "setup.cfg"}, [&](const std::string& name) {
    return fs::is_regular_file(project / name) && RE2::PartialMatch(read_file(project / name), sign);
  });
}

// The repository may be a stranger's, so nothing is asked that runs a program from its settings: no filter, no
// file monitor, no signature check and no transport. Empty if git fails.
std::string ask_git(const fs::path& folder, const Strings& arguments, const std::string& input = {}) {
  Call request;
  request.command = {"git", "-c", "core.fsmonitor=", "-C", folder};
  request.command.insert(request.command.end(), arguments.begin(), arguments.end());
  request.variables = {{"GIT_ALLOW_PROTOCOL", "none"}, {"GIT_DIR", std::nullopt}, {"GIT_WORK_TREE", std::nullopt}};
  request.input = input;
  const Reply reply = call(request);
  return reply.status == 0 ? reply.out : "";
}

// The regular files beneath the folder in the last commit, with their hashes.
std::map<std::string, std::string> committed_files(const fs::path& folder) {
  static const RE2 row(R"((?s)100\d+ blob (\w+)\t(.*))", RE2::Latin1);
  std::map<std::string, std::string> files;
  for (const std::string& line : split(ask_git(folder, {"ls-tree", "-r", "-z", "HEAD"}), std::string(1, '\0'))) {
    if (std::string hash, name; RE2::FullMatch(line, row, &hash, &name)) files[name] = hash;
  }
  return files;
}

// `git status` would run the repository's filters.
bool is_edited(const fs::path& folder, const std::map<std::string, std::string>& committed) {
  std::string names;
  std::string hashes;
  for (const auto& [name, hash] : committed) {
    if (!fs::is_regular_file(fs::symlink_status(folder / name))) return true;
    if (printable_line(name) != name) continue;
    names += (folder / name).native() + "\n";
    hashes += hash + "\n";
  }
  return ask_git(folder, {"hash-object", "--no-filters", "--stdin-paths"}, names) != hashes;
}

}  // namespace

std::map<std::string, std::string> checkout_notes(const fs::path& folder, const fs::path& project,
                                                  const Strings& packed) {
  if (!build_uses_git(project) || !find_program("git")) return {};
  const std::map<std::string, std::string> committed = committed_files(folder);
  const Strings head = split(ask_git(folder, {"rev-list", "--timestamp", "--max-count=1", "HEAD"}));
  if (committed.empty() || head.size() != 2) return {};

  const std::string described = trim(ask_git(folder, {"describe", "--tags", "--long", "--match", "*[0-9]*"}));
  std::string tag;
  std::uint64_t distance = 0;
  if (!RE2::FullMatch(described, R"((.+)-(\d+)-g\w+)", &tag, &distance)) {
    distance = parse_number(trim(ask_git(folder, {"rev-list", "--count", "HEAD"}))).value_or(1) - 1;
  }
  const Strings indexed = split(ask_git(folder, {"ls-files", "-z"}), std::string(1, '\0'));
  const std::set<std::string> known(indexed.begin(), indexed.end());
  Strings tracked = packed;
  std::erase_if(tracked, [&](const std::string& name) {
    fs::path path = name;  // a link to a folder is packed as its files
    while (!path.empty() && !known.contains(path)) path = path.parent_path();
    return path.empty() || printable(name) != name;
  });
  const Json checkout{{"commit", head[1]},
                      {"time", head[0]},
                      {"tag", tag},
                      {"distance", distance},
                      {"dirty", is_edited(folder, committed)},
                      {"prefix", trim(ask_git(folder, {"rev-parse", "--show-prefix"}))},
                      {"tracked", tracked}};
  // The second file is setuptools-scm's own way to learn the version where there is no git.
  return {{".git_checkout.json", json_text(checkout)},
          {".git_archival.txt", fmt::format("node: {}\ndescribe-name: {}\n", head[1], described)}};
}

}  // namespace reprobox::images::pip
