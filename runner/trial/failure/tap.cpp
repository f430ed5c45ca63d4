// The Test Anything Protocol, as Perl, prove, node --test, tape and bats write it.
#include <map>
#include <set>
#include <utility>

#include "runner/trial/failure/pattern.hpp"
#include "runner/trial/failure/readers.hpp"

namespace reprobox::failures {
namespace {

bool is_tap_comment(std::string_view line) { return line.substr(indent_of(line)).starts_with('#'); }

// The block is YAML, but a log may cut it anywhere, and only a few keys at its top level matter.
Report tap_block_error(Lines block) {
  static const Pattern member(R"(^(\w+): *(?:[|>][-+]?|'(.*)'|(.*))$)");
  static const Pattern location(R"((?:^|\()([^()]+):(\d+):\d+\)?$)");
  const Strings lines = dedented(block);
  std::map<std::string, std::string> values;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    std::string key;
    std::string quoted;
    std::string plain;
    if (!member(lines[at], &key, &quoted, &plain)) continue;
    const std::size_t end =
        find_line(lines, at + 1, [](const std::string& line) { return is_filled(line) && is_unindented(line); });
    values[key] = trim(quoted + plain + "\n" + message_from(lines_between(lines, at + 1, end)));
  }
  Report report{.type = values["name"], .message = values["error"] + values["message"]};
  if (report.message.empty() && values.contains("expected")) {
    report.message = "expected " + values["expected"] + ", got " + values["actual"] + values["got"];
  }
  if (std::string file, number; location(values["location"] + values["at"], &file, &number))
    report.add_frame(file, number);
  report.site = {};  // it may be where the test starts, which its name already says
  return report;
}

Report tap_comment_error(Lines comments) {
  static const Pattern located(R"(^(?:Failed test )?(?:at|\(in test file) (\S+?),? line (\d+)[.)]$)");
  Report report;
  Strings words;
  for (const std::string& line : comments) {
    const std::string comment = trim(line.substr(indent_of(line) + 1));
    if (std::string file, number; located(comment, &file, &number)) {
      report.add_frame(file, number);
    } else if (!comment.starts_with("Failed test")) {
      words.push_back(comment);
    }
  }
  report.message = message_from(words);
  report.excerpt = first_filled(comments, 6);
  return report;
}

std::size_t end_of_tap_comments(Lines lines, std::size_t begin) {
  static const Pattern next_topic(R"(^ *# +(?:Failed (?:\(TODO\) )?test|Looks like|Subtest|tests \d))");
  return find_line(lines, begin, [&](const std::string& line) { return !is_tap_comment(line) || next_topic(line); });
}

// Test::More explains a failure on stderr, which is all that prove lets through.
TestReports perl_tests(Lines lines) {
  static const Pattern failed(R"(^ *# +Failed test(?: '(.*)'| (at .*)\.)$)");
  TestReports tests;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    if (std::string name, place; failed(lines[at], &name, &place)) {
      tests.push_back({name.empty() ? "test " + place : name,
                       tap_comment_error(lines_between(lines, at, end_of_tap_comments(lines, at + 1)))});
    }
  }
  return tests;
}

}  // namespace

TestReports read_tap(Lines lines) {
  static const Pattern failed(R"(^ *not ok(?: (\d+))?(?: -)?(?: (.*?))??(?: # .*| in \d+m?s(?:ec)?)?$)");
  static const Pattern excused(R"((?i) # (?:todo|skip))");
  static const Pattern block_end(R"(^ *(?:\.\.\.$|(?:not )?ok \d))");
  TestReports tests = perl_tests(lines);
  if (!tests.empty()) return tests;
  std::size_t last_indent = 0;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    std::string number;
    std::string name;
    if (!failed(lines[at], &number, &name) || excused(lines[at])) continue;
    // A suite fails after its subtests, which are indented.
    if (const std::size_t indent = indent_of(lines[at]); indent < std::exchange(last_indent, indent)) continue;
    const bool has_block = trim(line_at(lines, at + 1)) == "---";
    const std::size_t end = has_block ? find_line(lines, at + 2, block_end) : end_of_tap_comments(lines, at + 1);
    tests.push_back({name.empty() ? trim("test " + number) : name,
                     has_block ? tap_block_error(lines_between(lines, at + 2, end))
                               : tap_comment_error(lines_between(lines, at + 1, end))});
    at = end - 1;
  }
  return tests;
}

}  // namespace reprobox::failures
