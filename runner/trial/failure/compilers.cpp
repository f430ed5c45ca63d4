// The errors of gcc, clang, javac, rustc, go, Cython, the linker and CMake.
#include "runner/trial/failure/pattern.hpp"
#include "runner/trial/failure/readers.hpp"

namespace reprobox::failures {

Found read_compiler(Lines lines, std::size_t at) {
  static const Pattern labelled(R"(^(\S+\.\w+):(\d+)(?::\d+)?: (?:fatal )?([Ee]rror|[Ww]arning|note): (.*))");
  static const Pattern bare(R"(^(\S+\.(?:go|pyx|pxd|pxi)):(\d+):\d+: (.*))");
  static const Pattern rustc(R"(^(error|warning)(?:\[\w+\])?: (.*))");
  static const Pattern arrow(R"(^ +--> (.+):(\d+):\d+$)");
  static const Pattern linker(
      R"((?:: |^)(undefined reference to .*|multiple definition of .*?'|cannot find -l[^\s:]+))");
  static const Pattern cmake(R"(^CMake (Error|Warning).*? at (\S+):(\d+) .*:$)");
  static const Pattern caret(R"(^\s*[~^]+$)");
  static const Pattern quoted(R"(^(?: |\d+ +\|))");
  const std::string& line = lines[at];
  Report report{.type = "error", .weight = Weight::diagnostic, .end = at + 1};
  std::string file;
  std::string number;
  std::string label = "error";
  const auto past_quotation = [&](std::size_t from) {
    return find_line(lines, from, [&](const std::string& next) { return !quoted(next); });
  };
  if (labelled(line, &file, &number, &label, &report.message)) {
    // clang and javac quote the source with no margin.
    report.end = past_quotation(caret(line_at(lines, at + 2)) ? at + 3 : at + 1);
  } else if (arrow(line_at(lines, at + 1), &file, &number) && rustc(line, &label, &report.message)) {
    report.end = past_quotation(at + 1);
  } else if (cmake(line, &label, &file, &number)) {
    report.end = past_quotation(at + 1);
    report.message = message_from(lines_between(lines, at + 1, report.end));
  } else if (!bare(line, &file, &number, &report.message) && !linker(line, &report.message)) {
    return std::nullopt;
  }
  if (to_lower(label) != "error") return Report{.end = report.end};
  if (!file.empty()) report.place = file + ":" + number;
  // javac names what it cannot find on a line of its own.
  if (const std::string detail = trim(line_at(lines, at + 3)); at + 3 < report.end && detail.starts_with("symbol:")) {
    report.message += "\n" + detail;
  }
  report.excerpt = first_filled(lines_between(lines, at, report.end), 6);
  return report;
}

}  // namespace reprobox::failures
