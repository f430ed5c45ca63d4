// Exceptions of the Java virtual machine.
#include "runner/trial/failure/pattern.hpp"
#include "runner/trial/failure/readers.hpp"

namespace reprobox::failures {
namespace {

void add_java_frame(const std::string& line, Report& report) {
  static const Pattern frame(R"(^\s+at (?:\S*/)?([\w$.<>]+)\((\w+\.\w+):(\d+)\))");
  static const Pattern platform(R"(^(?:javax?|jdk|sun|com\.sun|kotlin|scala)\.)");
  std::string method;
  std::string file;
  std::string number;
  if (!report.place.empty() || !frame(line, &method, &file, &number) || platform(method)) return;
  report.add_frame(file, number);
  report.excerpt.push_back(line);
  // A stack does not say which jar a class is from. One in a deep package may be a library's, whose lines move.
  if (std::ranges::count(method, '.') > 2) report.site = {file, "", method};
}

}  // namespace

Found read_java(Lines lines, std::size_t at) {
  static const Pattern uncaught(R"(Exception in thread "[^"]*" ([\w$.]+)(?:: ?(.*))?$)");
  static const Pattern printed(R"(^(?:Caused by: )?((?:[a-z]\w*\.)+[\w$]*(?:Exception|Error|Throwable))(?:: ?(.*))?$)");
  static const Pattern frame(R"(^\s+at \S+\(.*\))");
  static const Pattern trace(R"(^(?:\t|\s+at |\s+\.\.\. \d+ |Caused by: ))");
  Report report;
  const bool is_uncaught = uncaught(lines[at], &report.type, &report.message);
  if (!is_uncaught && !printed(lines[at], &report.type, &report.message)) return std::nullopt;
  std::size_t stack = find_line(lines, at + 1, trace, 10);
  if (!frame(line_at(lines, stack))) {
    if (!is_uncaught && !lines[at].starts_with("Caused by: ")) return std::nullopt;
    stack = at + 1;
  }
  if (stack > at + 1) report.message = trim(report.message + "\n" + message_from(lines_between(lines, at + 1, stack)));
  report.excerpt = first_filled(lines_between(lines, at, stack), 4);
  for (report.end = stack; trace(line_at(lines, report.end)); ++report.end) {
    constexpr std::string_view caused_by = "Caused by: ";
    const std::string& line = lines[report.end];
    if (line.starts_with(caused_by)) report.causes.push_back(line.substr(caused_by.size()));
    add_java_frame(line, report);
  }
  return report;
}

}  // namespace reprobox::failures
