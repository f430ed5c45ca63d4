#include "images/pip/line.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "images/pip/version.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/sha256.hpp"

namespace reprobox::images::pip {
namespace {

struct KnownOption {
  std::string_view name;
  std::string_view alias;
  bool takes_value;
};

constexpr std::array<KnownOption, 15> known_options{{
    {"--requirement", "-r", true},
    {"--constraint", "-c", true},
    {constraint_option, "", true},
    {"--editable", "-e", true},
    {"--index-url", "-i", true},
    {"--extra-index-url", "", true},
    {"--find-links", "-f", true},
    {"--trusted-host", "", true},
    {"--no-binary", "", true},
    {"--only-binary", "", true},
    {"--no-index", "", false},
    {"--no-deps", "", false},
    {"--pre", "", false},
    {"--prefer-binary", "", false},
    {"--require-hashes", "", false},
}};

[[noreturn]] void refuse_line(const std::string& line, std::string_view why, std::string remedy) {
  throw Error(Fault::input, fmt::format("the pip line `{}` {}", printable_line(without_logins(line), 200), why),
              std::move(remedy));
}

void refuse_variables(const std::string& line) {
  if (!contains(line, "${")) return;
  refuse_line(line, "reads a variable of this machine, which a manifest may not",
              "Put a private index and its login into pip's own configuration, which reprobox follows.");
}

Strings take_hashes(std::string& rest, const std::string& line) {
  static const RE2 option(R"(\s+(--[a-z-]+)(?:[= ]\s*(\S+))?)");
  Strings hashes;
  for (std::string name, value; RE2::PartialMatch(rest, option, &name, &value); RE2::Replace(&rest, option, "")) {
    if (name != "--hash") {
      refuse_line(line, fmt::format("has the option {}, which cannot be honoured", name),
                  "Build the wheel yourself and list its file.");
    }
    hashes.push_back(to_lower(value.substr(value.find(':') + 1)));
    if (!to_lower(value).starts_with("sha256:") || !is_sha256(hashes.back())) {
      refuse_line(line, "has a hash that is no SHA-256", "Write --hash=sha256: and 64 hex digits.");
    }
  }
  return hashes;
}

bool is_location(const std::string& text) {
  return text.starts_with('.') || contains(text, "/") || is_package_file(text.substr(0, text.find('[')));
}

void check_specifiers(const std::string& specifiers, const std::string& line) {
  static const RE2 clause(R"((===|==|!=|~=|<=|>=|<|>)([\w.!+-]+?)(\.\*)?)");
  for (const std::string& part : split(specifiers, ",")) {
    std::string relation, version;
    if (RE2::FullMatch(part, clause, &relation, &version) && (relation == "===" || is_version(version))) continue;
    refuse_line(line, "is not a requirement", "Write it as for pip: numpy, numpy==1.26.4 or \"numpy>=1.24,<2\".");
  }
}

}  // namespace

bool is_option_line(std::string_view line) { return line.starts_with('-'); }

Requirement parse_requirement(const std::string& line) {
  static const RE2 named(R"(([A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?)\s*(\[[\w\s,.-]*\])?\s*(.*))");
  static const RE2 with_extras(R"((.*?)(\[[\w\s,.-]*\])?)");
  static const RE2 with_marker(R"((.*?://\S*|[^;]*?)\s*;\s*(.*))");
  refuse_variables(line);
  Requirement result;
  std::string rest = trim(line);
  result.hashes = take_hashes(rest, line);
  RE2::FullMatch(std::string(rest), with_marker, &rest, &result.marker);

  std::string tail;
  const bool has_name = RE2::FullMatch(rest, named, &result.name, &result.extras, &tail);
  if (has_name && tail.starts_with('@') && is_location(trim(tail.substr(1)))) {
    result.location = trim(tail.substr(1));
  } else if (is_location(rest)) {
    result.name.clear();
    RE2::FullMatch(rest, with_extras, &result.location, &result.extras);
  } else if (has_name) {
    RE2::GlobalReplace(&tail, R"(\s*([,<>=!~]+)\s*|^\(\s*|\s*\)$)", "\\1");
    result.specifiers = tail;
    check_specifiers(tail, line);
  } else {
    check_specifiers("?", line);
  }
  if (RE2::PartialMatch(result.location, R"(^(git|hg|svn|bzr)[+@:])")) {
    refuse_line(line, "names a repository, which no hash can pin",
                "Give the URL of an archive of that commit, or clone it beside the manifest and name the folder.");
  }
  return result;
}

std::vector<Option> parse_options(const std::string& line) {
  static const RE2 word(R"re(\s*(--[\w-]+|-\w)=?)re");
  static const RE2 value(R"re(\s*(?:"([^"]*)"|'([^']*)'|(\S+)))re");
  refuse_variables(line);
  std::vector<Option> options;
  const std::string text = trim(line);
  for (re2::StringPiece rest(text); !rest.empty();) {
    std::string name, quoted, single_quoted, bare;
    RE2::Consume(&rest, word, &name);
    const auto* known = std::ranges::find_if(known_options, [&](const KnownOption& option) {
      return !name.empty() && (option.name == name || option.alias == name);
    });
    if (known == known_options.end()) refuse_line(line, "has an option that cannot be honoured", "Remove it.");
    if (known->name == "--editable") {
      refuse_line(line, "is an editable install, which cannot be pinned", "Drop the -e to install a copy.");
    }
    if (known->name == constraint_option) return {{name, text_of(parse_requirement(std::string(rest)))}};
    if (known->takes_value && !RE2::Consume(&rest, value, &quoted, &single_quoted, &bare)) {
      refuse_line(line, fmt::format("gives {} no value", name), "");
    }
    options.push_back({std::string(known->name), quoted + single_quoted + bare});
    if (known->name.ends_with("index-url") && !is_web_address(options.back().value)) {
      refuse_line(line, "names an index that is not on the web", "For a folder of wheels, use --find-links.");
    }
  }
  return options;
}

std::string text_of(const Requirement& requirement) {
  const auto& [name, extras, specifiers, location, marker, hashes] = requirement;
  std::string text = name.empty() ? location + extras : name + extras + specifiers;
  if (!name.empty() && !location.empty()) text += " @ " + location;
  if (!marker.empty()) text += (location.empty() ? "; " : " ; ") + marker;
  for (const std::string& hash : hashes) text += " --hash=sha256:" + hash;
  return text;
}

std::string text_of(const Option& option) { return trim(option.name + " " + option.value); }

std::string normal_name(std::string_view name) { return join(split(to_lower(name), "-_."), "-"); }

bool is_web_address(std::string_view location) {
  return location.starts_with("https://") || location.starts_with("http://");
}

bool is_package_file(std::string_view name) {
  return std::ranges::any_of(std::array{".whl", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".tar", ".zip"},
                             [&](const char* suffix) { return name.ends_with(suffix); });
}

}  // namespace reprobox::images::pip
