// What `explore` found, as a person reads it.
#include "runner/output/terminal/summary.hpp"

#include <algorithm>

#include "runner/model/wording.hpp"

namespace reprobox {

namespace {

// Whole names, in lines that fit a terminal beside the label.
Strings wrapped_names(const Strings& names) {
  constexpr std::size_t width = 100;
  Strings lines;
  for (const std::string& name : names) {
    const bool fits = !lines.empty() && lines.back().size() + name.size() + 2 <= width;
    if (!lines.empty()) lines.back() += fits ? ", " : ",";
    (fits ? lines.back() : lines.emplace_back()) += printable_line(name, width);
  }
  return lines;
}

Section flip_section(const Exploration& found, std::size_t index) {
  const bool towards_pass = found.seeks == Goal::pass;
  const std::string label = towards_pass ? "Way out" : "Trigger";
  Section section{found.flips.size() == 1 ? label : fmt::format("{} {}", label, index + 1),
                  flip_lines(found.flips[index], towards_pass), Section::Topic::change};
  const FlipEvidence& evidence = found.evidence.at(index);
  const Tally with = evidence.changed;
  const Tally without = evidence.unchanged;
  section.lines.push_back(towards_pass ? fmt::format("passes in {0} of {0} runs; without it {1} of {2} fail", with.runs,
                                                     without.failures, without.runs)
                                       : fmt::format("{0} in {1} of {2} runs; without it {3} of {3} pass",
                                                     printable_line(evidence.outcome, 40), with.failures, with.runs,
                                                     without.runs));
  if (!evidence.detail.empty()) section.lines.push_back(printable_line(evidence.detail, 160));
  section.lines.push_back("both sides are in record " + printable_line(evidence.record, 64));
  return section;
}

Section trigger_section(const Trigger& trigger) {
  Section section{"Trigger", flip_lines(trigger.change, false), Section::Topic::change};
  section.lines.push_back(fmt::format("fails in {} of {} runs; without it {} of {} fail", trigger.changed.failures,
                                      trigger.changed.runs, trigger.unchanged.failures, trigger.unchanged.runs));
  return section;
}

Section untried_section(const std::vector<Untried>& not_tried) {
  std::map<std::string, Strings> by_reason;
  for (const Untried& untried : not_tried) by_reason[untried.reason].push_back(untried.change);
  Section section{"Not tried"};
  for (const auto& [reason, names] : by_reason) {
    std::ranges::copy(wrapped_names(names), std::back_inserter(section.lines));
    section.lines.push_back("  " + printable_line(reason, 140));
  }
  return section;
}

}  // namespace

Sections exploration_sections(const Record& record) {
  if (!record.explore) return {};
  const Exploration& found = *record.explore;
  Sections sections;
  std::ranges::transform(found.triggers, std::back_inserter(sections), trigger_section);
  for (std::size_t index = 0; index < found.flips.size(); ++index) sections.push_back(flip_section(found, index));
  if (found.flips.empty() && found.triggers.empty()) sections.push_back({"No flip", {printable_line(found.reason)}});
  if (!found.no_effect.empty()) sections.push_back({"No effect", {counted(found.no_effect.size(), "change")}});
  if (!found.other_effect.empty()) {
    sections.push_back({"Unresolved", wrapped_names(found.other_effect)});
    sections.back().lines.emplace_back("  failed in another way");
  }
  if (!found.not_tried.empty()) sections.push_back(untried_section(found.not_tried));
  return sections;
}

}  // namespace reprobox
