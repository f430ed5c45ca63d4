#include "runner/cli/output.hpp"

#include <unistd.h>

#include "runner/diagnose/explore/exploration.hpp"
#include "sandbox/base/fd.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox::cli {
namespace {

bool wants_colour() {
  const char* refused = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return ::isatty(STDOUT_FILENO) == 1 && (refused == nullptr || *refused == '\0') && terminal != nullptr &&
         std::string_view(terminal) != "dumb";
}

}  // namespace

void print(std::string_view text) {
  progress::status("");
  write_all(STDOUT_FILENO, text);
}

void print_json(Json document) {
  document.emplace("format", record_format);
  // ASCII, so that no control character in a script's output can act on a terminal.
  print(document.dump(2, ' ', true, Json::error_handler_t::replace) + "\n");
}

void print_sections(const Sections& sections) { print(sections_text(sections, wants_colour())); }

void print_record(const Record& record, const Arguments& arguments) {
  if (arguments.has("json")) return print_json(record_json(record));
  Sections all;
  for (const Sections& block :
       {outcome_sections(record), bisection_sections(record), explore::exploration_sections(record),
        caveat_sections(record), closing_sections(record)}) {
    if (!all.empty() && !block.empty()) all.emplace_back();
    all.insert(all.end(), block.begin(), block.end());
  }
  print_sections(all);
}

void print_findings(const investigate::Findings& findings, const Arguments& arguments) {
  const Record& record = findings.record;
  const bool never_started = record.outcome && record.outcome->kind == sandbox::Kind::error;
  if (arguments.has("json") || !never_started) print_record(record, arguments);
  if (findings.trouble) throw Error(*findings.trouble);
}

void print_error(const Error& error) {
  progress::note(fmt::format("reprobox: {}", error.what()));
  if (!error.remedy().empty()) progress::note(error.remedy());
}

}  // namespace reprobox::cli
