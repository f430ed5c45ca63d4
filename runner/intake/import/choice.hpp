// Decides which facts hold where a report says a thing twice, or describes two environments.
#pragma once

#include <map>
#include <optional>
#include <utility>

#include "runner/intake/import/reading.hpp"

namespace reprobox::pasted {

// One fact for each kind and key. It points into the entries.
struct Choice {
  std::vector<std::pair<Entry*, const Fact*>> facts;  // in the report's order
  std::map<std::pair<std::string, std::string>, const Fact*> by_key;

  const Fact* find(const std::string& kind, const std::string& key) const;
  std::string value(const std::string& kind, const std::string& key = {}) const;  // empty if there is none
};

// The failing side and, if the report has one that differs from it, the working side.
// Entries that lose are marked as left out.
std::pair<Choice, std::optional<Choice>> choose_facts(std::vector<Entry>& entries);

}  // namespace reprobox::pasted
