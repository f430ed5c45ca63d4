// dpkg -l, dpkg-query -W and apt list --installed.
#include <re2/re2.h>

#include "runner/intake/import/forms.hpp"

namespace reprobox::pasted {
namespace {

constexpr const char* debian_arches = "(all|amd64|arm64|i386|armhf|armel|ppc64el|s390x|riscv64)";

bool take_debian_package(Cursor& cursor, std::string_view form, const std::string& name, const std::string& version,
                         const std::string& arch) {
  if (arch != "all" && arch != "amd64" && arch != "arm64" && !arch.empty()) {
    return cursor.leave_out(form, "a package for another architecture");
  }
  cursor.found(form, {"apt", name, version.empty() ? name : name + "=" + version, "", false});
  if (arch == "amd64" || arch == "arm64") cursor.entry.facts.push_back({"arch", "", arch, "", true});
  return true;
}

// Matches a line that a terminal or a mail program may have broken in two, and steps over its second half.
template <typename... Parts>
bool match_unwrapped(Cursor& cursor, const RE2& pattern, Parts*... parts) {
  if (RE2::FullMatch(cursor.text(), pattern, parts...)) return true;
  if (cursor.at + 1 == cursor.lines.size()) return false;
  const std::string& next = cursor.lines[cursor.at + 1].text;
  if (RE2::FullMatch(next, pattern)) return false;
  const bool joined = RE2::FullMatch(cursor.text() + next, pattern, parts...) ||
                      RE2::FullMatch(cursor.text() + " " + next, pattern, parts...);
  cursor.at += joined ? 1 : 0;
  return joined;
}

bool read_dpkg_heading(Cursor& cursor) {
  static const RE2 legend(R"((Desired=Unknown/|\| Status=|\|/ Err\?=|\|\|/ Name).*)");
  static const RE2 rule(R"(\+\+\+-(=+)-(=+)(?:-.*)?)");
  std::string names, versions;
  if (!RE2::FullMatch(cursor.text(), rule, &names, &versions)) {
    return RE2::FullMatch(cursor.text(), legend) && cursor.heading(form::dpkg_list);
  }
  // Before 1.19.1, dpkg fitted a terminal by cutting the columns, and then always to widths that differ by two.
  const bool cuts = names.size() == versions.size() + 2;
  cursor.state.name_width = cuts ? names.size() : 0;
  cursor.state.version_width = cuts ? versions.size() : 0;
  return cursor.heading(form::dpkg_list);
}

}  // namespace

bool read_dpkg(Cursor& cursor) {
  static const RE2 start(R"(([uirph][ncHUFWti]R?)\s+[a-z0-9][a-z0-9+.:-]+(?:\s+(\d\S*|<none>).*)?)");
  static const RE2 row(std::string(R"(\w+\s+([a-z0-9][a-z0-9+.-]+)(:\w*)?\s+(\d[\w.+~:-]*)\s+)") + debian_arches +
                       R"((?:\s.*)?)");
  static const RE2 pair(R"(([a-z0-9][a-z0-9+.-]+)(?::(\w+))?\s+(\d[\w.+~:-]*))");
  std::string status, name, qualifier, version, arch;
  if (cursor.in(form::dpkg_query) && RE2::FullMatch(cursor.text(), pair, &name, &arch, &version)) {
    return take_debian_package(cursor, form::dpkg_query, name, version, arch);
  }
  if (!RE2::FullMatch(cursor.text(), start, &status, &version)) return read_dpkg_heading(cursor);
  if (!match_unwrapped(cursor, row, &name, &qualifier, &version, &arch)) {
    if (status != "ii" && !cursor.in(form::dpkg_list)) return false;
    return cursor.leave_out(form::dpkg_list, status[1] == 'i' ? "cut short" : "not installed");
  }
  if (!contains("iWt", status.substr(1, 1))) return cursor.leave_out(form::dpkg_list, "not installed");
  if (qualifier.empty() && name.size() == cursor.state.name_width) {
    return cursor.leave_out(form::dpkg_list, "dpkg may have cut the name short; ask for `dpkg -l | cat`");
  }
  if (version.size() == cursor.state.version_width) {
    cursor.entry.left_out = "only the version, which dpkg may have cut short; ask for `dpkg -l | cat`";
    version.clear();
  }
  return take_debian_package(cursor, form::dpkg_list, name, version, arch);
}

bool read_apt_list(Cursor& cursor) {
  static const RE2 start(R"([a-z0-9][a-z0-9+.-]+/(\S*now|[a-z,-]+ \d\S* \w+)(\s.*)?)");
  static const RE2 row(std::string(R"(([a-z0-9][a-z0-9+.-]+)/(\S+) (\d[\w.+~:-]*) )") + debian_arches +
                       R"((?: (\[.*))?)");
  if (cursor.text().starts_with("Listing...") || cursor.text().starts_with("WARNING: apt does not have a stable")) {
    return cursor.heading(form::apt_list);
  }
  std::string name, suites, version, arch, state;
  if (!RE2::FullMatch(cursor.text(), start)) return false;
  if (!match_unwrapped(cursor, row, &name, &suites, &version, &arch, &state)) {
    return cursor.in(form::apt_list) && cursor.leave_out(form::apt_list, "cut short");
  }
  // The word "installed" is translated, and "now" is not.
  const bool installed = suites.ends_with("now") || state.starts_with("[installed");
  if (!installed || contains(state, "residual")) return cursor.leave_out(form::apt_list, "not installed");
  take_debian_package(cursor, form::apt_list, name, version, arch);
  const std::string os = os_of_codename(suites.substr(0, suites.find_first_of(",-")));
  if (!os.empty() && cursor.entry.left_out.empty()) cursor.entry.facts.push_back({"os", "", os, "", true});
  return true;
}

}  // namespace reprobox::pasted
