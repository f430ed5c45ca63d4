// pytest names its failing tests in a closing summary, whose messages it cuts to the terminal's width. The whole error
// is in a section above, under a title that lacks the test's file, or with --tb=line on a line with no title at all.
#include <deque>
#include <map>

#include "runner/trial/failure/pattern.hpp"
#include "runner/trial/failure/readers.hpp"

namespace reprobox::failures {
namespace {

void set_pytest_text(Report& report, const std::string& words) {
  report.set_text(words);
  if (report.type.empty() && words.starts_with("assert ")) report.type = "AssertionError";
}

bool is_marked(std::string_view line) { return line == "E" || line.starts_with("E "); }

// The last run of lines marked "E" is the error. A chained exception has earlier ones.
Report pytest_error(Lines section) {
  static const Pattern frame(R"(^(\S+\.py):(\d+):(?: in \S+| \w*)?$)");
  std::size_t end = section.size();
  while (end > 0 && !is_marked(section[end - 1])) --end;
  if (end == 0) return main_report_in(section);
  std::size_t begin = end;
  while (begin > 0 && is_marked(section[begin - 1])) --begin;
  Strings marked;
  for (const std::string& line : lines_between(section, begin, end)) marked.push_back(line.substr(1));
  marked = dedented(marked);
  // A SyntaxError quotes its line first. The lines after the first depend on -v and on CI.
  const std::size_t first =
      find_line(marked, 0, [](const std::string& line) { return is_filled(line) && is_unindented(line); });
  Report report;
  set_pytest_text(report, std::string(line_at(marked, first)));
  if (report.message.empty()) report.message = message_from(lines_between(marked, first + 1, first + 3));

  std::string code;
  for (std::size_t i = begin - std::min<std::size_t>(begin, 12); i < begin; ++i) {
    if (section[i].starts_with("> ") || (i > 0 && frame(section[i - 1])))
      code = section[i].substr(section[i].empty() ? 0 : 1);
  }
  for (std::size_t i = section.size(); i-- > 0;) {
    std::string file;
    std::string number;
    if (frame(section[i], &file, &number)) report.add_frame(file, number, report.place.empty() ? code : "");
  }
  if (!code.empty()) report.excerpt.push_back(">   " + trim(code));
  for (const std::string& line : first_filled(marked, 5)) report.excerpt.push_back("E   " + line);
  return report;
}

struct PytestDetails {
  TestReports sections;
  std::deque<Report> one_liners;
};

PytestDetails pytest_details(Lines lines) {
  static const Pattern part(R"(^=+ (.+) =+$)");
  static const Pattern title(R"(^_+ (?:ERROR (?:at \w+ of|collecting) )?(.*[^_ ].*) _+$)");
  static const Pattern boundary(R"(^(?:=+ .+ =+|_+ .*[^_ ].* _+|-+ (?:Captured|generated|coverage).* -+)$)");
  static const Pattern one_liner(R"(^(\S+\.py):(\d+): (.+))");
  PytestDetails details;
  std::string heading;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    if (part(lines[at], &heading) || (heading != "FAILURES" && heading != "ERRORS")) continue;
    std::string name;
    std::string number;
    std::string words;
    if (title(lines[at], &name)) {
      const std::size_t end = find_line(lines, at + 1, boundary);
      details.sections.push_back({name, pytest_error(lines_between(lines, at + 1, end))});
      at = end - 1;
    } else if (one_liner(lines[at], &name, &number, &words)) {
      Report& report = details.one_liners.emplace_back(Report{.excerpt = {lines[at]}});
      set_pytest_text(report, words);
      report.add_frame(name, number);
    }
  }
  return details;
}

// test_x.py::TestZone::test_zone[a::b] has the title TestZone.test_zone[a::b].
std::string title_of_test(const std::string& id) {
  const std::size_t parameters = std::min(id.find('['), id.size());
  const std::size_t file_end = id.find("::");
  if (file_end >= parameters) return id;
  return replace_all(id.substr(file_end + 2, parameters - file_end - 2), "::", ".") + id.substr(parameters);
}

}  // namespace

TestReports read_pytest(Lines lines) {
  static const Pattern summary(R"(^=+ short test summary info =+$)");
  static const Pattern entry(R"(^(FAILED|ERROR) ([^\[]+?(?:\[.*?\])?)(?: - (.*))?$)");
  PytestDetails details = pytest_details(lines);
  std::multimap<std::string, const Report*> by_title;
  for (const TestReport& section : details.sections) by_title.emplace(section.name, &section.error);
  TestReports tests;
  bool in_summary = false;
  for (const std::string& line : lines) {
    if (line.starts_with("==")) in_summary = summary(line);
    std::string verdict;
    std::string id;
    std::string words;
    if (!in_summary || !entry(line, &verdict, &id, &words)) continue;
    Report error;
    const std::string title = title_of_test(id);
    if (const auto section = by_title.lower_bound(title); section != by_title.end() && section->first == title) {
      error = *section->second;
      by_title.erase(section);
    } else if (verdict == "FAILED" && !details.one_liners.empty()) {
      error = std::move(details.one_liners.front());
      details.one_liners.pop_front();
    }
    if (error.text().empty()) set_pytest_text(error, words);
    tests.push_back({id, std::move(error)});
  }
  // -rN and old releases print no summary.
  return tests.empty() ? std::move(details.sections) : tests;
}

Found read_pytest_conftest(Lines lines, std::size_t at) {
  if (!lines[at].starts_with("ImportError while loading conftest ")) return std::nullopt;
  const std::size_t marked = find_line(lines, at + 1, is_marked);
  const std::size_t end = find_line(lines, marked, [](const std::string& line) { return !is_marked(line); });
  if (marked == end) return Report{.message = lines[at], .excerpt = {lines[at]}, .end = end};
  Report report = pytest_error(lines_between(lines, at + 1, end));
  report.end = end;
  return report;
}

}  // namespace reprobox::failures
