#include "sandbox/launch/server.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "sandbox/base/error.hpp"
#include "sandbox/confine/syscalls.hpp"
#include "sandbox/init/init.hpp"
#include "sandbox/launch/launcher.hpp"

namespace reprobox::sandbox {
namespace {

constexpr std::string_view launcher_name = "reprobox-launcher";
constexpr std::string_view confined_word = "confined";
constexpr int order_descriptor = 3;

// Boost.Process starts outside tools, but cannot ask for a session and default signals in one posix_spawn.
pid_t spawn_launcher(int socket, bool confined) {
  posix_spawn_file_actions_t files{};
  ::posix_spawn_file_actions_init(&files);
  ::posix_spawn_file_actions_adddup2(&files, socket, order_descriptor);
  for (int number = 0; number < 3; ++number) ::posix_spawn_file_actions_addopen(&files, number, "/dev/null", O_RDWR, 0);
  ::posix_spawn_file_actions_addclosefrom_np(&files, order_descriptor + 1);

  posix_spawnattr_t attributes{};
  ::posix_spawnattr_init(&attributes);
  sigset_t signals{};
  ::posix_spawnattr_setsigmask(&attributes, &signals);
  std::memset(&signals, 0xff, sizeof signals);  // sigfillset leaves out two, which posix_spawn would then ignore
  ::posix_spawnattr_setsigdefault(&attributes, &signals);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  std::string name(launcher_name);
  std::string kind(confined ? confined_word : "unconfined");
  const std::array<char*, 3> arguments{name.data(), kind.data(), nullptr};
  const std::array<char*, 1> variables{};
  pid_t pid = -1;
  const int error = ::posix_spawn(&pid, "/proc/self/exe", &files, &attributes, arguments.data(), variables.data());
  ::posix_spawn_file_actions_destroy(&files);
  ::posix_spawnattr_destroy(&attributes);
  if (error != 0) throw_errno("start the launcher from /proc/self/exe", error);
  return pid;
}

[[noreturn]] void serve(bool confined) {
  std::signal(SIGCHLD, SIG_IGN);  // the kernel reaps the inits
  ::prctl(PR_SET_NAME, "reprobox");
  std::optional<Channel> orders(std::in_place, Fd(order_descriptor));
  bool filtered = false;
  while (std::optional<Message> order = orders->receive()) {
    const Channel channel(std::move(order->descriptors.at(0)));
    try {
      if (confined && !filtered) {
        forbid_dangerous_calls();
        filtered = true;
      }
      Namespaces namespaces;
      if ((confined ? namespaces.fork() : check(::fork(), "start a process")) != 0) continue;
      orders.reset();
      be_init(channel, order->body, namespaces);
    } catch (const Error& error) {
      channel.send(outcome_of_error(error));
    }
  }
  ::_exit(0);
}

}  // namespace

void serve_if_launcher(int argc, char** argv) {
  if (argc == 2 && argv[0] == launcher_name) serve(argv[1] == confined_word);
}

Server::Server(bool confined) {
  auto [ours, theirs] = Channel::make_pair();
  pid_ = spawn_launcher(theirs.descriptor(), confined);
  channel_ = std::move(ours);
}

Server::~Server() {
  ::kill(pid_, SIGKILL);
  TEMP_FAILURE_RETRY(::waitpid(pid_, nullptr, 0));
}

std::optional<Channel> Server::order(const Blank& blank) const {
  auto [ours, theirs] = Channel::make_pair();
  if (!channel_.send(blank, {theirs.descriptor()})) return std::nullopt;
  return std::move(ours);
}

}  // namespace reprobox::sandbox
