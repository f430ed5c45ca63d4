// What a search found beside its causes: what it ruled out, the fix, and why it has no answer.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "runner/model/surroundings.hpp"
#include "runner/model/wording.hpp"
#include "runner/output/terminal/summary.hpp"

namespace reprobox {
namespace {

std::string some_subjects(const DeltaIds& ids) {
  Strings subjects(ids.size());
  std::ranges::transform(ids, subjects.begin(), subject_of);
  return some_names(subjects, 8);
}

std::set<DeltaId> ids_in_causes(const Bisection& search) {
  std::vector<Deltas> causes = search.causes;
  for (const FurtherFailure& further : search.further) causes.push_back(further.cause);
  std::set<DeltaId> ids;
  for (const Deltas& cause : causes) {
    for (const Delta& delta : cause) {
      ids.insert(delta.id);
      ids.insert(delta.with.begin(), delta.with.end());
    }
  }
  return ids;
}

std::string ruled_out(const Record& record) {
  const Bisection& search = *record.bisect;
  std::set<DeltaId> involved = ids_in_causes(search);
  const DeltaIds untested = untested_deltas(record);
  for (const DeltaIds* ids : {&search.kept, &untested, &search.fix}) involved.insert(ids->begin(), ids->end());
  DeltaIds ids;
  for (const Delta& delta : search.deltas) {
    if (involved.contains(delta.id) || lies_in_a_cause(search, delta.id)) continue;
    ids.push_back(delta.id);
    ids.insert(ids.end(), delta.with.begin(), delta.with.end());
  }
  Strings parts{count_by_kind(ids, "other "), some_names(search.ruled_out_items, 5)};
  std::erase(parts, "");
  return join(parts, "; ");
}

std::string masking_line(const Bisection& search, const Masking& masking) {
  const std::string subject = subject_of(masking.id);
  const std::string lead =
      holds(search.fix, masking.id) ? "but taking " + subject + " back" : "taking " + subject + " back passes too, but";
  if (masking.sign == Masking::Sign::other_stdout)
    return lead + " does not give the good side's output, so it may only hide the fault";
  return lead + " only turns off a debug allocator, which hides memory corruption and does not mend it";
}

// The user has no manifest to edit, and may have no other copy of a file.
std::string own_machine_fix(const DeltaId& id, const Json& value) {
  if (id == workdir_id) return "move the checkout to a plain path, such as " + describe_value(id, value);
  if (id.kind() != DeltaKind::file) return describe_setting(id, value);
  if (value.is_null()) return fmt::format("move {} aside", subject_of(id));
  return fmt::format("let {} be as in HEAD, also in its mode; `git stash` keeps your edits", subject_of(id));
}

Section fix_section(const Record& record) {
  const Bisection& search = *record.bisect;
  const auto describe = compares_with_clean(record.manifest) ? own_machine_fix : describe_setting;
  Section section{.label = "Fix", .topic = Section::Topic::fix};
  for (const DeltaId& id : search.fix) {
    const auto delta = std::ranges::find(search.deltas, id, &Delta::id);
    const auto step = std::ranges::find(search.fix_steps, id, &FixStep::id);
    const auto value = search.fix_values.find(id);
    if (step != search.fix_steps.end() && delta != search.deltas.end()) {
      std::ranges::copy(describe_step(*step, *delta), std::back_inserter(section.lines));
      continue;
    }
    section.lines.push_back(value == search.fix_values.end() ? subject_of(id) : describe(id, value->second));
    if (delta != search.deltas.end() && !delta->with.empty()) {
      section.lines.back() += fmt::format(", which takes {} along", counted(delta->with.size(), "other package"));
    }
  }
  if (search.by_rate) {
    section.lines.push_back("it then fails " + rate_words(search.fix_runs));
  } else if (search.flaky) {
    section.lines.push_back(fmt::format("passed in {} of {}", search.fix_runs.runs - search.fix_runs.failures,
                                        counted(search.fix_runs.runs, "run")));
  }
  if (!search.fix_caveat.empty()) section.lines.push_back(printable_line(search.fix_caveat, 300));
  for (const Masking& masking : search.masking) section.lines.push_back(masking_line(search, masking));
  return section;
}

// Those that only keep the script from failing in another way.
DeltaIds fixes_beyond_the_causes(const Bisection& search) {
  DeltaIds ids = search.unresolved > 0 ? search.fix : DeltaIds();
  const std::set<DeltaId> explained = ids_in_causes(search);
  std::erase_if(ids, [&](const DeltaId& id) { return explained.contains(id); });
  return ids;
}

Section no_cause_section(const Record& record) {
  const Bisection& search = *record.bisect;
  Section section{
      search.causes.empty() ? "No cause" : "Unfinished",
      {printable_line(fmt::format("{}: {}", replace_all(status_name(search.status), "_", " "), search.reason))}};
  const bool fails_alike = search.status == Status::baseline_fails && search.good_side.failures > 0;
  if (search.good_failure && !fails_alike)
    std::ranges::copy(failure_lines(*search.good_failure), std::back_inserter(section.lines));
  if (fails_alike && !record.manifest.baseline) {
    section.lines.emplace_back(
        "with no `baseline`, that side has the same OS, packages and files, so look among those");
  }
  if (fails_alike && compares_with_clean(record.manifest))
    section.lines.emplace_back("both sides share the system, .git with its hooks, and the installations on PATH");
  if (fails_alike && !search.by_rate) {
    section.lines.emplace_back(
        "if both sides fail only at times, `bisect --by-rate` finds what makes the bad side fail more often");
  }
  return section;
}

bool searched_with_failing_tests(const LoggedTrial& trial) {
  return trial.only_failing_tests && trial.stage.kind != Stage::Kind::failing_tests;
}

Section unresolved_section(const Bisection& search) {
  constexpr std::size_t most_shown = 4;
  Section section{"Unresolved", {counted(search.unresolved, "trial") + " failed in another way or could not be built"}};
  for (const FailureGroup& group : search.other_failures) {
    if (section.lines.size() > most_shown) {
      section.lines.push_back(fmt::format("and {}", counted(search.other_failures.size() - most_shown, "other error")));
      break;
    }
    section.lines.push_back(printable_line(fmt::format("{} with: {}", group.trials, group.summary), 160));
  }
  return section;
}

}  // namespace

DeltaIds untested_deltas(const Record& record) {
  if (!record.bisect) return {};
  DeltaIds ids = record.bisect->untested;
  // A record of the first release lacks the list, but its outcome names the settings.
  const std::set<DeltaId> in_causes = ids_in_causes(*record.bisect);
  for (const sandbox::Missing& missing : record.outcome ? record.outcome->missing : std::vector<sandbox::Missing>()) {
    const DeltaId id(missing.setting ? std::string(sandbox::setting_id(*missing.setting)) : "");
    if (!holds(ids, id) && !in_causes.contains(id) && std::ranges::count(record.bisect->deltas, id, &Delta::id) > 0)
      ids.push_back(id);
  }
  return ids;
}

Sections bisection_sections(const Record& record) {
  if (!record.bisect) return {};
  const Bisection& search = *record.bisect;
  const bool found = search.status == Status::found;
  Sections sections = cause_sections(record);
  if (!found) sections.push_back(no_cause_section(record));
  if (search.by_rate && search.good_side.runs > 0) {
    sections.push_back({"Rates",
                        {"the bad side fails " + rate_words(search.bad_side),
                         "the good side fails " + rate_words(search.good_side), "each range is a 95% interval"}});
  }
  if (!search.suspects.empty()) sections.push_back({"Suspects", {some_subjects(search.suspects)}});
  if (!search.kept.empty())
    sections.push_back({"Needed", {some_subjects(search.kept) + ", or the script fails in another way"}});
  if (const std::string rest = ruled_out(record); found && !rest.empty()) sections.push_back({"Ruled out", {rest}});
  if (const DeltaIds ids = untested_deltas(record); !ids.empty()) {
    sections.push_back({"Not tested", {some_subjects(ids) + ", which this host cannot apply"}});
  }
  if (!search.fix.empty()) sections.push_back(fix_section(record));
  if (const DeltaIds ids = fixes_beyond_the_causes(search); !ids.empty()) {
    sections.push_back({"Needed", {some_subjects(ids) + " as on the good side, or the script fails in another way"}});
  }
  if (std::ranges::any_of(search.log, searched_with_failing_tests)) {
    sections.push_back(
        {"Tests",
         {fmt::format("some trials ran only the failing tests{}", found ? "; all tests confirmed the answer" : "")}});
  }
  if (found && !search.reason.empty()) sections.push_back({"Unfinished", {printable_line(search.reason)}});
  if (search.unresolved > 0) sections.push_back(unresolved_section(search));
  return sections;
}

}  // namespace reprobox
