#include "runner/trial/evidence/memcheck.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "runner/trial/evidence/names.hpp"

namespace reprobox::evidence {
namespace {

bool is_memcheck_frame(const std::string& line) { return line.starts_with("  "); }

// One error, from its lines without their process id. Empty if it is no invalid access, or one that means nothing.
Strings invalid_access_in(const Strings& paragraph) {
  static const RE2 invalid(R"(^(Invalid (read|write|free)|Jump to the invalid|Source and destination overlap|)"
                           R"(Syscall param .* unaddressable))",
                           RE2::Latin1);
  static const RE2 frame(R"(\s+(?:at|by) 0x[0-9A-Fa-f]+: (.*?)(?: \((in )?([^()]*)\))?)", RE2::Latin1);
  // The loader's string functions read whole words, past the end of a block, and come to no harm by it.
  static const RE2 loader(R"(dl-\w+\.[ch]:|^ld-(linux|2\.))", RE2::Latin1);
  Strings error;
  for (const std::string& line : paragraph) {
    if (error.empty() && !RE2::PartialMatch(line, invalid)) continue;
    std::string function;
    std::string is_module;
    std::string place;
    if (!RE2::FullMatch(line, frame, &function, &is_module, &place)) {
      error.push_back(trim(line));
      continue;
    }
    place = file_name(place);
    if (error.size() <= 2 && error[0].starts_with("Invalid read") && RE2::PartialMatch(place, loader)) return {};
    if (function == "(below main)" || place.starts_with("libc-start.c")) continue;
    const bool is_valgrinds = place.starts_with("vg_replace_") || place.starts_with("vgpreload_");
    const std::string name = function == "???" ? "??" : short_function(function);
    error.push_back(is_valgrinds || place.empty() ? "  " + name : fmt::format("  {} ({})", name, place));
  }
  return std::ranges::any_of(error, is_memcheck_frame) ? error : Strings();
}

struct MemcheckedProcess {
  Strings paragraph;
  Strings error;
  bool crashed = false;

  void end_paragraph() {
    if (error.empty()) error = invalid_access_in(paragraph);
    paragraph.clear();
  }
};

}  // namespace

bool suggests_heap_damage(const sandbox::Outcome& outcome) {
  static const RE2 complaint(
      R"((?m)^(\w*(free|alloc|chunk|consolidate)\w*\(\): |double free or corruption|corrupted (size|double-linked)|)"
      R"(Fatal glibc error: malloc|\*\*\* Error in .*(free|alloc|corrupted))|Attempt to free invalid pointer|)"
      R"(_PyMem_Debug\w+: bad )",
      RE2::Latin1);
  if (outcome.kind != sandbox::Kind::crash || outcome.signal == "SIGKILL") return false;
  if (RE2::PartialMatch(outcome.err, complaint)) return true;
  // An abort inside `new` is for want of memory.
  if (outcome.signal != "SIGSEGV" && outcome.signal != "SIGBUS") return false;
  for (const sandbox::Frame& frame : outcome.frames) {
    if (is_allocation(frame.function) || contains(frame.module, "malloc")) return true;
    if (!is_runtime(frame.module)) break;
  }
  return false;
}

MemcheckLog read_memcheck_log(std::string_view text) {
  static const RE2 logged(R"(==(\d{1,9})== ?(.*?)\s*)", RE2::Latin1);
  static const RE2 fatal(R"([Vv]algrind: +(\S.*?)\s*$)", RE2::Latin1);
  std::map<int, MemcheckedProcess> processes;
  MemcheckLog log;
  for (const std::string& line : split_lines(text)) {
    if (log.trouble.empty()) RE2::PartialMatch(line, fatal, &log.trouble);
    int id = 0;
    std::string words;
    if (!RE2::FullMatch(line, logged, &id, &words)) continue;
    MemcheckedProcess& process = processes[id];
    process.crashed |= words.starts_with("Process terminating with default action");
    if (words.empty()) {
      process.end_paragraph();
    } else {
      process.paragraph.push_back(words);
    }
  }
  bool is_of_a_crash = false;
  for (auto& [id, process] : processes) {
    process.end_paragraph();
    if (process.error.empty() || is_of_a_crash || (!log.error.empty() && !process.crashed)) continue;
    log.error = process.error;
    is_of_a_crash = process.crashed;
  }
  return log;
}

}  // namespace reprobox::evidence
