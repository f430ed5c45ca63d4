#include "sandbox/launch/serve.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "sandbox/base/error.hpp"
#include "sandbox/confine/syscalls.hpp"
#include "sandbox/init/init.hpp"
#include "sandbox/init/reaper.hpp"
#include "sandbox/launch/guest_agent.hpp"
#include "sandbox/launch/launcher.hpp"

namespace reprobox::sandbox {
namespace {

// Reprobox has hung up on them too, so they are ending. One that is stuck, as on a lost file server, is killed.
void outlast_inits() {
  constexpr unsigned patience_in_seconds = 2;
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) {};
  ::sigaction(SIGALRM, &action, nullptr);
  ::alarm(patience_in_seconds);
  if (::wait(nullptr) < 0 && errno == ECHILD) return;  // with SIGCHLD ignored it waits for them all
  std::signal(SIGCHLD, SIG_DFL);
  kill_descendants();
}

[[noreturn]] void serve(bool confined) {
  std::signal(SIGCHLD, SIG_IGN);  // the kernel reaps the inits
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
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
  outlast_inits();
  ::_exit(0);
}

}  // namespace

void serve_if_launcher(int argc, char** argv) {
  if (argc == 2 && argv[0] == launcher_name) serve(argv[1] == confined_word);
  if (argc == 2 && argv[1] == guest_agent_word) be_guest_agent();
}

}  // namespace reprobox::sandbox
