#include "runner/intake/locks/markers.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "sandbox/base/error.hpp"
#include "sandbox/base/text.hpp"

namespace reprobox::locks {
namespace {

constexpr std::size_t most_ways = 64;
constexpr std::size_t longest_marker = 20'000;
constexpr std::size_t deepest_marker = 32;

// A condition is kept as the ways in which it can hold, each a set of comparisons that must all hold. A way that
// includes another adds nothing and is dropped, which is also what ends the walk round a cycle of dependencies.
using Way = std::set<std::string>;
using Ways = std::vector<Way>;

bool add_way(Ways& ways, const Way& way) {
  if (std::ranges::any_of(ways, [&](const Way& known) { return std::ranges::includes(way, known); })) return false;
  std::erase_if(ways, [&](const Way& known) { return std::ranges::includes(known, way); });
  ways.push_back(way);
  if (ways.size() > most_ways) ways = {Way()};  // needed so often that it may as well be always
  return true;
}

Ways both(const Ways& left, const Ways& right) {
  Ways ways;
  for (const Way& one : left) {
    for (Way other : right) {
      other.insert(one.begin(), one.end());
      add_way(ways, other);
    }
  }
  return ways;
}

Condition condition_of(const Ways& ways) {
  if (ways.empty()) return std::nullopt;
  Strings parts;
  for (const Way& way : ways) parts.push_back(join({way.begin(), way.end()}, " and "));
  std::ranges::sort(parts);
  return join(parts, " or ");
}

class MarkerReader {
 public:
  MarkerReader(const std::string& marker, bool all_groups) : marker_(marker), rest_(marker), all_groups_(all_groups) {}

  Ways read() {
    if (trim(marker_).empty()) return {Way()};
    if (marker_.size() > longest_marker) refuse();
    Ways ways = read_alternatives(0);
    if (!trim({rest_.data(), rest_.size()}).empty()) refuse();
    return ways;
  }

 private:
  [[noreturn]] void refuse() const {
    throw Error(Fault::input, fmt::format("`{}` is not an environment marker", printable_line(marker_, 80)));
  }

  Ways read_alternatives(std::size_t depth) {
    static const RE2 word_or(R"(\s*or\b)"), word_and(R"(\s*and\b)");
    Ways ways;
    do {
      Ways all = read_term(depth);
      while (RE2::Consume(&rest_, word_and)) all = both(all, read_term(depth));
      for (const Way& way : all) add_way(ways, way);
    } while (RE2::Consume(&rest_, word_or));
    return ways;
  }

  Ways read_term(std::size_t depth) {
    static const RE2 opening(R"(\s*\()"), closing(R"(\s*\))");
    static const RE2 comparison(
        R"re(\s*([\w.]+|'[^'\n]*'|"[^"\n]*")\s*(===|[=!<>~]=|[<>]|in\b|not in\b)\s*([\w.]+|'[^'\n]*'|"[^"\n]*"))re");
    if (depth < deepest_marker && RE2::Consume(&rest_, opening)) {
      Ways ways = read_alternatives(depth + 1);
      if (!RE2::Consume(&rest_, closing)) refuse();
      return ways;
    }
    std::string left, test, right;
    if (!RE2::Consume(&rest_, comparison, &left, &test, &right)) refuse();
    const std::optional<bool> holds = decide(left, test, right);
    if (!holds) return {Way{fmt::format("{} {} {}", left, test, right)}};
    return *holds ? Ways{Way()} : Ways();
  }

  std::optional<bool> decide(const std::string& left, const std::string& test, const std::string& right) const {
    static const std::map<std::string, std::string> known{
        {"sys_platform", "linux"}, {"platform_system", "Linux"}, {"os_name", "posix"}};
    const auto value = [](const std::string& word) -> std::optional<std::string> {
      if (word[0] == '"' || word[0] == '\'') return word.substr(1, word.size() - 2);
      return known.contains(word) ? std::optional(known.at(word)) : std::nullopt;
    };
    const auto one = value(left), other = value(right);
    const bool negated = test == "!=" || test == "not in";
    if (left == "extra" || right == "extra" || right == "extras" || right == "dependency_groups") {
      const bool chosen = is_usual_group(one.value_or(other.value_or("")));
      return negated ? !chosen : chosen || all_groups_;
    }
    if (!one || !other) return std::nullopt;
    if (test == "==" || test == "!=") return (one == other) != negated;
    return test.ends_with("in") ? std::optional(contains(*other, *one) != negated) : std::nullopt;
  }

  const std::string& marker_;
  re2::StringPiece rest_;
  bool all_groups_;
};

}  // namespace

bool is_usual_group(const std::string& name) {
  static const RE2 usual("(?i)main|default|dev(elop(ment)?)?|test(s|ing)?");
  return RE2::FullMatch(name, usual);
}

Condition on_linux(const std::string& marker, bool all_groups) {
  return condition_of(MarkerReader(marker, all_groups).read());
}

std::vector<Condition> reach(const std::vector<std::vector<Edge>>& edges, const std::vector<Edge>& roots,
                             bool all_groups) {
  std::vector<Ways> reached(edges.size());
  std::deque<std::size_t> changed;
  const auto follow = [&](const Ways& from, const Edge& edge) {
    bool grew = false;
    for (const Way& way : both(from, MarkerReader(edge.marker, all_groups).read())) {
      grew = add_way(reached[edge.to], way) || grew;
    }
    if (grew && std::ranges::find(changed, edge.to) == changed.end()) changed.push_back(edge.to);
  };
  for (const Edge& root : roots) follow({Way()}, root);
  while (!changed.empty()) {
    const std::size_t node = changed.front();
    changed.pop_front();
    for (const Edge& edge : edges[node]) follow(reached[node], edge);
  }
  std::vector<Condition> conditions(reached.size());
  std::ranges::transform(reached, conditions.begin(), condition_of);
  return conditions;
}

}  // namespace reprobox::locks
