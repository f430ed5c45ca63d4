#include "runner/intake/clean/installations.hpp"

#include <unistd.h>

#include <algorithm>

#include "sandbox/base/text.hpp"

namespace reprobox::clean {
namespace {

bool is_environment(const fs::path& prefix) {
  return ::access((prefix / "pyvenv.cfg").c_str(), F_OK) == 0 || ::access((prefix / "conda-meta").c_str(), F_OK) == 0;
}

fs::path real_or_empty(const fs::path& path) {
  std::error_code absent;
  return fs::canonical(path, absent);
}

}  // namespace

// Empty if there is none.
fs::path Installations::installation_of(const fs::path& folder) const {
  const bool is_in_project = is_beneath(folder, project_) && project_ != home_;
  const bool is_in_home = !home_.empty() && is_beneath(folder, home_) && folder != home_;
  if (!is_in_project && !is_in_home) return {};
  if (is_environment(folder.parent_path())) return folder.parent_path();
  if (is_in_project) return folder.filename() == ".bin" ? folder.parent_path() : fs::path();  // node_modules
  const Strings names = split(folder.lexically_relative(home_).native(), "/");
  // Tools share these folders, and each takes one name in them.
  std::size_t shared = names[0] == ".local" || names[0] == ".config" || names[0] == ".cache" ? 1 : 0;
  if (shared == 1 && names.size() > 1 && (names[1] == "share" || names[1] == "opt" || names[1] == "lib")) shared = 2;
  if (names.size() <= shared || names[shared] == "bin") return {};
  if (!names[0].starts_with('.')) return folder.filename() == "bin" ? folder.parent_path() : folder;
  fs::path installation = home_;
  for (std::size_t index = 0; index <= shared; ++index) installation /= names[index];
  return installation;
}

bool Installations::add_folder_of_programs(const fs::path& folder) {
  const fs::path real = real_or_empty(folder);
  const fs::path installation = real.empty() ? real : installation_of(real);
  if (installation.empty() || is_beneath(project_, installation)) return false;
  if (!folders_.insert(installation).second) return true;
  if (installation.filename() == ".cargo") folders_.insert(home_ / ".rustup");  // its programs only lead there
  // A virtual environment borrows its Python.
  const fs::path python = real_or_empty(installation / "bin/python");
  if (!python.empty()) add_folder_of_programs(python.parent_path());
  return true;
}

void Installations::add_program(const fs::path& program, bool is_on_path) {
  const fs::path folder = program.parent_path();
  if (is_environment(folder.parent_path())) add_folder_of_programs(folder);
  const fs::path real_folder = real_or_empty(program).parent_path();
  if (is_on_path && real_folder.filename() == "bin") add_folder_of_programs(real_folder);
}

bool Installations::holds(const fs::path& path) const {
  // Cargo keeps the user's own settings among its programs.
  if (path.parent_path() == home_ / ".cargo" && path.stem() == "config") return false;
  return std::ranges::any_of(folders_, [&](const fs::path& folder) { return is_beneath(path, folder); });
}

bool Installations::lie_in(const fs::path& folder) const {
  const auto next = folders_.lower_bound(folder);
  return next != folders_.end() && is_beneath(*next, folder);
}

}  // namespace reprobox::clean
