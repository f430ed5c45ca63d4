#include "runner/trial/failure/symptoms.hpp"

#include <algorithm>
#include <boost/crc.hpp>
#include <csignal>

#include "runner/trial/failure/readers.hpp"
#include "runner/trial/failure/wildcards.hpp"
#include "runner/trial/failure/wording.hpp"

namespace reprobox::failures {
namespace {

constexpr std::size_t last_lines_kept = 100;
constexpr std::size_t earlier_alarms_kept = 50;

std::uint32_t checksum(std::string_view text) {
  boost::crc_32_type crc;
  crc.process_bytes(text.data(), text.size());
  return crc.checksum();
}

// A record keeps valid UTF-8 only, and a clue must come back from it as it was.
std::string comparable(std::string_view text) { return printable(abridged(normalised(text))); }

// A killed program loses what it had buffered, so how much ordinary output it leaves is chance. An abort may come
// just after a message on stderr. A shell that reports either exits with 128 and the signal's number.
bool output_is_chance(const Ending& ending, bool on_stderr) {
  if (ending.signal || ending.exit == 128 + SIGABRT) return !on_stderr;
  return ending.exit > 128 && ending.exit <= 128 + SIGSYS;
}

void add_stream(Lines lines, bool on_stderr, Symptoms& symptoms) {
  std::vector<Clue> clues;
  for (const Report& report : read_stream(lines)) {
    for (const std::string& cause : report.causes)
      clues.push_back({.text = comparable(cause), .weight = report.weight});
    clues.push_back(clue_of(report));
  }
  const auto first_diagnostic = std::ranges::find(clues, Weight::diagnostic, &Clue::weight) - clues.begin();
  std::set<std::uint32_t> seen;
  std::vector<Clue> kept;
  for (auto index = std::ssize(clues); index-- > 0;) {
    Clue& clue = clues[index];
    const bool is_new = seen.insert(hash_of(clue)).second;
    if (is_new) symptoms.outlines.insert(outline_hash_of(clue));
    const std::size_t room = last_lines_kept + (clue.weight >= Weight::alarm ? earlier_alarms_kept : 0);
    if (index != first_diagnostic && (!is_new || kept.size() >= room)) continue;
    clue.on_stderr = on_stderr;
    if (clue.weight < Weight::alarm && output_is_chance(symptoms.ending, on_stderr)) clue.weight = Weight::log;
    // A build's files are a package's own, and change with its release.
    if (symptoms.ending.phase == Phase::build) clue.site = {};
    kept.push_back(std::move(clue));
  }
  symptoms.hashes.merge(seen);
  symptoms.lines.insert(symptoms.lines.end(), kept.rbegin(), kept.rend());
}

}  // namespace

Ending ending_of(const sandbox::Outcome& outcome, Phase phase) {
  if (outcome.kind == sandbox::Kind::timeout) return {.phase = phase, .timed_out = true};
  return {.phase = phase, .signal = outcome.signal, .exit = outcome.exit};
}

Symptoms symptoms_of(const sandbox::Outcome& outcome, Phase phase) {
  Symptoms symptoms{.ending = ending_of(outcome, phase)};
  Strings lines = visible_lines(outcome.out);
  const Strings err = visible_lines(outcome.err);
  add_stream(lines, false, symptoms);
  add_stream(err, true, symptoms);
  lines.insert(lines.end(), err.begin(), err.end());
  for (const TestReport& test : read_tests(lines))
    symptoms.hashes.insert(hash_of(symptoms.tests.emplace_back(clue_of(test))));
  return symptoms;
}

bool ends_unannounced(const Ending& ending) {
  return ending.timed_out || (ending.signal ? ending.signal != "SIGABRT" : ending.exit == 0);
}

Clue clue_of(const Report& report) {
  const Site& site = report.site;
  return {.text = comparable(report.gist.empty() ? report.text() : report.gist),
          .weight = report.weight,
          .site = {printable_line(site.file, 200), site.position, printable_line(site.code, 200)}};
}

Clue clue_of(const TestReport& test) {
  Clue clue = clue_of(test.error);
  clue.test = printable(test.name);
  return clue;
}

std::uint32_t hash_of(const Clue& clue) { return checksum(clue.test + "\n" + clue.text); }

std::uint32_t outline_hash_of(const Clue& clue) { return checksum("\t" + outline_of(clue.text, clue.weight)); }

}  // namespace reprobox::failures
