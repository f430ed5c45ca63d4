#include "runner/intake/import/placing.hpp"

#include <fmt/core.h>
#include <fnmatch.h>
#include <re2/re2.h>

#include <algorithm>

#include "runner/secrets/file_redaction.hpp"

namespace reprobox::pasted {
namespace {

constexpr std::size_t largest_copied_text = std::size_t{256} * 1024;

bool matches_name(const std::string& pattern, const fs::path& name) {
  return ::fnmatch(pattern.c_str(), name.c_str(), FNM_PATHNAME) == 0;
}

fs::path without_end_slash(const fs::path& path) { return path.has_filename() ? path : path.parent_path(); }

std::vector<fs::path> children_of(const fs::path& folder) {
  std::error_code unreadable;
  std::vector<fs::path> children(fs::directory_iterator(folder, unreadable), {});
  std::ranges::sort(children);
  return children;
}

// The last rule of .dockerignore that matches decides.
bool is_ignored(const Strings& rules, const fs::path& name) {
  bool ignored = name == ".git";
  for (const std::string& rule : rules) {
    std::string pattern = trim(rule);
    RE2::GlobalReplace(&pattern, R"(^!?(\./|/|\*\*/)?|/(\*\*)?$)", "");
    if (matches_name(pattern, name)) ignored = !trim(rule).starts_with('!');
  }
  return ignored;
}

// A Dockerfile may be a stranger's, so a link that leads out of its folder is not followed.
bool stays_within(const fs::path& path, const fs::path& folder) {
  std::error_code absent;
  const fs::path real = fs::canonical(path, absent);
  return !absent && is_beneath(real, folder);
}

}  // namespace

Placer::Placer(const fs::path& manifest, Redactor& redactor, Strings& notes)
    : manifest_(fs::weakly_canonical(fs::absolute(manifest))), redactor_(redactor), notes_(notes) {}

std::string Placer::name_of(const fs::path& source) {
  const fs::path real = fs::weakly_canonical(fs::absolute(source));
  if (!is_beneath(real, manifest_.parent_path())) {
    add_once(notes_,
             "Some files lie outside the manifest's folder: run with --allow host, or write the manifest beside them.");
  }
  return real.lexically_relative(manifest_.parent_path());
}

void Placer::place(const std::string& target, const fs::path& source) {
  const fs::path real = fs::weakly_canonical(fs::absolute(source));
  if (real == manifest_) return;
  if (!is_beneath(real, manifest_.parent_path()) && fs::is_regular_file(real) &&
      fs::file_size(real) <= largest_copied_text) {
    const std::string text = read_file(real);
    if (printable(text) == text && learn_file(redactor_, FileContent::in_memory(real, text)) == FileKind::ordinary) {
      files_[target] = {{"text", text}};
      if ((fs::status(real).permissions() & fs::perms::owner_exec) != fs::perms::none) files_[target]["mode"] = "755";
      return;
    }
  }
  files_[target] = name_of(real);
}

void Placer::write(const std::string& target, const std::string& text) {
  redactor_.learn_text(text);
  files_[target] = {{"text", text}};
}

void Placer::copy(const fs::path& context, const std::string& pattern, const std::string& target) {
  const fs::path root = fs::weakly_canonical(fs::absolute(context));
  const fs::path wanted = without_end_slash((root / fs::path(pattern).relative_path()).lexically_normal());
  const fs::path ignore_file = root / ".dockerignore";
  const bool has_rules = stays_within(ignore_file, root) && fs::is_regular_file(ignore_file);
  const Strings rules = has_rules ? split_lines(read_text_file(ignore_file, largest_copied_text)) : Strings();
  const auto is_left_out = [&](const fs::path& path) {
    return !stays_within(path, root) || is_ignored(rules, path.lexically_relative(root));
  };
  std::vector<fs::path> sources{wanted};
  if (wanted != root) {
    sources = stays_within(wanted.parent_path(), root) ? children_of(wanted.parent_path()) : std::vector<fs::path>();
    std::erase_if(sources, [&](const fs::path& path) {
      return !matches_name(wanted.filename(), path.filename()) || is_left_out(path);
    });
  }
  if (sources.empty())
    add_once(notes_,
             fmt::format("The Dockerfile copies {}, which is not in its folder. Add it under `files`.", pattern));
  for (const fs::path& source : sources) {
    const bool is_folder = fs::is_directory(source);
    const fs::path placed =
        without_end_slash(target.ends_with('/') && !is_folder ? target / source.filename() : fs::path(target));
    copies_[placed] = source;
    if (!is_folder) {
      place(placed, source);
      continue;
    }
    // COPY merges a folder into its target, where a manifest's entry would replace what earlier ones put there.
    for (const fs::path& child : children_of(source)) {
      if (!is_left_out(child) && !fs::is_other(child)) place(placed / child.filename(), child);
    }
  }
}

fs::path Placer::source_of_copy(const std::string& target) const {
  const fs::path path = without_end_slash(target);
  for (auto copied = copies_.rbegin(); copied != copies_.rend(); ++copied) {
    fs::path source = without_end_slash((copied->second / path.lexically_relative(copied->first)).lexically_normal());
    if (is_beneath(path, copied->first) && stays_within(source, fs::weakly_canonical(copied->second))) return source;
  }
  return {};
}

std::string Placer::name_of_copy(const std::string& target) {
  const fs::path source = source_of_copy(target);
  if (source.empty()) return "";
  const std::string name = name_of(source);
  return name.starts_with('.') ? name : "./" + name;
}

void Placer::place_named_in(const std::string& script, const std::string& folder) {
  static const RE2 token(R"re(([;&|\n(]+)|(>+\s*\S*)|'([^']*)'|"([^"]*)"|([^\s;&|()<>'"=:]+))re");
  std::string joint, output, single, quoted, bare;
  bool is_program = true;
  for (re2::StringPiece rest(script); RE2::FindAndConsume(&rest, token, &joint, &output, &single, &quoted, &bare);) {
    const std::string word = fmt::format("{}{}{}", single, quoted, bare);
    const bool is_on_path = std::exchange(is_program, !joint.empty()) && !contains(word, "/");
    const fs::path name = without_end_slash(fs::path(word).lexically_normal());
    if (is_on_path || name.empty() || name.is_absolute() || name == "." || *name.begin() == "..") continue;
    const fs::path parent = name.has_parent_path() ? name.parent_path() : ".";
    for (const fs::path& path : children_of(parent)) {
      const fs::path found = path.lexically_normal();
      const bool is_named = ::fnmatch(name.c_str(), found.c_str(), FNM_PATHNAME | FNM_PERIOD) == 0;
      // A bare * is more often a product or a pattern for some other program.
      if (is_named && name != "*" && (fs::is_regular_file(found) || fs::is_directory(found)))
        place(fs::path(folder) / found, found);
    }
  }
}

}  // namespace reprobox::pasted
