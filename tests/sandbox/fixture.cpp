#include "fixture.hpp"

#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "sandbox/confine/entries.hpp"
#include "sandbox/confine/syscalls.hpp"

namespace reprobox::embedded {
std::string_view attempt_program();
}

namespace reprobox::sandbox {

Sandbox::Sandbox() {
  const fs::path root = folder("root");
  write_file(root / "bin/attempt", embedded::attempt_program(), 0755, Durability::cache);
  // Its shell finds the other commands in the same file.
  fs::copy_file("/bin/busybox", root / "bin/busybox");
  fs::create_symlink("busybox", root / "bin/sh");
  spec.layers = {root};
  spec.variables = {"PATH=/bin:/usr/bin"};
}

Outcome Sandbox::run(const std::string& script) {
  Spec with_script = spec;
  with_script.command = {"sh", "-ec", script};
  return launcher.run(with_script);
}

std::string Sandbox::output(const std::string& script) {
  const Outcome outcome = run(script);
  EXPECT_EQ(outcome.kind, Kind::pass) << script << "\n" << outcome.error << outcome.err;
  return outcome.out;
}

std::string Sandbox::attempt(const std::string& words) { return trim(output("attempt " + words)); }

fs::path Sandbox::folder(const std::string& name) const {
  fs::create_directories(scratch.path() / name);
  return scratch.path() / name;
}

Child::Child(const std::function<Json()>& work) : pid_(check(::fork(), "fork")) {
  if (pid_ != 0) {
    answer_.write.reset();
    return;
  }
  Json answer;
  try {
    answer = work();
  } catch (const std::exception& error) {
    answer = error.what();
  }
  write_all(answer_.write.get(), json_text(answer));
  ::_exit(0);
}

Child::~Child() {
  signal(SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

void Child::signal(int number) const { ::kill(pid_, number); }

Json Child::result() {
  std::string text;
  std::array<char, 4096> buffer{};
  while (const std::size_t count = read_some(answer_.read.get(), buffer.data(), buffer.size())) {
    text.append(buffer.data(), count);
  }
  return parse_json(text, "the child's answer");
}

void enter_own_namespaces() {
  const uid_t uid = ::geteuid();
  const gid_t gid = ::getegid();
  check(::unshare(CLONE_NEWUSER | CLONE_NEWNS), "make namespaces for the test");
  write_setting("/proc/self/setgroups", "deny");
  write_setting("/proc/self/uid_map", fmt::format("0 {} 1", uid));
  write_setting("/proc/self/gid_map", fmt::format("0 {} 1", gid));
  check(::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr), "make the test's mounts private");
}

void make_calls_fail(const std::map<std::string, std::string>& calls) {
  check(::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "give up new privileges");
  SpecFilter({.failing_syscalls = calls}).load();
}

}  // namespace reprobox::sandbox
