// Debian's control data: stanzas, version order and the relations between packages.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "images/apt/release.hpp"
#include "images/manager/manager.hpp"

namespace reprobox::images {

using Stanza = std::map<std::string, std::string, std::less<>>;

std::vector<Stanza> read_stanzas(std::string_view text);
std::string field_of(const Stanza& stanza, std::string_view name);

// `depends` holds the clauses of Pre-Depends and Depends; `details` holds "provides", "conflicts" and "multi_arch".
Package package_from(const Stanza& stanza);

// The release whose mirror has the package, if that is not the root's own.
std::optional<DebianRelease> release_of(const Package& package);
void set_release_of(Package& package, const std::string& os);

// The fields that apt needs to solve with it, each on a line.
std::string control_text_of(const Package& package, const std::string& arch);

// A dpkg status file in which these packages are installed.
std::string dpkg_status_of(const Packages& packages, const std::string& arch);

// Negative, zero or positive, in dpkg's order.
int compare_debian_versions(std::string_view version, std::string_view other);

// The virtual packages that it stands for.
Strings provided_by(const Package& package);

// See Manager::unmet.
std::vector<Strings> unmet_relations(const Package& package, const PackagesByName& installed);

}  // namespace reprobox::images
