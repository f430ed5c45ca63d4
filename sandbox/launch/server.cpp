#include "sandbox/launch/server.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "sandbox/base/error.hpp"
#include "sandbox/launch/serve.hpp"

namespace reprobox::sandbox {
namespace {

// In a session of its own, with default signals and no variable or descriptor of ours.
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

}  // namespace

Server::Server(bool confined) {
  auto [ours, theirs] = Channel::make_pair();
  pid_ = spawn_launcher(theirs.descriptor(), confined);
  channel_ = std::move(ours);
}

// Killing the launcher would leave its inits to process 1, which in a container may never reap them.
Server::~Server() {
  ::shutdown(channel_.descriptor(), SHUT_RDWR);
  TEMP_FAILURE_RETRY(::waitpid(pid_, nullptr, 0));
}

std::optional<Channel> Server::order(const Blank& blank) const {
  auto [ours, theirs] = Channel::make_pair();
  if (!channel_.send(blank, {theirs.descriptor()})) return std::nullopt;
  return std::move(ours);
}

}  // namespace reprobox::sandbox
