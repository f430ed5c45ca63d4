#include "sandbox/init/reaper.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "sandbox/base/error.hpp"
#include "sandbox/base/files.hpp"
#include "sandbox/base/text.hpp"
#include "sandbox/base/units.hpp"

namespace reprobox::sandbox {
namespace {

constexpr int only_look = WEXITED | WNOHANG | WNOWAIT | __WALL;

volatile std::sig_atomic_t watched_socket = -1;
volatile std::sig_atomic_t doomed_process = 0;

// The command can send this signal too, so it is only a reason to look.
void look_for_hangup(int /*signal*/) {
  const int saved = errno;
  pollfd socket{watched_socket, POLLRDHUP, 0};
  if (doomed_process > 0 && ::poll(&socket, 1, 0) > 0) ::kill(doomed_process, SIGKILL);
  errno = saved;
}

// Until we reap a child its pid cannot pass to another process, so this kills no stranger. Returns whether any is left
// that we may kill.
bool kill_children() {
  bool killed = false;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc")) {
    const std::optional<std::uint64_t> pid = parse_number(entry.path().filename().native());
    siginfo_t state{};
    if (!pid || ::waitid(P_PID, *pid, &state, only_look) < 0) continue;
    killed |= ::kill(static_cast<pid_t>(*pid), SIGKILL) == 0;
  }
  return killed;
}

// Of a child that has ended and is not reaped yet. Each child that it reaped has added page faults to its account,
// unless it ignores SIGCHLD. False where /proc cannot tell, as when it is another namespace's.
bool has_reaped_none(pid_t zombie) {
  // The fields of proc_pid_stat(5), counted from the one after the name.
  enum Field : std::size_t { parent = 1, faults_of_children = 8, ignored_signals = 30 };
  std::string stat;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", zombie)), stat, '\0');
  const Strings fields = split(stat.substr(stat.rfind(')') + 1));
  return fields.size() > ignored_signals && fields[0] == "Z" && fields[parent] == std::to_string(::getpid()) &&
         fields[faults_of_children] == "0" &&
         (parse_number(fields[ignored_signals]).value_or(~0ULL) & (1U << (SIGCHLD - 1))) == 0;
}

// Returns whether any child is left.
bool reap_the_dead() {
  pid_t reaped = 0;
  while ((reaped = ::waitpid(-1, nullptr, WNOHANG | __WALL)) > 0) continue;
  return reaped == 0;
}

}  // namespace

void kill_on_hangup(int socket, pid_t first) {
  watched_socket = socket;
  doomed_process = first;
  struct sigaction action {};
  action.sa_handler = look_for_hangup;
  action.sa_flags = SA_RESTART;
  check(::sigaction(SIGIO, &action, nullptr), "catch SIGIO");
  check(::fcntl(socket, F_SETOWN, ::getpid()), "watch reprobox");
  check(::fcntl(socket, F_SETFL, O_ASYNC), "watch reprobox");
  look_for_hangup(0);
}

Reaped reap_until(pid_t first) {
  for (bool saw_others = false;; saw_others = true) {
    siginfo_t ended{};
    check(TEMP_FAILURE_RETRY(::waitid(P_ALL, 0, &ended, WEXITED | WNOWAIT | __WALL)), "wait for the command");
    const bool failed = ended.si_pid == first && ended.si_code == CLD_EXITED && ended.si_status != 0;
    const bool reaped_none = failed && !saw_others && has_reaped_none(first);
    int status = 0;
    check(::waitpid(ended.si_pid, &status, __WALL), "wait for the command");
    // The children that it did not reap are ours by now.
    if (ended.si_pid == first) return {status, reaped_none && ::waitid(P_ALL, 0, &ended, only_look) < 0};
  }
}

void kill_descendants() {
  doomed_process = 0;
  // A subreaper inherits the children of each child that it kills.
  while (reap_the_dead()) {
    if (::getpid() == 1) {
      ::kill(-1, SIGKILL);
    } else if (!kill_children()) {
      return;
    }
    ::waitpid(-1, nullptr, __WALL);
  }
}

}  // namespace reprobox::sandbox
