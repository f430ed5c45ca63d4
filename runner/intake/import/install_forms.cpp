// What installers print, as in a CI log: pip, uv, Poetry, PDM, tox, conda, mamba and apt. Also a diff of pins.
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "runner/intake/import/forms.hpp"

namespace reprobox::pasted {
namespace {

constexpr int longest_diff = 40;  // how far a line of a diff looks for one of the other sign

// Marks what `take` finds as removed.
template <typename Take>
bool take_removed(Cursor& cursor, const Take& take) {
  const std::size_t known = cursor.entry.facts.size();
  take();
  for (std::size_t i = known; i < cursor.entry.facts.size(); ++i) cursor.entry.facts[i].earlier = true;
  return true;
}

bool take_installed(Cursor& cursor, const std::string& name, const std::string& version) {
  if (name == "pkg_resources" || name == "UNKNOWN") return cursor.heading(form::install_log);
  return take_requirement(cursor, form::install_log, name + "==" + version);
}

bool take_uninstalled(Cursor& cursor, const std::string& name, const std::string& version) {
  return take_removed(cursor, [&] { take_installed(cursor, name, version); });
}

bool read_pip_log(Cursor& cursor) {
  static const RE2 build_starts(
      R"(Installing (build|backend) dependencies: started|Running command .*(build|backend) dependencies)");
  static const RE2 build_ends(R"(Installing (build|backend) dependencies(: finished.*| \.\.\. .*(done|error)))");
  static const RE2 installed(R"(Successfully (un)?installed (.+))"), item(R"(([\w.-]+)-(\d[\w.+!]*))");
  static const RE2 satisfied(
      R"(Requirement already (?:satisfied|up-to-date): ([\w.-]+).* in (\S+).* \((\d[\w.+!]*)\))");
  static const RE2 chatter(
      R"((Collecting|Downloading|Using cached|Obtaining|Installing collected packages:|Attempting uninstall:|)"
      R"(Found existing installation:|Uninstalling|Building wheels? for|WARNING: Running pip as) \S.*)");
  const std::string& text = cursor.text();
  if (RE2::FullMatch(text, build_starts) || RE2::FullMatch(text, build_ends)) {
    cursor.in_build = !RE2::FullMatch(text, build_ends);
    return cursor.heading(form::install_log);
  }
  std::string removed, items, name, place, version;
  if (RE2::FullMatch(text, installed, &removed, &items)) {
    if (cursor.in_build) return cursor.leave_out(form::install_log, "the tools of one package's build");
    for (const std::string& word : split(items)) {
      if (RE2::FullMatch(word, item, &name, &version))
        (removed.empty() ? take_installed : take_uninstalled)(cursor, name, version);
    }
    return !cursor.entry.form.empty();
  }
  if (RE2::FullMatch(text, satisfied, &name, &place, &version)) {
    if (!cursor.in_build) take_installed(cursor, name, version);
  } else if (!RE2::FullMatch(text, chatter)) {
    return false;
  }
  if (const std::string python = python_in_path(text); !python.empty()) {
    cursor.entry.facts.push_back({"python", "", python, "", true});
  }
  return cursor.heading(form::install_log);
}

// Alone, "- six==1.16.0" is an item of a Markdown list. It is a removal after uv's summary, or among additions.
bool is_among_changes(const Cursor& cursor, const RE2& change) {
  if (cursor.state.section == "changes" || cursor.line().language == "diff") return true;
  for (int offset = 1; offset <= longest_diff; ++offset) {
    const std::string next = cursor.near(offset);
    if (!RE2::FullMatch(next, change)) break;
    if (next[0] != cursor.text()[0]) return true;
  }
  return false;
}

bool read_uv_log(Cursor& cursor) {
  static const RE2 summary(R"((Resolved|Prepared|Installed|Uninstalled|Audited|Checked) \d+ packages? in \S.*)");
  static const RE2 change(R"(([-+~]) ?(\w[\w.-]*)(?:\[[\w,-]+\])?==(\d[\w.+!]*)( \(from .*\))?(?:\s*[\\;#].*)?)");
  std::string sign, name, version, source;
  if (RE2::FullMatch(cursor.text(), summary)) {
    cursor.state.section = "changes";
    return cursor.heading(form::install_log);
  }
  if (!RE2::FullMatch(cursor.text(), change, &sign, &name, &version, &source) || !is_among_changes(cursor, change))
    return false;
  cursor.state.section = "changes";
  if (!source.empty()) return cursor.leave_out(form::install_log, "installed from a folder, a file or a repository");
  return sign == "-" ? take_uninstalled(cursor, name, version) : take_installed(cursor, name, version);
}

// Each pattern gives a name, the version before and the version after.
bool read_project_tool_log(Cursor& cursor) {
  static const std::array<RE2, 8> patterns{
      RE2(R"([-\x{2022}] Installing ([\w.-]+) \(()(\d[\w.+!]*)\)(?::.*)?)"),
      RE2(R"([-\x{2022}] (?:Updating|Downgrading) ([\w.-]+) \((\d[\w.+!]*)(?: \S+)? -> (\d[\w.+!]*)\)(?::.*)?)"),
      RE2(R"([-\x{2022}] Removing ([\w.-]+) \((\d[\w.+!]*)()\)(?::.*)?)"),
      RE2(R"((?:\S+ )?Install ([\w.-]+) ()(\d[\w.+!]*) successful)"),
      RE2(R"((?:\S+ )?Update ([\w.-]+) (\d[\w.+!]*) -> (\d[\w.+!]*) successful)"),
      RE2(R"(Updated ([\w.-]+) v(\d[\w.+!]*) -> v(\d[\w.+!]*))"),
      RE2(R"(Added ([\w.-]+) ()v(\d[\w.+!]*))"),
      RE2(R"(Removed ([\w.-]+) v(\d[\w.+!]*)())")};
  static const RE2 tox(R"([\w.-]+(?: installed)?: ((?:[\w.-]+(?:==| @ )[^,\s]+,)+[\w.-]+(?:==| @ )[^,\s]+))");
  std::string name, before, after;
  if (std::string pins; RE2::FullMatch(cursor.text(), tox, &pins)) {
    for (const std::string& pin : split(pins, ",")) {
      if (!contains(pin, " @ ")) take_requirement(cursor, form::install_log, pin);
    }
    return cursor.heading(form::install_log);
  }
  const auto matches = [&](const RE2& pattern) {
    return RE2::FullMatch(cursor.text(), pattern, &name, &before, &after);
  };
  if (std::ranges::none_of(patterns, matches)) return false;
  if (!before.empty()) take_uninstalled(cursor, name, before);
  return after.empty() || take_installed(cursor, name, after);
}

bool read_conda_log(Cursor& cursor) {
  static const RE2 added(R"(([\w.+-]+)\s+(\S+)/(?:noarch|\w+-\w+)::[\w.+-]+-([^-\s]+)-([^-\s]+))");
  static const RE2 changed(
      R"(([\w.+-]+)\s+(?:\S*?([\w.!]+)-(\w+)|\S+) --> (?:(\S+?)(?:/[\w-]+)?::\S+-)?([\w.!]+)-(\w+))");
  static const RE2 by_mamba(
      R"(([-+]) ([\w.+-]+)\s+(\d[\w.+!]*)\s+([\w.+]+)\s+(\S+?)(?:/(?:noarch|\w+-\w*64))?\s+(?:Cached|[\d.]+ ?\w?B))");
  std::string sign, name, channel, version, build, old_version, old_build;
  const auto take = [&] { return take_conda_package(cursor, form::install_log, name, version, build, channel); };
  if (RE2::FullMatch(cursor.text(), added, &name, &channel, &version, &build)) return take();
  if (RE2::FullMatch(cursor.text(), by_mamba, &sign, &name, &version, &build, &channel)) {
    return sign == "+" ? take() : take_removed(cursor, take);
  }
  if (!RE2::FullMatch(cursor.text(), changed, &name, &old_version, &old_build, &channel, &version, &build))
    return false;
  if (!old_version.empty()) {
    take_removed(cursor, [&] { take_conda_package(cursor, form::install_log, name, old_version, old_build, ""); });
  }
  return take();
}

bool read_apt_log(Cursor& cursor) {
  static const RE2 configured(R"(Setting up ([a-z0-9][a-z0-9+.-]+)(?::(?:amd64|arm64))? \((\d[\w.+~:-]*)\) \.\.\.)");
  std::string name, version;
  return RE2::FullMatch(cursor.text(), configured, &name, &version) &&
         cursor.found(form::install_log, {"apt", name, name + "=" + version, "", false});
}

bool read_python_setup(Cursor& cursor) {
  static const RE2 set_up(R"((?:Successfully set ?up CPython \(|Using C?Python )(\d\.\d+\.\d+)\b.*)");
  static const RE2 pytest(R"(platform (\w+) -- Python (\d\.\d+\.\d+)\S*, pytest-(\d[\w.]*), .*)");
  std::string platform, python, version;
  if (RE2::FullMatch(cursor.text(), set_up, &python))
    return cursor.found(form::install_log, {"python", "", python, "", false});
  if (!RE2::FullMatch(cursor.text(), pytest, &platform, &python, &version)) return false;
  add_platform(cursor.entry, platform == "darwin" ? "osx" : platform);
  cursor.found(form::install_log, {"python", "", python, "", false});
  return cursor.found(form::install_log, {"pip", "pytest", "pytest==" + version, "", true});
}

}  // namespace

bool read_install_log(Cursor& cursor) {
  return read_pip_log(cursor) || read_uv_log(cursor) || read_project_tool_log(cursor) || read_conda_log(cursor) ||
         read_apt_log(cursor) || read_python_setup(cursor);
}

}  // namespace reprobox::pasted
