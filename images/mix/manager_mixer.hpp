// The deltas and mixes of one manager's packages.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "images/mix/build_tools.hpp"
#include "images/mix/dependencies.hpp"
#include "images/mix/package_mixer.hpp"

namespace reprobox::images {

// While every package fits both sides, a mix is a choice among their files and no client runs. Otherwise those that do
// not fit follow what lies beneath them, unless the requests differ in them, and a mix may have to be resolved again.
class ManagerMixer {
 public:
  // The builder and both sides must outlive this.
  ManagerMixer(Builder& builder, const std::string& manager, const ResolvedSide& good, const ResolvedSide& bad,
               const Strings& likely);

  const std::vector<PackageDelta>& deltas() const { return deltas_; }
  // Ids of the packages whose versions merely follow.
  const Strings& followers() const { return followers_; }
  // Whether they are the bad side's on this root and these earlier managers.
  bool follows_bad(const Pins& beneath) const;

  // Turns this manager's part of `pins` from the good side's into the mix. The earlier managers' must be done.
  void mix(const std::set<std::string>& applied, Pins& pins) const;
  // The same, with no check and no resolving: whatever follows stays the good side's.
  void choose_files(const std::set<std::string>& applied, Pins& pins) const;

  const std::string& manager() const { return name_; }
  // The source packages for which the two sides differ in that build tool.
  Strings built_with(const std::string& name) const;
  // Whether they differ in nothing else of that name.
  bool only_builds(const std::string& name) const;
  // The specs that both sides have for the other packages.
  Strings common_specs(const std::string& except) const;

 private:
  using SpecsByName = std::map<std::string, Strings>;  // options lie under the empty name

  SpecsByName specs_by_name(const Request& request) const;
  bool requests_differ(const std::string& name) const;
  bool fits_both(const Change& change) const;
  void keep_own_changes();
  Edges add_build_tools(Edges edges);
  void make_deltas(const Strings& likely);
  std::size_t likeliest(const Indices& members, const Strings& likely) const;
  std::string id_of(const Change& change) const { return name_ + ":" + change.name; }
  void choose_build_tools(const std::set<std::string>& applied, Pins& pins) const;
  Packages resolve_mix(const std::set<std::string>& applied, const Pins& beneath) const;

  Builder& builder_;
  std::string name_;
  const Manager& manager_;
  const ResolvedSide& good_;
  const ResolvedSide& bad_;
  SpecsByName good_specs_;
  SpecsByName bad_specs_;
  bool good_fits_bad_;
  bool bad_fits_good_;
  Dependencies dependencies_;
  std::unique_ptr<BuildTools> tools_;  // null where packages follow, and their tools with them
  std::vector<Change> changes_;        // those that are deltas; the ones to build tools alone come last
  std::size_t installed_changes_ = 0;
  Strings delta_of_;  // for each change, the id of its group
  Strings followers_;
  std::vector<PackageDelta> deltas_;
};

}  // namespace reprobox::images
