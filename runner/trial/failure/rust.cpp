// Rust's panics, and cargo test.
#include <map>
#include <utility>

#include "runner/trial/failure/pattern.hpp"
#include "runner/trial/failure/readers.hpp"

namespace reprobox::failures {

Found read_rust(Lines lines, std::size_t at) {
  static const Pattern backtrace(R"(^[Ss]tack backtrace:$)");
  static const Pattern panic(R"(^thread '.*?'(?: \(\d+\))? panicked at (.*))");
  static const Pattern place_first(R"(^([^'].*):(\d+:\d+):$)");
  static const Pattern message_first(R"((?s)^'(.*)', (.+?):(\d+:\d+)(?:\n|$))");  // before Rust 1.73
  static const Pattern past_message(R"(^(?:$|note: |stack backtrace:|thread '))");
  static const Pattern stock(R"(^(?:called `|explicit panic|index out of|attempt to|assertion|not |internal error))");
  if (backtrace(lines[at])) return Report{.end = find_line(lines, at + 1, is_unindented)};
  std::string rest;
  if (!panic(lines[at], &rest)) return std::nullopt;
  Report report{.type = "panic", .end = find_line(lines, at + 1, past_message, 8)};
  const std::string below = message_from(lines_between(lines, at + 1, report.end));
  std::string file;
  std::string position;
  if (place_first(rest, &file, &position)) {
    report.message = below;
  } else if (!message_first(rest + "\n" + below, &report.message, &file, &position)) {
    report.message = rest;
  }
  if (!file.empty()) report.add_frame(file, position);
  // The path does not say whose code it is, and a tool's lines move between releases. Only the language's own
  // messages, which are alike everywhere, need a line to tell them apart.
  if (!stock(report.message)) report.site = {};
  report.excerpt = first_filled(lines_between(lines, at, report.end), 6);
  return report;
}

TestReports read_cargo_test(Lines lines) {
  static const Pattern failed(R"(^(?:test )?(\S.*?)(?: - should panic)? (?:\.\.\.|---) FAILED$)");
  static const Pattern title(R"(^---- (.+) stdout ----$)");
  static const Pattern boundary(R"(^(?:---- .+ stdout ----|failures:|successes:)$)");
  static const Pattern panic(R"(^thread '(.+?)'(?: \(\d+\))? panicked at )");
  if (find_line(lines, 0, [](const std::string& line) { return line.starts_with("test result: FAILED"); }) ==
      lines.size()) {
    return {};
  }
  Strings names;
  std::map<std::string, Report> errors;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    std::string name;
    if (failed(lines[at], &name)) {
      names.push_back(name);
    } else if (title(lines[at], &name)) {
      const std::size_t end = find_line(lines, at + 1, boundary);
      errors[name] = main_report_in(lines_between(lines, at + 1, end));
      at = end - 1;
    } else if (panic(lines[at], &name)) {  // with --nocapture, and in a thread named after its test
      errors[name] = *read_rust(lines, at);
    } else if (lines[at] == "failures:") {
      while (line_at(lines, at + 1).starts_with("    ")) names.push_back(trim(lines[++at]));
    }
  }
  TestReports tests;
  for (const std::string& name : names) tests.push_back({name, std::exchange(errors[name], {})});
  return tests;
}

}  // namespace reprobox::failures
