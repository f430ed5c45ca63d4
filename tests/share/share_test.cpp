#include "runner/output/share/share.hpp"

#include "images/archive/archive.hpp"
#include "runner/formats/record/record_json.hpp"
#include "runner/model/source_tree.hpp"
#include "sandbox/base/sha256.hpp"
#include "tests/sample_record/sample_record.hpp"
#include "tests/support/support.hpp"

namespace reprobox::tests {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Sharing : public testing::Test {
 protected:
  Record shared(const Record& record) { return for_sharing(record, store, redactor); }
  Environment shared_environment(const Json& keys) {
    return shared({.manifest = manifest_from(keys)}).manifest.own.environment;
  }

  const std::string token = "s3cr3t-Va1ue";
  ScopedVariable nobodys_home{"HOME", "/root"};  // else the tester's own would take the first stand-in
  TemporaryFolder home;
  images::Store store{home.path()};
  Redactor redactor;
};

TEST_F(Sharing, LeavesARecordWithNothingToHideAsItIs) {
  const Record record = searched_record(5);
  EXPECT_EQ(record_json(shared(record)), record_json(record));
  EXPECT_THAT(redactor.hidden(), IsEmpty());
}

TEST_F(Sharing, HidesATokenInEveryPartOfARecord) {
  Record record = searched_record(2);
  record.manifest = manifest_from(
      {{"name", token},
       {"env", {{"my_token", token}, {"COPY", "x" + token}}},
       {"setup", "echo " + token},
       {"command", {"echo", token}},
       {"expect", {{"output", token}}},
       {"mounts", {{"/m", {{"host", token}}}}},
       {"files",
        {{"a", {{"text", token}}}, {token, {{"link", token}}}, {"b", {{"sha256", store.add_text("k=" + token)}}}}}});
  record.outcome->out = record.outcome->err = record.outcome->process = record.outcome->frames[0].function = token;
  record.outcome->out_sha256 = sha256(token);
  record.bisect->deltas = {{.id = "env:COPY", .bad = "x" + token, .narrowed = {token}},
                           {"file:/work/b", nullptr, record.manifest.own.environment["file:/work/b"]}};
  record.bisect->fix_values = {{"env:COPY", token}, {"script", token}};
  record.bisect->mechanism = record.bisect->ruled_out_items = {"looked for " + token};
  record.failure = record.bisect->good_failure = record.bisect->log[0].failure =
      Failure{.message = token, .tests = {{token}}, .summary = token.substr(0, 10) + "...", .excerpt = {token}};
  record.bisect->reference = {{"last_line", "s#cr#t-Va#ue"}};
  record.explore = Exploration{.reason = token, .flips = {{Delta{"env:my_token", nullptr, token}}}};

  const Record result = shared(record);
  const std::string text = json_text(record_json(result));
  for (const std::string& trace : {std::string("t-Va"), sha256(token), sha256("k=" + token)})
    EXPECT_THAT(text, Not(HasSubstr(trace)));
  EXPECT_EQ(read_file(store.blob(result.manifest.own.environment.at("file:/work/b")["sha256"])), "k=<redacted>");
  EXPECT_THAT(redactor.hidden(), ElementsAre("my_token"));
}

TEST_F(Sharing, HidesATokenInWhatNarrowsACause) {
  Record record = searched_record(1);
  record.manifest.own.environment["env:MY_TOKEN"] = token;
  const Delta delta{.id = "pip:a",
                    .good = "1",
                    .bad = "2",
                    .first_bad = "2",
                    .title = "Use " + token,
                    .lines = {{3, token, "x " + token}},
                    .changes = {{"a.py", "+x = '" + token + "'"}},
                    .not_narrowed = token};
  record.bisect->causes = {{delta, {.id = "os", .packages = {delta}}}};
  record.bisect->further = {{{.summary = token}, {delta}}};
  record.bisect->other_failures = {{token, 1}};
  record.bisect->fix_steps = {{"file:/work/a", delta.lines, {"https://a:" + token + "@example.invalid/a.whl"}}};
  record.bisect->log[0].stage.kind = Stage::Kind::mechanism;
  record.bisect->log[0].mix = "/tmp/" + token;
  record.python_stack = {token};
  record.memcheck = Strings{token};
  record.explore = Exploration{.triggers = {{{delta}}}};
  const Record result = shared(record);
  EXPECT_THAT(json_text(record_json(result)), Not(HasSubstr("t-Va")));
  EXPECT_EQ(result.bisect->causes[0][0].title, "Use <redacted>");
  EXPECT_EQ(result.bisect->causes[0][0].first_bad, "2");
  EXPECT_EQ(result.bisect->causes[0][0].changes.at(0).diff, "+x = '<redacted>'");
}

TEST_F(Sharing, QuotesNoLineOfAPrivateFileAndNoDigitsOfASecretNumber) {
  Record record = searched_record(1);
  record.manifest = manifest_from({{"env", {{"DB_PASSWORD", "4712"}}}, {"files", {{".env", {{"text", "A=xyz"}}}}}});
  record.bisect->causes = {{{.id = "file:/work/.env", .lines = {{1, "A=uvw", "A=xyz"}}},
                            {.id = "env:DB_PASSWORD", .bad = "4712", .last_good = "4711", .first_bad = "4712"},
                            {.id = "pip:a", .changes = {{"a/.netrc", "+xyz"}}}}};
  record.bisect->fix_steps = {{"file:/work/.env", record.bisect->causes[0][0].lines}};
  record.bisect->log[0].stage = {Stage::Kind::number, "env:DB_PASSWORD"};
  record.bisect->log[0].mix = "4711";
  const Record result = shared(record);
  for (const char* piece : {"xyz", "uvw", "471"}) EXPECT_THAT(json_text(record_json(result)), Not(HasSubstr(piece)));
  EXPECT_EQ(result.bisect->causes[0][0].lines.at(0).line, 1);
}

TEST_F(Sharing, ReadsTheFailureAgainFromTheHiddenOutput) {
  Record record = searched_record(1);
  record.manifest.own.environment["env:MY_TOKEN"] = token;
  record.outcome = sandbox::Outcome{.kind = sandbox::Kind::fail, .exit = 1};
  record.outcome->err = "error: refused " + token + "\n";
  record.failure = Failure{.summary = "error: refused s3c"};
  EXPECT_THAT(shared(record).failure->summary, HasSubstr("refused <redacted>"));
}

TEST_F(Sharing, KeepsACommitAndNotWhereItsRepositoryLies) {
  Record record{.manifest = manifest_from({{"files", {{"/home/alice/app/a", {{"text", "a"}}}}}})};
  record.manifest.own.environment["git:/home/alice/app"] =
      SourceTree{"/srv/client/app", "abc1", false, {"/home/alice/app/a"}};
  const SourceTree tree = shared(record).manifest.own.environment.at("git:/home/user/app");
  EXPECT_EQ(tree.repository, ".");
  EXPECT_EQ(tree.commit, "abc1");
  EXPECT_THAT(tree.except, ElementsAre("/home/user/app/a"));
}

TEST_F(Sharing, APasswordThatIsOneOfOurWordsBreaksNothing) {
  Record record = searched_record(1);
  for (const char* word : {"crash", "found", "debian", "SIGABRT"})
    record.manifest.own.environment[variable_id(fmt::format("{}_PASSWORD", word))] = word;
  const Record result = shared(record);
  EXPECT_EQ(result.manifest.own.request.os, "debian:bookworm");
  EXPECT_EQ(outcome_words(*result.outcome), "SIGABRT");
  EXPECT_EQ(result.bisect->status, Status::found);
}

TEST_F(Sharing, ASecretCauseStaysADifference) {
  Record record = searched_record(1);
  record.manifest =
      manifest_from({{"env", {{"API_KEY", token}}}, {"baseline", {{"env", {{"API_KEY", "the-good-one"}}}}}});
  record.bisect->causes = {{{"env:API_KEY", "the-good-one", token}}};
  const Record result = shared(record);
  EXPECT_EQ(result.manifest.own.environment.at("env:API_KEY"), "<redacted>");
  EXPECT_EQ(result.manifest.baseline->environment.at("env:API_KEY"), "<redacted> (another value)");
  EXPECT_NE(result.bisect->causes[0][0].good, result.bisect->causes[0][0].bad);
  EXPECT_THAT(hiding_caveats(result), ElementsAre(HasSubstr("--env API_KEY=VALUE")));
  EXPECT_EQ(record_json(shared(result)), record_json(result));
}

TEST_F(Sharing, AScriptStaysAScript) {
  const std::string script = fmt::format("# it's\nA_TOKEN={0} ./a \"{0}\" 'x {0}'", token);
  EXPECT_EQ(shared_environment({{"script", script}}).at("script"),
            "# it's\nA_TOKEN='<redacted>' ./a \"<redacted>\" 'x <redacted>'");
}

TEST_F(Sharing, HidesTheFileThatASecretVariableNames) {
  const Json keys{{"env", {{"CLOUD_CREDENTIALS", "/etc/key.json"}}}, {"files", {{"/etc/key.json", {{"text", token}}}}}};
  EXPECT_THAT(json_text(shared_environment(keys)), Not(HasSubstr(token)));
}

TEST_F(Sharing, LeavesOutAPrivateFileItsCopyAndWhatAPrivateLinkLeadsTo) {
  const std::string key = store.add_text("ANYTHING=" + token);
  const Json files{{".env", {{"sha256", key}}},
                   {"copy", {{"sha256", key}}},
                   {".netrc", {{"link", "dot/net"}}},
                   {"dot/net", {{"text", "made up"}}},
                   {"plain", {{"text", "made up too"}}}};
  const SharedRecord result = for_sharing({.manifest = manifest_from({{"files", files}})}, store, redactor);
  EXPECT_THAT(result.left_out, ElementsAre("/work/.env", "/work/copy", "/work/dot/net"));
  EXPECT_THAT(json_text(record_json(result)), Not(HasSubstr(key)));
  EXPECT_EQ(result.manifest.own.environment.at("file:/work/plain")["text"], "made up too");
}

TEST_F(Sharing, APrivateFileThatDiffersStaysADifference) {
  const Record result = shared({.manifest = manifest_from({{"files", {{".env", {{"text", "A=1"}}}}},
                                                           {"baseline", {{"files", {{".env", {{"text", "A=2"}}}}}}}})});
  EXPECT_EQ(result.manifest.own.environment.at("file:/work/.env")["text"], "# <redacted>\n");
  EXPECT_EQ(result.manifest.baseline->environment.at("file:/work/.env")["text"], "# <redacted> (another value)\n");
}

TEST_F(Sharing, NamesTheCompressedFilesThatItCannotSearch) {
  const Json files{{"a.gz", {{"sha256", store.add_text(std::string("\x1f\x8b\x08\0", 4))}}}};
  EXPECT_THAT(for_sharing({.manifest = manifest_from({{"files", files}})}, store, redactor).not_searched,
              ElementsAre("/work/a.gz"));
}

TEST_F(Sharing, HidesSecretsInAProjectFolderAndPinsTheNewOne) {
  write_file(home.path() / "tree/source/setup.py", "password = '" + token + "'\n");
  write_file(home.path() / "tree/source/.pypirc", "made up\n");
  images::pack_folder(home.path() / "tree", home.path() / "source.tar");
  const std::string hash = store.add_file(home.path() / "source.tar");
  const std::string file = fmt::format("store:{}/source.tar", hash);
  const images::Pins pins{"debian:bookworm", "amd64", {}, {{"pip", {{"a", "1", "", hash, "source.tar", 1}}}}};
  const Record result =
      shared({.manifest = manifest_from({{"packages", {{"pip", {file}}}}}), .lock = images::Lock{pins}});
  const images::Package& pinned = result.lock->own.packages.at("pip").at(0);
  EXPECT_THAT(stored_files(result.manifest), ElementsAre(pinned.sha256));
  const std::string content = read_file(store.blob(pinned.sha256));
  EXPECT_EQ(pinned.size, content.size());
  EXPECT_TRUE(contains(content, "password = '<redacted>'") && !contains(content, "made up"));
}

TEST_F(Sharing, GivesOnlyTheNamesOfShellVariablesOutsideTheAnswer) {
  Record record = searched_record(3);
  record.unconfined = true;
  record.bisect->kept = record.bisect->suspects = {"env:V2"};
  record.outcome->err = "value-1 value-2 value-3";
  const Record result = shared(record);
  EXPECT_EQ(result.outcome->err, "value-1 <redacted> <redacted>");
  EXPECT_THAT(json_text(record_json(result)), testing::AllOf(HasSubstr("env:V3"), Not(HasSubstr("value-2"))));
  EXPECT_EQ(result.bisect->causes[0][0].bad, "value-1");
}

TEST_F(Sharing, MovesAHomeEverywhereAlike) {
  const Environment environment = shared_environment({{"env", {{"HOME", "/home/alice"}}},
                                                      {"files", {{"/home/alice/.rc", {{"link", "/home/alice/b"}}}}},
                                                      {"script", "cat /home/alice/.rc /root/x"}});
  EXPECT_EQ(environment.at("env:HOME"), "/home/user");
  EXPECT_EQ(environment.at("file:/home/user/.rc")["link"], "/home/user/b");
  EXPECT_EQ(environment.at("script"), "cat /home/user/.rc /root/x");
}

TEST_F(Sharing, LeavesTheAccountsOfAnImage) {
  EXPECT_EQ(shared_environment({{"os", "docker://example.invalid/app"}, {"script", "/home/app/run"}}).at("script"),
            "/home/app/run");
}

TEST_F(Sharing, NumbersTheNodesOfACluster) {
  Record record = searched_record(1);
  record.nodes = {{"zeus", {}}, {"gpu-07", {}}};
  record.bisect->log[0].node = "zeus";
  record.outcome->err = "rank 0 on gpu-07 died";
  const Record result = shared(record);
  EXPECT_EQ(result.bisect->log[0].node, "node 2");
  for (const char* name : {"zeus", "gpu-07"}) EXPECT_THAT(json_text(record_json(result)), Not(HasSubstr(name)));
}

TEST_F(Sharing, SaysWhenAPackageSourceLostItsPassword) {
  const Record result =
      shared({.manifest = manifest_from(
                  {{"packages", {{"pip", {"--index-url https://a:" + token + "@example.invalid/", "x"}}}}})});
  EXPECT_THAT(result.manifest.own.request.specs.at("pip"),
              Contains("--index-url https://a:<redacted>@example.invalid/"));
  EXPECT_THAT(hiding_caveats(result), ElementsAre(HasSubstr("full bundle")));
}

TEST(GrantFlags, NameWhatAReplayNeeds) {
  EXPECT_EQ(grant_flags(manifest_from(Json::object())), "");
  EXPECT_EQ(grant_flags(manifest_from({{"mounts", {{"/d", "data"}}}})), " --allow mounts");
  EXPECT_EQ(grant_flags(manifest_from({{"mounts", {{"/d", "../data"}}}, {"network", "setup"}})),
            " --allow host --allow mounts --allow network");
  const auto for_conda = [](const Strings& specs) {
    return grant_flags(manifest_from({{"packages", {{"conda", specs}}}}));
  };
  EXPECT_EQ(for_conda({"--channel conda-forge", "conda-forge::numpy", "python"}), "");
  EXPECT_EQ(for_conda({"--channel bioconda", "samtools"}), " --allow network");
  EXPECT_EQ(for_conda({"bioconda::samtools"}), " --allow network");
}

TEST_F(Sharing, HidesTheRecordedHomeWhoeverWritesTheReport) {
  const Environment environment =
      shared_environment({{"os", "host"}, {"env", {{"HOME", "/nfs/staff/ann"}, {"DATA", "/nfs/staff/ann/data"}}}});
  EXPECT_THAT(json_text(environment), Not(HasSubstr("ann")));
}

TEST_F(Sharing, HidesAHostNameInTheLockToo) {
  const std::string os = "docker://ann-laptop:5000/app:1";
  const Record result = shared({.manifest = manifest_from({{"os", os}, {"env", {{"HOSTNAME", "ann-laptop"}}}}),
                                .lock = images::Lock{images::Pins{.os = os, .arch = "amd64"}}});
  EXPECT_THAT(json_text(record_json(result)), Not(HasSubstr("ann-laptop")));
  EXPECT_EQ(result.lock->own.os, result.manifest.own.request.os);
}

}  // namespace
}  // namespace reprobox::tests
