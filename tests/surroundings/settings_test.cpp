// `system.workdir`, `system.clock` and `system.dir_order`, from a manifest to the answer.
#include "runner/model/environment.hpp"
#include "tests/program/program.hpp"

namespace reprobox::tests {
namespace {

using testing::HasSubstr;
using testing::Not;

class Surroundings : public ProgramTest {
 protected:
  // What the script prints. It must pass.
  std::string output_of(const std::string& manifest) {
    write_manifest(manifest);
    const Ran ran = reprobox({"run", "manifest.yaml", "--no-bisect", "--json"});
    EXPECT_EQ(ran.status, 0) << ran;
    return ran.json()["outcome"].value("stdout", "");
  }

  Json bisected(const std::string& manifest) {
    write_manifest(manifest);
    return reprobox({"bisect", "manifest.yaml", "--json", "--confirm", "0", "--env", "DECOY=1"}).json();
  }

  // It is static, so no preloaded library could reach it.
  void build_probe() const {
    const images::Reply built =
        images::call({.command = {"cc", "-static", "-pthread", source_folder() / "tests/surroundings/probe.c", "-o",
                                  folder() / "probe"}});
    ASSERT_EQ(built.status, 0) << built.err;
  }

  // What `run` says of a record of the manifest, had it been made at that time and ended with that status.
  std::string replay_of(const std::string& manifest, const std::string& created, int exit) {
    write_manifest(manifest);
    Json record = reprobox({"run", "manifest.yaml", "--no-bisect", "--json"}).json();
    record["created"] = created;
    record["outcome"]["kind"] = "fail";
    record["outcome"]["exit"] = exit;
    write("record.json", json_text(record));
    return reprobox({"run", "record.json", "--no-bisect"}).out;
  }
};

TEST_F(Surroundings, FilesSetupAndScriptAreInTheWorkdir) {
  EXPECT_EQ(output_of("system: {workdir: /srv/my app}\nfiles: {a: {text: A}}\nsetup: pwd > made\n"
                      "script: pwd; cat made a /work/a"),
            "/srv/my app\n/srv/my app\nAA");
  EXPECT_EQ(output_of("system: {workdir: /tmp/empty}\nscript: pwd; ls"), "/tmp/empty\n");
}

TEST_F(Surroundings, AWorkdirThatIsAFileIsRefused) {
  write_manifest("system: {workdir: /etc/passwd/app}\nscript: pwd");
  const Ran ran = reprobox({"run", "manifest.yaml", "--no-bisect"});
  EXPECT_GT(ran.status, 1);
  EXPECT_THAT(ran.err, HasSubstr("/etc/passwd"));
}

TEST_F(Surroundings, AWorkdirIsNarrowedToTheTraitThatMatters) {
  const std::string sides =
      "system: {workdir: \"/srv/caf\u00e9 one/some-rather-long-name/link\"}\n"
      "files: {a: {text: ''}, \"/srv/caf\u00e9 one/some-rather-long-name/link\": {link: /opt/real}}\nscript: ";
  const std::map<std::string, std::string> traits{{"test -f $PWD/a", "a space"},
                                                  {"pwd | iconv -f ascii -t ascii", "a character that is not ASCII"},
                                                  {"test $(pwd | wc -c) -le 30", "its length (30 bytes or more)"},
                                                  {"test \"$PWD\" = \"$(pwd -P)\"", "a symbolic link"}};
  for (const auto& [script, trait] : traits) {
    const Json record = bisected(sides + script);
    EXPECT_EQ(cause_ids(record), std::vector<Strings>{{"system:workdir"}}) << script;
    EXPECT_EQ(record["bisect"]["mechanism"], Json({"what matters about the path is " + trait})) << script;
  }
}

TEST_F(Surroundings, AnErrorThatQuotesTheWorkdirIsTheSameInAnother) {
  const Json record = bisected("system: {workdir: /srv/my app}\nenv: {NAME: gone}\nscript: ls \"$PWD/$NAME\"");
  EXPECT_EQ(cause_ids(record), std::vector<Strings>{{"env:NAME"}});
}

TEST_F(Surroundings, AStaticProgramSeesTheClockAndMeetsItsDeadlines) {
  ASSERT_NO_FATAL_FAILURE(build_probe());
  output_of("system: {clock: 2040-01-01}\nfiles: [probe]\ncommand: [./probe, clock, '2208988800']");
  output_of("system: {clock: 2001-09-09T01:46:40Z}\nfiles: [probe]\ncommand: [./probe, clock, '1000000000']");
}

TEST_F(Surroundings, FileTimesAgreeWithTheClock) {
  const std::string script =
      "\nsetup: touch old\nscript: touch new; touch -d 2030-05-05 given; test new -nt old; stat -c %y new given | cut "
      "-c-10";
  EXPECT_EQ(output_of("system: {clock: 2040-01-01}" + script), "2040-01-01\n2030-05-05\n");
  EXPECT_EQ(output_of("system: {clock: 2005-01-01}" + script), "2005-01-01\n2030-05-05\n");
}

TEST_F(Surroundings, AClockIsNarrowedToTheMoment) {
  // The first run of `date` may come late on a busy machine, so the script rounds to the day.
  const Json later = bisected("system: {clock: 2040-01-01}\nscript: test $(date +%Y%m%d) -lt 20380119");
  EXPECT_THAT(value_text(later["bisect"]["causes"][0][0]["first_bad"]),
              testing::AnyOf("2038-01-19T00:00:00Z", testing::StartsWith("2038-01-18T23:59")));
  const Json earlier = bisected("system: {clock: 2001-01-01}\nscript: test $(date +%Y) -ge 2010");
  EXPECT_THAT(value_text(earlier["bisect"]["causes"][0][0]["first_bad"]), testing::StartsWith("2009-12-31T23:59"));
}

TEST_F(Surroundings, EveryFolderIsListedInTheOrder) {
  ASSERT_NO_FATAL_FAILURE(build_probe());
  const std::string rest =
      "\nfiles: [probe]\nscript: mkdir few many; touch few/b few/a few/c; ls -U few; ls -U /etc/apt | head -1; "
      "cd many; seq 1000 4000 | xargs touch; cd ..; ./probe list many";
  EXPECT_EQ(output_of("system: {dir_order: sorted}" + rest), "a\nb\nc\napt.conf.d\n1000\n");
  EXPECT_EQ(output_of("system: {dir_order: reversed}" + rest), "c\nb\na\ntrusted.gpg.d\n4000\n");
}

TEST_F(Surroundings, AReplayThatDiffersTriesTheRecordsTime) {
  EXPECT_THAT(replay_of("script: test $(date +%m%d%Y) != 02292024", "2024-02-29T10:00:00Z", 1),
              HasSubstr("but it does with `system: {clock: 2024-02-29T10:00:00Z}`"));
}

TEST_F(Surroundings, AReplayThatDiffersTriesBothOrders) {
  const std::string said = replay_of(
      "script: mkdir d; cd d; touch 4 1 7 2 9 5 8 3 6; test \"$(ls -U)\" != \"$(ls -r)\"", "2024-02-29T10:00:00Z", 1);
  EXPECT_THAT(said, HasSubstr("nor with `system: {dir_order: sorted}`"));
  EXPECT_THAT(said, HasSubstr("but it does with `system: {dir_order: reversed}`"));
}

TEST_F(Surroundings, AGoodDateThatFailsTodayIsTriedWithItsClock) {
  const std::string sides = "baseline: {packages: {as_of: 2024-06-01}}\nscript: ";
  const Json expired = bisected(sides + "test $(date +%Y) -lt 2025");
  EXPECT_EQ(cause_ids(expired), std::vector<Strings>{{"system:clock"}});
  const Json broken = bisected(sides + "'false'");
  EXPECT_EQ(broken["bisect"]["status"], "baseline_fails");
  EXPECT_THAT(value_text(broken["bisect"]["reason"]), HasSubstr("also with the clock at 2024-06-01"));
}

TEST_F(Surroundings, ExploreTriesThePathTheOrderAndTheHome) {
  write_manifest(
      "files: {a: {text: ''}, /root/.apprc: {text: ''}}\n"
      "script: |\n  test -f $PWD/a || exit 3; test -f ~/.apprc || exit 4\n"
      "  mkdir d; cd d; touch 4 1 7 2 9 5 8 3 6; test \"$(ls -U)\" != \"$(ls -r)\" || exit 5");
  const std::string said = reprobox({"explore", "manifest.yaml", "--only", "folders,account"}).out;
  for (const char* flip : {"workdir: /srv/my project", "dir_order: reversed", "HOME=/var/tmp"})
    EXPECT_THAT(said, HasSubstr(flip));
}

TEST_F(Surroundings, ExploreDoesNotBlameTheClockForWhatTheTracerDoes) {
  write_manifest("script: grep -q 'TracerPid:.0' /proc/self/status");
  const std::string said = reprobox({"explore", "manifest.yaml", "--only", "dates"}).out;
  EXPECT_THAT(said, HasSubstr("tracing alone changes the outcome"));
  EXPECT_THAT(said, Not(HasSubstr("clock:")));
}

TEST_F(Surroundings, ABundleCarriesThemAndAnExportSaysWhatItCannot) {
  write_manifest(
      "system: {workdir: /srv/my app, clock: 2040-01-01, dir_order: reversed}\nfiles: {a: {text: ''}, b: {text: ''}}\n"
      "script: test \"$PWD $(date +%Y) $(ls -U | head -1)\" = '/srv/my app 2040 b'");
  ASSERT_EQ(reprobox({"pack", "manifest.yaml", "-o", "bug.tar.gz"}).status, 0);
  EXPECT_EQ(reprobox({"run", "bug.tar.gz"}).status, 0);
  const Ran exported = reprobox({"export", "manifest.yaml", "-o", "out"});
  EXPECT_THAT(exported.out + exported.err, testing::AllOf(HasSubstr("cannot set the clock"), HasSubstr("dir_order")));
  EXPECT_THAT(read_file(folder() / "out/Dockerfile"), HasSubstr("WORKDIR \"/srv/my app\""));
}

}  // namespace
}  // namespace reprobox::tests
