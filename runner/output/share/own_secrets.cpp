// Which files the command opened is not known, so this looks where logins are usually kept. Each folder is read level
// by level, up to a number of entries, so that a large one costs little and its nearest files are never missed.
#include "runner/output/share/own_secrets.hpp"

#include <deque>

#include "runner/model/surroundings.hpp"
#include "runner/secrets/file_redaction.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/units.hpp"

namespace reprobox {
namespace {

constexpr std::size_t most_entries_looked_at = 5000;
constexpr std::uint64_t largest_file_of_logins = 64 * kibibyte;

using PathTest = std::function<bool(const fs::path&)>;

void learn_own_file(const fs::path& file, Redactor& redactor) {
  std::error_code unreadable;
  if (!fs::is_regular_file(file, unreadable) || fs::file_size(file, unreadable) > largest_file_of_logins) return;
  try {
    const std::string text = read_file(file);
    // Their lines are everyday words and names, so only what is set as a secret counts.
    if (file.native().ends_with("_history") || file.filename() == ".gitconfig") return redactor.learn_text(text);
    learn_file(redactor, FileContent::in_memory(file, text));
  } catch (const Error& error) {
    // What we cannot read, the command could not either.
    if (error.fault() == Fault::interrupt) throw;
  }
}

void learn_beneath(const fs::path& top, const PathTest& enters, const PathTest& reads, Redactor& redactor) {
  std::size_t count = 0;
  for (std::deque<fs::path> folders{top}; !folders.empty() && count < most_entries_looked_at; folders.pop_front()) {
    std::error_code unreadable;
    for (const fs::directory_entry& entry : fs::directory_iterator(folders.front(), unreadable)) {
      ++count;
      if (!fs::is_directory(entry.symlink_status(unreadable))) {
        if (reads(entry.path())) learn_own_file(entry.path(), redactor);
      } else if (enters(entry.path())) {
        folders.push_back(entry.path());
      }
    }
  }
}

}  // namespace

void learn_own_secrets(const Manifest& manifest, Redactor& redactor) {
  const auto is_private = [](const fs::path& path) { return has_private_name(path.native()); };
  const auto may_hold_logins = [&](const fs::path& path) {
    const Syntax syntax = syntax_of_file(path.native(), "");
    return is_private(path) || syntax == Syntax::settings || syntax == Syntax::json;
  };
  const auto is_the_projects = [](const fs::path& folder) {
    return folder.filename() != ".git" && folder.filename() != "node_modules" && folder.filename() != "site-packages";
  };
  learn_beneath(manifest.folder, is_the_projects, may_hold_logins, redactor);
  // dotenv and direnv look upwards.
  for (fs::path above = manifest.folder.parent_path(); above.has_relative_path(); above = above.parent_path()) {
    for (const char* name : {".env", ".env.local", ".envrc"}) learn_own_file(above / name, redactor);
  }
  for (const auto& [name, value] : entries_of(manifest.own.environment, DeltaKind::env)) {
    if (!value.is_string()) continue;
    const fs::path path = manifest.folder / value_text(value);
    if (names_private_file(name)) learn_own_file(path, redactor);
    if (name != "HOME") continue;
    const auto is_of_settings = [&](const fs::path& folder) {
      return folder.parent_path() != path || folder.filename().native().starts_with('.');
    };
    learn_beneath(path, is_of_settings, is_private, redactor);
  }
  for (const auto& [path, file] : entries_of(manifest.own.environment, DeltaKind::file)) {
    if (is_local_file(file)) learn_own_file(path, redactor);
  }
}

}  // namespace reprobox
