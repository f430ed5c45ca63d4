#include "runner/diagnose/bisect/reproduction.hpp"

#include "runner/diagnose/bisect/notebook.hpp"
#include "runner/diagnose/bisect/space.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox {
namespace {

// Jobs stand idle at the end of a batch, so each gets many turns: a second's worth, and more unless that would overrun
// --max-time. The first batch is short, as it may show that nothing can be built.
std::size_t batch_size(const Lab& lab) {
  const auto per_second =
      static_cast<std::size_t>(static_cast<double>(lab.count()) / std::max(lab.elapsed().count(), 1e-3));
  const std::size_t many_turns = std::clamp<std::size_t>(1024 / lab.width(), 4, 32);  // their output is held in memory
  const std::size_t fewest_turns = lab.count() == 0 || lab.has_time_limit() ? 1 : many_turns;
  return lab.width() * std::clamp<std::size_t>(per_second / lab.width(), fewest_turns, 128);
}

// A side that fails with default settings, given a minimal set of the entries of `own` with which it exits 0.
std::optional<Trial> with_what_it_needs(Lab& lab, const Trial& good, const Environment& own) {
  Strings ids;
  for (const auto& [id, value] : own) {
    if (!good.environment.contains(id)) ids.push_back(id);
  }
  if (ids.empty()) return std::nullopt;
  const auto trial_of = [&](const search::Mix& mix) {
    Trial trial = good;
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (mix[i]) take_entry(ids[i], own, trial.environment);
    }
    return trial;
  };
  // The search shrinks what it calls a failure, which here is an exit status of 0.
  using search::Verdict;
  const search::Problem problem{
      .priors = std::vector<double>(ids.size(), 1), .known = {{search::Mix(ids.size()), Verdict::pass}}, .tries = 1};
  const search::Shrunk least =
      search::shrink_failure(problem, [&](std::span<const search::Probe> probes, const search::Progress&) {
        const std::optional<TrialResult> result = lab.run(trial_of(probes[0].mix));
        if (!result) return std::vector<Verdict>();
        return std::vector{result->outcome.kind == sandbox::Kind::pass ? Verdict::fail : Verdict::pass};
      });
  return least.minimal ? std::optional(trial_of(search::applied(problem, least.deltas))) : std::nullopt;
}

}  // namespace

Reproduction::Reproduction(Examiner& examiner, Record& record)
    : examiner_(examiner), record_(record), trial_(own_trial(record.manifest, record.lock)) {}

Tally Reproduction::repeat(std::size_t count) {
  Lab& lab = examiner_.lab();
  while (runs_ < count) {
    if (run_batch(std::min(count - runs_, batch_size(lab)), count) == 0) break;
  }
  add_evidence_once();
  return {runs_, runs_ - passes_};
}

void Reproduction::seek_failure(std::optional<std::size_t> tries) {
  // 100 runs miss a failure of 3% once in twenty searches. A slow script, or one that fails otherwise, gets fewer.
  constexpr std::size_t most = 100;
  constexpr std::size_t fewest = 5;
  const auto had_its_chance = [&] {
    if (tries) return runs_ >= *tries;
    return runs_ >= most || (runs_ >= fewest && (passes_ == 0 || examiner_.lab().elapsed() > Seconds(60)));
  };
  while (!has_failed() && !had_its_chance()) {
    if (runs_ > 0) progress::status(fmt::format("No failure in {} so far", counted(runs_, "run")));
    if (run_batch(runs_ == 0 ? 1 : examiner_.lab().width()) == 0) break;
  }
  add_evidence_once();
}

void Reproduction::resume(const Record& earlier) {
  record_.outcome = earlier.outcome;
  record_.as_expected = earlier.as_expected;
  has_evidence_ = earlier.bisect->lessons.value("traced", false);
  runs_ = earlier.bisect->bad_side.runs;
  passes_ = runs_ - earlier.bisect->bad_side.failures;
}

void Reproduction::learn_right_stdout() {
  const Trial good = good_trial(record_.manifest, record_.lock);
  reference_run_ = examiner_.learn_right_stdout(good);
  if (reference_run_) require_built(reference_run_->result.outcome);
  if (lacks_right_stdout() && !record_.manifest.baseline) {
    if (const std::optional<Trial> least = with_what_it_needs(examiner_.lab(), good, trial_.environment)) {
      examiner_.learn_right_stdout(*least);
    }
  }
  if (lacks_right_stdout() && !examiner_.lab().stopped()) {
    progress::warn("the good side does not pass, so there is no right stdout to compare with");
  }
}

std::size_t Reproduction::run_batch(std::size_t count, std::size_t total) {
  if (record_.manifest.expect.stdout_differs && !examiner_.lessons().good_stdout && !reference_run_) {
    learn_right_stdout();
  }
  const std::size_t before = runs_;
  std::size_t failed = runs_ - passes_;
  std::vector<TrialResult> results;
  try {
    examiner_.lab().run_each(std::vector<Trial>(count, trial_), [&](std::size_t, TrialResult result) {
      if (!examiner_.passes(trial_, result.outcome)) ++failed;
      results.push_back(std::move(result));
      if (total > 1) progress::status(fmt::format("{} of {} runs; {} failed", before + results.size(), total, failed));
    });
  } catch (const Error&) {
    note_all(std::move(results));
    throw;
  }
  note_all(std::move(results));
  return runs_ - before;
}

void Reproduction::note_all(std::vector<TrialResult> results) {
  for (TrialResult& result : results) {
    std::optional<Finding> finding = examiner_.finding_of(trial_, std::move(result));
    if (!finding) return;
    note(std::move(*finding));
  }
}

void Reproduction::note(Finding finding) {
  constexpr std::size_t most_kept = 1000;
  require_built(finding.result.outcome);
  ++runs_;
  const bool passed = finding.verdict == search::Verdict::pass;
  const bool is_the_failure = finding.verdict == search::Verdict::fail;
  if (passed) ++passes_;
  if (record_.repeat) record_.repeat = {runs_, runs_ - passes_};
  const bool holds_a_failure = record_.outcome && record_.outcome->kind != sandbox::Kind::pass;
  const bool is_first =
      !record_.outcome || (!passed && !holds_a_failure) || (is_the_failure && record_.as_expected == false);
  if (own_runs_.size() < most_kept || is_first) own_runs_.push_back(logged("", "", finding));
  if (!is_first) return;
  record_.outcome = std::move(finding.result.outcome);
  has_evidence_ = false;
  if (!passed && record_.manifest.expect != Expect()) record_.as_expected = is_the_failure;
}

void Reproduction::add_evidence_once() {
  if (!record_.outcome || record_.outcome->kind == sandbox::Kind::pass || has_evidence_) return;
  const std::size_t trials_before = examiner_.lab().count();
  traced_alike_ = examiner_.add_evidence(trial_, *record_.outcome);
  has_evidence_ = examiner_.lab().count() > trials_before;
}

}  // namespace reprobox
