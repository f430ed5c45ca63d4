// Which installed package a file of this machine belongs to, read from each package manager's own database.
#pragma once

#include <map>
#include <set>
#include <string>

#include "sandbox/base/files.hpp"
#include "sandbox/base/text.hpp"

namespace reprobox::capture {

struct Owner {
  std::string manager;
  std::string name;
  std::string version;
  std::string spec;
  bool changed = false;  // the file is no longer what the package installed
};

using Paths = std::set<std::string>;          // in folders that are free of links
using Owners = std::map<std::string, Owner>;  // by path

Owners apt_owners(const Paths& paths, const fs::path& database = "/var/lib/dpkg");

// With `everything`, `paths` first gains a file of each package in the environment.
Owners conda_owners(Paths& paths, const fs::path& prefix, bool everything);

// Packages that came from a folder, a file or a repository own nothing, since no index serves them.
Owners pip_owners(Paths& paths, const fs::path& site, bool everything);

// Whether a package in `site` requires another version of one than `versions`, by normal name, holds.
bool pip_versions_conflict(const fs::path& site, const std::map<std::string, std::string>& versions);

}  // namespace reprobox::capture
