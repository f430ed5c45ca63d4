#include "sandbox/init/init.hpp"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "sandbox/base/error.hpp"
#include "sandbox/confine/capabilities.hpp"
#include "sandbox/confine/root.hpp"
#include "sandbox/confine/throw_away.hpp"
#include "sandbox/emulate/binfmt.hpp"
#include "sandbox/init/command.hpp"
#include "sandbox/init/job.hpp"
#include "sandbox/init/reaper.hpp"
#include "sandbox/init/streams.hpp"
#include "sandbox/trace/follow.hpp"
#include "sandbox/trace/surroundings.hpp"

namespace reprobox::sandbox {
namespace {

// `outcome.signal` may already name the crash of a later process, which counts only if the first one then failed.
void judge(int status, Outcome& outcome) {
  if (WIFSIGNALED(status)) {
    outcome.kind = Kind::crash;
    outcome.signal = signal_name(WTERMSIG(status));
    return;
  }
  outcome.exit = WEXITSTATUS(status);
  outcome.kind = outcome.exit == 0 ? Kind::pass : outcome.signal ? Kind::crash : Kind::fail;
  if (outcome.kind == Kind::crash) return;
  outcome.signal.reset();
  outcome.process.clear();
  outcome.frames.clear();
}

void announce_start(const Channel& channel, std::array<Fd, 3> ends, bool confined) {
  std::vector<int> descriptors{ends[0].get(), ends[1].get(), ends[2].get()};
  const Fd handle(confined ? static_cast<int>(check(::syscall(SYS_pidfd_open, ::getpid(), 0), "open a pidfd")) : -1);
  if (handle) descriptors.push_back(handle.get());
  channel.send(nullptr, descriptors);
}

void run_command(const Channel& channel, const Job& job, const std::vector<Fd>& cgroups, Outcome& outcome) {
  const Spec& spec = job.spec;
  Streams streams = make_streams(job);
  announce_start(channel, std::move(streams.outer), spec.mode == Mode::sandbox);
  if (spec.command.empty()) return judge(0, outcome);

  Command command(job, std::move(streams.inner), cgroups, outcome.missing);
  kill_on_hangup(channel.descriptor(), command.pid());
  const Stopwatch stopwatch;
  int status = 0;
  if (spec.watch == Watch::none && !needs_tracer(spec.system)) {
    command.release(false);
    const Reaped reaped = reap_until(command.pid());
    status = reaped.status;
    outcome.failed_alone = reaped.failed_alone;
  } else {
    // The tracer parses strangers' programs, so it keeps no more than it needs.
    if (spec.mode == Mode::sandbox && !spec.keep_writes_in) drop_capabilities({CAP_SYS_PTRACE, CAP_DAC_READ_SEARCH});
    status = follow(
        command.pid(), spec.watch, [&](bool is_traced) { command.release(is_traced); }, outcome, spec.system);
  }
  outcome.duration = stopwatch.elapsed();
  kill_descendants();
  command.finish(outcome.missing);
  judge(status, outcome);
}

Message await_message(const Channel& channel) {
  std::optional<Message> message = channel.receive();
  if (!message) ::_exit(0);  // we were a spare, and are not needed
  return std::move(*message);
}

Outcome serve_job(const Channel& channel, const Blank& blank, const Namespaces& namespaces) {
  std::optional<Root> root;
  if (blank.confined) {
    check(::prctl(PR_SET_PDEATHSIG, SIGKILL), "tie the sandbox to its launcher");
    namespaces.finish(blank);
    root.emplace(blank);
    // The command has our uid. This keeps it out of our memory and descriptors.
    check(::prctl(PR_SET_DUMPABLE, 0), "protect the init");
  } else {
    check(::prctl(PR_SET_CHILD_SUBREAPER, 1), "become a subreaper");
  }
  Message message = await_message(channel);
  Job job = message.body;
  Outcome outcome;
  if (job.emulation) start_emulation(*job.emulation, job.spec, outcome.missing);
  if (root) root->enter(job.spec, job.scratch, outcome.missing);
  if (job.emulation) let_shells_set_limits(*job.emulation, job.spec, outcome.missing);
  if (job.spec.mode == Mode::throw_away && !job.in_copy) enter_throw_away_root(job.spec, job.scratch, outcome.missing);
  if (job.ahead) {
    message = await_message(channel);
    job = message.body;
  }
  run_command(channel, job, message.descriptors, outcome);
  if (root && job.spec.keep_writes_in) root->tidy();
  if (job.in_copy) remove_tree(job.scratch);  // here, in case reprobox has been killed
  return outcome;
}

}  // namespace

void be_init(const Channel& channel, const Blank& blank, const Namespaces& namespaces) {
  // Process 1 is deaf only to the signals that it has no handler for, and a sanitizer installs some.
  for (const int number : {SIGCHLD, SIGSEGV, SIGBUS, SIGFPE}) std::signal(number, SIG_DFL);
  try {
    channel.send(serve_job(channel, blank, namespaces));
  } catch (const std::exception& error) {
    channel.send(outcome_of_error(error));
    kill_descendants();
  }
  ::_exit(0);
}

Outcome outcome_of_error(const std::exception& error) {
  const auto* ours = dynamic_cast<const Error*>(&error);
  std::string remedy = ours != nullptr ? ours->remedy() : "";
  if (remedy.empty() && (ours == nullptr || ours->fault() == Fault::machine)) {
    remedy = "`reprobox doctor` tries each part of the sandbox on this machine.";
  }
  return {.kind = Kind::error,
          .error = error.what(),
          .remedy = remedy,
          .unsupported = dynamic_cast<const Unsupported*>(&error) != nullptr};
}

}  // namespace reprobox::sandbox
