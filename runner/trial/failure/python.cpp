// Python's tracebacks and fatal errors, and unittest.
#include "runner/trial/failure/pattern.hpp"
#include "runner/trial/failure/readers.hpp"
#include "runner/trial/failure/wording.hpp"

namespace reprobox::failures {
namespace {

constexpr std::string_view traceback_title = "Traceback (most recent call last):";

const Pattern& python_frame() {
  static const Pattern frame(R"re(^ +File "(.*)", line (\d+))re");
  return frame;
}

const Pattern& python_exception() {
  static const Pattern exception(R"(^([A-Za-z_][\w.<>]*)(?:: ?(.*))?$)");
  return exception;
}

// The excerpt gets the innermost frame and, above it, the user's own that led there.
void add_python_frames(Lines frames, Report& report) {
  for (std::size_t i = frames.size(); i-- > 0 && report.site.file.empty();) {
    std::string file;
    std::string number;
    if (!python_frame()(frames[i], &file, &number)) continue;
    const std::string code(indent_of(line_at(frames, i + 1)) > indent_of(frames[i]) ? frames[i + 1] : "");
    const bool had_place = !report.place.empty();
    report.add_frame(file, number, code);
    if (had_place ? report.site.file.empty() : report.place.empty()) continue;
    if (!code.empty()) report.excerpt.insert(report.excerpt.begin(), code);
    report.excerpt.insert(report.excerpt.begin(), frames[i]);
  }
}

// A bare assert has only its code to go by, and that of its caller if it is in a helper. Code given with -c is left
// out, since only some releases show it.
std::string innermost_code(Lines frames) {
  Strings code;
  for (std::size_t i = 1; i < frames.size(); ++i) {
    std::string file;
    if (python_frame()(frames[i - 1], &file) && !file.starts_with('<') && !python_frame()(frames[i]))
      code.push_back(trim(frames[i]));
  }
  if (code.size() > 2) code.erase(code.begin(), code.end() - 2);
  return code.empty() ? "" : ": " + join(code, " > ");
}

Report one_traceback(Lines lines, std::size_t first_frame) {
  const std::size_t last = find_line(lines, first_frame, is_unindented);
  Report report{.end = last};
  if (!python_exception()(line_at(lines, last), &report.type, &report.message)) return report;
  add_python_frames(lines_between(lines, first_frame, last), report);
  report.excerpt.push_back(lines[last]);
  report.end = last + 1;
  if (lines[last].ends_with(':') && report.message.empty()) {
    const std::size_t next = find_line(lines, last + 1, is_filled, 3);
    if (!says_nothing(line_at(lines, next))) {
      report.message = trim(lines[next]);
      report.excerpt.push_back(lines[next]);
      report.end = next + 1;
    }
  }
  if (report.message.empty()) report.gist = report.type + innermost_code(lines_between(lines, first_frame, last));
  return report;
}

Report exception_group(Lines lines, std::size_t at) {
  static const Pattern margin(R"(^ +[|+] ?)");
  Strings inner;
  for (std::size_t i = at + 1; margin(line_at(lines, i)); ++i) margin.replace(inner.emplace_back(lines[i]), "");
  Report report = one_traceback(inner, 0);
  for (const std::string& line : lines_between(inner, report.end, inner.size())) {
    if (!python_exception()(line)) continue;
    report.causes.push_back(line);
    report.excerpt.push_back("  " + line);
  }
  report.end = at + 1 + inner.size();
  return report;
}

// An exception that ends the program has come through its top level. One that was caught and logged mostly has not.
bool was_survived(std::string_view before, std::string_view outermost_frame) {
  static const Pattern top_level(R"(, in (?:<module>|_run_module_as_main)$)");
  if (before.starts_with("Exception ignored") || before.starts_with("Error in atexit")) return true;
  return !before.empty() && weight_of(before) <= Weight::warning && !top_level(outermost_frame);
}

}  // namespace

Found read_python(Lines lines, std::size_t at) {
  static const Pattern link(R"(^(?:The above exception was the direct cause|During handling of the above exception))");
  if (lines[at].ends_with("+ Exception Group " + std::string(traceback_title))) return exception_group(lines, at);
  const bool has_title = lines[at].ends_with(traceback_title);
  if (!has_title && !python_frame()(lines[at])) return std::nullopt;
  std::size_t first_frame = has_title ? at + 1 : at;
  Report report = one_traceback(lines, first_frame);
  Strings causes;
  while (link(line_at(lines, report.end + 1)) && line_at(lines, report.end + 3) == traceback_title) {
    causes.push_back(report.text());
    first_frame = report.end + 4;
    report = one_traceback(lines, first_frame);
  }
  report.causes.assign(causes.rbegin(), causes.rend());
  if (has_title && was_survived(line_at(lines, at - 1), line_at(lines, first_frame))) report.weight = Weight::log;
  return report;
}

// argparse wraps its usage to the terminal's width, and the error comes after it.
Found read_python_usage(Lines lines, std::size_t at) {
  if (!lines[at].starts_with("usage: ")) return std::nullopt;
  const std::size_t end = find_line(lines, at + 1, is_unindented);
  return contains(line_at(lines, end), ": error: ") ? Found(Report{.end = end}) : std::nullopt;
}

Found read_python_fatal_error(Lines lines, std::size_t at) {
  static const Pattern fatal(R"(^(Fatal Python error): (.*))");
  static const Pattern signal(
      R"(^(?:Segmentation fault|Aborted|Bus error|Illegal instruction|Floating.point exception)$)");
  static const Pattern dump(R"(^(?:$|  |(?:Current thread|Thread) |Stack \(|Python runtime state|Extension modules))");
  Report report{.excerpt = {lines[at]}};
  if (!fatal(lines[at], &report.type, &report.message)) return std::nullopt;
  // faulthandler only describes a crash that happens without it too.
  if (signal(report.message)) report.weight = Weight::log;
  for (report.end = at + 1; report.end < lines.size(); ++report.end) {
    const std::string& line = lines[report.end];
    if (lines[report.end - 1].starts_with("Python runtime state") && python_exception()(line)) {
      report.causes.push_back(line);
    } else if (!dump(line)) {
      break;
    } else if (std::string file, number; report.excerpt.size() < 4 && python_frame()(line, &file, &number)) {
      report.add_frame(file, number);
      report.excerpt.push_back(line);
    }
  }
  return report;
}

TestReports read_unittest(Lines lines) {
  static const Pattern title(R"(^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S+)(?: \((\S+)\))?(.*))");
  static const Pattern rule(R"(^(?:={70}$|Ran \d+ tests? in ))");
  TestReports tests;
  for (std::size_t at = 1; at < lines.size(); ++at) {
    std::string method;
    std::string name;
    std::string parameters;
    if (!rule(lines[at - 1]) || !title(lines[at], &method, &name, &parameters)) continue;
    // Before Python 3.11 the brackets hold only the class.
    if (!name.ends_with("." + method)) name += (name.empty() ? "" : ".") + method;
    const std::size_t end = find_line(lines, at + 1, rule);
    tests.push_back({name + parameters, main_report_in(lines_between(lines, at + 1, end))});
    at = end;
  }
  return tests;
}

}  // namespace reprobox::failures
