#include "runner/trial/failure/known_failure.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <tuple>
#include <utility>

#include "runner/trial/failure/comparison.hpp"
#include "runner/trial/failure/description.hpp"
#include "runner/trial/failure/variation.hpp"
#include "runner/trial/failure/wildcards.hpp"
#include "runner/trial/failure/wording.hpp"

namespace reprobox {
namespace failures {
namespace {

constexpr std::size_t runs_for_any_difference = 2;
constexpr std::size_t runs_for_a_near_miss = 3;
constexpr std::size_t runs_for_a_time = 12;
constexpr std::size_t most_passing_hashes = 20000;

// Evidence, and what a trial printed in its place.
using Mismatch = std::pair<const Clue*, const Clue*>;

bool has_tests(const FailureEvidence& evidence) { return std::ranges::any_of(evidence.tests, is_evidence); }

bool ends_alike(const FailureEvidence& evidence, Ending ending) {
  // Some runners exit with the number of tests that failed.
  if (has_tests(evidence) && ending.exit && evidence.ending.exit) ending.exit = evidence.ending.exit;
  return ending == evidence.ending;
}

bool needs_no_output(const FailureEvidence& evidence) {
  return ends_unannounced(evidence.ending) && (evidence.ending.exit != 0 || !has_tests(evidence));
}

// A time that was equal in all runs so far may have moved on since. If so, the failing side's has moved on too, so a
// run of that side after the trial settles it.
bool is_worth_a_run(FailureEvidence& evidence, const std::vector<Mismatch>& mismatches) {
  bool worth = false;
  for (const auto& [known, seen] : mismatches) {
    const std::optional<Widened> wider = widened(known->text, seen->text);
    if (wider && wider->changes == 0) continue;  // only its place differs
    const bool both_read = known->weight == Weight::error && seen->weight == Weight::error;
    if (!wider && both_read && !bridged(known->text, seen->text)) continue;
    if (evidence.failing_runs < (wider ? runs_for_a_near_miss : runs_for_any_difference)) worth = true;
    if (wider && evidence.failing_runs < runs_for_a_time && has_time(seen->text) &&
        !evidence.closed_doubts.contains(hash_of(*seen))) {
      evidence.open_doubts.insert(hash_of(*seen));
      worth = true;
    }
  }
  return worth;
}

Comparison compare_tests(FailureEvidence& evidence, const Symptoms& run, Sources sources) {
  std::map<std::string_view, const Clue*> by_name;
  for (const Clue& seen : run.tests) by_name[seen.test] = &seen;
  Comparison comparison;
  std::vector<Mismatch> mismatches;
  for (const Clue& known : evidence.tests) {
    const auto seen = by_name.find(known.test);
    if (!is_evidence(known) || seen == by_name.end()) continue;
    if (is_instance(known, *seen->second, sources)) {
      comparison.tests.push_back(known.test);
    } else {
      mismatches.emplace_back(&known, seen->second);
    }
  }
  if (!comparison.tests.empty()) {
    comparison.likeness = Likeness::same;
  } else if (is_worth_a_run(evidence, mismatches)) {
    comparison.likeness = Likeness::needs_run;
  }
  return comparison;
}

Likeness likeness_of_lines(FailureEvidence& evidence, const Symptoms& run, Sources sources) {
  const LineComparison lines = compare_lines(evidence, run, sources);
  if (lines.same) return Likeness::same;
  std::vector<Mismatch> mismatches;
  for (const Clue* known : lines.missing) {
    for (const Clue* seen : lines.novel) mismatches.emplace_back(known, seen);
  }
  // The run may lack nothing but a line that the failing side prints only at times.
  const auto is_as_grave = [&](const Clue& known) {
    const bool is_missing = std::ranges::find(lines.missing, &known) != lines.missing.end();
    return is_evidence(known) && !is_missing && known.weight >= lines.missing.back()->weight;
  };
  const bool is_part =
      lines.novel.empty() && !lines.missing.empty() && std::ranges::any_of(evidence.lines, is_as_grave);
  const bool worth =
      is_worth_a_run(evidence, mismatches) || (is_part && evidence.failing_runs < runs_for_any_difference);
  return worth ? Likeness::needs_run : Likeness::other;
}

// What a comparison depends on most, to tell whether a passing run has changed it.
auto essence_of(const FailureEvidence& evidence) {
  const Clues keys = key_lines(evidence);
  return std::tuple(keys, std::ranges::count_if(evidence.lines, is_evidence),
                    std::ranges::count_if(evidence.tests, is_evidence),
                    keys.empty() ? evidence.passing.always.size() : 0);
}

}  // namespace
}  // namespace failures

bool KnownFailure::learn_failing(const sandbox::Outcome& outcome, Phase phase) {
  failures::Symptoms run = failures::symptoms_of(outcome, phase);
  evidence_.closed_doubts.merge(evidence_.open_doubts);
  evidence_.open_doubts.clear();
  read_outputs_.clear();
  if (evidence_.failing_runs++ > 0) {
    if (!failures::ends_alike(evidence_, run.ending)) return false;
    return failures::needs_no_output(evidence_) || failures::learn_variation(evidence_, run);
  }
  evidence_.ending = run.ending;
  evidence_.tests = std::move(run.tests);
  if (!failures::ends_unannounced(run.ending)) {
    evidence_.lines = std::move(run.lines);
    evidence_.failing_output = std::move(run.hashes);
  }
  for (std::vector<Clue>* clues : {&evidence_.lines, &evidence_.tests}) {
    for (Clue& clue : *clues) clue.harmless = evidence_.passing.ever.contains(failures::hash_of(clue));
  }
  return true;
}

bool KnownFailure::learn_passing(const sandbox::Outcome& outcome) {
  if (is_known() && failures::needs_no_output(evidence_)) return false;
  if (!read_outputs_.insert(std::hash<std::string>()(outcome.out + '\0' + outcome.err)).second) return false;
  const failures::Symptoms run = failures::symptoms_of(outcome, Phase::script);
  const auto before = failures::essence_of(evidence_);
  PassingOutput& passing = evidence_.passing;
  if (passing.runs++ == 0) passing.always = run.hashes;
  std::erase_if(passing.always, [&](std::uint32_t hash) { return !run.hashes.contains(hash); });
  if (passing.ever.size() < failures::most_passing_hashes) {
    passing.ever.insert(run.hashes.begin(), run.hashes.end());
    passing.ever.insert(run.outlines.begin(), run.outlines.end());
  }
  for (Clue& known : evidence_.lines) {
    known.harmless =
        known.harmless || run.hashes.contains(failures::hash_of(known)) ||
        std::ranges::any_of(run.lines, [&](const Clue& seen) { return failures::fits(known.text, seen.text); });
  }
  for (Clue& known : evidence_.tests) known.harmless = known.harmless || run.hashes.contains(failures::hash_of(known));
  return is_known() && failures::essence_of(evidence_) != before;
}

Comparison KnownFailure::compare(const sandbox::Outcome& outcome, Phase phase, Sources sources) {
  if (outcome.kind == sandbox::Kind::error) return {};
  if (!is_known()) return {Likeness::needs_run};
  if (!failures::ends_alike(evidence_, failures::ending_of(outcome, phase))) return {};
  if (failures::needs_no_output(evidence_)) return {Likeness::same};
  const failures::Symptoms run = failures::symptoms_of(outcome, phase);
  if (failures::has_tests(evidence_)) return failures::compare_tests(evidence_, run, sources);
  return {failures::likeness_of_lines(evidence_, run, sources)};
}

Strings KnownFailure::tests() const {
  Strings names;
  if (failures::needs_no_output(evidence_)) return names;
  for (const Clue& test : evidence_.tests) {
    if (failures::is_evidence(test)) names.push_back(test.test);
  }
  return names;
}

Failure KnownFailure::describe(const sandbox::Outcome& outcome, Phase phase) const {
  return failures::description_of(outcome, phase, evidence_.passing);
}

}  // namespace reprobox
