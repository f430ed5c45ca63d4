#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <csignal>

#include "fixture.hpp"

namespace reprobox::tests {
namespace {

using sandbox::Outcome;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using Crash = TracingTest;

constexpr const char* faulty = "void fault(void) { *(volatile int*)0 = 1; }\n";

std::string with_fault(const std::string& rest) { return faulty + rest; }

TEST_F(Crash, NamesTheProcessSignalFunctionAndLine) {
  build("a.c", with_fault("int main(void) {\n fault();\n}"));
  const Outcome outcome = watch("exec ./program");
  EXPECT_EQ(outcome.signal, "SIGSEGV");
  EXPECT_EQ(outcome.process, "program");
  ASSERT_GE(outcome.frames.size(), 2);
  EXPECT_EQ(outcome.frames[0].function, "fault");
  EXPECT_EQ(outcome.frames[0].module, "program");
  EXPECT_EQ(outcome.frames[0].path, at("program"));
  EXPECT_THAT(outcome.frames[1].file, testing::EndsWith("a.c"));
  EXPECT_EQ(outcome.frames[1].line, 3);
}

TEST_F(Crash, IsSeenBehindShells) {
  build("a.c", with_fault("int main(void) { fault(); }"));
  const Outcome outcome = watch("sh -c './program; true'; exit 3");
  EXPECT_EQ(outcome.exit, 3);
  EXPECT_EQ(outcome.signal, "SIGSEGV");
  EXPECT_EQ(outcome.process, "program");
}

TEST_F(Crash, DoesNotExplainASuccess) {
  build("a.c", "int main(void) { abort(); }");
  const Outcome outcome = watch("./program; true");
  EXPECT_EQ(outcome.signal, std::nullopt);
  EXPECT_THAT(outcome.frames, IsEmpty());
}

TEST_F(Crash, IsNeitherAnExitStatusNorATerminatedChild) {
  EXPECT_EQ(watch("exit 139").signal, std::nullopt);
  EXPECT_EQ(watch("sh -c 'kill -TERM $$'; exit $?").signal, std::nullopt);
  EXPECT_EQ(watch("yes | true; exit 1").signal, std::nullopt);
}

TEST_F(Crash, OfTheFirstProcessMayBeAnySignal) { EXPECT_EQ(watch("kill -TERM $$").signal, "SIGTERM"); }

TEST_F(Crash, ThatMatchesTheExitStatusIsPreferred) {
  build("a.c", with_fault("int main(int n, char** v) { if (n > 1) abort(); fault(); }"));
  EXPECT_EQ(watch("./program; s=$?; ./program abort; exit $s").signal, "SIGSEGV");
  EXPECT_EQ(watch("./program; ./program abort; exit 1").signal, "SIGABRT");
}

TEST_F(Crash, InAThreadShowsThatThread) {
  build("a.c", with_fault(R"(void* idle(void* p) { pause(); } void* worker(void* p) { fault(); }
    int main(void) { pthread_t t; pthread_create(&t, 0, idle, 0); pthread_create(&t, 0, worker, 0); pause(); })"));
  const Strings functions = functions_of(watch("./program; exit $?"));
  ASSERT_GE(functions.size(), 2);
  EXPECT_EQ(functions[0], "fault");
  EXPECT_EQ(functions[1], "worker");
}

TEST_F(Crash, InAThreadThatOutlivesTheMainOne) {
  build("a.c", with_fault(R"(pthread_t first; void* worker(void* p) { pthread_join(first, 0); fault(); }
    int main(void) { pthread_t t; first = pthread_self(); pthread_create(&t, 0, worker, 0); pthread_exit(0); })"));
  const Outcome outcome = watch("exec ./program");
  EXPECT_EQ(outcome.signal, "SIGSEGV");
  EXPECT_EQ(outcome.process, "program");
}

TEST_F(Crash, AfterAThreadCalledExec) {
  build("a.c", with_fault(R"(void* worker(void* p) { execl("./program", "program", "again", NULL); }
    int main(int n, char** v) { if (n > 1) fault(); pthread_t t; pthread_create(&t, 0, worker, 0); pause(); })"));
  EXPECT_THAT(functions_of(watch("exec ./program", sandbox::Watch::activity)), Contains("fault"));
}

TEST_F(Crash, IsNotASignalThatIsSurvived) {
  build("a.c", with_fault(R"(sigjmp_buf back; void handle(int s) { siglongjmp(back, 1); }
    int main(void) { signal(SIGSEGV, handle); for (int i = 0; i < 500; ++i) if (!sigsetjmp(back, 1)) fault(); return 1; })"));
  const Outcome outcome = watch("./program");
  EXPECT_EQ(outcome.exit, 1);
  EXPECT_EQ(outcome.signal, std::nullopt);
}

TEST_F(Crash, AfterASurvivedFaultShowsTheFatalOne) {
  build("a.c", with_fault(R"(sigjmp_buf back; void handle(int s) { siglongjmp(back, 1); }
    int main(void) { signal(SIGSEGV, handle); if (!sigsetjmp(back, 1)) fault();
                     signal(SIGSEGV, SIG_DFL); *(volatile int*)8 = 1; })"));
  EXPECT_EQ(functions_of(watch("./program")).at(0), "main");
}

TEST_F(Crash, RaisedAgainByAHandlerKeepsItsFirstFrames) {
  build("a.c", with_fault(R"(void handle(int s) { signal(s, SIG_DFL); raise(s); }
    int main(void) { struct sigaction a = {.sa_handler = handle, .sa_flags = SA_NODEFER}; sigaction(SIGSEGV, &a, 0); fault(); })"));
  EXPECT_EQ(functions_of(watch("./program")).at(0), "fault");
}

TEST_F(Crash, AnAbortIsNotTheSignalThatWasSurvivedBeforeIt) {
  build("a.c",
        with_fault(R"(void handle(int s) {} __attribute__((noinline)) void harmless(void) { kill(getpid(), SIGABRT); }
    int main(void) { signal(SIGABRT, handle); harmless(); signal(SIGABRT, SIG_DFL); abort(); })"));
  EXPECT_THAT(functions_of(watch("./program")), testing::AllOf(Contains("abort"), testing::Not(Contains("harmless"))));
}

TEST_F(Crash, AnAbortThatAHandlerRaisesAgainKeepsItsFirstFrames) {
  build("a.c", with_fault(R"(void handle(int s) { signal(s, SIG_DFL); raise(s); }
    int main(void) { struct sigaction a = {.sa_handler = handle, .sa_flags = SA_NODEFER}; sigaction(SIGABRT, &a, 0); abort(); })"));
  EXPECT_THAT(functions_of(watch("./program")), testing::AllOf(Contains("abort"), testing::Not(Contains("handle"))));
}

TEST_F(Crash, TurnedIntoAnAbortStillReachesTheFault) {
  build("a.c", with_fault("void handle(int s) { abort(); } int main(void) { signal(SIGSEGV, handle); fault(); }"));
  const Outcome outcome = watch("./program");
  EXPECT_EQ(outcome.signal, "SIGABRT");
  EXPECT_THAT(functions_of(outcome), testing::IsSupersetOf({"abort", "handle", "main"}));
}

TEST_F(Crash, PassedOnByAWrapperBelongsToTheChild) {
  build("a.c", with_fault("int main(void) { fault(); }"));
  EXPECT_EQ(watch("./program; kill -SEGV $$").process, "program");
  EXPECT_EQ(watch("exec timeout 60 ./program").process, "program");
}

TEST_F(Crash, ByStackOverflowHasBoundedFrames) {
  build("a.c", "int down(int n) { return down(n + 1) + 1; } int main(void) { down(0); }");
  const Strings functions = functions_of(watch("ulimit -s 1024; ./program"));
  EXPECT_EQ(functions.size(), 64);
  EXPECT_THAT(functions, testing::Each("down"));
}

TEST_F(Crash, ThroughANullFunctionPointerShowsTheCaller) {
  build("a.c", "void (*volatile hook)(void); void caller(void) { hook(); hook = 0; } int main(void) { caller(); }",
        "-O1 -fno-inline -o program");
  EXPECT_THAT(functions_of(watch("./program")), testing::IsSupersetOf({"caller", "main"}));
}

TEST_F(Crash, HasDemangledAndInlinedFrames) {
  build("a.cpp", R"(namespace shop { inline __attribute__((always_inline)) void inner(int* p) { *(volatile int*)p = 1; }
    __attribute__((noinline)) void outer(int* p) { inner(p); } }
    int main(int n, char**) { shop::outer((int*)(long)n); })",
        "-g -O1 -o program");
  const Outcome outcome = watch("./program");
  ASSERT_GE(outcome.frames.size(), 2);
  EXPECT_THAT(outcome.frames[0].function, HasSubstr("inner"));
  EXPECT_EQ(outcome.frames[0].line, 1);
  EXPECT_EQ(outcome.frames[1].function, "shop::outer(int*)");
  EXPECT_EQ(outcome.frames[1].line, 2);
}

TEST_F(Crash, InAStrippedLibraryGetsItsSonameAndNoFalseFunction) {
  build("lib.c",
        "static void hidden(void); void shown(void) { hidden(); } static void hidden(void) { *(volatile int*)0 = 1; }",
        "-shared -fPIC -s -Wl,-soname,libx.so.1 -o libx.so.1.2.3");
  build("a.c", R"(int main(void) { ((void (*)(void))dlsym(dlopen("./libx.so.1.2.3", RTLD_NOW), "shown"))(); })");
  const Outcome outcome = watch("./program");
  ASSERT_GE(outcome.frames.size(), 2);
  EXPECT_EQ(outcome.frames[0].function, "");
  EXPECT_EQ(outcome.frames[0].module, "libx.so.1");
  EXPECT_EQ(outcome.frames[1].function, "shown");
  EXPECT_EQ(outcome.frames[1].line, 0);
}

TEST_F(Crash, UsesASeparateDebugFile) {
  build("a.c", with_fault("int main(void) { fault(); }"),
        "-g -o program && objcopy --only-keep-debug program p.debug && objcopy -S --add-gnu-debuglink=p.debug program");
  EXPECT_EQ(watch("./program").frames.at(0).line, 1);
  EXPECT_EQ(watch("rm p.debug; mkfifo p.debug; ./program").frames.at(0).line, 0);
}

TEST_F(Crash, UnderQemuNamesTheGuestAndShowsNoFramesOfQemu) {
  const std::string qemu = sandbox::host_arch() == "amd64" ? "qemu-x86_64-static" : "qemu-aarch64-static";
  if (!have_program(qemu)) GTEST_SKIP() << "needs qemu-user-static";
  build("a.c", with_fault("int main(void) { fault(); }"));
  const Outcome outcome = watch(qemu + " ./program; exit 1", sandbox::Watch::activity);
  EXPECT_EQ(outcome.signal, "SIGSEGV");
  EXPECT_EQ(outcome.process, "program");
  EXPECT_THAT(outcome.frames, IsEmpty());
  EXPECT_THAT(outcome.activity->libraries, Contains(testing::EndsWith("/libc.so.6")));
}

using Following = TracingTest;

TEST_F(Following, KeepsJobControl) {
  const Outcome outcome = watch(R"(sh -c 'kill -STOP $$; exit 7' & p=$!
    sleep 0.2; kill -0 $p || exit 1; (while kill -CONT $p; do sleep 0.05; done) & wait $p)");
  EXPECT_EQ(outcome.exit, 7);
}

TEST_F(Following, LeavesNoDescendant) {
  EXPECT_EQ(watch("setsid sleep 600 & echo $! >pid; sleep 0.1", sandbox::Watch::activity).exit, 0);
  const fs::path program = "/proc/" + trim(read_file(at("pid"))) + "/exe";
  std::error_code gone;
  EXPECT_EQ(fs::read_symlink(program, gone), "");
}

TEST_F(Following, OnlyWaitsWherePtraceIsRefused) {
  before_following_ = [] {
    std::array<sock_filter, 4> code{
        {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_ptrace, 0, 1),
         BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EPERM), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)}};
    const sock_fprog filter{code.size(), code.data()};
    ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
  };
  const Outcome outcome = watch("cat /dev/null && exit 5", sandbox::Watch::activity);
  EXPECT_EQ(outcome.exit, 5);
  EXPECT_FALSE(outcome.activity);
  EXPECT_THAT(sentences(outcome.missing), testing::ElementsAre(HasSubstr("Tracing is refused")));
}

}  // namespace
}  // namespace reprobox::tests
