#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "runner/diagnose/evidence/backtrace.hpp"
#include "runner/model/wording.hpp"
#include "runner/output/terminal/summary.hpp"

namespace reprobox {
namespace {

std::string some_names(const Strings& names, std::size_t most) { return printable_line(listed_briefly(names, most)); }

std::string some_subjects(Strings ids) {
  std::ranges::transform(ids, ids.begin(), subject_of);
  return some_names(ids, 8);
}

void add_delta_lines(const Delta& delta, bool first, Strings& lines) {
  lines.push_back((first ? "" : "and ") + describe_delta(delta));
  if (delta.last_good && delta.first_bad) {
    lines.push_back(
        printable_line(fmt::format("first bad release {}; last good {}", *delta.first_bad, *delta.last_good)));
  }
  if (!delta.skipped.empty()) lines.push_back(some_names(delta.skipped, 5) + ", between them, could not be tested");
  if (delta.with.empty()) return;
  Strings names(delta.with.size());
  std::ranges::transform(delta.with, names.begin(), name_of);
  lines.push_back(fmt::format("{} {} with it", some_names(names, 6), names.size() == 1 ? "moves" : "move"));
}

bool fix_is_whole_cause(const Bisection& search) {
  return search.causes.size() == 1 && search.causes[0].size() == 1 && search.fix == Strings{search.causes[0][0].id};
}

std::string evidence_line(const Record& record, std::size_t index) {
  const Bisection& search = *record.bisect;
  const char* subject = search.causes[index].size() == 1 ? "alone it gives" : "together they give";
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
  if (search.flaky && index < search.cause_runs.size()) {
    line +=
        fmt::format(" in {} of {}", search.cause_runs[index].failures, counted(search.cause_runs[index].runs, "run"));
  }
  return fix_is_whole_cause(search) ? line + "; without it the script passes" : line;
}

// How the rest of a cause failed without this member, if it was run and failed in another way.
const LoggedTrial* other_failure_without(const Bisection& search, const Deltas& cause, const Delta& member) {
  std::set<std::string> applied(search.kept.begin(), search.kept.end());
  for (const Delta& delta : cause) {
    if (delta.id == member.id) continue;
    applied.insert(delta.id);
    applied.insert(delta.with.begin(), delta.with.end());
  }
  std::string mix;
  for (const Delta& delta : search.deltas) mix += applied.contains(delta.id) ? '1' : '0';
  const LoggedTrial* found = nullptr;
  for (const LoggedTrial& trial : search.log) {
    if (!trial.stage.empty() || trial.mix != mix) continue;
    if (trial.verdict != "unresolved" || trial.outcome == "not built") return nullptr;
    found = &trial;
  }
  return found;
}

Section cause_section(const Record& record, std::size_t index) {
  const Bisection& search = *record.bisect;
  Section section{search.causes.size() == 1 ? "Cause" : fmt::format("Cause {}", index + 1)};
  for (const Delta& delta : search.causes[index]) add_delta_lines(delta, section.lines.empty(), section.lines);
  section.lines.push_back(evidence_line(record, index));
  for (const Delta& delta : search.causes[index]) {
    const LoggedTrial* other = other_failure_without(search, search.causes[index], delta);
    if (other == nullptr || search.causes[index].size() == 1) continue;
    section.lines.push_back(fmt::format("with {} as on the good side it still fails, in another way ({})",
                                        subject_of(delta.id), printable_line(other->outcome)));
  }
  if (index == 0 && !search.mechanism.empty()) section.lines.push_back(printable_line(search.mechanism[0]));
  return section;
}

std::string ruled_out(const Bisection& search, const Strings& unapplied) {
  std::set<std::string> involved(search.kept.begin(), search.kept.end());
  involved.insert(unapplied.begin(), unapplied.end());
  involved.insert(search.fix.begin(), search.fix.end());
  for (const Deltas& cause : search.causes) {
    for (const Delta& delta : cause) {
      involved.insert(delta.id);
      involved.insert(delta.with.begin(), delta.with.end());
    }
  }
  Strings ids;
  for (const Delta& delta : search.deltas) {
    if (involved.contains(delta.id)) continue;
    ids.push_back(delta.id);
    ids.insert(ids.end(), delta.with.begin(), delta.with.end());
  }
  Strings parts{count_by_kind(ids, "other "), some_names(search.ruled_out_items, 5)};
  std::erase(parts, "");
  return join(parts, "; ");
}

Section fix_section(const Bisection& search) {
  Section section{"Fix"};
  for (const std::string& id : search.fix) {
    const auto value = search.fix_values.find(id);
    section.lines.push_back(value == search.fix_values.end() ? subject_of(id) : describe_setting(id, value->second));
    const auto delta = std::ranges::find(search.deltas, id, &Delta::id);
    if (delta != search.deltas.end() && !delta->with.empty()) {
      section.lines.back() +=
          fmt::format(", with the good side's {} in its group", counted(delta->with.size(), "other package"));
    }
  }
  if (search.flaky) {
    section.lines.push_back(fmt::format("passed in {} of {}", search.fix_runs.runs - search.fix_runs.failures,
                                        counted(search.fix_runs.runs, "run")));
  }
  return section;
}

// Those that only keep the script from failing in another way.
Strings fixes_beyond_the_causes(const Bisection& search) {
  Strings ids = search.unresolved > 0 ? search.fix : Strings();
  for (const Deltas& cause : search.causes) {
    for (const Delta& delta : cause) {
      std::erase_if(ids,
                    [&](const std::string& id) { return id == delta.id || std::ranges::count(delta.with, id) > 0; });
    }
  }
  return ids;
}

Section no_cause_section(const Record& record) {
  const Bisection& search = *record.bisect;
  Section section{"No cause",
                  {printable_line(fmt::format("{}: {}", replace_all(search.status, "_", " "), search.reason))}};
  const bool fails_alike = search.status == "baseline_fails" && search.good_side.failures > 0;
  if (fails_alike && !record.manifest.baseline) {
    section.lines.emplace_back(
        "with no `baseline`, that side has the same OS, packages and files, so look among those");
  }
  return section;
}

}  // namespace

Strings unapplied_deltas(const Record& record) {
  static const std::map<std::string, std::string> how_the_sandbox_says_so{
      {"limit:memory", "Memory is not limited"},
      {"limit:processes", "The limit on processes is not kept"},
      {"system:aslr", "Addresses are not randomised"}};
  Strings ids;
  if (!record.bisect || !record.outcome) return ids;
  const std::string missing = join(record.outcome->missing, "\n");
  for (const Delta& delta : record.bisect->deltas) {
    const auto words = how_the_sandbox_says_so.find(delta.id);
    if (words != how_the_sandbox_says_so.end() && contains(missing, words->second)) ids.push_back(delta.id);
  }
  return ids;
}

Sections bisection_sections(const Record& record) {
  if (!record.bisect) return {};
  const Bisection& search = *record.bisect;
  const bool found = search.status == "found";
  Sections sections;
  for (std::size_t index = 0; index < search.causes.size(); ++index) sections.push_back(cause_section(record, index));
  if (!found) sections.push_back(no_cause_section(record));
  if (!found && !search.causes.empty()) sections.back().label = "Unfinished";
  if (!search.suspects.empty()) sections.push_back({"Suspects", {some_subjects(search.suspects)}});
  if (!search.kept.empty())
    sections.push_back({"Needed", {some_subjects(search.kept) + ", or the script fails in another way"}});
  const Strings unapplied = unapplied_deltas(record);
  if (const std::string rest = ruled_out(search, unapplied); found && !rest.empty())
    sections.push_back({"Ruled out", {rest}});
  if (!unapplied.empty())
    sections.push_back({"Not tested", {some_subjects(unapplied) + ", which this host cannot apply"}});
  if (!search.fix.empty()) sections.push_back(fix_section(search));
  if (const Strings ids = fixes_beyond_the_causes(search); !ids.empty()) {
    sections.push_back({"Needed", {some_subjects(ids) + " as on the good side, or the script fails in another way"}});
  }
  if (found && !search.reason.empty()) sections.push_back({"Unfinished", {printable_line(search.reason)}});
  if (search.unresolved > 0) {
    sections.push_back(
        {"Unresolved", {counted(search.unresolved, "trial") + " failed in another way or could not be built"}});
  }
  return sections;
}

}  // namespace reprobox
