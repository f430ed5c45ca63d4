#include <fmt/core.h>

#include "tests/failure/outcomes.hpp"

namespace reprobox::tests {
namespace {

using sandbox::Outcome;
using Pairs = std::vector<std::pair<std::string, std::string>>;

void expect_both_ways(bool same, const Outcome& one, const Outcome& other, const std::vector<Outcome>& passing = {}) {
  EXPECT_EQ(is_same(one, other, passing), same) << one.out << one.err << "\nagainst\n" << other.out << other.err;
  EXPECT_EQ(is_same(other, one, passing), same) << other.out << other.err << "\nagainst\n" << one.out << one.err;
}

void expect_of_stderr(bool same, const Pairs& pairs) {
  for (const auto& [one, other] : pairs) expect_both_ways(same, exited(1, one), exited(1, other));
}

std::string traceback(const std::string& error, int line = 3, const std::string& code = "run()",
                      const std::string& file = "app.py") {
  return fmt::format("Traceback (most recent call last):\n  File \"{}\", line {}, in <module>\n    {}\n{}\n", file,
                     line, code, error);
}

TEST(KnownFailure, TellsErrorsApart) {
  const std::string relayed = traceback("subprocess.CalledProcessError: Command 'sh' returned non-zero exit status 1.");
  expect_of_stderr(
      false,
      {
          {"HTTP error 401", "HTTP error 500"},
          {"error 0x80070005", "error 0x80070002"},
          {"cannot reach 10.0.0.1:80", "cannot reach 10.0.0.2:80"},
          {"cat: /srv/a.csv: No such file or directory", "cat: /etc/b.ini: No such file or directory"},
          {"token expired at 2020-01-01 00:00:00", "token expired at 2021-01-01 00:00:00"},
          {"the pool is zero", "the queue is full"},
          {"the pool is zero", ""},
          {"WARNING: the disk is full", ""},
          {"INFO: stopping for lack of workers", "INFO: stopping for lack of a database"},
          {"no workers\nBuild failed", "no database\nBuild failed"},
          {"no workers\nBuild failed", "Build failed"},
          {"connecting\nError 500", "connecting\nError 401"},
          {"error: cannot start the server\n  port 80 is taken",
           "error: cannot start the server\n  the key has expired"},
          {"error: no workers\nerror: the job did not run, see the log",
           "error: no database\nerror: the job did not run, see the log"},
          {"DEBUG must be 0 or 1", ""},
          {traceback("  File \"app.py\", line 1, in need\n    assert x\nAssertionError", 3, "need(a)"),
           traceback("  File \"app.py\", line 1, in need\n    assert x\nAssertionError", 4, "need(b)")},
          {"Fatal: TypeError: no value\n    at f (/work/a.js:1:2)",
           "Fatal: TypeError: no value\n    at g (/work/a.js:7:2)"},
          {traceback("ValueError: {'a', 'b'}"), traceback("ValueError: {'a', 'c'}")},
          {"unknown log level: TRACE", ""},
          {"bad compression level=high", ""},
          {"step 1", "step 1\nstep 2"},
          {traceback("KeyError: 'a'"), traceback("KeyError: 'b'")},
          {traceback("KeyError: 'a'"), traceback("IndexError: 'a'")},
          {traceback("AssertionError", 3, "assert a"), traceback("AssertionError", 4, "assert b")},
          {traceback("AssertionError", 3, "assert a", "/v/site-packages/a.py"),
           traceback("AssertionError", 4, "assert b", "/v/site-packages/a.py")},
          {traceback("AssertionError:\nArrays differ\n x: 1"), traceback("AssertionError:\nArrays differ\n x: 2")},
          {traceback("OSError: no cache") + traceback("KeyError: 'a'"), traceback("OSError: no cache")},
          {traceback("OSError: no cache") + "no workers", traceback("OSError: no cache") + "no database"},
          {"cat: a: No such file\n" + relayed, "cat: b: No such file\n" + relayed},
      });
  expect_both_ways(false, exited(1, "", "sum 7\n"), exited(1, "", "sum 3\n"), {exited(0, "", "sum 10\n")});
  expect_both_ways(false, exited(1, "HTTP 500\nupload failed\n"), exited(1, "HTTP 401\nupload failed\n"),
                   {exited(0, "HTTP 200\n")});
}

TEST(KnownFailure, TellsRealErrorsApart) {
  const std::vector<Strings> rows = {{"java_caused", "x1", "x2"},
                                     {"python_chained", "KeyError: 'port'", "KeyError: 'host'"},
                                     {"python_group", "no workers", "no database"},
                                     {"node_cause", "TypeError: bad port", "TypeError: bad host"},
                                     {"node_syntax", "a.js:1:36", "a.js:7:36"},
                                     {"node_assert", "401", "500"},
                                     {"ruby", "x1", "x2"},
                                     {"go_panic", "m.go:2", "m.go:9"},
                                     {"asan", "in peek", "in poke"},
                                     {"c_assert", "as.c:2", "as.c:3"},
                                     {"pip_compile", "‘y’", "‘z’"},
                                     {"javac", "variable y", "variable z"},
                                     {"pytest_x", "50 == 10", "20 == 10"},
                                     {"pytest_x", "test_page", "test_rows"},
                                     {"pytest_collection", "gone", "lost"},
                                     {"loader_missing", "libshape", "libsize"}};
  for (const Strings& row : rows) expect_both_ways(false, sample(row[0]), reworded(sample(row[0]), row[1], row[2]));
  const Outcome unwrap = reworded(sample("rust_panic"), "no DB_URL", "called `Result::unwrap()` on an `Err` value");
  expect_both_ways(false, unwrap, reworded(unwrap, "r.rs:1:37", "r.rs:1:80"));
}

TEST(KnownFailure, OverlooksChatter) {
  const std::string error = traceback("ValueError: pool size must be positive");
  const std::string handled =
      "DEBUG:root:no cache\nTraceback (most recent call last):\n  File \"app.py\", line 9, in stop\nOSError: gone\n";
  expect_of_stderr(
      true, {
                {error, error + "INFO:root:shutting down\n"},
                {error, error + handled},
                {error, "loading plugins\n" + handled + error + "bye\n"},
                {error, "/a.py:1: DeprecationWarning: old\n  old()\n" + error},
                {"no workers", "2024-05-01 10:00:00,123 DEBUG pool: connect failed, retrying\nno workers\n[info] bye"},
                {"no workers", "{\"level\":\"debug\",\"msg\":\"cannot load\"}\nno workers"},
                {"no workers", "+ test 0 -gt 0\n+ echo no workers\nno workers\n+ exit 1"},
                {"no workers", "starting\nno workers\ncleaning up"},
                {"error: no workers", "cache: cannot open it, going on\nerror: no workers"},
                {"", "Picked up JAVA_TOOL_OPTIONS: -Xmx200m\n"},
                {"", "bash: warning: setlocale: LC_ALL: cannot change locale (xx)\n"},
                {"",
                 "ERROR: ld.so: object 'a.so' from LD_PRELOAD cannot be preloaded (cannot open shared object file): "
                 "ignored.\n"},
                {"", "INFO: starting\n"},
                {"no workers", "DEBUG retrying after Error: reset\n    at f (/work/a.js:1:2)\nno workers"},
                {"connection refused", "connecting\nconnection refused"},
            });
  for (const auto& [one, other] : Pairs{{"rust_panic", "rust_backtrace"},
                                        {"go_panic", "go_panic_quiet"},
                                        {"asan", "asan_again"},
                                        {"gcc", "gcc_ascii"},
                                        {"ctest", "ctest_output"},
                                        {"go_test", "go_test_verbose"},
                                        {"cargo_test", "cargo_test_quiet"},
                                        {"unittest", "unittest_old"},
                                        {"tap_node", "node_spec"}}) {
    expect_both_ways(true, sample(one), sample(other));
  }
  expect_both_ways(true, sample("python_faulthandler"), killed("SIGSEGV", ""));
  expect_both_ways(true, killed("SIGABRT", "", "buffered\n"), killed("SIGABRT", "Fatal Python error: Aborted\n"));
}

TEST(KnownFailure, OverlooksWhatFollowsTheEnvironment) {
  expect_of_stderr(
      true, {
                {"cat: ‘a b’: No such file", "cat: 'a b': No such file"},
                {"sh: 1: jq: not found", "/bin/sh: line 1: jq: command not found"},
                {"2024-05-01T10:00:00Z no workers", "2024-05-01T12:00:07+02:00 no workers"},
                {"no workers at Tue Dec 29 10:00:00 UTC 2026", "no workers at Tue Dec 29 11:00:00 CET 2026"},
                {traceback("ValueError: {'a', 'b', 'c'}"), traceback("ValueError: {'c', 'a', 'b'}")},
                {"usage: f [-h] n\nf: error: no n", "usage: f\n       [-h] n\nf: error: no n"},
                {"worker pid 7 failed", "worker pid 9 failed"},
                {"error: cannot run under NumPy 2.0.0.", "error: cannot run under NumPy 2.1.3."},
                {traceback("ImportError: no 'x' in (/usr/lib/python3.9/site-packages/a.py)", 3, "a()",
                           "/usr/lib/python3.9/site-packages/a.py"),
                 traceback("ImportError: no 'x' in (/opt/lib/python3.12/site-packages/a.py). Did you mean: 'y'?", 70,
                           "b()", "/opt/lib/python3.12/site-packages/b.py")},
            });
  expect_both_ways(true, sample("glibc_free"), killed("SIGABRT", "corrupted size vs. prev_size\n"));
  expect_both_ways(true, sample("perl_module"), reworded(sample("perl_module"), "/etc/perl", "/opt/perl /etc/perl"));
  expect_both_ways(true, exited(1, "error: no workers\n", "mode=fast\n"),
                   exited(1, "error: no workers\n", "mode=slow\n"), {exited(0, "", "mode=safe\n")});
  const std::string footer = "make: *** [Makefile:2: check] Error 1\n";
  expect_both_ways(true, exited(2, footer, "cc -O2 -DNDEBUG a.c\n"), exited(2, footer, "cc -DNDEBUG a.c\n"),
                   {exited(0, "", "cc -g a.c\n")});
}

TEST(KnownFailure, LetsLinesMoveInEditedSources) {
  KnownFailure known;
  known.learn_failing(sample("node_syntax"));
  const Outcome moved = reworded(sample("node_syntax"), "a.js:1", "a.js:8");
  EXPECT_EQ(known.compare(moved).likeness, Likeness::other);
  EXPECT_EQ(known.compare(moved, Phase::script, Sources::edited).likeness, Likeness::same);
}

TEST(KnownFailure, NeedsTheSameEnding) {
  expect_both_ways(false, exited(1, "no workers"), exited(2, "no workers"));
  expect_both_ways(false, killed("SIGSEGV", ""), killed("SIGBUS", ""));
  expect_both_ways(false, killed("SIGSEGV", ""), exited(139, "Segmentation fault\n"));
  expect_both_ways(false, sample("c_assert"), killed("SIGABRT", ""));
  expect_both_ways(false, {.kind = sandbox::Kind::timeout, .signal = "SIGKILL"}, killed("SIGKILL", ""));
  KnownFailure known;
  known.learn_failing(exited(1, "no workers"), Phase::setup);
  EXPECT_EQ(known.compare(exited(1, "no workers")).likeness, Likeness::other);
  EXPECT_EQ(known.compare(exited(1, "no workers"), Phase::setup).likeness, Likeness::same);
}

TEST(KnownFailure, TellsSilentFailuresByHowFarTheyCame) {
  const Outcome passing = exited(0, "", "fetch\nbuild\ninstall\n");
  expect_both_ways(false, exited(1, "", "fetch\n"), exited(1, "", "fetch\nbuild\n"), {passing});
  expect_both_ways(true, exited(1, "", "fetch\n"), exited(1, "INFO: bye\n", "fetch\n"), {passing});
}

TEST(KnownFailure, LearnsFromPassingRunsWhatIsHarmless) {
  KnownFailure known;
  known.learn_failing(exited(1, "the pool is zero\nunloading plugins\n"));
  known.learn_failing(exited(1, "the pool is zero\nunloading plugins\n"));
  EXPECT_FALSE(known.learn_passing(exited(0, "")));
  EXPECT_EQ(known.compare(exited(1, "the pool is zero\n")).likeness, Likeness::other);
  EXPECT_TRUE(known.learn_passing(exited(0, "unloading plugins\n")));
  EXPECT_EQ(known.compare(exited(1, "the pool is zero\n")).likeness, Likeness::same);
  EXPECT_EQ(known.compare(exited(1, "unloading plugins\n")).likeness, Likeness::other);
  EXPECT_EQ(known.describe(exited(1, "the pool is zero\nunloading plugins\n")).summary, "the pool is zero");
}

TEST(KnownFailure, KeepsAnErrorThatOnlyAStrictModeMakesFatal) {
  const std::vector<Outcome> passing = {exited(0, ""), exited(0, "error: no such key\n")};
  EXPECT_TRUE(is_same(exited(1, "error: no such key\n"), exited(1, "error: no such key\n"), passing));
  EXPECT_FALSE(is_same(exited(1, "error: no such key\n"), exited(1, ""), passing));
}

TEST(KnownFailure, NamesTheTestsThatFailAlike) {
  KnownFailure known;
  known.learn_failing(sample("pytest_q"));
  ASSERT_EQ(known.tests().size(), 3);
  for (const char* name :
       {"pytest_v", "pytest_n2", "pytest_tb_no", "pytest_tb_line", "pytest_tb_short", "pytest_tb_native"}) {
    EXPECT_EQ(known.compare(sample(name)).tests, known.tests()) << name;
  }
  EXPECT_EQ(known.compare(sample("pytest_x")).tests, Strings{"test_x.py::test_page"});
  EXPECT_EQ(known.compare(reworded(sample("pytest_q"), "401", "500")).tests,
            (Strings{"test_x.py::test_page", "test_x.py::test_db"}));

  // A test that fails only at times is no part of the failure.
  EXPECT_TRUE(known.learn_failing(sample("pytest_x")));
  EXPECT_EQ(known.tests(), Strings{"test_x.py::test_page"});
}

TEST(KnownFailure, OverlooksAStatusThatCountsTests) {
  Outcome one = reworded(sample("tap_perl"), "#   Failed test at t.t line 5.\n", "");
  one.exit = 1;
  expect_both_ways(true, sample("tap_perl"), one);
}

TEST(KnownFailure, AsksForNoRunWhenTheAnswerIsPlain) {
  KnownFailure known;
  known.learn_failing(exited(1, traceback("KeyError: 'a'")));
  EXPECT_EQ(known.compare(exited(1, traceback("KeyError: 'a'"))).likeness, Likeness::same);
  EXPECT_EQ(known.compare(exited(1, traceback("OSError: the disk is full"))).likeness, Likeness::other);
  EXPECT_EQ(known.compare(exited(1, "")).likeness, Likeness::other);
  EXPECT_EQ(known.compare(exited(1, traceback("KeyError: 'b'"))).likeness, Likeness::needs_run);
}

TEST(KnownFailure, AsksAgainWhenTheClockHasMovedOn) {
  int second = 0;
  const auto failing = [&] { return exited(1, fmt::format("no workers at {} (code 7)\n", 1700000000 + second)); };
  KnownFailure known;
  for (int run = 0; run < 5; ++run) known.learn_failing(failing());
  ++second;
  EXPECT_TRUE(is_same(known, failing(), failing));
  second += 1000;
  EXPECT_EQ(known.compare(failing()).likeness, Likeness::same);
  EXPECT_FALSE(is_same(known, reworded(failing(), "code 7", "code 8"), failing));
}

TEST(KnownFailure, IsNotChangedByARunThatFailsOtherwise) {
  for (const auto& [first, second] : Pairs{{traceback("KeyError: 'a'"), traceback("OSError: 'a'")},
                                           {"no workers", "no database"},
                                           {"error: no workers", ""},
                                           {"", "error: no workers"}}) {
    KnownFailure known;
    known.learn_failing(exited(1, first));
    EXPECT_FALSE(known.learn_failing(exited(1, second))) << second;
    EXPECT_EQ(known.compare(exited(1, second)).likeness, Likeness::other) << second;
    EXPECT_EQ(known.compare(exited(1, first)).likeness, Likeness::same) << first;
  }
}

TEST(KnownFailure, FindsAnErrorAboveALongLog) {
  std::string log;
  for (int row = 0; row < 1000; ++row) log += fmt::format("row {}\n", row);
  EXPECT_TRUE(
      is_same(exited(1, "error: no workers\n" + log), exited(1, "error: no workers\n" + log.substr(0, 4000) + "\n")));
  expect_both_ways(false, exited(1, "error: no workers\n" + log), exited(1, "error: no database\n" + log));
}

}  // namespace
}  // namespace reprobox::tests
