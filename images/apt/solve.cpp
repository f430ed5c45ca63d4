#include "images/apt/solve.hpp"

#include <algorithm>
#include <set>

#include "images/apt/control.hpp"
#include "images/apt/deb.hpp"
#include "images/apt/specs.hpp"
#include "images/pins/nearest_versions.hpp"
#include "images/pins/stored_file.hpp"

namespace reprobox::images {
namespace {

std::vector<Stanza> show_packages(AptClient& apt, Strings names) {
  if (names.empty()) return {};
  names.insert(names.begin(), {"apt-cache", "show", "--"});
  return read_stanzas(apt.run(names).out);
}

// Each line reads NAME/SUITES VERSION ARCH. The suite "now" is what is installed.
std::map<std::string, Strings> versions_matching(AptClient& apt, const std::string& pattern) {
  const Reply reply = apt.run({"apt", "list", "--all-versions", "--", pattern});
  if (reply.status != 0) {
    throw Error(Fault::machine,
                fmt::format("apt cannot list the packages of {}:\n{}", apt.release().os(), apt_reason(reply)),
                "Run `reprobox gc`, which drops the package lists, and try again.");
  }
  std::map<std::string, Strings> found;
  for (const std::string& line : split_lines(reply.out)) {
    const Strings words = split(line);
    if (words.size() < 3 || !contains(words[0], "/") || words[0].ends_with("/now")) continue;
    Strings& versions = found[words[0].substr(0, words[0].find('/'))];
    const auto later = std::ranges::find_if(
        versions, [&](const auto& other) { return compare_debian_versions(other, words[1]) >= 0; });
    if (later == versions.end() || *later != words[1]) versions.insert(later, words[1]);
  }
  return found;
}

Error unknown_package(AptClient& apt, const std::string& name, const std::string& reason) {
  const std::optional<std::string> nearest =
      nearest_word(name, split(apt.run({"apt-cache", "pkgnames", "--", name.substr(0, 1)}).out));
  return {Fault::environment,
          fmt::format("{} has no package {}{}", apt.release().os(), name, reason.empty() ? "" : ":\n" + reason),
          nearest ? fmt::format("Did you mean {}?", *nearest) : "Check its name in this release."};
}

// Each line reads 'URI' NAME_VERSION_ARCH.deb SIZE SHA256:HASH.
Packages ask_apt(AptClient& apt, const Strings& wanted, const Packages& local = {}) {
  Strings command{
      "apt-get", "install", "--print-uris", "--yes", "-q", "--allow-downgrades", "--allow-change-held-packages", "--"};
  command.insert(command.end(), wanted.begin(), wanted.end());
  const Reply reply = apt.run(command);
  if (reply.status != 0) throw refusal_of_apt(apt, reply);

  Strings chosen;
  std::set<std::string> hashes;
  for (const std::string& line : split_lines(reply.out)) {
    const Strings words = split(line);
    if (words.size() < 3 || !line.starts_with('\'')) continue;
    const Strings parts = split(words[1], "_");
    if (std::ranges::count(local, parts.at(0), &Package::name) > 0) continue;
    chosen.push_back(parts.at(0) + '=' + replace_all(parts.at(1), "%3a", ":"));
    hashes.insert(words.back().substr(words.back().find(':') + 1));
  }
  Packages packages = local;
  for (const Stanza& stanza : show_packages(apt, chosen)) {
    if (hashes.erase(field_of(stanza, "SHA256")) > 0) packages.push_back(package_from(stanza));
  }
  if (!hashes.empty())
    throw Error(Fault::machine, "apt chose packages that its lists give no SHA-256 for", "Use another mirror.");
  std::ranges::sort(packages, {}, &Package::name);
  return packages;
}

// apt never moves other packages off their newest version to suit a pinned one, and those built from the same source
// usually need each other's exact version. So all of them are preferred at that version.
std::string preference_for(AptClient& apt, const AptSpec& spec) {
  const std::vector<Stanza> found = show_packages(apt, {spec.name + '=' + spec.version});
  if (found.empty()) {
    if (published_versions(apt, spec.name).empty()) throw unknown_package(apt, spec.name, "");
    throw Error(Fault::environment,
                fmt::format("version {} of {} is not in {}, or is gone", spec.version, spec.name, apt.release().os()),
                nearest_on_offer(apt, spec.name, spec.version));
  }
  const Strings source = split(field_of(found[0], "Source") + ' ' + spec.name);
  return fmt::format("Package: src:{}\nPin: version {}\nPin-Priority: 1001\n\n", source[0],
                     field_of(found[0], "Version"));
}

Package local_package(const AptSpec& spec, Store& store, const fs::path& copy) {
  fs::copy_file(store.blob(spec.blob), copy, fs::copy_options::overwrite_existing);
  Package package = package_from(control_of(copy, store));
  package.sha256 = spec.blob;
  package.file = spec.text();
  package.size = fs::file_size(copy);
  return package;
}

}  // namespace

Error refusal_of_apt(AptClient& apt, const Reply& reply) {
  constexpr std::string_view unknown = "E: Unable to locate package ";
  if (const std::size_t at = reply.err.find(unknown); at != std::string::npos) {
    return unknown_package(apt, split(reply.err.substr(at + unknown.size())).at(0), apt_reason(reply));
  }
  // apt has one exit status for every failure.
  const Strings verdicts{"unmet dependencies",        "unable to satisfy dependencies",
                         "no installation candidate", "was not found",
                         "essential packages",        "essential system"};
  const bool cannot_be_met =
      contains(reply.out, verdicts[0]) ||
      std::ranges::any_of(verdicts, [&](const std::string& words) { return contains(to_lower(reply.err), words); });
  const std::size_t providers = reply.out.find("is a virtual package provided by");
  return {cannot_be_met ? Fault::environment : Fault::machine,
          fmt::format("apt cannot install these packages on {}:\n{}", apt.release().os(), apt_reason(reply)),
          providers == std::string::npos ? "" : "It " + trim(reply.out.substr(providers, 600))};
}

Packages solve_base(AptClient& apt) {
  Strings wanted{"?essential", "apt", "mawk"};
  // It says that /usr is merged already. The alternative, usrmerge, would bring all of Perl.
  if (apt.release().codename == "bookworm") wanted.emplace_back("usr-is-merged");
  return ask_apt(apt, wanted);
}

Packages solve_on_top(AptClient& apt, Store& store, const Strings& specs, const std::string& status) {
  write_file(apt.folder() / "status", status, 0644, Durability::cache);
  std::map<std::string, std::string> present;  // a virtual package has no version
  for (const Stanza& stanza : read_stanzas(status)) {
    if (!field_of(stanza, "Status").ends_with(" installed")) continue;
    const Package package = package_from(stanza);
    present[package.name] = package.version;
    for (const std::string& name : provided_by(package)) present.emplace(name, "");
  }

  Strings wanted;
  Packages local;
  std::string preferences;
  for (const std::string& text : specs) {
    const AptSpec spec = read_apt_spec(text);
    wanted.push_back(spec.blob.empty() ? spec.text() : (apt.folder() / (spec.blob + ".deb")).native());
    if (!spec.blob.empty()) local.push_back(local_package(spec, store, wanted.back()));
    if (!spec.version.empty()) preferences += preference_for(apt, spec);
  }
  write_file(apt.folder() / "preferences", preferences, 0644, Durability::cache);

  Packages packages = ask_apt(apt, wanted, local);
  std::erase_if(packages, [&](const Package& package) {
    return !is_stored(package.file) && present.contains(package.name) && present[package.name] == package.version;
  });
  for (const Package& package : packages) {
    present[package.name] = package.version;
    for (const std::string& name : provided_by(package)) present.emplace(name, "");
  }
  // apt reads an unknown name that ends in + as the name without it.
  for (const std::string& text : specs) {
    const AptSpec spec = read_apt_spec(text);
    if (spec.blob.empty() && !present.contains(spec.name)) throw unknown_package(apt, spec.name, "");
  }
  return packages;
}

Strings published_versions(AptClient& apt, const std::string& name) { return versions_matching(apt, name)[name]; }

std::string nearest_on_offer(AptClient& apt, const std::string& name, const std::string& version) {
  const Strings versions = published_versions(apt, name);
  if (versions.empty()) return fmt::format("{} has no version of {} now.", apt.release().os(), name);
  const Strings nearest = nearest_versions(versions, version, compare_debian_versions);
  return fmt::format("The nearest that {} has: {}.", apt.release().os(), listed(nearest));
}

std::map<std::string, Strings> all_published_versions(AptClient& apt) { return versions_matching(apt, "?true"); }

}  // namespace reprobox::images
