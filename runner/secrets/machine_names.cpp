#include "runner/secrets/machine_names.hpp"

#include <fmt/core.h>
#include <re2/re2.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

namespace reprobox {
namespace {

// Text that names more homes or hosts than this is data, and seeking them all would be slow.
constexpr std::size_t most_names = 200;

bool continues_name(std::string_view text, std::size_t at) {
  return is_word_character(text, at) ||
         (at < text.size() && (text[at] == '-' || text[at] == '.') && is_word_character(text, at + 1));
}

// /opt/home/ann is no home, but -L/home/ann is.
bool starts_path(std::string_view text, std::size_t at) {
  const std::size_t before = at == 0 ? std::string::npos : text.find_last_of("/ \t\n:=,;\"'(", at - 1);
  return before == std::string::npos || text[before] != '/' || before + 1 == at || !is_word_character(text, at - 1);
}

// A machine may be called "build" or "python", so a plain word counts only where a host's name belongs.
bool reads_as_host(std::string_view text, std::size_t at, std::string_view name) {
  if (is_word_character(text, at - 1) || is_word_character(text, at + name.size())) return false;
  if (name.find_first_of("0123456789.-_") != std::string::npos) return true;
  const std::string_view before = text.substr(0, at);
  const std::string_view after = text.substr(at + name.size());
  if (text == name || (after.size() > 1 && after[0] == ':' && std::isdigit(static_cast<unsigned char>(after[1])) != 0))
    return true;
  const auto leads = {"@",     "//",     "Linux ",    "HOST=",      "HOSTNAME=", "host ",
                      "host=", "host: ", "hostname=", "hostname: ", " on "};
  return std::ranges::any_of(leads, [&](const char* lead) { return before.ends_with(lead); });
}

std::string numbered(std::string_view name, std::size_t earlier) {
  return earlier == 0 ? std::string(name) : fmt::format("{}{}", name, earlier + 1);
}

}  // namespace

void MachineNames::add_this_machine() {
  if (const char* home = std::getenv("HOME")) {
    add_home(home);
    // Clusters link /home to a file server's mount, and getcwd() gives that name.
    std::error_code absent;
    if (*home == '/') add_home(std::filesystem::canonical(home, absent));
  }
  if (utsname system{}; ::uname(&system) == 0) add_host(system.nodename);
}

void MachineNames::add_home(std::string path) {
  static const RE2 nobodys(R"(/[^/]*|/home/(user\d*|me\d*|conda|linuxbrew|runner|jovyan)|/var/(empty|tmp|www))",
                           RE2::Latin1);
  while (path.ends_with('/')) path.pop_back();
  if (!path.starts_with('/') || RE2::FullMatch(path, nobodys) || homes_.size() >= most_names) return;
  // A stand-in that is no longer than the path also fits into a binary file.
  const std::string usual = numbered("/home/user", homes_.size());
  homes_.emplace(path, usual.size() <= path.size() ? usual : numbered("/home/me", homes_.size()));
}

void MachineNames::add_host(const std::string& name) {
  static const RE2 nobodys(R"((?i)localhost.*|reprobox|debian|ubuntu|hidden-host\d*|.{0,2}|[\d.]*|.*[^\w.-].*)",
                           RE2::Latin1);
  if (RE2::FullMatch(name, nobodys) || hosts_.size() >= most_names) return;
  const std::string& stand_in = hosts_.emplace(name, numbered("hidden-host", hosts_.size())).first->second;
  const std::string short_name = name.substr(0, name.find('.'));
  if (!RE2::FullMatch(short_name, nobodys)) hosts_.emplace(short_name, stand_in);
}

void MachineNames::add_homes_in(std::string_view text) {
  static const RE2 home(R"((/(?:home|Users)/\w+(?:[.-]\w+)*))", RE2::Latin1);
  re2::StringPiece rest(text.data(), text.size());
  for (re2::StringPiece path; RE2::FindAndConsume(&rest, home, &path);) {
    if (starts_path(text, path.data() - text.data())) add_home({path.data(), path.size()});
  }
}

std::vector<Replacement> MachineNames::find(std::string_view text) const {
  std::vector<Replacement> found;
  for (const auto& [path, stand_in] : homes_) {
    for (std::size_t at = text.find(path); at != std::string::npos; at = text.find(path, at + 1)) {
      if (!continues_name(text, at + path.size()))
        found.push_back({at, at + path.size(), {"a home path"}, stand_in, '/'});
    }
  }
  for (const auto& [name, stand_in] : hosts_) {
    for (std::size_t at = text.find(name); at != std::string::npos; at = text.find(name, at + 1)) {
      if (reads_as_host(text, at, name)) found.push_back({at, at + name.size(), {"a host name"}, stand_in});
    }
  }
  return found;
}

}  // namespace reprobox
