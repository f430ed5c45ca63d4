// What ./dev asks of apt, simulated by the real apt on a made-up system.
#include "images/client/client.hpp"
#include "tests/image_support/workshop.hpp"

namespace reprobox::images {
namespace {

using testing::HasSubstr;

// The system has made-up-old, and its archive offers made-up-plain and made-up-rival, which conflicts with that.
Reply install_as_dev_would(const std::string& packages) {
  const TemporaryFolder folder;
  const auto stanza = [](const std::string& name, const std::string& more) {
    return fmt::format("Package: made-up-{}\nVersion: 1\nArchitecture: all\nDescription: x\n{}\n\n", name, more);
  };
  const std::string file = "Filename: ./x.deb\nSize: 1";
  write_file(folder.path() / "status", stanza("old", "Status: install ok installed"));
  write_file(folder.path() / "Packages", stanza("plain", file) + stanza("rival", file + "\nConflicts: made-up-old"));
  write_file(folder.path() / "sources.list", "deb [trusted=yes] file:" + folder.path().native() + " ./\n");
  fs::create_directories(folder.path() / "lists/partial");
  write_file(folder.path() / "apt.conf",
             fmt::format(R"(Dir::Etc "{0}"; Dir::Cache "{0}"; Dir::Log "{0}"; Dir::State "{0}";
                            Dir::State::status "{0}/status"; APT::Get::Simulate "true"; APT::Sandbox::User "root";)",
                         folder.path().native()));
  return call({.command = {"bash", "-ec", R"(source .ci/install.sh; as_root() { "$@"; }; install_apt "$0")", packages},
               .variables = {{"APT_CONFIG", folder.path() / "apt.conf"}},
               .folder = tests::source_folder()});
}

TEST(DevInstall, TakesTheFirstPackageThatIsOnOffer) {
  if (!tests::have_program("apt-get")) GTEST_SKIP() << "needs apt";
  const Reply reply = install_as_dev_would("made-up-absent|made-up-plain|made-up-rival");
  EXPECT_EQ(reply.status, 0) << reply.err;
  EXPECT_THAT(reply.out, HasSubstr("Inst made-up-plain"));
}

TEST(DevInstall, NeverRemovesAPackage) {
  if (!tests::have_program("apt-get")) GTEST_SKIP() << "needs apt";
  const Reply reply = install_as_dev_would("made-up-rival");
  EXPECT_NE(reply.status, 0);
  EXPECT_THAT(reply.out, testing::Not(HasSubstr("Remv")));
  EXPECT_THAT(reply.err, HasSubstr("without removing a package"));
}

}  // namespace
}  // namespace reprobox::images
