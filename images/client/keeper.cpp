#include "images/client/keeper.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <charconv>
#include <cstdlib>
#include <ctime>

#include "sandbox/base/error.hpp"

namespace reprobox::images {
namespace {

constexpr int report_descriptor = 3;

void report(int descriptor, int number) {
  if (TEMP_FAILURE_RETRY(::write(descriptor, &number, sizeof number)) < 0) return;  // reprobox has gone
}

[[noreturn]] void fail_with_errno(int descriptor) {
  report(descriptor, errno);
  ::_exit(EXIT_FAILURE);
}

bool tie_to(pid_t parent, int signal) {
  return ::setsid() >= 0 && ::prctl(PR_SET_PDEATHSIG, signal) == 0 && ::getppid() == parent;
}

// Leaves the streams and the reports open, as 0 to 3. Any other descriptor might hold a lock on the store.
void arrange_descriptors(const ClientStart& start) {
  std::array<int, 4> kept{start.streams[0], start.streams[1], start.streams[2], start.reports};
  for (int& descriptor : kept) {
    descriptor = ::fcntl(descriptor, F_DUPFD, report_descriptor + 1);
    if (descriptor < 0) fail_with_errno(start.reports);
  }
  for (int number = 0; number <= report_descriptor; ++number) ::dup2(kept[number], number);
  ::closefrom(report_descriptor + 1);
  ::fcntl(report_descriptor, F_SETFD, FD_CLOEXEC);
}

[[noreturn]] void become_client(const ClientStart& start, pid_t keeper, int errors) {
  ::umask(022);
  if (!tie_to(keeper, start.signal_if_orphaned)) fail_with_errno(errors);
  if (start.folder != nullptr && ::chdir(start.folder) != 0) fail_with_errno(errors);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) ::signal(number, SIG_DFL);
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  ::execve(start.program, start.arguments, start.variables);
  fail_with_errno(errors);
}

pid_t start_client(const ClientStart& start) {
  std::array<int, 2> errors{};
  const pid_t keeper = ::getpid();
  const pid_t client = ::pipe2(errors.data(), O_CLOEXEC) == 0 ? ::fork() : -1;
  if (client < 0) fail_with_errno(report_descriptor);
  if (client == 0) become_client(start, keeper, errors[1]);
  for (const int descriptor : {0, 1, 2, errors[1]}) ::close(descriptor);
  int error = 0;
  if (::read(errors[0], &error, sizeof error) < 0) error = errno;
  report(report_descriptor, error);
  return client;
}

// Leaves the client a zombie, so that its id still names its group.
int relay_signals_until_end(pid_t client, const sigset_t& signals) {
  while (true) {
    siginfo_t ended{};
    ::waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT);
    if (ended.si_pid == client) return ended.si_code == CLD_EXITED ? ended.si_status : -ended.si_status;
    if (ended.si_pid != 0) {
      ::waitpid(ended.si_pid, nullptr, 0);
    } else if (const int number = ::sigwaitinfo(&signals, nullptr); number > 0 && number != SIGCHLD) {
      ::killpg(client, number == keeper_kill_signal ? SIGKILL : number);
    }
  }
}

// False if there was none to signal.
bool signal_children(int number) {
  std::array<char, 4096> list;
  const int file = ::open("/proc/thread-self/children", O_RDONLY);
  const ssize_t size = ::read(file, list.data(), list.size());
  ::close(file);
  bool signalled = false;
  pid_t id = 0;
  for (const char* at = list.data(); at < list.data() + size; ++at) {
    at = std::from_chars(at, list.data() + size, id).ptr;
    // /proc may count in another namespace, so the kernel is asked whether this id is our child's.
    siginfo_t unused{};
    const bool is_ours = id > 0 && ::waitid(P_PID, id, &unused, WEXITED | WNOHANG | WNOWAIT) == 0;
    signalled |= is_ours && ::kill(id, number) == 0;
  }
  return signalled;
}

// Helpers that left the client's group, as daemons do, may have something to undo elsewhere and get a moment for it.
// As each ends, its own children fall to us in turn.
void end_daemons() {
  if (!signal_children(SIGTERM)) return;
  constexpr timespec pause{.tv_nsec = 10'000'000};
  for (int pauses = 0; pauses < 200 && ::waitpid(-1, nullptr, WNOHANG) >= 0; ++pauses) ::nanosleep(&pause, nullptr);
  while (signal_children(SIGKILL)) ::waitpid(-1, nullptr, 0);
}

[[noreturn]] void keep_client(const ClientStart& start, pid_t parent, const sigset_t& signals) {
  arrange_descriptors(start);
  ::prctl(PR_SET_NAME, "client-keeper");  // so that killing every "reprobox" leaves it to do its job
  ::signal(SIGCHLD, SIG_DFL);
  const int if_orphaned = start.signal_if_orphaned == SIGKILL ? keeper_kill_signal : start.signal_if_orphaned;
  if (!tie_to(parent, if_orphaned)) ::_exit(EXIT_FAILURE);
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t client = start_client(start);
  const int status = relay_signals_until_end(client, signals);
  ::killpg(client, SIGKILL);
  while (::waitpid(-client, nullptr, 0) > 0) {
  }
  end_daemons();
  report(report_descriptor, status);
  ::_exit(EXIT_SUCCESS);
}

}  // namespace

pid_t start_keeper(const ClientStart& start) {
  // The keeper takes signals only by asking for them, and must never run one of reprobox's handlers.
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t parent = ::getpid();
  const pid_t keeper = ::fork();
  if (keeper == 0) keep_client(start, parent, all);
  const int error = errno;
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (keeper < 0) throw_errno(fmt::format("start {}", start.program), error);
  return keeper;
}

}  // namespace reprobox::images
