#include <sched.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <future>

#include "fixture.hpp"
#include "sandbox/confine/mounts.hpp"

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
  EXPECT_THAT(outcome.missing, testing::UnorderedElementsAre(testing::Field(&Missing::setting, Setting::nofile),
                                                             testing::Field(&Missing::setting, Setting::cpus)));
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

// Asks the kernel, and not the code under test.
bool host_gives_a_control_group(const std::string& controller, const std::string& setting) {
  for (const std::string& line : split(read_file("/proc/self/cgroup"), "\n")) {
    const fs::path own = fs::path(line.substr(line.rfind(':') + 1)).relative_path();
    const fs::path top = "/sys/fs/cgroup";
    if (!line.starts_with("0::") && !contains(line, controller)) continue;
    const fs::path group = (line.starts_with("0::") ? top / own.parent_path() : top / controller / own) /
                           fmt::format("test-{}", ::getpid());
    if (!fs::exists(group.parent_path() / "cgroup.procs") || ::mkdir(group.c_str(), 0700) < 0) continue;
    const bool has_it = fs::exists(group / (controller + ".max")) || fs::exists(group / setting);
    ::rmdir(group.c_str());
    if (has_it) return true;
  }
  return false;
}

bool host_limits_memory() { return host_gives_a_control_group("memory", "memory.limit_in_bytes"); }

auto names(Setting setting) { return Contains(testing::Field(&Missing::setting, setting)); }

TEST_F(Sandbox, ProcessesAreLimited) {
  struct stat kernels_file {};
  check(::stat("/proc/version", &kernels_file), "see who owns /proc");
  const bool exempt = kernels_file.st_uid == ::geteuid() && !host_gives_a_control_group("pids", "pids.max");
  const Outcome usual = run("attempt children 4600");
  if (exempt && usual.out == "ok\n") {
    EXPECT_THAT(usual.missing, names(Setting::processes));
  } else {
    EXPECT_EQ(usual.out, "EAGAIN\n");
  }
  spec.limits.processes = 20;
  EXPECT_EQ(attempt("children 15"), "ok");
  const Outcome few = run("attempt children 25");
  EXPECT_EQ(few.out, exempt ? "ok\n" : "EAGAIN\n");
  EXPECT_EQ(testing::Value(few.missing, names(Setting::processes)), exempt);
}

TEST_F(Sandbox, MemoryIsLimitedOrSaidNotToBe) {
  spec.limits.memory = 32 * mebibyte;
  const Outcome outcome = run("attempt memory 8; exec attempt memory 64");
  if (host_limits_memory()) {
    EXPECT_EQ(std::tuple(outcome.out, outcome.signal), std::tuple("ok\n", "SIGKILL"));
    EXPECT_THAT(outcome.missing, Not(names(Setting::memory)));
  } else {
    EXPECT_EQ(outcome.out, "ok\nok\n");
    EXPECT_THAT(outcome.missing, names(Setting::memory));
  }
  EXPECT_EQ(output("cat /proc/self/oom_score_adj"), "1000\n");
}

TEST_F(Sandbox, WrittenFilesDoNotCountAsMemory) {
  if (!host_limits_memory()) GTEST_SKIP() << "this host gives us no control group for memory";
  const fs::path disk = tests::lasting_home() / fmt::format("writes-{}", ::getpid());
  Launcher on_disk([&] { return TemporaryFolder(disk); });
  spec.limits.memory = 40 * mebibyte;
  spec.command = {"sh", "-ec", "head -c 60000000 /dev/zero >a; head -c 60000000 /dev/zero >/tmp/b"};
  const Outcome outcome = on_disk.run(spec);
  EXPECT_EQ(outcome.kind, Kind::pass) << outcome.error << outcome.err;
  EXPECT_TRUE(fs::is_empty(disk));
  remove_tree(disk);
}

TEST_F(Sandbox, LimitsWithoutASettingArePinnedOrListed) {
  const auto with_host_limit = [&](rlim_t soft, std::optional<rlim_t> hard) -> Outcome {
    return Child([&] {
             for (const int resource : {RLIMIT_MEMLOCK, RLIMIT_MSGQUEUE, RLIMIT_SIGPENDING, RLIMIT_RTTIME}) {
               rlimit limit{};
               ::getrlimit(resource, &limit);
               limit = {soft, hard.value_or(limit.rlim_max)};
               check(::setrlimit(resource, &limit), "lower a limit");
             }
             return run("cat /proc/self/limits");
           })
        .result();
  };
  EXPECT_EQ(with_host_limit(100, {}).out, with_host_limit(200, {}).out);
  EXPECT_THAT(sentences(with_host_limit(100, 100).missing),
              testing::IsSupersetOf({HasSubstr("locked memory is 100"), HasSubstr("message queues is 100"),
                                     HasSubstr("pending signals is 100"), HasSubstr("microseconds is 100")}));
}

TEST_F(Sandbox, ConcurrentTrialsGetDisjointCpus) {
  cpu_set_t allowed;
  check(::sched_getaffinity(0, sizeof allowed, &allowed), "count the CPUs");
  if (CPU_COUNT(&allowed) == 1) GTEST_SKIP() << "this host has one CPU";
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

}  // namespace
}  // namespace reprobox::sandbox
