#include <random>

#include "fixture.hpp"
#include "sandbox/base/sha256.hpp"
#include "sandbox/launch/output.hpp"
#include "sandbox/launch/pattern_search.hpp"

namespace reprobox::sandbox {
namespace {

using testing::ElementsAre;

TEST_F(Sandbox, EveryRunReadsTheWholeInputAndCannotChangeIt) {
  const std::string input = std::string(300'000, 'x') + '\0' + "end";
  spec.input = scratch.path() / "input";
  spec.folder = folder("work");
  write_file(*spec.input, input, 0644, Durability::cache);
  for (const Mode mode : {Mode::sandbox, Mode::throw_away, Mode::in_place}) {
    spec.mode = mode;
    EXPECT_EQ(run("cat").out_sha256, sha256(input));
    EXPECT_EQ(output("test -p /dev/stdin; echo unread"), "unread\n");
  }
  spec.mode = Mode::sandbox;
  spec.system.tty = true;
  EXPECT_EQ(output("test -t 1; wc -c"), "300004\n");
}

TEST_F(Sandbox, PatternsAreSoughtInOutputThatIsNotKept) {
  spec.patterns = {"^needle$", "absent", "(?s)first.*second", "^eedle"};
  const Outcome outcome = run("seq 400000; echo needle; seq 400000; echo first >&2; echo second >&2");
  EXPECT_THAT(outcome.out, Not(HasSubstr("needle")));
  EXPECT_THAT(outcome.matched, ElementsAre("^needle$", "(?s)first.*second"));
  spec.patterns = {"("};
  EXPECT_THAT(run("true").error, HasSubstr("not a valid regular expression"));
}

TEST(PatternSearch, ACutInTheStreamNeitherHidesNorMakesAMatch) {
  const std::string text = "\nabcdef\n";
  for (const std::size_t cut : {7 * PatternSearch::longest_match, 8 * PatternSearch::longest_match}) {
    for (std::size_t shift = 0; shift < text.size() + 3; ++shift) {
      const std::string stream =
          std::string(cut - shift, '.') + text + std::string(2 * PatternSearch::longest_match, '.');
      PatternSearch search({"^abcdef$", "^[b-f]", "[a-e]$", R"(\A[^.])"});
      search.add(stream.substr(0, 8 * PatternSearch::longest_match));
      search.add(stream.substr(8 * PatternSearch::longest_match));
      EXPECT_THAT(search.finish(), ElementsAre(true, false, false, false)) << cut << " " << shift;
    }
  }
}

TEST(TextRemover, GivesTheSameHoweverTheStreamIsCut) {
  std::mt19937 random(1);
  const Strings parts{"/tmp/copy", "/tmp/", "/", "/tmp/cop", "x"};
  for (int round = 0; round < 300; ++round) {
    std::string stream;
    for (int part = 0; part < 12; ++part) stream += parts[random() % parts.size()];
    TextRemover remover("/tmp/copy");
    std::string passed;
    for (std::size_t at = 0, size = 0; at < stream.size(); at += size) {
      size = 1 + random() % 12;
      passed += remover.pass(stream.substr(at, size));
    }
    EXPECT_EQ(passed + remover.pass("", true), replace_all(stream, "/tmp/copy", ""));
  }
}

TEST(Missing, KeepsItsSettingInARecordAndGetsOneInAnOldRecord) {
  const Outcome outcome{.missing = {Missing("Memory is not limited, or so"), Missing("Two CPUs.", Setting::cpus)}};
  const Json record = outcome;
  EXPECT_EQ(record.at("missing"), (Json{"Memory is not limited, or so", "Two CPUs."}));
  EXPECT_EQ(record.get<Outcome>().missing, outcome.missing);
  const Outcome old =
      Json{{"kind", "pass"}, {"missing", {"Memory is not limited: no.", "No fresh /proc", "The script gets 2"}}};
  EXPECT_EQ(old.missing.at(0).setting, Setting::memory);
  EXPECT_EQ(old.missing.at(1).setting, std::nullopt);
  EXPECT_EQ(old.missing.at(2).setting, Setting::cpus);
}

}  // namespace
}  // namespace reprobox::sandbox
