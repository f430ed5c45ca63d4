#include <fmt/core.h>

#include <random>

#include "runner/trial/failure/failure.hpp"
#include "tests/failure/outcomes.hpp"

namespace reprobox::tests {
namespace {

using sandbox::Outcome;

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}
  std::size_t below(std::size_t limit) { return engine_() % limit; }
  const std::string& one_of(const Strings& items) { return items[below(items.size())]; }
  std::string text(std::string_view alphabet, std::size_t size) {
    std::string result;
    while (result.size() < size) result += alphabet[below(alphabet.size())];
    return result;
  }

 private:
  std::mt19937 engine_;
};

constexpr std::size_t kinds_of_value = 8;

std::string varying_value(std::size_t kind, Dice& dice) {
  const auto hex = [&](std::size_t size) { return dice.text("0123456789abcdef", size); };
  switch (kind) {
    case 0:
      return fmt::format("{}-{}-4{}-a{}-{}", hex(8), hex(4), hex(3), hex(3), hex(12));
    case 1:
      return std::to_string(dice.below(4000000));
    case 2:
      return "0x" + hex(8);
    case 3:
      return "/tmp/tmp" + dice.text("abcdefghijklmnopqrstuvwxyz0123456789_", 8) + "/data";
    case 4:
      return fmt::format("{}ms", dice.below(3));
    case 5:
      return fmt::format("10:00:0{}", dice.below(2));
    case 6:
      return fmt::format("{}.{:03}", dice.below(2), dice.below(1000));
    default:
      return dice.text("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz", 10);
  }
}

// Each has a place for a message.
const Strings error_forms = {
    "{}\n",
    "app: error: {}\nmake: *** [Makefile:2: check] Error 1\n",
    "2024-05-01 10:00:00 ERROR {}\n",
    "Traceback (most recent call last):\n  File \"a.py\", line 3, in <module>\n    run()\nValueError: {}\n",
    "Error: {}\n    at run (/work/a.js:3:9)\n\nNode.js v20.1.0\n",
    "Exception in thread \"main\" a.Error: broke\n\tat J.main(J.java:2)\nCaused by: a.Error: {}\n\t... 1 more\n",
    "thread 'main' panicked at a.rs:1:3:\n{}\nnote: run with `RUST_BACKTRACE=1`\n",
    "{} at a.pl line 3.\n",
    "--- FAIL: TestA (0.00s)\n    a_test.go:4: {}\nFAIL\n"};

std::string chatter(Dice& dice) {
  const Strings lines = {
      "INFO: request {} failed, retrying\n",   "[debug] cache {}\n",      "+ run {}\n", "level=info msg={}\n",
      "Picked up JAVA_TOOL_OPTIONS: -Dn={}\n", "10:00:00 TRACE step {}\n"};
  std::string text;
  for (std::size_t count = dice.below(4); count > 0; --count)
    text += fmt::format(fmt::runtime(dice.one_of(lines)), dice.below(100));
  return text;
}

TEST(FailureProperties, OnlyWhatVariesIsMasked) {
  for (unsigned seed = 0; seed < 400; ++seed) {
    Dice dice(seed);
    const std::string& form = dice.one_of(error_forms);
    const std::size_t kind = dice.below(kinds_of_value);
    // A clock that the trial saw move has moved for the failing side's next run too.
    std::string value;
    const auto run = [&](int status, bool is_trial) {
      if (is_trial || value.empty() || (kind != 4 && kind != 5)) value = varying_value(kind, dice);
      const std::string message = fmt::format("job {} got status {} from the server", value, status);
      return exited(1, chatter(dice) + fmt::format(fmt::runtime(form), message) + chatter(dice));
    };
    const auto failing = [&] { return run(500, false); };
    KnownFailure known;
    known.learn_failing(failing());
    for (int trial = 0; trial < 8; ++trial) {
      if (dice.below(3) == 0) known.learn_passing(exited(0, chatter(dice)));
      const int status = dice.below(2) == 0 ? 500 : 401;
      const Outcome outcome = run(status, true);
      ASSERT_EQ(is_same(known, outcome, failing), status == 500) << "seed " << seed << "\n"
                                                                 << outcome.err << Json(known.evidence());
      const FailureEvidence restored = parse_json(json_text(known.evidence()), "evidence");
      ASSERT_EQ(restored, known.evidence());
    }
  }
}

TEST(FailureProperties, NoSamplePassesForAnUnrelatedOne) {
  // The samples of one family are named alike, and some show one failure in several ways.
  const auto family = [](const std::string& name) {
    return name.starts_with("tap_") || name == "node_spec" ? "tap" : split(name, "_")[0];
  };
  std::vector<std::pair<std::string, Outcome>> samples;
  for (const std::string& name : sample_names()) samples.emplace_back(name, sample(name));
  for (const auto& [name, outcome] : samples) {
    KnownFailure known;
    known.learn_failing(outcome);
    EXPECT_EQ(known.compare(outcome).likeness, Likeness::same) << name;
    EXPECT_TRUE(known.learn_failing(outcome)) << name;
    for (const auto& [other_name, other] : samples) {
      if (family(name) != family(other_name)) {
        EXPECT_NE(known.compare(other).likeness, Likeness::same) << name << " " << other_name;
      }
    }
  }
}

void expect_sound(const Outcome& outcome) {
  const Failure failure = read_failure(outcome);
  EXPECT_THAT(failure.summary, testing::Not(testing::ContainsRegex("^$|[\n\r\x1b]")));
  EXPECT_LT(failure.summary.size(), 1000);
  EXPECT_LE(failure.excerpt.size(), 12);
  KnownFailure known;
  known.learn_failing(outcome);
  EXPECT_EQ(known.compare(outcome).likeness, Likeness::same);
  const FailureEvidence restored = parse_json(json_text(known.evidence()), "evidence");
  EXPECT_EQ(restored, known.evidence());
}

TEST(FailureProperties, DamagedOutputIsStillTheSameAsItself) {
  const Strings names = sample_names();
  for (unsigned seed = 0; seed < 600; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    Outcome outcome = sample(dice.one_of(names));
    const Outcome other = sample(dice.one_of(names));
    for (std::string* text : {&outcome.out, &outcome.err}) {
      for (std::size_t edits = dice.below(4); edits > 0; --edits) {
        const std::string source = other.out + other.err + dice.text("\x01\x03\x1b\r\n\xff\xc3 ", 40);
        const std::size_t at = dice.below(text->size() + 1);
        const std::size_t removed = dice.below(200);
        text->replace(at, removed, source.substr(dice.below(source.size()), 120));
      }
    }
    expect_sound(outcome);
  }
}

// A reader that looked ahead without bound from each of these lines would not end within the tests' time limit.
TEST(FailureProperties, RepeatedOpeningsAreRead) {
  for (const std::string piece : {"a",
                                  "1.",
                                  "/a",
                                  "{",
                                  "{a, b}",
                                  "usage: a\n",
                                  "\x1b[",
                                  "<testsuite>",
                                  "Error: a\n",
                                  "  File \"a\", line 1\n",
                                  "Traceback (most recent call last):\n",
                                  "a.Error\n",
                                  "panic: a\n",
                                  "not ok\n  ---\n",
                                  "==1==ERROR: AddressSanitizer: a\n",
                                  "thread 'a' panicked at '\n",
                                  "= FAILURES =\n_ a _\n",
                                  "ImportError while loading conftest a\n",
                                  "FAIL a\n  ● a\n",
                                  "#  Failed test 'a'\n"}) {
    SCOPED_TRACE(piece);
    std::string text;
    while (text.size() < 128 << 10) text += piece;
    expect_sound(exited(1, text));
  }
}

TEST(FailureEvidence, RefusesWhatItCannotMean) {
  KnownFailure known;
  known.learn_failing(exited(1, "no workers"));
  Json json = known.evidence();
  json["lines"][0]["weight"] = "heavy";
  EXPECT_THAT(error_of([&] { static_cast<void>(json.get<FailureEvidence>()); }).what(), testing::HasSubstr("'heavy'"));
}

}  // namespace
}  // namespace reprobox::tests
