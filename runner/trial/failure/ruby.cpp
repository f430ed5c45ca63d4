// Ruby's exceptions, Minitest and RSpec.
#include "runner/trial/failure/pattern.hpp"
#include "runner/trial/failure/readers.hpp"

namespace reprobox::failures {
namespace {

const Pattern& ruby_frame() {
  static const Pattern frame(R"(^\s+(?:from |# |\d+: from )?(\S.*?):(\d+)(?::in [`'].*)?$)");
  return frame;
}

void add_ruby_frames(Lines lines, Report& report) {
  for (const std::string& line : lines) {
    if (std::string file, number; ruby_frame()(line, &file, &number)) report.add_frame(file, number);
  }
}

// The class closes the message's first line, and the rest of the message comes before the frames.
Found one_ruby_exception(Lines lines, std::size_t at) {
  static const Pattern title(R"(^(\S.*?):(\d+):in [`'].*?': (.*) \(([A-Z][\w:]*)\)$)");
  static const Pattern from(R"(^\t+(?:from | \.\.\. \d+ levels))");
  Report report;
  std::string file;
  std::string number;
  if (!title(line_at(lines, at), &file, &number, &report.message, &report.type)) return std::nullopt;
  report.add_frame(file, number);
  std::size_t stack = find_line(lines, at + 1, from, 6);
  if (!from(line_at(lines, stack))) stack = at + 1;
  report.end = find_line(lines, stack, [&](const std::string& line) { return !from(line); });
  add_ruby_frames(lines_between(lines, stack, report.end), report);
  report.excerpt = first_filled(lines_between(lines, at, report.end), 3);
  return report;
}

Report ruby_test_error(Lines lines) {
  const Lines words = lines_between(lines, 0, find_line(lines, 0, [](const std::string& line) {
                                      return contains(line, ".rb:") && ruby_frame()(line);
                                    }));
  Report report{.excerpt = dedented(first_filled(words, 6))};
  report.set_text(message_from(words));
  add_ruby_frames(lines_between(lines, words.size(), lines.size()), report);
  return report;
}

}  // namespace

Found read_ruby(Lines lines, std::size_t at) {
  Found report = one_ruby_exception(lines, at);
  while (report) {
    const Found cause = one_ruby_exception(lines, report->end);
    if (!cause) break;
    report->causes.push_back(cause->text());
    report->end = cause->end;
  }
  return report;
}

TestReports read_minitest(Lines lines) {
  static const Pattern opening(R"(^(?: +\d+\) )?(?:Failure|Error):$)");
  static const Pattern title(R"(^(\S.*#.+?)(?: \[(.+):(\d+)\])?:$)");
  static const Pattern boundary(R"(^(?:(?: +\d+\) )?(?:Failure|Error|Skipped):$|\d+ runs, |bin/rails test ))");
  TestReports tests;
  for (std::size_t at = 1; at < lines.size(); ++at) {
    std::string name;
    std::string file;
    std::string number;
    if (!opening(lines[at - 1]) || !title(lines[at], &name, &file, &number)) continue;
    const std::size_t end = find_line(lines, at + 1, boundary);
    tests.push_back({name, ruby_test_error(lines_between(lines, at + 1, end))});
    if (!file.empty()) tests.back().error.add_frame(file, number);
    at = end;
  }
  return tests;
}

TestReports read_rspec(Lines lines) {
  static const Pattern title(R"(^  \d+\) (.+))");
  static const Pattern boundary(R"(^(?:\S|  \d+\) ))");
  TestReports tests;
  const std::size_t list = find_line(lines, 0, [](const std::string& line) { return line == "Failures:"; });
  for (std::size_t at = list; at < lines.size(); ++at) {
    std::string name;
    if (!title(lines[at], &name) || !contains(line_at(lines, at + 1), "Failure/Error:")) continue;
    const std::size_t end = find_line(lines, at + 1, boundary);
    tests.push_back({name, ruby_test_error(lines_between(lines, at + 2, end))});
    at = end - 1;
  }
  return tests;
}

}  // namespace reprobox::failures
