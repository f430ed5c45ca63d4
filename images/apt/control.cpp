#include "images/apt/control.hpp"

#include <algorithm>

namespace reprobox::images {
namespace {

// One alternative of a relation: "libc6:any (>= 2.34)".
struct Relation {
  std::string name;
  std::string comparison;
  std::string version;

  explicit Relation(std::string_view text) {
    const std::size_t open = text.find('(');
    name = trim(text.substr(0, std::min(open, text.find(':'))));
    if (open == std::string_view::npos) return;
    const std::string inside = trim(text.substr(open + 1, text.find(')', open) - open - 1));
    comparison = inside.substr(0, inside.find_first_not_of("<=>"));
    version = trim(inside.substr(comparison.size()));
  }

  bool allows(std::string_view candidate) const {
    if (comparison.empty()) return true;
    const int order = compare_debian_versions(candidate, version);
    if (order == 0) return comparison != "<<" && comparison != ">>";
    return comparison.starts_with(order < 0 ? '<' : '>');
  }
};

std::string_view detail_of(const Package& package, const char* key) {
  const auto found = package.details.find(key);
  return found != package.details.end() && found->is_string() ? found->get_ref<const std::string&>()
                                                              : std::string_view();
}

Strings clauses_of(const Stanza& stanza, std::string_view first, std::string_view second) {
  Strings clauses;
  for (const std::string& clause : split(field_of(stanza, first) + ',' + field_of(stanza, second), ",")) {
    if (const Strings words = split(clause); !words.empty()) clauses.push_back(join(words, " "));
  }
  return clauses;
}

bool stands_for(const Package& package, const Relation& wanted) {
  const std::string_view provides = detail_of(package, "provides");
  return contains(provides, wanted.name) && std::ranges::any_of(split(provides, ","), [&](const std::string& text) {
           const Relation given(text);
           // Only a versioned Provides meets a versioned relation.
           return given.name == wanted.name && (wanted.comparison.empty() || !given.version.empty()) &&
                  wanted.allows(given.version);
         });
}

Strings matching(const Relation& relation, const PackagesByName& installed, bool first_only) {
  Strings names;
  const auto real = installed.find(relation.name);
  if (real != installed.end() && relation.allows(real->second->version)) names.push_back(relation.name);
  for (const auto& [name, package] : installed) {
    if (first_only && !names.empty()) break;
    if (stands_for(*package, relation)) names.push_back(name);
  }
  return names;
}

bool is_decimal(char letter) { return letter >= '0' && letter <= '9'; }

// A tilde sorts before the end of the text, and letters before other signs.
int weight_of_first(std::string_view text) {
  if (text.empty() || is_decimal(text[0])) return 0;
  const auto letter = static_cast<unsigned char>(text[0]);
  if (letter == '~') return -1;
  return std::isalpha(letter) != 0 ? letter : letter + 256;
}

std::string_view take_number(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of('0'), text.size()));
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

int compare_part(std::string_view left, std::string_view right) {
  while (!left.empty() || !right.empty()) {
    while (weight_of_first(left) != 0 || weight_of_first(right) != 0) {
      if (const int order = weight_of_first(left) - weight_of_first(right)) return order;
      left.remove_prefix(1);
      right.remove_prefix(1);
    }
    const std::string_view first = take_number(left);
    const std::string_view second = take_number(right);
    if (first.size() != second.size()) return first.size() < second.size() ? -1 : 1;
    if (const int order = first.compare(second)) return order;
  }
  return 0;
}

// The epoch, the upstream version and the revision.
std::array<std::string_view, 3> version_parts(std::string_view version) {
  constexpr std::size_t none = std::string_view::npos;
  const std::size_t colon = version.find(':');
  const std::string_view rest = version.substr(colon + 1);
  const std::size_t dash = rest.rfind('-');
  return {colon == none ? "" : version.substr(0, colon), rest.substr(0, dash),
          dash == none ? "" : rest.substr(dash + 1)};
}

}  // namespace

std::vector<Stanza> read_stanzas(std::string_view text) {
  std::vector<Stanza> stanzas;
  std::string* value = nullptr;
  for (const std::string& line : split_lines(text)) {
    const std::size_t colon = line.find(':');
    if (line.empty()) {
      value = nullptr;
    } else if (line[0] == ' ' || line[0] == '\t') {
      if (value != nullptr) *value += line;
    } else if (colon != std::string::npos) {
      if (value == nullptr) stanzas.emplace_back();
      value = &(stanzas.back()[line.substr(0, colon)] = trim(line.substr(colon + 1)));
    }
  }
  return stanzas;
}

std::string field_of(const Stanza& stanza, std::string_view name) {
  const auto found = stanza.find(name);
  return found == stanza.end() ? "" : found->second;
}

Package package_from(const Stanza& stanza) {
  Package package{.name = field_of(stanza, "Package"),
                  .version = field_of(stanza, "Version"),
                  .sha256 = field_of(stanza, "SHA256"),
                  .file = field_of(stanza, "Filename"),
                  .size = parse_number(field_of(stanza, "Size")).value_or(0),
                  .depends = clauses_of(stanza, "Pre-Depends", "Depends")};
  const auto note = [&](const char* key, const std::string& value) {
    if (!value.empty()) package.details[key] = value;
  };
  note("provides", field_of(stanza, "Provides"));
  note("conflicts", join(clauses_of(stanza, "Conflicts", "Breaks"), ", "));
  // The only value that matters with one architecture: it meets a dependency on NAME:any.
  if (field_of(stanza, "Multi-Arch") == "allowed") note("multi_arch", "allowed");
  return package;
}

std::optional<DebianRelease> release_of(const Package& package) { return read_release(detail_of(package, "release")); }

void set_release_of(Package& package, const std::string& os) { package.details["release"] = os; }

std::string control_text_of(const Package& package, const std::string& arch) {
  std::string text;
  const auto add = [&](std::string_view field, std::string_view value) {
    if (!value.empty()) text += fmt::format("{}: {}\n", field, replace_all(value, "\n", " "));
  };
  add("Package", package.name);
  add("Version", package.version);
  add("Architecture", package.file.ends_with("_all.deb") ? "all" : arch);
  add("Multi-Arch", detail_of(package, "multi_arch"));
  add("Depends", join(package.depends, ", "));
  add("Provides", detail_of(package, "provides"));
  add("Breaks", detail_of(package, "conflicts"));
  return text;
}

std::string dpkg_status_of(const Packages& packages, const std::string& arch) {
  std::string status;
  for (const Package& package : packages) status += control_text_of(package, arch) + "Status: install ok installed\n\n";
  return status;
}

int compare_debian_versions(std::string_view version, std::string_view other) {
  const auto left = version_parts(version);
  const auto right = version_parts(other);
  for (std::size_t i = 0; i < left.size(); ++i) {
    if (const int order = compare_part(left[i], right[i])) return order;
  }
  return 0;
}

Strings provided_by(const Package& package) {
  Strings names;
  for (const std::string& text : split(detail_of(package, "provides"), ",")) names.push_back(Relation(text).name);
  return names;
}

std::vector<Strings> unmet_relations(const Package& package, const PackagesByName& installed) {
  std::vector<Strings> unmet;
  for (const std::string& clause : package.depends) {
    Strings names;
    const bool met = std::ranges::any_of(split(clause, "|"), [&](const std::string& text) {
      const Relation relation(text);
      names.push_back(relation.name);
      return !matching(relation, installed, true).empty();
    });
    if (!met) unmet.push_back(names);
  }
  for (const std::string& text : split(detail_of(package, "conflicts"), ",")) {
    for (const std::string& name : matching(Relation(text), installed, false)) {
      if (name != package.name) unmet.push_back({name});
    }
  }
  return unmet;
}

}  // namespace reprobox::images
