#include "runner/diagnose/jobs/replay.hpp"

#include "runner/diagnose/bisect/signature.hpp"
#include "runner/diagnose/evidence/backtrace.hpp"

namespace reprobox::investigate {

std::optional<Replay> compare_outcomes(const Record& again, const Record& first) {
  if (!first.outcome || !again.outcome) return std::nullopt;
  const sandbox::Outcome& then = *first.outcome;
  const sandbox::Outcome& now = *again.outcome;
  Replay replay{first.id, false, outcome_words(then), host_differences(again.host, first.host)};
  const Signature recorded = signature_of(then);
  const bool same_signature = recorded == signature_of(now);
  if (!same_signature && replay.recorded != outcome_words(now)) return replay;
  // `expect` may describe a failure whose last words vary.
  const bool both_expected = again.as_expected == true && first.as_expected == true;
  if (!same_signature && !both_expected && !contains(recorded.last_line, "<redacted>")) {
    replay.recorded += " with another message";
  } else if (!evidence::same_crash(then.frames, now.frames)) {
    replay.recorded += " in another place";
  } else {
    replay.matches = true;
  }
  return replay;
}

}  // namespace reprobox::investigate
