#include "images/client/child.hpp"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <boost/asio/io_context.hpp>
#include <boost/process/v2/process.hpp>
#include <csignal>
#include <mutex>

#include "sandbox/base/error.hpp"

namespace reprobox::images {
namespace {

namespace process = boost::process::v2;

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

// A Boost.Process initializer.
struct TiedToParent {
  std::array<int, 3> streams;
  const char* const* variables;
  const char* folder;  // null stays in ours, which under sudo may be one that we cannot enter again
  int signal_if_orphaned;
  pid_t parent = ::getpid();

  template <typename Launcher>
  process::error_code on_setup(Launcher& launcher, const process::filesystem::path&, const char* const*&) {
    launcher.env = variables;
    return {};
  }

  template <typename Launcher>
  process::error_code on_exec_setup(Launcher&, const process::filesystem::path&, const char* const*&) {
    ::umask(022);
    if (::setsid() < 0 || ::prctl(PR_SET_PDEATHSIG, signal_if_orphaned) != 0 || ::getppid() != parent)
      ::_exit(EXIT_FAILURE);
    for (int number = 0; number < 3; ++number) {
      if (::dup2(streams[number], number) < 0) ::_exit(EXIT_FAILURE);
    }
    if (folder != nullptr && ::chdir(folder) != 0) return {errno, boost::system::system_category()};
    return {};
  }

  // Boost would call exit(), which runs the parent's destructors and flushes its buffers.
  template <typename Launcher>
  void on_exec_error(Launcher&, const process::filesystem::path&, const char* const*&, const process::error_code&) {
    ::_exit(EXIT_FAILURE);
  }
};

}  // namespace

struct Child::State {
  Fd input;
  Pipe out = make_pipe();
  Pipe err = make_pipe();
  pid_t id = -1;
  std::optional<int> status;

  // Leaves the child a zombie, so that its id still names its group.
  std::optional<int> look(int flags) {
    siginfo_t info{};
    if (!status) check(TEMP_FAILURE_RETRY(::waitid(P_PID, id, &info, WEXITED | WNOWAIT | flags)), "wait for a client");
    if (info.si_pid != 0) status = info.si_code == CLD_EXITED ? info.si_status : -info.si_status;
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
  const Strings variables = variables_for(call);
  std::vector<const char*> pointers(variables.size() + 1);
  std::ranges::transform(variables, pointers.begin(), [](const std::string& entry) { return entry.c_str(); });
  const Strings arguments(call.command.begin() + 1, call.command.end());

  // Boost's own pipe for errors must not leak into a child that another thread starts.
  static std::mutex starting;
  const std::scoped_lock guard(starting);
  boost::asio::io_context context;
  process::error_code error;
  process::process started = process::default_process_launcher()(
      context.get_executor(), error, process::filesystem::path(program.native()), arguments,
      TiedToParent{{input.get(), state_->out.write.get(), state_->err.write.get()},
                   pointers.data(),
                   call.folder ? call.folder->c_str() : nullptr,
                   signal_if_orphaned});
  if (error) throw Error(Fault::machine, fmt::format("cannot start {}: {}", program.native(), error.message()));
  state_->id = started.id();
  started.detach();
  state_->out.write.reset();
  state_->err.write.reset();
}

Child::~Child() {
  signal(SIGKILL);
  TEMP_FAILURE_RETRY(::waitpid(state_->id, nullptr, 0));
}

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
void Child::signal(int number) { ::killpg(state_->id, number); }
std::optional<int> Child::status() { return state_->look(WNOHANG); }
int Child::wait() { return *state_->look(0); }

}  // namespace reprobox::images
