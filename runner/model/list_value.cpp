#include "runner/model/list_value.hpp"

#include <algorithm>
#include <set>

namespace reprobox {
namespace {

// The loader splits LD_PRELOAD at colons and spaces. In a search path, an empty item is the current folder.
Strings list_items(const std::string& name, const Json& value) {
  if (value.is_null() || value_text(value).empty()) return {};
  Strings items = name == "LD_PRELOAD" ? split(value_text(value), ": ")
                                       : split_lines(replace_all(value_text(value), ":", "\n") + "\n");
  std::set<std::string> seen;
  std::erase_if(items, [&](const std::string& item) { return !seen.insert(item).second; });
  return items;
}

// A name such as MODEL_PATH may as well hold one path, and then two of them joined would mean nothing.
bool is_list(const std::string& name, const Json& good, const std::string& bad) {
  if (name == "LD_PRELOAD" || name == "LD_AUDIT" || name == "LD_LIBRARY_PATH") return true;
  const bool may_be_one_path = name.ends_with("_PATH") && !good.is_null() && !contains(value_text(good) + bad, ":");
  return (name.ends_with("PATH") || name.ends_with("_DIRS")) && !may_be_one_path;
}

}  // namespace

std::optional<ListDelta> ListDelta::of(const Delta& delta) {
  const std::string name = delta.id.name();
  const std::string bad = delta.bad.is_null() ? "" : value_text(delta.bad);
  if (delta.id.kind() != DeltaKind::env || bad.empty() || !is_list(name, delta.good, bad)) return std::nullopt;
  if (contains(bad + value_text(delta.good), "\n")) return std::nullopt;
  const bool spaced = name == "LD_PRELOAD" && contains(bad, " ") && !contains(bad, ":");
  return ListDelta(delta, align(list_items(name, delta.good), list_items(name, delta.bad)), spaced ? " " : ":");
}

// An earlier item shadows a later one, so of two that swapped places the one that moved forward is the change.
std::vector<ListDelta::Slot> ListDelta::align(const Strings& good, const Strings& bad) {
  std::vector<Slot> slots;
  auto unplaced_end = good.end();
  const auto place_good_from = [&](Strings::const_iterator first) {
    while (unplaced_end != first) slots.push_back({*--unplaced_end, true, false});
  };
  for (const std::string& item : Strings(bad.rbegin(), bad.rend())) {
    const auto same = std::find(good.begin(), unplaced_end, item);
    const bool stays = same != unplaced_end;
    if (stays) {
      place_good_from(same + 1);
      unplaced_end = same;
    }
    slots.push_back({item, stays, true});
  }
  place_good_from(good.begin());
  // Where one item replaces another, the new one goes first, so that it takes effect in a mix that has both.
  std::ranges::reverse(slots);
  for (auto run = slots.begin(); run != slots.end();) {
    const auto end = std::find_if(run, slots.end(), [](const Slot& slot) { return slot.in_good && slot.in_bad; });
    std::stable_partition(run, end, [](const Slot& slot) { return slot.in_bad; });
    run = end == slots.end() ? end : end + 1;
  }
  return slots;
}

ListDelta::ListDelta(const Delta& delta, std::vector<Slot> slots, std::string separator)
    : good_(delta.good), bad_(delta.bad), slots_(std::move(slots)), separator_(std::move(separator)) {
  for (const bool in_bad : {true, false}) {
    for (Slot& slot : slots_) {
      if (slot.in_good == slot.in_bad || slot.in_bad != in_bad) continue;
      slot.edit = std::ranges::find(edits_, slot.item, &Edit::item) - edits_.begin();
      if (slot.edit == edits_.size()) edits_.push_back({slot.item, in_bad});
    }
  }
}

Json ListDelta::value(const std::vector<bool>& applied) const {
  const auto count = static_cast<std::size_t>(std::count(applied.begin(), applied.end(), true));
  if (count == 0) return good_;
  if (count == applied.size()) return bad_;
  Strings items;
  for (const Slot& slot : slots_) {
    if (slot.in_good == slot.in_bad || applied[slot.edit] == slot.in_bad) items.push_back(slot.item);
  }
  return items == Strings{""} ? "." : join(items, separator_);
}

}  // namespace reprobox
