#include "tests/program/program.hpp"

namespace reprobox::tests {
namespace {

class CrashOrigin : public ProgramTest {
 protected:
  // What the terminal, the Markdown report and the page say of a record.
  Strings views_of(const Json& record) const {
    const std::string id = record.at("record");
    reprobox({"report", id, "-o", "page.html"});
    return {reprobox({"show", id}).out, reprobox({"report", id}).out, read_file(folder() / "page.html")};
  }
};

TEST_F(CrashOrigin, ANativeCrashInPythonShowsThePythonStack) {
  write("app.py", "import ctypes\ndef read_header():\n    ctypes.string_at(0)\nread_header()\n");
  write_manifest("packages: {apt: [python3]}\nfiles: {app.py: app.py}\nscript: python3 app.py; exit $?");
  const Json record = reprobox({"run", "manifest.yaml", "--no-bisect", "--json"}).json();
  EXPECT_EQ(record["outcome"]["python_stack"][1], "read_header (/work/app.py:3)") << record["outcome"];
  EXPECT_THAT(record["outcome"]["stderr"].get<std::string>(), testing::Not(testing::HasSubstr("Fatal Python error")));
  EXPECT_THAT(views_of(record), testing::Each(testing::HasSubstr("read_header (/work/app.py:3)")));
}

TEST_F(CrashOrigin, MemcheckFollowsAScriptToWhereTheMemoryWasFreed) {
  if (!slow_tests_wanted()) GTEST_SKIP() << "installs a compiler and Valgrind";
  write("a.c", R"(#include <stdlib.h>
static void release(char *block) { free(block); }
int main(void) {
  char *block = malloc(16);
  release(block);
  if (getenv("TWICE")) free(block);
}
)");
  write_manifest(
      "packages: {apt: [gcc, libc6-dev]}\nfiles: {a.c: a.c}\nsetup: gcc -g a.c -o a\nenv: {TWICE: 1}\nscript: ./a; "
      "true");
  EXPECT_THAT(reprobox({"run", "manifest.yaml", "--no-bisect"}).out, testing::HasSubstr("--memcheck"));
  const Ran ran = reprobox({"bisect", "manifest.yaml", "--memcheck", "--json"});
  EXPECT_THAT(views_of(ran.json()),
              testing::Each(testing::AllOf(testing::HasSubstr("release (a.c:2)"), testing::HasSubstr("main (a.c:4)"))))
      << ran;
  const Ran clean = reprobox({"run", "manifest.yaml", "--unset", "TWICE", "--memcheck", "--json"});
  EXPECT_EQ(clean.json()["outcome"]["memcheck"], Json::array()) << clean;
}

// The bad side sleeps a hundred times as long as the good side runs, so a busy machine cannot change the answer.
TEST_F(CrashOrigin, ASlowdownHasACause) {
  write_manifest("env: {A: 1, PAUSE: 0.3s, Z: 1}\nexpect: {slower: 3}\nscript: sleep ${PAUSE:-0}");
  const Ran ran = reprobox({"bisect", "manifest.yaml", "-j", "2", "--json"});
  EXPECT_EQ(cause_ids(ran.json()), (std::vector<Strings>{{"env:PAUSE"}})) << ran;
  EXPECT_THAT(views_of(ran.json()), testing::Each(testing::HasSubstr("times as long as the good side")));
  const Ran even = reprobox({"bisect", "manifest.yaml", "--unset", "PAUSE", "--expect", "slower=20", "--json"});
  EXPECT_EQ(even.json()["bisect"]["status"], "not_reproduced") << even;
}

}  // namespace
}  // namespace reprobox::tests
