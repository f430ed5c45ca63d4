#include "images/apt/mirrors.hpp"

#include <algorithm>
#include <array>

#include "images/client/client.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::images {
namespace {

// Ubuntu keeps every architecture but x86 on another server.
bool is_port(const DebianRelease& release, const std::string& arch) {
  return release.vendor == "ubuntu" && arch != "amd64" && arch != "i386";
}

// Cloud images name a file that lists the mirrors, which a sandbox cannot see.
std::string first_mirror_in(const std::string& uri) {
  constexpr std::string_view scheme = "mirror+file:";
  if (!uri.starts_with(scheme)) return uri;
  for (const std::string& line : split_lines(read_file('/' + join(split(uri.substr(scheme.size()), "/"), "/")))) {
    if (const Strings words = split(line); !words.empty() && !words[0].starts_with('#')) return words[0];
  }
  return "";
}

struct AptSource {
  std::string arch;
  std::string uri;
};

// Third parties also name suites after a release, but none of them serves its -updates or -security. These do, with
// other packages than the archive's own.
bool is_side_archive(const std::string& uri) {
  return contains(uri, "snapshot") || contains(uri, "esm.") || contains(uri, "ddebs") || contains(uri, "-debug");
}

std::vector<AptSource> sources_of_suite(const std::string& sources, const std::string& vendor,
                                        std::string_view suffix) {
  std::vector<AptSource> found;
  for (const std::string& line : split_lines(sources)) {
    const Strings words = split(line);
    if (words.size() != 3 || !words[0].ends_with(suffix) || words[1] == "all" || is_side_archive(words[2])) continue;
    const std::string name = words[0].substr(0, words[0].size() - suffix.size());
    if (is_codename_of(vendor, name) || (vendor == "debian" && name.ends_with("stable")))
      found.push_back({words[1], words[2]});
  }
  return found;
}

// After `dpkg --add-architecture`, apt lists every source for the new one too, whether or not it has its packages.
std::string source_serving(const std::vector<AptSource>& sources, const DebianRelease& release,
                           const std::string& arch) {
  const auto has_ports = [&](const AptSource& source) {
    return contains(source.uri, "ports") || std::ranges::none_of(sources, [&](const AptSource& other) {
             return other.uri == source.uri && !is_port(release, other.arch);
           });
  };
  const AptSource* best = nullptr;
  for (const AptSource& source : sources) {
    if (release.vendor == "ubuntu" && has_ports(source) != is_port(release, arch)) continue;
    if (best == nullptr || (best->arch != arch && source.arch == arch)) best = &source;
  }
  return best == nullptr ? "" : first_mirror_in(best->uri);
}

// These tools cannot be asked for their defaults, but they are scripts that assign them.
std::string bootstrap_default(std::string_view ending) {
  const std::array<fs::path, 4> scripts{find_program("mmdebstrap").value_or(""),
                                        find_program("debootstrap").value_or(""), "/usr/sbin/debootstrap",
                                        "/usr/share/debootstrap/scripts/gutsy"};
  for (const fs::path& script : scripts) {
    for (const std::string& line : fs::exists(script) ? split_lines(read_file(script)) : Strings{}) {
      if (!contains(line, ending) || !contains(to_lower(line), "mirror") || contains(line, "old-releases")) continue;
      for (const std::string& word : split(line, " \t'\"=;")) {
        if (word.starts_with("http") && word.ends_with(ending)) return word;
      }
    }
  }
  return "";
}

// debootstrap's script for a release that was retired long ago names the archive.
std::string bootstrap_archive(const std::string& vendor) {
  const fs::path script = fs::path("/usr/share/debootstrap/scripts") / (vendor == "debian" ? "etch" : "feisty");
  for (const std::string& line : fs::exists(script) ? split_lines(read_file(script)) : Strings{}) {
    const Strings words = split(line);
    if (words.size() == 2 && words[0] == "default_mirror" && words[1].ends_with('/' + vendor)) return words[1];
  }
  return "";
}

std::string checked_url(std::string url, const std::string& key) {
  if (!url.empty() && (!contains(url, ":/") || split(url).size() != 1)) {
    throw Error(Fault::input, fmt::format("{} is '{}', which is not a URL", key, without_logins(url)),
                "Write it like http://mirror.example.invalid/debian or file:/srv/debian.");
  }
  while (url.ends_with('/')) url.pop_back();
  return url;
}

// Whoever has named a mirror may want no other contacted, so the archive stands in for that one only if it is named
// too.
std::string archive_behind(const std::string& mirror_key, const std::string& vendor) {
  const std::string key = vendor + "_archive_mirror";
  if (const auto named = configured(key)) return to_lower(*named) == "none" ? "" : checked_url(*named, key);
  return configured(mirror_key) ? "" : bootstrap_archive(vendor);
}

}  // namespace

std::string Mirrors::security_now() const {
  if (retirement.security_gone) return "";
  return retirement.security_archived ? security_archive : security;
}

std::string Mirrors::url_of(const std::string& file) const {
  return (file.starts_with("pool/updates/") && !security_now().empty() ? security_now() : main_now()) + '/' + file;
}

// The options keep apt from reading this machine's own package lists, which can take a second.
Strings list_sources_command() {
  return {"apt-get",
          "indextargets",
          "--no-release-info",
          "-oDir::State::lists=/nonexistent",
          "-oDir::State::status=/dev/null",
          "-oDir::Cache::pkgcache=",
          "-oDir::Cache::srcpkgcache=",
          "--format",
          "$(RELEASE) $(ARCHITECTURE) $(REPO_URI)",
          "Identifier: Packages"};
}

Mirrors find_mirrors(const DebianRelease& release, const std::string& arch,
                     const std::function<std::string()>& apt_sources) {
  std::optional<std::string> sources;
  const auto find = [&](const std::string& key, std::string_view suffix, std::string_view ending) {
    std::string url = configured(key).value_or("");
    if (to_lower(url) == "none") return std::string();
    if (url.empty()) {
      if (!sources) sources = apt_sources();
      url = source_serving(sources_of_suite(*sources, release.vendor, suffix), release, arch);
    }
    return checked_url(url.empty() ? bootstrap_default(ending) : url, key);
  };
  Mirrors mirrors;
  if (release.vendor == "debian") {
    mirrors.main = find("debian_mirror", "-updates", "/debian");
    mirrors.security = find("debian_security_mirror", "-security", "/debian-security");
    // debootstrap names no security mirror, but its default mirror serves that archive too.
    if (mirrors.security.empty() && !configured("debian_security_mirror") && !mirrors.main.empty()) {
      if (const std::string usual = bootstrap_default("/debian"); !usual.empty())
        mirrors.security = usual + "-security";
    }
    mirrors.main_archive = archive_behind("debian_mirror", "debian");
    const std::string archive = archive_behind("debian_security_mirror", "debian");
    if (!archive.empty()) mirrors.security_archive = archive + "-security";
  } else {
    const std::string key = is_port(release, arch) ? "ubuntu_ports_mirror" : "ubuntu_mirror";
    mirrors.main = find(key, "-updates", is_port(release, arch) ? "/ubuntu-ports" : "/ubuntu");
    mirrors.main_archive = mirrors.security_archive = archive_behind(key, "ubuntu");
    mirrors.security = mirrors.main;
  }
  mirrors.components =
      configured(release.vendor + "_components").value_or(release.vendor == "debian" ? "main" : "main universe");
  mirrors.keyring =
      fs::absolute(configured(release.vendor + "_keyring")
                       .value_or(fmt::format("/usr/share/keyrings/{}-archive-keyring.gpg", release.vendor)));
  return mirrors;
}

std::string sources_list(const Mirrors& mirrors, const DebianRelease& release, const std::string& options) {
  const auto line = [&](const std::string& url, const std::string& suite) {
    if (url.empty()) return std::string();
    return fmt::format("deb {}{} {} {}\n", options.empty() ? "" : '[' + options + "] ", url, suite, mirrors.components);
  };
  if (release.is_rolling()) return line(mirrors.main, release.codename);
  return line(mirrors.main_now(), release.codename) +
         line(mirrors.retirement.updates_gone ? "" : mirrors.main_now(), release.codename + "-updates") +
         line(mirrors.security_now(), release.security_suite());
}

}  // namespace reprobox::images
