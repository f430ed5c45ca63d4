// Go's panics, and go test.
#include <map>
#include <set>
#include <utility>

#include "runner/trial/failure/pattern.hpp"
#include "runner/trial/failure/readers.hpp"

namespace reprobox::failures {

Found read_go(Lines lines, std::size_t at) {
  static const Pattern panic(R"(^(panic|fatal error): (.*?)(?: \[recovered.*\])?$)");
  static const Pattern dump(R"(^(?:$|\t|goroutine \d|\[signal |runtime stack:|exit status \d))");
  static const Pattern frame(R"(^\t(.+\.go):(\d+))");
  Report report{.excerpt = {lines[at]}};
  if (!panic(lines[at], &report.type, &report.message)) return std::nullopt;
  for (report.end = at + 1; report.end < lines.size(); ++report.end) {
    const std::string& line = lines[report.end];
    if (!dump(line) && !line_at(lines, report.end + 1).starts_with('\t')) break;
    if (std::string file, number; frame(line, &file, &number)) {
      const bool had_place = !report.place.empty();
      report.add_frame(file, number);
      if (!had_place && !report.place.empty())
        report.excerpt.insert(report.excerpt.end(), {lines[report.end - 1], line});
    }
  }
  // As with Rust, only the runtime's own messages need a line to tell them apart.
  if (!report.message.starts_with("runtime error")) report.site = {};
  return report;
}

// A test's messages follow its "--- FAIL" line, or with -v its "=== RUN" line. The last is taken, since t.Log writes
// in the same form and t.Fatal ends the test.
TestReports read_go_test(Lines lines) {
  static const Pattern mark(R"(^ *(--- FAIL:|--- PASS:|--- SKIP:|=== RUN|=== CONT|=== NAME) +(\S+)(?: \([\d.]+s\))?$)");
  static const Pattern said(R"(^ +(\S+\.go):(\d+):(?: (.*))?$)");
  static const Pattern trace(R"(^\s*(?:Error Trace:|Test:|/\S+\.go:\d+$))");  // testify's
  Strings names;
  std::set<std::string> parents;
  std::map<std::string, Report> errors;
  std::string name;
  Report* current = nullptr;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    std::string words;
    std::string file;
    std::string number;
    if (mark(lines[at], &words, &name)) {
      current = &errors[name];
      if (words != "--- FAIL:") continue;
      names.push_back(name);
      if (contains(name, "/")) parents.insert(name.substr(0, name.rfind('/')));
    } else if (current != nullptr && said(lines[at], &file, &number, &words)) {
      Strings message = {words};
      const std::size_t first = at;
      for (const std::size_t indent = indent_of(lines[at]);
           indent_of(line_at(lines, at + 1)) > indent && !mark(lines[at + 1]);) {
        if (!trace(lines[++at])) message.push_back(lines[at]);
      }
      *current = {.message = message_from(message),
                  .excerpt = dedented(first_filled(lines_between(lines, first, at + 1), 6))};
      current->add_frame(file, number);
    } else if (current != nullptr && lines[at].starts_with("panic: ")) {
      *current = read_go(lines, at).value_or(Report());
      at = std::max(current->end, at + 1) - 1;
    }
  }
  TestReports tests;
  for (const std::string& failed : names) {
    if (!parents.contains(failed)) tests.push_back({failed, std::exchange(errors[failed], {})});
  }
  return tests;
}

}  // namespace reprobox::failures
