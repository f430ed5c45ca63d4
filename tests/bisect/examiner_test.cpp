#include "runner/diagnose/bisect/notebook.hpp"
#include "tests/support/support.hpp"

namespace reprobox {
namespace {

using sandbox::Kind;
using sandbox::Outcome;
using search::Verdict;

Outcome exited(int status, const std::string& err = "") {
  return {.kind = status == 0 ? Kind::pass : Kind::fail, .exit = status, .err = err};
}

// Gives the outcome that the trial carries, or a timeout if that takes longer than the trial may.
class Scripted final : public Executor {
 public:
  static Trial trial(const Outcome& outcome) { return {.environment = {{"outcome", outcome}}, .timeout = Seconds(60)}; }

  std::size_t width() const override { return 1; }
  void run(std::span<const Trial> trials, const Done& done) override {
    for (std::size_t i = 0; i < trials.size(); ++i) {
      const Outcome outcome = trials[i].environment.at("outcome");
      done(i, {outcome.duration > trials[i].timeout ? Outcome{.kind = Kind::timeout, .duration = trials[i].timeout}
                                                    : outcome});
    }
  }
};

std::vector<Verdict> verdicts_of(const std::vector<Outcome>& outcomes, const Expect& expect = {}) {
  Scripted executor;
  Lab lab(executor, {});
  Examiner examiner(lab, expect);
  std::vector<Verdict> verdicts;
  verdicts.reserve(outcomes.size());
  for (const Outcome& outcome : outcomes)
    verdicts.push_back(examiner.examine({Scripted::trial(outcome)}).at(0).verdict);
  return verdicts;
}

constexpr Verdict same = Verdict::fail;
constexpr Verdict other = Verdict::unresolved;

TEST(Examiner, WhatATestRunnerSaysOfEveryFailureMakesNoTwoAlike) {
  const std::string unittest = "\n\n" + std::string(70, '-') + "\nRan 1 test in 0.001s\n\nFAILED (errors=1)\n";
  for (const std::string& footer : {unittest, unittest + "make: *** [Makefile:2: test] Error 1\n"}) {
    EXPECT_THAT(verdicts_of({exited(1, "ValueError: x" + footer), exited(1, "FileNotFoundError: y" + footer),
                             exited(1, "noise\nValueError: x" + footer)}),
                testing::ElementsAre(same, other, same));
  }
  EXPECT_THAT(verdicts_of({exited(2, "make: *** [Makefile:2: test] Error 1"),
                           exited(2, "make: *** [Makefile:5: build] Error 1")}),
              testing::ElementsAre(same, other));

  const auto pytest = [](const std::string& error, const std::string& summary) {
    Outcome outcome = exited(1);
    outcome.out = fmt::format("E       {}\n\nt.py:3: x\nFAILED t.py::test - {}\n=== 1 failed, 2 passed in 0.02s ===\n",
                              error, summary);
    return outcome;
  };
  EXPECT_THAT(verdicts_of({pytest("ValueError: x", "ValueError: x"), pytest("KeyError: 'y'", "KeyE..."),
                           pytest("assert 1 == 2", "assert"), pytest("ValueError: x", "Val...")}),
              testing::ElementsAre(same, other, other, same));
}

TEST(Examiner, AFailureIsItsStatusAndItsLastLineWithoutNumbersAndPaths) {
  EXPECT_THAT(verdicts_of({exited(1, "at 0x7f3a in /tmp/a.b/c.py:12\n"),
                           exited(1, "noise\nat 0x1 in lib/x.py:7\n\n"),
                           exited(1, "no module named x"),
                           exited(2, "at 0x7f3a in /tmp/a.b/c.py:12"),
                           {.kind = Kind::timeout},
                           exited(0)}),
              testing::ElementsAre(same, same, other, other, other, Verdict::pass));
}

TEST(Examiner, TheLocalesQuotesAndTheLoadersWarningsAreNoPartOfAFailure) {
  const std::string warning = "ERROR: ld.so: object 'x.so' from LD_PRELOAD cannot be preloaded (no file): ignored.\n";
  EXPECT_THAT(verdicts_of({exited(1, "no 'a'\n" + warning), exited(1, "no \u2018a\u2019\n"), exited(1, warning)}),
              testing::ElementsAre(same, same, other));
  EXPECT_THAT(verdicts_of({exited(1, warning), exited(1)}), testing::ElementsAre(same, same));
}

TEST(Examiner, ACrashIsTheSameBehindAShellButNotAsAPlainExit) {
  EXPECT_THAT(verdicts_of({{.kind = Kind::crash, .signal = "SIGSEGV"},
                           exited(139, "Segmentation fault (core dumped)\n"),
                           exited(139),
                           exited(134, "Aborted\n")}),
              testing::ElementsAre(same, same, other, other));
}

TEST(Examiner, ExpectReplacesWhatWouldBeLearnt) {
  EXPECT_THAT(verdicts_of({exited(1, "other"), exited(1, "boom a"), exited(2, "x\nboom b"), exited(0, "boom")},
                          {.output = "^boom"}),
              testing::ElementsAre(other, same, same, Verdict::pass));
  EXPECT_THAT(verdicts_of({exited(0, "WRONG"), exited(0)}, {.exit = 0, .output = "WRONG"}),
              testing::ElementsAre(same, Verdict::pass));
}

TEST(Notebook, AHangThatWasCutShortIsStruckOutOnceASlowRunPasses) {
  Scripted executor;
  Lab lab(executor, {});
  Examiner examiner(lab, {});
  std::vector<LoggedTrial> log;
  Notebook notebook(examiner, log, [](const LoggedTrial&) {});
  const auto ask = [&](double seconds, bool hurried) {
    return notebook.ask(
        "", {{"", [=] { return Scripted::trial({.kind = Kind::pass, .duration = Seconds(seconds)}); }, hurried}});
  };
  ask(1000, false);
  ask(0.1, false);
  EXPECT_THAT(ask(5, true), testing::ElementsAre(same));
  EXPECT_EQ(log.back().seconds, Seconds(2));
  EXPECT_THAT(ask(5, false), testing::IsEmpty());
  EXPECT_EQ(notebook.tally("", "").failures, 1U);
  EXPECT_THAT(ask(5, true), testing::ElementsAre(Verdict::pass));
}

TEST(Lab, StopsAtItsBudget) {
  Scripted executor;
  Lab lab(executor, {.trials = 3});
  const std::vector<Trial> two(2, Scripted::trial(exited(0)));
  EXPECT_EQ(lab.run(two).size(), 2U);
  EXPECT_FALSE(lab.stopped());
  EXPECT_EQ(lab.run(two).size(), 1U);
  EXPECT_EQ(lab.stopped(), "stopped at --max-trials 3");
}

}  // namespace
}  // namespace reprobox
