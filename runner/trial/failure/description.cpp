#include "runner/trial/failure/description.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "runner/trial/failure/failure.hpp"
#include "runner/trial/failure/pattern.hpp"
#include "runner/trial/failure/readers.hpp"
#include "runner/trial/failure/symptoms.hpp"
#include "runner/trial/failure/wording.hpp"

namespace reprobox::failures {
namespace {

constexpr std::size_t widest_line = 300;
constexpr std::size_t longest_message = 2000;
constexpr std::size_t most_excerpt_lines = 12;

// Between words if it can, since redaction would not know half of a secret.
std::string cut_to(std::string text, std::size_t width) {
  if (text.size() <= width) return text;
  if (const std::size_t blank = text.find_last_of(" \n", width); blank != std::string::npos) width = blank;
  while (width > 0 && (text[width] & 0xc0) == 0x80) --width;
  return text.substr(0, width) + "...";
}

std::string on_one_line(std::string_view text) { return cut_to(join(split(text), " "), widest_line); }

std::string ending_words(const Failure& failure) {
  if (failure.timed_out) return "timed out";
  if (failure.signal) return *failure.signal;
  if (!failure.exit) return "did not start";
  return failure.exit == 0 ? "a wrong result, with exit status 0"
                           : fmt::format("exit status {}, with no message", *failure.exit);
}

void take_error(const Report& report, Failure& failure) {
  if (!report.is_line) {
    failure.type = cut_to(report.type, widest_line);
    failure.message = cut_to(report.message, longest_message);
    failure.place = cut_to(report.place, widest_line);
  }
  failure.summary = on_one_line(report.text());
  failure.excerpt = report.excerpt;
  if (report.causes.empty() || contains(report.text(), report.causes.back())) return;
  const std::string& cause = report.causes.back();
  failure.summary += " (from " + on_one_line(cause) + ")";
  if (!contains(join(report.excerpt, "\n"), cause)) failure.excerpt.push_back("Caused by: " + cause);
}

void take_tests(const TestReports& tests, Failure& failure) {
  take_error(tests.front().error, failure);
  const std::string name = on_one_line(tests.front().name);
  failure.summary = failure.summary.empty() ? name + " failed" : name + ": " + failure.summary;
  if (tests.size() > 1) failure.summary += fmt::format(" (and {})", counted(tests.size() - 1, "more test"));
  failure.excerpt.clear();
  for (const auto& [test, error] : tests) {
    if (failure.excerpt.size() + 2 > most_excerpt_lines) break;
    failure.excerpt.push_back("FAILED " + test);
    const Strings shown =
        tests.size() == 1 && !error.excerpt.empty() ? error.excerpt : Strings{on_one_line(error.text())};
    for (const std::string& line : first_filled(shown, most_excerpt_lines)) failure.excerpt.push_back("  " + line);
  }
}

// A line that no reader knew may need its neighbours, and a Python message may go on below its first line.
void add_neighbours(const std::vector<Report>& reports, std::size_t main, Strings& excerpt) {
  const auto continues = [&](std::size_t first, std::size_t other) {
    const bool adjacent =
        reports[first + 1].end > reports[first].end && reports[first + 1].end - reports[first].end <= 2;
    return adjacent && reports[other].is_line && reports[other].weight > Weight::warning;
  };
  for (std::size_t i = main; reports[main].is_line && i > 0 && main - i < 2 && continues(i - 1, i - 1); --i) {
    excerpt.insert(excerpt.begin(), reports[i - 1].excerpt.front());
  }
  for (std::size_t i = main; i + 1 < reports.size() && i - main < 3 && continues(i, i + 1); ++i) {
    excerpt.push_back(reports[i + 1].excerpt.front());
  }
}

void take_reports(std::vector<Report> reports, const Ending& ending, const PassingOutput& passing, Failure& failure) {
  for (Report& report : reports) {
    if (passing.runs > 0 && passing.ever.contains(hash_of(clue_of(report)))) {
      report.weight = report.weight >= Weight::alarm ? Weight::warning : Weight::log;
    }
  }
  const Report* main = main_report(reports);
  if (main == nullptr) return;
  const bool was_cut_off = ending.timed_out || ending.signal;
  if (was_cut_off && (ends_unannounced(ending) || main->weight < Weight::complaint)) {
    // Nothing here is the error, but faulthandler's stack or the last lines show where the program was.
    const Report& last = reports.back();
    failure.place = cut_to(last.place, widest_line);
    failure.excerpt = last.excerpt;
    add_neighbours(reports, reports.size() - 1, failure.excerpt);
    return;
  }
  take_error(*main, failure);
  add_neighbours(reports, main - reports.data(), failure.excerpt);
  if (main->weight == Weight::log) failure.type = failure.message = failure.place = failure.summary = "";
}

// With one run of each there is nothing to learn from, so what mostly varies is taken to vary.
std::string group_key_of(const Failure& failure) {
  static const Pattern varying(
      R"(\b[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}\b|\b[[:xdigit:]]{10,}\b|\b0x[[:xdigit:]]{9,}|)"
      R"(/tmp/(?:tmp|pip-|cc|pytest-)[^\s/']*|\d+:\d\d:\d\d[.,\d]*|\b\d+ ?ms\b)");
  std::string key = normalised(failure.summary);
  varying.replace(key, "*");
  return fmt::format("{} {}", static_cast<int>(failure.phase), key);
}

}  // namespace

Failure description_of(const sandbox::Outcome& outcome, Phase phase, const PassingOutput& passing) {
  const Ending ending = ending_of(outcome, phase);
  Failure failure{.phase = phase, .timed_out = ending.timed_out, .signal = ending.signal, .exit = ending.exit};
  if (outcome.kind == sandbox::Kind::error) {
    failure.summary = outcome.error.empty() ? ending_words(failure) : on_one_line(outcome.error);
    return failure;
  }
  Strings lines = visible_lines(outcome.out);
  const Strings err = visible_lines(outcome.err);
  std::vector<Report> reports = read_stream(lines);
  for (Report& report : read_stream(err)) reports.push_back(std::move(report));
  lines.insert(lines.end(), err.begin(), err.end());
  TestReports tests = read_tests(lines);
  std::erase_if(tests, [&](const TestReport& test) { return passing.ever.contains(hash_of(clue_of(test))); });
  for (const auto& [name, error] : tests)
    failure.tests.push_back({printable(name), error.type, cut_to(error.message, longest_message)});

  if (!tests.empty() && !ending.timed_out && !ending.signal) {
    take_tests(tests, failure);
  } else {
    take_reports(std::move(reports), ending, passing, failure);
  }
  if (failure.summary.empty() || (ending.exit == 0 && tests.empty())) failure.summary = ending_words(failure);
  failure.excerpt = first_filled(failure.excerpt, most_excerpt_lines);
  for (std::string& line : failure.excerpt) line = cut_to(std::move(line), widest_line);
  return failure;
}

}  // namespace reprobox::failures

namespace reprobox {

Failure read_failure(const sandbox::Outcome& outcome, Phase phase) {
  return failures::description_of(outcome, phase, {});
}

std::vector<FailureGroup> group_failures(const std::vector<Failure>& all) {
  std::vector<FailureGroup> groups;
  std::map<std::string, std::size_t> index_of;
  for (const Failure& failure : all) {
    const auto [entry, is_new] = index_of.emplace(failures::group_key_of(failure), groups.size());
    if (is_new) groups.push_back({failure.summary});
    ++groups[entry->second].trials;
  }
  std::stable_sort(groups.begin(), groups.end(),
                   [](const FailureGroup& a, const FailureGroup& b) { return a.trials > b.trials; });
  return groups;
}

}  // namespace reprobox
