// What a judge has learnt, as the record's key `lessons`.
#include "runner/trial/judge/judge.hpp"
#include "sandbox/base/json_keys.hpp"

namespace reprobox {

REPROBOX_JSON_KEYS(Crash) {
  keys.required("signal", value.signal);
  keys.required("process", value.process);
  keys.required("frames", value.frames);
}

// A search of the first release has no evidence, and its failing side is run once more to gather that.
REPROBOX_JSON_KEYS(Reference) {
  keys.added("evidence", value.evidence);
  keys.optional("crash", value.crash);
  keys.optional("traced", value.was_traced);
  keys.optional("traces_failures", value.traces_failures);
  keys.optional("good_stdout", value.right_stdout);
  keys.optional("slowest_pass", value.slowest_pass);
  keys.optional("chosen_tests", value.chosen_tests);
  keys.optional("needs_all_tests", value.needs_all_tests);
}

}  // namespace reprobox
