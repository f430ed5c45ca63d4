// Node's errors, Jest and node --test.
#include "runner/trial/failure/pattern.hpp"
#include "runner/trial/failure/readers.hpp"
#include "runner/trial/failure/wording.hpp"

namespace reprobox::failures {
namespace {

const Pattern& node_frame() {
  static const Pattern frame(R"(^ {4,}at \S)");
  return frame;
}

void add_node_frames(Lines lines, Report& report) {
  static const Pattern located(R"(^ +at (?:.* \(|async )?(?:file://)?([^(]+):(\d+:\d+)\)?(?: \{)?$)");
  for (const std::string& line : lines) {
    std::string file;
    std::string position;
    if (!report.site.file.empty() || !located(line, &file, &position)) continue;
    const bool had_place = !report.place.empty();
    report.add_frame(file, position);
    if (had_place ? !report.site.file.empty() : !report.place.empty()) report.excerpt.push_back(line);
  }
}

// A message, perhaps some quoted source, and a stack.
Report node_error(Lines lines) {
  static const Pattern past_message(R"(^(?: +at \S| *>? *\d+ \||Require stack:))");
  static const Pattern named(R"((?s)^(?:Uncaught )?([A-Z][\w$.]*)(?: \[\w+\])?: (.*))");
  const Lines words = lines_between(lines, 0, find_line(lines, 0, past_message));
  Report report{.excerpt = dedented(first_filled(words, 5))};
  if (!named(message_from(words), &report.type, &report.message)) report.set_text(message_from(words));
  add_node_frames(lines, report);
  return report;
}

}  // namespace

Found read_node(Lines lines, std::size_t at) {
  static const Pattern origin(R"(^(?:file://)?(\S.*):(\d+)$)");
  static const Pattern caret(R"(^\s*\^+$)");
  static const Pattern title(R"(^(?:\S.{0,80} )?[\w$.]*(?:Error|Exception)(?: \[\w+\])?(?::|$))");
  static const Pattern stop(R"(^(?: +at \S|Node\.js v|\(Use `node |(?:Uncaught )?[\w$.]*Error(?: \[\w+\])?: ))");
  static const Pattern cause(R"(^ +(?:\[cause\]: |cause: )?([\w$.]*Error(?: \[\w+\])?: .*))");
  // An uncaught error comes after the line of source that threw it.
  std::string file;
  std::string number;
  const bool uncaught = caret(line_at(lines, at + 2)) && origin(lines[at], &file, &number);
  if (!uncaught && !title(lines[at])) return std::nullopt;
  const std::size_t begin = uncaught ? find_line(lines, at + 3, is_filled, 2) : at;
  const std::size_t stack = find_line(lines, begin + 1, stop, 40);
  const bool has_stack = node_frame()(line_at(lines, stack));
  if (!has_stack && !uncaught) return std::nullopt;
  const std::size_t end = has_stack ? find_line(lines, stack, is_unindented) : stack;
  Report report = node_error(lines_between(lines, begin, end));
  if (uncaught && report.site.file.empty()) {
    report.add_frame(file, number);
    if (!report.site.file.empty())
      report.excerpt.insert(report.excerpt.begin(), {lines[at], lines[at + 1], lines[at + 2]});
  }
  for (const std::string& line : lines_between(lines, stack, end)) {
    if (std::string words; cause(line, &words)) report.causes.push_back(words);
  }
  if (!uncaught && weight_of(lines[at]) <= Weight::warning) report.weight = Weight::log;
  report.end = end;
  return report;
}

TestReports read_jest(Lines lines) {
  static const Pattern suite(R"(^ ?FAIL +(?:\./)?(.+?)(?: \([\d.]+ m?s.*\))?$)");
  static const Pattern title(R"(^  ● (.+))");
  static const Pattern boundary(R"(^(?:\S|  ● | (?:FAIL|PASS) ))");
  TestReports tests;
  std::string file;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    std::string name;
    if (suite(lines[at], &file) || file.empty() || !title(lines[at], &name) || name == "Console") continue;
    const std::size_t end = find_line(lines, at + 1, boundary);
    const std::string shown_file = file.substr(0, 300);
    tests.push_back({name == "Test suite failed to run" ? shown_file : shown_file + " › " + name,
                     node_error(lines_between(lines, at + 1, end))});
    at = end - 1;
  }
  return tests;
}

TestReports read_node_test(Lines lines) {
  static const Pattern title(R"(^✖ (.+) \([\d.]+ms\)$)");
  const auto starts_entry = [](const std::string& line) { return is_filled(line) && is_unindented(line); };
  TestReports tests;
  const std::size_t list = find_line(lines, 0, [](const std::string& line) { return line == "✖ failing tests:"; });
  for (std::size_t at = list; at < lines.size(); ++at) {
    if (std::string name; title(lines[at], &name)) {
      tests.push_back({name, node_error(lines_between(lines, at + 1, find_line(lines, at + 1, starts_entry)))});
    }
  }
  return tests;
}

}  // namespace reprobox::failures
