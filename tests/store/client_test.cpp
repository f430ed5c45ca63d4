// Starting the host's programs, and the configuration file.
#include <sys/prctl.h>
#include <sys/wait.h>

#include "images/build/clients.hpp"
#include "images/client/child.hpp"
#include "images/client/configuration.hpp"
#include "tests/image_support/workshop.hpp"

namespace reprobox::images {
namespace {

using testing::HasSubstr;

bool has_ended(const std::string& pid) {
  try {
    return contains(read_file("/proc/" + trim(pid) + "/stat"), ") Z ");
  } catch (const Error&) {
    return true;
  }
}

TEST(Client, TellsAnExitStatusFromASignal) {
  EXPECT_EQ(call({{"sh", "-c", "exit 11"}}).status, 11);
  EXPECT_EQ(call({{"sh", "-c", "kill -TERM $$"}}).status, -15);
}

TEST(Client, CarriesLargeStreamsAndReportsLines) {
  Strings lines;
  const std::string input(3 * mebibyte, 'x');
  EXPECT_EQ(call({.command = {"cat"}, .input = input}).out, input);
  const Reply reply =
      call({.command = {"sh", "-c", "printf 'a\\nb' >&2"}, .on_line = [&](auto line) { lines.emplace_back(line); }});
  EXPECT_EQ(reply.err, "a\nb");
  EXPECT_EQ(lines, (Strings{"a", "b"}));
}

TEST(Client, KeepsTheUsersVariablesButNotTheLoaders) {
  const tests::ScopedVariable preload("LD_PRELOAD", "libbug.so");
  const tests::ScopedVariable kept("KEPT", "1");
  const tests::ScopedVariable dropped("DROPPED", "1");
  const Reply reply = call({.command = {"sh", "-c", "echo ${LD_PRELOAD-no} $KEPT ${DROPPED-no} $ADDED $(pwd)"},
                            .variables = {{"DROPPED", std::nullopt}, {"ADDED", "2"}},
                            .folder = "/"});
  EXPECT_EQ(reply.out, "no 1 no 2 /\n");
}

TEST(Client, ATimeoutEndsItsHelpersToo) {
  std::string helper;
  const Error error = tests::error_of([&] {
    call({.command = {"sh", "-c", "sleep 600 & echo $!; wait"}, .timeout = Seconds(1), .on_line = [&](auto line) {
            helper = line;
          }});
  });
  EXPECT_THAT(error.what(), HasSubstr("did not finish"));
  EXPECT_TRUE(tests::eventually([&] { return has_ended(helper); }));
}

TEST(Client, ATimeoutStartsAgainWhileWorkIsDone) {
  std::uint64_t steps = 0;
  EXPECT_EQ(call({.command = {"sleep", "0.5"}, .timeout = Seconds(0.2), .work_done = [&] { return ++steps; }}).status,
            0);
  const Call stalled{.command = {"sleep", "60"}, .timeout = Seconds(0.2), .work_done = [] { return 1; }};
  EXPECT_THAT(tests::error_of([&] { call(stalled); }).what(), testing::HasSubstr("got no further"));
}

TEST(Client, DoesNotWaitForAHelperThatKeepsItsPipes) {
  EXPECT_EQ(call({{"sh", "-c", "sleep 600 & echo done"}}).out, "done\n");
}

// One helper stays in the client's process group, and one leaves it, as a daemon does.
constexpr std::string_view with_helpers = R"(sleep 600 & echo $! $$ >draft
  setsid sh -c 'sleep 600 & echo $! $$ >>draft; mv draft pids; wait' & until [ -e pids ]; do sleep 0.02; done)";

TEST(Client, ItAndItsHelpersDieWithAKilledParent) {
  const TemporaryFolder folder;
  tests::Forked parent([&] { tests::shell(folder.path(), std::string(with_helpers) + "; wait"); });
  ASSERT_TRUE(tests::eventually([&] { return fs::exists(folder.path() / "pids"); }));
  parent.kill();
  const Strings pids = split(read_file(folder.path() / "pids"));
  ASSERT_EQ(pids.size(), 4);
  EXPECT_TRUE(tests::eventually(
      [&] { return std::ranges::none_of(pids, [](const std::string& pid) { return fs::exists("/proc/" + pid); }); }));
}

TEST(Client, LeavesNoHelperAndNoZombieToWhoeverAdoptsOrphans) {
  const TemporaryFolder folder;
  EXPECT_TRUE(tests::Forked([&] {
                ::prctl(PR_SET_CHILD_SUBREAPER, 1);
                tests::shell(folder.path(), std::string(with_helpers));
                EXPECT_EQ(::waitpid(-1, nullptr, WNOHANG), -1);
              }).passed());
}

TEST(Client, ADaemonThatItLeavesMayTidyUp) {
  const TemporaryFolder folder;
  tests::shell(folder.path(), R"(setsid sh -c 'trap ": >tidied; exit" TERM; : >ready; while sleep 0.02; do :; done' &
                                 until [ -e ready ]; do sleep 0.02; done)");
  EXPECT_TRUE(fs::exists(folder.path() / "tidied"));
}

TEST(Client, InheritsNoDescriptorOfOurs) {
  const Fd inheritable(::dup2(0, 40));
  EXPECT_EQ(call({{"sh", "-c", "ls /proc/$$/fd; true"}}).out, "0\n1\n2\n");
}

TEST(Client, AProgramThatCannotStartSaysWhy) {
  const Error error = tests::error_of([] { call({.command = {"true"}, .folder = "/no/such/folder"}); });
  EXPECT_THAT(error.what(), testing::AllOf(HasSubstr("cannot start"), HasSubstr("No such file")));
}

TEST(Client, AChildCanBeTalkedTo) {
  Child child({{"sh", "-c", "read word; echo got $word; exit 3"}});
  EXPECT_FALSE(child.status());
  EXPECT_TRUE(child.send("this\n"));
  EXPECT_EQ(child.wait(), 3);
  std::string answer(20, '\0');
  EXPECT_EQ(answer.substr(0, read_some(child.out(), answer.data(), answer.size())), "got this\n");
  EXPECT_FALSE(child.send("more"));
}

TEST(Client, DoctorNamesWhatIsMissingAndHowToGetIt) {
  const TemporaryFolder home;
  Store store(home.path());
  const tests::ScopedVariable path("PATH", home.path());
  std::map<std::string, sandbox::Facility> found;
  for (const sandbox::Facility& facility : try_store_and_clients(store)) found[facility.name] = facility;
  EXPECT_TRUE(found.at("store").works);
  EXPECT_TRUE(found.at("Debian roots").required && !found.at("Debian roots").works);
  EXPECT_THAT(found.at("Debian roots").remedy, HasSubstr("skopeo"));
  EXPECT_FALSE(found.at("micromamba").required || found.at("micromamba").works);
  EXPECT_THAT(found.at("micromamba").remedy, HasSubstr("Install micromamba"));
}

TEST(Configuration, IsReadAsPeopleSaveIt) {
  const TemporaryFolder folder;
  const tests::ScopedVariable file("REPROBOX_CONFIG", folder.path() / "config.yaml");
  const tests::ScopedVariable unset("REPROBOX_DEBIAN_MIRROR", std::nullopt);
  write_file(folder.path() / "config.yaml",
             "\xef\xbb\xbf# mine\r\n\r\nDebian-Mirror: http://example.invalid/debian\r\n");
  EXPECT_EQ(configured("debian_mirror"), "http://example.invalid/debian");
  const tests::ScopedVariable variable("REPROBOX_DEBIAN_MIRROR", "file:/mirror");
  EXPECT_EQ(configured("debian_mirror"), "file:/mirror");
}

TEST(Configuration, MistakesNameTheLine) {
  const TemporaryFolder folder;
  for (const auto& [text, message] : std::map<std::string, std::string>{
           {"\ndebian_miror: x", ":2: 'debian_miror' is not a setting; did you mean debian_mirror?"},
           {"debian_mirror: a\ndebian_mirror: b", ":2: debian_mirror is set twice"},
           {"debian_mirror: [a, b]", ":1: debian_mirror takes one value"},
           {"debian_mirror=a", ":1: expected names and values"}}) {
    write_file(folder.path() / "config.yaml", text);
    EXPECT_THAT(tests::error_of([&] { read_configuration(folder.path() / "config.yaml"); }).what(), HasSubstr(message));
  }
}

}  // namespace
}  // namespace reprobox::images
