#include "runner/trial/evidence/memcheck.hpp"
#include "runner/trial/evidence/python_stack.hpp"
#include "tests/support/support.hpp"

namespace reprobox::evidence {
namespace {

TEST(PythonStack, IsThatOfTheCrashingThread) {
  const std::string report = R"(Fatal Python error: Segmentation fault

Thread 0x00007f01 (most recent call first):
  File "/usr/lib/python3.11/threading.py", line 320 in wait

Current thread 0x00007f02 [worker] (most recent call first):
  Garbage-collecting
  File "/work/my app.py", line 3 in load
  File "<frozen importlib._bootstrap>", line 241 in _call_with_frames_removed
  File "<string>", line 1 in <module>

Thread 0x00007f03 (most recent call first):
  File "/work/idle.py", line 9 in idle
)";
  const Strings stack{"load (/work/my app.py:3)", "<module> (<string>:1)"};
  EXPECT_EQ(read_python_stack(report), stack);
  EXPECT_EQ(read_python_stack(replace_all(report, "\n", "\r\n")), stack);
  EXPECT_EQ(read_python_stack(replace_all(report, "Current thread", "Thread")), Strings());
}

TEST(MemcheckLogs, TheProcessThatCrashedComesFirstAndTheLoaderIsPassedOver) {
  const MemcheckLog log = read_memcheck_log(R"(==3== Invalid write of size 1
==3==    at 0x1091: helper (tool.c:4)
==3== 
==12== Invalid read of size 8
==12==    at 0x4023: strncmp (strcmp-sse2.S:162)
==12==    by 0x4004: is_dst (dl-load.c:216)
==12== 
==12== Invalid read of size 8
==12==    at 0x1091: shop::Cart<int>::add(int const&) (in /work/lib/libshop.so)
==12==    by 0x4870: (below main) (libc_start_call_main.h:58)
==12==  Address 0x4a4 is 72 bytes inside a block of size 2,048 free'd
==12==    at 0x4844: free (vg_replace_malloc.c:872)
==12==    by 0x1091: release (a.c:3)
==12== 
==12== Invalid read of size 1
==12==    at 0x1092: main (a.c:8)
==12== 
==12== Process terminating with default action of signal 11 (SIGSEGV)
)");
  EXPECT_EQ(log.error,
            (Strings{"Invalid read of size 8", "  shop::Cart::add (libshop.so)",
                     "Address 0x4a4 is 72 bytes inside a block of size 2,048 free'd", "  free", "  release (a.c:3)"}));
  EXPECT_EQ(log.trouble, "");
  EXPECT_EQ(read_memcheck_log("==4== valgrind: Unrecognised instruction at address 0x1.\n").trouble,
            "Unrecognised instruction at address 0x1.");
}

TEST(HeapDamage, IsACrashInTheAllocatorOrAfterItsComplaint) {
  const auto crash = [](const char* signal, const char* err, const char* function) {
    return sandbox::Outcome{
        .kind = sandbox::Kind::crash, .signal = signal, .err = err, .frames = {{function, "libc.so.6"}}};
  };
  EXPECT_TRUE(suggests_heap_damage(crash("SIGABRT", "free(): double free detected in tcache 2\n", "abort")));
  EXPECT_TRUE(suggests_heap_damage(crash("SIGSEGV", "", "malloc")));
  EXPECT_FALSE(suggests_heap_damage(crash("SIGSEGV", "", "strlen")));
  EXPECT_FALSE(suggests_heap_damage(crash("SIGABRT", "what():  std::bad_alloc\n", "operator new(unsigned long)")));
}

}  // namespace
}  // namespace reprobox::evidence
