// The two sequential tests that a search by rate is made of. Each looks at the trials after every run, and ends as soon
// as it can. Neither reuses a trial that an earlier test has seen, so each judges fresh runs.
#pragma once

#include "runner/search/round.hpp"

namespace reprobox::search {

enum class Comparison { higher, not_higher, unresolved };

// The failure rates of a mix without a cause and of a mix with one.
struct Levels {
  double low;
  double high;
};

// The tests read the known trials in order before they ask for new ones. So a resumed search repeats its tests on the
// log, comes to the same results, and goes on where it was stopped.
class RateTests {
 public:
  RateTests(const Problem& problem, const Oracle& oracle);

  // Whether `mix` fails more often than `control`. If it does not, the answer is `higher` at most once in 100 times. A
  // difference of less than `least_difference` between the rates is not worth waiting for.
  Comparison compare(const Set& mix, const Set& control, double least_difference);

  // `fail` if the mix fails at about the high rate, and `pass` if at about the low one.
  Verdict classify(const Set& mix, const Levels& levels);

  // Of all runs of the mix that the tests have read.
  Rate rate(const Set& mix) const;

  // Once the oracle has stopped the search, every test ends at once as unresolved.
  bool stopped() const { return stopped_; }
  const History& history() const { return all_; }

  // For the oracle's progress line.
  void report(std::size_t suspects, double trials_left);

 private:
  // Null if the oracle has stopped the search. `plan` gives the mix for a new trial with a given number.
  const History::Entry* next_trial(const std::function<Round::Trial(std::size_t)>& plan);

  const Problem& problem_;
  const Oracle& oracle_;
  History all_;
  History read_;
  bool oracle_stopped_ = false;
  bool stopped_ = false;
  std::size_t suspects_ = 0;
  double expected_trials_ = 0;
};

}  // namespace reprobox::search
