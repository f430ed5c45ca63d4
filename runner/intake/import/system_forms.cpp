// What names the system: os-release, lsb_release, uname, conda info, python --version and an issue template's fields.
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "runner/intake/import/forms.hpp"
#include "runner/intake/import/releases.hpp"

namespace reprobox::pasted {
namespace {

// "Ubuntu 22.04.5 LTS", "Debian GNU/Linux 12 (bookworm)", "ubuntu/22.04.3"
std::string os_in(const std::string& text) {
  static const RE2 ubuntu(R"(ubuntu\D{0,8}(\d\d\.\d\d))");
  static const RE2 debian(R"(debian(?: gnu/linux| linux)?[ :/-]*(\d+)\b)");
  const std::string lower = to_lower(text);
  std::string number;
  if (RE2::PartialMatch(lower, ubuntu, &number)) return "ubuntu:" + number;
  const bool numbered = RE2::PartialMatch(lower, debian, &number);
  for (const Release& release : known_releases) {
    const bool is_debian = release.os.starts_with("debian");
    const bool named = contains(lower, release.codename) && contains(lower, is_debian ? "debian" : "ubuntu");
    if (named || (is_debian && release.number == number)) return std::string(release.os);
  }
  return numbered ? "debian:" + number : "";
}

// The name and the release stand on lines of their own, in any order.
bool take_release_field(Cursor& cursor, std::string_view form, const std::string& key, const std::string& value) {
  ListState& state = cursor.state;
  if (key == "PRETTY_NAME" || key.ends_with("DESCRIPTION")) return take_system(cursor, form, value, false);
  if (key.ends_with("CODENAME") && !os_of_codename(value).empty()) {
    return cursor.found(form, {"os", "", os_of_codename(value), "", false});
  }
  const bool is_release = key == "VERSION_ID" || key.ends_with("RELEASE");
  if (!is_release && key != "ID" && !key.starts_with("DISTRIB")) return cursor.heading(form);
  (is_release ? state.system_release : state.system_id) = value;
  if (state.system_id.empty() || state.system_release.empty()) return cursor.heading(form);
  return take_system(cursor, form, std::exchange(state.system_id, "") + " " + std::exchange(state.system_release, ""),
                     false);
}

bool read_uname(Cursor& cursor) {
  static const RE2 uname(R"((Linux|Darwin) (?:.* )?(x86_64|aarch64|arm64)(?: GNU/Linux)?)");
  std::string kernel, machine;
  if (!RE2::FullMatch(cursor.text(), uname, &kernel, &machine)) return false;
  add_platform(cursor.entry, kernel == "Darwin" ? "osx" : machine == "x86_64" ? "linux-64" : "linux-aarch64");
  return cursor.heading(form::system);
}

// GitHub's runners print the name and the release on lines of their own.
bool read_runner_system(Cursor& cursor) {
  static const RE2 name("Ubuntu|macOS|Microsoft Windows.*"), release(R"(\d+(\.\d+)+)");
  return RE2::FullMatch(cursor.text(), name) && RE2::FullMatch(cursor.near(1), release) &&
         take_system(cursor, form::system, cursor.text() + " " + cursor.near(1), true);
}

// "- **OS**: Ubuntu", or an issue form's heading with the answer beneath it.
bool split_field(const Cursor& cursor, std::string& key, std::string& value) {
  static const RE2 field(
      R"((?:[-*+] )?[*_`]*([A-Za-z][\w .`-]*?)[*_]*(?:\s*[(\[][^)\]]*[)\]])?[*_]*\s*:[*_`\s]*(.*?)[`\s]*)");
  static const RE2 heading(R"((?:#+ |\*\*)([A-Za-z][\w .`-]*?)(?:\s*\([^)]*\))?[?:*\s]*)");
  static const RE2 question(R"(^(?:what|which) (?:version of (\S+)|(\S+ version|os|operating system)).*)");
  if (!RE2::FullMatch(cursor.text(), field, &key, &value)) {
    if (cursor.text().starts_with('#') || cursor.text().size() > 60 || !RE2::FullMatch(cursor.near(-1), heading, &key))
      return false;
    value = replace_all(cursor.text(), "`", "");
    if (contains(value, "No response")) return false;
  }
  key = to_lower(replace_all(key, "`", ""));
  if (std::string name, asked; RE2::FullMatch(key, question, &name, &asked))
    key = name.empty() ? asked : name + " version";
  return true;
}

}  // namespace

bool take_system(Cursor& cursor, std::string_view form, const std::string& description, bool hinted) {
  static const RE2 macos(R"((?i)mac ?os|darwin|\bos ?x\b)");
  static const RE2 windows(R"((?i)\bwin(dows|32|1\d)\b)");
  const std::string os = os_in(description);
  if (!os.empty()) return cursor.found(form, {"os", "", os, "", hinted});
  if (RE2::PartialMatch(description, macos)) return cursor.found(form, {"foreign", "", "macOS", "", hinted});
  if (RE2::PartialMatch(description, windows) && !contains(to_lower(description), "wsl")) {
    return cursor.found(form, {"foreign", "", "Windows", "", hinted});
  }
  return cursor.found(form, {"other os", "", description, "", hinted});
}

std::string os_of_codename(const std::string& codename) {
  const auto* found = std::ranges::find(known_releases, to_lower(codename), &Release::codename);
  return found == known_releases.end() ? "" : std::string(found->os);
}

bool read_os_release(Cursor& cursor) {
  static const RE2 sure(
      R"re((PRETTY_NAME|VERSION_ID|(?:VERSION|UBUNTU)_CODENAME|ID_LIKE|CPE_NAME|ANSI_COLOR|PLATFORM_ID|)re"
      R"re(DISTRIB_\w+|REDHAT_\w+|(?:HOME|SUPPORT|BUG_REPORT|PRIVACY_POLICY|DOCUMENTATION)_URL)=["']?(.*?)["']?)re");
  static const RE2 common(R"re((NAME|VERSION|ID|LOGO|BUILD_ID|VARIANT(?:_ID)?|SUPPORT_END)=["']?(.*?)["']?)re");
  static const RE2 lsb(R"((?i)(Distributor ID|Description|Release|Codename):\s*(.*))");
  std::string key, value;
  if (!cursor.in(form::env) && RE2::FullMatch(cursor.text(), sure, &key, &value)) {
    return take_release_field(cursor, form::os_release, key, value);
  }
  if (!cursor.in(form::env) && RE2::FullMatch(cursor.text(), common, &key, &value)) {
    const auto is_sure = [&](int offset) { return RE2::FullMatch(cursor.near(offset), sure); };
    return (cursor.in(form::os_release) || std::ranges::any_of(std::array{1, 2, 3}, is_sure)) &&
           take_release_field(cursor, form::os_release, key, value);
  }
  if (cursor.text() == "No LSB modules are available.") return cursor.heading(form::lsb_release);
  if (!RE2::FullMatch(cursor.text(), lsb, &key, &value)) return false;
  key = to_upper(key);
  const bool describes = key == "DESCRIPTION" && value.size() < 40 && !os_in(value).empty();
  return (cursor.in(form::lsb_release) || key == "DISTRIBUTOR ID" || describes) &&
         take_release_field(cursor, form::lsb_release, key, value);
}

bool read_system_details(Cursor& cursor) {
  static const RE2 description(
      R"re((?i)"?((?:Ubuntu \d\d\.\d\d[.\d]*(?: LTS)?|Debian (?:GNU/Linux )?\d[.\d]*)(?: \([\w ]+\))?)"?)re");
  static const RE2 python(R"((?i)Python (\d\.\d+(?:\.\d+)?)(?:(?:a|b|rc)\d+|\+)?(?: (?:[(|]|::).*)?)");
  static const RE2 system_key("os( .*)?|operating system.*|distro|distribution|system|platform|productname|user-agent");
  std::string key, value;
  if (RE2::FullMatch(cursor.text(), description, &value)) return take_system(cursor, form::lsb_release, value, false);
  if (RE2::FullMatch(cursor.text(), python, &value)) {
    return cursor.found(form::python_version, {"python", "", value, "", false});
  }
  if (read_runner_system(cursor) || read_uname(cursor)) return true;
  if (!split_field(cursor, key, value)) return false;
  // In `conda info`, "python version" is the base environment's, and ends in .final.0.
  if ((key == "python" || key == "python version") && !contains(value, ".final.") &&
      RE2::PartialMatch(std::string(value), R"(^(?i:Python )?v?(\d\.\d+(?:\.\d+)?))", &value)) {
    return cursor.found(form::python_version, {"python", "", value, "", true});
  }
  if (key == "platform" && RE2::FullMatch(value, R"((linux|osx|win)-\w+)")) {
    add_platform(cursor.entry, value);
    return cursor.heading(form::system);
  }
  if (value.empty()) return false;
  if (!RE2::FullMatch(key, system_key)) return take_version_field(cursor, key, value);
  const bool names_nothing =
      !key.starts_with("os") && os_in(value).empty() && !RE2::PartialMatch(value, "(?i)mac|darwin|windows");
  return !names_nothing && take_system(cursor, form::system, value, true);
}

}  // namespace reprobox::pasted
