// The samples are what real programs printed. docs/failures.md says how to add one.
#include "runner/trial/failure/failure.hpp"
#include "tests/failure/outcomes.hpp"

namespace reprobox::tests {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAreArray;

TEST(Readers, FindTheErrorOfEachLanguage) {
  const std::vector<Strings> rows = {
      {"python_chained", "RuntimeError", "bad config", "/work/chain.py:7"},
      {"python_syntax", "SyntaxError", "invalid syntax", "/work/syn.py:1"},
      {"python_group", "ExceptionGroup", "jobs (2 sub-exceptions)", "/work/grp.py:1"},
      {"python_ignored", "AssertionError", "", "/work/ign.py:6"},
      {"python_2", "ValueError", "Expecting property name: line 1 column 2 (char 1)",
       "/usr/local/lib/python2.7/json/decoder.py:380"},
      {"python_colour", "json.decoder.JSONDecodeError",
       "Expecting property name enclosed in double quotes: line 1 column 2 (char 1)",
       "/usr/local/lib/python3.13/json/decoder.py:360"},
      {"python_home", "Fatal Python error",
       "init_fs_encoding: failed to get the Python codec of the filesystem encoding", ""},
      {"python_faulthandler", "", "", "/usr/local/lib/python3.11/ctypes/__init__.py:519"},
      {"pytest_conftest", "ModuleNotFoundError", "No module named 'gone'", "conftest.py:1"},
      {"node_syntax", "SyntaxError", "Expected property name or '}' in JSON at position 1", "/work/a.js:1"},
      {"node_enoent", "Error", "ENOENT: no such file or directory, open '/etc/gone.ini'", "/work/b.js:1"},
      {"node_module", "Error", "Cannot find module 'left-pad'", "/work/c.js:1"},
      {"node_string", "", "no workers", "/work/d.js:1"},
      {"node_cause", "Error", "cannot start", "/work/e.mjs:1"},
      {"node_assert", "AssertionError", "Expected values to be strictly equal:\n401 !== 200", "/work/f.js:1"},
      {"node_esm", "SyntaxError", "Unexpected identifier 'asert'", "/work/g.mjs:1"},
      {"java_caused", "java.lang.IllegalStateException", "bad WORKERS", "J.java:2"},
      {"java_main", "java.lang.ClassNotFoundException", "Gone", ""},
      {"rust_panic", "panic", "no DB_URL: NotPresent", "r.rs:1"},
      {"rust_backtrace", "panic", "no DB_URL: NotPresent", "r.rs:1"},
      {"go_panic", "panic", "runtime error: index out of range [3] with length 0", "/work/g/m.go:2"},
      {"ruby", "IOError", "bad config", "a.rb:4"},
      {"perl_die", "", "no workers", "p.pl:1"},
      {"perl_confess", "", "no workers", "p2.pl:1"},
      {"perl_module", "", "Can't locate Gone/Mod.pm in @INC (you may need to install the Gone::Mod module)", ""},
      {"r_stop", "Error", "no workers", "f()"},
      {"r_long", "Error", "there is no package called ‘gonepackagewithalongname.andmore.andmore’",
       "library(gonepackagewithalongname.andmore.andmore)"},
      {"php", "RuntimeException", "no workers", "/work/a.php:1"},
      {"c_assert", "Assertion failed", "n > 0", "as.c:2"},
      {"c_assert_shell", "Assertion failed", "n > 0", "as.c:2"},
      {"cxx_terminate", "std::out_of_range", "no workers", ""},
      {"glibc_free", "", "free(): double free detected in tcache 2", ""},
      {"asan", "AddressSanitizer", "heap-buffer-overflow", "/work/ov.c:2"},
      {"lsan", "LeakSanitizer", "detected memory leaks", "/work/lk.c:2"},
      {"ubsan", "runtime error", "signed integer overflow: 1 + 2147483647 cannot be represented in type 'int'",
       "ub.c:1"},
      {"loader_missing", "error while loading shared libraries",
       "libshape.so: cannot open shared object file: No such file or directory", ""},
      {"loader_symbol", "symbol lookup error", "./m: undefined symbol: f", ""},
      {"gcc", "error", "‘y’ undeclared (first use in this function)", "bad.c:1"},
      {"linker", "error", "undefined reference to `f'", ""},
      {"javac", "error", "cannot find symbol\nsymbol:   variable y", "K.java:1"},
      {"rustc", "error", "mismatched types", "r3.rs:1"},
      {"go_build", "error", "undefined: y", "../bad.go:2"},
      {"pip_build", "AttributeError", "cython_sources", "<string>:1"},
      {"pip_compile", "error", "‘y’ undeclared (first use in this function)", "bad.c:1"},
  };
  for (const Strings& row : rows) {
    sandbox::Outcome outcome = sample(row[0]);
    const Failure failure = read_failure(outcome);
    EXPECT_EQ((Strings{row[0], failure.type, failure.message, failure.place}), row);
    EXPECT_THAT(failure.tests, IsEmpty()) << row[0];
    EXPECT_THAT(join(failure.excerpt, "\n"), HasSubstr(first_line(failure.message))) << row[0];

    // A terminal ends lines with CR LF and has one stream.
    outcome.out = replace_all(outcome.out + std::exchange(outcome.err, ""), "\n", "\r\n");
    EXPECT_EQ(read_failure(outcome).summary, failure.summary) << row[0];
  }
}

TEST(Readers, FindEachFailingTestWithItsError) {
  const std::string zone = "the zone that was asked for is not one of those that this server knows: 401";
  const std::string strictly = "Expected values to be strictly equal:\n50 !== 10";
  const std::vector<std::pair<Strings, std::vector<FailedTest>>> rows = {
      {{"pytest_q", "pytest_v", "pytest_n2", "pytest_color_yes", "pytest_tb_short", "pytest_tb_line",
        "pytest_tb_native"},
       {{"test_x.py::test_page", "AssertionError", "assert 50 == 10"},
        {"test_x.py::TestZone::test_zone[a - b]", "ValueError", zone},
        {"test_x.py::test_db", "OSError", "no database"}}},
      {{"pytest_tb_no"},
       {{"test_x.py::test_page", "AssertionError", "assert 50 == 10"},
        {"test_x.py::TestZone::test_zone[a - b]", "ValueError", "the zone that was ..."},
        {"test_x.py::test_db", "OSError", "no database"}}},
      {{"pytest_rN"},
       {{"test_page", "AssertionError", "assert 50 == 10"},
        {"TestZone.test_zone[a - b]", "ValueError", zone},
        {"test_db", "OSError", "no database"}}},
      {{"pytest_x"}, {{"test_x.py::test_page", "AssertionError", "assert 50 == 10"}}},
      {{"pytest_collection"}, {{"test_y.py", "ModuleNotFoundError", "No module named 'gone'"}}},
      {{"unittest", "unittest_old"},
       {{"test_u.T.test_zone (z='b')", "KeyError", "'b'"}, {"test_u.T.test_page", "AssertionError", "50 != 10"}}},
      {{"tap_node", "node_spec"}, {{"page size", "AssertionError", strictly}, {"is a", "TypeError", "no zone"}}},
      {{"tap_perl", "tap_prove"}, {{"page size", "", "got: '50'\nexpected: '10'"}, {"test at t.t line 5", "", ""}}},
      {{"ctest"}, {{"page", "Failed", ""}, {"zone", "Subprocess aborted", ""}}},
      {{"ctest_output"},
       {{"page", "Failed", "page size is 50"}, {"zone", "Subprocess aborted", "Assertion failed: n > 0"}}},
      {{"gtest"},
       {{"A.Page", "", "Expected equality of these values:\n50\n10"},
        {"A.Zone", "", "C++ exception with description \"no zone\" thrown in the test body."}}},
      {{"go_test", "go_test_verbose"},
       {{"TestPage", "", "got 50, want 10"},
        {"TestZone/b", "", "no zone"},
        {"TestAt", "panic", "runtime error: index out of range [3] with length 0"}}},
      {{"cargo_test", "cargo_test_quiet"},
       {{"tests::page", "panic", "assertion `left == right` failed\nleft: 50\nright: 10"},
        {"tests::zone", "", "Error: \"no zone\""}}},
      {{"jest"},
       {{"a.test.js › page size", "",
         "expect(received).toBe(expected) // Object.is equality\nExpected: 10\nReceived: 50"},
        {"a.test.js › zone › is a", "TypeError", "no zone"},
        {"b.test.js", "", "Cannot find module 'gone' from 'b.test.js'"}}},
      {{"minitest"}, {{"T#test_zone", "RuntimeError", "no zone"}, {"T#test_page", "", "Expected: 10\nActual: 50"}}},
      {{"rspec"},
       {{"Page has ten rows", "", "expected: 10\ngot: 50\n(compared using ==)"},
        {"Page has a zone", "RuntimeError", "no zone"}}},
      {{"junit_pytest"},
       {{"test_x.test_page", "AssertionError", "assert 50 == 10"},
        {"test_x.TestZone.test_zone[a - b]", "ValueError", zone},
        {"test_x.test_db", "", "failed on setup with \"OSError: no database\""}}},
      {{"junit_node"},
       {{"test.page size", "testCodeFailure", "Expected values to be strictly equal:50 !== 10"},
        {"test.is a", "testCodeFailure", "no zone"}}},
  };
  for (const auto& [names, tests] : rows) {
    for (const std::string& name : names)
      EXPECT_THAT(read_failure(sample(name)).tests, UnorderedElementsAreArray(tests)) << name;
  }
}

TEST(Readers, KnowThePanicsOfOlderRust) {
  const Failure failure = read_failure(
      exited(101, "thread 'main' panicked at 'it's 'gone'', src/main.rs:2:5\nnote: run with `RUST_BACKTRACE=1`\n"));
  EXPECT_EQ(failure.summary, "panic: it's 'gone'");
  EXPECT_EQ(failure.place, "src/main.rs:2");
  EXPECT_EQ(read_failure(exited(101, "thread 'main' panicked at 'not equal\n  left: `1`', a.rs:2:5\n")).message,
            "not equal\nleft: `1`");
}

TEST(Readers, KnowPlainTap) {
  EXPECT_THAT(read_failure(exited(1, "",
                                  "1..4\nok 1 a\nnot ok 2 reads it\n# (in test file t.bats, line 7)\n#   `false' "
                                  "failed\nnot ok 3 # SKIP\nnot ok 4\n"))
                  .tests,
              ElementsAre(FailedTest{"reads it", "", "`false' failed"}, FailedTest{"test 4", "", ""}));
}

TEST(Readers, SummariseInOneLine) {
  const auto summary = [](const sandbox::Outcome& outcome) { return read_failure(outcome).summary; };
  EXPECT_EQ(
      summary(sample("java_caused")),
      "java.lang.IllegalStateException: bad WORKERS (from java.lang.NumberFormatException: For input string: \"x1\")");
  EXPECT_EQ(summary(sample("python_chained")), "RuntimeError: bad config (from KeyError: 'port')");
  EXPECT_EQ(summary(sample("pytest_color_yes")),
            "test_x.py::test_page: AssertionError: assert 50 == 10 (and 2 more tests)");
  EXPECT_EQ(summary(exited(2, "10%\r\x1b[31mcannot open a.ini\x1b[0m\nbye\nmake: *** [Makefile:2: check] Error 1\n")),
            "cannot open a.ini");
  EXPECT_EQ(summary(exited(3, "INFO: starting\n")), "exit status 3, with no message");
  EXPECT_EQ(summary(killed("SIGSEGV", "cannot load the cache\n")), "SIGSEGV");
  EXPECT_EQ(summary({.kind = sandbox::Kind::timeout, .signal = "SIGKILL"}), "timed out");
}

TEST(Readers, ShowTheErrorAndNotTheLastLines) {
  EXPECT_THAT(
      read_failure(sample("node_syntax")).excerpt,
      ElementsAre("SyntaxError: Expected property name or '}' in JSON at position 1", "    at f (/work/a.js:1:36)"));
  EXPECT_THAT(read_failure(sample("python_chained")).excerpt, Contains("see the manual"));
  EXPECT_THAT(read_failure(sample("python_faulthandler")).excerpt, Contains(HasSubstr("in peek")));
}

TEST(Readers, TakeNoSignalFromWords) {
  const Failure failure = read_failure(exited(139, "Segmentation fault (core dumped)\n"), Phase::setup);
  EXPECT_EQ(failure.signal, std::nullopt);
  EXPECT_EQ(failure.exit, 139);
  EXPECT_EQ(failure.phase, Phase::setup);
}

TEST(JunitReport, IsReadAsPeopleSaveIt) {
  const std::string xml = sample("junit_node").out;
  EXPECT_EQ(read_junit_report(xml, "r.xml").size(), 2);
  EXPECT_EQ(read_junit_report("\xef\xbb\xbf\r\n" + replace_all(xml, "\n", "\r\n"), "r.xml"),
            read_junit_report(xml, "r.xml"));
  EXPECT_THAT(read_junit_report("<testsuite><testcase name='a'><skipped/></testcase></testsuite>", "r.xml"), IsEmpty());
}

TEST(JunitReport, RefusesOtherText) {
  for (const std::string text : {"", "hello", "<html/>", "<testsuite>\n<testcase name='a'>"}) {
    EXPECT_THAT(error_of([&] { read_junit_report(text, "r.xml"); }).what(),
                HasSubstr("r.xml is not a JUnit XML report"));
  }
}

TEST(JunitReport, IsFoundAmidOtherOutput) {
  const std::string xml = sample("junit_node").out;
  EXPECT_EQ(
      read_failure(exited(1, "done <&\n", "running\n" + xml + replace_all(xml, "page size", "rows"))).tests.size(), 3);
}

TEST(FailureGroups, JoinOnlyWhatDiffersByChance) {
  std::vector<Failure> failures;
  for (const std::string text : {"HTTP error 500", "HTTP error 401", "HTTP error 401",
                                 "cannot open /tmp/tmpa8x_k2/a at 10:00:01", "cannot open /tmp/tmpqqzzyy/a at 10:00:02",
                                 "cannot open /tmp/tmp0/a at 10:00:03", "cannot open /srv/a at 10:00:03"}) {
    failures.push_back(read_failure(exited(1, text)));
  }
  EXPECT_THAT(
      group_failures(failures),
      ElementsAre(FailureGroup{"cannot open /tmp/tmpa8x_k2/a at 10:00:01", 3}, FailureGroup{"HTTP error 401", 2},
                  FailureGroup{"HTTP error 500", 1}, FailureGroup{"cannot open /srv/a at 10:00:03", 1}));
}

}  // namespace
}  // namespace reprobox::tests
