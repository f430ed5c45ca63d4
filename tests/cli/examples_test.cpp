#include <fnmatch.h>

#include "tests/program/program.hpp"

namespace reprobox::tests {
namespace {

using testing::HasSubstr;

Strings example_names() {
  Strings names;
  for (const auto& entry : fs::directory_iterator(source_folder() / "manifests")) {
    if (entry.is_directory()) names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

// Expected text is a shell pattern, and an expected object may leave keys out.
bool fits_pattern(const Json& value, const Json& pattern) {
  if (pattern.is_array()) return value.is_array() && std::ranges::equal(value, pattern, fits_pattern);
  if (pattern.is_object() && value.is_object()) {
    for (const auto& [key, part] : pattern.items()) {
      if (!fits_pattern(value.value(key, Json()), part)) return false;
    }
    return true;
  }
  if (!pattern.is_string() || !value.is_string()) return value == pattern;
  return ::fnmatch(pattern.get<std::string>().c_str(), value.get<std::string>().c_str(), 0) == 0;
}

bool names_delta(const Json& delta, const Json& pattern) {
  return fits_pattern(delta["id"], pattern) ||
         std::ranges::any_of(delta.value("with", Json::array()),
                             [&](const Json& id) { return fits_pattern(id, pattern); });
}

class Example : public ProgramTest, public testing::WithParamInterface<std::string> {};

TEST_P(Example, BisectsToItsKnownCause) {
  const Json expected = Json::parse(read_file(example(GetParam()).replace_filename("expected.json")));
  EXPECT_THAT(read_file(source_folder() / "manifests/README.md"), HasSubstr(GetParam()));
  if (expected.value("slow", false) && !slow_tests_wanted())
    GTEST_SKIP() << "it downloads or emulates for long; set REPROBOX_SLOW_TESTS=1";
  if (std::thread::hardware_concurrency() < expected.value("cpus", 1U)) GTEST_SKIP() << "needs more CPUs";
  if (contains(read_file(example(GetParam())), "conda:") && !have_program("micromamba"))
    GTEST_SKIP() << "needs micromamba";
  if (const auto obstacle = obstacle_to_guests(); obstacle && contains(read_file(example(GetParam())), "machine:"))
    GTEST_SKIP() << *obstacle;

  fs::path manifest = example(GetParam());
  if (fs::exists(manifest.parent_path() / "prepare")) {
    fs::copy(manifest.parent_path(), folder());
    manifest = folder() / "manifest.yaml";
    const images::Reply prepared = images::call({.command = {folder() / "prepare"}});
    ASSERT_EQ(prepared.status, 0) << prepared.err;
  }

  const Ran ran = reprobox({"bisect", manifest, "--json", "--env", "DECOY=1"});
  ASSERT_EQ(ran.status, 0) << ran;
  const Json record = ran.json();
  for (const auto& [key, value] : expected["outcome"].items()) EXPECT_EQ(record["outcome"][key], value);
  ASSERT_EQ(record["bisect"]["causes"].size(), 1U) << record["bisect"]["causes"];
  const Json& cause = record["bisect"]["causes"][0];
  EXPECT_EQ(cause.size(), expected["cause"].size()) << cause;
  for (const Json& pattern : expected["cause"]) {
    const auto delta = std::ranges::find_if(cause, [&](const Json& member) { return names_delta(member, pattern); });
    ASSERT_NE(delta, cause.end()) << pattern << " is not in " << cause;
    const Json details = expected.value("detail", Json::object()).value(pattern.get<std::string>(), Json::object());
    for (const auto& [key, value] : details.items())
      EXPECT_TRUE(fits_pattern(delta->value(key, Json()), value)) << *delta;
  }
  ASSERT_EQ(record["bisect"]["fix"].size(), 1U);
  EXPECT_TRUE(std::ranges::any_of(expected["fixes"], [&](const Json& fix) {
    return std::ranges::any_of(cause, [&](const Json& delta) {
      return delta["id"] == record["bisect"]["fix"][0] && names_delta(delta, fix[0]);
    });
  })) << record["bisect"]["fix"];
}

INSTANTIATE_TEST_SUITE_P(All, Example, testing::ValuesIn(example_names()),
                         [](const auto& named) { return replace_all(named.param, "-", "_"); });

using Demo = ProgramTest;

TEST_F(Demo, GivesTheAnswerTheEvidenceAndTheFix) {
  const Ran ran = reprobox({"run", example("tcmalloc-unwind")});
  EXPECT_EQ(ran.status, 1);
  for (const char* line :
       {"Crash      SIGABRT in ", "walk (plugin.cpp:16)", "Cause      LD_PRELOAD contains libtcmalloc.so.4\n",
        "takes over _Unwind_RaiseException from libgcc_s.so.1", "Fix        LD_PRELOAD=libm.so.6:libz.so.1\n"}) {
    EXPECT_THAT(ran.out, HasSubstr(line));
  }
  EXPECT_EQ(reprobox({"run", example("tcmalloc-unwind"), "--unset", "LD_PRELOAD"}).status, 0);
}

TEST_F(Demo, NamesTheFileThatWasLookedFor) {
  EXPECT_THAT(reprobox({"run", example("missing-symlink")}).out,
              HasSubstr("looked for libaccel.so.1; libaccel.so is there"));
}

}  // namespace
}  // namespace reprobox::tests
