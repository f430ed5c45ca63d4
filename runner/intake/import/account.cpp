#include "runner/intake/import/account.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

namespace reprobox::pasted {
namespace {

constexpr std::size_t most_quoted = 12;
constexpr std::size_t quote_width = 90;

using Entries = std::vector<const Entry*>;

// "a.md:1-4, 9; b.md:2". A range runs across blank lines.
std::string places_of(const Entries& entries) {
  std::string text;
  for (std::size_t first = 0, last = 0; first < entries.size(); first = ++last) {
    const std::string& file = entries[first]->file;
    while (last + 1 < entries.size() && entries[last + 1] == entries[last] + 1 && entries[last + 1]->file == file)
      ++last;
    const bool same_file = first > 0 && entries[first - 1]->file == file;
    text += same_file ? ", " : fmt::format("{}{}:", first > 0 ? "; " : "", file);
    text += std::to_string(entries[first]->line) + (last > first ? fmt::format("-{}", entries[last]->line) : "");
  }
  return printable_line(text);
}

std::string summary_of(const Entries& list) {
  std::map<std::string, std::size_t> counts;
  std::set<std::string> values;
  for (const Entry* entry : list) {
    if (!entry->left_out.empty()) continue;
    for (const Step& step : entry->steps) {
      if (step.kind != Step::Kind::entry && step.kind != Step::Kind::script) ++counts["step"];
    }
    for (const Fact& fact : entry->facts) {
      if (fact.earlier && !fact.key.empty()) {
        ++counts["other version"];
      } else if (!fact.key.empty()) {
        const bool is_setting = fact.kind == "limits" || fact.kind == "system";
        ++counts[fact.kind == "env" ? "variable" : is_setting ? "setting" : fact.kind + " package"];
      } else if (fact.kind != "prefix") {
        values.insert((fact.kind.starts_with("python") ? "Python " : "") + fact.value);
      }
    }
  }
  Strings parts;
  for (const auto& [noun, count] : counts) parts.push_back(counted(count, noun));
  parts.insert(parts.end(), values.begin(), values.end());
  return join(parts, ", ");
}

void add_group(const std::string& why, const Entries& group, bool quoted, Redactor& redactor, Strings& lines) {
  lines.push_back(fmt::format("{}  {}", places_of(group), why));
  Strings names;
  for (const Entry* entry : group) {
    if (!entry->facts.empty() && !entry->facts[0].key.empty()) names.push_back(entry->facts[0].key);
  }
  const std::size_t shown = std::min(group.size(), most_quoted);
  const std::string more = shown < group.size() ? fmt::format(" and {} more", group.size() - shown) : "";
  if (names.size() == group.size()) {
    names.resize(shown);
    lines.push_back("  " + printable_line(join(names, ", ")) + more);
  } else if (quoted) {
    for (std::size_t i = 0; i < shown; ++i)
      lines.push_back("  " + printable_line(redactor.text(group[i]->text), quote_width));
    if (!more.empty()) lines.push_back(" " + more);
  }
}

}  // namespace

void learn_secrets(const std::vector<Entry>& entries, Redactor& redactor) {
  for (const Entry& entry : entries) {
    redactor.learn_text(entry.text);
    for (const Fact& fact : entry.facts) {
      if (fact.kind == "env") redactor.learn_variable(fact.key, fact.value);
    }
  }
}

Strings what_was_read(const std::vector<Entry>& entries, Redactor& redactor) {
  std::map<std::size_t, Entries> lists;
  for (const Entry& entry : entries) {
    if (!entry.form.empty()) lists[entry.list].push_back(&entry);
  }
  Strings lines;
  for (const auto& [number, list] : lists) {
    const std::string summary = printable_line(redactor.text(summary_of(list)));
    if (!summary.empty()) lines.push_back(fmt::format("{}  {}: {}", places_of(list), list.back()->form, summary));
  }
  return lines;
}

Strings what_was_left_out(const std::vector<Entry>& entries, Redactor& redactor) {
  std::map<std::string, Entries> by_reason;
  Entries strays;
  Entries prose;
  for (const Entry& entry : entries) {
    if (!entry.left_out.empty()) by_reason[entry.left_out].push_back(&entry);
    if (!entry.form.empty()) continue;
    // A line in the midst of a list may be a damaged row. Among variables it may be the rest of a secret.
    const bool amid = &entry != &entries.front() && &entry != &entries.back() && (&entry - 1)->list != 0 &&
                      (&entry - 1)->list == (&entry + 1)->list && (&entry - 1)->form != "env";
    (amid ? strays : prose).push_back(&entry);
  }
  Strings lines;
  for (const auto& [why, group] : by_reason) add_group(why, group, group[0]->form != "ulimit -a", redactor, lines);
  if (!strays.empty()) add_group("not like the rest of its list", strays, true, redactor, lines);
  if (!prose.empty()) add_group("other text", prose, false, redactor, lines);
  return lines;
}

}  // namespace reprobox::pasted
