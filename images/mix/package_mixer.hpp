// The package differences between two sides, and the sides in between.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "images/build/builder.hpp"

namespace reprobox::images {

// Packages that cannot move apart, or one package; or the os, or the arch, with the versions that merely follow.
struct PackageDelta {
  std::string id;                   // os, arch, or MANAGER:NAME of the likeliest member
  std::optional<std::string> good;  // the version, with =BUILD if that alone differs; nothing if not installed
  std::optional<std::string> bad;
  Strings with;              // ids of the group's other members
  Strings needs;             // ids of the deltas that must be applied whenever this one is; no cycles
  Strings builds;            // ids of the source packages that the two sides build with different releases of it
  bool only_builds = false;  // they differ in it as a build tool alone, which `good` and `bad` then describe
};

struct ResolvedSide {
  Request request;
  Pins pins;
};

class PackageMixer {
 public:
  // Of a small group, the first of `likely` names it. Runs no client and fetches nothing.
  PackageMixer(Builder& builder, ResolvedSide good, ResolvedSide bad, const Strings& likely = {});
  ~PackageMixer();

  const std::vector<PackageDelta>& deltas() const;

  // The good side with these deltas applied. One that cannot be installed is an environment fault.
  Pins mix(const std::set<std::string>& applied);

  // A mix with another release of one package, wherever the two sides differ in it: installed, as a build tool or both.
  // As few other packages move as it takes, and none against a spec that both sides have. A release for which that
  // cannot be is an environment fault. Any thread may call it.
  Pins with_version(const Pins& pins, const std::string& id, const std::string& version) const;

  // By id, the version to hold a package at, as a delta or releases_between gives it; nothing to stop asking for it.
  using Fix = std::map<std::string, std::optional<std::string>>;
  // The bad side as a user would mend it: its request with these pins, resolved afresh.
  ResolvedSide fixed(const Fix& fix) const;
  // The lines that one such pin adds to the manifest's list.
  Strings pin_lines(const std::string& id, const std::string& version) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace reprobox::images
