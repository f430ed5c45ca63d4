#include "images/apt/mirrors.hpp"

#include "images/client/client.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/spec/spec.hpp"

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

// Third parties also name suites after a release, but none of them serves its -updates or -security.
std::string source_serving(const std::string& sources, const std::string& vendor, std::string_view suffix) {
  for (const std::string& line : split_lines(sources)) {
    const Strings words = split(line);
    if (words.size() != 2 || !words[0].ends_with(suffix) || contains(words[1], "snapshot") ||
        contains(words[1], "esm."))
      continue;
    const std::string name = words[0].substr(0, words[0].size() - suffix.size());
    if (is_codename_of(vendor, name) || (vendor == "debian" && name.ends_with("stable")))
      return first_mirror_in(words[1]);
  }
  return "";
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

std::string checked_url(std::string url, const std::string& key) {
  if (!url.empty() && (!contains(url, ":/") || split(url).size() != 1)) {
    throw Error(Fault::input, fmt::format("{} is '{}', which is not a URL", key, without_logins(url)),
                "Write it like http://mirror.example.invalid/debian or file:/srv/debian.");
  }
  while (url.ends_with('/')) url.pop_back();
  return url;
}

}  // namespace

std::string Mirrors::url_of(const std::string& file) const {
  return (file.starts_with("pool/updates/") && !security.empty() ? security : main) + '/' + file;
}

Strings list_sources_command() {
  return {"apt-get", "indextargets", "--no-release-info", "--format", "$(RELEASE) $(REPO_URI)", "Identifier: Packages"};
}

Mirrors find_mirrors(const DebianRelease& release, const std::string& arch,
                     const std::function<std::string()>& apt_sources) {
  std::optional<std::string> sources;
  const auto find = [&](const std::string& key, std::string_view suffix, std::string_view ending) {
    std::string url = configured(key).value_or("");
    if (to_lower(url) == "none") return std::string();
    if (url.empty() && is_port(release, arch) == is_port(release, sandbox::host_arch())) {
      if (!sources) sources = apt_sources();
      url = source_serving(*sources, release.vendor, suffix);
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
  } else {
    mirrors.main = is_port(release, arch) ? find("ubuntu_ports_mirror", "-updates", "/ubuntu-ports")
                                          : find("ubuntu_mirror", "-updates", "/ubuntu");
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
  const auto line = [&](const std::string& url, std::string_view suffix) {
    if (url.empty()) return std::string();
    return fmt::format("deb {}{} {}{} {}\n", options.empty() ? "" : '[' + options + "] ", url, release.codename, suffix,
                       mirrors.components);
  };
  if (release.is_rolling()) return line(mirrors.main, "");
  const bool old_layout = release.codename == "stretch" || release.codename == "buster";
  return line(mirrors.main, "") + line(mirrors.main, "-updates") +
         line(mirrors.security, old_layout ? "/updates" : "-security");
}

}  // namespace reprobox::images
