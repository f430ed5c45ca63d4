// Real guests, under software emulation unless this host has KVM. Each boot takes seconds, so a test asks several
// things.
#include "tests/program/program.hpp"

namespace reprobox::tests {
namespace {

using testing::HasSubstr;

class Guests : public ProgramTest {
 protected:
  void SetUp() override {
    if (const auto obstacle = obstacle_to_guests()) GTEST_SKIP() << *obstacle;
  }

  Json outcome_of(const std::string& keys) const {
    write_manifest(keys);
    return reprobox({"run", "manifest.yaml", "--no-bisect", "--json"}).json()["outcome"];
  }

  Json only_cause_of(const std::string& keys) const {
    write_manifest(keys);
    const Ran ran = reprobox({"bisect", "manifest.yaml", "--json", "--confirm", "0"});
    EXPECT_EQ(ran.status, 0) << ran;
    EXPECT_THAT(cause_ids(ran.json()), testing::ElementsAre(testing::SizeIs(1))) << ran;
    return ran.json()["bisect"]["causes"][0][0];
  }

  Ran without_namespaces(const Strings& arguments) const {
    images::Call call = call_of(arguments);
    call.command.insert(call.command.begin(), {"unshare", "--map-root-user", "sh", "-ec",
                                               "echo 0 >/proc/sys/user/max_user_namespaces; exec \"$@\"", "sh"});
    return {images::call(call)};
  }
};

class SlowGuests : public Guests {
 protected:
  void SetUp() override {
    if (!slow_tests_wanted()) GTEST_SKIP() << "it boots several guests; set REPROBOX_SLOW_TESTS=1";
    Guests::SetUp();
  }
};

// What has differed between kernels in overlayfs: removed and replaced folders in a layer, and in a trial.
constexpr const char* changes_to_folders = R"(
files: {note: {text: hello}}
setup: rm -r /usr/share/doc/dpkg /usr/share/doc/bash; mkdir /usr/share/doc/bash; echo made >/usr/share/doc/bash/new
script: |
  cd /usr/share/doc
  test ! -e dpkg
  echo bash/*
  rm -r apt; mkdir apt; echo apt/*
  mv perl-base moved; test -e moved/copyright; test ! -e perl-base
  test ! -e /tmp/earlier; : >/tmp/earlier
  if (echo 1 >/proc/sys/vm/swappiness) 2>/dev/null; then exit 9; fi
  cat /work/note
  test -z "$BROKEN"
)";

TEST_F(Guests, AnswerWhereNamespacesAreRefused) {
  write_manifest("script: 'true'");
  ASSERT_EQ(reprobox({"run", "manifest.yaml"}).status, 0);
  EXPECT_THAT(without_namespaces({"run", "manifest.yaml"}).err, HasSubstr("--in vm"));

  write_manifest(std::string(changes_to_folders) + "env: {BROKEN: y, OTHER: y}");
  const Ran ran = without_namespaces({"bisect", "manifest.yaml", "--in", "vm", "--json", "--confirm", "0"});
  ASSERT_EQ(ran.status, 0) << ran;
  EXPECT_EQ(cause_ids(ran.json()), std::vector<Strings>{{"env:BROKEN"}});
  EXPECT_EQ(ran.json()["outcome"]["stdout"], "bash/new\napt/*\nhello");
  EXPECT_EQ(reprobox({"show", "--json", ran.json()["record"]}).json()["manifest"]["machine"], Json::object());
}

TEST_F(Guests, HaveTheirSettingsAndCanRunOutOfMemory) {
  const Json outcome = outcome_of(
      "machine: {memory: 192M, cores: 1, sysctl: {vm.swappiness: 7, net.core.somaxconn: 77, kernel.msgmax: 777}}\n"
      "script: nproc; cd /proc/sys; cat vm/swappiness net/core/somaxconn kernel/msgmax; echo net/ipv4/conf/*; "
      "exec tail /dev/zero");
  EXPECT_EQ(outcome["stdout"], "1\n7\n77\n777\nnet/ipv4/conf/all net/ipv4/conf/default net/ipv4/conf/lo\n");
  EXPECT_EQ(outcome["kind"], "out_of_memory") << outcome;
}

TEST_F(SlowGuests, APanicIsAnOutcomeAndTheSearchGoesOn) {
  write_manifest(
      "machine: {memory: 192M, cores: 1, sysctl: {vm.panic_on_oom: 1}}\nenv: {GREEDY: y}\n"
      "script: test -z \"$GREEDY\" || tail /dev/zero\nbaseline: {env: null}");
  const Ran ran = reprobox({"bisect", "manifest.yaml", "--json", "--confirm", "0"});
  ASSERT_EQ(ran.status, 0) << ran;
  EXPECT_EQ(ran.json()["outcome"]["kind"], "panic");
  EXPECT_THAT(ran.json()["outcome"].value("stderr", ""), HasSubstr("Kernel panic - not syncing: Out of memory"));
  EXPECT_EQ(cause_ids(ran.json()), std::vector<Strings>{{"env:GREEDY"}});
}

TEST_F(SlowGuests, OurMountsBehaveAlikeOnEveryKernel) {
  for (const std::string release : {"debian:11", "debian:12", "debian:13"}) {
    const Json outcome = outcome_of(
        fmt::format("{}machine: {{kernel: '{}'}}\nbaseline: {{machine: null}}", changes_to_folders, release));
    EXPECT_EQ(outcome["kind"], "pass") << release << outcome;
    EXPECT_EQ(outcome["stdout"], "bash/new\napt/*\nhello") << release;
  }
}

TEST_F(SlowGuests, AKernelIsNarrowedToTheFirstBadPackage) {
  const Json delta = only_cause_of(
      "machine: {kernel: 'debian:12'}\nbaseline: {machine: {kernel: 'debian:11'}}\n"
      "script: case $(uname -r) in 5.*) ;; *) exit 1;; esac");
  EXPECT_EQ(delta["id"], "machine:kernel");
  EXPECT_THAT(delta.value("last_good", ""), testing::StartsWith("linux-image-5.10."));
  EXPECT_THAT(delta.value("first_bad", ""), testing::StartsWith("linux-image-6.1."));
}

TEST_F(SlowGuests, CoresAreNarrowedToTheirThreshold) {
  const Json delta = only_cause_of("machine: {cores: 3}\nbaseline: {machine: {cores: 1}}\nscript: test $(nproc) = 1");
  EXPECT_EQ(delta["id"], "machine:cores");
  EXPECT_EQ(delta["first_bad"], "2");
}

TEST_F(SlowGuests, AnUnknownSysctlIsNoFailureOfTheScript) {
  const Json outcome = outcome_of("machine: {cores: 1, sysctl: {vm.swapiness: 1}}\nscript: 'true'");
  EXPECT_EQ(outcome["kind"], "error");
  EXPECT_EQ(outcome["remedy"], "Did you mean vm.swappiness?");
}

TEST_F(SlowGuests, AShellGetsItsInputAndGivesItsStatus) {
  write_manifest("machine: {cores: 1}\nscript: 'true'");
  images::Call call = call_of({"shell", "manifest.yaml", "--", "sh", "-c", "cat; uname -r; exit 3"});
  call.command.insert(call.command.begin(), {"sh", "-c", "echo typed | \"$@\"", "sh"});
  const Ran ran{images::call(call)};
  EXPECT_EQ(ran.status, 3) << ran;
  EXPECT_THAT(ran.out, testing::StartsWith("typed\n6.1."));
}

}  // namespace
}  // namespace reprobox::tests
