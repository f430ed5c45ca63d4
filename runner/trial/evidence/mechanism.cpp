#include "runner/trial/evidence/mechanism.hpp"

#include <algorithm>
#include <set>

#include "runner/trial/evidence/findings.hpp"

namespace reprobox::evidence {
namespace {

constexpr std::size_t most_sentences = 3;
constexpr std::size_t most_experiments = 3;
constexpr std::size_t crowd = 6;

int score_of(const Finding& finding) { return finding.weight + finding.ties; }

bool is_crowd(const Findings& findings) {
  std::set<std::string> subjects;
  for (const Finding& finding : findings) {
    if (finding.weight >= weight::worth_saying) subjects.insert(finding.subject);
  }
  return subjects.size() >= crowd;
}

// Programs look for a great many files in vain and load libraries that play no part, so a difference alone says little.
bool is_supported(const Finding& finding, const Support& support, std::size_t& experiments_left) {
  const bool is_tied = finding.ties >= weight::tie;
  if (!finding.experiment) return is_tied || (!support.needs_ties && finding.weight >= weight::worth_saying);
  if (experiments_left == 0) return false;
  --experiments_left;
  return support.run(*finding.experiment).value_or(is_tied);
}

// An exception ends a run at any point, which alone changes what is loaded and looked for.
int least_score_for(const sandbox::Outcome& failure) {
  const bool is_python_exception = failure.frames.empty() && contains(failure.err, "Traceback (most recent call last)");
  return is_python_exception ? weight::hint + weight::tie : weight::worth_saying;
}

}  // namespace

Strings explain(const sandbox::Outcome& good, const sandbox::Outcome& bad, const Support& support) {
  if (!good.activity || !bad.activity) return {};
  const Comparison runs{*good.activity, *bad.activity, bad};
  Findings findings;
  for (const auto find : {rebound_symbols, exchanged_libraries, missing_files, refused_files, exchanged_files,
                          added_files, added_libraries, dropped_libraries, reordered_libraries}) {
    Findings found = find(runs);
    // Where many things of one kind differ, as between two releases, only those tied to the failure stand out.
    if (is_crowd(found)) std::erase_if(found, [](const Finding& finding) { return finding.ties <= 0; });
    findings.insert(findings.end(), found.begin(), found.end());
  }
  std::ranges::stable_sort(findings, std::greater(), score_of);

  Strings sentences;
  std::size_t experiments_left = most_experiments;
  std::set<std::string> subjects;
  for (const Finding& finding : findings) {
    const int least = std::max(least_score_for(bad), score_of(findings.front()) / 2);
    if (score_of(finding) < least || sentences.size() == most_sentences) break;
    if (!subjects.insert(finding.subject).second) continue;
    if (is_supported(finding, support, experiments_left)) sentences.push_back(finding.sentence);
  }
  return sentences;
}

}  // namespace reprobox::evidence
