#include "runner/output/export/folder.hpp"

#include <sys/resource.h>

#include "images/client/client.hpp"
#include "sandbox/base/sha256.hpp"
#include "tests/image_support/workshop.hpp"
#include "tests/sample_record/sample_record.hpp"

namespace reprobox::tests {
namespace {

using testing::AnyOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Exporting : public testing::Test {
 protected:
  docker::Export export_of(const Json& keys, const std::optional<images::Pins>& pins = {}) {
    const Manifest manifest = manifest_from(keys);
    return docker::export_side({manifest, manifest.own, pins, docker::image_name_for(manifest.name)}, workshop.builder);
  }
  std::string dockerfile_of(const Json& keys, const std::optional<images::Pins>& pins = {}) {
    return export_of(keys, pins).files.at("Dockerfile").text;
  }

  static Json hostile_keys() {
    const std::string text = hostile_text();
    const std::string line = "'\"$HOME\\ `id` <<EOF \\";
    return {{"name", text},
            {"setup", "test -z \"$LINE\"; echo built > built"},
            {"env", {{"LINES", text}, {"LINE", line}, {"odd name$x", "1"}, {"LANG", nullptr}}},
            {"files",
             {{replace_all(text, "/", "_"), {{"text", "odd"}, {"mode", "600"}}},
              {"/opt/l", {{"link", line}}},
              {"/etc/issue", nullptr},
              {"a/b", {{"text", "plain"}}}}},
            {"mounts", {{"/m", text}}},
            {"limits", {{"stack", "1M"}, {"address_space", "300M"}}},
            {"system", {{"umask", "077"}}},
            {"syscalls", {{"uname", "EACCES"}}},
            {"script",
             "printf '%s|' \"$LINES\" \"$LINE\" \"${LANG-unset}\" \"$(readlink /opt/l)\" $(ulimit -s) $(ulimit -v) "
             "$(umask)\n"
             "cat ./*EVIL* a/b built; test ! -e /etc/issue; ! uname\n"}};
  }

  Workshop workshop{lasting_home()};
};

TEST_F(Exporting, SetsVariablesAfterTheSetup) {
  const std::string text = dockerfile_of({{"env", {{"LD_PRELOAD", "x.so"}, {"HOME", nullptr}}}, {"setup", "make"}});
  EXPECT_THAT(text, HasSubstr("\nFROM --platform=linux/amd64 docker.io/library/debian:bookworm\n"));
  EXPECT_THAT(text.substr(text.rfind("\nRUN ")), HasSubstr("\nENV LD_PRELOAD=\"x.so\"\n"));
  EXPECT_THAT(text, HasSubstr(R"(CMD ["/usr/bin/env", "-u", "HOME")"));
}

TEST_F(Exporting, PinsThePackagesOfEachManager) {
  const std::string hash = sha256("");
  const images::Pins pins{"debian:bookworm",
                          "amd64",
                          {},
                          {{"apt", {{"jq", "1.6-2", "", hash}}},
                           {"conda", {{"zlib", "1.3", "h1_0", hash}}},
                           {"pip", {{"six", "1.16.0", "py3-none-any", hash}}}}};
  const Json keys{{"packages", {{"apt", {"jq"}}, {"conda", {"zlib"}}, {"pip", {"six"}}}}};
  for (const char* pin : {"jq=1.6-2", "zlib=1.3=h1_0", "six==1.16.0"})
    EXPECT_THAT(dockerfile_of(keys, pins), HasSubstr(pin));
  EXPECT_THAT(export_of(keys).gaps, Contains(HasSubstr("not pinned")));
}

TEST_F(Exporting, PutsLimitsAndSyscallRulesIntoTheRun) {
  const docker::Export exported = export_of({{"limits", {{"stack", "1M"}, {"shm", "1M"}, {"cpus", 2}}},
                                             {"system", {{"uid", 1234}}},
                                             {"syscalls", {{"clone3", "ENOSYS"}}}});
  for (const char* flag : {"--init", "--network none", "--ulimit stack=1048576:1048576 ", "--shm-size 1048576",
                           "--cpuset-cpus 0-1", "--user 1234:1234", "seccomp=seccomp.json"}) {
    EXPECT_THAT(exported.run_command, HasSubstr(flag));
  }
  EXPECT_EQ(Json::parse(exported.files.at("seccomp.json").text)["syscalls"][0],
            Json::parse(R"({"names": ["clone3"], "action": "SCMP_ACT_ERRNO", "errnoRet": 38})"));
}

TEST_F(Exporting, NamesThePlatformAlsoForAmd64) {
  EXPECT_THAT(export_of(Json::object()).run_command, HasSubstr(" --platform linux/amd64 "));
  EXPECT_THAT(dockerfile_of({{"arch", "arm64"}}), HasSubstr("\nFROM --platform=linux/arm64"));
}

TEST_F(Exporting, NamesEachImageWithItsRegistryAndThePinnedDigest) {
  const std::string hash = sha256("");
  for (const auto& [os, name] :
       std::map<std::string, std::string>{{"docker://python:3.12", "docker.io/library/python:3.12"},
                                          {"docker://ann/app", "docker.io/ann/app"},
                                          {"docker://example.invalid:5000/app:1", "example.invalid:5000/app:1"},
                                          {"debian:bookworm", "docker.io/library/debian:bookworm"}}) {
    const images::Pins pins{os, "amd64", {{.name = "manifest", .sha256 = hash}}};
    EXPECT_THAT(dockerfile_of({{"os", os}}, pins), HasSubstr(fmt::format(" {}@sha256:{}\n", name, hash)));
  }
  EXPECT_THAT(dockerfile_of({{"packages", {{"conda", {"zlib"}}}}}), HasSubstr("--from=docker.io/mambaorg/micromamba"));
}

TEST_F(Exporting, LeavesRoomToRaiseTheUsualLimitsAndAllowsNoSwap) {
  rlimit open_files{};
  ::getrlimit(RLIMIT_NOFILE, &open_files);
  const std::string command = export_of({{"limits", {{"memory", "100M"}}}}).run_command;
  EXPECT_THAT(command, HasSubstr(" --ulimit stack=8388608:-1 "));
  EXPECT_THAT(command, HasSubstr(fmt::format(" nofile=1024:{} ", std::min<rlim_t>(open_files.rlim_max, 524288))));
  EXPECT_THAT(command, HasSubstr(" --memory 104857600 --memory-swap 104857600 "));
  EXPECT_THAT(export_of({{"limits", {{"stack", "unlimited"}}}}).run_command, HasSubstr(" stack=-1:-1 "));
}

TEST_F(Exporting, HoldsBuildToolsBackAsTheManifestAndTheLockDo) {
  const Json keys{
      {"packages", {{"pip", {"a", "numpy", "--build-constraint-spec cython<3", "--build-constraint-spec numpy<2"}}}}};
  const auto file = [](const docker::Export& exported, const std::string& name) {
    return exported.files.at(fmt::format("{}/packages/{}", docker::image_files_folder, name)).text;
  };
  const docker::Export loose = export_of(keys);
  EXPECT_THAT(loose.files.at("Dockerfile").text,
              testing::AllOf(HasSubstr("PIP_CONSTRAINT=/.reprobox/packages/constraints.txt"), Not(HasSubstr("-spec"))));
  EXPECT_EQ(file(loose, "build-constraints.txt"), "cython<3\nnumpy<2\n");
  EXPECT_EQ(file(loose, "constraints.txt"), "cython<3\n");
  EXPECT_THAT(loose.gaps, Contains("Only pip 25.3 or later holds the build tool to numpy<2."));

  const Json tool{{"name", "cython"},     {"version", "0.29.37"}, {"build", ""},
                  {"sha256", sha256("")}, {"file", "c.whl"},      {"size", 1}};
  const images::Package source{"a", "1", "", sha256(""), "a-1.tar.gz", 1, {}, {{"build_with", {tool}}}};
  const images::Pins pins{"debian:bookworm", "amd64", {}, {{"pip", {source}}}};
  EXPECT_EQ(file(export_of(keys, pins), "constraints.txt"), "cython==0.29.37\n");
}

TEST_F(Exporting, RefusesAPackageManagerThatItDoesNotKnow) {
  Manifest manifest = manifest_from(Json::object());
  manifest.own.request.specs["cargo"] = {"ripgrep"};
  const Error error = error_of([&] { docker::export_side({manifest, manifest.own, {}, "a"}, workshop.builder); });
  EXPECT_THAT(error.what(), HasSubstr("cannot install cargo packages"));
}

TEST_F(Exporting, NamesWhatDockerCannotExpress) {
  const docker::Export exported = export_of({{"os", "host"},
                                             {"cpu", "Nehalem"},
                                             {"limits", {{"disk", "1M"}}},
                                             {"files", {{"/etc/hosts", nullptr}}},
                                             {"mounts", {{"/data", "/"}}}});
  for (const char* gap : {"os: host", "Nehalem", "limits.disk", "/etc/hosts", "/data:ro"})
    EXPECT_THAT(exported.gaps, Contains(HasSubstr(gap)));
  EXPECT_THAT(exported.run_command, Not(HasSubstr("/data")));
}

TEST_F(Exporting, StrangersTextStartsNoInstruction) {
  Json keys = hostile_keys();
  keys["script"] = keys["setup"] = keys["cpu"] = keys["os"] = hostile_text();
  const docker::Export exported = export_of(keys);
  const std::string& text = exported.files.at("Dockerfile").text;
  EXPECT_EQ(printable(text), text);
  for (const std::string& line : split(text, "\n")) {
    if (!contains(line, "EVIL")) continue;
    EXPECT_THAT(line, AnyOf(StartsWith("# "), StartsWith("CMD [")));
  }
  for (const auto& [name, file] : exported.files) EXPECT_THAT(name, Not(HasSubstr("EVIL")));
}

TEST_F(Exporting, BuildsAndRunsInPodman) {
  if (!slow_tests_wanted()) GTEST_SKIP() << "builds a container image; set REPROBOX_SLOW_TESTS=1";
  if (!have_program("podman")) GTEST_SKIP() << "podman is not installed";
  const TemporaryFolder folder;
  const std::string root =
      workshop.builder.build(workshop.builder.resolve({"debian:bookworm", sandbox::host_arch()})).layers.at(0);
  // Status 1 is tar noticing that another test has stamped the layer as used.
  ASSERT_LE(images::call({{"tar", "-C", root, "-cf", folder.path() / "root.tar", "."}}).status, 1);
  images::Store store(folder.path() / "store");
  Json keys = hostile_keys();
  keys["os"] = fmt::format("tar:store:{}/root.tar", store.add_file(folder.path() / "root.tar"));
  keys["arch"] = sandbox::host_arch();
  docker::write_export(export_of(keys), store, folder.path() / "out");
  // As root, podman asks for higher limits than some hosts grant.
  write_file(folder.path() / "podman",
             fmt::format("#!/bin/sh\nverb=$1\nshift\nexec podman --runtime runc --root {0}/images --runroot {0}/run "
                         "\"$verb\" --ulimit nproc=4096 \"$@\"\n",
                         folder.path().native()),
             0755);
  const images::Reply reply = images::call(
      {{folder.path() / "out/run.sh", "--quiet", "--network=host", "--layers=false", "--ulimit=nofile=1024"},
       {{"ENGINE", folder.path() / "podman"}}});
  EXPECT_EQ(reply.status, 0) << reply.err;
  const std::string line = keys["env"]["LINE"];
  EXPECT_THAT(reply.out, testing::EndsWith(
                             fmt::format("{0}|{1}|unset|{1}|1024|307200|0077|oddplainbuilt\n", hostile_text(), line)));

  // A second export on top of an image that has a HOME and no LANG.
  write_file(folder.path() / "base/Dockerfile", "FROM scratch\nADD root.tar /\nENV HOME=/home/app\n");
  fs::rename(folder.path() / "root.tar", folder.path() / "base/root.tar");
  ASSERT_EQ(images::call({{folder.path() / "podman", "build", "-t", "localhost/base", folder.path() / "base"}}).status,
            0);
  docker::write_export(export_of({{"os", "docker://localhost/base"},
                                  {"arch", sandbox::host_arch()},
                                  {"script", "ulimit -s unlimited; ulimit -n 2000; echo $HOME $LANG $(ulimit -s)"}}),
                       store, folder.path() / "out");
  const images::Reply second = images::call({{folder.path() / "out/run.sh", "--quiet", "--network=host",
                                              "--layers=false", "--ulimit=nofile=1024", "--pull=never"},
                                             {{"ENGINE", folder.path() / "podman"}}});
  EXPECT_THAT(second.out, testing::EndsWith("/home/app C.UTF-8 unlimited\n")) << second.err;
}

}  // namespace
}  // namespace reprobox::tests
