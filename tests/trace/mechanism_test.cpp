// The ranking of findings, on what real programs leave behind.
#include "runner/trial/evidence/mechanism.hpp"

#include "fixture.hpp"
#include "runner/trial/evidence/backtrace.hpp"

namespace reprobox::tests {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Mechanism : public TracingTest {
 protected:
  Strings between(const std::string& good, const std::string& bad, const std::string& change = "true") {
    const sandbox::Outcome before = watch(good, sandbox::Watch::activity);
    watch(change);
    const sandbox::Outcome after = watch(bad, sandbox::Watch::activity);
    EXPECT_EQ(before.exit, 0);
    EXPECT_NE(after.exit, 0);
    line_ = evidence::backtrace_line(after.frames);
    return evidence::explain(before, after, {.run = [](const evidence::Experiment&) { return true; }});
  }

  std::string line_;
};

TEST_F(Mechanism, AnUnwinderThatAnAllocatorBrings) {
  if (watch("LD_PRELOAD=libtcmalloc.so.4 grep -q libunwind /proc/self/maps").exit != 0) {
    GTEST_SKIP() << "needs libgoogle-perftools4 built with libunwind";
  }
  build("plugin.cpp", R"(struct Scope { ~Scope() { fflush(stdout); } };
    __attribute__((noinline)) static void rewrite(int n) { if (n > 0) throw 1; }
    __attribute__((noinline)) static void walk(int n) { Scope s; rewrite(n); }
    extern "C" int run(int n) { try { walk(n); } catch (int) { return 0; } return 1; })",
        "-O1 -g -shared -fPIC -static-libgcc -o plugin.so");
  build("a.c", R"(int main(void) { return ((int (*)(int))dlsym(dlopen("./plugin.so", RTLD_NOW), "run"))(1); })");
  EXPECT_EQ(between("./program", "LD_PRELOAD=libtcmalloc.so.4 ./program").at(0),
            "it also loads libunwind.so.8, which takes over _Unwind_RaiseException from libgcc_s.so.1");
  EXPECT_EQ(line_, "abort < _Unwind_Resume (plugin.so) < walk (plugin.cpp:3)");
}

TEST_F(Mechanism, AShimAmongHarmlessPreloads) {
  build("shim.c", "int atoi(const char* s) { return 0; }", "-shared -fPIC -o libshim.so");
  build("a.c", R"(int main(void) { return atoi("1") != 1; })");
  EXPECT_EQ(between("./program", "LD_PRELOAD=libm.so.6:./libshim.so ./program").at(0),
            "it also loads libshim.so, which takes over atoi from libc.so.6");
  EXPECT_THAT(between("! LD_PRELOAD=./libshim.so ./program", "! ./program"),
              ElementsAre("it does not load libshim.so, which on the good side takes over atoi from libc.so.6"));
}

TEST_F(Mechanism, AMissingVersionedLink) {
  build("lib.c", "int f(void) { return 0; }", "-shared -fPIC -o libaccel.so && ln -s libaccel.so libaccel.so.1");
  build("a.c", R"(int main(void) { if (!dlopen("libaccel.so.1", RTLD_NOW)) abort(); })",
        "-Wl,-rpath,'$ORIGIN' -o program");
  EXPECT_THAT(between("./program", "./program", "rm libaccel.so.1"),
              ElementsAre("looked for libaccel.so.1; libaccel.so is there"));
}

TEST_F(Mechanism, ALibraryFromAnotherFolder) {
  watch("mkdir lib vendor");
  build("good.c", "int f(void) { return 0; }", "-shared -fPIC -o lib/libcore.so");
  build("bad.c", "int f(void) { abort(); }", "-shared -fPIC -o vendor/libcore.so");
  build("a.c", "int f(void); int main(void) { return f(); }", "-Llib -lcore -o program");
  EXPECT_THAT(between("LD_LIBRARY_PATH=lib ./program", "LD_LIBRARY_PATH=absent:vendor:lib ./program"),
              ElementsAre(fmt::format("it loads libcore.so from {} instead of {}", at("vendor"), at("lib"))));
  watch("ln -s lib/libcore.so .");
  EXPECT_THAT(
      between("LD_LIBRARY_PATH=. ./program", "LD_LIBRARY_PATH=. ./program", "ln -sf vendor/libcore.so ."),
      ElementsAre(fmt::format("libcore.so leads to {} instead of {}", at("vendor/libcore.so"), at("lib/libcore.so"))));
}

TEST_F(Mechanism, AMissingConfigurationFile) {
  write_file(at("etc/app.conf"), "");
  EXPECT_THAT(between("cat etc/app.conf", "cat etc/app.conf", "rm etc/app.conf"),
              ElementsAre(fmt::format("looked for {}, which only the good side has", at("etc/app.conf"))));
}

TEST_F(Mechanism, AConfigurationFileTooMany) {
  EXPECT_THAT(between("! test -e rc", "! test -e rc", "touch rc"),
              ElementsAre(fmt::format("it finds {}, which the good side looks for and does not have", at("rc"))));
}

TEST_F(Mechanism, ALocaleThatIsNotInstalled) {
  build("a.c", "#include <locale.h>\nint main(void) { return !setlocale(LC_ALL, \"\"); }");
  EXPECT_THAT(between("LC_ALL=C.UTF-8 ./program", "LC_ALL=xx_YY.UTF-8 ./program"),
              ElementsAre(testing::StartsWith("looked for /usr/lib/locale/xx_YY.UTF-8/LC_")));
}

// No trial can put that file in place, and the failure does not name it.
TEST_F(Mechanism, AFileThatNeitherSideHasIsNotClaimed) {
  const std::string script = "test $(TZ={} date +%z) != +0000";
  EXPECT_THAT(between(replace_all(script, "{}", "XYZ-1"), replace_all(script, "{}", "Mars/Olympus")),
              testing::IsEmpty());
}

TEST_F(Mechanism, AProgramFromAnotherFolder) {
  write_file(at("old/tool"), "#!/bin/sh\nexit 1\n", 0755);
  write_file(at("new/tool"), "#!/bin/sh\n", 0755);
  EXPECT_THAT(between("PATH=new:old; tool", "PATH=old:new; tool"),
              ElementsAre(fmt::format("it runs {} instead of {}", at("old/tool"), at("new/tool"))));
}

TEST_F(Mechanism, AFileThatMayNotBeUsed) {
  write_file(at("tool"), "#!/bin/sh\n", 0755);
  EXPECT_THAT(between("./tool", "./tool", "chmod -x tool"),
              ElementsAre(fmt::format("could not use {}: Permission denied", at("tool"))));
}

TEST_F(Mechanism, AScriptWhoseInterpreterIsMissingIsNotMissingItself) {
  write_file(at("tool"), "#!/bin/sh\n", 0755);
  EXPECT_THAT(between("./tool", "./tool", R"(printf '#!/bin/sh\r\n' >tool)"),
              ElementsAre(fmt::format("could not use {}: its interpreter /bin/sh\r is not there", at("tool"))));
}

TEST_F(Mechanism, IsNotAZoneFileThatNeedNotExist) {
  EXPECT_THAT(between("TZ=UTC date", "TZ=EST5 date; exit 1"), IsEmpty());
}

TEST_F(Mechanism, IsNotInventedForAnEarlyDeath) {
  build("a.c",
        R"(int main(void) { if (getenv("DIE")) abort(); dlopen("libm.so.6", RTLD_NOW); fopen("/etc/passwd", "r"); })");
  EXPECT_THAT(between("./program", "DIE=1 LD_LIBRARY_PATH=/absent ./program"), IsEmpty());
}

}  // namespace
}  // namespace reprobox::tests
