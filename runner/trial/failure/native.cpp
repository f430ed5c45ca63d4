// What C and C++ programs say as they die: assertions, terminate, the allocator, sanitizers and the loader.
#include "runner/trial/failure/pattern.hpp"
#include "runner/trial/failure/readers.hpp"

namespace reprobox::failures {
namespace {

Found failed_assertion(const std::string& line) {
  static const Pattern glibc(R"((?:^|: )([^\s:]+):(\d+): .*Assertion [`'](.*)' failed\.$)");
  static const Pattern musl(R"(^Assertion failed: (.*) \(([^\s:]+): .*: (\d+)\)$)");
  Report report{.type = "Assertion failed", .excerpt = {line}};
  std::string file;
  std::string number;
  if (!glibc(line, &file, &number, &report.message) && !musl(line, &report.message, &file, &number))
    return std::nullopt;
  report.add_frame(file, number);
  // A library's lines move between releases, so only a condition as common as `p != NULL` is told by its line.
  if (report.message.size() > 12) report.site = {};
  return report;
}

// The first frame outside the sanitizer's own code and the C library.
void add_sanitizer_frame(const std::string& line, Report& report) {
  static const Pattern frame(R"(^ +#\d+ (?:0x\w+ in )?(.+?) (?:(\S+?):(\d+)(?::\d+)?(?: \(.*\))?|\(.*\))$)");
  static const Pattern runtime(R"(sanitizer|compiler-rt|lib[almt]san|__interceptor_|__[almt]san|/libc\.so|sysdeps/)");
  std::string function;
  std::string file;
  std::string number;
  if (!report.site.code.empty() || runtime(line) || !frame(line, &function, &file, &number)) return;
  report.place = file.empty() ? function : file + ":" + number;
  report.site.code = function;
  report.excerpt.push_back(line);
}

}  // namespace

Found read_abort(Lines lines, std::size_t at) {
  static const Pattern thrown(R"(terminate called after throwing an instance of '(.*)'$)");
  static const Pattern libcxx(R"(terminating (?:with|due to) uncaught exception of type (.+?)(?:: (.*))?$)");
  static const Pattern what(R"(^ +what\(\): *(.*))");
  static const Pattern heap(
      R"(^(?:(?:free|malloc|realloc|munmap_chunk|malloc_consolidate|mremap_chunk)\(\): |double free or corruption|)"
      R"(corrupted (?:size vs|double-linked)|Fatal glibc error: malloc))");
  static const Pattern other(
      R"(^(?:terminate called (?:without|recursively)|pure virtual method called|\*\*\* .* \*\*\*: .*terminated))");
  const std::string& line = lines[at];
  Report report{.excerpt = {line}};
  if (thrown(line, &report.type)) {
    if (!what(line_at(lines, at + 1), &report.message)) return report;
    report.excerpt.push_back(lines[at + 1]);
    report.end = at + 2;
  } else if (heap(line)) {
    report.message = line;
    // Which check trips depends on the layout of the heap, which any variable shifts.
    report.gist = "the heap is corrupt";
  } else if (other(line)) {
    report.message = line;
  } else if (!libcxx(line, &report.type, &report.message)) {
    return contains(line, "Assertion") ? failed_assertion(line) : std::nullopt;
  }
  return report;
}

Found read_sanitizer(Lines lines, std::size_t at) {
  static const Pattern undefined(R"(^(\S+?):(\d+)(?::\d+)?: (runtime error): (.*))");
  static const Pattern title(
      R"(^(?:==\d+== ?)?(?:ERROR|WARNING|FATAL): (\w+Sanitizer): (.*?)(?: on (?:unknown )?address.*| on 0x.*|:? \(.*|:? \[?0x.*)?$)");
  static const Pattern closing(R"(^(?:SUMMARY: \w+Sanitizer|(?:==\d+== ?)?(?:ERROR|WARNING|FATAL): \w+Sanitizer))");
  static const Pattern appendix(R"(^(?:$| |=>|Shadow byte|==\d+==(?:ABORTING|HINT)|SUMMARY: ))");
  static const Pattern access(R"(^ *(?i:read|write) of size )");
  Report report{.excerpt = {lines[at]}};
  if (std::string file, number; undefined(lines[at], &file, &number, &report.type, &report.message)) {
    report.place = file + ":" + number;
    report.end = find_line(lines, at + 1, [](const std::string& line) { return !line.starts_with("    #"); });
    return report;
  }
  if (!title(lines[at], &report.type, &report.message)) return std::nullopt;
  std::size_t summary = find_line(lines, at + 1, closing);
  if (!line_at(lines, summary).starts_with("SUMMARY")) summary = std::min(summary, at + 1);
  for (const std::string& line : lines_between(lines, at + 1, summary)) {
    if (report.excerpt.size() == 1 && access(line)) report.excerpt.push_back(line);
    add_sanitizer_frame(line, report);
  }
  report.end = find_line(lines, summary, [&](const std::string& line) { return !appendix(line); });
  return report;
}

Found read_loader(Lines lines, std::size_t at) {
  static const Pattern refusal(
      R"(^\S+: (error while loading shared libraries|symbol lookup error|relocation error): (.*))");
  static const Pattern version(R"(^\S+: (\S+: version `.*' not found.*))");
  Report report{.excerpt = {lines[at]}};
  if (refusal(lines[at], &report.type, &report.message)) return report;
  if (!version(lines[at], &report.message)) return std::nullopt;
  // A line follows for each version that is missing.
  report.weight = Weight::diagnostic;
  return report;
}

}  // namespace reprobox::failures
