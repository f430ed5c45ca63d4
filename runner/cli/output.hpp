// Results go to stdout and errors to stderr.
#pragma once

#include "runner/cli/command.hpp"
#include "runner/diagnose/jobs/jobs.hpp"
#include "runner/output/terminal/summary.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::cli {

// The caller has made `text` printable.
void print(std::string_view text);
// Adds "format" to the document.
void print_json(Json document);
// In colour on a terminal, unless NO_COLOR is set.
void print_sections(const Sections& sections);
// As JSON with --json, else for a person.
void print_record(const Record& record, const Arguments& arguments);
// The same for a job that has just ended. What went wrong in it is thrown afterwards.
void print_result(const jobs::Result& result, const Arguments& arguments);

void print_error(const Error& error);

}  // namespace reprobox::cli
