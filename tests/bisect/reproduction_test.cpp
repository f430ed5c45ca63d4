#include "runner/diagnose/bisect/reproduction.hpp"

#include "tests/support/support.hpp"

namespace reprobox {
namespace {

// Two jobs, of which a batch's last trial ends first. Each trial puts the runner's clock an hour ahead.
class SlowPair final : public Executor {
 public:
  std::size_t width() const override { return 2; }
  Seconds time_queued() const override { return Seconds(-3600.0 * static_cast<double>(ended_)); }
  void run(std::span<const Trial> trials, const Done& done) override {
    batches.push_back(trials.size());
    for (std::size_t left = trials.size(); left > 0; --left) {
      if (ended_ == lasts_for) throw Error(then, "gone");
      ++ended_;
      done(left - 1, {{.kind = sandbox::Kind::pass, .exit = 0}});
    }
  }

  std::vector<std::size_t> batches;
  std::optional<std::size_t> lasts_for;
  Fault then = Fault::machine;

 private:
  std::size_t ended_ = 0;
};

class Repeating : public testing::Test {
 protected:
  Tally repeat(std::size_t count, Budget budget = {}) {
    runner.emplace(std::move(owned), budget);
    Judge judge(*runner, {});
    record.repeat.emplace();
    return Reproduction(judge, record).repeat(count);
  }

  std::unique_ptr<SlowPair> owned = std::make_unique<SlowPair>();
  SlowPair& executor = *owned;
  std::optional<TrialRunner> runner;
  Record record;
};

TEST_F(Repeating, SlowTrialsDoNotWaitForEachOther) {
  EXPECT_EQ(repeat(40).runs, 40U);
  EXPECT_THAT(executor.batches, testing::ElementsAre(2, 38));
}

TEST_F(Repeating, ATimeLimitIsLookedAtAfterEachTurn) {
  EXPECT_EQ(repeat(40, {.time = Seconds(5 * 3600)}).runs, 6U);
  EXPECT_THAT(executor.batches, testing::Each(testing::Le(2)));
}

TEST_F(Repeating, AnErrorLosesNoRunThatHasEnded) {
  executor.lasts_for = 7;
  EXPECT_STREQ(tests::error_of([&] { repeat(40); }).what(), "gone");
  EXPECT_EQ(record.repeat->runs, 7U);
}

TEST_F(Repeating, NorDoesAnInterrupt) {
  executor.lasts_for = 7;
  executor.then = Fault::interrupt;
  EXPECT_EQ(repeat(40).runs, 7U);
}

}  // namespace
}  // namespace reprobox
