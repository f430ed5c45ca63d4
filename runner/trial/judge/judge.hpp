// Turns trials into verdicts: a pass, the failure that is being looked for, or something else.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "runner/model/bisection.hpp"
#include "runner/model/expect.hpp"
#include "runner/trial/executor/trial_runner.hpp"
#include "runner/trial/failure/known_failure.hpp"
#include "runner/trial/judge/criterion.hpp"

namespace reprobox {

struct JudgedTrial {
  Verdict verdict = Verdict::unresolved;
  TrialResult result;
  std::optional<Failure> failure;  // unless it passed or never ran
  bool cut_short = false;          // taken for a hang before its full timeout
  std::string measurement;         // how long it took beside the good side, if it was timed
};

// What only a traced run shows of a failure.
struct Crash {
  std::string signal;
  std::string process;
  std::vector<sandbox::Frame> frames;
};

// All that a judge has learnt. A record keeps it, so that a search can go on.
struct Reference {
  FailureEvidence evidence;
  std::optional<Crash> crash;
  bool was_traced = false;
  bool traces_failures = false;             // a failure counts only once a traced run has shown the same crash
  std::optional<std::string> right_stdout;  // its hash, under `differs: stdout`
  std::optional<Seconds> slowest_pass;
  Strings chosen_tests;          // unless empty, what a search runs in place of the whole suite
  bool needs_all_tests = false;  // none may be chosen
};

REPROBOX_DECLARE_JSON(Reference);

// The first failure that meets `expect` becomes the one to look for, so the failing side must be run first. Verdicts
// come from untraced runs, because tracing changes what some programs do.
class Judge {
 public:
  Judge(TrialRunner& runner, Expect expect, const Reference& reference = {});

  // A judge of the same script that has yet to see its failure, and one that minds only these tests.
  Judge for_another_failure() const;
  Judge for_tests(Strings tests) const;

  TrialRunner& runner() const { return *runner_; }
  Reference reference() const;
  bool knows_failure() const { return known_.is_known(); }
  const Criterion& criterion() const { return *criterion_; }
  // Whether a run that exits 0 can still be the failure.
  bool seeks_wrong_result() const { return expect_.compares() || expect_.exit == 0; }
  // For a reference that was learnt by an earlier command.
  void set_failing_side(Trial trial) { failing_side_ = std::move(trial); }

  // Fewer results than trials mean that the runner has stopped. Where the failure is a hang, `hurried` trials wait
  // less.
  std::vector<JudgedTrial> run(std::vector<Trial> trials, const std::vector<bool>& hurried = {});
  // The same for a trial that has run. Nothing if the verdict needs another run, and the runner refuses that.
  std::optional<JudgedTrial> judge(const Trial& trial, TrialResult result);
  // Whether that verdict will be a pass, as far as one run tells. It runs no trial, so it may be asked while others
  // run.
  bool passes(const TrialResult& result) const;
  // Runs the trial and, if it exits 0, makes it the one that the criterion compares others with.
  std::optional<JudgedTrial> learn_reference(const Trial& trial);

  // The runs of the failing side that were made to learn what varies in its output, since the last call.
  std::vector<JudgedTrial> take_extra_runs() { return std::exchange(extra_runs_, {}); }
  // Whether, since the last call, a passing run has shown some of the failing side's output to be harmless.
  bool take_revision() { return std::exchange(is_revised_, false); }
  // For a trial that was judged to fail before a revision.
  bool is_another_failure(const Trial& trial, const TrialResult& result);

  // Runs the failing side again, traced, and adds any crash to its outcome. False if no such run ended alike.
  bool trace_failing_side(const Trial& trial, sandbox::Outcome& outcome);
  // Whether a traced run failed, but not with the failing side's crash.
  bool shows_another_crash(const sandbox::Outcome& traced) const;
  bool knows_crash() const { return learnt_.crash.has_value(); }
  bool traces_failures() const { return learnt_.traces_failures; }
  // From now on each failure is traced too. False if that was so already.
  bool start_tracing_failures() { return !std::exchange(learnt_.traces_failures, true); }

  const Strings& chosen_tests() const { return learnt_.chosen_tests; }
  bool may_choose_tests() const { return !learnt_.needs_all_tests; }
  void choose_tests(Strings tests) { learnt_.chosen_tests = std::move(tests); }
  void insist_on_all_tests();

  Seconds slowest_pass() const { return learnt_.slowest_pass.value_or(Seconds()); }
  // How long a hurried trial may take.
  Seconds short_wait(Seconds timeout) const;

 private:
  JudgedTrial judge_time(const Trial& trial, TrialResult result);
  Verdict verdict_of(const Trial& trial, TrialResult& result);
  Verdict verdict_on_tests(const Trial& trial, const TrialResult& result);
  bool is_the_failure(const Trial& trial, const TrialResult& result);
  bool meets_expect(const sandbox::Outcome& outcome) const;
  bool has_expected_signal(const Trial& trial, const TrialResult& result);
  Comparison compare(const Trial& trial, const TrialResult& result);
  bool learn_from_another_run();
  std::optional<sandbox::Outcome> traced_alike(Trial trial, const sandbox::Outcome& outcome);

  TrialRunner* runner_;
  Expect expect_;
  std::shared_ptr<Criterion> criterion_;  // copies of a judge share its reference runs
  Reference learnt_;                      // but for what `known_` and `criterion_` hold
  KnownFailure known_;
  std::optional<Trial> failing_side_;
  Strings tests_;
  std::vector<JudgedTrial> extra_runs_;
  bool is_revised_ = false;
};

// The fault to throw for a side whose script could not start, if it could not.
void require_built(const TrialResult& result);

}  // namespace reprobox
