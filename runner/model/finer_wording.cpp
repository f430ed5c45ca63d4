// The words for what lies within a delta: its boundary and its lines.
#include <fmt/core.h>

#include "runner/model/delta_kinds.hpp"
#include "runner/model/source_tree.hpp"
#include "runner/model/surroundings.hpp"
#include "runner/model/wording.hpp"
#include "sandbox/base/units.hpp"

namespace reprobox {
namespace {

std::string quoted_line(const std::string& line) {
  constexpr std::size_t widest = 120;
  return trim(line).empty() ? "a blank line" : "`" + printable_line(line, widest) + "`";
}

std::string commit_words(const std::string& commit) {
  const std::string hash = commit.substr(0, 12);
  return commit.ends_with(edited_suffix) ? "the uncommitted edits on " + hash : hash;
}

std::string describe_commits(const Delta& delta) {
  const std::string good = commit_words(*delta.last_good);
  const std::string bad = commit_words(*delta.first_bad);
  const std::string title = delta.title.empty() ? "" : fmt::format(" \"{}\"", printable_line(delta.title, 80));
  if (delta.first_bad->ends_with(edited_suffix)) return fmt::format("it comes with {}; last good {}", bad, good);
  if (delta.is_downgrade) return fmt::format("fixed by {}{}; the last commit that fails is {}", good, title, bad);
  if (!delta.skipped.empty()) return fmt::format("first commit seen to fail {}{}; last good {}", bad, title, good);
  return fmt::format("first bad commit {}{}; last good {}", bad, title, good);
}

// A size is kept in bytes.
std::string number_words(const DeltaId& id, const std::string& number) {
  const Setting* setting = find_setting(id);
  return setting != nullptr && setting->step > 1 && parse_number(number) ? exact_size(*parse_number(number)) : number;
}

std::string boundary_words(const Delta& delta) {
  if (delta.id.kind() == DeltaKind::git) return describe_commits(delta);
  if (delta.id == clock_id) {
    return fmt::format("fails {} {}, passes at {}", delta.is_downgrade ? "up to" : "from", *delta.first_bad,
                       *delta.last_good);
  }
  const Setting* setting = find_setting(delta.id);
  if (delta.id.kind() == DeltaKind::env || delta.id.kind() == DeltaKind::sysctl ||
      (setting != nullptr && setting->number)) {
    return fmt::format("fails at {}, passes at {}", number_words(delta.id, *delta.first_bad),
                       number_words(delta.id, *delta.last_good));
  }
  if (delta.is_downgrade)
    return fmt::format("fixed in {}; the last release that fails is {}", *delta.last_good, *delta.first_bad);
  return fmt::format("first bad release {}; last good {}", *delta.first_bad, *delta.last_good);
}

}  // namespace

std::string describe_position(const DeltaId& id, const std::string& value) {
  return printable_line(id.kind() == DeltaKind::git ? commit_words(value) : number_words(id, value), 48);
}

std::string describe_boundary(const Delta& delta) { return printable_line(boundary_words(delta)); }

std::string describe_traits(const Delta& delta) {
  return printable_line("what matters about the path is " + join(delta.traits, ", or "));
}

std::string describe_line(const ChangedLine& line) {
  if (!line.bad) return fmt::format("{} is missing at line {}", quoted_line(line.good.value_or("")), line.line);
  const std::string words = fmt::format("line {} is {}", line.line, quoted_line(*line.bad));
  return line.good ? fmt::format("{}, not {}", words, quoted_line(*line.good)) : words;
}

Strings describe_step(const FixStep& step, const Delta& delta) {
  if (!step.specs.empty()) {
    Strings quoted;
    for (const std::string& spec : step.specs) quoted.push_back(json_text(spec));
    return {printable_line(fmt::format("{}: [{}]", step.id.manager(), join(quoted, ", ")))};
  }
  const std::string file =
      delta.bad.contains("name") ? printable_line(value_text(delta.bad["name"])) : subject_of(step.id);
  Strings lines;
  for (const ChangedLine& line : step.lines) {
    const std::string text = "`" + printable_line(line.good.value_or("")) + "`";
    lines.push_back(!line.good ? fmt::format("in {}, remove line {}", file, line.line)
                    : line.bad ? fmt::format("in {}, change line {} to {}", file, line.line, text)
                               : fmt::format("in {}, insert {} before line {}", file, text, line.line));
  }
  return lines;
}

}  // namespace reprobox
