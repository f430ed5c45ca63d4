#include "runner/output/report/sides.hpp"

#include <algorithm>
#include <set>

#include "images/build/ecosystems.hpp"
#include "images/pins/manager.hpp"
#include "runner/diagnose/explore/exploration.hpp"
#include "runner/model/wording.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::report {
namespace {

using Versions = std::map<std::string, std::string>;

// Without a lock, all that is known of an ecosystem is what was asked of it.
Versions requested_versions(const images::Request& request) {
  Versions versions;
  for (const auto& [manager, specs] : request.specs) versions[manager + " packages"] = join(specs, " ");
  return versions;
}

std::pair<Versions, Versions> good_and_bad_versions(const Record& record) {
  const images::Request good = good_side(record.manifest).request;
  const images::Request& bad = record.manifest.own.request;
  const bool is_pinned = record.lock && (record.lock->baseline || good == bad);
  if (!is_pinned) return {requested_versions(good), requested_versions(bad)};
  return {versions_of(record.lock->baseline.value_or(record.lock->own)), versions_of(record.lock->own)};
}

Deltas unsearched_deltas(const Record& record) {
  const Side good = good_side(record.manifest);
  const Side& bad = record.manifest.own;
  Deltas deltas;
  if (good.request.os != bad.request.os) deltas.push_back({"os", good.request.os, bad.request.os});
  if (good.request.arch != bad.request.arch) deltas.push_back({"arch", good.request.arch, bad.request.arch});
  const auto [good_versions, bad_versions] = good_and_bad_versions(record);
  std::map<std::string, Delta> packages;
  for (const auto& [id, version] : good_versions) packages[id].good = version;
  for (const auto& [id, version] : bad_versions) packages[id].bad = version;
  for (const auto& [id, delta] : packages) {
    if (delta.good != delta.bad) deltas.push_back({id, delta.good, delta.bad});
  }
  const Variables from_image = images::default_variables();
  std::ranges::move(diff({good.environment, from_image}, {bad.environment, from_image}), std::back_inserter(deltas));
  return deltas;
}

std::string names_or_count(const Strings& ids, std::string_view noun) {
  constexpr std::size_t most_named = 6;
  if (ids.size() > most_named) return counted(ids.size(), noun);
  Strings names(ids.size());
  std::ranges::transform(ids, names.begin(), subject_of);
  return listed(names);
}

void add_equal_settings(const Environment& environment, const std::set<std::string>& differing, Strings& lines) {
  std::map<std::string, Strings> equal;
  for (const auto& [id, value] : environment) {
    if (!differing.contains(id)) equal[kind_of(id)].push_back(id);
  }
  if (equal.contains("env")) lines.push_back("Variables: " + names_or_count(equal["env"], "variable"));
  if (equal.contains("file")) lines.push_back("Files: " + names_or_count(equal["file"], "file"));
  Strings settings;
  for (const char* kind : {"script", "setup", "cpu", "limit", "system", "syscall"}) {
    for (const std::string& id : equal[kind]) {
      const bool is_long = id == "script" || id == "setup";
      settings.push_back(is_long ? subject_of(id)
                                 : fmt::format("{} ({})", subject_of(id), describe_value(id, environment.at(id))));
    }
  }
  settings.emplace_back("every setting that neither side names");
  lines.push_back("Also: " + listed(settings));
}

}  // namespace

Versions versions_of(const images::Pins& pins) {
  Versions versions;
  for (const images::Package& package : pins.root) {
    if (package.file.ends_with(".deb")) versions["apt:" + package.name] = package.version;
  }
  for (const auto& [manager, packages] : pins.packages) {
    const images::Ecosystem* ecosystem = images::find_ecosystem(manager);
    for (const images::Package& package : packages) {
      const bool has_build = ecosystem != nullptr && ecosystem->shows_build && !package.build.empty();
      versions[manager + ":" + package.name] = has_build ? package.version + "=" + package.build : package.version;
    }
  }
  return versions;
}

std::vector<Difference> differences_of(const Record& record) {
  std::vector<Difference> differences;
  if (!record.bisect) {
    for (const Deltas& flip : explore::exploration_of(record).flips) {
      for (const Delta& delta : flip) differences.push_back({delta, Role::cause});
    }
    if (!record.explore.is_null()) return differences;
    for (Delta& delta : unsearched_deltas(record)) differences.push_back({std::move(delta), Role::untested});
    return differences;
  }
  const Bisection& search = *record.bisect;
  std::map<std::string, Difference> singled_out;
  for (const std::string& id : unapplied_deltas(record)) singled_out[id].role = Role::untested;
  for (const std::string& id : search.suspects) singled_out[id].role = Role::suspect;
  for (const std::string& id : search.fix) singled_out[id].role = Role::suspect;
  for (const std::string& id : search.kept) singled_out[id].role = Role::needed;
  for (const Deltas& cause : search.causes) {
    for (const Delta& delta : cause) {
      for (const std::string& id : delta.with) singled_out.try_emplace(id, Difference{{}, Role::needed});
      singled_out[delta.id] = {delta, Role::cause};
    }
  }
  for (const Delta& delta : search.deltas) {
    const auto found = singled_out.find(delta.id);
    if (found == singled_out.end()) {
      differences.push_back({delta, search.status == "found" ? Role::cleared : Role::untested});
    } else {
      differences.push_back({found->second.role == Role::cause ? found->second.delta : delta, found->second.role});
    }
  }
  return differences;
}

Strings held_equal(const Record& record, const std::vector<Difference>& differences) {
  std::set<std::string> differing;
  for (const Difference& difference : differences) differing.insert(difference.delta.id);
  const images::Request& request = record.manifest.own.request;
  Strings root;
  if (!differing.contains("os"))
    root.push_back(request.os == "host" ? "the machine's own files and libraries" : request.os);
  if (!differing.contains("arch")) root.push_back(request.arch);
  const auto [good, bad] = good_and_bad_versions(record);
  const std::size_t same = std::ranges::count_if(bad, [&, &versions = good](const auto& entry) {
    return versions.contains(entry.first) && versions.at(entry.first) == entry.second &&
           !differing.contains(entry.first);
  });
  if (same > 0) root.push_back(record.lock ? "the versions of " + counted(same, "package") : "the packages asked for");
  Strings lines;
  const bool is_exploration = !record.bisect && !record.explore.is_null();
  if (is_exploration) lines.emplace_back("The script, and all that the catalogue of changes does not touch");
  if (!root.empty() && !is_exploration) lines.push_back("System: " + listed(root));
  if (!record.host.kernel.empty() && record.nodes.empty()) {
    lines.push_back(fmt::format("Machine: kernel {}; {}; {}", record.host.kernel, record.host.cpu,
                                counted(record.host.cpus, "CPU")));
  }
  if (!is_exploration) add_equal_settings(record.manifest.own.environment, differing, lines);
  for (std::string& line : lines) line = printable_line(line);
  return lines;
}

std::string delta_of_stage(const std::string& stage) {
  const std::string rest = stage.substr(stage.find(' ') + 1);
  return rest.substr(0, rest.rfind(" in cause "));
}

std::string role_words(Role role) {
  static constexpr std::array words{"cause", "suspect", "needed", "ruled out", "not settled"};
  return words.at(static_cast<std::size_t>(role));
}

std::vector<Difference> by_role(std::vector<Difference> differences) {
  std::ranges::stable_sort(differences, {}, &Difference::role);
  return differences;
}

}  // namespace reprobox::report
