#include "images/pip/line.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "images/pip/version.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/sha256.hpp"
#include "sandbox/base/units.hpp"

namespace reprobox::images::pip {
namespace {

struct KnownOption {
  std::string_view name;
  std::string_view alias;
  bool takes_value;
};

constexpr std::array<KnownOption, 17> known_options{{
    {"--requirement", "-r", true},
    {"--constraint", "-c", true},
    {constraint_option, "", true},
    {"--build-constraint", "", true},
    {build_constraint_option, "", true},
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

void add_hash(const std::string& value, Requirement& requirement, const std::string& line) {
  const std::string hash = to_lower(value.substr(value.find(':') + 1));
  if (!to_lower(value).starts_with("sha256:") || !is_sha256(hash)) {
    refuse_line(line, "has a hash that is no SHA-256", "Write --hash=sha256: and 64 hex digits.");
  }
  requirement.hashes.push_back(hash);
}

void set_subdirectory(const std::string& value, Requirement& requirement, const std::string& line) {
  Strings parts = split(percent_decoded(value), "/");
  std::erase(parts, ".");
  if (std::ranges::count(parts, "..") > 0) refuse_line(line, "has a subdirectory outside its package", "Remove the ..");
  requirement.subdirectory = join(parts, "/");
}

void take_options(std::string& rest, Requirement& requirement, const std::string& line) {
  static const RE2 option(R"(\s+(--[a-z-]+)(?:[= ]\s*(\S+))?)");
  for (std::string name, value; RE2::PartialMatch(rest, option, &name, &value); RE2::Replace(&rest, option, "")) {
    if (name == "--hash") {
      add_hash(value, requirement, line);
    } else if (name == "--subdirectory") {
      set_subdirectory(value, requirement, line);
    } else {
      refuse_line(line, fmt::format("has the option {}, which cannot be honoured", name),
                  "Build the wheel yourself and list its file.");
    }
  }
}

// What follows the # of a URL. One on the web keeps it, and the host checks its hash.
void take_fragment(Requirement& requirement, const std::string& line) {
  std::string& location = requirement.location;
  const std::size_t start = location.find('#');
  const bool is_local = location.starts_with("file:");
  if (start == std::string::npos || (!is_local && !is_web_address(location))) return;
  for (const std::string& part : split(location.substr(start), "#&")) {
    const std::string key = part.substr(0, part.find('='));
    const std::string value = part.substr(part.find('=') + 1);
    if (key == "subdirectory") set_subdirectory(value, requirement, line);
    if (is_local && (key == "md5" || key.starts_with("sha"))) add_hash(key + ":" + value, requirement, line);
  }
  if (is_local) location.erase(start);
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

bool holds_a_constraint(std::string_view option) {
  return option == constraint_option || option == build_constraint_option;
}

bool is_option_line(std::string_view line) { return line.starts_with('-'); }

Requirement parse_requirement(const std::string& line) {
  static const RE2 named(R"(([A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?)\s*(\[[\w\s,.-]*\])?\s*(.*))");
  static const RE2 with_extras(R"((.*?)(\[[\w\s,.-]*\])?)");
  static const RE2 with_marker(R"((.*?://\S*|[^;]*?)\s*;\s*(.*))");
  refuse_variables(line);
  Requirement result;
  std::string rest = trim(line);
  take_options(rest, result, line);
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
  take_fragment(result, line);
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
    if (holds_a_constraint(known->name)) return {{name, text_of(parse_requirement(std::string(rest)))}};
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
  const auto& [name, extras, specifiers, location, marker, hashes, subdirectory] = requirement;
  std::string text = name.empty() ? location + extras : name + extras + specifiers;
  if (!name.empty() && !location.empty()) text += " @ " + location;
  if (!marker.empty()) text += (location.empty() ? "; " : " ; ") + marker;
  for (const std::string& hash : hashes) text += " --hash=sha256:" + hash;
  if (!subdirectory.empty() && !contains(location, "subdirectory=")) {
    text += " --subdirectory=" + replace_all(replace_all(subdirectory, "%", "%25"), " ", "%20");
  }
  return text;
}

std::string text_of(const Option& option) { return trim(option.name + " " + option.value); }

std::string normal_name(std::string_view name) { return join(split(to_lower(name), "-_."), "-"); }

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = text[at] == '%' && at + 2 < text.size() ? parse_number(text.substr(at + 1, 2), 16) : std::nullopt;
    const bool is_escape = byte.value_or(0) != 0;
    decoded += is_escape ? static_cast<char>(byte.value_or(0)) : text[at];
    if (is_escape) at += 2;
  }
  return decoded;
}

bool is_web_address(std::string_view location) {
  return location.starts_with("https://") || location.starts_with("http://");
}

bool is_package_file(std::string_view name) {
  return std::ranges::any_of(std::array{".whl", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".tar", ".zip"},
                             [&](const char* suffix) { return name.ends_with(suffix); });
}

}  // namespace reprobox::images::pip
