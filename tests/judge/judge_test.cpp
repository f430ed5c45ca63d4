#include "runner/trial/judge/trial_log.hpp"
#include "tests/support/support.hpp"

namespace reprobox {
namespace {

using sandbox::Kind;
using sandbox::Outcome;
using testing::ElementsAre;

Outcome exited(int status, const std::string& err = "") {
  return {.kind = status == 0 ? Kind::pass : Kind::fail, .exit = status, .err = err};
}

Outcome matching(Outcome outcome) {
  outcome.matched = {"the pattern"};
  return outcome;
}

// Gives the outcome that the trial carries, or a timeout if that takes longer than the trial may.
class Scripted final : public Executor {
 public:
  // `traced` is what it gives when it is watched.
  static Trial trial(const Outcome& outcome, const std::optional<Outcome>& traced = {}) {
    return {.environment = {{"env:OUTCOME", outcome}, {"env:TRACED", traced.value_or(outcome)}},
            .timeout = Seconds(60)};
  }

  std::size_t width() const override { return 1; }
  void run(std::span<const Trial> trials, const Done& done) override {
    for (std::size_t i = 0; i < trials.size(); ++i) {
      const Outcome outcome =
          trials[i].environment.at(trials[i].watch == sandbox::Watch::none ? "env:OUTCOME" : "env:TRACED");
      done(i, {outcome.duration > trials[i].timeout ? Outcome{.kind = Kind::timeout, .duration = trials[i].timeout}
                                                    : outcome});
    }
  }
};

class Judging : public testing::Test {
 protected:
  std::vector<Verdict> verdicts_of(const std::vector<Outcome>& outcomes, const Expect& expect = {}) {
    Judge fresh(runner, expect);
    std::vector<Verdict> verdicts;
    verdicts.reserve(outcomes.size());
    for (const Outcome& outcome : outcomes) verdicts.push_back(fresh.run({Scripted::trial(outcome)}).at(0).verdict);
    return verdicts;
  }
  std::vector<Verdict> ask(const std::string& mix, const Outcome& outcome, bool hurried = false) {
    return log.ask({}, {{mix, [&] { return Scripted::trial(outcome); }, hurried}});
  }

  TrialRunner runner{std::make_unique<Scripted>(), {}};
  Judge judge{runner, {}};
  std::vector<LoggedTrial> entries;
  TrialLog log{judge, entries, {[](const LoggedTrial&) {}, [] {}}, {}, "bad"};
};

constexpr Verdict same = Verdict::fail;
constexpr Verdict other = Verdict::unresolved;

TEST_F(Judging, AFailureIsItsStatusAndItsError) {
  EXPECT_THAT(verdicts_of({exited(1, "HTTP error 500\n"),
                           exited(1, "starting\nHTTP error 500\n\n"),
                           exited(1, "HTTP error 401\n"),
                           exited(2, "HTTP error 500\n"),
                           {.kind = Kind::timeout},
                           exited(0)}),
              ElementsAre(same, same, other, other, other, Verdict::pass));
}

TEST_F(Judging, PrintedWordsAreNoSignal) {
  const Outcome printed = exited(139, "Segmentation fault (core dumped)\n");
  EXPECT_THAT(verdicts_of({{.kind = Kind::crash, .signal = "SIGSEGV"}, printed}), ElementsAre(same, other));
  EXPECT_THAT(verdicts_of({printed}, {.signal = "SIGSEGV"}), ElementsAre(other));
}

TEST_F(Judging, ACrashBehindAnExitStatusIsSeenInATracedRun) {
  const Trial hidden = Scripted::trial(exited(1), Outcome{.kind = Kind::crash, .exit = 1, .signal = "SIGSEGV"});
  Judge expecting(runner, {.signal = "SIGSEGV"});
  EXPECT_EQ(expecting.run({hidden}).at(0).verdict, same);
  EXPECT_TRUE(expecting.shows_another_crash(exited(1)));
  ASSERT_TRUE(expecting.start_tracing_failures());
  EXPECT_EQ(expecting.run({Scripted::trial(exited(1))}).at(0).verdict, other);
}

TEST_F(Judging, ExpectReplacesWhatWouldBeLearnt) {
  EXPECT_THAT(verdicts_of({exited(1, "other"), matching(exited(1, "boom a")), matching(exited(2, "x\nboom b")),
                           matching(exited(0, "boom"))},
                          {.output = "^boom"}),
              ElementsAre(other, same, same, Verdict::pass));
  EXPECT_THAT(verdicts_of({matching(exited(0, "WRONG")), exited(0)}, {.exit = 0, .output = "WRONG"}),
              ElementsAre(same, Verdict::pass));
}

TEST_F(Judging, WhatItHasLearntSurvivesARecord) {
  ask("bad", exited(1, "disk is full\n"));
  Judge later(runner, {}, Json(judge.reference()).get<Reference>());
  EXPECT_EQ(later.run({Scripted::trial(exited(1, "disk is full\n"))}).at(0).verdict, same);
  EXPECT_EQ(later.run({Scripted::trial(exited(1, "no such user\n"))}).at(0).verdict, other);
}

TEST_F(Judging, AHangThatWasCutShortIsStruckOutOnceASlowRunPasses) {
  const auto taking = [](double seconds) { return Outcome{.kind = Kind::pass, .duration = Seconds(seconds)}; };
  ask("", taking(1000));
  ask("", taking(0.1));
  EXPECT_THAT(ask("", taking(5), true), ElementsAre(same));
  EXPECT_EQ(entries.back().seconds, Seconds(2));
  EXPECT_THAT(ask("", taking(5)), testing::IsEmpty());
  EXPECT_EQ(log.tally({}, "").failures, 1U);
  EXPECT_THAT(ask("", taking(5), true), ElementsAre(Verdict::pass));
}

TEST_F(Judging, TheLogKeepsHowEachTrialFailed) {
  ask("bad", exited(1, "disk is full\n"));
  ask("mix", exited(3, "no such user\n"));
  const Failure failure = log.entries({}, "mix").at(0).failure.value();
  EXPECT_EQ(failure.exit, 3);
  EXPECT_THAT(failure.summary, testing::HasSubstr("no such user"));
}

TEST_F(Judging, AnErrorsLineMayMoveOnlyIfItsFileDiffers) {
  const auto failing_at = [](int line, const DeltaId& changed) {
    Trial trial =
        Scripted::trial(exited(1, "Traceback (most recent call last):\n  File \"/work/app.py\", line " +
                                      std::to_string(line) + ", in <module>\n    check(x)\nValueError: too small\n"));
    trial.environment[changed] = {{"text", "other"}};
    return trial;
  };
  ASSERT_EQ(judge.run({failing_at(3, "env:A")}).at(0).verdict, same);
  for (const char* id : {"file:/work/app.py", "git:/work", "script"})
    EXPECT_EQ(judge.run({failing_at(9, id)}).at(0).verdict, same) << id;
  EXPECT_EQ(judge.run({failing_at(9, "file:/work/app.ini")}).at(0).verdict, other);
}

TEST(TrialRunner, StopsAtItsBudget) {
  TrialRunner runner(std::make_unique<Scripted>(), {.trials = 3});
  const std::vector<Trial> two(2, Scripted::trial(exited(0)));
  EXPECT_EQ(runner.run(two).size(), 2U);
  EXPECT_FALSE(runner.stopped());
  EXPECT_EQ(runner.run(two).size(), 1U);
  EXPECT_EQ(runner.stopped(), "stopped at --max-trials 3");
}

}  // namespace
}  // namespace reprobox
