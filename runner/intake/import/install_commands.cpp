// The commands of a Dockerfile that become packages: those of apt, pip, uv and conda.
#include <re2/re2.h>

#include <algorithm>

#include "runner/intake/import/dockerfile.hpp"
#include "sandbox/base/files.hpp"

namespace reprobox::pasted {
namespace {

bool read_apt_command(Cursor& cursor, const Strings& words) {
  static const RE2 harmless(R"(-[yq]+|--(yes|assume-yes|quiet|no-install-\w+|fix-missing|allow-\S+|purge)|-o.+)");
  static const RE2 package(R"(([a-z0-9][a-z0-9+.-]+)(=[\w.+~:*-]+)?)");
  std::string action, name;
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (words[i] == "-o") {
      ++i;
    } else if (RE2::FullMatch(words[i], harmless)) {
      continue;
    } else if (action.empty()) {
      action = words[i];
    } else if (action == "install" && RE2::FullMatch(words[i], package, &name)) {
      cursor.found(form::dockerfile, {"apt", name, words[i], "", false});
    } else {
      return false;
    }
  }
  return RE2::FullMatch(action, "install|update|(dist-|full-)?upgrade|(auto|dist)?clean|autoremove");
}

bool read_pip_command(Cursor& cursor, std::span<const std::string> words, const std::string& folder) {
  static const RE2 harmless(
      R"(-[qvU]+|-e|--(editable|no-cache(-dir)?|upgrade|quiet|user|system|break-system-packages|disable-pip-version-check|)"
      R"(no-input|(no-)?compile|force-reinstall|ignore-installed|no-warn-script-location|)"
      R"((root-user-action|progress-bar|(default-)?timeout|retries)=.*))");
  static const RE2 flag(
      "--(pre|no-deps|prefer-binary|require-hashes|(no-binary|only-binary|(extra-)?index-url|trusted-host)=.+)");
  static const RE2 valued("-i|--(no-binary|only-binary|(extra-)?index-url|trusted-host)");
  static const RE2 local(R"(([./][^\[]*|[^:\[]+\.(?:whl|tar\.gz))(\[.*\])?)");
  const auto option = [&](const std::string& text) { cursor.found(form::dockerfile, {"pip", text, text, "", false}); };
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const bool has_next = i + 1 < words.size();
    std::string path, extras;
    if (RE2::FullMatch(word, harmless)) continue;
    if (has_next && RE2::FullMatch(word, "-[rc]|--requirement|--constraint")) {
      cursor.entry.steps.push_back({Step::Kind::requirements, word, path_in(folder, words[++i])});
    } else if (has_next && RE2::FullMatch(word, valued)) {
      option(word + " " + words[++i]);
    } else if (RE2::FullMatch(word, flag)) {
      option(word);
    } else if (RE2::FullMatch(word, local, &path, &extras)) {
      cursor.entry.steps.push_back({Step::Kind::project, extras, path_in(folder, path)});
    } else {
      take_requirement(cursor, form::dockerfile, word);
    }
  }
  return cursor.entry.left_out.empty();
}

bool read_conda_command(Cursor& cursor, const Strings& words, const std::string& folder) {
  static const RE2 harmless(
      "-[yq]+|--(yes|quiet|override-channels|strict-channel-priority|prune)|env|install|create|update");
  if (words[1] == "clean" || words[1] == "init" || words[1] == "activate") return true;
  if (!RE2::FullMatch(words[1], "install|create|env")) return false;
  for (std::size_t i = 1; i < words.size(); ++i) {
    const bool has_next = i + 1 < words.size();
    if (RE2::FullMatch(words[i], harmless)) continue;
    if (has_next && RE2::FullMatch(words[i], "-[np]|--name|--prefix")) {
      ++i;
    } else if (has_next && (words[i] == "-c" || words[i] == "--channel")) {
      const std::string spec = "--channel " + words[++i];
      if (words[i] != "conda-forge") cursor.found(form::dockerfile, {"conda", spec, spec, "", false});
    } else if (has_next && (words[i] == "-f" || words[i] == "--file")) {
      cursor.entry.steps.push_back({Step::Kind::conda_file, "", path_in(folder, words[++i])});
    } else {
      take_conda_spec(cursor, form::dockerfile, words[i]);
    }
  }
  return cursor.entry.left_out.empty();
}

bool read_known_command(Cursor& cursor, const Strings& words, const std::string& folder) {
  static const RE2 cache(R"(-[rf]+|/var/(lib/apt/lists|cache/apt)\S*|/(var/)?tmp/\*|(~|/root)/\.cache\S*)");
  const std::string program = words[0].substr(words[0].rfind('/') + 1);
  if (program == "apt" || program == "apt-get") return read_apt_command(cursor, words);
  if (RE2::FullMatch(program, "conda|(micro)?mamba")) return read_conda_command(cursor, words, folder);
  if (program == "rm") {
    return std::all_of(words.begin() + 1, words.end(),
                       [](const std::string& word) { return RE2::FullMatch(word, cache); });
  }
  const auto action = std::ranges::find(words, "install");
  const std::string before = program + " " + join({words.begin() + 1, std::max(action, words.begin() + 1)}, " ");
  if (RE2::FullMatch(before, R"(pip[\d.]* cache purge)")) return true;
  return action != words.end() &&
         RE2::FullMatch(before, R"((pip[\d.]*|uv pip|python[\d.]* -m pip)( -q| --no-cache-dir)* ?)") &&
         read_pip_command(cursor, {action + 1, words.end()}, folder);
}

}  // namespace

std::string path_in(const std::string& folder, const std::string& name) {
  return (fs::path(folder) / name).lexically_normal();
}

bool read_install_command(Cursor& cursor, Strings words, const std::string& folder) {
  while (!words.empty() && RE2::FullMatch(words[0], "sudo|env|(DEBIAN_FRONTEND|TZ)=.*")) words.erase(words.begin());
  const Entry before = cursor.entry;
  if (words.size() >= 2 && read_known_command(cursor, words, folder)) return true;
  cursor.entry = before;
  return false;
}

}  // namespace reprobox::pasted
