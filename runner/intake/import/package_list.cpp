#include "runner/intake/import/package_list.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include "images/build/ecosystems.hpp"
#include "runner/intake/import/choice.hpp"

namespace reprobox::pasted {

PackageList read_package_list(const std::string& name, const std::string& text) {
  std::vector<Entry> entries = read_texts({{name, text}});
  for (Entry& entry : entries) {
    entry.label = Label::none;
    // A version that is given in passing does not make a list.
    std::erase_if(entry.facts, [](const Fact& fact) { return fact.hinted && !fact.key.empty(); });
  }
  const Choice choice = choose_facts(entries).first;
  PackageList list{{}, choice.value("python"), {}};
  for (const auto& [entry, fact] : choice.facts) {
    if (images::find_ecosystem(fact->kind) != nullptr) list.specs[fact->kind].push_back(fact->value);
  }
  if (const Fact* python = choice.find("conda", "python"); python != nullptr && list.python.empty()) {
    RE2::PartialMatch(python->value, R"(^python==?(\d\.\d+(?:\.\d+)?))", &list.python);
  }
  for (const Entry& entry : entries) {
    if (!entry.left_out.empty()) list.left_out.push_back(fmt::format("{}:{}: {}", name, entry.line, entry.left_out));
  }
  return list;
}

}  // namespace reprobox::pasted
