// poetry.lock and pdm.lock. Since Poetry 2 and PDM 2.11 each package carries its marker. Before, markers stood only on
// the edges between packages, and the project's own edges are not in the lock.
#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "images/pip/line.hpp"
#include "images/pip/version.hpp"
#include "runner/formats/toml/toml.hpp"
#include "runner/intake/locks/formats.hpp"
#include "runner/intake/locks/markers.hpp"

namespace reprobox::locks {
namespace {

struct Unmarked {
  Package package;
  std::string pythons;
  std::vector<std::pair<std::string, std::string>> needs;  // a name and a marker
};

// Of several versions, each Python gets the newest that supports it.
std::string pythons_served(const Unmarked& entry, const std::vector<const Unmarked*>& versions) {
  const auto oldest_python = [](const Unmarked& of) {
    std::string python = "0";
    RE2::PartialMatch(of.pythons, R"((?:>=?|\^|~=?)\s*(\d+\.\d+))", &python);
    return python;
  };
  Strings tests;
  bool is_one_of_several = false;
  for (const Unmarked* other : versions) {
    const int order = images::pip::compare_versions(other->package.version, entry.package.version);
    is_one_of_several = is_one_of_several || order != 0;
    if (order > 0) tests.push_back("python_version < '" + oldest_python(*other) + "'");
  }
  if (is_one_of_several) tests.push_back("python_version >= '" + oldest_python(entry) + "'");
  return join(tests, " and ");
}

// What no package needs, the project does. What is needed only elsewhere than Linux may still be the project's too.
void add_unmarked(LockFile& lock, const std::vector<Unmarked>& entries) {
  std::map<std::string, std::vector<const Unmarked*>> by_name;
  for (const Unmarked& entry : entries) by_name[entry.package.name].push_back(&entry);
  std::vector<std::vector<Edge>> edges(entries.size()), unconditional(entries.size());
  std::vector<bool> is_needed(entries.size());
  for (std::size_t i = 0; i < entries.size(); ++i) {
    for (const auto& [name, marker] : entries[i].needs) {
      if (name == entries[i].package.name) continue;
      for (const Unmarked* target : by_name[name]) {
        const std::size_t to = target - entries.data();
        edges[i].push_back({to, marker});
        unconditional[i].push_back({to, ""});
        is_needed[to] = true;
      }
    }
  }
  std::vector<Edge> roots;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (!is_needed[i]) roots.push_back({i, ""});
  }
  const std::vector<Condition> connected = reach(unconditional, roots, true);
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (!connected[i]) roots.push_back({i, ""});  // it hangs on a cycle that the project enters
  }
  const std::vector<Condition> conditions = reach(edges, roots, true);
  for (std::size_t i = 0; i < entries.size(); ++i) {
    Package package = entries[i].package;
    package.optional = package.optional || !conditions[i];
    const std::string needed = conditions[i].value_or("");
    const std::string served = pythons_served(entries[i], by_name[package.name]);
    add_if_for_linux(lock, package,
                     needed.empty() || served.empty() ? needed + served : "(" + needed + ") and " + served);
  }
}

bool is_in_no_usual_group(const Json& entry) {
  return entry.contains("groups") && std::ranges::none_of(entry["groups"].get<Strings>(), is_usual_group);
}

bool has_files_only_for_other_systems(const Json& files) {
  static const RE2 foreign(R"([-.](win32|win_\w+|macosx_\w+)\.whl$)");
  return !files.empty() && std::all_of(files.begin(), files.end(), [](const Json& file) {
    return RE2::PartialMatch(text_at(file, "file"), foreign);
  });
}

Package poetry_package(const Json& entry) {
  Package package = named_package(entry);
  const Json& source = member(entry, "source");
  const std::string type = text_at(source, "type"), url = text_at(source, "url");
  if (type == "git") {
    set_git(package, url, source.value("resolved_reference", text_at(source, "reference")),
            text_at(source, "subdirectory"));
  }
  if (type == "url") set_url(package, url, text_at(source, "subdirectory"));
  if (type == "file" || type == "directory") set_path(package, url, entry.value("develop", false));
  package.optional = is_in_no_usual_group(entry);
  return package;
}

// One marker, or one for each group that has any.
std::string poetry_marker(const Json& entry) {
  const Json& markers = member(entry, "markers");
  if (!markers.is_object()) return text_at(entry, "markers");
  Strings parts;
  for (const std::string& group : entry.at("groups").get<Strings>()) {
    if (!is_usual_group(group) && !is_in_no_usual_group(entry)) continue;
    if (!markers.contains(group)) return "";
    parts.push_back(text_at(markers, group));
  }
  return join(parts, " or ");
}

// Poetry's ^3.9, ~3.9 and 3.9.* as Python's specifiers. Those have no "or".
std::string python_specifiers(const std::string& range) {
  std::string sign, major, minor, patch;
  if (range == "*" || contains(range, "|")) return "";
  if (!RE2::FullMatch(range, R"((\^|~|)(\d)\.(\d+)(\.[\d*]+|))", &sign, &major, &minor, &patch)) return range;
  const std::string series = major + "." + minor;
  if (sign.empty()) return "==" + series + (patch.empty() ? ".*" : patch);
  return ">=" + series + patch + ",==" + (sign == "^" ? major : series) + ".*";
}

Package pdm_package(const Json& entry) {
  Package package = named_package(entry);
  if (entry.contains("git")) {
    set_git(package, text_at(entry, "git"), entry.value("revision", text_at(entry, "ref")),
            text_at(entry, "subdirectory"));
  } else if (entry.contains("path")) {
    set_path(package, text_at(entry, "path"), entry.value("editable", false));
  } else if (entry.contains("url")) {
    set_url(package, replace_all(text_at(entry, "url"), "file:///${PROJECT_ROOT}", "file://."),
            text_at(entry, "subdirectory"));
  }
  package.optional = is_in_no_usual_group(entry);
  return package;
}

}  // namespace

LockFile read_poetry(const std::string& name, const std::string& text) {
  const Json document = parse_toml(text, name);
  const Json& metadata = document.at("metadata");
  LockFile lock{.requires_python = python_specifiers(text_at(metadata, "python-versions"))};
  std::vector<Unmarked> unmarked;
  for (const Json& entry : member(document, "package")) {
    Package package = poetry_package(entry);
    if (entry.contains("groups")) {
      add_if_for_linux(lock, std::move(package), poetry_marker(entry));
      continue;
    }
    const Json& files = entry.contains("files") ? entry["files"] : member(member(metadata, "files"), package.name);
    package.optional = entry.value("optional", false) || has_files_only_for_other_systems(files);
    Unmarked& added = unmarked.emplace_back(Unmarked{package, text_at(entry, "python-versions"), {}});
    for (const auto& need : member(entry, "dependencies").items()) {
      for (const Json& choice : need.value().is_array() ? need.value() : Json::array({need.value()})) {
        added.needs.emplace_back(images::pip::normal_name(need.key()), text_at(choice, "markers"));
      }
    }
  }
  add_unmarked(lock, unmarked);
  return lock;
}

LockFile read_pdm(const std::string& name, const std::string& text) {
  const Json document = parse_toml(text, name);
  const Json& metadata = document.at("metadata");
  const Json& targets = member(metadata, "targets");
  LockFile lock{.requires_python = targets.size() == 1 ? text_at(targets.at(0), "requires_python") : ""};
  std::vector<Unmarked> unmarked;
  for (const Json& entry : member(document, "package")) {
    if (entry.contains("groups")) {
      add_if_for_linux(lock, pdm_package(entry), text_at(entry, "marker"));
      continue;
    }
    Unmarked& added = unmarked.emplace_back(Unmarked{pdm_package(entry), text_at(entry, "requires_python"), {}});
    for (const Json& need : member(entry, "dependencies")) {
      std::string needed, marker;
      RE2::FullMatch(need.get<std::string>(), R"(([\w.-]+)[^;]*;?(.*))", &needed, &marker);
      added.needs.emplace_back(images::pip::normal_name(needed), marker);
    }
  }
  add_unmarked(lock, unmarked);
  return lock;
}

}  // namespace reprobox::locks
