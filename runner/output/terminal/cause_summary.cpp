// The sections that name causes.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "runner/model/wording.hpp"
#include "runner/output/terminal/summary.hpp"
#include "runner/trial/evidence/backtrace.hpp"

namespace reprobox {
namespace {

void add_companions(const DeltaIds& with, Strings& lines) {
  if (with.empty()) return;
  Strings names(with.size());
  std::ranges::transform(with, names.begin(), &DeltaId::name);
  lines.push_back(fmt::format("{} {} with it", some_names(names, 6), names.size() == 1 ? "moves" : "move"));
}

// `some` while there are few, and then how many were left out.
void add_some(const Strings& some, std::size_t most, const std::string& lead, Strings& lines) {
  const std::size_t shown = some.size() <= most ? some.size() : most - 1;
  for (std::size_t index = 0; index < shown; ++index) lines.push_back(printable_line(lead + some[index], 200));
  if (shown < some.size())
    lines.push_back(fmt::format("{}... and {} more, which `report` shows", lead, some.size() - shown));
}

void add_changes(const Delta& delta, Strings& lines) {
  if (delta.changes.empty()) return;
  Strings files;
  Strings edits;
  for (const ChangedFile& change : delta.changes) {
    files.push_back(change.file);
    for (const std::string& line : split_lines(change.diff.value_or(""))) {
      if ((line.starts_with('-') || line.starts_with('+')) && trim(line).size() > 1) edits.push_back(line);
    }
  }
  lines.push_back(fmt::format("the change that does it is in {}", some_names(files, 4)));
  add_some(edits, 6, "| ", lines);
}

// Gives the number of lines once those that name the delta are in.
std::size_t add_delta_lines(const Delta& delta, bool first, Strings& lines) {
  lines.push_back((first ? "" : "and ") + describe_delta(delta));
  if (delta.last_good && delta.first_bad) lines.push_back(describe_boundary(delta));
  if (!delta.traits.empty()) lines.push_back(describe_traits(delta));
  Strings skipped = delta.skipped;
  for (std::string& value : skipped) value = delta.id.kind() == DeltaKind::git ? value.substr(0, 12) : value;
  if (!skipped.empty()) lines.push_back(some_names(skipped, 5) + ", between them, could not be tested");
  for (const Delta& package : delta.packages) {
    lines.push_back((&package == delta.packages.data() ? "within it, " : "and ") + describe_delta(package));
  }
  Strings changed(delta.lines.size() > 1 ? delta.lines.size() : 0);
  for (std::size_t index = 0; index < changed.size(); ++index) changed[index] = describe_line(delta.lines[index]);
  const std::size_t named = lines.size() + (changed.size() <= 2 ? changed.size() : 0);
  add_some(changed, 8, "", lines);
  Strings built(delta.builds.size());
  std::ranges::transform(delta.builds, built.begin(), &DeltaId::name);
  if (!built.empty())
    lines.push_back(fmt::format("{} {} built with it", some_names(built, 4), built.size() == 1 ? "is" : "are"));
  add_changes(delta, lines);
  if (!delta.not_narrowed.empty()) lines.push_back("not narrowed further: " + printable_line(delta.not_narrowed, 200));
  add_companions(delta.packages.empty() ? delta.with : delta.packages[0].with, lines);
  return named;
}

bool fix_is_whole_cause(const Bisection& search) {
  return search.causes.size() == 1 && search.causes[0].size() == 1 && search.fix == DeltaIds{search.causes[0][0].id};
}

std::string evidence_line(const Record& record, std::size_t index) {
  const Bisection& search = *record.bisect;
  const bool is_single = search.causes[index].size() == 1;
  const Tally runs = index < search.cause_runs.size() ? search.cause_runs[index] : Tally();
  if (search.by_rate)
    return fmt::format("with {} alone, the good side fails {}", is_single ? "it" : "these", rate_words(runs));
  const char* subject = is_single ? "alone it gives" : "together they give";
  const auto different = std::ranges::find(search.different_crashes, index, &DifferentCrash::cause);
  if (different != search.different_crashes.end()) {
    if (different->frames.empty()) return fmt::format("{} the same exit status, but not this crash", subject);
    return fmt::format("{} a different crash: {}", subject,
                       printable_line(evidence::backtrace_line(different->frames)));
  }
  const sandbox::Kind kind = record.outcome ? record.outcome->kind : sandbox::Kind::fail;
  std::string line = fmt::format("{} the same {}", subject,
                                 kind == sandbox::Kind::crash     ? "crash"
                                 : kind == sandbox::Kind::timeout ? "hang"
                                                                  : "failure");
  if (index < search.cause_tests.size() && !search.cause_tests[index].empty() && search.causes.size() > 1) {
    line += " of " + some_names(search.cause_tests[index], 4);
  }
  if (search.flaky && runs.runs > 0) line += fmt::format(" in {} of {}", runs.failures, counted(runs.runs, "run"));
  return fix_is_whole_cause(search) ? line + "; without it the script passes" : line;
}

// How the rest of a cause failed without this member, if it was run and failed in another way.
const LoggedTrial* other_failure_without(const Bisection& search, const Deltas& cause, const Delta& member) {
  std::set<DeltaId> applied(search.kept.begin(), search.kept.end());
  for (const Delta& delta : cause) {
    if (delta.id == member.id) continue;
    applied.insert(delta.id);
    applied.insert(delta.with.begin(), delta.with.end());
  }
  search::Mix mix;
  for (const Delta& delta : search.deltas) mix.push_back(applied.contains(delta.id));
  const std::string text = mix_text(mix);
  const LoggedTrial* found = nullptr;
  for (const LoggedTrial& trial : search.log) {
    if (trial.stage != Stage() || trial.mix != text) continue;
    if (trial.verdict != Verdict::unresolved || !trial.ran) return nullptr;
    found = &trial;
  }
  return found;
}

Section cause_section(const Record& record, std::size_t index) {
  const Bisection& search = *record.bisect;
  const Deltas& cause = search.causes[index];
  Section section{.label = search.causes.size() == 1 ? "Cause" : fmt::format("Cause {}", index + 1),
                  .topic = Section::Topic::cause};
  for (const Delta& delta : cause) section.essence = add_delta_lines(delta, section.lines.empty(), section.lines);
  section.lines.push_back(evidence_line(record, index));
  for (const Delta& delta : cause) {
    const LoggedTrial* other = other_failure_without(search, cause, delta);
    if (other == nullptr || cause.size() == 1) continue;
    section.lines.push_back(
        fmt::format("with {} as on the good side it still fails, in another way ({})", subject_of(delta.id),
                    printable_line(other->failure ? other->failure->summary : other->outcome, 120)));
  }
  if (index == 0 && !search.mechanism.empty() && std::ranges::count(section.lines, search.mechanism[0]) == 0)
    section.lines.push_back(printable_line(search.mechanism[0]));
  return section;
}

Section further_section(const FurtherFailure& further) {
  Section section{.label = "Then",
                  .lines = {"with the above taken back, it fails in another way:",
                            printable_line("| " + further.failure.summary, 160)},
                  .topic = Section::Topic::further_cause};
  for (const Delta& delta : further.cause) {
    const std::size_t first = section.lines.size();
    add_delta_lines(delta, &delta == further.cause.data(), section.lines);
    if (&delta == further.cause.data()) section.lines[first].insert(0, "because ");
  }
  return section;
}

}  // namespace

std::string some_names(const Strings& names, std::size_t most) { return printable_line(listed_briefly(names, most)); }

std::string rate_words(Tally tally) {
  const search::Rate rate = search::rate_of(tally.failures, tally.runs);
  return fmt::format("in {} of {} ({:.0f}% to {:.0f}%)", tally.failures, counted(tally.runs, "run"), 100 * rate.low,
                     100 * rate.high);
}

Sections cause_sections(const Record& record) {
  Sections sections;
  for (std::size_t index = 0; index < record.bisect->causes.size(); ++index)
    sections.push_back(cause_section(record, index));
  for (const FurtherFailure& further : record.bisect->further) sections.push_back(further_section(further));
  return sections;
}

}  // namespace reprobox
