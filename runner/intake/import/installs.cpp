#include "runner/intake/import/installs.hpp"

#include <algorithm>
#include <map>

#include "runner/intake/import/forms.hpp"

namespace reprobox::pasted {
namespace {

struct Installs {
  Fact* last = nullptr;
  Fact* replaced = nullptr;
  bool is_removed = false;
};

// Nearly every CI job begins by upgrading these, which says nothing of a day on which it worked.
bool is_installer(const Fact& fact) {
  return fact.key == "pip" || fact.key == "setuptools" || fact.key == "wheel" || fact.key == "uv";
}

void settle_log(const std::vector<Entry*>& log, bool is_the_only_list) {
  std::map<std::pair<std::string, std::string>, Installs> packages;
  for (Entry* entry : log) {
    entry->list = log.front()->list;
    for (Fact& fact : entry->facts) {
      if (fact.hinted) continue;
      Installs& package = packages[{fact.kind, fact.key}];
      if (!fact.earlier) package.last = &fact;
      if (fact.earlier && package.replaced == nullptr && !is_installer(fact)) package.replaced = &fact;
      // A diff may give the new line first, so only the removal of that very version undoes an install.
      package.is_removed = fact.earlier && package.last != nullptr && package.last->value == fact.value;
    }
  }
  std::set<const Fact*> kept;
  for (auto& [name, package] : packages) {
    if (package.last == nullptr || package.is_removed) continue;
    kept.insert({package.last, package.replaced});
    if (package.replaced != nullptr && is_the_only_list && log.front()->label == Label::works) {
      std::swap(package.last->earlier, package.replaced->earlier);
    }
  }
  for (Entry* entry : log) {
    std::vector<Fact> facts;
    for (const Fact& fact : entry->facts) {
      if (fact.hinted || kept.contains(&fact)) facts.push_back(fact);
    }
    entry->facts = std::move(facts);
  }
}

}  // namespace

void settle_installs(std::vector<Entry>& entries) {
  std::map<std::pair<std::string, Label>, std::vector<Entry*>> logs;
  for (Entry& entry : entries) {
    if (entry.form == form::install_log) logs[{entry.file, entry.label}].push_back(&entry);
  }
  for (const auto& [source, log] : logs) settle_log(log, logs.size() == 1);
}

}  // namespace reprobox::pasted
