#include <future>
#include <random>

#include "fixture.hpp"
#include "sandbox/base/sha256.hpp"
#include "sandbox/launch/output.hpp"

namespace reprobox::sandbox {
namespace {

TEST_F(Sandbox, TellsPassFailAndCrashApart) {
  const Outcome passed = run("echo out; echo err >&2");
  EXPECT_EQ(std::tuple(passed.kind, passed.exit, passed.out, passed.err), std::tuple(Kind::pass, 0, "out\n", "err\n"));
  EXPECT_THAT(passed.missing, IsEmpty());
  const Outcome failed = run("exit 139");
  EXPECT_EQ(std::tuple(failed.kind, failed.exit, failed.signal), std::tuple(Kind::fail, 139, std::nullopt));
  const Outcome crashed = run("kill -SEGV $$");
  EXPECT_EQ(std::tuple(crashed.kind, crashed.exit, crashed.signal), std::tuple(Kind::crash, std::nullopt, "SIGSEGV"));
  EXPECT_EQ(run("kill -KILL $$").kind, Kind::crash);
}

TEST_F(Sandbox, AFailureIsAloneOnlyIfNoOtherProcessRan) {
  EXPECT_TRUE(run("exit 3").failed_alone);
  for (const char* script : {"exit 0", "kill -SEGV $$", "(kill -0 $$); exit 3", "sleep 9 & exit 3"})
    EXPECT_FALSE(run(script).failed_alone) << script;
}

TEST_F(Sandbox, ACrashBehindAShellIsSeenWhenWatched) {
  const std::string crash = "sh -c 'kill -ABRT $$'";
  EXPECT_EQ(run(crash + " || exit 1").kind, Kind::fail);
  for (const Watch watch : {Watch::crashes, Watch::activity}) {
    spec.watch = watch;
    const Outcome outcome = run(crash + " || exit 1");
    EXPECT_EQ(std::tuple(outcome.kind, outcome.exit, outcome.signal), std::tuple(Kind::crash, 1, "SIGABRT"));
    EXPECT_EQ(outcome.activity.has_value(), watch == Watch::activity);
    EXPECT_EQ(run(crash + " || true").signal, std::nullopt);
    EXPECT_EQ(run("sh -c 'kill -TERM $$' || exit 1").kind, Kind::fail);
  }
}

TEST_F(Sandbox, ACommandThatCannotRunFailsAsInAShell) {
  spec.command = {"no-such-program"};
  const Outcome outcome = launcher.run(spec);
  EXPECT_EQ(outcome.exit, 127);
  EXPECT_THAT(outcome.err, HasSubstr("no-such-program: No such file"));
  spec.command = {"/etc/hostname"};
  EXPECT_EQ(launcher.run(spec).exit, 126);
}

TEST_F(Sandbox, ATimeoutKeepsTheOutputAndTheActivity) {
  spec.timeout = Seconds(1);
  spec.watch = Watch::activity;
  const Outcome outcome = run("trap '' TERM; read name </etc/hostname; echo $name; kill -STOP $$");
  EXPECT_EQ(std::tuple(outcome.kind, outcome.signal, outcome.out),
            std::tuple(Kind::timeout, std::nullopt, "reprobox\n"));
  ASSERT_TRUE(outcome.activity);
  EXPECT_THAT(outcome.activity->used, Contains("/etc/hostname"));
}

TEST_F(Sandbox, AFloodIsCutAndStillTimesOut) {
  spec.timeout = Seconds(1);
  const Outcome outcome = run("echo first; yes");
  EXPECT_EQ(outcome.kind, Kind::timeout);
  EXPECT_TRUE(outcome.truncated);
  EXPECT_EQ(outcome.out.size(), 128 * kibibyte);
  EXPECT_TRUE(outcome.out.starts_with("first\ny\n"));
}

TEST_F(Sandbox, TheHashCoversAllOutputAndAnyBytesPassThrough) {
  const std::string bytes = std::string(300'000, '\xff') + std::string("\0end", 4);
  spec.placements = {{Placement::Kind::text, "/bytes", bytes}};
  spec.variables.emplace_back("ODD=\xfe\n");
  const Outcome outcome = run("cat /bytes; printf %s \"$ODD\" >&2");
  EXPECT_EQ(outcome.out_sha256, sha256(bytes));
  EXPECT_TRUE(outcome.out.ends_with(std::string("\xff\0end", 5)));
  EXPECT_EQ(outcome.err, "\xfe\n");
}

TEST(BoundedOutput, KeepsBothEndsHoweverTheStreamIsCut) {
  std::mt19937 random(1);
  constexpr std::size_t end = BoundedOutput::kept_at_each_end;
  for (const std::size_t size : {std::size_t{0}, end, 2 * end, 2 * end + 1, 5 * end + 3, 11 * end}) {
    std::string stream(size, '\0');
    std::generate(stream.begin(), stream.end(), [&] { return static_cast<char>(random()); });
    BoundedOutput output;
    for (std::size_t at = 0, step = 0; at < size; at += step) output.add(stream.substr(at, step = random() % end));
    EXPECT_EQ(output.truncated(), size > 2 * end);
    EXPECT_TRUE(output.text() == (size > 2 * end ? stream.substr(0, end) + stream.substr(size - end) : stream)) << size;
  }
}

TEST_F(Sandbox, ThreadsGetTheirOwnOutcomes) {
  std::vector<std::future<void>> threads(6);
  for (std::size_t thread = 0; thread < threads.size(); ++thread) {
    threads[thread] = std::async(std::launch::async, [this, thread] {
      for (std::size_t index = 0; index < 10; ++index) {
        EXPECT_EQ(run(fmt::format("mkdir /mine; exit {}", 10 * thread + index)).exit, 10 * thread + index);
      }
    });
  }
}

TEST_F(Sandbox, AnUnconfinedCommandRunsOnThisMachine) {
  spec.mode = Mode::in_place;
  spec.folder = folder("here");
  spec.variables.emplace_back("GIVEN=1");
  EXPECT_EQ(output("echo $GIVEN ${HOME-unset} >made; grep NoNewPrivs /proc/self/status"),
            "NoNewPrivs:\t" + std::string(contains(read_file("/proc/self/status"), "NoNewPrivs:\t1") ? "1\n" : "0\n"));
  EXPECT_EQ(read_file(folder("here") / "made"), "1 unset\n");
  spec.watch = Watch::crashes;
  EXPECT_EQ(run("sh -c 'kill -SEGV $$' || exit 1").signal, "SIGSEGV");
  spec.folder = scratch.path() / "missing";
  EXPECT_THAT(run("true").error, HasSubstr("cannot enter"));
}

}  // namespace
}  // namespace reprobox::sandbox
