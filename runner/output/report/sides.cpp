#include "runner/output/report/sides.hpp"

#include <algorithm>
#include <set>

#include "images/build/ecosystems.hpp"
#include "images/manager/manager.hpp"
#include "images/pins/host_system.hpp"
#include "runner/model/delta_kinds.hpp"
#include "runner/model/wording.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::report {
namespace {

using Versions = std::map<DeltaId, std::string>;

// Without a lock, all that is known of an ecosystem is what was asked of it.
Versions requested_versions(const images::Request& request) {
  Versions versions;
  for (const auto& [manager, specs] : request.specs) versions[DeltaId(manager + " packages")] = join(specs, " ");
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
  std::map<DeltaId, Delta> packages;
  for (const auto& [id, version] : good_versions) packages[id].good = version;
  for (const auto& [id, version] : bad_versions) packages[id].bad = version;
  for (const auto& [id, delta] : packages) {
    if (delta.good != delta.bad) deltas.push_back({id, delta.good, delta.bad});
  }
  const Variables from_image = images::default_variables();
  std::ranges::move(diff({good.environment, from_image}, {bad.environment, from_image}), std::back_inserter(deltas));
  return deltas;
}

std::string names_or_count(const DeltaIds& ids, std::string_view noun) {
  constexpr std::size_t most_named = 6;
  if (ids.size() > most_named) return counted(ids.size(), noun);
  Strings names(ids.size());
  std::ranges::transform(ids, names.begin(), subject_of);
  return listed(names);
}

void add_equal_settings(const Environment& environment, const std::set<DeltaId>& differing, Strings& lines) {
  std::map<DeltaKind, DeltaIds> equal;
  for (const auto& [id, value] : environment) {
    if (!differing.contains(id)) equal[id.kind()].push_back(id);
  }
  if (equal.contains(DeltaKind::env))
    lines.push_back("Variables: " + names_or_count(equal[DeltaKind::env], "variable"));
  if (equal.contains(DeltaKind::file)) lines.push_back("Files: " + names_or_count(equal[DeltaKind::file], "file"));
  Strings settings;
  for (const DeltaKind kind : {DeltaKind::script, DeltaKind::setup}) {
    if (equal.contains(kind)) settings.push_back(subject_of(DeltaId(kind)));
  }
  for (const auto& [id, value] : environment) {
    if (!differing.contains(id) && is_short_setting(id))
      settings.push_back(fmt::format("{} ({})", subject_of(id), describe_value(id, value)));
  }
  settings.emplace_back("every setting that neither side names");
  lines.push_back("Also: " + listed(settings));
}

}  // namespace

bool is_short_setting(const DeltaId& id) {
  return id.kind() != DeltaKind::env && !row_of(id.kind()).is_on_default_side;
}

Versions versions_of(const images::Pins& pins) {
  Versions versions;
  for (const images::Package& package : pins.root) {
    if (package.file.ends_with(".deb")) versions[DeltaId(DeltaKind::apt, package.name)] = package.version;
  }
  for (const auto& [manager, packages] : pins.packages) {
    const images::Ecosystem* ecosystem = images::find_ecosystem(manager);
    for (const images::Package& package : packages) {
      const bool has_build = ecosystem != nullptr && ecosystem->shows_build && !package.build.empty();
      versions[package_id(manager, package.name)] = has_build ? package.version + "=" + package.build : package.version;
    }
  }
  return versions;
}

std::vector<Difference> differences_of(const Record& record) {
  std::vector<Difference> differences;
  if (!record.bisect) {
    for (const Deltas& flip : record.explore ? record.explore->flips : std::vector<Deltas>()) {
      for (const Delta& delta : flip) differences.push_back({delta, Role::cause});
    }
    if (record.explore) return differences;
    for (Delta& delta : unsearched_deltas(record)) differences.push_back({std::move(delta), Role::untested});
    return differences;
  }
  const Bisection& search = *record.bisect;
  std::map<DeltaId, Difference> singled_out;
  for (const DeltaId& id : untested_deltas(record)) singled_out[id].role = Role::untested;
  for (const DeltaId& id : search.suspects) singled_out[id].role = Role::suspect;
  for (const DeltaId& id : search.fix) singled_out[id].role = Role::suspect;
  for (const DeltaId& id : search.kept) singled_out[id].role = Role::needed;
  std::vector<Deltas> causes = search.causes;
  for (const FurtherFailure& further : search.further) causes.push_back(further.cause);
  for (const Deltas& cause : causes) {
    for (const Delta& delta : cause) {
      for (const DeltaId& id : delta.with) singled_out.try_emplace(id, Difference{{}, Role::needed});
      singled_out[delta.id] = {delta, Role::cause};
    }
  }
  for (const Delta& delta : search.deltas) {
    const auto found = singled_out.find(delta.id);
    if (found == singled_out.end() && lies_in_a_cause(search, delta.id)) {
      differences.push_back({delta, Role::needed});
    } else if (found == singled_out.end()) {
      differences.push_back({delta, search.status == Status::found ? Role::cleared : Role::untested});
    } else {
      differences.push_back({found->second.role == Role::cause ? found->second.delta : delta, found->second.role});
    }
  }
  return differences;
}

Strings held_equal(const Record& record, const std::vector<Difference>& differences) {
  std::set<DeltaId> differing;
  for (const Difference& difference : differences) differing.insert(difference.delta.id);
  const images::Request& request = record.manifest.own.request;
  Strings root;
  if (!differing.contains("os"))
    root.push_back(images::is_host(request.os) ? "the machine's own files and libraries" : request.os);
  if (!differing.contains("arch")) root.push_back(request.arch);
  const auto [good, bad] = good_and_bad_versions(record);
  const std::size_t same = std::ranges::count_if(bad, [&, &versions = good](const auto& entry) {
    return versions.contains(entry.first) && versions.at(entry.first) == entry.second &&
           !differing.contains(entry.first);
  });
  if (same > 0) root.push_back(record.lock ? "the versions of " + counted(same, "package") : "the packages asked for");
  Strings lines;
  const bool is_exploration = !record.bisect && record.explore;
  if (is_exploration) lines.emplace_back("The script, and all that the catalogue of changes does not touch");
  if (!root.empty() && !is_exploration) lines.push_back("System: " + listed(root));
  if (uses_machine(record.manifest)) {
    lines.emplace_back("Machine: a virtual one, under QEMU");
  } else if (!record.host.kernel.empty() && record.nodes.empty()) {
    lines.push_back(fmt::format("Machine: kernel {}; {}; {}", record.host.kernel, record.host.cpu,
                                counted(record.host.cpus, "CPU")));
  }
  if (!is_exploration) add_equal_settings(record.manifest.own.environment, differing, lines);
  for (std::string& line : lines) line = printable_line(line);
  return lines;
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
