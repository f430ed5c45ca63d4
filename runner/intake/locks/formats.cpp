#include "runner/intake/locks/formats.hpp"

#include <re2/re2.h>

#include "images/pip/line.hpp"
#include "runner/intake/locks/markers.hpp"

namespace reprobox::locks {

const Json& member(const Json& object, const std::string& key) {
  static const Json missing;
  const auto found = object.find(key);
  return found == object.end() ? missing : *found;
}

std::string text_at(const Json& object, const std::string& key) {
  return member(object, key).is_null() ? "" : object.at(key).get<std::string>();
}

Package named_package(const Json& entry) {
  return {.name = images::pip::normal_name(entry.at("name").get<std::string>()), .version = text_at(entry, "version")};
}

void set_path(Package& package, const std::string& path, bool editable) {
  const bool is_project = path.empty() || path == "." || path == "./";
  package.source = is_project ? Package::Source::project : Package::Source::path;
  package.location = is_project ? "." : path.starts_with('/') || path.starts_with('.') ? path : "./" + path;
  package.editable = editable;
}

void set_url(Package& package, const std::string& url, const std::string& subdirectory) {
  if (url.starts_with("file://")) return set_path(package, images::pip::percent_decoded(url.substr(7)), false);
  package.source = url.starts_with("git+") ? Package::Source::git : Package::Source::url;
  package.location = url;
  if (!subdirectory.empty())
    package.location += (contains(url, "#") ? "&subdirectory=" : "#subdirectory=") + subdirectory;
}

void set_git(Package& package, const std::string& url, const std::string& commit, const std::string& subdirectory) {
  static const RE2 as_for_scp(R"(^([\w.-]+@[\w.-]+):/?)");
  std::string address = url.starts_with("git+") ? url.substr(4) : url;
  RE2::Replace(&address, as_for_scp, "ssh://\\1/");
  set_url(package, "git+" + address + (commit.empty() ? "" : "@" + commit), subdirectory);
}

void set_locked_git(Package& package, const std::string& url) {
  std::string commit, subdirectory, address = url.substr(0, url.find_first_of("?#"));
  if (RE2::PartialMatch(url, "#([0-9a-f]{7,64})$", &commit)) RE2::Replace(&address, "(://[^/]*/[^@]*)@.*", "\\1");
  RE2::PartialMatch(url, "[?&#]subdirectory=([^&#]*)", &subdirectory);
  set_git(package, address, commit, images::pip::percent_decoded(subdirectory));
}

void add_if_for_linux(LockFile& lock, Package package, const std::string& marker) {
  const Condition usually = on_linux(marker);
  const Condition condition = usually ? usually : on_linux(marker, true);
  if (!condition) return;
  package.marker = *condition;
  package.optional = package.optional || !usually;
  lock.pip.push_back(std::move(package));
}

}  // namespace reprobox::locks
