// Each side of the shared record is run and compared with what the record says of it. If they differ, the side is also
// run as it was, since the machine or chance may be to blame and not the hiding.
#include "runner/cli/replay_check.hpp"

#include <algorithm>
#include <tuple>

#include "runner/trial/executor/local_executor.hpp"
#include "runner/trial/executor/spec_maker.hpp"
#include "runner/trial/failure/failure.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox::cli {
namespace {

using sandbox::Outcome;

constexpr std::size_t usual_check_rounds = 2;
constexpr std::size_t flaky_check_rounds = 50;

bool fails_at_times(const Record& record) {
  return (record.bisect && record.bisect->flaky) || (record.repeat && record.repeat->failures < record.repeat->runs);
}

class ReplayChecker {
 public:
  ReplayChecker(Resources& resources, const Record& original, const Record& shared, const Redactor& redactor)
      : original_(original),
        shared_(shared),
        redactor_(redactor),
        executor_(make_local_executor(resources.builder(), {original.manifest}, 1)) {}

  ReplayCheck check() {
    ReplayCheck own = check_side(own_trial, original_.outcome, "the script");
    const bool has_good_side = original_.manifest.baseline || (original_.bisect && !original_.bisect->causes.empty());
    const bool is_pinned =
        shared_.lock->baseline || good_side(shared_.manifest).request == shared_.manifest.own.request;
    if (own.reproduces != true || !has_good_side || !is_pinned) return own;
    const std::string own_stdout = last_.out_sha256;
    ReplayCheck good = check_side(good_trial, Outcome{.kind = sandbox::Kind::pass, .exit = 0}, "the good side");
    if (good.reproduces != true) return good;
    if (original_.manifest.expect.stdout_differs && last_.out_sha256 == own_stdout)
      return broken("both sides print the same");
    own.sentences.push_back(good.sentences.at(0));
    return own;
  }

 private:
  using TrialOf = Trial (*)(const Manifest&, const std::optional<images::Lock>&);

  static ReplayCheck broken(const std::string& what) {
    return {false,
            {fmt::format("This bundle does not reproduce: with the secrets hidden, {}.", what),
             "If a hidden value or file is no secret, pack again with --keep-secret NAME or --keep-secret FILE. "
             "Otherwise put a made-up one into the manifest, or have the reader pass --env NAME=VALUE."}};
  }

  Outcome run(TrialOf trial_of, const Record& record) {
    const Trial trial = trial_of(record.manifest, record.lock);
    Outcome outcome;
    executor_->run({&trial, 1}, [&](std::size_t, TrialResult result) { outcome = std::move(result.outcome); });
    return outcome;
  }

  Failure hidden_failure(Outcome outcome) const {
    for (std::string* text : {&outcome.out, &outcome.err})
      *text = with_replacements(*text, redactor_.replacements(*text, Syntax::output));
    return read_failure(outcome);
  }

  bool ends_alike(const Outcome& before, const Outcome& after) const {
    if (std::tie(before.kind, before.signal, before.exit) != std::tie(after.kind, after.signal, after.exit))
      return false;
    if (before.kind != sandbox::Kind::fail) return true;
    const Failure then = hidden_failure(before);
    const Failure now = hidden_failure(after);
    // The error may quote a weak password, which is hidden only where it is set.
    const std::size_t marker = now.summary.find(redacted);
    return group_failures({then, now}).size() == 1 ||
           (marker != std::string::npos && then.summary.starts_with(now.summary.substr(0, marker)));
  }

  std::string ending_of(const Outcome& outcome) const {
    if (outcome.kind == sandbox::Kind::pass) return "passes";
    const std::string status = outcome_words(outcome);
    const std::string summary = printable_line(hidden_failure(outcome).summary, 160);
    const bool said_something = !trim(outcome.out + outcome.err).empty() && !contains(summary, status);
    return said_something ? fmt::format("ends with {} ({})", status, summary) : "ends with " + status;
  }

  ReplayCheck check_side(TrialOf trial_of, const std::optional<Outcome>& recorded, std::string_view subject) {
    // A side that should fail is not matched by passing, as a rare failure often does.
    const bool must_fail = recorded && recorded->kind != sandbox::Kind::pass;
    const std::size_t rounds = fails_at_times(original_) ? flaky_check_rounds : usual_check_rounds;
    std::vector<Outcome> unhidden;
    for (std::size_t round = 0; round < rounds; ++round) {
      last_ = run(trial_of, shared_);
      const auto is_like_last = [&](const Outcome& before) { return ends_alike(before, last_); };
      if (!recorded || !is_like_last(*recorded)) {
        if (Outcome again = run(trial_of, original_); !must_fail || again.kind != sandbox::Kind::pass)
          unhidden.push_back(std::move(again));
        if (std::ranges::none_of(unhidden, is_like_last)) continue;
      }
      return {true, {fmt::format("With the secrets hidden, {} still {}.", subject, ending_of(last_))}};
    }
    if (unhidden.empty()) return {{}, {"Not checked: the failure did not show again, even with nothing hidden."}};
    return broken(fmt::format("{} {}, where otherwise it {}", subject, ending_of(last_), ending_of(unhidden.back())));
  }

  const Record& original_;
  const Record& shared_;
  const Redactor& redactor_;
  std::unique_ptr<Executor> executor_;
  Outcome last_;  // of the shared record
};

}  // namespace

ReplayCheck check_replay(Resources& resources, const Record& original, const Record& shared, const Redactor& redactor) {
  if (original.manifest.own == shared.manifest.own && original.manifest.baseline == shared.manifest.baseline)
    return {{}, {"No run was needed, as hiding changed nothing that runs."}};
  if (!shared.lock) return {{}, {"Not checked: the packages could not be resolved."}};
  try {
    require_grants(original.manifest, resources.builder().context().grants);
    progress::note("Running it with its secrets hidden, to check that it still reproduces (--no-check skips this).");
    return ReplayChecker(resources, original, shared, redactor).check();
  } catch (const Error& error) {
    if (error.fault() == Fault::interrupt) throw;
    return {{}, {"Not checked: " + first_line(error.what()), error.remedy()}};
  }
}

}  // namespace reprobox::cli
