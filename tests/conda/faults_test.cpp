// A channel on loopback that misbehaves. It is never the packages' fault, and the next run works.
#include "disk_channel.hpp"
#include "images/client/child.hpp"
#include "images/conda/match_spec.hpp"

namespace reprobox::images::conda {
namespace {

class CondaFaults : public DiskChannel {
 protected:
  void SetUp() override {
    DiskChannel::SetUp();
    if (IsSkipped()) return;
    publish({"lib"});
    write_file(folder.path() / "condarc", "remote_max_retries: 0\n");
    server_.emplace(Call{{"python3", tests::source_folder() / "tests/conda/channel_server.py", folder.path()}});
    std::array<char, 16> port{};
    port_ = trim({port.data(), read_some(server_->out(), port.data(), port.size())});
  }

  std::string address() const { return "http://127.0.0.1:" + port_ + "/channel"; }

  // The store remembers answers by their URLs, and a port may come again.
  Pins resolve() {
    const fs::path link = folder.path() / folder.path().filename();
    if (!fs::exists(link)) fs::create_directory_symlink("channel", link);
    const std::string channel = fmt::format("http://127.0.0.1:{}/{}", port_, link.filename().native());
    return builder.resolve({"debian:bookworm",
                            sandbox::host_arch(),
                            {{"conda", {channel_option(channel), channel_option("nodefaults"), "lib"}}}});
  }

  void set_trouble(const std::string& trouble) { write_file(folder.path() / "trouble", trouble); }

 private:
  tests::ScopedVariable settings_{"CONDARC", folder.path() / "condarc"};
  tests::ScopedVariable no_proxy_{"no_proxy", "127.0.0.1"};
  std::optional<Child> server_;
  std::string port_;
};

TEST_F(CondaFaults, AnIndexIsNotKeptOnceItsChannelsNameLeadsElsewhere) {
  for (const std::string version : {"1", "2"}) {
    const std::string name = "only-in-" + version;
    publish({name});
    const std::string mirror = folder.path().filename().string() + version;
    tests::shell(folder.path(), fmt::format("mkdir {0}; cp -r channel {0}/conda-forge", mirror));
    write_file(folder.path() / "condarc",
               "local_repodata_ttl: 999\nchannel_alias: " + replace_all(address(), "channel", mirror) + "\n");
    Builder fresh({.store = store, .launcher = launcher});
    EXPECT_EQ(conda_versions(fresh.resolve({"debian:bookworm", sandbox::host_arch(), {{"conda", {name}}}})),
              name + "=1");
  }
}

TEST_F(CondaFaults, AnIndexThatDoesNotArriveIsNotAMissingPackage) {
  for (const std::string trouble : {"busy", "cut", "junk"}) {
    set_trouble(fmt::format("{} {}/repodata.json", trouble, platform_of(sandbox::host_arch())));
    const Error error = tests::error_of([&] { resolve(); });
    EXPECT_EQ(error.fault(), Fault::machine) << trouble << ": " << error.what();
  }
  set_trouble("");
  EXPECT_EQ(conda_versions(resolve()), "lib=1");
}

TEST_F(CondaFaults, APackageThatDoesNotArriveIsNotGone) {
  const Pins pins = resolve();
  for (const std::string trouble : {"busy", "cut", "junk"}) {
    set_trouble(trouble + " .tar.bz2");
    const Error error = tests::error_of([&] { builder.fetch({pins}); });
    EXPECT_EQ(error.fault(), Fault::machine) << trouble << ": " << error.what();
  }
  set_trouble("");
  EXPECT_EQ(output(pins, "cat /opt/conda/share/lib.version"), "1\n");
}

TEST_F(CondaFaults, AKillDuringAStalledDownloadHarmsNothing) {
  const Pins pins = resolve();
  set_trouble("stall .tar.bz2");
  tests::Forked downloading([&] { builder.fetch({pins}); });
  ASSERT_TRUE(tests::eventually([&] { return fs::exists(folder.path() / "stalled"); }));
  downloading.kill();
  set_trouble("");
  EXPECT_EQ(output(pins, "cat /opt/conda/share/lib.version"), "1\n");
}

TEST_F(CondaFaults, NoSpecOrDependencyReachesAHostWithoutAGrant) {
  const std::string file = fmt::format("{}/{}/lib-1-0.tar.bz2", address(), platform_of(sandbox::host_arch()));
  const std::vector<Strings> requests{
      {"-c " + address(), "lib"}, {address() + "::lib"}, {"lib[channel=" + address() + "]"}, {file}};
  // The user's own channel is this folder, so that nothing else is asked.
  write_file(folder.path() / "condarc", "channels: ['" + url() + "']\nchannel_alias: " + url() + "\n");
  write_file(folder.path() / "channel/conda-forge/noarch/repodata.json", "{}");
  Builder wary({.store = store, .launcher = launcher});
  for (const Strings& specs : requests) {
    EXPECT_THAT(tests::error_of([&] {
                  wary.resolve({"debian:bookworm", "", {{"conda", specs}}});
                }).what(),
                testing::HasSubstr("--allow network"));
  }
  for (const std::string& dependency : {address() + "::lib", file}) {
    const fs::path app = publish({"app", "1", {dependency}});
    const std::string stored = "store:" + store.add_file(app) + "/" + app.filename().string();
    tests::error_of([&] { wary.resolve({"debian:bookworm", "", {{"conda", {stored, "absent"}}}}); });
  }
  EXPECT_FALSE(fs::exists(folder.path() / "asked"));
  resolve();
  EXPECT_TRUE(fs::exists(folder.path() / "asked"));
}

}  // namespace
}  // namespace reprobox::images::conda
