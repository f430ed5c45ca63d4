// The errors of Perl, R, PHP and the shells.
#include "runner/trial/failure/pattern.hpp"
#include "runner/trial/failure/readers.hpp"
#include "runner/trial/failure/wording.hpp"

namespace reprobox::failures {

// `warn` writes as `die` does, so these are weighed by their words like any other line.
Found read_perl(Lines lines, std::size_t at) {
  static const Pattern located(
      R"(^([^\s#].*) at (\S+|\(eval \d+\)) line (\d+)(?:, <\S*> \w+ \d+)?(?:\.|, near .*|, at EOF)$)");
  static const Pattern sequel(
      R"(^(?:\t.* called at |BEGIN failed--|Compilation failed in require|Execution of .* aborted))");
  static const Pattern search_path(R"( \(@INC (?:contains|entries checked): .*)");
  static const Pattern warning(
      R"(^Use of uninitialized|isn't numeric|redefined$|is (?:deprecated|experimental)|masks earlier|^Wide character|used only once)");
  Report report{.excerpt = {lines[at]}};
  std::string file;
  std::string number;
  if (located(lines[at], &report.message, &file, &number)) {
    report.add_frame(file, number);
  } else if (lines[at].starts_with("Can't locate ")) {
    report.message = lines[at];
  } else {
    return std::nullopt;
  }
  search_path.replace(report.message, "");
  const Weight weight = warning(report.message) ? Weight::log : weight_of(report.message);
  report.weight = weight == Weight::plain ? Weight::complaint : weight;
  report.end = find_line(lines, at + 1, [&](const std::string& line) { return !sequel(line); });
  return report;
}

Found read_r(Lines lines, std::size_t at) {
  static const Pattern title(R"(^Error(?: in (.+?) ?)?:(?: (.*))?$)");
  static const Pattern halted(R"(^Execution halted$)");
  static const Pattern past_message(R"(^(?:Calls: |In addition: |Backtrace:|Execution halted))");
  std::string call;
  Report report{.type = "Error"};
  if (!title(lines[at], &call, &report.message)) return std::nullopt;
  // try() prints the same, and then the script goes on.
  const std::size_t last = find_line(
      lines, at + 1, [&](const std::string& line) { return halted(line) || title(line); }, 40);
  if (!halted(line_at(lines, last))) return std::nullopt;
  const std::size_t message_end = find_line(lines, at + 1, past_message);
  report.message = trim(report.message + "\n" + message_from(lines_between(lines, at + 1, message_end)));
  report.place = call;
  report.excerpt = first_filled(lines_between(lines, at, last), 6);
  report.end = last + 1;
  return report;
}

Found read_php(Lines lines, std::size_t at) {
  static const Pattern uncaught(R"(^(?:PHP )?Fatal error: +Uncaught ([\w\\]+)(?:: (.*))? in (\S+):(\d+)$)");
  static const Pattern fatal(R"(^(?:PHP )?((?:Fatal|Parse) error): +(.*) in (\S+) on line (\d+)$)");
  static const Pattern trace(R"(^(?:Stack trace:|#\d+ |  thrown in ))");
  Report report{.excerpt = {lines[at]}};
  std::string file;
  std::string number;
  if (!uncaught(lines[at], &report.type, &report.message, &file, &number) &&
      !fatal(lines[at], &report.type, &report.message, &file, &number)) {
    return std::nullopt;
  }
  report.add_frame(file, number);
  report.end = find_line(lines, at + 1, [&](const std::string& line) { return !trace(line); });
  return report;
}

// dash and bash spell the same things differently, and each may be /bin/sh.
Found read_shell(Lines lines, std::size_t at) {
  static const Pattern died(
      R"(^(?:\S+: line \d+: +\d+ )?(Segmentation fault|Aborted|Bus error|Illegal instruction|Floating point exception|)"
      R"(Killed|Trace/breakpoint trap|Bad system call)(?: *\(core dumped\).*|  .*)?$)");
  static const Pattern located(R"(^(\S+): (?:line )?(\d+): (.+))");
  Report report{.excerpt = {lines[at]}, .weight = Weight::alarm};
  if (died(lines[at], &report.message)) return report;
  std::string file;
  std::string number;
  if (!located(lines[at], &file, &number, &report.message)) return std::nullopt;
  report.place = file + ":" + number;
  report.gist = replace_all(report.message, ": command not found", ": not found");
  report.weight = weight_of(report.message);
  return report;
}

}  // namespace reprobox::failures
