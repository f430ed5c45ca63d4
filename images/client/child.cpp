#include "images/client/child.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <vector>

#include "images/client/keeper.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::images {
namespace {

Strings variables_for(const Call& call) {
  Strings variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    const std::string name = text.substr(0, text.find('='));
    const bool steers_loader = name.starts_with("LD_") || name.starts_with("MALLOC_") || name == "GLIBC_TUNABLES";
    if (!steers_loader && !call.variables.contains(name)) variables.push_back(text);
  }
  for (const auto& [name, value] : call.variables) {
    if (value) variables.push_back(name + '=' + *value);
  }
  return variables;
}

std::vector<char*> pointers_to(Strings& texts) {
  std::vector<char*> pointers;
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

struct Child::State {
  Fd input;
  Pipe out = make_pipe();
  Pipe err = make_pipe();
  Pipe reports = make_pipe();
  pid_t keeper = -1;
  std::optional<int> status;

  State() = default;
  State(const State&) = delete;
  ~State() {
    if (keeper < 0) return;
    ::kill(keeper, keeper_kill_signal);
    TEMP_FAILURE_RETRY(::waitpid(keeper, nullptr, 0));
  }

  // Nothing if the keeper was killed.
  std::optional<int> next_report() const {
    int number = 0;
    const bool whole = TEMP_FAILURE_RETRY(::read(reports.read.get(), &number, sizeof number)) == sizeof number;
    return whole ? std::optional(number) : std::nullopt;
  }

  std::optional<int> look(int timeout_ms) {
    pollfd watched{.fd = reports.read.get(), .events = POLLIN};
    if (!status && check(TEMP_FAILURE_RETRY(::poll(&watched, 1, timeout_ms)), "wait for a client") > 0) {
      status = next_report().value_or(-SIGKILL);
    }
    return status;
  }
};

Child::Child(const Call& call, Fd input, int signal_if_orphaned) : state_(std::make_unique<State>()) {
  const fs::path program = require_program(call.command.at(0));
  if (!input) {
    // A socket, unlike a pipe, can be written to without the risk of SIGPIPE.
    std::array<int, 2> ends{};
    check(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "make a socket pair");
    state_->input.reset(ends[0]);
    input.reset(ends[1]);
  }
  Strings variables = variables_for(call);
  Strings arguments = call.command;
  arguments[0] = program;
  state_->keeper = start_keeper({.program = program.c_str(),
                                 .arguments = pointers_to(arguments).data(),
                                 .variables = pointers_to(variables).data(),
                                 .folder = call.folder ? call.folder->c_str() : nullptr,
                                 .streams = {input.get(), state_->out.write.get(), state_->err.write.get()},
                                 .reports = state_->reports.write.get(),
                                 .signal_if_orphaned = signal_if_orphaned});
  for (Pipe* pipe : {&state_->out, &state_->err, &state_->reports}) pipe->write.reset();
  if (const int error = state_->next_report().value_or(ECHILD)) throw_errno("start " + program.native(), error);
}

Child::~Child() = default;

bool Child::send(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::send(state_->input.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL));
    if (count < 0) return false;
    bytes.remove_prefix(count);
  }
  return true;
}

void Child::close_input() { state_->input.reset(); }
int Child::out() const { return state_->out.read.get(); }
int Child::err() const { return state_->err.read.get(); }
void Child::signal(int number) { ::kill(state_->keeper, number == SIGKILL ? keeper_kill_signal : number); }
std::optional<int> Child::status() { return state_->look(0); }
int Child::wait() { return *state_->look(-1); }

}  // namespace reprobox::images
