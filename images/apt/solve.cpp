#include "images/apt/solve.hpp"

#include <algorithm>
#include <set>

#include "images/apt/control.hpp"
#include "images/apt/deb.hpp"
#include "images/apt/specs.hpp"
#include "images/pins/nearest_versions.hpp"
#include "images/pins/stored_file.hpp"
#include "sandbox/base/progress.hpp"
#include "sandbox/base/sha256.hpp"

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

std::string nearest_on_offer(AptClient& apt, const std::string& name, const std::string& version) {
  const Strings versions = published_versions(apt, name);
  if (versions.empty()) return fmt::format("{} has no version of {} now.", apt.release().os(), name);
  const Strings nearest = nearest_versions(versions, version, compare_debian_versions);
  return fmt::format("The nearest that {} has: {}.", apt.release().os(), listed(nearest));
}

Error unknown_package(AptClient& apt, const std::string& name, const std::string& reason) {
  const std::optional<std::string> nearest =
      nearest_word(name, split(apt.run({"apt-cache", "pkgnames", "--", name.substr(0, 1)}).out));
  return {Fault::environment,
          fmt::format("{} has no package {}{}", apt.release().os(), name, reason.empty() ? "" : ":\n" + reason),
          nearest ? fmt::format("Did you mean {}?", *nearest) : "Check its name in this release."};
}

Error refusal(AptClient& apt, const Reply& reply) {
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

// Each line reads 'URI' NAME_VERSION_ARCH.deb SIZE SHA256:HASH.
Packages ask_apt(AptClient& apt, const Strings& wanted, const Packages& local = {}) {
  Strings command{
      "apt-get", "install", "--print-uris", "--yes", "-q", "--allow-downgrades", "--allow-change-held-packages", "--"};
  command.insert(command.end(), wanted.begin(), wanted.end());
  const Reply reply = apt.run(command);
  if (reply.status != 0) throw refusal(apt, reply);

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

[[noreturn]] void explain_failed_download(AptClient& apt, const Packages& failed, const Reply& reply) {
  if (contains(reply.err, "404") || contains(reply.err, "File not found")) {
    apt.load_lists(true);
    for (const Package& package : failed) {
      if (std::ranges::count(published_versions(apt, package.name), package.version) > 0) continue;
      throw Error(Fault::environment,
                  fmt::format("version {} of {} is gone from the mirror", package.version, package.name),
                  nearest_on_offer(apt, package.name, package.version) +
                      " Resolve afresh with `reprobox lock`, or ask for a bundle made with `reprobox pack --full`.");
    }
  }
  throw Error(Fault::machine,
              fmt::format("apt cannot download {} {}:\n{}", failed[0].name, failed[0].version, apt_reason(reply)),
              contains(reply.err, "Hash Sum mismatch") || contains(reply.err, "unexpected size")
                  ? "The mirror's file is not the one that was pinned. Try another mirror, or write the lock again."
                  : "Check the network and the proxy, and try again. What arrived is kept.");
}

}  // namespace

Packages solve_base(AptClient& apt) {
  Strings wanted{"?essential", "apt", "mawk"};
  // It says that /usr is merged already. The alternative, usrmerge, would bring all of Perl.
  if (apt.release().codename == "bookworm") wanted.emplace_back("usr-is-merged");
  return ask_apt(apt, wanted);
}

Packages solve_on_top(AptClient& apt, Store& store, const Strings& specs, const std::string& status) {
  write_file(apt.folder() / "status", status);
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
  write_file(apt.folder() / "preferences", preferences);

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

std::map<std::string, Strings> all_published_versions(AptClient& apt) { return versions_matching(apt, "?true"); }

void download_debs(AptClient& apt, Store& store, const Packages& packages) {
  Strings command{"/usr/lib/apt/apt-helper", "-q", "download-file"};
  for (const Package& package : packages) {
    if (!package.file.starts_with("pool/") || !package.file.ends_with(".deb") ||
        package.file.find_first_of("%?#") != std::string::npos) {
      throw Error(
          Fault::input,
          fmt::format("the lock gives {} the file {}, which is not in a mirror's pool", package.name, package.file),
          "Write the lock again with `reprobox lock`.");
    }
    command.insert(command.end(),
                   {apt.mirrors().url_of(package.file), apt.folder() / package.sha256, "SHA256:" + package.sha256});
  }
  std::size_t started = 0;
  const Reply reply = apt.run(command, [&](std::string_view line) {
    if (!line.starts_with("Get:")) return;
    progress::status(
        fmt::format("Downloading {} of {} apt packages", std::min(++started, packages.size()), packages.size()));
  });
  progress::status("");

  Packages failed;
  for (const Package& package : packages) {
    const fs::path file = apt.folder() / package.sha256;
    if (fs::exists(file) && sha256_of_file(file) == package.sha256) store.add_file(file);
    if (!store.has_blob(package.sha256)) failed.push_back(package);
    fs::remove(file);
  }
  if (!failed.empty()) explain_failed_download(apt, failed, reply);
}

}  // namespace reprobox::images
