#include "disk_channel.hpp"
#include "sandbox/base/sha256.hpp"

namespace reprobox::images::conda {
namespace {

using CondaResolving = DiskChannel;
using testing::HasSubstr;
using testing::Not;

Json released_in(int year) { return {{"timestamp", (year - 1970) * 31'557'600'000LL + 15'000'000'000LL}}; }

TEST_F(CondaResolving, PinsDependenciesByHashAndNamesNoPlace) {
  const fs::path file = publish({"app", "1", {"lib <3"}});
  for (const char* version : {"1", "2", "3"}) publish({"lib", version});
  const Pins pins = solve({"app"});
  EXPECT_EQ(conda_versions(pins), "app=1 lib=2");
  EXPECT_EQ(pins.packages.at("conda")[0].sha256, sha256_of_file(file));
  EXPECT_THAT(json_text(pins), Not(HasSubstr(folder.path().string())));
}

TEST_F(CondaResolving, AsOfHoldsBackAllButWhatIsPinnedAndWhatThatNeeds) {
  publish({"app", "1", {"lib"}, {}, released_in(2020)});
  publish({"app", "2", {"lib", "new"}, {}, released_in(2024)});
  publish({"new", "1", {}, {}, released_in(2024)});
  publish({"lib", "1", {}, {}, released_in(2019)});
  publish({"lib", "2"});  // no date, but older than 3
  publish({"lib", "3", {}, {}, released_in(2021)});
  publish({"lib", "4"});
  publish({"lib", "5", {}, {}, released_in(2023)});
  const auto as_of = [&](const std::string& day, const std::string& spec) {
    Request request = request_for({spec});
    request.as_of = day;
    return builder.resolve(request);
  };
  EXPECT_EQ(conda_versions(as_of("2020-12-31", "app")), "app=1 lib=1");
  EXPECT_EQ(conda_versions(as_of("2022-01-01", "app=2")), "app=2 lib=3 new=1");
  EXPECT_EQ(output(as_of("2022-01-01", "app"), "cat /opt/conda/share/lib.version"), "3\n");
  EXPECT_THAT(tests::error_of([&] { as_of("2019-12-31", "app"); }).what(), HasSubstr("as of 2019-12-31"));
}

TEST_F(CondaResolving, AVersionThatIsGoneNamesTheNearest) {
  for (const char* version : {"1.0", "1.1", "1.2", "1.9", "1.10", "2.0"}) publish({"lib", version});
  const Error error = tests::error_of([&] { solve({"lib=1.5"}); });
  EXPECT_EQ(error.fault(), Fault::environment);
  EXPECT_STREQ(error.what(), "conda package lib=1.5 is not available; nearest: 1.1, 1.2, 1.9, 1.10");
  EXPECT_THAT(tests::error_of([&] { solve({"lib=1.2=7"}); }).what(), HasSubstr("nearest: 1.2=0"));

  const Pins pins = solve({"lib=2"});
  fs::remove(folder.path() / "channel" / pins.packages.at("conda")[0].file);
  EXPECT_THAT(tests::error_of([&] { builder.build(pins); }).what(), HasSubstr("nearest: 1.9, 1.10"));
}

TEST_F(CondaResolving, WrongBytesAreNeverInstalled) {
  const fs::path file = publish({"lib"});
  const Pins pins = solve({"lib"});
  fs::copy_file(publish({"other"}), file, fs::copy_options::overwrite_existing);
  const Error error = tests::error_of([&] { builder.build(pins); });
  EXPECT_EQ(error.fault(), Fault::machine);
  EXPECT_THAT(error.what(), HasSubstr("does not match its checksum"));
}

TEST_F(CondaResolving, OtherChannelsAndUrlsNeedAGrant) {
  const fs::path file = publish({"lib"});
  const Pins pins = solve({"lib"});
  Builder wary({.store = store, .launcher = launcher});
  for (const Strings& specs : {Strings{"-c " + url(), "lib"}, {url() + "::lib"}, {"file://" + file.string()}}) {
    const Error error = tests::error_of([&] { wary.resolve({pins.os, pins.arch, {{"conda", specs}}}); });
    EXPECT_EQ(error.fault(), Fault::input);
    EXPECT_THAT(error.what(), HasSubstr("--allow network"));
  }
  EXPECT_THAT(tests::error_of([&] { wary.build(pins); }).what(), HasSubstr("--allow network"));
}

TEST_F(CondaResolving, TheUsersOwnChannelNeedsNoneAndTheirHomeAndPinsStayOutOfIt) {
  // The store remembers answers by their requests, and this one names no channel.
  const std::string name = "lib" + sha256(url()).substr(0, 8);
  publish({name, "1"});
  publish({name, "2"});
  const fs::path home = folder.path() / "home";
  write_file(home / ".condarc", fmt::format("channels: ['{}']\npinned_packages: [{}=1]\npkgs_dirs: ['{}/cache']\n",
                                            url(), name, home.string()));
  const tests::ScopedVariable moved("HOME", home);
  Builder wary({.store = store, .launcher = launcher});
  const Pins pins = wary.resolve({"debian:bookworm", sandbox::host_arch(), {{"conda", {name}}}});
  EXPECT_EQ(conda_versions(pins), name + "=2");
  wary.build(pins);
  EXPECT_THAT(std::vector<fs::path>(fs::directory_iterator(home), {}), testing::ElementsAre(home / ".condarc"));
}

TEST_F(CondaResolving, AnEnvironmentFilesChannelsComeBeforeTheUsersAndNodefaultsLeavesThoseOut) {
  const std::string name = "lib" + sha256(url()).substr(0, 8);
  publish({name, "2"});
  publish({name + "-own"});
  tests::shell(folder.path(), "mv channel defaults; mkdir -p channel/noarch; echo {} >channel/noarch/repodata.json");
  forget_published();
  publish({name, "1"});
  tests::shell(folder.path(), "mv channel conda-forge");
  const std::string alias = "file://" + folder.path().string();
  write_file(folder.path() / ".condarc",
             fmt::format("channel_alias: {0}\nchannels: [defaults]\ndefault_channels: [{0}/defaults]\n", alias));
  const tests::ScopedVariable moved("HOME", folder.path());
  const auto resolve = [&](const std::string& channels, const std::string& spec) {
    const fs::path file = folder.path() / "environment.yml";
    write_file(file, fmt::format("channels: [{}]\ndependencies: [{}]\n", channels, spec));
    Builder wary({.store = store, .launcher = launcher});
    Request request{.os = "debian:bookworm", .arch = sandbox::host_arch()};
    wary.manager("conda").read_file(
        file, [](const fs::path& path) { return path; }, request);
    return conda_versions(wary.resolve(request));
  };
  EXPECT_EQ(resolve("", name), name + "=2");
  EXPECT_EQ(resolve("conda-forge, nodefaults", name), name + "=1");
  EXPECT_EQ(resolve("conda-forge", name), name + "=1");
  EXPECT_EQ(resolve("conda-forge", name + "-own"), name + "-own=1");
  EXPECT_EQ(tests::error_of([&] { resolve("conda-forge, nodefaults", name + "-own"); }).fault(), Fault::environment);
}

TEST_F(CondaResolving, TheClaimedDriverSuitsAnyCudaThatIsAskedFor) {
  for (const std::string version : {"11.8", "12.9", "13.0", "14.2"}) {
    publish({"cuda-version", version, {}, {}, {{"constrains", {"__cuda >=" + version.substr(0, 2)}}}});
  }
  publish({"gpu", "1", {"__cuda", "cuda-version >=13,<14"}});
  publish({"gpu", "2", {"__cuda", "cuda-version >=14"}});
  publish({"gpu", "3", {"__cuda >=11.2,<12", "cuda-version"}});
  EXPECT_EQ(conda_versions(solve({"gpu=1"})), "cuda-version=13.0 gpu=1");
  EXPECT_EQ(conda_versions(solve({"gpu=2"})), "cuda-version=14.2 gpu=2");
  EXPECT_EQ(conda_versions(solve({"gpu=3"})), "cuda-version=11.8 gpu=3");
  EXPECT_EQ(tests::error_of([&] { solve({"gpu=3", "cuda-version=13"}); }).fault(), Fault::environment);
}

TEST_F(CondaResolving, AnExplicitListIsTakenAsItIsAndItsHashesChecked) {
  const std::string address = "file://" + publish({"app", "1", {"absent"}}).string();
  EXPECT_EQ(output(solve({address}), "cat /opt/conda/share/app.version"), "1\n");
  EXPECT_THAT(tests::error_of([&] { solve({address + "#" + std::string(32, '0')}); }).what(), HasSubstr("checksum"));
}

TEST_F(CondaResolving, APackageFileAmongSpecsGetsItsDependencies) {
  const fs::path file = publish({"app", "1", {"lib"}});
  publish({"lib"});
  publish({"tool"});
  const Pins pins = solve({"store:" + store.add_file(file) + "/" + file.filename().string(), "tool"});
  EXPECT_EQ(conda_versions(pins), "app=1 lib=1 tool=1");
  EXPECT_THAT(pins.packages.at("conda")[0].file, testing::StartsWith("store:"));
}

TEST_F(CondaResolving, AnExportThatDisagreesWithItselfIsStillInstalled) {
  publish({"app", "1", {"lib <2"}});
  publish({"lib", "2"});
  EXPECT_EQ(conda_versions(solve({"app=1=0", "lib=2=0"})), "app=1 lib=2");
  EXPECT_EQ(tests::error_of([&] { solve({"app", "lib=2"}); }).fault(), Fault::environment);
}

TEST_F(CondaResolving, TheRootDecidesWhatTheMachineHasAndNotThisHost) {
  const tests::ScopedVariable gpu("CONDA_OVERRIDE_CUDA", "12");
  const tests::ScopedVariable glibc("CONDA_OVERRIDE_GLIBC", "2.99");
  publish({"lib", "1", {"__glibc >=2.36"}});
  publish({"lib", "2", {"__glibc >=2.37"}});
  publish({"lib", "3", {"__cuda"}});
  publish({"lib", "4", {"__archspec 1.* x86_64_v3"}});
  EXPECT_EQ(conda_versions(solve({"lib"})), "lib=1");
  EXPECT_EQ(conda_versions(solve({"lib=3"})), "lib=3");
  if (sandbox::host_arch() == "amd64") {
    EXPECT_EQ(conda_versions(solve({"lib=4"})), "lib=4");
  }
}

}  // namespace
}  // namespace reprobox::images::conda
