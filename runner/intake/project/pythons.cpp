#include "runner/intake/project/pythons.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "images/client/client.hpp"
#include "images/pip/venv.hpp"
#include "images/pip/version.hpp"

namespace reprobox::project {
namespace {

std::string variable_or(const char* name, const std::string& otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

// The newest first.
std::vector<fs::path> numbered_pythons() {
  static const RE2 numbered(R"(python3\.\d+)");
  const std::string home = variable_or("HOME", "/");
  Strings folders = split(variable_or("PATH", "") + ":/usr/local/bin:/usr/bin", ":");
  std::error_code absent;
  for (const std::string& collection : {variable_or("PYENV_ROOT", home + "/.pyenv") + "/versions",
                                        variable_or("UV_PYTHON_INSTALL_DIR", home + "/.local/share/uv/python")}) {
    for (const fs::directory_entry& entry : fs::directory_iterator(collection, absent))
      folders.push_back(entry.path() / "bin");
  }
  std::vector<fs::path> found;
  for (const std::string& folder : folders) {
    if (!folder.starts_with('/') || folder.ends_with("/shims")) continue;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
      if (RE2::FullMatch(entry.path().filename().native(), numbered)) found.push_back(entry.path());
    }
  }
  std::ranges::stable_sort(found, [](const fs::path& one, const fs::path& other) {
    return images::pip::compare_versions(one.filename().native().substr(6), other.filename().native().substr(6)) > 0;
  });
  return found;
}

fs::path interpreter_behind(const fs::path& program, const std::string& range) {
  constexpr const char* probe =
      "import os, sys; print('%d.%d.%d' % sys.version_info[:3]); "
      "print(os.path.realpath(getattr(sys, '_base_executable', sys.executable)))";
  const images::Reply reply = images::call({.command = {program, "-I", "-S", "-c", probe}});
  const Strings lines = split_lines(reply.out);
  const bool suits = reply.status == 0 && lines.size() >= 2 && images::pip::satisfies(lines[0], ">=3.6") &&
                     images::pip::satisfies(lines[0], range);
  return suits ? lines[1] : "";
}

}  // namespace

std::string version_of_python(const fs::path& interpreter) {
  return images::pip::venv_facts(interpreter).at("version");
}

std::string series_of(const std::string& version) {
  Strings numbers = split(version, ".");
  if (numbers.size() > 2) numbers.resize(2);
  return join(numbers, ".");
}

fs::path find_interpreter(const std::string& range) {
  if (const std::optional<fs::path> usual = images::find_program("python3")) {
    if (fs::path found = interpreter_behind(*usual, range); !found.empty()) return found;
  }
  for (const fs::path& program : numbered_pythons()) {
    if (!fs::exists(program)) continue;
    if (fs::path found = interpreter_behind(program, range); !found.empty()) return found;
  }
  return {};
}

}  // namespace reprobox::project
