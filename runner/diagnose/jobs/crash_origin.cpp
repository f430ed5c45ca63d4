#include "runner/diagnose/jobs/crash_origin.hpp"

#include <algorithm>

#include "images/client/client.hpp"
#include "images/mix/versions.hpp"
#include "images/pins/host_system.hpp"
#include "runner/trial/evidence/backtrace.hpp"
#include "runner/trial/evidence/memcheck.hpp"
#include "runner/trial/evidence/python_stack.hpp"
#include "runner/trial/executor/spec_maker.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox::jobs {
namespace {

constexpr std::string_view log_heading = "reprobox-memcheck-status ";

// Takes a time limit, Valgrind's path and the command. Each process logs to a file, since scripts redirect their
// streams. The logs are printed last, where a long stdout keeps them, and also if the command had to be killed.
constexpr std::string_view memcheck_script = R"sh(
limit=$1 valgrind=$2
shift 2
tool() { (PATH=/usr/bin:/bin; exec "$@"); }
logs=$(tool mktemp -d -t .memcheck.XXXXXX || tool mktemp -d /tmp/.memcheck.XXXXXX) || exit
/usr/bin/timeout --foreground -s KILL "$limit" "$valgrind" -q --command-line-only=yes --trace-children=yes --vgdb=no \
  --undef-value-errors=no --leak-check=no --num-callers=16 --keep-debuginfo=yes --log-file="$logs/%p" "$@"
printf '\nreprobox-memcheck-status %s\n' $?
for log in "$logs"/*; do
  [ -s "$log" ] || continue
  tool head -c 12000 "$log"
  echo
  tool grep -a -m2 -e 'Process terminating' -e 'algrind: ' "$log"
done | tool head -c 60000
tool rm -rf "$logs"
)sh";

Seconds memcheck_time(const Record& record) {
  const sandbox::Outcome& outcome = *record.outcome;
  if (outcome.kind == sandbox::Kind::timeout) return record.manifest.timeout;
  // Valgrind makes a program up to 50 times slower, and takes a second to start each one.
  return std::max({record.manifest.timeout, Seconds(120), 50 * outcome.duration});
}

Trial under_valgrind(const Record& record, images::Builder& builder) {
  Trial trial = own_trial(record.manifest, record.lock);
  if (trial.environment.contains("cpu") || (trial.pins && trial.pins->arch != sandbox::host_arch())) {
    throw Error(Fault::environment, "Valgrind cannot run on an emulated CPU");
  }
  std::string valgrind = "/usr/bin/valgrind";
  if (record.unconfined || images::is_host(trial.pins->os)) {
    valgrind = images::require_program("valgrind");
  } else {
    progress::status("Installing Valgrind");
    trial.pins = std::make_shared<images::Pins>(images::with_packages(builder, *trial.pins, "apt", {"valgrind"}));
  }
  const Seconds time = memcheck_time(record);
  Json command{"/bin/sh", "-c", memcheck_script, "sh", fmt::format("{:.1f}", time.count() + 0.1), valgrind};
  const Json script = trial.environment.at("script");
  if (script.is_array()) {
    command.insert(command.end(), script.begin(), script.end());
  } else {
    trial.environment[file_id(script_path)] = {{"text", script}, {"mode", "755"}};
    if (!value_text(script).starts_with("#!")) command.insert(command.end(), {"/bin/sh", "-e"});
    command.push_back(script_path);
  }
  trial.environment["script"] = command;
  // Python's own allocator carves its objects from large blocks, inside which Valgrind sees nothing.
  trial.environment["env:PYTHONMALLOC"] = "malloc";
  trial.timeout = time + Seconds(30);
  return trial;
}

// That Valgrind saw nothing is said only of a run that it followed to the end.
Strings first_invalid_access(const TrialResult& result, Seconds time) {
  const sandbox::Outcome& outcome = result.outcome;
  const auto give_up = [](const std::string& reason) { throw Error(Fault::environment, reason); };
  if (result.phase != Phase::script || outcome.kind == sandbox::Kind::error) give_up(outcome.error);
  const std::size_t heading = outcome.out.rfind(log_heading);
  if (heading == std::string::npos) give_up("the shell that starts Valgrind ended with " + outcome_words(outcome));
  const std::string logs = outcome.out.substr(heading + log_heading.size());
  const evidence::MemcheckLog log = evidence::read_memcheck_log(logs);
  if (!log.error.empty()) return log.error;
  for (const std::string& trouble : {log.trouble, evidence::read_memcheck_log(outcome.err).trouble}) {
    if (!trouble.empty()) give_up("Valgrind says: " + trouble);
  }
  if (contains(outcome.err, "ASan ")) give_up("a program built with AddressSanitizer does not run under Valgrind");
  if (outcome.duration >= time)
    give_up(fmt::format("it had found nothing when it was stopped after {} (--timeout)", format_duration(time)));
  const std::uint64_t status = parse_number(trim(first_line(logs))).value_or(0);
  if (status >= 125 && status <= 127) give_up("a program did not start: " + last_lines(outcome.err, 1));
  return {};
}

}  // namespace

// The variable is set for this run alone, because a handler for the signal could change a verdict.
void add_python_stack(Record& record, TrialRunner& runner) {
  const sandbox::Outcome& crash = *record.outcome;
  if (!evidence::is_python_crash(crash)) return;
  record.python_stack = evidence::read_python_stack(crash.err);
  if (!record.python_stack.empty()) return;
  Trial trial = own_trial(record.manifest, record.lock);
  trial.environment["env:PYTHONFAULTHANDLER"] = "1";
  trial.watch = sandbox::Watch::crashes;
  constexpr int most_attempts = 20;  // for a flaky crash
  const Stopwatch clock;
  for (int attempt = 0; attempt < most_attempts && clock.elapsed() < Seconds(10); ++attempt) {
    const std::optional<TrialResult> result = runner.run(trial);
    if (!result) return;
    const sandbox::Outcome& again = result->outcome;
    if (again.kind == sandbox::Kind::pass) continue;
    if (again.signal == crash.signal && evidence::same_crash(crash.frames, again.frames))
      record.python_stack = evidence::read_python_stack(again.err);
    return;
  }
}

void add_memcheck(Record& record, TrialRunner& runner, images::Builder& builder) {
  try {
    std::optional<TrialResult> result;
    if (!runner.stopped()) {
      const Trial trial = under_valgrind(record, builder);
      progress::status("Running it under Valgrind");
      result = runner.run(trial);
    }
    if (!result) throw Error(Fault::interrupt, runner.stopped().value_or("interrupted"));
    record.memcheck = first_invalid_access(*result, memcheck_time(record));
  } catch (const Error& error) {
    progress::warn(printable_line("--memcheck has no result: " + first_line(error.what()), 300));
  }
}

}  // namespace reprobox::jobs
