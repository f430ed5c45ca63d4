// A variable that holds a list, to the items that matter.
#include <set>

#include "runner/diagnose/refine/refiner.hpp"
#include "runner/model/list_value.hpp"

namespace reprobox {
namespace {

class ListItems final : public SubsetRefiner {
 public:
  ListItems(const Delta& delta, ListDelta list) : good_(delta.good), list_(std::move(list)) {}

  std::optional<SmallerFix> smaller_fix() override {
    search::Mix rest(list_.edits().size(), true);
    for (const std::size_t edit : fix_) rest[edit] = false;
    Json value = list_.value(rest);
    return fix_.empty() || value == good_ ? std::nullopt : std::optional(SmallerFix{std::move(value)});
  }

  Strings ruled_out() const override {
    Strings items;
    for (std::size_t edit = 0; is_complete_ && edit < list_.edits().size(); ++edit) {
      if (list_.edits()[edit].in_bad && !involved_.contains(edit)) items.push_back(list_.edits()[edit].item);
    }
    return items;
  }

 private:
  std::vector<double> priors() const override { return std::vector<double>(list_.edits().size(), 1); }

  Trial trial(const Subject& subject, const search::Mix& parts) override {
    Trial trial = subject.with;
    trial.environment[subject.delta.id] = list_.value(parts);
    return trial;
  }

  void note(Subject& subject, const std::optional<Subset>& found) override {
    // Beside an earlier delta that was narrowed, an item that looks idle may matter with another part of that one.
    is_complete_ &= found && !subject.ends.empty();
    if (!found) return;
    fix_.insert(found->fix.begin(), found->fix.end());
    for (const search::Indices* edits : {&found->members, &found->needed, &found->fix}) {
      involved_.insert(edits->begin(), edits->end());
    }
    is_complete_ &= subject.allows_alternatives;
    for (const std::size_t index : found->members) {
      const ListDelta::Edit& edit = list_.edits()[index];
      (edit.in_bad ? subject.delta.narrowed : subject.delta.lacks).push_back(edit.item);
    }
    subject.delta.any_item = found->are_alternatives;
  }

  Json good_;
  ListDelta list_;
  // What all causes so far have shown.
  std::set<std::size_t> involved_;
  std::set<std::size_t> fix_;
  bool is_complete_ = true;  // if not, an edit that is not involved may still matter
};

}  // namespace

std::unique_ptr<Refiner> list_item_refiner(const Delta& delta, const RefinerTools& /*tools*/) {
  const std::optional<ListDelta> list = ListDelta::of(delta);
  return list && !list->edits().empty() ? std::make_unique<ListItems>(delta, *list) : nullptr;
}

}  // namespace reprobox
