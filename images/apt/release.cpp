#include "images/apt/release.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "sandbox/base/error.hpp"
#include "sandbox/base/files.hpp"

namespace reprobox::images {
namespace {

struct KnownRelease {
  std::string number;
  std::string codename;
};

// The host's distro-info-data adds the releases that are newer than these.
constexpr std::string_view debian_releases = "9=stretch 10=buster 11=bullseye 12=bookworm 13=trixie 14=forky =sid";
constexpr std::string_view ubuntu_releases =
    "16.04=xenial 18.04=bionic 20.04=focal 22.04=jammy 24.04=noble 24.10=oracular 25.04=plucky 25.10=questing "
    "26.04=resolute";

std::vector<KnownRelease> built_in_releases(std::string_view vendor) {
  std::vector<KnownRelease> releases;
  for (const std::string& entry : split(vendor == "debian" ? debian_releases : ubuntu_releases)) {
    releases.push_back({entry.substr(0, entry.find('=')), entry.substr(entry.find('=') + 1)});
  }
  return releases;
}

std::vector<KnownRelease> releases_on_host(std::string_view vendor) {
  const fs::path table = fmt::format("/usr/share/distro-info/{}.csv", vendor);
  std::vector<KnownRelease> releases;
  for (const std::string& line : fs::exists(table) ? split_lines(read_file(table)) : Strings{}) {
    const Strings cells = split(line, ",");
    const bool numbered = cells.size() > 2 && std::isdigit(static_cast<unsigned char>(line[0])) != 0;
    if (numbered) releases.push_back({split(cells[0]).at(0), cells[2]});
  }
  return releases;
}

std::optional<std::string> codename_for(std::string_view vendor, const std::string& name) {
  for (const auto list : {built_in_releases, releases_on_host}) {
    for (const KnownRelease& release : list(vendor)) {
      const bool by_number = !release.number.empty() && (name + '.').starts_with(release.number + '.');
      if (by_number || name == release.codename) return release.codename;
    }
  }
  return std::nullopt;
}

}  // namespace

bool DebianRelease::has_merged_usr() const {
  constexpr std::array<std::string_view, 7> split_usr{"jessie", "stretch", "buster", "bullseye",
                                                      "trusty", "xenial",  "bionic"};
  return std::ranges::count(split_usr, codename) == 0;
}

bool DebianRelease::is_past_support() const {
  return codename == "jessie" || codename == "stretch" || codename == "buster" || codename == "bullseye";
}

std::string DebianRelease::security_suite() const {
  const bool old_layout = codename == "jessie" || codename == "stretch" || codename == "buster";
  return codename + (old_layout ? "/updates" : "-security");
}

std::optional<DebianRelease> read_release(std::string_view os) {
  const Strings words = split(to_lower(os), ": \t");
  if (words.empty() || (words[0] != "debian" && words[0] != "ubuntu")) return std::nullopt;
  const std::string& vendor = words[0];
  const std::string name = words.size() == 2 ? replace_all(words[1], "-slim", "") : "";
  if (const auto codename = codename_for(vendor, name == "unstable" ? "sid" : name))
    return DebianRelease{vendor, *codename};

  Strings codenames;
  Strings described;
  for (const KnownRelease& release : built_in_releases(vendor)) {
    codenames.push_back(release.codename);
    described.push_back(release.number.empty() ? release.codename
                                               : fmt::format("{} ({})", release.codename, release.number));
  }
  const std::optional<std::string> nearest = nearest_word(name, codenames);
  throw Error(Fault::input, fmt::format("'{}' names no fixed release of {}", printable_line(os, 80), vendor),
              nearest ? fmt::format("Did you mean {}:{}?", vendor, *nearest)
                      : fmt::format("Write {}:RELEASE, with {}.", vendor, listed(described, "or")));
}

std::map<std::string, std::string> os_release_fields(std::string_view os_release) {
  std::map<std::string, std::string> fields;
  for (const std::string& line : split_lines(plain_text(os_release))) {
    const std::size_t equals = line.find('=');
    if (equals == std::string::npos) continue;
    fields[trim(line.substr(0, equals))] = trim(join(split(line.substr(equals + 1), "\"'"), ""));
  }
  return fields;
}

std::optional<DebianRelease> release_in(std::string_view os_release) {
  std::map<std::string, std::string> values = os_release_fields(os_release);
  const std::array<DebianRelease, 5> claims{{{"ubuntu", values["UBUNTU_CODENAME"]},
                                             {"debian", values["DEBIAN_CODENAME"]},
                                             {values["ID"], values["VERSION_CODENAME"]},
                                             {values["ID"], values["VERSION_ID"]},
                                             {values["ID_LIKE"], values["VERSION_CODENAME"]}}};
  for (const auto& [vendor, name] : claims) {
    if (vendor != "debian" && vendor != "ubuntu") continue;
    if (const auto codename = codename_for(vendor, name)) return DebianRelease{vendor, *codename};
  }
  return std::nullopt;
}

bool is_codename_of(std::string_view vendor, std::string_view codename) {
  return codename_for(vendor, std::string(codename)) == codename;
}

}  // namespace reprobox::images
