#include "runner/trial/failure/readers.hpp"

#include <array>
#include <set>

#include "runner/trial/failure/pattern.hpp"
#include "runner/trial/failure/wording.hpp"

namespace reprobox::failures {
namespace {

// The first that knows a line takes it, so the looser forms come last.
constexpr std::array error_readers = {read_python,       read_python_fatal_error,
                                      read_python_usage, read_pytest_conftest,
                                      read_java,         read_node,
                                      read_rust,         read_go,
                                      read_ruby,         read_r,
                                      read_php,          read_sanitizer,
                                      read_abort,        read_loader,
                                      read_compiler,     read_perl,
                                      read_shell};

constexpr std::array test_readers = {read_junit,      read_ctest,    read_pytest,     read_unittest,
                                     read_googletest, read_go_test,  read_cargo_test, read_jest,
                                     read_node_test,  read_minitest, read_rspec,      read_tap};

Report read_at(Lines lines, std::size_t at) {
  if (lines[at].empty()) return {};
  for (const auto reader : error_readers) {
    if (Found found = reader(lines, at)) return std::move(*found);
  }
  if (says_nothing(lines[at])) return {};
  return {.message = trim(lines[at]), .excerpt = {lines[at]}, .weight = weight_of(lines[at]), .is_line = true};
}

int rank_of(const Report& report) {
  // These only say that another program failed, which has said why.
  static const Pattern relayed(R"((?:CalledProcess|Compile|Link|Exec)Error$)");
  if (report.weight == Weight::error && relayed(report.type)) return 2 * static_cast<int>(Weight::alarm) + 1;
  if (report.weight == Weight::alarm && is_vague(report.text())) return 2 * static_cast<int>(Weight::plain) + 1;
  return 2 * static_cast<int>(report.weight);
}

}  // namespace

std::vector<Report> read_stream(Lines lines) {
  std::vector<Report> reports;
  for (std::size_t at = 0; at < lines.size();) {
    Report report = read_at(lines, at);
    at = report.end = std::max(report.end, at + 1);
    if (!report.text().empty()) reports.push_back(std::move(report));
  }
  return reports;
}

TestReports read_tests(Lines lines) {
  TestReports tests;
  if (lines.empty()) return tests;
  std::set<std::string> names;
  for (const auto reader : test_readers) {
    for (TestReport& test : reader(lines)) {
      if (names.insert(test.name).second) tests.push_back(std::move(test));
    }
    // These two quote the output of other runners, which they may not do on every run.
    if (!tests.empty() && (reader == read_junit || reader == read_ctest)) break;
  }
  return tests;
}

const Report* main_report(const std::vector<Report>& reports) {
  const Report* best = nullptr;
  int best_rank = -1;
  for (const Report& report : reports) {
    const int rank = rank_of(report);
    if (rank < best_rank || (rank == best_rank && report.weight == Weight::diagnostic)) continue;
    best = &report;
    best_rank = rank;
  }
  return best;
}

Report main_report_in(Lines lines) {
  const std::vector<Report> reports = read_stream(lines);
  const Report* best = main_report(reports);
  return best != nullptr && best->weight > Weight::log ? *best : Report();
}

}  // namespace reprobox::failures
