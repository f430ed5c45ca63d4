#include "cluster.hpp"

#include <unistd.h>

#include <csignal>
#include <future>

#include "sandbox/base/json.hpp"

namespace reprobox::tests {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// The nodes share this machine's disk, but not the store: they start with nothing.
class OnSlurm : public testing::Test {
 protected:
  void SetUp() override {
    if (const std::optional<std::string> why = Cluster::obstacle()) GTEST_SKIP() << *why;
    if (!have_program("busybox")) GTEST_SKIP() << "the root is made of busybox-static";
    for (const char* name : {"started", "node-disk"}) fs::create_directory(at(name));
    const std::string make_root =
        "mkdir -p root/bin && cp /bin/busybox root/bin && for name in sh sleep mktemp; do "
        "ln -s busybox root/bin/$name; done && tar -C root -cf root.tar .";
    ASSERT_EQ(images::call({.command = {"sh", "-c", make_root}, .folder = folder_.path()}).status, 0);
  }

  fs::path at(const std::string& name) const { return folder_.path() / name; }

  // 40 variables, and a script that leaves a file in started/ before it does `rest`.
  void write_manifest(const std::string& rest) const {
    Json manifest{{"os", "tar:root.tar"},
                  {"mounts", {{"/started", {{"host", "started"}, {"write", true}}}}},
                  {"script", "mktemp -p /started >/dev/null\n" + rest}};
    for (int i = 0; i < 40; ++i) manifest["env"][fmt::format("V{}", i)] = "1";
    write_file(at("manifest.yaml"), json_text(manifest, 2));
  }

  std::ptrdiff_t trials_started() const { return std::distance(fs::directory_iterator(at("started")), {}); }

  // `prefix` goes before the program.
  images::Call reprobox(const std::string& arguments, Strings prefix = {}) const {
    prefix.push_back(program());
    std::ranges::copy(split(arguments + " manifest.yaml --allow mounts"), std::back_inserter(prefix));
    images::Call call = cluster_ ? cluster_->client(prefix) : images::Call{prefix};
    call.folder = folder_.path();
    call.timeout = Seconds(600);
    call.variables.insert(
        {{"REPROBOX_HOME", at("store")}, {"REPROBOX_SLURM_SHARED", at("shared")}, {"TMPDIR", at("node-disk")}});
    return call;
  }

  static Json answer(const images::Reply& reply, int status) {
    EXPECT_EQ(reply.status, status) << reply.err;
    return parse_json(reply.out, reply.err);
  }

  static Strings nodes_in(const Json& record) {
    Strings names;
    for (const auto& node : record.at("nodes").items()) names.push_back(node.key());
    return names;
  }

  void expect_nothing_left() const {
    EXPECT_TRUE(eventually([&] { return cluster_->jobs().empty(); }));
    EXPECT_TRUE(fs::is_empty(at("shared")));
    EXPECT_FALSE(fs::exists(at(fmt::format("node-disk/reprobox-{}/store", ::geteuid()))));
  }

  static constexpr const char* pair_crashes = R"(if [ "$V7$V31" = 11 ]; then kill -ABRT $$; fi)";
  TemporaryFolder folder_;
  std::optional<Cluster> cluster_;
};

TEST_F(OnSlurm, AWorkerKilledInMidSearchLeavesTheLocalAnswer) {
  cluster_.emplace();
  write_manifest(std::string("sleep 0.3\n") + pair_crashes);
  auto running = std::async(images::call, reprobox("bisect --json --on slurm -j 4"));
  ASSERT_TRUE(eventually([&] { return trials_started() >= 8 && cluster_->jobs("running").size() == 4; }));
  ASSERT_EQ(::kill(cluster_->task_of(cluster_->jobs("running").at(0)), SIGKILL), 0);
  const images::Reply reply = running.get();
  const Json remote = answer(reply, 0);
  EXPECT_THAT(reply.err, HasSubstr("Lost the worker on n"));
  expect_nothing_left();

  write_manifest(pair_crashes);
  const Json local = answer(images::call(reprobox("bisect --json")), 0);
  ASSERT_EQ(local["bisect"]["causes"].at(0).size(), 2);
  EXPECT_EQ(remote["bisect"]["causes"], local["bisect"]["causes"]);
  EXPECT_EQ(remote["bisect"]["fix"].size(), 1);
  EXPECT_EQ(remote["bisect"]["unresolved"], 0);
  EXPECT_EQ(remote["outcome"]["signal"], "SIGABRT");
  EXPECT_THAT(nodes_in(remote), ElementsAre("n1", "n2"));
  for (const Json& trial : remote["bisect"].at("log")) EXPECT_TRUE(remote["nodes"].contains(trial.at("node"))) << trial;
}

// Slurm signals the script as well as the worker, so this death looks like a crash from close by.
TEST_F(OnSlurm, ACancelledJobCostsARetryAndNoVerdict) {
  cluster_.emplace();
  write_manifest("sleep 0.5");
  auto running = std::async(images::call, reprobox("run --json --on slurm -j 2 --repeat 12"));
  ASSERT_TRUE(eventually([&] { return trials_started() >= 3 && cluster_->jobs("running").size() == 2; }));
  for (const std::string& job : cluster_->jobs("running")) images::call(cluster_->client({"scancel", job}));
  const images::Reply reply = running.get();
  EXPECT_EQ(answer(reply, 0)["repeat"], Json({{"runs", 12}, {"failures", 0}}));
  EXPECT_THAT(reply.err, HasSubstr("Lost the worker"));
  EXPECT_GT(trials_started(), 12);
}

TEST_F(OnSlurm, FillsTheAllocationThatItRunsIn) {
  cluster_.emplace();
  write_manifest("sleep 0.2");
  const Strings under_salloc{"salloc", "--nodes=2", "--ntasks=4"};
  // As from the shell of `srun --pty bash`, whose step holds the CPUs.
  const Strings in_a_step{"srun", "--nodes=2", "--ntasks=4", "sh", "-c", R"([ "$SLURM_PROCID" != 0 ] || exec "$@")",
                          "-"};
  for (const Strings& prefix : {under_salloc, in_a_step}) {
    const images::Reply reply = images::call(reprobox("run --json --on slurm --repeat 24", prefix));
    EXPECT_THAT(nodes_in(answer(reply, 0)), ElementsAre("n1", "n2"));
    EXPECT_THAT(reply.err, HasSubstr("2 workers, to run 4 trials at once"));
  }
  EXPECT_EQ(cluster_->jobs("all").size(), 2);
  expect_nothing_left();
}

TEST_F(OnSlurm, CtrlCCancelsRunningAndWaitingJobs) {
  cluster_.emplace();
  write_manifest("sleep 55");
  images::Child running(reprobox("run --on slurm -j 6 --repeat 12"));
  ASSERT_TRUE(eventually([&] { return trials_started() > 0 && cluster_->jobs("pending").size() == 2; }));
  running.signal(SIGINT);
  EXPECT_EQ(running.wait(), 128 + SIGINT);
  EXPECT_THAT(cluster_->jobs(), IsEmpty());
  expect_nothing_left();
}

TEST_F(OnSlurm, AKilledCommandLeavesNoJobAndTheNextRemovesItsFolder) {
  cluster_.emplace();
  write_manifest("sleep 55");
  images::Child running(reprobox("run --on slurm -j 6 --repeat 12"));
  ASSERT_TRUE(eventually([&] { return trials_started() > 0 && cluster_->jobs("pending").size() == 2; }));
  running.signal(SIGKILL);
  running.wait();
  EXPECT_TRUE(eventually([&] { return cluster_->jobs().empty(); }));
  EXPECT_FALSE(fs::is_empty(at("shared")));

  write_manifest("true");
  const images::Reply next = images::call(reprobox("run --on slurm -j 1"));
  EXPECT_EQ(next.status, 0) << next.out << next.err;
  expect_nothing_left();
}

TEST_F(OnSlurm, VariablesMeantForOtherStepsDoNotSteerTheWorkers) {
  cluster_.emplace();
  write_manifest("true");
  write_file(at("hosts"), "n2\nn2\nn1\n");
  const Strings hosts_named{
      "salloc", "--nodes=2", "--ntasks=3", "env", "SLURM_HOSTFILE=hosts", "SLURM_DISTRIBUTION=arbitrary"};
  for (const Strings& prefix : {hosts_named, Strings{"env", "SLURM_JOBID=4711"}}) {
    const images::Reply reply = images::call(reprobox("run --on slurm", prefix));
    EXPECT_EQ(reply.status, 0) << reply.err;
    EXPECT_THAT(reply.err, Not(HasSubstr("fewer workers")));
  }
}

TEST_F(OnSlurm, ExploreFindsWhatItFindsLocally) {
  cluster_.emplace();
  write_manifest(pair_crashes);
  const Json local = answer(images::call(reprobox("explore --json --only own")), 0);
  const Json remote = answer(images::call(reprobox("explore --json --only own --on slurm -j 3")), 0);
  EXPECT_THAT(local["explore"]["flips"], testing::SizeIs(2));
  EXPECT_THAT(remote["explore"]["flips"], testing::UnorderedElementsAreArray(local["explore"]["flips"]));
  EXPECT_THAT(nodes_in(remote), Not(IsEmpty()));
}

// The releases in between are fetched after the workers have started.
TEST_F(OnSlurm, AWalkThroughReleasesSuppliesTheNodesAsItGoes) {
  cluster_.emplace();
  write_file(at("manifest.yaml"), R"(os: debian:bookworm
packages: {pip: [six==1.16.0]}
baseline: {packages: {pip: [six==1.11.0]}}
command: [python3, -c, "import six; assert 'assertNotRegex' not in six.__dict__"]
)");
  images::Call call = reprobox("bisect --json --on slurm -j 2");
  call.variables["REPROBOX_HOME"] = lasting_home();
  call.variables["REPROBOX_SLURM_STORE"] = lasting_home().native() + "-node";
  const Json cause = answer(images::call(call), 0)["bisect"]["causes"].at(0).at(0);
  EXPECT_EQ(cause["last_good"], "1.13.0");
  EXPECT_EQ(cause["first_bad"], "1.14.0");
}

TEST_F(OnSlurm, SaysWhenTheNodesAreUnlike) {
  cluster_.emplace(Strings{"setarch", "--uname-2.6"});
  write_manifest(std::string("sleep 0.1\n") + pair_crashes);
  const images::Reply reply = images::call(reprobox("bisect --on slurm", {"salloc", "--nodes=2", "--ntasks=4"}));
  EXPECT_THAT(reply.out, AllOf(HasSubstr("unlike nodes"), HasSubstr("kernel 2.6."))) << reply.err;
}

TEST_F(OnSlurm, ASearchThatGoesOnElsewhereRemembersWhereItBegan) {
  cluster_.emplace(Strings{"setarch", "--uname-2.6"});
  write_manifest(pair_crashes);
  images::Call call = reprobox("bisect --json --on slurm -j 2 --max-trials 10");
  call.variables["REPROBOX_SLURM_OPTIONS"] = "--nodelist=n2";
  const std::string id = answer(images::call(call), 1)["record"];
  call.variables["REPROBOX_SLURM_OPTIONS"] = "--nodelist=n1";
  for (const std::string place : {"slurm", "local"}) {
    call.command = {program(), "bisect", id, "--on", place, "--allow", "mounts"};
    const images::Reply reply = images::call(call);
    EXPECT_THAT(reply.out, AllOf(HasSubstr("unlike nodes"), HasSubstr("2.6."))) << place << reply.err;
  }
}

TEST_F(OnSlurm, LosingEveryWorkerKeepsTheRunsSoFar) {
  cluster_.emplace();
  write_manifest("sleep 0.1");
  auto running = std::async(images::call, reprobox("run --json --on slurm -j 1 --repeat 5000"));
  ASSERT_TRUE(eventually([&] { return trials_started() >= 3; }));
  images::call(cluster_->client({"scontrol", "update", "PartitionName=main", "State=INACTIVE"}));
  images::call(cluster_->client({"scancel", cluster_->jobs("running").at(0)}));
  const Json record = answer(running.get(), 125);
  EXPECT_GE(record["repeat"]["runs"], 1);
  EXPECT_EQ(record["repeat"]["failures"], 0);
  EXPECT_THAT(nodes_in(record), testing::SizeIs(1));
}

TEST_F(OnSlurm, TheWaitInTheQueueEndsAtMaxTime) {
  cluster_.emplace();
  write_manifest("true");
  images::Call call = reprobox("bisect --json --on slurm -j 1 --max-time 1s");
  call.variables["REPROBOX_SLURM_OPTIONS"] = "--begin=now+3600";
  EXPECT_EQ(answer(images::call(call), 1)["bisect"]["reason"],
            "stopped at --max-time 1s, still waiting in Slurm's queue");
}

TEST_F(OnSlurm, ANodeBuildsDebianPackagesAndASetupOffline) {
  cluster_.emplace();
  fs::copy(source_folder() / "manifests/tcmalloc-unwind", folder_.path());
  images::Call call = reprobox("run --json --on slurm -j 2");
  call.variables["REPROBOX_HOME"] = lasting_home();
  call.variables["REPROBOX_SLURM_STORE"] = lasting_home().native() + "-node";
  const Json record = answer(images::call(call), 1);
  EXPECT_EQ(record["outcome"]["signal"], "SIGABRT");
  EXPECT_EQ(record["bisect"]["causes"][0][0]["id"], "env:LD_PRELOAD");
  EXPECT_THAT(nodes_in(record), Not(IsEmpty()));
}

TEST_F(OnSlurm, ARefusalIsExit125WithSlurmsReason) {
  cluster_.emplace();
  write_manifest("true");
  images::Call call = reprobox("run --on slurm -j 2");
  call.variables["REPROBOX_SLURM_OPTIONS"] = "--partition=nowhere";
  const images::Reply reply = images::call(call);
  EXPECT_EQ(reply.status, 125);
  EXPECT_THAT(reply.err, HasSubstr("invalid partition specified: nowhere"));
  EXPECT_THAT(reply.err, Not(HasSubstr("going on")));
}

TEST_F(OnSlurm, WithoutSlurmItIsExit125) {
  write_manifest("true");
  images::Call call = reprobox("run --on slurm");
  call.variables["PATH"] = at("started");
  const images::Reply reply = images::call(call);
  EXPECT_EQ(reply.status, 125);
  EXPECT_THAT(reply.err, HasSubstr("srun is not on PATH"));
}

}  // namespace
}  // namespace reprobox::tests
