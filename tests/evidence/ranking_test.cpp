#include "runner/trial/evidence/mechanism.hpp"
#include "tests/support/support.hpp"

namespace reprobox::evidence {
namespace {

using sandbox::Outcome;
using testing::ElementsAre;
using testing::IsEmpty;

Outcome loading(const Strings& libraries) {
  Outcome outcome;
  outcome.activity = {.used = {libraries.begin(), libraries.end()}, .libraries = libraries};
  return outcome;
}

Strings sentences_for(const sandbox::Outcome& good, const sandbox::Outcome& bad) {
  return explain(good, bad, {.run = [](const Experiment&) { return true; }});
}

TEST(Mechanism, ALostFileIsNamedOnlyIfTheGoodSideFailsWithoutIt) {
  sandbox::Outcome good = loading({});
  sandbox::Outcome bad = loading({});
  good.activity->used = {"/etc/idle.conf", "/etc/vital.conf"};
  bad.activity->missing = {{"/etc/idle.conf", {}}, {"/etc/vital.conf", {}}};
  const auto run = [](const Experiment& experiment) {
    return experiment.on_good_side && experiment.removed == "/etc/vital.conf";
  };
  EXPECT_THAT(explain(good, bad, {.run = run}),
              ElementsAre("looked for /etc/vital.conf, which only the good side has"));
}

TEST(Mechanism, OfAPackagesLibrariesOnlyOneThatTheFailurePointsAtIsNamed) {
  sandbox::Outcome bad = loading({"/lib/libh.so.2"});
  EXPECT_THAT(explain(loading({"/lib/libh.so.1"}), bad, {.needs_ties = true}), IsEmpty());
  bad.err = "libh.so.2: undefined symbol: f";
  EXPECT_THAT(explain(loading({"/lib/libh.so.1"}), bad, {.needs_ties = true}),
              ElementsAre("it loads libh.so.2 instead of libh.so.1"));
}

TEST(Explain, SaysNothingWithoutActivityOrADifference) {
  const Outcome run = loading({"/lib/libc.so.6"});
  EXPECT_THAT(sentences_for({}, run), IsEmpty());
  EXPECT_THAT(sentences_for(run, run), IsEmpty());
  EXPECT_THAT(sentences_for(run, loading({"/usr/lib/libc.so.6"})), IsEmpty());
}

TEST(Explain, PicksFromACrowdWhatIsInTheBacktrace) {
  Strings before;
  Strings after;
  for (const char letter : std::string("defghijk")) {
    before.push_back(fmt::format("/lib/lib{}.so.1", letter));
    after.push_back(fmt::format("/lib/lib{}.so.2", letter));
  }
  Outcome bad = loading(after);
  EXPECT_THAT(sentences_for(loading(before), bad), IsEmpty());
  bad.frames = {{.module = "libh.so.2"}};
  EXPECT_THAT(sentences_for(loading(before), bad), ElementsAre("it loads libh.so.2 instead of libh.so.1"));
}

TEST(Explain, PrefersTheMissingFileThatTheErrorNames) {
  Outcome good = loading({});
  good.activity->used = {"/etc/first.conf", "/etc/second.conf"};
  Outcome bad = loading({});
  bad.activity->missing = {{"/etc/first.conf", {}}, {"/etc/second.conf", {}}};
  bad.err = "fatal: second.conf is required\n";
  EXPECT_EQ(sentences_for(good, bad).at(0), "looked for /etc/second.conf, which only the good side has");
}

TEST(Explain, IgnoresWhatOnlyTheErrorPathLooksFor) {
  Outcome bad = loading({});
  bad.activity->missing = {{"/usr/share/locale/en/LC_MESSAGES/libc.mo", {}}, {"/work/<string>", {}}};
  bad.activity->last_failures = {"/usr/share/locale/en/LC_MESSAGES/libc.mo", "/work/<string>"};
  bad.err = "File \"<string>\", line 1\n";
  EXPECT_THAT(sentences_for(loading({}), bad), IsEmpty());
}

TEST(Explain, DoesNotPairUnrelatedFilesOfOneName) {
  Outcome good = loading({});
  Outcome bad = loading({});
  good.activity->used = {"/site-packages/web/__init__.py", "/site-packages/late/__init__.py",
                         "/site-packages/late/util.py", "/lib/random.py"};
  bad.activity->used = {"/site-packages/web/__init__.py", "/site-packages/web/new/__init__.py",
                        "/site-packages/web/util.py", "/work/random.py"};
  EXPECT_THAT(sentences_for(good, bad), ElementsAre("it reads /work/random.py instead of /lib/random.py"));
  good.activity->missing = {{"/site-packages/web/new/__init__.py", {}}};
  EXPECT_THAT(join(sentences_for(good, bad), "\n"), testing::Not(testing::HasSubstr("/late/")));
}

TEST(Explain, KeepsOneTakeoverAmongManyByAnAllocator) {
  const Strings before{"/a.so", "/b.so", "/c.so", "/d.so", "/e.so", "/f.so"};
  Outcome bad = loading(before);
  bad.activity->libraries.insert(bad.activity->libraries.end(), {"/heap.so", "/shim.so"});
  for (const std::string& library : before) bad.activity->takeovers.push_back({"/heap.so", library, {"malloc"}});
  bad.activity->takeovers.push_back({"/shim.so", "/a.so", {"walk"}});
  EXPECT_EQ(sentences_for(loading(before), bad).at(0), "it also loads shim.so, which takes over walk from a.so");
}

TEST(Explain, DoesNotArgueFromAnIncompleteList) {
  Outcome good = loading({});
  EXPECT_THAT(sentences_for(good, loading({"/lib/libx.so"})), ElementsAre("it also loads libx.so"));
  good.activity->truncated = true;
  EXPECT_THAT(sentences_for(good, loading({"/lib/libx.so"})), IsEmpty());
}

TEST(Explain, SeesAnotherOrderOfLoading) {
  EXPECT_THAT(sentences_for(loading({"/math.so", "/_socket.so"}), loading({"/_socket.so", "/math.so"})), IsEmpty());
  EXPECT_THAT(sentences_for(loading({"/lib/liba.so", "/lib/libb.so"}), loading({"/lib/libb.so", "/lib/liba.so"})),
              ElementsAre("it loads liba.so after libb.so instead of before it"));
}

TEST(Explain, NamesTheTakenSymbolThatCrashed) {
  Outcome bad = loading({"/lib/libshim.so", "/lib/libx.so"});
  bad.activity->takeovers = {{"/lib/libshim.so", "/lib/libx.so", {"large", "small"}}};
  bad.frames = {{.function = "small", .module = "libshim.so"}};
  EXPECT_THAT(sentences_for(loading({"/lib/libx.so"}), bad),
              ElementsAre("it also loads libshim.so, which takes over small from libx.so"));
}

TEST(Explain, SaysNothingOfAPythonExceptionWithoutATie) {
  Outcome bad = loading({"/lib/_json.so"});
  bad.activity->missing = {{"/web/new/__init__.so", {"__init__.py"}}, {"/web/site.cfg", {}}};
  bad.activity->last_failures = {"/web/new/__init__.so", "/web/site.cfg"};
  bad.err = "Traceback (most recent call last):\nImportError: cannot import name 'quote'\n";
  EXPECT_THAT(sentences_for(loading({}), bad), IsEmpty());
  bad.err += "FileNotFoundError: '/web/site.cfg'\n";
  EXPECT_THAT(sentences_for(loading({}), bad), ElementsAre("looked for /web/site.cfg, which is not there"));
}

TEST(Explain, LeavesOutALibraryThatMerelyCameAlong) {
  Outcome bad = loading({"/lib/libshim.so", "/lib/libx.so", "/lib/libzip.so"});
  bad.activity->takeovers = {{"/lib/libshim.so", "/lib/libx.so", {"walk_start"}}};
  bad.frames = {{.function = "walk_on", .module = "plugin.so"}};
  EXPECT_THAT(sentences_for(loading({"/lib/libx.so"}), bad),
              ElementsAre("it also loads libshim.so, which takes over walk_start from libx.so"));
}

TEST(Explain, NamesThePlaceThatASearchStartedWith) {
  Outcome bad = loading({});
  bad.activity->missing = {{"/locale/en/LC_CTYPE", {}}, {"/locale/en_US/LC_CTYPE", {}}};
  bad.activity->last_failures = {"/locale/en/LC_CTYPE"};
  EXPECT_THAT(sentences_for(loading({}), bad), IsEmpty()) << "nothing shows that it matters";
  bad.err = "no LC_CTYPE\n";
  EXPECT_THAT(sentences_for(loading({}), bad), ElementsAre("looked for /locale/en_US/LC_CTYPE, which is not there"));
  bad.activity->last_failures.clear();
  EXPECT_THAT(sentences_for(loading({}), bad), ElementsAre("looked for /locale/en_US/LC_CTYPE, which is not there"));
}

}  // namespace
}  // namespace reprobox::evidence
