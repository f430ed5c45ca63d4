#include <sys/personality.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <csignal>
#include <future>

#include "fixture.hpp"
#include "sandbox/confine/mounts.hpp"
#include "sandbox/confine/syscall_names.hpp"

namespace reprobox::sandbox {
namespace {

TEST_F(Sandbox, SetsResourceLimits) {
  EXPECT_EQ(output("ulimit -s; ulimit -n; ulimit -v; ulimit -n 1025"), "8192\n1024\nunlimited\n");
  spec.limits = {.stack = mebibyte, .nofile = 64, .address_space = 300 * mebibyte, .file_size = 1024};
  EXPECT_EQ(output("ulimit -s; ulimit -n; ulimit -Hn; ulimit -v"), "1024\n64\n64\n307200\n");
  EXPECT_EQ(attempt("memory 400"), "ENOMEM");
  EXPECT_EQ(run("exec head -c 2000 /dev/zero >big").signal, "SIGXFSZ");
}

TEST_F(Sandbox, AScriptCanAskForCoreFiles) {
  rlimit host{};
  check(::getrlimit(RLIMIT_CORE, &host), "read the core limit");
  if (host.rlim_max != RLIM_INFINITY) GTEST_SKIP() << "this host has a hard limit on core files";
  EXPECT_EQ(output("ulimit -c; ulimit -c unlimited; ulimit -c"), "0\nunlimited\n");
}

TEST_F(Sandbox, TheUsersOwnSettingsDoNotLeakIn) {
  Child child([&] {
    const rlimit seconds{1000, RLIM_INFINITY};
    ::setrlimit(RLIMIT_CPU, &seconds);
    ::umask(077);
    std::signal(SIGPIPE, SIG_IGN);
    ::personality(ADDR_NO_RANDOMIZE);
    return run("ulimit -t; umask; cat /proc/self/personality; kill -PIPE $$");
  });
  const Outcome outcome = child.result();
  EXPECT_EQ(std::tuple(outcome.out, outcome.signal), std::tuple("unlimited\n0022\n00000000\n", "SIGPIPE"));
}

TEST_F(Sandbox, ALimitAboveTheHostsIsReported) {
  spec.limits.nofile = unlimited;
  spec.limits.cpus = 100'000;
  const Outcome outcome = run("true");
  EXPECT_EQ(outcome.kind, Kind::pass);
  EXPECT_THAT(sentences(outcome.missing),
              testing::UnorderedElementsAre(HasSubstr("nofile"), HasSubstr("instead of 100000")));
}

TEST_F(Sandbox, WhatATrialWritesIsCapped) {
  spec.limits.disk = 4 * mebibyte;
  spec.limits.shm = mebibyte;
  output("head -c 3000000 /dev/zero >/tmp/a; head -c 1000000 /dev/zero >/dev/shm/a");
  for (const char* place : {"/tmp", "/work", "/dev", "/dev/shm"}) {
    EXPECT_THAT(run(fmt::format("dd if=/dev/zero of={}/a bs=1M count=5", place)).err, HasSubstr("No space left"));
  }
  EXPECT_THAT(run("seq 6000 | xargs touch").err, HasSubstr("No space left"));
  spec.limits.shm = 0;
  EXPECT_EQ(run("head -c 100000 /dev/zero >/dev/shm/a").kind, Kind::fail);
}

TEST_F(Sandbox, ALayerMayPassThatCapButNotFillTheDisk) {
  Child child([&] {
    enter_own_namespaces();
    mount_memory(folder("disk"), 20 * mebibyte, 0755);
    spec.limits.disk = mebibyte;
    spec.timeout = Seconds(10);
    spec.keep_writes_in = folder("disk/small");
    const Outcome small = run("head -c 5000000 /dev/zero >a");
    spec.keep_writes_in = folder("disk/endless");
    return Json{kind_name(small.kind), run("cat /dev/zero >a || sleep 100").error};
  });
  const Json result = child.result();
  EXPECT_EQ(result[0], "pass");
  EXPECT_THAT(result[1].get<std::string>(), HasSubstr("no space left"));
}

TEST_F(Sandbox, ProcessesAreLimited) {
  if (!run("true").missing.empty()) GTEST_SKIP() << "this host cannot limit root's processes";
  EXPECT_EQ(attempt("children 4600"), "EAGAIN");
  spec.limits.processes = 20;
  if (!run("true").missing.empty()) GTEST_SKIP() << "this host gives root no control group for a small limit";
  EXPECT_EQ(attempt("children 15"), "ok");
  EXPECT_EQ(attempt("children 25"), "EAGAIN");
}

TEST_F(Sandbox, MemoryIsLimitedOrSaidNotToBe) {
  spec.limits.memory = 32 * mebibyte;
  const Outcome outcome = run("attempt memory 8; exec attempt memory 64");
  if (outcome.missing.empty()) {
    EXPECT_EQ(std::tuple(outcome.out, outcome.signal), std::tuple("ok\n", "SIGKILL"));
  } else {
    EXPECT_EQ(outcome.out, "ok\nok\n");
    EXPECT_THAT(sentences(outcome.missing), Contains(HasSubstr("Memory is not limited")));
  }
  EXPECT_EQ(output("cat /proc/self/oom_score_adj"), "1000\n");
}

TEST_F(Sandbox, ConcurrentTrialsGetDisjointCpus) {
  if (output("nproc") == "1\n") GTEST_SKIP() << "this host has one CPU";
  spec.limits.cpus = 1;
  spec.mounts = {{folder("meeting"), "/meeting", true}};
  const auto meet = [this](const std::string& me, const std::string& other) {
    return output(
        fmt::format("touch /meeting/{}; until test -e /meeting/{}; do sleep 0.01; done; nproc; "
                    "grep Cpus_allowed_list /proc/self/status",
                    me, other));
  };
  std::future<std::string> first = std::async(std::launch::async, meet, "a", "b");
  const std::string second = meet("b", "a");
  EXPECT_TRUE(second.starts_with("1\n"));
  EXPECT_NE(first.get(), second);
}

TEST_F(Sandbox, AppliesSystemSettings) {
  const std::string stack = "exec grep stack /proc/self/maps";
  EXPECT_NE(output(stack), output(stack));
  const std::string from_tmp = "cp /bin/attempt /tmp; /tmp/attempt nothing";
  output(from_tmp);
  spec.system = {.umask = 077, .uid = 1234, .aslr = false, .hostname = "other", .tmp_exec = false};
  EXPECT_EQ(output("touch made; stat -c '%a %u' made; id -u; hostname; grep -c other /etc/hosts"),
            "600 1234\n1234\nother\n1\n");
  EXPECT_EQ(output(stack), output(stack));
  EXPECT_EQ(run(from_tmp).exit, 126);
}

TEST_F(Sandbox, GivesATerminalOnRequestAndTheSameOutput) {
  const std::string script = "for n in 0 1 2; do test -t $n; done; : </dev/tty; seq 20000; echo error >&2";
  EXPECT_EQ(run(script).kind, Kind::fail);
  const std::string expected = output("seq 20000");
  spec.system.tty = true;
  const Outcome outcome = run(script);
  EXPECT_EQ(outcome.kind, Kind::pass);
  EXPECT_TRUE(outcome.out == expected);
  EXPECT_EQ(outcome.err, "error\n");
}

TEST_F(Sandbox, MakesChosenCallsFail) {
  const std::string clone3 = fmt::format("call {}", SYS_clone3);
  EXPECT_EQ(attempt(clone3), "EINVAL");
  // The sandbox itself needs the last two.
  spec.failing_syscalls = {{"clone3", "EPERM"}, {"sched_setaffinity", "enosys"}, {"capset", "1"}};
  spec.limits.cpus = 1;
  EXPECT_EQ(attempt(clone3), "EPERM");
  EXPECT_EQ(attempt(fmt::format("call {}", SYS_sched_setaffinity)), "ENOSYS");
  spec.failing_syscalls = {{"clone4", "EPERM"}};
  EXPECT_THAT(run("true").error, HasSubstr("no system call named 'clone4'"));
  spec.failing_syscalls = {{"clone3", "EWHAT"}};
  EXPECT_THAT(run("true").error, HasSubstr("no errno named 'EWHAT'"));
}

TEST(SyscallNames, EverySuggestionIsAccepted) {
  EXPECT_THAT(syscall_names(), AllOf(Contains("clone3"), testing::Each(testing::Truly(is_syscall_name))));
  EXPECT_EQ(errno_number("ENOTSUP"), EOPNOTSUPP);
  EXPECT_EQ(errno_number("0"), std::nullopt);
}

}  // namespace
}  // namespace reprobox::sandbox
