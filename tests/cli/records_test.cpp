#include "tests/program/program.hpp"

namespace reprobox::tests {
namespace {

using testing::HasSubstr;

class Records : public ProgramTest {
 protected:
  void SetUp() override {
    write("check.sh", "test -z \"$BUG\"");
    write_manifest("name: sample\nenv: {BUG: 1, TZ: UTC}\nfiles: [check.sh]\nscript: sh check.sh");
  }
  std::string record_of(Strings flags) {
    flags.insert(flags.begin(), {"run", "manifest.yaml", "--json", "--no-bisect"});
    return reprobox(flags).json().at("record");
  }
};

TEST_F(Records, RunAgainByIdOrFileWithoutTheirFiles) {
  const std::string id = record_of({});
  write("saved.json", reprobox({"show", id, "--json"}).out);
  fs::remove(folder() / "check.sh");
  for (const std::string& source : {id, id.substr(0, 9), std::string("saved.json")}) {
    const Ran ran = reprobox({"run", source, "--no-bisect"});
    EXPECT_EQ(ran.status, 1) << ran;
    EXPECT_THAT(ran.out, HasSubstr("matches record " + id));
  }
}

TEST_F(Records, AReplayThatABudgetCutShortIsNoMismatch) {
  write_manifest("script: sh -c 'kill -SEGV $$' 2>/dev/null || exit 3");
  const Json first = reprobox({"run", "manifest.yaml", "--no-bisect", "--json"}).json();
  ASSERT_EQ(first["outcome"]["signal"], "SIGSEGV");
  const Json again = reprobox({"run", first["record"], "--max-trials", "1", "--json"}).json();
  EXPECT_EQ(again["outcome"]["exit"], 3);
  EXPECT_FALSE(again.contains("replay"));
}

TEST_F(Records, APassingAndAFailingOneDiffAndBisect) {
  const std::string bad = record_of({});
  const std::string good = record_of({"--unset", "BUG", "--env", "TZ=EST5"});
  EXPECT_EQ(reprobox({"diff", good, bad, "--json"}).json()["deltas"], Json::parse(R"(
    [{"id": "env:BUG", "good": null, "bad": "1"}, {"id": "env:TZ", "good": "EST5", "bad": "UTC"}])"));
  EXPECT_EQ(cause_ids(reprobox({"bisect", good, bad, "--json"}).json()), std::vector<Strings>{{"env:BUG"}});
}

TEST_F(Records, AreListedAndPrivate) {
  const std::string id = record_of({});
  EXPECT_THAT(reprobox({"log"}).out, testing::ContainsRegex(id + " .* run +sample +exit 1"));
  EXPECT_EQ(fs::status(lasting_home() / "records" / (id + ".json")).permissions(), fs::perms(0600));
}

TEST_F(Records, ANewerOrDamagedOneIsBadInput) {
  Json record = reprobox({"show", record_of({}), "--json"}).json();
  const auto complaint = [&](const std::string& text) {
    write("record.json", text);
    const Ran ran = reprobox({"show", "record.json"});
    EXPECT_EQ(ran.status, 2);
    return ran.err;
  };
  EXPECT_THAT(complaint(json_text(record).substr(0, 500)), HasSubstr("record.json is not valid JSON"));
  record["outcome"] = 7;
  EXPECT_THAT(complaint(json_text(record)), HasSubstr("damaged in `outcome`"));
  record["format"] = "1";
  EXPECT_THAT(complaint(json_text(record)), HasSubstr("`format`, which is not a whole number"));
  record["format"] = 2;
  EXPECT_THAT(complaint(json_text(record)), HasSubstr("newer format 2"));
}

TEST_F(Records, ALockIsUsedUntilItIsStale) {
  ASSERT_EQ(reprobox({"lock", "manifest.yaml"}).status, 0);
  EXPECT_EQ(reprobox({"run", "manifest.yaml", "--unset", "BUG"}).status, 0);
  write_manifest("packages: {apt: [jq]}\nscript: jq -n 1");
  const Ran stale = reprobox({"run", "manifest.yaml"});
  EXPECT_EQ(stale.status, 2);
  EXPECT_THAT(stale.err, HasSubstr("manifest.lock.json"));
  EXPECT_EQ(reprobox({"lock", "manifest.yaml"}).status, 0);
  EXPECT_EQ(reprobox({"run", "manifest.yaml"}).status, 0);
}

TEST_F(Records, GcKeepsWhatTheyNeedUntilTheyAreForgotten) {
  variables["REPROBOX_HOME"] = folder() / "home";
  write("manifest.yaml", "os: host\nfiles: {/tmp/check.sh: check.sh}\nscript: sh /tmp/check.sh");
  const std::string id = record_of({"--allow", "host"});
  fs::remove(folder() / "check.sh");
  EXPECT_EQ(reprobox({"gc", "--json"}).json()["files"], 0);
  EXPECT_EQ(reprobox({"run", id, "--allow", "host"}).status, 0);
  const Json freed = reprobox({"gc", "--json", "--forget-older-than", "1ms"}).json();
  EXPECT_EQ(freed["records"], 2);
  EXPECT_EQ(freed["files"], 1);
}

TEST_F(Records, ADamagedLayerIsNeverTakenForAFailure) {
  variables["REPROBOX_HOME"] = folder() / "home";
  write("root/sh", read_file("/bin/busybox"), 0755);
  ASSERT_EQ(images::call({.command = {"tar", "-cf", "root.tar", "-C", "root", "."}, .folder = folder()}).status, 0);
  write("manifest.yaml", "os: tar:root.tar\nfiles: [check.sh]\ncommand: [/sh, check.sh]");
  ASSERT_EQ(reprobox({"run", "manifest.yaml"}).status, 0);
  for (const auto& layer : fs::directory_iterator(folder() / "home/layers")) fs::remove(layer.path() / "work/check.sh");
  EXPECT_EQ(reprobox({"run", "manifest.yaml"}).status, 125);
  EXPECT_EQ(reprobox({"run", "manifest.yaml"}).status, 0);
}

}  // namespace
}  // namespace reprobox::tests
