// `bisect --good`, run as a user would on small projects, with an index of made-up packages.
#include <array>

#include "images/client/child.hpp"
#include "tests/program/program.hpp"

namespace reprobox::tests {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr const char* good_day = "2020-06-01";

class InAProject : public ProgramTest {
 protected:
  void SetUp() override {
    if (!have_program("pip3") || !have_program("git")) GTEST_SKIP() << "pip or git is not installed";
    server.emplace(images::Call{.command = {"python3", source_folder() / "tests/project/dated_index.py"}});
    std::array<char, 16> port{};
    variables["PIP_INDEX_URL"] =
        "http://127.0.0.1:" + trim({port.data(), read_some(server->out(), port.data(), port.size())}) + "/simple";
    variables["PIP_CONFIG_FILE"] = "/dev/null";
    variables["no_proxy"] = "127.0.0.1";
    variables["REPROBOX_HOME"] = home.path();
    for (const char* name : {"PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS", "VIRTUAL_ENV", "CONDA_PREFIX"})
      variables[name] = std::nullopt;
  }

  std::string shell(const std::string& script) const {
    const images::Reply reply = images::call({.command = {"sh", "-ec", script}, .folder = folder()});
    EXPECT_EQ(reply.status, 0) << reply.err;
    return reply.out;
  }

  std::string commit(const std::string& day) const {
    return trim(shell(
        fmt::format("git init -q; git add -A; GIT_COMMITTER_DATE={}T12:00:00Z git -c user.name=t "
                    "-c user.email=t@example.invalid -c commit.gpgsign=false commit -qm change; git rev-parse HEAD",
                    day)));
  }

  std::string state() const { return shell("find . -printf '%p %s %T@\\n' | sort"); }

  static Strings search(const std::string& good, const Strings& rest) {
    Strings arguments{"bisect", "--json", "--confirm", "0", "--good", good};
    arguments.insert(arguments.end(), rest.begin(), rest.end());
    return arguments;
  }

  // "pip:core 2.0", for each member of each cause.
  static Strings answer(const Ran& ran) {
    EXPECT_EQ(ran.status, 0) << ran;
    Strings found;
    const Json record = ran.json();
    for (const Json& cause : record.at("bisect").at("causes")) {
      for (const Json& delta : cause)
        found.push_back(fmt::format("{} {}", delta.value("id", ""), delta.value("first_bad", "")));
    }
    return found;
  }

  void write_package(const std::string& tool) const {
    write("pyproject.toml",
          "[project]\nname = 'shop'\nversion = '1.0'\ndependencies = ['core', 'calm']\n"
          "[build-system]\nrequires = ['" +
              tool + "']\nbuild-backend = 'maker'\n");
    write("src/shop.py", "import core, made\ndef main():\n    open('litter', 'w')\n    core.old()\n");
  }

  TemporaryFolder home{lasting_home()};
  std::optional<images::Child> server;
};

TEST_F(InAProject, InstallsItOnBothSidesAndWritesNothing) {
  write_package("maker==1.0");
  commit("2020-02-01");
  const std::string before = state();
  const Ran ran = reprobox(search(good_day, {"--", "shop"}));
  EXPECT_THAT(answer(ran), ElementsAre("pip:core 2.0"));
  EXPECT_THAT(ran.err, testing::StartsWith("Good: commit "));
  EXPECT_EQ(ran.json()["bisect"]["deltas"].size(), 2) << ran;
  EXPECT_EQ(state(), before);
}

TEST_F(InAProject, WorksWhereNamespacesAreRefused) {
  if (!have_program("unshare")) GTEST_SKIP() << "unshare is not installed";
  write_package("maker==1.0");
  const std::string before = state();
  images::Call call = call_of(search(good_day, {"--no-narrow", "--", "shop"}));
  call.command.insert(
      call.command.begin(),
      {"unshare", "-Ur", "sh", "-c",
       "for kind in user mnt; do echo 0 >/proc/sys/user/max_${kind}_namespaces; done; exec \"$@\"", "sh"});
  const Ran ran{images::call(call)};
  if (contains(ran.err, "nor Landlock")) GTEST_SKIP() << "this kernel lacks Landlock";
  EXPECT_THAT(answer(ran), ElementsAre("pip:core 2.0"));
  EXPECT_THAT(ran.err, HasSubstr("fresh copy"));
  EXPECT_EQ(state(), before);
}

TEST_F(InAProject, ABuildToolCanBeTheCause) {
  write_package("maker");
  EXPECT_THAT(answer(reprobox(search(good_day, {"--", "python", "-c", "import shop"}))), ElementsAre("pip:maker 2.0"));
  const Ran exported = reprobox({"export", "last", "--as", "constraints", "-o", "-"});
  EXPECT_THAT(exported.out, HasSubstr("PIP_CONSTRAINT or --build-constraint too.\nmaker<2.0\n")) << exported;
}

TEST_F(InAProject, AToolThatBuildsNoEditableWheelIsNoCause) {
  write_package("maker<2");
  write("src/shop.py", "from core import old\n");
  EXPECT_THAT(answer(reprobox(search("2019-06-01", {"--", "python", "-c", "import shop"}))),
              ElementsAre("pip:core 2.0"));
}

TEST_F(InAProject, AReleaseIsNarrowedInTheOwnersEnvironmentToo) {
  write("requirements.txt", "core\n");
  write(".gitignore", ".venv\n");
  shell("python3 -m venv --without-pip .venv");
  const Ran ran = reprobox(
      search(good_day, {"--bad", "2021-07-01", "--", "sh", "-c", ".venv/bin/python -c 'from core import old'"}));
  EXPECT_EQ(ran.json()["bisect"]["causes"][0][0]["changes"][0]["file"], "core.py") << ran;
}

TEST_F(InAProject, APythonThatTheCommandNamesIsNotReplacedUnsaid) {
  write("requirements.txt", "core\n");
  const Ran ran = reprobox(search(good_day, {"--offline", "--", "python3.99", "-c", "pass"}));
  EXPECT_NE(ran.status, 0);
  EXPECT_THAT(ran.err, HasSubstr("3.99"));
}

TEST_F(InAProject, TheLargestUpgradeWalksTheReleasesThatTheSearchDidNot) {
  write("requirements.txt", "core\n");
  ASSERT_EQ(reprobox(search(good_day, {"--no-versions", "--", "python", "-c", "from core import old"})).status, 0);
  EXPECT_THAT(reprobox({"export", "last", "--as", "constraints", "-o", "-"}).out, HasSubstr("\ncore<2.0\n"));
}

TEST_F(InAProject, FindsTheCommitWithAnUntrackedScriptAndNoPython) {
  write("limit", "5");
  commit("2020-02-01");
  write("other", "");
  commit("2020-07-01");
  write("limit", "0");
  const std::string culprit = commit("2020-08-01");
  write("third", "");
  commit("2020-09-01");
  write("new/check.sh", "test $(cat limit) -gt 0");
  EXPECT_THAT(answer(reprobox(search("HEAD~3", {"--", "sh", "new/check.sh"}))), ElementsAre("git:/work " + culprit));
}

TEST_F(InAProject, TakesAListAnEnvironmentAndAnUndeclaredProgram) {
  write("check.py", "import core; core.old()");
  write("v1", "core==1.0\r\ncalm==1.0\r\n");
  shell(
      "python3 -m venv --without-pip .venv; cd .venv/lib/*/site-packages; mkdir core-2.1.dist-info;"
      "printf 'Name: core\\nVersion: 2.1\\n' >core-2.1.dist-info/METADATA");
  commit("2020-02-01");
  shell("git tag v1");
  const Ran lacking = reprobox(search("v1", {"--", "checker"}));
  EXPECT_EQ(lacking.status, 2);
  EXPECT_THAT(lacking.err, HasSubstr("--with checker"));
  const Ran ran = reprobox(search("v1", {"--with", "checker", "--no-narrow", "--", ".venv/bin/checker"}));
  EXPECT_THAT(answer(ran), ElementsAre("pip:core 2.0"));
  EXPECT_THAT(ran.err, HasSubstr("the packages of .venv"));
}

TEST_F(InAProject, StepsBackToAGoodDay) {
  write("a.py", "# /// script\n# dependencies = ['core']\n# ///\nimport core; core.old()\n");
  const Ran ran = reprobox(search("auto", {"--bad", "2021-01-30", "--no-narrow", "--", "python3", "a.py"}));
  EXPECT_THAT(answer(ran), ElementsAre("pip:core 2.0"));
  EXPECT_EQ(ran.json()["manifest"]["baseline"]["packages"]["as_of"], "2020-12-12") << ran;
}

TEST_F(InAProject, TheLargestUpgradeCapsEachCauseAndNoMore) {
  write("requirements.txt", "front\nsecond\ncalm\n");
  write("check.py", "import core, second\ncore.old()\nsecond.old()\n");
  ASSERT_EQ(reprobox(search(good_day, {"--no-narrow", "--", "python", "check.py"})).status, 0);
  const Ran ran = reprobox({"export", "last", "--as", "constraints", "-o", "caps.txt"});
  ASSERT_EQ(ran.status, 0) << ran;
  const std::string caps = read_file(folder() / "caps.txt");
  EXPECT_THAT(caps, HasSubstr("no attribute 'old'\ncore<2.0\n"));
  EXPECT_THAT(caps, HasSubstr("\nsecond<2.0\n"));
  EXPECT_THAT(caps, HasSubstr("hold back front 1.0, not 2.0"));
  EXPECT_THAT(caps, Not(HasSubstr("calm")));
}

TEST_F(InAProject, SaysWhatIsWrongWithASide) {
  write("requirements.txt", "core\n");
  const auto said = [&](const Strings& arguments, int status) {
    const Ran ran = reprobox(arguments);
    EXPECT_EQ(ran.status, status) << ran;
    return ran.out + ran.err;
  };
  EXPECT_THAT(said({"bisect", "--good", "2020-13-01", "--", "true"}, 2), HasSubstr("A side is a date"));
  EXPECT_THAT(said({"bisect", "--bad", good_day, "--", "true"}, 2), HasSubstr("need --good"));
  EXPECT_THAT(said({"bisect", "--good", good_day, "--with", "late", "--", "true"}, 125), HasSubstr("asks for late"));
  EXPECT_THAT(said({"bisect", "--good", good_day, "--", "python", "-c", "print(6 * 7)"}, 1), HasSubstr("| 42"));
  EXPECT_THAT(said({"bisect", "--good", good_day, "--", "python", "-c", "import core; exit('has ' + core.VERSION)"}, 1),
              HasSubstr("has 1.0"));
}

// This one uses the real index and Debian's archive.
using RealProject = ProgramTest;

TEST_F(RealProject, ASetupPyIsAskedAndItsBundleNeedsNoGrant) {
  if (!slow_tests_wanted()) GTEST_SKIP() << "it downloads packages; set REPROBOX_SLOW_TESTS=1";
  variables["VIRTUAL_ENV"] = variables["CONDA_PREFIX"] = std::nullopt;
  write("setup.py",
        "from setuptools import setup\nsetup(name='shop', package_dir={'': 'src'}, py_modules=['shop'], "
        "install_requires=['fla' + 'sk==2.2.2'])\n");
  write("src/shop.py", "import flask\n");
  const Ran ran = reprobox({"bisect", "--json", "--no-versions", "--no-narrow", "--good", "2023-09-01", "--bad",
                            "2023-10-15", "--", "python", "-c", "import shop"});
  ASSERT_EQ(ran.status, 0) << ran;
  EXPECT_THAT(cause_ids(ran.json()), ElementsAre(Strings{"pip:werkzeug"}));
  const Ran packed = reprobox({"pack", ran.json()["record"], "--no-check", "-o", "bug.tar.gz"});
  ASSERT_EQ(packed.status, 0) << packed;
  const Ran replayed = reprobox({"bisect", "--json", "--no-versions", "--no-narrow", "bug.tar.gz"});
  EXPECT_THAT(cause_ids(replayed.json()), ElementsAre(Strings{"pip:werkzeug"})) << replayed;
}

}  // namespace
}  // namespace reprobox::tests
