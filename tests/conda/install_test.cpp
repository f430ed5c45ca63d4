#include <linux/landlock.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "disk_channel.hpp"

namespace reprobox::images::conda {
namespace {

using CondaInstalling = DiskChannel;
using testing::HasSubstr;

Member paths_json(const std::string& file) {
  const Json entry = {{"_path", file}, {"prefix_placeholder", "/built/in/here"}, {"file_mode", "text"}};
  return {"info/paths.json", json_text({{"paths", {entry}}, {"paths_version", 1}})};
}

TEST_F(CondaInstalling, ProgramsAreRelocatedAndFirstOnThePath) {
  publish({"new", "1", {}, {{"bin/ls", "#!/bin/sh\necho /built/in/here/new"}, paths_json("bin/ls")}});
  publish({"old",
           "1",
           {},
           {{"bin/old", "#!/bin/sh\necho /was/here/old"}, {"info/has_prefix", "/was/here text bin/old\n"}}});
  const Pins pins = solve({"new", "old"});
  EXPECT_EQ(output(pins, "ls; old; test ! -e /opt/conda/info"), "/opt/conda/new\n/opt/conda/old\n");
  EXPECT_THAT(builder.owners(pins, {"/opt/conda/lib/../bin/old", "/opt/conda/bin", "/opt/conda/none"}),
              testing::ElementsAre("conda:old"));
}

TEST_F(CondaInstalling, ScriptsRunInTheSandboxInOrderOfDependency) {
  const fs::path mark = folder.path() / "mark";
  const std::string script = fmt::format("echo $PKG_NAME $PKG_VERSION >>$PREFIX/log; touch {} || true", mark.string());
  publish({"app",
           "2",
           {"lib"},
           {{"bin/.app-post-link.sh", script},
            {"etc/conda/activate.d/a.sh", "touch " + mark.string() + "; export A=$CONDA_PREFIX/$B"}}});
  publish({"lib", "1", {}, {{"bin/.lib-post-link.sh", script}, {"etc/conda/env_vars.d/b.json", R"({"B": "b"})"}}});
  EXPECT_EQ(output(solve({"app"}), "grep . /opt/conda/log; echo $A"), "lib 1\napp 2\n/opt/conda/b\n");
  EXPECT_FALSE(fs::exists(mark));
}

TEST_F(CondaInstalling, AFailingScriptIsTheEnvironmentsFault) {
  publish({"app", "1", {}, {{"bin/.app-post-link.sh", "echo no luck >&2; exit 3"}}});
  const Error error = tests::error_of([&] { builder.build(solve({"app"})); });
  EXPECT_EQ(error.fault(), Fault::environment);
  EXPECT_THAT(error.what(), HasSubstr("no luck\nThe package is app."));
}

TEST_F(CondaInstalling, LinksInAPackageLeadNoWriteOutOfItsLayer) {
  const fs::path outside = folder.path() / "outside";
  write_file(outside / "file", "/built/in/here");
  const Json noarch = {{"noarch", "python"}};
  const Member entry_point{"info/link.json", R"({"noarch": {"entry_points": ["tool = a:b"]}})"};
  const std::vector<Recipe> recipes = {
      {"relocated", "1", {}, {{"way", outside, true}, paths_json("way/file")}},
      {"climbing", "1", {}, {paths_json("../../../../../../../../.." + outside.string() + "/file")}},
      {"recorded", "1", {}, {{"conda-meta", outside, true}}},
      {"moved", "1", {}, {{"lib", outside, true}, {"site-packages/a.py", ""}}, noarch},
      {"taken", "1", {}, {{"site-packages", outside, true}}, noarch},
      {"scripted", "1", {}, {{"bin", outside, true}, entry_point}, noarch}};
  const auto spec_for_file = [&](const fs::path& file) {
    return "store:" + store.add_file(file) + "/" + file.filename().string();
  };
  const std::string python = spec_for_file(publish({"python", "3.11"}));
  for (const Recipe& recipe : recipes) {
    try {
      builder.build(solve({python, spec_for_file(publish(recipe))}));
    } catch (const Error& error) {
      EXPECT_EQ(error.fault(), Fault::environment) << error.what();
    }
    EXPECT_THAT(std::vector<fs::path>(fs::directory_iterator(outside), {}), testing::ElementsAre(outside / "file"));
    EXPECT_EQ(read_file(outside / "file"), "/built/in/here") << recipe.name;
  }
}

TEST_F(CondaInstalling, NorDoesTheClientWriteThroughThemAsItDownloads) {
  if (::syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION) < 1)
    GTEST_SKIP() << "this kernel has no Landlock";
  write_file(folder.path() / "outside", "untouched");
  publish({"lib", "1", {}, {{"info/repodata_record.json", folder.path() / "outside", true}}});
  try {
    builder.build(solve({"lib"}));
  } catch (const Error& error) {
    EXPECT_THAT(error.what(), HasSubstr("lib-1-0"));
  }
  EXPECT_EQ(read_file(folder.path() / "outside"), "untouched");
}

TEST_F(CondaInstalling, ALockCannotPassOnePackageOffAsAnother) {
  publish({"lib"});
  Pins pins = solve({"lib"});
  builder.build(pins);
  pins.packages["conda"][0].version = "2";
  EXPECT_THAT(tests::error_of([&] { builder.build(pins); }).what(), HasSubstr("it holds lib=1=0"));
}

TEST_F(CondaInstalling, StoredFilesAreEnoughWithNoClientAndNoChannel) {
  const fs::path file = publish({"lib"});
  const Pins pins = solve({"lib"});
  builder.build({pins.os, pins.arch, pins.root});
  Builder offline({.store = store, .launcher = launcher, .offline = true});
  const tests::ScopedVariable no_clients("PATH", folder.path());
  EXPECT_THAT(tests::error_of([&] { offline.build(pins); }).what(), HasSubstr("not in the store"));
  store.add_file(file);
  fs::remove_all(folder.path() / "channel");
  EXPECT_EQ(read_file(fs::path(offline.build(pins).layers.back()) / "opt/conda/share/lib.version"), "1\n");
}

TEST_F(CondaInstalling, ManyPackagesShareFewLayers) {
  Strings names;
  for (int index = 0; index < 70; ++index) publish({names.emplace_back(fmt::format("p{}", index))});
  const Pins pins = solve(names);
  EXPECT_LE(builder.build(pins).layers.size(), 40);
  EXPECT_EQ(output(pins, "ls /opt/conda/share | wc -l"), "70\n");
}

TEST_F(CondaInstalling, ARealPythonRunsNoarchPackagesFromCompiledFiles) {
  const Pins pins = builder.resolve(
      {"debian:bookworm", sandbox::host_arch(), {{"conda", {"python=3.11", "flask=2.2.2", "werkzeug=2.2.2"}}}});
  EXPECT_THAT(output(pins, "flask --version"), HasSubstr("Werkzeug 2.2.2"));
  EXPECT_EQ(output(pins, "python -c 'import ssl; print(ssl.get_default_verify_paths().openssl_cafile)'"),
            "/opt/conda/ssl/cert.pem\n");
  EXPECT_EQ(output(pins, "python -v -c 'import flask' 2>&1 | grep -c 'code object from /.*\\.py$' || true"), "0\n");
}

}  // namespace
}  // namespace reprobox::images::conda
