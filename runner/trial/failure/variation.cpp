#include "runner/trial/failure/variation.hpp"

#include <algorithm>
#include <map>

#include "runner/trial/failure/comparison.hpp"
#include "runner/trial/failure/wildcards.hpp"

namespace reprobox::failures {
namespace {

std::string_view error_type_of(const Clue& clue) {
  return clue.weight == Weight::error ? std::string_view(clue.text).substr(0, clue.text.find(": ")) : "";
}

bool may_be_variants(const Clue& known, const Clue& seen) {
  if (!known.test.empty()) return error_type_of(known) == error_type_of(seen) || !contains(known.text, ": ");
  const bool both_grave = (known.weight >= Weight::alarm) == (seen.weight >= Weight::alarm);
  return known.on_stderr == seen.on_stderr && both_grave && error_type_of(known) == error_type_of(seen);
}

// Widens `known` to fit the candidate that is most like it, and takes that one out.
bool widen_to_nearest(Clue& known, Clues& candidates, bool may_bridge) {
  std::optional<Widened> best;
  auto nearest = candidates.end();
  for (auto seen = candidates.begin(); seen != candidates.end(); ++seen) {
    if (!may_be_variants(known, **seen)) continue;
    std::optional<Widened> wider = widened(known.text, (*seen)->text);
    if (!wider && may_bridge) {
      // A bridge is a last resort, and the more text it keeps the better.
      if (const auto bridge = bridged(known.text, (*seen)->text)) wider = {*bridge, std::string::npos - bridge->size()};
    }
    if (!wider || (best && best->changes <= wider->changes)) continue;
    best = std::move(wider);
    nearest = seen;
  }
  if (!best) return false;
  known.text = best->pattern;
  if (known.site != (*nearest)->site) known.site = {};
  candidates.erase(nearest);
  return true;
}

bool learn_tests(FailureEvidence& evidence, const Symptoms& run) {
  std::map<std::string_view, const Clue*> by_name;
  for (const Clue& seen : run.tests) by_name[seen.test] = &seen;
  std::vector<Clue> tests = evidence.tests;
  for (Clue& known : tests) {
    const auto seen = by_name.find(known.test);
    if (seen == by_name.end()) {
      known.steady = false;
    } else if (!is_instance(known, *seen->second, Sources::same)) {
      Clues candidates = {seen->second};
      if (!widen_to_nearest(known, candidates, true)) known.steady = false;
    }
  }
  if (std::ranges::none_of(tests, is_evidence)) return false;
  evidence.tests = std::move(tests);
  return true;
}

bool learn_lines(FailureEvidence& evidence, const Symptoms& run) {
  const Clues keys = key_lines(evidence);
  const LineComparison comparison = compare_lines(evidence, run, Sources::same);
  Clues unexplained;
  for (const Clue& seen : run.lines) {
    const auto explains = [&](const Clue& known) { return is_instance(known, seen, Sources::same); };
    if (std::ranges::none_of(evidence.lines, explains)) unexplained.push_back(&seen);
  }
  std::vector<Clue> lines = evidence.lines;
  const auto copy_of = [&](const Clue* clue) -> Clue& { return lines[clue - evidence.lines.data()]; };
  for (const Clue* missing : comparison.missing) {
    const bool is_key = std::ranges::find(keys, missing) != keys.end();
    if (!widen_to_nearest(copy_of(missing), unexplained, is_key)) copy_of(missing).steady = false;
  }
  for (Clue& known : lines) {
    if (known.harmless && !run.hashes.contains(hash_of(known))) known.steady = false;
  }
  const auto is_kept = [&](const Clue* key) { return copy_of(key).steady; };
  if (!std::ranges::all_of(keys, is_kept)) {
    // A key line that comes only at times may go, as long as one as grave remains and nothing took its place.
    const Weight gravest = (*std::ranges::max_element(keys, {}, &Clue::weight))->weight;
    const auto as_grave = [&](const Clue& clue) { return clue.weight >= gravest; };
    const bool remains =
        std::ranges::any_of(lines, [&](const Clue& clue) { return is_evidence(clue) && as_grave(clue); });
    const bool replaced = std::ranges::any_of(unexplained, [&](const Clue* clue) { return as_grave(*clue); });
    if (gravest > Weight::alarm || !remains || replaced) return false;
  }
  if (keys.empty() &&
      std::ranges::any_of(comparison.novel, [](const Clue* clue) { return clue->weight > Weight::plain; })) {
    return false;
  }
  evidence.lines = std::move(lines);
  for (const Clue* seen : unexplained) {
    if (evidence.lines.size() < most_known_lines) evidence.lines.emplace_back(*seen).steady = false;
  }
  return true;
}

}  // namespace

bool learn_variation(FailureEvidence& evidence, const Symptoms& run) {
  return std::ranges::any_of(evidence.tests, is_evidence) ? learn_tests(evidence, run) : learn_lines(evidence, run);
}

}  // namespace reprobox::failures
