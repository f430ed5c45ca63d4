#include "runner/diagnose/bisect/examiner.hpp"

namespace reprobox {

using sandbox::Kind;
using sandbox::Outcome;
using search::Verdict;

REPROBOX_DEFINE_JSON(Lessons, failure, good_stdout, slowest_pass)

std::vector<Finding> Examiner::examine(std::vector<Trial> trials, const std::vector<bool>& hurried) {
  std::vector<bool> shortened(trials.size());
  for (std::size_t i = 0; i < hurried.size(); ++i) {
    const Seconds wait = hurried[i] ? short_wait(trials[i].timeout) : trials[i].timeout;
    shortened[i] = wait < std::exchange(trials[i].timeout, wait);
  }
  std::vector<Finding> findings;
  for (TrialResult& result : lab_.run(trials)) {
    const std::size_t i = findings.size();
    std::optional<Finding> finding = finding_of(trials[i], std::move(result));
    if (!finding) break;
    finding->cut_short = shortened[i] && finding->result.outcome.kind == Kind::timeout;
    findings.push_back(std::move(*finding));
  }
  return findings;
}

std::optional<Finding> Examiner::finding_of(const Trial& trial, TrialResult result) {
  const bool was_stopped = lab_.stopped().has_value();
  const Verdict verdict = judge(trial, result.outcome);
  if (lab_.stopped() && !was_stopped) return std::nullopt;
  return Finding{verdict, std::move(result)};
}

std::optional<Finding> Examiner::learn_right_stdout(const Trial& trial) {
  std::optional<TrialResult> result = lab_.run(trial);
  if (!result) return std::nullopt;
  const bool passed = result->outcome.kind == Kind::pass;
  if (passed) lessons_.good_stdout = result->outcome.out_sha256;
  return Finding{passed ? Verdict::pass : Verdict::unresolved, std::move(*result)};
}

bool Examiner::add_evidence(Trial trial, Outcome& outcome) {
  if (outcome.kind == Kind::timeout || outcome.kind == Kind::error || outcome.exit == 0) return false;
  // A flaky crash is worth a few more runs for its backtrace. A plain failure most likely has none to give.
  const int attempts = signature_of(outcome).kind == "crash" ? 20 : 1;
  const Seconds patience = std::max(Seconds(10), 2 * outcome.duration);
  trial.watch = sandbox::Watch::crashes;
  const Stopwatch clock;
  for (int attempt = 0; attempt < attempts && clock.elapsed() < patience; ++attempt) {
    const std::optional<TrialResult> result = lab_.run(trial);
    if (!result) break;
    const Outcome& traced = result->outcome;
    if (traced.exit != outcome.exit || (!outcome.exit && traced.signal != outcome.signal)) continue;
    if (traced.kind == Kind::crash) {
      outcome.kind = Kind::crash;
      outcome.exit.reset();
      outcome.signal = traced.signal;
      outcome.process = traced.process;
      outcome.frames = traced.frames;
    }
    return true;
  }
  return false;
}

Seconds Examiner::short_wait(Seconds timeout) const {
  if (!lessons_.failure || lessons_.failure->kind != "timeout" || !lessons_.slowest_pass) return timeout;
  return std::min(timeout, std::max(Seconds(2), 10 * *lessons_.slowest_pass));
}

bool Examiner::passes(const Trial& trial, const Outcome& outcome) {
  if (outcome.kind != Kind::pass) return false;
  const bool wrong_stdout = lessons_.good_stdout && lessons_.good_stdout != outcome.out_sha256;
  const bool wrong_result = expect_.stdout_differs ? wrong_stdout : expect_.exit == 0 && meets_expect(trial, outcome);
  return !wrong_result;
}

Verdict Examiner::judge(const Trial& trial, Outcome& outcome) {
  if (outcome.kind == Kind::error) return Verdict::unresolved;
  if (passes(trial, outcome)) {
    lessons_.slowest_pass = std::max(lessons_.slowest_pass.value_or(Seconds()), outcome.duration);
    return Verdict::pass;
  }
  if (outcome.kind == Kind::pass) outcome.kind = Kind::fail;
  if (!meets_expect(trial, outcome)) return Verdict::unresolved;
  const Signature signature = signature_of(outcome);
  if (!lessons_.failure) lessons_.failure = signature;
  const bool is_described = expect_.signal || expect_.exit || expect_.output;
  const bool same = is_described ? (signature.kind == "timeout") == (lessons_.failure->kind == "timeout")
                                 : signature == lessons_.failure;
  return same ? Verdict::fail : Verdict::unresolved;
}

bool Examiner::meets_expect(const Trial& trial, const Outcome& outcome) {
  if (expect_.timeout && expect_.timeout != (outcome.kind == Kind::timeout)) return false;
  if (expect_.exit && expect_.exit != outcome.exit) return false;
  if (expect_.stdout_differs && lessons_.good_stdout == outcome.out_sha256) return false;
  if (expect_.output && !expect_.output_matches(outcome.out) && !expect_.output_matches(outcome.err)) return false;
  return !expect_.signal || expect_.signal == signal_behind(trial, outcome);
}

// An exit status can hide a child's crash. One traced run tells, for all failures that look alike.
std::optional<std::string> Examiner::signal_behind(const Trial& trial, const Outcome& outcome) {
  const Signature signature = signature_of(outcome);
  if (signature.kind != "fail") return signature.signal;
  if (const auto known = hidden_signals_.find(signature); known != hidden_signals_.end()) return known->second;
  Outcome refined = outcome;
  if (add_evidence(trial, refined)) hidden_signals_[signature] = refined.signal;
  return refined.signal;
}

}  // namespace reprobox
