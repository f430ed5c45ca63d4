#include "runner/intake/import/choice.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "images/build/ecosystems.hpp"

namespace reprobox::pasted {
namespace {

using FactFilter = std::function<bool(const Entry&, const Fact&)>;

// Package names may differ in spelling, and one list may give builds where the other does not.
bool agree(const Fact& one, const Fact& other) {
  const bool is_package = images::find_ecosystem(one.kind) != nullptr;
  if (!is_package) return one.value == other.value || one.kind == "other os";
  const auto after_name = [](const Fact& fact) {
    return fact.value.substr(std::min(fact.value.find_first_of("=<>!~ "), fact.value.size())) + "=";
  };
  return after_name(one).starts_with(after_name(other)) || after_name(other).starts_with(after_name(one));
}

// An environment.yml says what was asked for, and so yields to a list of what was installed.
bool yields(const Entry& entry, const Fact& fact) { return fact.hinted || entry.form == "environment.yml"; }

bool contradicts(const Choice& choice, const Fact& fact) {
  const Fact* known = choice.find(fact.kind, fact.key);
  return known != nullptr && !agree(*known, fact);
}

void add_list(Choice& choice, const std::vector<std::pair<Entry*, const Fact*>>& list, bool yielding, bool marks) {
  const bool is_rival = !yielding && std::ranges::any_of(list, [&](const auto& item) {
    return item.second->kind != "env" && !item.second->key.empty() && contradicts(choice, *item.second);
  });
  for (const auto& [entry, fact] : list) {
    const bool clashes = contradicts(choice, *fact);
    if (is_rival) {
      if (marks) entry->left_out = "a second list, which contradicts the first; import it by itself and bisect the two";
    } else if (choice.by_key.try_emplace({fact->kind, fact->key}, fact).second) {
      choice.facts.emplace_back(entry, fact);
    } else if (clashes && marks && fact == entry->facts.data()) {
      entry->left_out = "another line says otherwise";
    }
  }
}

Choice choose(std::vector<Entry>& entries, const FactFilter& wanted, bool marks) {
  Choice choice;
  for (const bool yielding : {false, true}) {
    std::map<std::size_t, std::vector<std::pair<Entry*, const Fact*>>> lists;
    for (Entry& entry : entries) {
      for (const Fact& fact : entry.facts) {
        if (yields(entry, fact) == yielding && wanted(entry, fact)) lists[entry.list].emplace_back(&entry, &fact);
      }
    }
    for (const auto& [number, list] : lists) add_list(choice, list, yielding, marks);
  }
  return choice;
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
    return {choose(
                entries, [](const Entry&, const Fact&) { return true; }, true),
            std::nullopt};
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
