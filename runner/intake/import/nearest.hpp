// Replaces pinned versions that no archive serves any more. It asks the archives, and needs no sandbox.
#pragma once

#include <string>
#include <vector>

#include "images/build/builder.hpp"

namespace reprobox {

struct Substitute {
  std::string manager;
  std::string name;
  std::string asked;  // the spec as it was
  std::string given;  // empty if no version at all is served, and the spec was dropped

  // The words for a comment beside the spec.
  std::string mark() const;
};

// Edits one manager's exact pins: apt's name=version, conda's name=version=build and pip's name==version. Other specs
// stay. If the archive cannot be asked, as when offline or without the client, this throws and changes nothing.
std::vector<Substitute> replace_gone(images::Builder& builder, images::Request& request, const std::string& manager);

// The same for every manager.
std::vector<Substitute> replace_gone(images::Builder& builder, images::Request& request);

// Of the two published versions around `version`, the one that shares more of its leading parts, else the newer.
// `published` is oldest first and not empty.
std::string nearest_version(const std::string& version, const Strings& published, const images::Manager& manager);

}  // namespace reprobox
