#include "runner/trial/slurm/reservations.hpp"

#include <unistd.h>

#include "runner/trial/slurm/node_folder.hpp"
#include "runner/trial/slurm/supplies.hpp"
#include "tests/support/support.hpp"

namespace reprobox::slurm {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::vector<std::size_t> slots_in(const std::string& cpus, std::optional<std::size_t> jobs, Variables more = {}) {
  more.insert({{"SLURM_JOB_ID", "7"}, {"SLURM_JOB_CPUS_PER_NODE", cpus}});
  std::vector<std::size_t> slots;
  for (const Reservation& reservation : plan_reservations(more, jobs, {"--partition=unused"})) {
    EXPECT_THAT(reservation.options, Contains(fmt::format("--relative={}", slots.size())));
    EXPECT_THAT(reservation.options, Not(Contains("--partition=unused")));
    slots.push_back(reservation.slots);
  }
  return slots;
}

TEST(SlurmSeats, FillTheAllocation) { EXPECT_THAT(slots_in("72(x2),36", std::nullopt), ElementsAre(72, 72, 36)); }

TEST(SlurmSeats, UseNoMoreNodesThanTheJobsNeed) {
  EXPECT_THAT(slots_in("8(x3)", 10), ElementsAre(8, 2));
  EXPECT_THAT(slots_in("8(x2)", 100), ElementsAre(8, 8));
}

TEST(SlurmSeats, GiveEachTrialATasksCpus) {
  EXPECT_THAT(slots_in("16,2", std::nullopt, {{"SLURM_CPUS_PER_TASK", "4"}}), ElementsAre(4, 1));
}

TEST(SlurmSeats, RefuseAnAllocationThatMakesNoSense) {
  for (const char* cpus : {"", "many", "0", "(x)", "4(x99999999999)"}) {
    EXPECT_THAT(tests::error_of([&] { slots_in(cpus, 1); }).remedy(), HasSubstr("unset SLURM_JOB_ID")) << cpus;
  }
}

TEST(SlurmSeats, AreJobsOfOneTaskOutsideAnAllocation) {
  const std::vector<Reservation> reservations = plan_reservations({}, 256, {"--partition=short"});
  ASSERT_EQ(reservations.size(), 256);
  EXPECT_THAT(reservations[255].options, AllOf(Contains("--partition=short"), Contains("--ntasks=1")));
}

TEST(SlurmSeats, RefuseOptionsThatWouldSilenceAWorker) {
  for (const char* option : {"--output=job-%j.log", "-ojob.log", "--label", "--pty"}) {
    EXPECT_EQ(tests::error_of([&] { plan_reservations({}, 1, {"--time=5", option}); }).fault(), Fault::input) << option;
  }
  EXPECT_EQ(plan_reservations({}, 1, {"--overcommit", "--immediate=5", "--licenses=a"}).size(), 1);
}

TEST(SlurmNodeFolder, IsEmptiedByTheLastToLeave) {
  const TemporaryFolder disk;
  std::optional<NodeFolder> first(disk.path());
  std::optional<NodeFolder> second(disk.path());
  const fs::path file = first->store() / "layer";
  write_file(file, "");
  first.reset();
  EXPECT_TRUE(fs::exists(file));
  second.reset();
  EXPECT_FALSE(fs::exists(file));
}

TEST(SlurmNodeFolder, TakesAwayWhatAWorkerLeftThatWasKilledWhileLeaving) {
  const TemporaryFolder disk;
  std::optional<NodeFolder> folder(disk.path());
  const fs::path own = folder->store().parent_path();
  write_file(own / "gone/layers/half", "");
  write_file(folder->store() / "layer", "");
  folder.reset();
  EXPECT_TRUE(fs::is_empty(own));
}

TEST(SlurmNodeFolder, RefusesAPlantedLink) {
  const TemporaryFolder disk;
  fs::create_directory_symlink(".", disk.path() / fmt::format("reprobox-{}", ::geteuid()));
  EXPECT_THAT(tests::error_of([&] { const NodeFolder folder(disk.path()); }).what(), HasSubstr("this user's alone"));
}

TEST(SlurmSupplies, LeaveThoseOfRunningCommandsAndOtherMachinesAlone) {
  const TemporaryFolder shared;
  write_file(shared.path() / "reprobox-abc123/owner-another.machine", "");
  const Supplies first(shared.path());
  const Supplies second(shared.path());
  EXPECT_TRUE(fs::exists(first.folder() / "reprobox"));
  EXPECT_TRUE(fs::exists(shared.path() / "reprobox-abc123"));
}

TEST(SlurmSupplies, AreCheckedOnArrival) {
  const TemporaryFolder disk;
  images::Store here(disk.path() / "here");
  images::Store there(disk.path() / "there");
  const Strings sound{here.add_text("sound")};
  const Strings damaged{here.add_text("damaged")};
  Supplies supplies(disk.path() / "shared");
  supplies.add(here, {sound[0], damaged[0]});
  write_file(supplies.folder() / damaged[0], "other bytes");

  take_supplies(supplies.folder(), sound, there);
  EXPECT_TRUE(there.has_blob(sound[0]));
  EXPECT_EQ(tests::error_of([&] { take_supplies(supplies.folder(), damaged, there); }).fault(), Fault::machine);
  EXPECT_FALSE(there.has_blob(damaged[0]));
}

}  // namespace
}  // namespace reprobox::slurm
