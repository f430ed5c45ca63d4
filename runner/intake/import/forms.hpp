// The readers of single lines. Each returns whether the line is of its form, and then fills in the entry.
#pragma once

#include <set>

#include "runner/intake/import/lines.hpp"
#include "runner/intake/import/reading.hpp"

namespace reprobox::pasted {

namespace form {
constexpr std::string_view conda_list = "conda list";
constexpr std::string_view conda_export = "conda list --export";
constexpr std::string_view conda_explicit = "conda list --explicit";
constexpr std::string_view environment_file = "environment.yml";
constexpr std::string_view pip_freeze = "pip freeze";
constexpr std::string_view pip_list = "pip list";
constexpr std::string_view dpkg_list = "dpkg -l";
constexpr std::string_view dpkg_query = "dpkg-query -W";
constexpr std::string_view apt_list = "apt list --installed";
constexpr std::string_view env = "env";
constexpr std::string_view ulimit = "ulimit -a";
constexpr std::string_view umask = "umask";
constexpr std::string_view os_release = "os-release";
constexpr std::string_view lsb_release = "lsb_release";
constexpr std::string_view python_version = "python --version";
constexpr std::string_view system = "system details";
constexpr std::string_view install_log = "install log";
constexpr std::string_view show_versions = "show_versions()";
constexpr std::string_view session_info = "sessionInfo()";
constexpr std::string_view runtime = "a runtime's version";
constexpr std::string_view field = "a template's field";
constexpr std::string_view script_metadata = "inline metadata";
constexpr std::string_view dockerfile = "Dockerfile";
constexpr std::string_view path = "a path";
constexpr std::string_view sentence = "a sentence";
}  // namespace form

// What the lines so far, in one list, lead a reader to expect.
struct ListState {
  std::string form;             // from a prompt, a heading or the line before
  bool printed_by_env = false;  // so that a value is all of the rest of its line
  bool has_channels = false;
  std::size_t pip_indent = std::string::npos;  // of "- pip:"
  std::string section;                         // of environment.yml, show_versions() or sessionInfo()
  std::size_t name_width = 0;                  // of a dpkg that cuts its columns
  std::size_t version_width = 0;
  std::string system_id;  // ID or Distributor ID, until the release follows
  std::string system_release;
};

struct Cursor {
  const std::vector<Line>& lines;
  std::size_t at = 0;  // a reader of a wrapped line moves it on
  ListState state;
  Entry entry;
  std::set<std::string> modules;  // that the text imports or shows in a traceback, in pip's normal form
  bool in_build = false;          // pip is installing the tools of one package's build

  const Line& line() const { return lines[at]; }
  const std::string& text() const { return lines[at].text; }
  // Of the nearest lines that are not blank; empty past the ends and across fences.
  std::string near(int offset) const;
  bool in(std::string_view form) const { return state.form == form; }

  // These return true, for a reader to return.
  bool heading(std::string_view form);
  bool found(std::string_view form, Fact fact);
  bool leave_out(std::string_view form, std::string why);
};

bool read_conda(Cursor& cursor);
bool read_environment_file(Cursor& cursor);
bool read_pip_freeze(Cursor& cursor);
bool read_pip_list(Cursor& cursor);
bool read_dpkg(Cursor& cursor);
bool read_apt_list(Cursor& cursor);
bool read_os_release(Cursor& cursor);
bool read_system_details(Cursor& cursor);
bool read_ulimit(Cursor& cursor);
bool read_variable(Cursor& cursor);
bool read_install_log(Cursor& cursor);
bool read_show_versions(Cursor& cursor);
bool read_session_info(Cursor& cursor);
bool read_runtime(Cursor& cursor);
bool read_script_metadata(Cursor& cursor);
// These two are for lines that no list claims, and end none.
bool read_python_path(Cursor& cursor);
bool read_sentence(Cursor& cursor);

// "Flask version: 2.2.2", with `name` in lower case.
bool take_version_field(Cursor& cursor, const std::string& name, const std::string& value);
// Any words that name an operating system.
bool take_system(Cursor& cursor, std::string_view form, const std::string& description, bool hinted);
// "3.11" of a path such as lib/python3.11/site-packages; else empty.
std::string python_in_path(const std::string& text);
std::set<std::string> modules_in(const std::vector<Line>& lines);

// Any line of a requirements file.
bool take_requirement(Cursor& cursor, std::string_view form, const std::string& text);
// One row of a list of conda packages.
bool take_conda_package(Cursor& cursor, std::string_view form, const std::string& name, const std::string& version,
                        const std::string& build, const std::string& channel);
bool take_conda_spec(Cursor& cursor, std::string_view form, const std::string& text);
// The arch, or foreign system, that a conda platform such as osx-arm64 stands for.
void add_platform(Entry& entry, const std::string& platform);
// ubuntu:22.04 for "jammy" and debian:bookworm for "bookworm"; else empty.
std::string os_of_codename(const std::string& codename);

}  // namespace reprobox::pasted
