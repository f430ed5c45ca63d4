#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "fixture.hpp"
#include "sandbox/base/interrupt.hpp"
#include "sandbox/confine/mounts.hpp"

namespace reprobox::sandbox {
namespace {

std::vector<pid_t> own_children() {
  std::vector<pid_t> children;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc")) {
    const std::optional<std::uint64_t> pid = parse_number(entry.path().filename().native());
    siginfo_t state{};
    if (pid && ::waitid(P_PID, *pid, &state, WEXITED | WNOHANG | WNOWAIT) == 0) {
      children.push_back(static_cast<pid_t>(*pid));
    }
  }
  return children;
}

// The scripts leave a daemon that holds a named pipe open, so the pipe tells whether it lives.
class Lifetime : public Sandbox, public testing::WithParamInterface<Mode> {
 protected:
  Lifetime() {
    spec.mode = GetParam();
    spec.folder = folder("shared");
    spec.mounts = {{spec.folder, spec.folder, true}};
    check(::mkfifo((spec.folder + "/pipe").c_str(), 0600), "make a pipe");
    pipe_ = open_file(spec.folder + "/pipe", O_RDONLY | O_NONBLOCK);
  }

  Outcome leave_daemon_and(const std::string& rest) {
    return run("exec 3>pipe; (setsid sh -c 'trap \"\" TERM HUP; sleep 60 & echo >&3; wait' &); exec 3>&-; " + rest);
  }

  bool pipe_shows(short event) const {
    pollfd wait{pipe_.get(), POLLIN, 0};
    ::poll(&wait, 1, 0);
    return (wait.revents & event) != 0;
  }
  bool daemon_starts() const {
    return eventually([this] { return pipe_shows(POLLIN); });
  }
  bool daemon_is_gone() const { return pipe_shows(POLLHUP); }

 private:
  Fd pipe_;
};

std::string name_of_mode(const testing::TestParamInfo<Mode>& test) {
  return Strings{"sandbox", "throw_away", "in_place"}[test.index];
}

INSTANTIATE_TEST_SUITE_P(, Lifetime, testing::Values(Mode::sandbox, Mode::throw_away, Mode::in_place), name_of_mode);

TEST_P(Lifetime, NoZombieIsLeftWhereProcess1DoesNotReap) {
  Child child([&] {
    check(::prctl(PR_SET_CHILD_SUBREAPER, 1), "stand in for process 1");
    spec.command = {"sh", "-c", "sleep 60 &"};
    for (const int trials : {0, 1, 4}) {
      Launcher own;
      own.prepare(spec);
      for (int trial = 0; trial < trials; ++trial) require_started(own.run(spec));
    }
    return own_children().size();
  });
  EXPECT_EQ(child.result(), 0);
}

TEST_P(Lifetime, NothingOutlivesATrial) {
  EXPECT_EQ(leave_daemon_and("sleep 0.2").kind, Kind::pass);
  EXPECT_TRUE(daemon_is_gone());
}

TEST_P(Lifetime, NothingOutlivesATimeout) {
  spec.timeout = Seconds(1);
  EXPECT_EQ(leave_daemon_and("sleep 60").kind, Kind::timeout);
  EXPECT_TRUE(daemon_is_gone());
}

TEST_P(Lifetime, NothingOutlivesCtrlC) {
  Child child([&] {
    interrupt::catch_signals();
    return tests::error_of([&] { leave_daemon_and("sleep 30; touch finished"); }).fault() == Fault::interrupt;
  });
  ASSERT_TRUE(daemon_starts());
  child.signal(SIGINT);
  EXPECT_EQ(child.result(), true);
  EXPECT_TRUE(daemon_is_gone());
  EXPECT_FALSE(fs::exists(spec.folder + "/finished"));
}

TEST_P(Lifetime, NothingOutlivesASigkill) {
  const Child child([&] { return leave_daemon_and("sleep 60"); });
  ASSERT_TRUE(daemon_starts());
  child.signal(SIGKILL);
  EXPECT_TRUE(eventually([this] { return daemon_is_gone(); }));
}

TEST_F(Sandbox, ALauncherThatIsKilledTakesItsSandboxesAlongAndIsReplaced) {
  output("true");
  const std::vector<pid_t> launchers = own_children();
  ASSERT_EQ(launchers.size(), 1);
  spec.mounts = {{folder("shared"), "/work", true}};
  const std::jthread killer([&] {
    if (eventually([&] { return fs::exists(folder("shared") / "started"); })) ::kill(launchers[0], SIGKILL);
  });
  EXPECT_THAT(run("touch started; sleep 5").error, HasSubstr("killed from outside"));
  EXPECT_EQ(output("echo again"), "again\n");
}

TEST_F(Sandbox, ASandboxBuiltAheadIsNotUsedOnceTheHostsMountsChange) {
  Child child([&] {
    enter_own_namespaces();
    for (int trial = 0; trial < 3; ++trial) run("sleep 0.05");
    mount_memory(folder("new"), mebibyte, 0755);
    write_file(folder("new") / "file", "seen");
    spec.layers.push_back(folder("new"));
    return run("cat /file").out;
  });
  EXPECT_EQ(child.result(), "seen");
}

TEST_F(Sandbox, ARootBuiltAheadRunsTheRightCommandOnTheRightFiles) {
  write_file(folder("layer") / "file", "old");
  spec.layers.push_back(folder("layer"));
  spec.placements = {{Placement::Kind::text, "/placed", "a"}};
  for (int trial = 0; trial < 5; ++trial) {
    spec.variables = {"PATH=/bin", fmt::format("TRIAL={}", trial)};
    EXPECT_EQ(output("cat /file /placed; echo $TRIAL; rm /file /placed; sleep 0.02"), fmt::format("olda{}\n", trial));
  }
  fs::rename(folder("layer"), scratch.path() / "damaged");
  write_file(folder("layer") / "file", "new");
  for (int trial = 0; trial < 3; ++trial) EXPECT_EQ(output("cat /file /placed"), "newa");
  spec.placements[0].source = "b";
  EXPECT_EQ(output("cat /file /placed"), "newb");
}

TEST_F(Sandbox, ManyTrialsLeakNothing) {
  spec.command = {"busybox", "true"};
  const auto footprint_after = [&](int trials) {
    for (int trial = 0; trial < trials; ++trial) EXPECT_EQ(launcher.run(spec).kind, Kind::pass);
    return std::pair(std::distance(fs::directory_iterator("/proc/self/fd"), {}), read_file("/proc/self/mountinfo"));
  };
  const auto early = footprint_after(5);
  EXPECT_EQ(footprint_after(tests::slow_tests_wanted() ? 5000 : 200), early);
  const fs::path launcher_descriptors = fmt::format("/proc/{}/fd", own_children().at(0));
  EXPECT_LE(std::distance(fs::directory_iterator(launcher_descriptors), {}), 5);
}

}  // namespace
}  // namespace reprobox::sandbox
