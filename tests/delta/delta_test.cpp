#include "runner/formats/record/record_json.hpp"
#include "runner/model/priors.hpp"
#include "runner/model/wording.hpp"
#include "tests/support/support.hpp"

namespace reprobox {
namespace {

TEST(Diff, WhatComesToTheSameIsNoDelta) {
  const Variables image{{"HOME", "/root"}};
  const Environment stated{{"env:HOME", "/root"}, {"env:OTHER", nullptr}, {"limit:stack", "8M"}};
  EXPECT_THAT(diff({{}, image}, {stated, image}), testing::IsEmpty());
}

TEST(Diff, TellsUnsetEmptyAndAbsentFromTheDefault) {
  const Variables image{{"HOME", "/root"}};
  const Environment bad{{"env:HOME", nullptr}, {"env:X", ""}, {"file:/etc/a", nullptr}, {"limit:stack", "1M"}};
  EXPECT_EQ(Json(diff({{}, image}, {bad, image})), Json::parse(R"([
    {"id": "env:HOME", "good": "/root", "bad": null}, {"id": "env:X", "good": null, "bad": ""},
    {"id": "file:/etc/a", "good": {"default": true}, "bad": null}, {"id": "limit:stack", "good": null, "bad": "1M"}])"));
}

TEST(Priors, LoaderVariablesAndPackagesInTheBacktraceComeFirst) {
  const auto prior = [](const char* id) {
    return priors_of({Delta{id}}, {{"conda:libopenblas"}, {}, "cannot read MY_CONFIG"}).at(0);
  };
  EXPECT_GT(prior("env:LD_PRELOAD"), prior("env:MY_CONFIG"));
  EXPECT_GT(prior("env:MY_CONFIG"), prior("env:EDITOR"));
  EXPECT_GT(prior("conda:libopenblas"), prior("conda:numpy"));
}

TEST(Priors, APackageThatWasCalledIsNamedOrTookABreakingStepComesBeforeTheRest) {
  const Clues clues{{"pip:openai"}, {"pip:anyio"}, "self._client = SyncHttpxClientWrapper("};
  const auto prior = [&](const char* id, const char* bad = "1.3") {
    return priors_of({Delta{id, "1.2", bad}}, clues).at(0);
  };
  EXPECT_GT(prior("pip:anyio"), prior("pip:idna"));
  EXPECT_GT(prior("pip:httpx"), prior("pip:idna"));
  EXPECT_GT(prior("pip:idna", "2.0"), prior("pip:idna"));
  EXPECT_GT(prior("pip:openai"), prior("pip:anyio"));
}

TEST(Priors, AStepBreaksWhereTheFirstNumberAboveZeroChanges) {
  EXPECT_TRUE(is_breaking_step("1.26.4", "2.0.0"));
  EXPECT_TRUE(is_breaking_step("0.28.0", "0.27.2"));
  EXPECT_TRUE(is_breaking_step("1:9.4-1", "1:10.0-1"));
  EXPECT_FALSE(is_breaking_step("1.25.2", "1.26.0rc1"));
  EXPECT_FALSE(is_breaking_step("0.27.0", "0.27.2"));
  EXPECT_FALSE(is_breaking_step("2023.7.22", "2024.12.14"));
}

TEST(Wording, NeverShowsTwoValuesAlike) {
  const std::string same(300, 'x');
  const std::string lead_in = "..." + std::string(30, 'x');
  EXPECT_THAT(describe_values({"env:FLAGS", same + "1", same + "2"}), testing::Pair(lead_in + "1", lead_in + "2"));
  EXPECT_THAT(describe_values({"script", "ls", Strings{"ls"}}), testing::Pair("\"ls\"", "[\"ls\"]"));
  const auto [good, bad] = describe_values({"file:/a", {{"text", same + "on"}}, {{"text", same + "off"}}});
  EXPECT_THAT(good, testing::HasSubstr("xon"));
  EXPECT_THAT(bad, testing::HasSubstr("xoff"));
}

TEST(Wording, SaysWhatDiffersAndWhatToType) {
  EXPECT_EQ(describe_delta({"limit:stack", nullptr, "1M"}), "the stack limit is 1M, not 8M");
  EXPECT_EQ(describe_delta({"file:/a", {{"link", "b"}}, nullptr}), "/a is absent (on the good side: a link to b)");
  EXPECT_EQ(describe_delta({.id = "env:PATH", .good = "/a:/b", .bad = "/b:/a", .narrowed = {"/b"}}),
            "PATH has /b earlier");
  EXPECT_EQ(describe_setting("env:A", "x y; rm"), "A='x y; rm'");
  EXPECT_EQ(describe_setting("env:{}\x1b", nullptr), "unset '{}\\x1b'");
  EXPECT_EQ(count_by_kind({"env:A", "env:B", "env:C", "os"}, "other "), "3 other variables and the OS");
}

}  // namespace
}  // namespace reprobox
