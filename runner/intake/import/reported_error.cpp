#include "runner/intake/import/reported_error.hpp"

#include <re2/re2.h>

#include "runner/intake/import/labels.hpp"
#include "runner/intake/import/programs.hpp"
#include "runner/trial/failure/readers.hpp"

namespace reprobox::pasted {
namespace {

constexpr std::size_t longest_message = 160;

std::string pattern_of(const std::string& type, const std::string& message, Redactor& redactor) {
  static const RE2 varying(
      R"(<redacted>|0x[0-9a-fA-F]+|(?:[A-Z]:|~|\.+)?(?:[/\\][\w.@+~-]+){2,}[/\\]?|\d{4,}|\.\.\.$|[^ -~]+)");
  static const RE2 special(R"([\\.^$|?*+()\[\]{}])"), wildcards(R"(\n[\s:]*\n)");
  std::string text = redactor.text(first_line(message));
  // Python adds this only from some release on.
  RE2::Replace(&text, R"(\. Did you (mean|forget).*)", "");
  if (text.size() > longest_message) text.resize(std::min(text.rfind(' ', longest_message), longest_message));
  RE2::GlobalReplace(&text, varying, "\n");
  text = type.empty() || text.empty() ? type + text : type + "\n" + text;
  RE2::GlobalReplace(&text, special, R"(\\\0)");
  RE2::GlobalReplace(&text, wildcards, "\n");
  return replace_all(trim(text), "\n", ".*");
}

// Readers of tracebacks go by the indentation, so a block loses that of its first line.
Strings margins_removed(const std::vector<Line>& lines) {
  Strings output;
  std::size_t margin = 0;
  for (const Line& line : lines) {
    const std::size_t indent = failures::indent_of(line.verbatim);
    if (line.text.starts_with("Traceback (most recent") || (!line.text.empty() && indent < margin)) margin = indent;
    const std::string text =
        line.kind == Line::Kind::markup ? "" : line.verbatim.substr(std::min(margin, line.verbatim.size()));
    output.push_back(text.substr(0, text.find_last_not_of(" \t") + 1));
  }
  return output;
}

std::optional<ReportedError> error_of(const Text& text, Redactor& redactor) {
  static const RE2 crash(
      R"((?:.*: )?(?:line \d+: +\d+ |\[\d+\] +\d+ )?(?i:(segmentation fault|illegal instruction|bus error))(?:: \d+)?(?: +\(core dumped\).*)?)");
  static const RE2 bare(R"((?:E +)?((?:\w+\.)*[A-Z]\w*(?:Error|Exception)): (.+))");
  const std::vector<Line> lines = clean_lines(text.content);
  const Strings output = margins_removed(lines);
  ReportedError error{text.name};
  for (const failures::Report& report : failures::read_stream(output)) {
    // Perl's and the shell's errors read like any sentence, except within a fence.
    const bool is_quoted = !report.place.empty() && report.weight > Weight::plain && lines[report.end - 1].fenced;
    if (report.is_line || (report.weight < Weight::error && !is_quoted)) continue;
    error.line = report.end;
    error.expect.output = pattern_of(report.type, report.message, redactor);
    if (!error.expect.output->empty()) return error;
  }
  // What pytest and IPython print, and tracebacks that were cut down to their last line.
  for (error.expect = {}, error.line = 1; error.line <= lines.size(); ++error.line) {
    std::string type, message;
    if (RE2::FullMatch(lines[error.line - 1].text, bare, &type, &message)) {
      error.expect.output = pattern_of(type, message, redactor);
      return error;
    }
    if (RE2::FullMatch(lines[error.line - 1].text, crash, &type)) {
      type = to_lower(type);
      error.expect.signal = type.starts_with("seg") ? "SIGSEGV" : type.starts_with("ill") ? "SIGILL" : "SIGBUS";
      return error;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<ReportedError> error_in(const std::vector<Text>& texts, Redactor& redactor) {
  for (const Text& text : texts) {
    if (is_a_program(text) || (texts.size() > 1 && Labeller(text.name).of_file() == Label::works)) continue;
    if (std::optional<ReportedError> error = error_of(text, redactor)) return error;
  }
  return std::nullopt;
}

}  // namespace reprobox::pasted
