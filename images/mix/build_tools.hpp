// The packages that build source packages, as changes between two sides.
#pragma once

#include <map>
#include <set>
#include <string>

#include "images/manager/manager.hpp"

namespace reprobox::images {

struct ToolChange {
  Package good;
  Package bad;
  Strings builds;  // the source packages that it builds, or helps to build a tool for
};

// Each source package has its own set of tools, but a change is known by the tool's name alone, as a user's constraint
// would be: it moves the tool in every set where the two sides differ in it.
//
// A tool is a change of its own where both sides have it in that set, and either release would do for the source
// package of either side. Any other follows: one that only one side has is there whenever something needs it, and one
// that a release of the source package dictates comes with that release.
class BuildTools {
 public:
  // The manager and the packages must outlive this.
  BuildTools(const Manager& manager, const Packages& good, const Packages& bad);

  const std::map<std::string, ToolChange>& changes() const { return changes_; }
  // For the name of a tool or a source package, the tools that must change when it does.
  const std::map<std::string, std::set<std::string>>& needs() const { return needs_; }

  // Gives the source packages of a mix their tools. `changed` names what takes the bad side's file. A set that cannot
  // be installed is an environment fault.
  void mix(const std::set<std::string>& changed, Packages& packages) const;

 private:
  bool follows(const std::string& tool, const Package& good, const Package& bad) const;
  void compare(const Package& good, const Package& bad, const std::string& built);
  void add_needs(const Package& good, const Package& bad);
  Package mixed(const Package& good, const Package& bad, bool is_bad, const std::set<std::string>& changed) const;

  const Manager& manager_;
  const Packages& good_;
  const Packages& bad_;
  std::map<std::string, ToolChange> changes_;
  std::map<std::string, std::set<std::string>> needs_;
};

// Null if there is none of that name.
const Package* find_package(const Packages& packages, std::string_view name);

// Whether a source package can be built with that release, going by what it asks for itself.
bool allows_tool(const Manager& manager, const Package& source, const Package& tool);

// A source package that did not build could not say what it is and needs. Where `other` has built the same file, `pins`
// takes that from there, with the packages that it lacks for it.
void complete_unbuilt(const Manager& manager, const Packages& other, Packages& pins);

}  // namespace reprobox::images
