#include "runner/trial/evidence/backtrace.hpp"

#include <random>

#include "runner/trial/evidence/names.hpp"
#include "tests/support/support.hpp"

namespace reprobox::evidence {
namespace {

using Stack = std::vector<sandbox::Frame>;

// "function@module" or "function@module:line", innermost first. "?" has no name.
Stack stack(const std::string& text) {
  Stack frames;
  for (const std::string& word : split(text)) {
    const Strings parts = split(word, "@");
    const Strings place = split(parts.at(1), ":");
    frames.push_back({parts[0] == "?" ? "" : parts[0], file_name(place[0]), place[0]});
    if (place.size() > 1) frames.back() = {frames.back().function, place[0], place[0], "/src/a.c", std::stoi(place[1])};
  }
  return frames;
}

Stack overflow(const std::string& innermost, const std::string& cycle) {
  std::string text = innermost;
  for (int turn = 0; turn < 64; ++turn) text += " " + cycle;
  Stack frames = stack(text);
  frames.resize(64);
  return frames;
}

constexpr const char* aborting = "?@libc.so.6 raise@libc.so.6 abort@libc.so.6 ";

Stack aborted(const std::string& callers) { return stack(aborting + callers); }

TEST(BacktraceLine, LeavesOutSignalPlumbingAndStartUp) {
  EXPECT_EQ(backtrace_line(aborted("check@x.so walk@x.so:6 main@app")), "abort < check (x.so) < walk (a.c:6)");
  EXPECT_EQ(backtrace_line(stack("main@app:3 ?@libc.so.6 __libc_start_main@libc.so.6 _start@app")), "main (a.c:3)");
  EXPECT_EQ(backtrace_line(stack("__pthread_kill_implementation@libc.so.6:44 __GI_raise@libc.so.6:26 f@app")),
            "f (app)");
  EXPECT_EQ(backtrace_line({}), "");
}

TEST(BacktraceLine, GoesOnUntilItLeavesTheRuntime) {
  EXPECT_EQ(backtrace_line(aborted("?@libstdc++.so.6 std::terminate()@libstdc++.so.6 __cxa_throw@libstdc++.so.6 "
                                   "std::__throw_system_error(int)@libstdc++.so.6 std::mutex::lock()@libcore.so:9 "
                                   "add()@libcore.so:6 main@app")),
            "abort < std::terminate (libstdc++.so.6) < __cxa_throw (libstdc++.so.6) < "
            "std::__throw_system_error (libstdc++.so.6) < add (a.c:6)");
}

TEST(BacktraceLine, DoesNotBlameTheCallerOfNamelessCode) {
  EXPECT_EQ(backtrace_line(stack("?@libblas.so.3 ?@libblas.so.3 dot@numpy.so ?@python3 main@python3")),
            "?? (libblas.so.3) < dot (numpy.so) < main (python3)");
}

TEST(BacktraceLine, ShowsARecursionOnce) {
  EXPECT_EQ(backtrace_line(overflow("", "even@app odd@app")), "even (app) < odd (app) < ... (deep recursion)");
}

TEST(SameCrash, GoesByTheInnermostFramesOutsideTheRuntime) {
  EXPECT_TRUE(same_crash(aborted("f@app main@app"), aborted("__assert_fail@libc.so.6 f@app g@app main@app")));
  EXPECT_FALSE(same_crash(aborted("f@app main@app"), aborted("g@app main@app")));
  EXPECT_FALSE(same_crash(stack("strlen@libc.so.6 f@app:1 main@app:2"), stack("strlen@libc.so.6 main@app:3")));
  EXPECT_FALSE(same_crash(stack("?@libone.so main@app"), stack("?@libtwo.so main@app")));
}

TEST(SameCrash, WhenThereIsTooLittleToTell) {
  EXPECT_TRUE(same_crash({}, stack("f@app")));
  EXPECT_TRUE(same_crash(aborted(""), aborted("f@app")));
  EXPECT_TRUE(same_crash(stack("?@app ?@app"), stack("f@app main@app")));
  EXPECT_TRUE(same_crash(aborted("malloc@libc.so.6 f@app"), aborted("free@libc.so.6 g@app")));
}

TEST(SameCrash, AnywhereInOneRecursion) {
  const Stack freeing = overflow("", "free_value@libjq.so.1 free_array@libjq.so.1");
  EXPECT_TRUE(same_crash(freeing, overflow("count@libgc.so", "free_array@libjq.so.1 free_value@libjq.so.1")));
  EXPECT_FALSE(same_crash(freeing, overflow("", "parse@libjq.so.1")));
}

TEST(SameCrash, InAnotherVersionOfALibrary) {
  EXPECT_TRUE(same_crash(stack("copy_a@libblas-r0.3.20.so gemm@libblas-r0.3.20.so"),
                         stack("copy_b@libblas-r0.3.27.so gemm@libblas-r0.3.27.so")));
  EXPECT_TRUE(same_crash(stack("eval(int)@python3.9"), stack("eval(long)@python3.11")));
  EXPECT_FALSE(same_crash(stack("read@libx.so.1 main@app"), stack("write@libx.so.2 main@app")));
}

TEST(SameCrash, IsReflexiveAndSymmetric) {
  const Strings pool = split(
      "?@libc.so.6 abort@libc.so.6 raise@libc.so.6 malloc@libc.so.6 f@app f@app:1 g@app:2 ?@app "
      "main@app f@libx.so.1 g@libx.so.2 ?@libx.so.1 h@liby.so");
  std::mt19937 random(7);
  const auto any_stack = [&] {
    std::string text;
    for (std::size_t left = random() % 6; left > 0; --left) text += pool[random() % pool.size()] + " ";
    return text;
  };
  for (int round = 0; round < 2000; ++round) {
    const std::string one = any_stack();
    const std::string other = any_stack();
    ASSERT_TRUE(same_crash(stack(one), stack(one))) << one;
    ASSERT_EQ(same_crash(stack(one), stack(other)), same_crash(stack(other), stack(one))) << one << "/ " << other;
  }
}

TEST(ShortFunction, DropsTypesAndParameters) {
  EXPECT_EQ(short_function("void shop::Cart<std::pair<int, int> >::add<int>(std::string const&) const"),
            "shop::Cart::add");
  EXPECT_EQ(short_function("(anonymous namespace)::walk(int)"), "walk");
  EXPECT_EQ(short_function("operator new(unsigned long)"), "operator new");
  EXPECT_EQ(short_function("Less::operator()(int) const"), "Less::operator()");
  EXPECT_EQ(short_function("Log::operator<<(int)"), "Log::operator<<");
  EXPECT_EQ(short_function("run(int)::{lambda(int)#1}::operator()(int) const"), "run::{lambda}::operator()");
  EXPECT_EQ(short_function("name[abi:cxx11]()"), "name");
  EXPECT_EQ(short_function("main.(*Server).Run"), "main.(*Server).Run");
}

TEST(LibraryFamily, IgnoresVersionsAndHashes) {
  EXPECT_EQ(library_family("/lib/libssl.so.3"), library_family("libssl-1a2b3c4d.so.1.1"));
  EXPECT_EQ(library_family("_json.cpython-311-x86_64-linux-gnu.so"), "_json");
  EXPECT_TRUE(is_runtime("libc-2.31.so"));
  EXPECT_FALSE(is_runtime("libc10.so"));
  EXPECT_FALSE(is_runtime("ld.bfd"));
}

}  // namespace
}  // namespace reprobox::evidence
