#include "fixture.hpp"
#include "sandbox/trace/near_misses.hpp"

namespace reprobox::tests {
namespace {

using sandbox::Activity;
using sandbox::Takeover;
using testing::Contains;
using testing::ElementsAre;
using testing::EndsWith;
using testing::IsEmpty;
using testing::Key;
using testing::Not;

// With and without the filter that spares most stops.
class Files : public TracingTest, public testing::WithParamInterface<bool> {
 protected:
  Files() { filtered_ = GetParam(); }
};
INSTANTIATE_TEST_SUITE_P(Filtered, Files, testing::Bool(), testing::PrintToStringParamName());

TEST_P(Files, ReadAreAbsoluteAfterChangingFolder) {
  write_file(at("deep/data.txt"), "x");
  const Activity activity = activity_of("cd deep; cat ./data.txt >/dev/null");
  EXPECT_THAT(activity.used, Contains(at("deep/data.txt")));
  EXPECT_THAT(activity.programs, ElementsAre("/bin/sh", EndsWith("/cat")));
  EXPECT_FALSE(activity.truncated);
}

TEST_P(Files, RelativeToAnOpenFolder) {
  write_file(at("deep/data.txt"), "x");
  build("a.c", R"(int main(void) { openat(open("deep", O_RDONLY), "data.txt", O_RDONLY); })");
  EXPECT_THAT(activity_of("./program").used, Contains(at("deep/data.txt")));
}

TEST_P(Files, AboveALinkedFolderAreBesideItsTarget) {
  write_file(at("real/data.txt"), "x");
  fs::create_directories(at("real/inner"));
  fs::create_symlink("real/inner", at("link"));
  const Activity activity = activity_of("cat link/../data.txt >/dev/null");
  EXPECT_THAT(activity.used, Contains(at("real/data.txt")));
  EXPECT_THAT(activity.climbed, Contains(at("real")));
}

TEST_P(Files, OnlyAskedAboutAreUnread) {
  write_file(at("seen"), "x");
  write_file(at("read"), "x");
  const Activity activity = activity_of("test -e seen; test -e read; true <read; test -e read");
  EXPECT_THAT(activity.used, testing::IsSupersetOf({at("seen"), at("read")}));
  EXPECT_THAT(activity.unread, testing::AllOf(Contains(at("seen")), Not(Contains(at("read")))));
}

TEST_P(Files, MadeByTheCommandAreWrittenAndNotUsed) {
  const Activity activity = activity_of("test -e out; echo x >out; mv out moved; cat moved >/dev/null; mkdir made");
  EXPECT_THAT(activity.written, testing::IsSupersetOf({at("out"), at("moved"), at("made")}));
  EXPECT_THAT(activity.used, Not(Contains(at("moved"))));
  EXPECT_THAT(activity.missing, Not(Contains(Key(at("out")))));
}

TEST_P(Files, ChangedInPlaceAreBoth) {
  write_file(at("base"), "x");
  const Activity activity = activity_of("true <>base; true <>fresh");
  EXPECT_THAT(activity.used, Contains(at("base")));
  EXPECT_THAT(activity.written, Contains(at("base")));
  EXPECT_THAT(activity.used, Not(Contains(at("fresh"))));
}

TEST_P(Files, MissingHaveTheirNearMisses) {
  write_file(at("Config.yaml"), "");
  fs::create_symlink("nowhere", at("broken"));
  const Activity activity = activity_of("true <config.yaml; true <broken; true <unlike-any");
  EXPECT_THAT(activity.missing.at(at("config.yaml")), ElementsAre("Config.yaml"));
  EXPECT_THAT(activity.missing.at(at("broken")), ElementsAre("broken"));
  EXPECT_THAT(activity.missing.at(at("unlike-any")), IsEmpty());
  EXPECT_EQ(activity.last_failures.back(), at("unlike-any"));
}

TEST_P(Files, RefusedHaveTheReason) {
  write_file(at("tool"), "#!/bin/sh\n");
  EXPECT_EQ(activity_of("./tool").refused.at(at("tool")), "Permission denied");
}

TEST_P(Files, IncludeAScriptsInterpreter) {
  build("a.c", "int main(void) { return 0; }");
  write_file(at("tool"), "#!" + at("program") + "\n", 0755);
  EXPECT_THAT(activity_of("./tool").used, testing::IsSupersetOf({at("tool"), at("program")}));
}

TEST_P(Files, LoadedAsLibrariesKeepTheirOrderAndTheNamesAskedFor) {
  build("lib.c", "int f(void) { return 1; }", "-shared -fPIC -o libz9.so.1.0 && cp libz9.so.1.0 liba9.so");
  fs::create_symlink("libz9.so.1.0", at("libz9.so.1"));
  build("a.c", R"(int main(void) { dlopen("./libz9.so.1", RTLD_NOW); dlopen("./liba9.so", RTLD_NOW); })");
  const Activity activity = activity_of("./program");
  EXPECT_THAT(activity.libraries, ElementsAre(EndsWith("/libc.so.6"), at("libz9.so.1"), at("liba9.so")));
  EXPECT_EQ(activity.real_paths.at(at("libz9.so.1")), at("libz9.so.1.0"));
}

using Watching = TracingTest;

TEST_F(Watching, SurvivesBadPathArguments) {
  build("a.c", R"(char long_name[9000];
    int main(void) { for (int i = 0; i < 8999; ++i) long_name[i] = 'x';
                     open(long_name, O_RDONLY); open((char*)1, O_RDONLY); openat(999, "a", O_RDONLY); return 4; })");
  EXPECT_EQ(watch("./program", sandbox::Watch::activity).exit, 4);
}

TEST_F(Watching, IsBounded) {
  build("a.c", R"(int main(void) { char name[4000];
    for (int i = 0; i < 2000; ++i) { sprintf(name, "/absent/%03900d", i); access(name, F_OK); } })");
  const Activity activity = activity_of("./program");
  EXPECT_TRUE(activity.truncated);
  EXPECT_LT(json_text(activity).size(), 5 * mebibyte);
}

TEST_F(Watching, TellsAnotherMachineFromLoopback) {
  // The descriptor is invalid, so nothing is ever sent.
  build("a.c", R"(#include <arpa/inet.h>
    int main(int n, char** v) { struct sockaddr_in a = {AF_INET, 9, {inet_addr(v[1])}}; connect(-1, (void*)&a, sizeof a); })");
  EXPECT_FALSE(activity_of("./program 127.0.0.1").network);
  EXPECT_TRUE(activity_of("./program 192.0.2.1").network);
}

class Symbols : public TracingTest {
 protected:
  void SetUp() override {
    build("lib.c", "int used(void) { return 1; } int idle(void) { return 1; }",
          "-shared -fPIC -o libone.so && cp libone.so libtwo.so");
    build("a.c",
          "int used(void), idle(void); int main(int n, char** v) { if (n > 9) idle(); used(); if (n > 1) "
          "raise(SIGKILL); }",
          "-L. -lone -Wl,-z,lazy,-rpath,'$ORIGIN' -o program");
  }
};

TEST_F(Symbols, WithOneDefinitionAreNoTakeover) { EXPECT_THAT(activity_of("./program").takeovers, IsEmpty()); }

TEST_F(Symbols, CalledInAPreloadedLibraryAreTakenOver) {
  const std::vector<Takeover> takeovers = activity_of("LD_PRELOAD=./libtwo.so ./program").takeovers;
  ASSERT_EQ(takeovers.size(), 1);
  EXPECT_EQ(takeovers[0].provider, at("libtwo.so"));
  EXPECT_EQ(takeovers[0].displaced, at("libone.so"));
  EXPECT_THAT(takeovers[0].symbols, ElementsAre("used"));
}

TEST_F(Symbols, OfAKilledProcessAreStillRead) {
  EXPECT_EQ(activity_of("LD_PRELOAD=./libtwo.so exec ./program die").takeovers.size(), 1);
}

TEST(SimilarNames, DifferInCaseVersionEndingOrOneLetter) {
  const Strings names{"libaccel.so", "libaccel.so.2", "libacl.so.1", "libm.so.6",
                      "app.yml",     "settings.ini",  "python3.11"};
  EXPECT_THAT(sandbox::similar_names("libaccel.so.1", names), ElementsAre("libaccel.so", "libaccel.so.2"));
  EXPECT_THAT(sandbox::similar_names("app.yaml", names), ElementsAre("app.yml"));
  EXPECT_THAT(sandbox::similar_names("setings.ini", names), ElementsAre("settings.ini"));
  EXPECT_THAT(sandbox::similar_names("python", names), ElementsAre("python3.11"));
  EXPECT_THAT(sandbox::similar_names("libz.so.6", names), IsEmpty());
}

}  // namespace
}  // namespace reprobox::tests
