#include "fixture.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "images/client/client.hpp"
#include "sandbox/base/fd.hpp"
#include "sandbox/trace/follow.hpp"

namespace reprobox::tests {

void TracingTest::build(const std::string& name, const std::string& source, const std::string& flags) const {
  write_file(at(name), source);
  std::string command =
      fmt::format("cd {} && {} -w -D_GNU_SOURCE", shell_word(at("")), name.ends_with(".cpp") ? "g++" : "gcc");
  for (const char* header : {"dlfcn", "fcntl", "pthread", "setjmp", "signal", "stdio", "stdlib", "unistd"}) {
    command += fmt::format(" -include {}.h", header);
  }
  const images::Reply compiler = images::call({{"sh", "-c", fmt::format("{} {} {}", command, name, flags)}});
  ASSERT_EQ(compiler.status, 0) << compiler.err;
}

sandbox::Outcome TracingTest::watch(const std::string& script, sandbox::Watch how) const {
  // follow() reaps every child and remembers things about its own process, so it gets a process to itself.
  const pid_t supervisor = check(::fork(), "fork");
  if (supervisor != 0) {
    ::waitpid(supervisor, nullptr, 0);
    const sandbox::Outcome outcome = Json::parse(read_file(at(".outcome")));
    fs::remove(at(".outcome"));
    return outcome;
  }
  before_following_();
  Pipe gate = make_pipe();
  const pid_t first = ::fork();
  if (first == 0) {
    gate.write.reset();
    char none = 0;
    read_some(gate.read.get(), &none, 1);
    const rlimit no_core{};
    ::setrlimit(RLIMIT_CORE, &no_core);
    fs::current_path(at(""));
    if (filtered_) sandbox::prepare_to_be_followed(how);
    ::execl("/bin/sh", "sh", "-c", ("exec 2>/dev/null; " + script).c_str(), nullptr);
    ::_exit(127);
  }
  sandbox::Outcome outcome;
  const int status = sandbox::follow(
      first, how, [&](bool) { gate.write.reset(); }, outcome);
  if (WIFEXITED(status)) outcome.exit = WEXITSTATUS(status);
  write_file(at(".outcome"), json_text(outcome));
  ::_exit(0);
}

sandbox::Activity TracingTest::activity_of(const std::string& script) const {
  return watch(script, sandbox::Watch::activity).activity.value();
}

Strings functions_of(const sandbox::Outcome& outcome) {
  Strings names;
  for (const sandbox::Frame& frame : outcome.frames) names.push_back(frame.function);
  return names;
}

}  // namespace reprobox::tests
