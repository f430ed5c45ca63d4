// The order in which the terminal shows a record. With an answer, the failure, its causes and the fix come first, each
// in as few lines as name it, and the evidence for them follows.
#include <fmt/core.h>

#include <algorithm>

#include "runner/output/terminal/summary.hpp"

namespace reprobox {
namespace {

using Topic = Section::Topic;

// The fix should start within these.
constexpr std::size_t opening_lines = 5;

// Leaves `section` its first lines, and gives the others a section of their own.
Section split_after(Section& section, std::size_t count, std::string label) {
  const auto rest = section.lines.begin() + static_cast<std::ptrdiff_t>(std::min(count, section.lines.size()));
  Section others{std::move(label), {rest, section.lines.end()}};
  section.lines.erase(rest, section.lines.end());
  return others;
}

Section split_failure(Section& failure, const Record& record, bool has_room) {
  if (failure.lines.size() <= 2 || record.outcome->kind != sandbox::Kind::fail || !record.failure)
    return split_after(failure, has_room ? 2 : 1, "Details");
  Section details = split_after(failure, 1, "Details");
  if (has_room && !record.failure->summary.empty())
    failure.lines.push_back(printable_line("| " + record.failure->summary, 160));
  return details;
}

std::vector<Sections> answer_first(const Record& record, Sections outcome, Sections search) {
  Sections answer{outcome.front()};
  Sections evidence(outcome.begin() + 1, outcome.end());
  Sections rest;
  std::size_t cause_lines = 0;
  const bool has_one_cause = record.bisect->causes.size() == 1;
  for (Section& section : search) {
    if (section.topic == Topic::cause) {
      const std::string label = has_one_cause ? "Evidence" : fmt::format("Evidence {}", answer.size());
      evidence.push_back(split_after(section, section.essence, label));
      cause_lines += section.lines.size();
    }
    (section.topic == Topic::other ? rest : answer).push_back(std::move(section));
  }
  evidence.insert(evidence.begin(), split_failure(answer.front(), record, cause_lines + 3 <= opening_lines));
  std::erase_if(evidence, [](const Section& section) { return section.lines.empty(); });
  evidence.insert(evidence.end(), rest.begin(), rest.end());
  return {answer, evidence};
}

}  // namespace

Sections overview_sections(const Record& record) {
  std::vector<Sections> blocks{outcome_sections(record), bisection_sections(record)};
  if (record.outcome && record.bisect && record.bisect->status == Status::found)
    blocks = answer_first(record, blocks[0], blocks[1]);
  blocks.insert(blocks.end(), {exploration_sections(record), caveat_sections(record), closing_sections(record)});
  Sections all;
  for (const Sections& block : blocks) {
    if (!all.empty() && !block.empty()) all.emplace_back();
    all.insert(all.end(), block.begin(), block.end());
  }
  return all;
}

}  // namespace reprobox
