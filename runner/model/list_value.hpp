// A variable that holds a list, seen as smaller deltas: one for each item that was added, removed or moved forward.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runner/model/delta.hpp"

namespace reprobox {

class ListDelta {
 public:
  struct Edit {
    std::string item;
    bool in_bad;
  };

  // Nothing if the delta is not a list variable, or the bad side has no items.
  static std::optional<ListDelta> of(const Delta& delta);

  // In the bad value's order.
  const std::vector<Edit>& edits() const { return edits_; }

  // The good value with the chosen edits. With none or all of them it is the good or the bad value to the letter.
  Json value(const std::vector<bool>& applied) const;

 private:
  // A place in the two lists laid side by side.
  struct Slot {
    std::string item;
    bool in_good;
    bool in_bad;
    std::size_t edit = 0;
  };

  ListDelta(const Delta& delta, std::vector<Slot> slots, std::string separator);
  static std::vector<Slot> align(const Strings& good, const Strings& bad);

  Json good_;
  Json bad_;
  std::vector<Slot> slots_;
  std::vector<Edit> edits_;
  std::string separator_;
};

}  // namespace reprobox
