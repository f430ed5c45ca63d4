// Where a release's packages come from. No manifest, lock or image has a say in it.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "images/apt/release.hpp"
#include "sandbox/base/files.hpp"

namespace reprobox::images {

// Where the suites of an old release have gone. See retirement.hpp.
struct Retirement {
  bool main_archived = false;
  bool security_archived = false;
  bool updates_gone = false;
  bool security_gone = false;

  bool operator==(const Retirement&) const = default;
};

struct Mirrors {
  std::string main;
  std::string security;  // empty if there is none
  std::string components;
  fs::path keyring;
  std::string main_archive;  // these are empty too if there is none
  std::string security_archive;
  Retirement retirement;

  std::string main_now() const { return retirement.main_archived ? main_archive : main; }
  std::string security_now() const;
  std::string url_of(const std::string& file) const;
};

// From the configuration, else from `apt_sources` (the output of list_sources_command), else from the defaults of
// mmdebstrap or debootstrap. `main` is empty if none of them knows one.
Mirrors find_mirrors(const DebianRelease& release, const std::string& arch,
                     const std::function<std::string()>& apt_sources);
Strings list_sources_command();

// For sources.list. `options` goes between the brackets of each line.
std::string sources_list(const Mirrors& mirrors, const DebianRelease& release, const std::string& options);

}  // namespace reprobox::images
