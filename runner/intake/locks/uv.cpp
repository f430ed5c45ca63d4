// uv.lock is one graph for every platform. Its markers stand on the edges, so a package's own is found by a walk.
#include <map>
#include <set>

#include "runner/formats/toml/toml.hpp"
#include "runner/intake/locks/formats.hpp"
#include "runner/intake/locks/markers.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::locks {
namespace {

Package uv_package(const Json& entry) {
  Package package = named_package(entry);
  const Json& source = entry.at("source");
  if (source.contains("git")) set_locked_git(package, text_at(source, "git"));
  if (source.contains("url")) set_url(package, text_at(source, "url"), text_at(source, "subdirectory"));
  for (const std::string key : {"path", "directory", "editable", "virtual"}) {
    if (source.contains(key)) set_path(package, text_at(source, key), key == "editable");
  }
  return package;
}

// Node i is package i. Each extra is one more node, which leads to its package and to what the extra adds.
class UvGraph {
 public:
  explicit UvGraph(const Json& packages) : packages_(packages), edges_(packages.size()) {
    for (std::size_t i = 0; i < packages.size(); ++i) {
      by_name_.emplace(text_at(packages.at(i), "name"), i);
      for (const auto& extra : member(packages[i], "optional-dependencies").items()) {
        extras_[{i, extra.key()}] = edges_.size();
        edges_.push_back({{i, ""}});
      }
    }
    for (std::size_t i = 0; i < packages.size(); ++i) link(member(packages[i], "dependencies"), edges_[i]);
    for (const auto& [extra, node] : extras_) {
      link(packages[extra.first]["optional-dependencies"][extra.second], edges_[node]);
    }
  }

  std::vector<Condition> reached(const Json& manifest, bool all_groups) const {
    std::set<std::string> members;
    for (const Json& name : member(manifest, "members")) members.insert(name.get<std::string>());
    std::vector<Edge> roots;
    for (std::size_t i = 0; i < packages_.size(); ++i) {
      const Package package = uv_package(packages_[i]);
      if (package.source != Package::Source::project && !members.contains(package.name)) continue;
      roots.push_back({i, ""});
      for (const char* key : {"optional-dependencies", "dev-dependencies"}) {
        link_groups(member(packages_[i], key), all_groups, roots);
      }
    }
    // The lock of a script, or of a workspace whose root is no project.
    link(member(manifest, "requirements"), roots);
    link_groups(member(manifest, "dependency-groups"), all_groups, roots);
    return reach(edges_, roots, all_groups);
  }

 private:
  void link_groups(const Json& groups, bool all_groups, std::vector<Edge>& out) const {
    for (const auto& group : groups.items()) {
      if (all_groups || is_usual_group(group.key())) link(group.value(), out);
    }
  }

  void link(const Json& dependencies, std::vector<Edge>& out) const {
    for (const Json& dependency : dependencies) {
      const auto [first, last] = by_name_.equal_range(text_at(dependency, "name"));
      if (first == last)
        throw Error(Fault::input, fmt::format("{} is needed, but has no entry", text_at(dependency, "name")));
      for (auto found = first; found != last; ++found) link_one(dependency, found->second, out);
    }
  }

  // An edge gives the version and source only where the name is ambiguous.
  void link_one(const Json& dependency, std::size_t to, std::vector<Edge>& out) const {
    for (const char* key : {"version", "source"}) {
      if (dependency.contains(key) && dependency[key] != member(packages_[to], key)) return;
    }
    std::string marker = text_at(dependency, "marker");
    const Strings forks = packages_[to].value("resolution-markers", Strings());
    if (!dependency.contains("source") && !forks.empty() && by_name_.count(text_at(dependency, "name")) > 1) {
      marker = fmt::format("({}){}", join(forks, " or "), marker.empty() ? "" : " and (" + marker + ")");
    }
    out.push_back({to, marker});
    for (const Json& extra : member(dependency, dependency.contains("extras") ? "extras" : "extra")) {
      const auto found = extras_.find({to, extra.get<std::string>()});
      if (found != extras_.end()) out.push_back({found->second, marker});
    }
  }

  const Json& packages_;
  std::vector<std::vector<Edge>> edges_;
  std::multimap<std::string, std::size_t> by_name_;
  std::map<std::pair<std::size_t, std::string>, std::size_t> extras_;
};

}  // namespace

LockFile read_uv(const std::string& name, const std::string& text) {
  const Json document = parse_toml(text, name);
  if (document.at("version") != 1) throw Error(Fault::input, "only version 1 of this format is known");
  const Json& packages = member(document, document.contains("distribution") ? "distribution" : "package");
  const UvGraph graph(packages);
  const std::vector<Condition> usually = graph.reached(member(document, "manifest"), false);
  const std::vector<Condition> ever = graph.reached(member(document, "manifest"), true);
  LockFile lock{.requires_python = text_at(document, "requires-python")};
  for (std::size_t i = 0; i < packages.size(); ++i) {
    Package package = uv_package(packages[i]);
    const Condition& condition = usually[i] ? usually[i] : ever[i];
    const bool is_never_installed =
        packages[i]["source"].contains("virtual") && package.source != Package::Source::project;
    if (!condition || is_never_installed) continue;
    package.marker = *condition;
    package.optional = !usually[i];
    lock.pip.push_back(std::move(package));
  }
  return lock;
}

}  // namespace reprobox::locks
