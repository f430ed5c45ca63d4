#include "runner/cli/output.hpp"

#include <unistd.h>

#include "runner/formats/record/record_json.hpp"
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
  try {
    write_all(STDOUT_FILENO, text);
  } catch (const Error& error) {
    // The usual remedy for a full disk speaks of the store.
    if (error.error_number() != ENOSPC && error.error_number() != EDQUOT) throw;
    throw Error(Fault::machine, "cannot write to stdout: there is no space left", "Send the output somewhere else.");
  }
}

void print_json(Json document) {
  document.emplace("format", record_format);
  // ASCII, so that no control character in a script's output can act on a terminal.
  print(document.dump(2, ' ', true, Json::error_handler_t::replace) + "\n");
}

void print_sections(const Sections& sections) { print(sections_text(sections, wants_colour())); }

void print_record(const Record& record, const Arguments& arguments) {
  if (arguments.has("json")) return print_json(record_json(record));
  print_sections(overview_sections(record));
}

void print_result(const jobs::Result& result, const Arguments& arguments) {
  const Record& record = result.record;
  const bool never_started = record.outcome && record.outcome->kind == sandbox::Kind::error;
  if (arguments.has("json") || !never_started || (record.bisect && !record.bisect->causes.empty()))
    print_record(record, arguments);
  if (result.trouble) throw Error(*result.trouble);
}

void print_error(const Error& error) {
  progress::note(fmt::format("reprobox: {}", error.what()));
  if (!error.remedy().empty()) progress::note(error.remedy());
}

}  // namespace reprobox::cli
