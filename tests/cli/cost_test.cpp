// What a search writes, and what it says while the user waits.
#include "tests/program/program.hpp"

namespace reprobox::tests {
namespace {

using SearchCost = ProgramTest;

TEST_F(SearchCost, AFileThatBothSidesHaveIsPlacedOnce) {
  const std::string name = "same-" + folder().filename().native();
  write(name, "in both");
  for (int i = 0; i < 8; ++i) {
    for (const char* side : {"good", "bad"}) write(fmt::format("{}/{}", side, i), side);
  }
  write_manifest(fmt::format(
      "files: {{{0}: {0}, d: bad}}\nscript: test -s {0} && grep -q good d/5\nbaseline: {{files: {{d: good}}}}\n",
      name));
  EXPECT_EQ(cause_ids(reprobox({"bisect", "--no-narrow", "manifest.yaml", "--json"}).json()),
            std::vector<Strings>{{"file:/work/d/5"}});
  const auto holds_it = [&](const fs::directory_entry& layer) { return fs::exists(layer.path() / "work" / name); };
  EXPECT_EQ(std::ranges::count_if(fs::directory_iterator(lasting_home() / "layers"), holds_it), 1);
}

// A setup keeps all files in one layer, so it shows what the many layers must add up to.
TEST_F(SearchCost, FilesInManyLayersLookAsInOne) {
  for (int i = 0; i < 300; ++i) write(fmt::format("bad/{}/in/{}", i / 200, i), "bad");
  write("good/0/in/7", "bad");
  fs::create_symlink("0/in", folder() / "bad/link");
  const std::string rest =
      "files: {d: bad, d/0: {folder: true, mode: '700'}, /etc/issue: null, /srv/a/b: {text: x, mode: '600'}}\n"
      "script: find /work /srv /etc/issue* -printf '%p %y %m %l\\n' | sort\n"
      "baseline: {files: {d: good, /etc/issue: {default: true}, /srv/a/b: {default: true}}}\n";
  const auto listing = [&](const std::string& text) {
    write_manifest(text);
    return reprobox({"run", "--no-bisect", "manifest.yaml", "--json"}).json()["outcome"].value("stdout", "");
  };
  const std::string in_many = listing(rest);
  EXPECT_EQ(in_many, listing(rest + "setup: 'true'\n"));
  EXPECT_THAT(in_many,
              testing::AllOf(testing::HasSubstr("/work/d/0 d 700"), testing::HasSubstr("/work/d/1/in/299 f 644")));
}

TEST_F(SearchCost, OnlyAFailureThatMayHideACrashIsRunAgainTraced) {
  fs::create_directory(folder() / "tally");
  const auto runs_of = [&](const std::string& script) {
    write("tally/runs", "");
    write_manifest("mounts: {/tally: {host: tally, write: true}}\nscript: echo run >>/tally/runs; " + script + "\n");
    EXPECT_EQ(reprobox({"run", "--no-bisect", "--allow", "mounts", "manifest.yaml"}).status, 1);
    return split_lines(read_file(folder() / "tally/runs")).size();
  };
  EXPECT_EQ(runs_of("exit 3"), 1U);
  EXPECT_EQ(runs_of("/bin/true; exit 3"), 2U);
}

TEST_F(SearchCost, ALogIsToldOfAStepThatTakesLong) {
  // The script ends only once the line has been seen, so no clock is raced.
  fs::create_directory(folder() / "signs");
  write_manifest("mounts: {/signs: {host: signs}}\nscript: until [ -e /signs/seen ]; do sleep 0.1; done\n");
  images::Call call = call_of({"run", "--no-bisect", "--allow", "mounts", "manifest.yaml"});
  call.on_line = [&](std::string_view line) {
    if (contains(line, " s] Running a trial for ")) write("signs/seen", "");
  };
  const images::Reply reply = images::call(call);
  EXPECT_EQ(reply.status, 0) << reply.err;
  EXPECT_FALSE(contains(reply.err, "\r"));
}

}  // namespace
}  // namespace reprobox::tests
