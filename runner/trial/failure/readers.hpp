// The readers of each language's errors and each runner's tests, and the tables that join them.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "runner/trial/failure/report.hpp"

namespace reprobox::failures {

// All that a stream says, in order: a report for each error, and one for each other line that has words.
std::vector<Report> read_stream(Lines lines);
TestReports read_tests(Lines lines);

// The report that most likely tells why the program failed, or null. Later reports win among equals.
const Report* main_report(const std::vector<Report>& reports);
// The same for the output of one test; empty if it has none.
Report main_report_in(Lines lines);

// An error reader says whether an error starts at line `at`. To keep reading linear, one that finds none looks only a
// fixed number of lines ahead. A report with no text makes the lines up to its end count for nothing.
using Found = std::optional<Report>;
Found read_python(Lines lines, std::size_t at);
Found read_python_fatal_error(Lines lines, std::size_t at);
Found read_python_usage(Lines lines, std::size_t at);
Found read_node(Lines lines, std::size_t at);
Found read_java(Lines lines, std::size_t at);
Found read_rust(Lines lines, std::size_t at);
Found read_go(Lines lines, std::size_t at);
Found read_ruby(Lines lines, std::size_t at);
Found read_perl(Lines lines, std::size_t at);
Found read_r(Lines lines, std::size_t at);
Found read_php(Lines lines, std::size_t at);
Found read_shell(Lines lines, std::size_t at);
Found read_abort(Lines lines, std::size_t at);
Found read_sanitizer(Lines lines, std::size_t at);
Found read_loader(Lines lines, std::size_t at);
Found read_compiler(Lines lines, std::size_t at);
Found read_pytest_conftest(Lines lines, std::size_t at);

// A test reader gets the lines of stdout and then those of stderr.
TestReports read_pytest(Lines lines);
TestReports read_unittest(Lines lines);
TestReports read_tap(Lines lines);
TestReports read_ctest(Lines lines);
TestReports read_googletest(Lines lines);
TestReports read_go_test(Lines lines);
TestReports read_cargo_test(Lines lines);
TestReports read_jest(Lines lines);
TestReports read_node_test(Lines lines);
TestReports read_minitest(Lines lines);
TestReports read_rspec(Lines lines);
TestReports read_junit(Lines lines);

}  // namespace reprobox::failures
