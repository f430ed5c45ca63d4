#include "tests/program/program.hpp"

namespace reprobox::tests {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::UnorderedElementsAre;

class Explore : public ProgramTest {
 protected:
  // Topics that install nothing.
  Ran explore(const Strings& more = {}, const std::string& topics = "own,threads,account,limits,containers") const {
    Strings arguments{"explore", "manifest.yaml", "--json", "--only", topics};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return reprobox(arguments);
  }

  static std::vector<Strings> flip_ids(const Ran& ran) {
    return cause_ids({{"bisect", {{"causes", ran.json().at("explore").at("flips")}}}});
  }

  void write_example_without(const std::string& name, const Strings& lines_starting) const {
    fs::copy(example(name).parent_path(), folder());
    const std::string text = read_file(folder() / "manifest.yaml");
    Strings lines = split_lines(text.substr(0, text.find("\nbaseline:")));
    for (const std::string& start : lines_starting) {
      std::erase_if(lines, [&](const std::string& line) { return trim(line).starts_with(start); });
    }
    write("manifest.yaml", join(lines, "\n"));
  }
};

TEST_F(Explore, FindsEachTriggerOfAPassingSideCrashesFirst) {
  write_manifest(R"sh(script: |
  [ -n "$HOME" ] || exit 3
  [ "$(umask) $(ulimit -n)" != "0077 256" ] || kill -SEGV $$
)sh");
  const Ran ran = explore();
  ASSERT_EQ(ran.status, 0) << ran;
  EXPECT_EQ(flip_ids(ran), (std::vector<Strings>{{"env:HOME"}, {"limit:nofile", "system:umask"}}));
  const Json found = ran.json().at("explore");
  EXPECT_EQ(found["flips"][1][0], (Json{{"id", "env:HOME"}, {"good", "/root"}, {"bad", nullptr}}));
  EXPECT_EQ(found["evidence"][0]["outcome"], "SIGSEGV");

  const Ran again = reprobox({"bisect", "--json", found["evidence"][0]["record"]});
  EXPECT_EQ(cause_ids(again.json()), (std::vector<Strings>{{"limit:nofile", "system:umask"}})) << again;
}

TEST_F(Explore, WithExpectLooksPastOtherFailures) {
  write_manifest(R"sh(script: |
  [ -n "$HOME" ] || exit 3
  [ $(umask) != 0077 ] || kill -ABRT $$
)sh");
  const Ran ran = explore({"--expect", "signal=SIGABRT", "-j", "2"});
  EXPECT_EQ(flip_ids(ran), (std::vector<Strings>{{"system:umask"}})) << ran;
  EXPECT_EQ(ran.json()["explore"]["other_effect"], Json{"no HOME"});
}

TEST_F(Explore, FindsEveryWayOutOfAFailingSide) {
  write_manifest(R"sh(env: {NEEDED: 1, RISKY: 1}
script: |
  [ -n "$NEEDED" ] || exit 9
  [ -z "$RISKY" ] || [ "$OMP_NUM_THREADS" = 1 ] || kill -SEGV $$
)sh");
  const Ran ran = explore();
  ASSERT_EQ(ran.status, 0) << ran;
  EXPECT_THAT(flip_ids(ran), UnorderedElementsAre(Strings{"env:RISKY"}, Strings{"env:OMP_NUM_THREADS"}));
  const Json threads{{"id", "env:OMP_NUM_THREADS"}, {"good", "1"}, {"bad", nullptr}};
  EXPECT_THAT(ran.json()["explore"]["flips"].get<std::vector<Json>>(), Contains(Json::array({threads})));
}

TEST_F(Explore, TakesNoLuckyPassForAWayOut) {
  write("every_other", "echo >>/tally/runs\n[ \"$OMP_NUM_THREADS\" = 1 ] || [ $(($(wc -l </tally/runs) % 2)) = 0 ]\n");
  fs::create_directory(folder() / "tally");
  write_manifest(
      "files: {every_other: every_other}\nmounts: {/tally: {host: tally, write: true}}\nscript: sh every_other");
  const Ran ran = explore({"--allow", "mounts"});
  EXPECT_EQ(flip_ids(ran), (std::vector<Strings>{{"env:OMP_NUM_THREADS"}})) << ran;
  EXPECT_EQ(ran.json()["explore"]["trials"], split_lines(read_file(folder() / "tally/runs")).size());
}

TEST_F(Explore, FindsTheSeedThatMakesAFlakeSteady) {
  write_manifest(R"sh(script: perl -e 'my %h = (a => 1, b => 2); exit((keys %h)[0] eq "a")')sh");
  const Ran flaky = reprobox({"run", "manifest.yaml", "--repeat", "40", "--no-bisect"});
  EXPECT_THAT(flaky.out, HasSubstr("what makes it fail every time"));
  const Ran ran = explore({"--repeat", "40"}, "seeds");
  ASSERT_EQ(ran.status, 0) << ran;
  const Json triggers = ran.json()["explore"]["triggers"];
  ASSERT_EQ(triggers.size(), 1U) << ran;
  ASSERT_EQ(triggers[0]["change"].size(), 1U) << ran;
  EXPECT_EQ(triggers[0]["change"][0]["id"], "env:PERL_HASH_SEED");
  const std::string seed = "PERL_HASH_SEED=" + triggers[0]["change"][0]["bad"].get<std::string>();
  EXPECT_EQ(reprobox({"run", "manifest.yaml", "--env", seed, "--repeat", "20", "--no-bisect", "--json"})
                .json()["repeat"]["failures"],
            20);
}

TEST_F(Explore, GivesNoTriggerForPureChanceAndFindsASetting) {
  write_manifest(R"sh(script: '[ "$OMP_NUM_THREADS" != 16 ] && [ $(od -An -N1 -tu1 /dev/urandom) -lt 128 ]')sh");
  const Ran ran = explore({"--repeat", "40"}, "seeds,threads");
  const Json triggers = ran.json()["explore"]["triggers"];
  ASSERT_EQ(triggers.size(), 1U) << ran;
  EXPECT_EQ(triggers[0]["change"][0]["id"], "env:OMP_NUM_THREADS");
}

TEST_F(Explore, EndsARunningTrialAtMaxTime) {
  write_manifest("timeout: 1h\nscript: sleep 3000");
  const Ran ran = explore({"--max-time", "1s"});
  EXPECT_EQ(ran.status, 1) << ran;
  EXPECT_EQ(ran.json()["explore"]["reason"], "stopped at --max-time 1s");
}

TEST_F(Explore, TestsInGroupsAndSaysWhenNothingFlips) {
  write_manifest("script: 'true'");
  const Ran ran = explore();
  EXPECT_EQ(ran.status, 1) << ran;
  const Json found = ran.json().at("explore");
  EXPECT_EQ(found["status"], "not_reproduced");
  EXPECT_LT(found["trials"], found["no_effect"].size() / 2);
}

TEST_F(Explore, ListsWhatTheBudgetLeftOut) {
  write_manifest("script: 'true'");
  const Ran ran = reprobox({"explore", "manifest.yaml", "--max-trials", "4"});
  EXPECT_EQ(ran.status, 1) << ran;
  EXPECT_THAT(ran.out, HasSubstr("Not tried"));
  EXPECT_THAT(ran.out, HasSubstr("jemalloc"));
  EXPECT_THAT(ran.out, HasSubstr("--max-trials 4"));
}

TEST_F(Explore, InstallsWhatAnEntryNeedsAndGoesOnWithoutWhatIsNotThere) {
  write("mine.yaml", R"sh(topics:
  mine:
    - {name: gone, needs: [no-such-package-anywhere]}
    - {name: jemalloc, preload: libjemalloc.so.2, needs: [libjemalloc2]}
)sh");
  write_manifest("script: '! grep -q jemalloc /proc/self/maps'");
  const Ran ran = explore({"--catalogue", "mine.yaml"}, "mine");
  EXPECT_EQ(flip_ids(ran), (std::vector<Strings>{{"apt:libjemalloc2", "env:LD_PRELOAD"}})) << ran;
  EXPECT_EQ(ran.json()["explore"]["not_tried"][0]["change"], "gone");
}

TEST_F(Explore, RefusesAnUnknownTopic) {
  write_manifest("script: 'true'");
  const Ran ran = explore({}, "weather");
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.err, HasSubstr("allocators"));
}

TEST_F(Explore, FindsTheTcmallocCrash) {
  if (!slow_tests_wanted()) GTEST_SKIP() << "installs a compiler twice";
  write_example_without("tcmalloc-unwind", {"LD_PRELOAD"});
  const Ran ran = explore({}, "allocators");
  ASSERT_EQ(ran.status, 0) << ran;
  EXPECT_EQ(ran.json()["explore"]["flips"][0][0]["bad"], "libtcmalloc.so.4");
  EXPECT_EQ(ran.json()["explore"]["evidence"][0]["outcome"], "SIGABRT");
}

TEST_F(Explore, FindsAThreadCountAndAnOpenBlasThatPass) {
  if (!slow_tests_wanted()) GTEST_SKIP() << "downloads several conda environments";
  write_example_without("openblas-thread-stack", {});
  const Ran ran = explore({"--max-time", "15m"}, "threads,versions");
  EXPECT_THAT(flip_ids(ran), Contains(Strings{"env:OPENBLAS_NUM_THREADS"})) << ran;
  EXPECT_THAT(flip_ids(ran), Contains(Strings{"conda:libopenblas"}));
}

}  // namespace
}  // namespace reprobox::tests
