#include "runner/diagnose/evidence/last_words.hpp"

#include <re2/re2.h>

#include <algorithm>

namespace reprobox::evidence {
namespace {

// pytest reports on stdout. Its closing summary is cut to the terminal's width, and these lines are not.
std::string last_error_of_pytest(const std::string& out) {
  static const RE2 summary(R"(\d+ (failed|errors?)\b.* in [\d.]+ ?s)", RE2::Latin1);
  static const RE2 error(R"(^E +([\w.]*(Error|Exception|Failed)\b.*|assert\b))", RE2::Latin1);
  if (!RE2::PartialMatch(last_lines(out, 3), summary)) return "";
  std::string last;
  for (const std::string& line : split_lines(out)) RE2::PartialMatch(line, error, &last);
  return last;
}

}  // namespace

std::string without_footer(const std::string& err) {
  static const RE2 footer(
      R"(^(FAILED \(.*\)|Ran \d+ tests? in .*|-{20,}|g?make(\[\d+\])?: (\*\*\* \[.*|Leaving .*|Target .* not remade .*)|)"
      R"(ninja: build stopped: .*|Errors while running CTest)$)",
      RE2::Latin1);
  Strings lines = split_lines(err);
  while (!lines.empty() && (trim(lines.back()).empty() || RE2::PartialMatch(lines.back(), footer))) lines.pop_back();
  return lines.empty() ? err : join(lines, "\n");
}

std::string last_words(const sandbox::Outcome& outcome) {
  // The loader and the shell warn of a stale LD_PRELOAD or locale whether the script fails or not. As its last line,
  // such a warning would make a harmless variable a part of the cause.
  static const RE2 warning("ERROR: ld.so: object .* ignored|no version information available|warning: setlocale: ",
                           RE2::Latin1);
  Strings lines = split_lines(outcome.err);
  std::erase_if(lines, [](const std::string& line) { return RE2::PartialMatch(line, warning); });
  const std::string own = trim(without_footer(join(lines, "\n")));
  if (own.empty()) return last_error_of_pytest(outcome.out);
  // GNU tools choose their quotation marks by the locale.
  return replace_all(replace_all(split_lines(own).back(), "\u2018", "'"), "\u2019", "'");
}

std::string mask_numbers_and_paths(std::string line) {
  static const RE2 path(R"([\w.~+@%-]*(/+[\w.~+@%-]+)+/?)", RE2::Latin1);
  static const RE2 number(R"(\b0x[[:xdigit:]]+|\b[[:xdigit:]]{7,}\b|-?\d+(\.\d+)*(e[-+]?\d+)?)", RE2::Latin1);
  RE2::GlobalReplace(&line, path, "<path>");
  RE2::GlobalReplace(&line, number, "<n>");
  return printable_line(join(split(line), " "), 1000);
}

}  // namespace reprobox::evidence
