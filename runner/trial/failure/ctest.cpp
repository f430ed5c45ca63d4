// ctest and GoogleTest.
#include <map>
#include <utility>

#include "runner/trial/failure/pattern.hpp"
#include "runner/trial/failure/readers.hpp"

namespace reprobox::failures {

// A test's own output follows its result only under --output-on-failure.
TestReports read_ctest(Lines lines) {
  static const Pattern result(R"(^ *\d+/\d+ Test +#(\d+): )");
  static const Pattern boundary(R"(^(?: *\d+/\d+ Test +#\d+: | +Start +\d+: |\d+% tests passed))");
  static const Pattern entry(R"(^\s+(\d+) - (.+) \(([^()]+)\)(?: .*)?$)");
  std::map<std::string, Lines> outputs;
  TestReports tests;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    std::string number;
    if (result(lines[at], &number)) outputs[number] = lines_between(lines, at + 1, find_line(lines, at + 1, boundary));
    if (lines[at] != "The following tests FAILED:") continue;
    for (std::string name, status; entry(line_at(lines, at + 1), &number, &name, &status); ++at) {
      const Lines output = std::exchange(outputs[number], {});
      const TestReports inner = read_googletest(output);
      Report error = inner.empty() ? main_report_in(output) : inner.front().error;
      error.message = error.text();
      error.type = status;
      error.gist = error.message.empty() ? status + "..." : "";
      tests.push_back({name, std::move(error)});
    }
  }
  return tests;
}

TestReports read_googletest(Lines lines) {
  static const Pattern failed(R"(^\[  FAILED  \] ([^\s,]+).* \(\d+ ms\)$)");
  static const Pattern located(R"(^(?:(\S+):(\d+)|unknown file): Failure$)");
  static const Pattern boundary(R"(^(?:\[[ A-Z=-]{10}\]|(?:\S+:\d+|unknown file): Failure$))");
  TestReports tests;
  Report error;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    std::string name;
    std::string number;
    if (error.excerpt.empty() && located(lines[at], &name, &number)) {
      const std::size_t end = find_line(lines, at + 1, boundary);
      error.message = message_from(lines_between(lines, at + 1, end));
      error.excerpt = first_filled(lines_between(lines, at, end), 6);
      if (!name.empty()) error.add_frame(name, number);
    } else if (failed(lines[at], &name)) {
      tests.push_back({name, std::exchange(error, {})});
    }
  }
  return tests;
}

}  // namespace reprobox::failures
