#include "runner/diagnose/jobs/replay.hpp"

#include "runner/model/ending.hpp"
#include "runner/secrets/secrets.hpp"
#include "runner/trial/evidence/backtrace.hpp"
#include "runner/trial/failure/failure.hpp"
#include "runner/trial/failure/known_failure.hpp"

namespace reprobox::jobs {
namespace {

// The recorded side cannot be run again to see what varies in its output, so errors that differ only in a time, an
// address or a random name count as one.
bool says_the_same(const sandbox::Outcome& then, const sandbox::Outcome& now) {
  if (then.kind == sandbox::Kind::pass || then.exit == 0) return true;
  KnownFailure known;
  known.learn_failing(then);
  if (known.compare(now).likeness == Likeness::same) return true;
  const Failure recorded = read_failure(then);
  return contains(recorded.summary, redacted) || group_failures({recorded, read_failure(now)}).size() == 1;
}

}  // namespace

std::optional<Replay> compare_outcomes(const Record& again, const Record& first) {
  if (!first.outcome || !again.outcome) return std::nullopt;
  const sandbox::Outcome& then = *first.outcome;
  const sandbox::Outcome& now = *again.outcome;
  Replay replay{first.id, false, outcome_words(then, first.failure), host_differences(again.host, first.host)};
  if (uses_machine(again.manifest) && uses_machine(first.manifest)) replay.host_differences.clear();
  if (std::tie(then.kind, then.signal, then.exit) != std::tie(now.kind, now.signal, now.exit)) return replay;
  // `expect` may describe a failure whose words vary.
  const bool both_expected = again.as_expected == true && first.as_expected == true;
  if (then.kind == sandbox::Kind::fail && !both_expected && !says_the_same(then, now)) {
    replay.recorded += " with another message";
  } else if (!evidence::same_crash(then.frames, now.frames)) {
    replay.recorded += " in another place";
  } else {
    replay.matches = true;
  }
  return replay;
}

}  // namespace reprobox::jobs
