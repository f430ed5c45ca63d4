// `bisect --good clean`, in a made-up home.
#include "tests/program/program.hpp"

namespace reprobox::tests {
namespace {

class CleanSide : public ProgramTest {
 protected:
  CleanSide() {
    variables["HOME"] = at("");
    variables["REPROBOX_HOME"] = folder() / "store";
    variables["PATH"] = "/usr/bin:/bin";
    for (const char* name : {"XDG_CONFIG_HOME", "PWD"}) variables[name] = std::nullopt;
    put(".bashrc", "");
  }

  // Names start at the home.
  std::string at(const std::string& name) const {
    return fs::canonical(folder()).native() + (name.empty() ? "/home" : "/home/" + name);
  }
  void put(const std::string& name, std::string_view content, mode_t mode = 0644) const {
    write("home/" + name, content, mode);
  }

  Ran in_checkout(const Strings& command) const {
    images::Call call = call_of({});
    call.command = command;
    call.folder = at(checkout);
    return {images::call(call)};
  }

  // Commits all that the checkout has, with `script` as its file `job`.
  void commit(const std::string& script) const {
    put(checkout + "/job", script);
    const Ran ran = in_checkout(
        {"sh", "-ec", "git init -q; git add .; git -c user.name=t -c user.email=t@example.invalid commit -qm a"});
    ASSERT_EQ(ran.status, 0) << ran;
  }

  Ran bisect(Strings launcher = {}) const {
    launcher.insert(launcher.end(),
                    {program(), "bisect", "--good", "clean", "--json", "--confirm", "0", "--", "sh", "-e", "job"});
    return in_checkout(launcher);
  }

  std::vector<Strings> only_file(const std::string& name) const { return {{"file:" + at(name)}}; }

  std::string checkout = "src/app";
};

TEST_F(CleanSide, FindsTheDotfileAndItsLineAndKeepsNothingElse) {
  put(".config/app/settings", "colour=CANARY-ONE\nworkers=0\nsize=2\n");
  put(".config/app/other", "x=CANARY-TWO\n");
  commit(
      "workers=4; for file in ~/.config/app/*; do [ ! -f $file ] || . $file; done; rm -rf ~/.config; test $workers -gt "
      "0");
  const Json record = bisect().json();
  ASSERT_EQ(cause_ids(record), only_file(".config/app/settings"));
  EXPECT_EQ(record["bisect"]["causes"][0][0]["lines"],
            Json::parse(R"([{"line": 2, "good": null, "bad": "workers=0"}])"));
  EXPECT_EQ(read_file(at(".config/app/other")), "x=CANARY-TWO\n");
  EXPECT_EQ(in_checkout({"grep", "-rl", "CANARY-", folder() / "store"}).out, "");

  const std::string id = record["record"];
  const Ran report = reprobox({"report", id});
  EXPECT_THAT(report.out, testing::AllOf(testing::HasSubstr("workers=0"), testing::HasSubstr("--good clean"),
                                         testing::Not(testing::HasSubstr(at("")))));
  for (const char* command : {"pack", "export"}) EXPECT_EQ(reprobox({command, id, "-o", "bug"}).status, 2) << command;
  EXPECT_EQ(cause_ids(reprobox({"bisect", id, "--allow", "host", "--json"}).json()), only_file(".config/app/settings"));
}

TEST_F(CleanSide, AReportHidesWhatWasReadFromPrivateFilesAndTheNamesOfOtherFiles) {
  put(".netrc", "machine example.invalid\nlogin ann\npassword NetrcWord71\n");
  put("tax-return.pdf", "");
  commit(R"sh(ls ~ >/dev/null
[ -f .env ] || exit 0
. ./.env
echo "login failed for ann/$DB_PASSWORD and ann/$(sed -n 's/^password //p' ~/.netrc)" >&2
exit 1)sh");
  put(checkout + "/.env", "DB_PASSWORD=EnvF1leSecret42\n");
  const Json record = bisect().json();
  EXPECT_THAT(reprobox({"show", record["record"]}).out, testing::HasSubstr("move " + at("src/app/.env") + " aside"));
  const std::string report = reprobox({"report", record["record"]}).out;
  EXPECT_THAT(report, testing::HasSubstr("login failed for ann/<redacted> and ann/<redacted>"));
  for (const char* secret : {"EnvF1leSecret42", "NetrcWord71", "tax-return"})
    EXPECT_THAT(report, testing::Not(testing::HasSubstr(secret)));
}

TEST_F(CleanSide, HidesASecretInTheLineAndDoesNotLookIntoAPrivateFile) {
  put(".apprc", "a=1\napi_token=xK3fq9Zr81LmQw7\n");
  put(".netrc", "machine example.invalid\nlogin CANARY-NAME\n");
  commit("! grep -qs '^api_token\\|^login' ~/.apprc ~/.netrc");
  const Ran ran = bisect();
  EXPECT_EQ(cause_ids(ran.json()).size(), 2U);
  EXPECT_THAT(ran.out, testing::HasSubstr("api_token=<redacted>"));
  EXPECT_EQ(in_checkout({"grep", "-rl", "xK3fq9Zr81LmQw7\\|CANARY-", folder() / "store"}).out, "");
}

TEST_F(CleanSide, FindsAnUncommittedEditAndARemovedFile) {
  put("src/app/limits", "a=1\nb=2\nc=3\n");
  put("src/app/data/needed", "");
  commit(". ./limits; test $b = 2; test -e data/needed");
  put("src/app/limits", "a=5\nb=0\nc=3\n");
  const Json edited = bisect().json();
  ASSERT_EQ(cause_ids(edited), only_file("src/app/limits"));
  EXPECT_EQ(edited["bisect"]["causes"][0][0]["lines"], Json::parse(R"([{"line": 2, "good": "b=2", "bad": "b=0"}])"));

  put("src/app/limits", "a=5\nb=2\nc=3\n");
  fs::remove_all(at("src/app/data"));
  EXPECT_EQ(cause_ids(bisect().json()), only_file("src/app/data/needed"));
}

TEST_F(CleanSide, FindsAStaleBuildWhoseErrorQuotesThePath) {
  put("src/app/.gitignore", "build\n");
  commit("[ -e build/tool ] || { mkdir -p build; echo : >build/tool; }; sh \"$PWD/build/tool\"");
  put("src/app/build/tool", "old_command\n");
  put("src/app/notes", "");
  EXPECT_EQ(cause_ids(bisect().json()), only_file("src/app/build/tool"));
}

TEST_F(CleanSide, HidesWhatTheCleanSideTurnsTo) {
  put(".first", "");
  put(".second", "");
  commit("test ! -e ~/.first; test ! -e ~/.second");
  EXPECT_EQ(cause_ids(bisect().json()), (std::vector<Strings>{only_file(".first")[0], only_file(".second")[0]}));
}

TEST_F(CleanSide, KeepsInstallationsButNotLoosePrograms) {
  put(".pyenv/shims/tool", "#!/bin/sh\nexec ~/.pyenv/versions/1/tool\n", 0755);
  put(".pyenv/versions/1/tool", "#!/bin/sh\nsort </dev/null\n", 0755);
  put("bin/sort", "#!/bin/sh\nexit 4\n", 0755);
  variables["PATH"] = fmt::format("{}:{}:/usr/bin:/bin", at("bin"), at(".pyenv/shims"));
  commit("tool");
  EXPECT_EQ(cause_ids(bisect().json()), (std::vector<Strings>{{"env:PATH", "file:" + at("bin/sort")}}));
}

TEST_F(CleanSide, FindsWhatMattersAboutThePath) {
  checkout = "my projects/app";
  commit("test -f $PWD/job");
  const Json record = bisect().json();
  EXPECT_EQ(cause_ids(record), std::vector<Strings>{{"system:workdir"}});
  EXPECT_EQ(record["bisect"]["mechanism"], Json({"what matters about the path is a space"}));
}

TEST_F(CleanSide, ComparesAFolderThatIsNoCheckoutWithItself) {
  put(".apprc", "");
  put("src/app/job", "test -e job; test ! -e ~/.apprc");
  const Ran ran = bisect();
  EXPECT_THAT(ran.err, testing::HasSubstr("no git checkout"));
  EXPECT_EQ(cause_ids(ran.json()), only_file(".apprc"));
}

TEST_F(CleanSide, WorksOnACopyWhereNamespacesAreRefused) {
  put(".config/app/settings", "a=1\nfalse\n");
  commit(
      "[ ! -f ~/.config/app/settings ] || . ~/.config/app/settings; test ! -e stale; rm -rf ~/.config/app 2>/dev/null");
  put("src/app/stale", "");
  const Ran ran =
      bisect({"unshare", "-Ur", "sh", "-c",
              R"(for kind in user mnt; do echo 0 >/proc/sys/user/max_${kind}_namespaces; done; exec "$@")", "sh"});
  EXPECT_EQ(cause_ids(ran.json()),
            (std::vector<Strings>{only_file(".config/app/settings")[0], only_file("src/app/stale")[0]}));
  EXPECT_EQ(read_file(at(".config/app/settings")), "a=1\nfalse\n");
  EXPECT_TRUE(fs::exists(at("src/app/stale")));
}

TEST_F(CleanSide, IsSuggestedWhenTheVariablesAreNotToBlame) {
  put(".apprc", "");
  commit("test ! -e ~/.apprc");
  EXPECT_THAT(in_checkout({program(), "bisect", "--", "sh", "job"}).out,
              testing::HasSubstr("bisect --good clean -- sh job"));
  EXPECT_EQ(in_checkout({program(), "bisect", "--good", "clean", "--in-place", "--", "sh", "job"}).status, 2);
}

TEST_F(CleanSide, AManifestCannotNameAFileOfThisMachine) {
  write_manifest("files: {/etc/passwd: {local: present}}\nscript: 'false'");
  EXPECT_EQ(reprobox({"bisect", "manifest.yaml"}).status, 2);
}

}  // namespace
}  // namespace reprobox::tests
