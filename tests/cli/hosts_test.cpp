// What a host lacks is said, and costs no answer.
#include "tests/program/program.hpp"

namespace reprobox::tests {
namespace {

using LesserHost = ProgramTest;

TEST_F(LesserHost, WithoutQemuExploreKeepsItsFlipsAndListsTheCpus) {
  write_manifest("script: test $(umask) = 0022");
  ASSERT_EQ(reprobox({"run", "manifest.yaml"}).status, 0);
  fs::create_directory(folder() / "no-programs");
  variables["PATH"] = folder() / "no-programs";
  const Ran ran = reprobox({"explore", "manifest.yaml", "--json", "--only", "account,cpus"});
  ASSERT_EQ(ran.status, 0) << ran;
  EXPECT_THAT(json_text(ran.json()["explore"]["flips"]), testing::HasSubstr("system:umask"));
  EXPECT_THAT(json_text(ran.json()["explore"]["not_tried"]), testing::HasSubstr("QEMU"));
}

TEST_F(LesserHost, NodesWithFewerCpusGetACautionAboutRaces) {
  write_manifest("script: 'true'");
  Json record = reprobox({"run", "manifest.yaml", "--json"}).json();
  record["host"]["cpus"] = 8;
  const auto shown_with = [&](int cpus) {
    record["nodes"]["n1"] = record["host"];
    record["nodes"]["n1"]["cpus"] = cpus;
    write("record.json", json_text(record));
    return reprobox({"show", "record.json"}).out;
  };
  EXPECT_THAT(shown_with(1), testing::HasSubstr("--cpus-per-task=8"));
  EXPECT_THAT(shown_with(8), testing::Not(testing::HasSubstr("race")));
}

}  // namespace
}  // namespace reprobox::tests
