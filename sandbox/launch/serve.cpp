#include "sandbox/launch/serve.hpp"

#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>

#include "sandbox/base/error.hpp"
#include "sandbox/confine/syscalls.hpp"
#include "sandbox/init/init.hpp"
#include "sandbox/launch/launcher.hpp"

namespace reprobox::sandbox {
namespace {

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

}  // namespace reprobox::sandbox
