#include "sandbox/trace/near_misses.hpp"

#include <algorithm>
#include <cctype>
#include <optional>

#include "sandbox/base/files.hpp"

namespace reprobox::sandbox {
namespace {

constexpr std::size_t most_similar_names = 3;
constexpr std::size_t most_listed_names = 20'000;
constexpr std::size_t most_name_comparisons = 5'000'000;

bool same_letter(unsigned char one, unsigned char other) { return std::tolower(one) == std::tolower(other); }

bool is_version_part(std::string_view text) { return text.find_first_not_of("0123456789._-") == std::string::npos; }

// Lower is nearer.
std::optional<int> name_distance(std::string_view wanted, std::string_view name) {
  const std::size_t shared = std::ranges::mismatch(wanted, name, same_letter).in1 - wanted.begin();
  std::string_view one = wanted.substr(shared);
  std::string_view other = name.substr(shared);
  if (one.empty() && other.empty()) return 0;
  if (shared < 2) return std::nullopt;
  const bool longer_ending = (one.empty() && other.starts_with('.')) || (other.empty() && one.starts_with('.'));
  while (!one.empty() && !other.empty() && same_letter(one.back(), other.back())) {
    one.remove_suffix(1);
    other.remove_suffix(1);
  }
  if (is_version_part(one) && is_version_part(other)) return 1;
  if (longer_ending) return 2;
  // Libraries whose names differ in one letter, such as libm and libz, have nothing to do with each other.
  if (contains(wanted, ".so")) return std::nullopt;
  const std::size_t dot = wanted.rfind('.');
  if (dot != std::string::npos && dot > 0 && shared > dot && name.rfind('.') == dot) return 3;
  if (wanted.size() >= 6 && one.size() <= 1 && other.size() <= 1) return 4;
  return std::nullopt;
}

Strings names_in(const fs::path& folder) {
  Strings names;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end && names.size() < most_listed_names;
       entry.increment(error)) {
    names.push_back(entry->path().filename());
  }
  return names;
}

}  // namespace

Strings similar_names(const std::string& wanted, const Strings& names) {
  std::vector<std::tuple<int, std::size_t, std::string>> ranked;
  for (const std::string& name : names) {
    if (const auto distance = name_distance(wanted, name)) ranked.emplace_back(*distance, name.size(), name);
  }
  std::ranges::sort(ranked);
  Strings similar;
  for (auto& [distance, size, name] : ranked) {
    if (similar.size() < most_similar_names) similar.push_back(std::move(name));
  }
  return similar;
}

void add_near_misses(std::map<std::string, Strings>& missing) {
  std::map<std::string, Strings> folders;
  std::size_t comparisons = 0;
  for (auto& [text, similar] : missing) {
    const fs::path path = text;
    const auto [folder, is_new] = folders.try_emplace(path.parent_path());
    if (is_new) folder->second = names_in(path.parent_path());
    comparisons += folder->second.size();
    if (comparisons > most_name_comparisons) return;
    similar = similar_names(path.filename(), folder->second);
    // The name itself is there if it is a broken link, or a file that has come since.
    std::error_code error;
    if (fs::exists(path, error)) std::erase(similar, path.filename().native());
  }
}

}  // namespace reprobox::sandbox
