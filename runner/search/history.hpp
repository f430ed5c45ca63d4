// Every trial so far. It is the search's only state, so a search that is resumed cannot tell that it was stopped.
#pragma once

#include <unordered_map>

#include "runner/search/delta_graph.hpp"

namespace reprobox::search {

struct Tally {
  Set mix;
  std::size_t passes = 0;
  std::size_t failures = 0;
  std::size_t unresolved = 0;
  bool confirmed = false;  // it failed in a trial that was not hurried

  void add(Verdict verdict) {
    ++(verdict == Verdict::pass ? passes : verdict == Verdict::fail ? failures : unresolved);
  }
  std::size_t runs() const { return passes + failures + unresolved; }
};

class History {
 public:
  struct Entry {
    const Tally* tally;
    Verdict verdict;
    bool hurried;
  };

  explicit History(const std::vector<Observation>& known);
  History(const History&) = delete;
  History& operator=(const History&) = delete;

  void add(const Set& mix, Verdict verdict, bool hurried);

  // All zero for a mix that was never run.
  const Tally& of(const Set& mix) const;

  // One for each mix, in the order of their first trials.
  const std::vector<const Tally*>& tallies() const { return tallies_; }
  const std::vector<Entry>& trials() const { return trials_; }
  std::size_t failures() const { return failures_; }

  // Whether one mix has both failed and not failed.
  bool flaky() const;

  // A cautious estimate of how often a trial fails that holds `failing`, which has failed.
  double rate(const Set& failing) const;

  // The failing mixes that hold `kept` and no other such mix, oldest first.
  std::vector<Set> least_failing(const Set& kept) const;

 private:
  std::unordered_map<Set, Tally> by_mix_;
  std::vector<const Tally*> tallies_;
  std::vector<Entry> trials_;
  std::size_t failures_ = 0;
  Tally never_run_;
};

// Whether `mix` holds one of `sets` whole.
bool holds_any(const Set& mix, const std::vector<Set>& sets);

}  // namespace reprobox::search
