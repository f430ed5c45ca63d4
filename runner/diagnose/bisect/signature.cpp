#include "runner/diagnose/bisect/signature.hpp"

#include <csignal>
#include <cstring>

#include "runner/diagnose/evidence/last_words.hpp"

namespace reprobox {
namespace {

std::optional<std::string> crash_reported_by_shell(const sandbox::Outcome& outcome) {
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS}) {
    if (outcome.exit != 128 + signal) continue;
    // A script may have sent its stderr to stdout.
    const std::string& messages = outcome.err.empty() ? outcome.out : outcome.err;
    if (contains(last_lines(messages, 3), ::sigdescr_np(signal))) return sandbox::signal_name(signal);
  }
  return std::nullopt;
}

}  // namespace

REPROBOX_DEFINE_JSON(Signature, kind, signal, exit, last_line)

Signature signature_of(const sandbox::Outcome& outcome) {
  if (outcome.kind != sandbox::Kind::fail) return {sandbox::kind_name(outcome.kind), outcome.signal};
  if (const std::optional<std::string> signal = crash_reported_by_shell(outcome)) return {"crash", signal};
  const bool wrong_result = outcome.exit == 0;
  return {"fail", std::nullopt, outcome.exit,
          wrong_result ? "" : evidence::mask_numbers_and_paths(evidence::last_words(outcome))};
}

}  // namespace reprobox
