#include "runner/intake/import/choice.hpp"

#include <algorithm>
#include <functional>
#include <set>
#include <tuple>

#include "images/build/ecosystems.hpp"
#include "runner/intake/import/forms.hpp"
#include "runner/intake/import/installs.hpp"

namespace reprobox::pasted {
namespace {

using Listed = std::vector<std::pair<Entry*, const Fact*>>;
using FactFilter = std::function<bool(const Entry&, const Fact&)>;

// Package names may differ in spelling, and one list may give builds where the other does not.
bool agree(const Fact& one, const Fact& other) {
  const bool is_package = images::find_ecosystem(one.kind) != nullptr;
  if (one.kind == "python") {
    return (one.value + ".").starts_with(other.value + ".") || (other.value + ".").starts_with(one.value + ".");
  }
  if (!is_package) return one.value == other.value || one.kind == "other os";
  const auto after_name = [](const Fact& fact) {
    return fact.value.substr(std::min(fact.value.find_first_of("=<>!~ "), fact.value.size())) + "=";
  };
  return after_name(one).starts_with(after_name(other)) || after_name(other).starts_with(after_name(one));
}

// From the firmest word to the weakest. An environment.yml says what was asked for, and a log what was installed at
// some time, so both yield to a list of what is installed.
enum class Standing { listed, logged, hinted, in_a_path, in_a_sentence };

Standing standing_of(const Entry& entry, const Fact& fact) {
  if (entry.form == form::sentence) return Standing::in_a_sentence;
  if (entry.form == form::path) return Standing::in_a_path;
  if (fact.hinted || entry.form == form::environment_file || entry.form == form::script_metadata ||
      entry.form == form::dockerfile)
    return Standing::hinted;
  return entry.form == form::install_log ? Standing::logged : Standing::listed;
}

bool contradicts(const Choice& choice, const Fact& fact) {
  const Fact* known = choice.find(fact.kind, fact.key);
  return known != nullptr && !agree(*known, fact);
}

void replace_fact(Choice& choice, const Fact* known, Entry* entry, const Fact* fact) {
  *std::ranges::find(choice.facts, known, &Listed::value_type::second) = {entry, fact};
  choice.by_key[{fact->kind, fact->key}] = fact;
}

void add_list(Choice& choice, const Listed& list, bool marks) {
  for (const auto& [entry, fact] : list) {
    const Fact* known = choice.find(fact->kind, fact->key);
    if (known == nullptr) {
      choice.by_key[{fact->kind, fact->key}] = fact;
      choice.facts.emplace_back(entry, fact);
    } else if (!agree(*known, *fact)) {
      if (marks && entry->facts.size() - std::ranges::count(entry->facts, true, &Fact::hinted) <= 1 &&
          fact == entry->facts.data()) {
        entry->left_out = "another line says otherwise";
      }
    } else if (fact->kind == "python" && fact->value.size() > known->value.size()) {
      replace_fact(choice, known, entry, fact);
    }
  }
}

Choice choose(std::vector<Entry>& entries, const FactFilter& wanted, bool marks) {
  // Among equals, a list that is said to fail comes first.
  std::map<std::tuple<Standing, bool, std::size_t>, Listed> lists;
  for (Entry& entry : entries) {
    for (const Fact& fact : entry.facts) {
      if (fact.earlier || !wanted(entry, fact)) continue;
      lists[{standing_of(entry, fact), entry.label != Label::fails, entry.list}].emplace_back(&entry, &fact);
    }
  }
  Choice choice;
  std::map<Standing, Choice> by_standing;
  for (const auto& [order, list] : lists) {
    const Standing standing = std::get<0>(order);
    Choice& peers = by_standing[standing];
    const bool is_rival =
        standing <= Standing::logged && std::ranges::any_of(list, [&](const auto& item) {
          return item.second->kind != "env" && !item.second->key.empty() && contradicts(peers, *item.second);
        });
    if (!is_rival) {
      add_list(peers, list, false);
      add_list(choice, list, marks);
    } else if (marks) {
      for (const auto& [entry, fact] : list) {
        entry->left_out = "a second list, which contradicts the first; import it by itself and bisect the two";
      }
    }
  }
  return choice;
}

// The failing side with the earlier versions in place of its own, if there are any.
std::optional<Choice> amended(const Choice& failing, std::vector<Entry>& entries) {
  Choice working = failing;
  for (Entry& entry : entries) {
    for (const Fact& fact : entry.facts) {
      const Fact* known = working.find(fact.kind, fact.key);
      if (fact.earlier && known != nullptr && !known->earlier && !agree(*known, fact))
        replace_fact(working, known, &entry, &fact);
    }
  }
  return working.facts == failing.facts ? std::nullopt : std::optional(working);
}

std::set<std::string> kinds_in(const Choice& choice) {
  std::set<std::string> kinds;
  for (const auto& [key, fact] : choice.by_key) kinds.insert(key.first);
  return kinds;
}

}  // namespace

const Fact* Choice::find(const std::string& kind, const std::string& key) const {
  const auto found = by_key.find({kind, key});
  return found == by_key.end() ? nullptr : found->second;
}

std::string Choice::value(const std::string& kind, const std::string& key) const {
  const Fact* fact = find(kind, key);
  return fact != nullptr ? fact->value : "";
}

std::pair<Choice, std::optional<Choice>> choose_facts(std::vector<Entry>& entries) {
  settle_installs(entries);
  const auto labelled = [&](const std::function<bool(Label)>& test) {
    return choose(
        entries, [&](const Entry& entry, const Fact&) { return test(entry.label); }, false);
  };
  const Choice working = labelled([](Label label) { return label == Label::works; });
  const Choice rest = labelled([](Label label) { return label != Label::works; });
  const std::set<std::string> failing_kinds = kinds_in(labelled([](Label label) { return label == Label::fails; }));
  const std::set<std::string> working_kinds = kinds_in(working);
  const std::set<std::string> other_kinds = kinds_in(rest);

  // Lists that merely differ in length are two environments only where the report calls one failing.
  const auto sets_apart = [&](const Choice& one, const Choice& other) {
    return std::ranges::any_of(one.facts, [&](const auto& item) {
      const Fact& fact = *item.second;
      const bool listed_twice = failing_kinds.contains(fact.kind) && working_kinds.contains(fact.kind);
      return fact.kind != "prefix" && (contradicts(other, fact) || (listed_twice && !other.find(fact.kind, fact.key)));
    });
  };
  if (!sets_apart(working, rest) && !sets_apart(rest, working)) {
    const Choice all = choose(
        entries, [](const Entry&, const Fact&) { return true; }, true);
    return {all, amended(all, entries)};
  }
  // What only one side's text speaks of holds for both.
  const FactFilter own = [&](const Entry& entry, const Fact& fact) {
    return entry.label != Label::works || !other_kinds.contains(fact.kind);
  };
  const FactFilter good = [&](const Entry& entry, const Fact& fact) {
    return entry.label == Label::works || (!working_kinds.contains(fact.kind) && fact.kind != "foreign");
  };
  return {choose(entries, own, true), choose(entries, good, true)};
}

}  // namespace reprobox::pasted
