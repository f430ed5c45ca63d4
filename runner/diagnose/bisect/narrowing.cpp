#include <map>
#include <set>

#include "runner/diagnose/bisect/refinement.hpp"
#include "runner/model/list_value.hpp"

namespace reprobox {
namespace {

Trial with_values(Trial trial, const Environment& values) {
  for (const auto& [id, value] : values) trial.environment[id] = value;
  return trial;
}

search::Mix mix_with(const ListDelta& list, const std::set<std::size_t>& changes) {
  search::Mix mix(list.changes().size());
  for (const std::size_t change : changes) mix[change] = true;
  return mix;
}

// The ends of the search over items are the cause with and without this delta, which have been run already.
std::vector<search::Observation> known_ends(const Solved& solved, std::size_t cause, std::size_t delta,
                                            std::size_t items) {
  const search::Mix whole = solved.mix_of(solved.result.causes[cause]);
  search::Mix without = whole;
  without[delta] = false;
  std::vector<search::Observation> known;
  for (const search::Observation& seen : solved.notebook.observations("")) {
    if (seen.mix == whole || seen.mix == without) {
      known.push_back({search::Mix(items, seen.mix == whole), seen.verdict, seen.hurried});
    }
  }
  return known;
}

// `narrowed` holds the cause's earlier lists, so that the items named of all its lists are seen to fail together.
search::Result search_items(const Solved& solved, std::size_t cause, std::size_t delta, const ListDelta& list,
                            const Environment& narrowed) {
  const std::size_t items = list.changes().size();
  if (items == 1) return {.status = search::Status::found, .causes = {{0}}, .fix = {0}};
  const std::string& id = solved.space.deltas()[delta].id;
  const Trial alone = with_values(solved.space.trial(solved.mix_of(solved.result.causes[cause])), narrowed);
  search::Problem problem{std::vector<double>(items, 1)};
  if (narrowed.empty()) problem.known = known_ends(solved, cause, delta, items);
  const std::string stage = "items " + id + (cause == 0 ? "" : " in cause " + std::to_string(cause + 1));
  return solved.notebook.search(stage, problem, [&](const search::Mix& mix) {
    return Question{mix_text(mix), [&, mix] { return with_values(alone, {{id, list.value(mix)}}); }};
  });
}

bool has_items_to_search(const Delta& delta) {
  const std::optional<ListDelta> list = ListDelta::of(delta);
  return list && list->changes().size() > 1;
}

// What all causes have shown of one list's changes.
struct ListFindings {
  ListDelta list;
  Json good;
  std::set<std::size_t> involved;
  std::set<std::size_t> fix;
  bool is_complete = true;  // if not, a change that is not involved may still matter
};

// Gives the values of the lists that got shorter.
Environment narrow_cause(const Solved& solved, std::size_t cause, std::map<std::string, ListFindings>& lists) {
  Deltas& members = solved.bisection.causes[cause];
  Environment narrowed;
  for (auto delta = members.begin(); delta != members.end(); ++delta) {
    const std::optional<ListDelta> list = ListDelta::of(*delta);
    if (!list || list->changes().empty()) continue;
    search::Result found =
        search_items(solved, cause, solved.result.causes[cause][delta - members.begin()], *list, narrowed);
    ListFindings& findings = lists.try_emplace(delta->id, ListFindings{*list, delta->good}).first->second;
    findings.is_complete &= found.status == search::Status::found && narrowed.empty();
    if (found.status != search::Status::found) continue;
    findings.fix.insert(found.fix.begin(), found.fix.end());
    findings.involved.insert(found.kept.begin(), found.kept.end());
    for (const search::Indices& items : found.causes) findings.involved.insert(items.begin(), items.end());

    // "This or that item" would not hold for each choice from a later list.
    if (std::any_of(delta + 1, members.end(), has_items_to_search)) found.causes.resize(1);
    std::set<std::size_t> changes;
    for (const search::Indices& items : found.causes) changes.insert(items.begin(), items.end());
    for (const std::size_t index : changes) {
      const ListDelta::Change& change = list->changes()[index];
      (change.in_bad ? delta->narrowed : delta->lacks).push_back(change.item);
    }
    delta->any_item = found.causes.size() > 1;
    changes.insert(found.kept.begin(), found.kept.end());
    if (changes.size() < list->changes().size()) narrowed[delta->id] = list->value(mix_with(*list, changes));
  }
  return narrowed;
}

// The items were found beside the cause alone, so the smaller fix has yet to be seen to work on the whole bad side.
void adopt_if_it_passes(const Solved& solved, const Environment& smaller_fix) {
  Bisection& bisection = solved.bisection;
  Trial trial = with_values(solved.space.trial(search::taken_back(solved.problem, solved.result.fix)), smaller_fix);
  const std::size_t wanted = bisection.flaky ? std::max<std::size_t>(bisection.fix_runs.runs, 1) : 1;
  while (true) {
    const Tally tally = solved.notebook.tally("fix", "");
    if (tally.failures > 0 || tally.runs != solved.notebook.entries("fix").size()) return;
    if (tally.runs >= wanted) break;
    if (solved.notebook.ask("fix", {{"", [&] { return trial; }}}).empty()) return;
  }
  for (const auto& [id, value] : smaller_fix) bisection.fix_values[id] = value;
  bisection.fix_runs = solved.notebook.tally("fix", "");
}

}  // namespace

CauseTrials narrow_lists(const Solved& solved) {
  Bisection& bisection = solved.bisection;
  std::map<std::string, ListFindings> lists;
  std::vector<Environment> narrowed;
  narrowed.reserve(bisection.causes.size());
  for (std::size_t cause = 0; cause < bisection.causes.size(); ++cause) {
    narrowed.push_back(narrow_cause(solved, cause, lists));
  }
  Environment smaller_fix;
  for (const auto& [id, findings] : lists) {
    const std::vector<ListDelta::Change>& changes = findings.list.changes();
    for (std::size_t i = 0; findings.is_complete && i < changes.size(); ++i) {
      if (changes[i].in_bad && !findings.involved.contains(i)) bisection.ruled_out_items.push_back(changes[i].item);
    }
    search::Mix rest = mix_with(findings.list, findings.fix);
    rest.flip();
    const Json fixed = findings.list.value(rest);
    if (!findings.fix.empty() && bisection.fix_values.contains(id) && fixed != findings.good) smaller_fix[id] = fixed;
  }
  if (!smaller_fix.empty()) adopt_if_it_passes(solved, smaller_fix);
  // Items that were ruled out would only add libraries and files of their own to a comparison of the two.
  return {[&solved, narrowed](std::size_t cause) {
            return with_values(solved.space.trial(solved.mix_of(solved.result.causes[cause])), narrowed[cause]);
          },
          [&solved] { return solved.space.trial(solved.mix_of({})); }};
}

}  // namespace reprobox
