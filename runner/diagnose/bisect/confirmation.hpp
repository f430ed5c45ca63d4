// How many more runs confirm an answer, where the user has not said.
//
// A script that fails at random is found out by any run whose verdict was foretold. Narrowing repeats trials too, so
// its repeats stand in for controls of a script that is too slow for all of them. If one of them contradicts its first
// run, the cause gets the most runs, however long they take.
#pragma once

#include "runner/model/record.hpp"
#include "runner/search/search.hpp"

namespace reprobox {

class Confirmation {
 public:
  // Once a search has found causes, which are made of `members`. `record` holds its log.
  void plan(const Record& record, const Deltas& members, search::Problem& problem) const;
  // Once they are narrowed: asks for the runs that narrowing has not spared, or has made necessary.
  void revise(const Record& record, search::Problem& problem);
  bool is_in_doubt() const { return is_in_doubt_; }

 private:
  bool is_in_doubt_ = false;
};

}  // namespace reprobox
