#include "pip_fixture.hpp"

namespace reprobox::images {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using tests::error_of;

constexpr const char* debian_site = "/usr/local/lib/python3.11/dist-packages";

TEST_F(PipOnIndex, InstallsScriptsDataAndBytecodeBesideTheOsPython) {
  const Packages packages = resolve({"tool", "base"});
  EXPECT_EQ(output_of("Tool-Run; tool-script; cat /usr/local/share/tool.txt", packages), "entry point\nscript\ndata\n");
  EXPECT_THAT(output_of("python -B -v -c 'import tool' 2>&1 | grep tool", packages),
              HasSubstr(fmt::format("tool.cpython-311.pyc matches {}/tool.py", debian_site)));
  EXPECT_THAT(pip->owners({fmt::format("{}/tool.py", debian_site), "/bin/sh"}, packages, beneath()),
              ElementsAre("tool"));
}

TEST_F(PipOnIndex, SharesALayerBetweenSides) {
  const Image good = install(resolve({"tool", "base==1.0"}));
  const Image bad = install(resolve({"tool", "base==2.0"}));
  EXPECT_EQ(good.layers.end()[-2], bad.layers.end()[-2]);
  EXPECT_NE(good.layers.back(), bad.layers.back());
}

TEST_F(PipOnIndex, MergesManyPackagesAndTheirSharedFolders) {
  Strings specs{"--no-index", "-f .", "aardvark", "yak"};
  for (int part = 0; part < 70; ++part) specs.push_back(fmt::format("part{}", part));
  const Packages packages = resolve(specs);
  EXPECT_LT(install(packages).layers.size(), 70U);
  EXPECT_EQ(output_of(fmt::format("ls {}/space/*.py | wc -l", debian_site), packages), "70\n");
  EXPECT_EQ(output_of(fmt::format("cat {}/both.py", debian_site), packages), "OWNER = 'aardvark'\n");
}

TEST_F(PipOnIndex, WhereTwoPackagesHoldOnePathPipsOrderDecides) {
  const std::string owner = "python -c 'import both; print(both.OWNER)'";
  const std::string both = fmt::format("{}/both.py", debian_site);
  const Packages dependent = resolve({"aardvark"});
  EXPECT_EQ(output_of(owner, dependent), "aardvark\n");
  EXPECT_EQ(output_of(owner, resolve({"yak", "zebra"})), "yak\n");
  EXPECT_THAT(pip->owners({both}, dependent, beneath()), ElementsAre("aardvark"));
  EXPECT_THAT(pip->shared_files(dependent, beneath()),
              ElementsAre(testing::FieldsAre("aardvark", "zebra", ElementsAre(both))));
}

TEST_F(PipOnIndex, BuildsSourceWithoutTheNetworkOrTheUsersLogin) {
  configure("PIP_INDEX_URL", fmt::format("http://ann:hunter2@{}/private", host));
  const Packages packages = resolve({"built"});
  EXPECT_THAT(json_text(packages), AllOf(HasSubstr("asked_late-1.0"), Not(HasSubstr("hunter2")), Not(HasSubstr(host))));

  start_afresh();
  const std::string saw = output_of("python -c 'import base, built; print(base.VERSION, built.SAW)'", packages);
  EXPECT_THAT(saw, AllOf(HasSubstr("1.10 {'host': 'reprobox', 'cards': ['lo'"), Not(HasSubstr("hunter2"))));
  EXPECT_THAT(output_of("python -c 'import tool'", packages), HasSubstr("No module named 'tool'"));
}

TEST_F(PipOnIndex, BuildsOfflineFromBlobsAlone) {
  const Packages packages = resolve({"built"});
  pip->fetch(packages, beneath());
  Store bundle(home.path() / "bundle");
  Context offline{bundle, launcher, {}, true};
  const auto other = make_pip(offline);
  EXPECT_THAT(error_of([&] { other->fetch(packages, beneath()); }).remedy(), HasSubstr("--offline"));

  for (const std::string& hash : package_files({"", "", {}, {{"pip", packages}}})) bundle.add_file(store->blob(hash));
  server.reset();
  Image image = beneath().image();
  other->fetch(packages, beneath());
  other->install(packages, beneath(), image);
  EXPECT_TRUE(fs::exists(image.layers.back() + debian_site + "/built.py"));
}

TEST_F(PipOnIndex, ShowsWhyABuildOrAnInstallFailed) {
  const Error broken = error_of([&] { install(resolve({"broken"})); });
  EXPECT_EQ(broken.fault(), Fault::environment);
  EXPECT_THAT(broken.what(), HasSubstr("no compiler found"));
  EXPECT_THAT(error_of([&] { resolve({"greedy"}); }).what(), HasSubstr("no release on an index"));
  EXPECT_THAT(error_of([&] { install(resolve({"escaping"})); }).what(), HasSubstr("outside its folder"));
}

TEST_F(PipOnIndex, UsesAndReplacesWhatAnOldCondaPythonHas) {
  if (!tests::have_program("micromamba")) GTEST_SKIP() << "micromamba is not installed";
  ground.specs = {{"conda", {"python=3.7", "setuptools"}}};
  EXPECT_EQ(chosen({"picky", "setuptools"}), "base=2.0 picky=1.0");
  EXPECT_EQ(output_of("python -c 'import setuptools; print(setuptools.VERSION)'; command -v Tool-Run; "
                      "cd /opt/conda/lib/python3.7/site-packages; echo setuptools-* setuptools/*",
                      resolve({"setuptools==999", "tool"})),
            "999\n/opt/conda/bin/Tool-Run\nsetuptools-999.dist-info setuptools/__init__.py setuptools/__pycache__\n");
}

TEST_F(PipOnIndex, SaysHowToGetAMissingPip) {
  beneath().image();
  write_file(files.path() / "bin/python3", "#!/bin/sh\nexec /usr/bin/python3 -S \"$@\"\n", 0755);
  configure("PATH", (files.path() / "bin").string());
  const Error error = error_of([&] { resolve({"tool"}); });
  EXPECT_EQ(error.fault(), Fault::machine);
  EXPECT_THAT(error.remedy(), HasSubstr("python3-pip"));
}

TEST_F(PipForReal, InstallsFlaskWithACompiledWheel) {
  EXPECT_EQ(output_of("flask --version | tail -2; python -c 'import markupsafe._speedups'",
                      resolve({"flask==2.2.2", "markupsafe==2.1.5"}, "2022-09-01")),
            "Flask 2.2.2\nWerkzeug 2.2.2\n");
}

}  // namespace
}  // namespace reprobox::images
