// The releases of Debian and Ubuntu.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "sandbox/base/text.hpp"

namespace reprobox::images {

struct DebianRelease {
  std::string vendor;  // debian or ubuntu
  std::string codename;

  std::string os() const { return vendor + ':' + codename; }
  // Whether /bin, /sbin and /lib are links into /usr, as in the official image.
  bool has_merged_usr() const;
  // Whether it is known to get no more fixes.
  bool is_past_support() const;
  std::string security_suite() const;
  bool is_rolling() const { return codename == "sid"; }
};

// Reads "Debian:12", "debian:bookworm-slim" and "ubuntu 22.04". Nothing for another vendor. An unknown release is an
// input fault.
std::optional<DebianRelease> read_release(std::string_view os);

std::map<std::string, std::string> os_release_fields(std::string_view os_release);

// The release that an os-release file describes, or that its system derives from.
std::optional<DebianRelease> release_in(std::string_view os_release);

bool is_codename_of(std::string_view vendor, std::string_view codename);

}  // namespace reprobox::images
