// More trials of an answer, until chance is an unlikely explanation of it.
//
// A script that fails at random, whatever the mix, also leads a search to some answer. While no mix has given two
// verdicts, the causes and the fix are run again until the answer is far likelier than such a script. Once the failure
// is known to be flaky, the causes and their controls (mixes that must not fail) are run in random order, until each
// cause has failed several times and no control has.
#pragma once

#include "runner/search/history.hpp"
#include "runner/search/round.hpp"

namespace reprobox::search {

// Every mix here has been run. The causes have failed, and the others never have.
struct Answer {
  Set kept;
  std::vector<Set> causes;
  Set fixed;               // of no size while no mix passes
  std::vector<Set> clear;  // the largest mixes that hold no cause
};

// The mixes that must not fail: the fix first, then the other clear mixes and each cause without one member. One that
// passes stands for its subsets too.
std::vector<Set> controls_of(const DeltaGraph& graph, const History& history, const Answer& answer);

// Empty once the answer stands. A trial that contradicts it changes the history so that an earlier stage takes over.
Round confirm(const DeltaGraph& graph, const History& history, const Answer& answer, std::size_t width);

// A flaky answer stands when its cause has failed this often while no control did. Each control is drawn twice as
// often as the cause, so one that fails as readily slips through once in 3^3 times, however the rate drifts.
constexpr double failures_to_confirm = 3;
constexpr std::size_t control_share = 2;
// A mix is cleared when this many failures were due at the rate seen so far. None comes once in 90 times.
constexpr double failures_due = 4.5;

}  // namespace reprobox::search
