// A failing side prints its error amid chatter, which other deltas switch on and off. So a run need not have all of
// the evidence, only its key lines. It still is another failure if it has put something else in the place of the
// evidence that it lacks, or has gone on past the key lines to a graver line of its own.
#include "runner/trial/failure/comparison.hpp"

#include <algorithm>
#include <functional>

#include "runner/trial/failure/wildcards.hpp"
#include "runner/trial/failure/wording.hpp"

namespace reprobox::failures {
namespace {

using ClueTest = std::function<bool(const Clue&)>;

const Clue* last_clue(const std::vector<Clue>& clues, const ClueTest& test) {
  const auto found = std::find_if(clues.rbegin(), clues.rend(), test);
  return found == clues.rend() ? nullptr : &*found;
}

// A passing run printed the like of it with another value, as with a setting that a program echoes.
bool reports_a_value(const FailureEvidence& evidence, const Clue& clue) {
  return clue.weight <= Weight::complaint && evidence.passing.ever.contains(outline_hash_of(clue));
}

bool is_specific(const Clue& clue) {
  return clue.weight > Weight::alarm || (clue.weight == Weight::alarm && !is_vague(clue.text));
}

Clues read_errors_among(const std::vector<Clue>& lines) {
  Clues keys;
  const auto first = std::ranges::find_if(
      lines, [](const Clue& clue) { return is_evidence(clue) && clue.weight == Weight::diagnostic; });
  if (first != lines.end()) keys.push_back(&*first);
  if (const Clue* last =
          last_clue(lines, [](const Clue& clue) { return is_evidence(clue) && clue.weight == Weight::error; })) {
    keys.push_back(last);
  }
  return keys;
}

// The last alarm that gives a reason, and the vague ones after it. If all are vague, the line before them has the
// reason.
Clues alarms_among(const FailureEvidence& evidence) {
  Clues keys;
  for (const Clue& clue : evidence.lines) {
    if (!is_evidence(clue) || clue.weight != Weight::alarm) continue;
    if (is_specific(clue)) keys.clear();
    keys.push_back(&clue);
  }
  if (keys.empty() || is_specific(*keys.front())) return keys;
  const Clue* first = keys.front();
  const Clue* reason = last_clue(evidence.lines, [&](const Clue& clue) {
    const bool is_adjacent = &clue + 1 == first && clue.on_stderr == first->on_stderr;
    return &clue < first && is_evidence(clue) && clue.weight >= Weight::plain &&
           (is_adjacent || !reports_a_value(evidence, clue));
  });
  if (reason != nullptr) keys.push_back(reason);
  return keys;
}

bool same_site(const Clue& known, const Clue& seen, Sources sources) {
  const Site& ours = known.site;
  const Site& theirs = seen.site;
  const bool has_message = contains(known.text, " ");
  if (sources == Sources::edited && has_message) return true;
  if (!ours.code.empty() && !theirs.code.empty() && ours.code != theirs.code) return false;
  if (sources == Sources::edited || ours.position.empty() || theirs.position.empty()) return true;
  // A script may run from a file with a temporary name, so only the position counts.
  return ours.position == theirs.position;
}

// Test runners leave out the end or the middle of a long message, unless they are asked for more.
bool fits_when_shortened(const std::string& one, const std::string& other) {
  if (one.empty()) return true;
  const std::size_t gap = one.find("...");
  if (gap == std::string::npos || other.compare(0, gap, one, 0, gap) != 0) return false;
  return one.ends_with("...") || other.compare(gap, 3, "...") != 0;
}

class LineComparer {
 public:
  LineComparer(const FailureEvidence& evidence, const Symptoms& run, Sources sources)
      : evidence_(evidence), run_(run), sources_(sources), keys_(key_lines(evidence)) {
    for (const Clue& known : evidence.lines) {
      if (is_evidence(known) && !is_printed(known)) result_.missing.push_back(&known);
    }
    for (const Clue& seen : run.lines) {
      if (!evidence.passing.ever.contains(hash_of(seen)) && !is_known(seen)) result_.novel.push_back(&seen);
    }
  }

  LineComparison result() {
    const bool has_keys = std::ranges::all_of(keys_, [&](const Clue* key) { return is_printed(*key); });
    result_.same = keys_.empty() ? is_as_silent() : has_keys && !replaces_evidence() && !goes_on_to_fail();
    return result_;
  }

 private:
  const Clue* instance_of(const Clue& known) const {
    return last_clue(run_.lines, [&](const Clue& seen) { return is_instance(known, seen, sources_); });
  }

  bool is_printed(const Clue& known) const {
    return (known.site == Site() && run_.hashes.contains(hash_of(known))) || instance_of(known) != nullptr;
  }

  bool is_known(const Clue& seen) const {
    return evidence_.failing_output.contains(hash_of(seen)) ||
           std::ranges::any_of(evidence_.lines, [&](const Clue& known) { return fits(known.text, seen.text); });
  }

  const Clue& main_key() const { return **std::ranges::max_element(keys_, {}, &Clue::weight); }

  // Whether a line could be part of the error. `key` is the main key line among the same run's lines.
  bool could_be_the_error(const Clue& clue, const Clue* key) const {
    const Weight weight = main_key().weight;
    if (clue.weight < std::min(weight, Weight::plain)) return false;
    // Which errors a compiler gives after its first depends on its flags and on -j.
    if (weight == Weight::diagnostic) return false;
    const bool follows = key != nullptr && &clue > key && clue.on_stderr == key->on_stderr;
    if (weight == Weight::error) return clue.weight >= Weight::alarm || (follows && !reports_a_value(evidence_, clue));
    return !reports_a_value(evidence_, clue) || (follows && !is_specific(main_key()));
  }

  bool replaces_evidence() const {
    const auto any_could = [&](const Clues& clues, const Clue* key) {
      return std::ranges::any_of(clues, [&](const Clue* clue) { return could_be_the_error(*clue, key); });
    };
    return any_could(result_.missing, &main_key()) && any_could(result_.novel, instance_of(main_key()));
  }

  bool goes_on_to_fail() const {
    const Weight weight = main_key().weight;
    const Clue* key = instance_of(main_key());
    return weight != Weight::diagnostic && std::ranges::any_of(result_.novel, [&](const Clue* clue) {
             const Weight grave = weight == Weight::alarm ? Weight::complaint : Weight::alarm;
             if (clue->weight >= grave && !is_specific(main_key())) return true;
             const bool follows = key == nullptr || clue > key;
             return follows && (weight >= Weight::alarm ? is_specific(*clue)
                                                        : clue->weight >= weight && !reports_a_value(evidence_, *clue));
           });
  }

  // With no message to go by, the lines that every passing run prints show how far each run came.
  bool is_as_silent() const {
    const auto is_progress = [&](const Clue& clue) {
      return clue.steady && clue.weight >= Weight::plain && evidence_.passing.always.contains(hash_of(clue));
    };
    const Clue* reached = last_clue(evidence_.lines, is_progress);
    if (reached != nullptr && !is_printed(*reached)) return false;
    if (last_clue(run_.lines, [&](const Clue& seen) { return is_progress(seen) && !is_known(seen); }) != nullptr)
      return false;
    const auto is_own = [&](const Clue* clue) { return !reports_a_value(evidence_, *clue); };
    const bool lacks_a_log_line = !evidence_.ending.signal && std::ranges::any_of(result_.missing, is_own);
    return std::ranges::none_of(result_.novel, [&](const Clue* clue) {
      return clue->weight > Weight::plain || (is_own(clue) && (clue->weight > Weight::log || lacks_a_log_line));
    });
  }

  const FailureEvidence& evidence_;
  const Symptoms& run_;
  Sources sources_;
  Clues keys_;
  LineComparison result_;
};

}  // namespace

Clues key_lines(const FailureEvidence& evidence) {
  const auto last_evidence = [&](Weight least, bool only_stderr = false) {
    return last_clue(evidence.lines, [&](const Clue& clue) {
      return is_evidence(clue) && clue.weight >= least && (clue.on_stderr || !only_stderr);
    });
  };
  Clues keys = read_errors_among(evidence.lines);
  if (!keys.empty()) return keys;
  keys = alarms_among(evidence);
  for (const Weight least : {Weight::complaint, Weight::plain, Weight::warning}) {
    if (const Clue* last = last_evidence(least); keys.empty() && last != nullptr) keys.push_back(last);
  }
  // Errors belong on stderr, so alarming words on stdout do not outweigh what was said there.
  if (std::ranges::none_of(keys, &Clue::on_stderr)) {
    if (const Clue* last = last_evidence(Weight::plain, true)) keys.push_back(last);
  }
  // An error that a passing run printed too may be one that only a strict mode makes fatal.
  if (const Clue* last =
          last_clue(evidence.lines, [](const Clue& clue) { return clue.steady && clue.weight >= Weight::alarm; });
      keys.empty() && last != nullptr && !evidence.ending.signal) {
    keys.push_back(last);
  }
  std::ranges::sort(keys);
  return keys;
}

bool is_instance(const Clue& known, const Clue& seen, Sources sources) {
  if (known.test != seen.test) return false;
  const bool same_words = fits(known.text, seen.text) ||
                          (!known.test.empty() &&
                           (fits_when_shortened(known.text, seen.text) || fits_when_shortened(seen.text, known.text)));
  return same_words && same_site(known, seen, sources);
}

LineComparison compare_lines(const FailureEvidence& evidence, const Symptoms& run, Sources sources) {
  return LineComparer(evidence, run, sources).result();
}

}  // namespace reprobox::failures
