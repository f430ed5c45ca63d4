#include "runner/trial/failure/wording.hpp"

#include <algorithm>

#include "runner/trial/failure/pattern.hpp"

namespace reprobox::failures {
namespace {

const std::string day_and_month = R"((?:[A-Z][a-z]{2},? )?(?:\d\d? )?[A-Z][a-z]{2} +\d+ )";
const std::string numeric_date = R"(\d{2,4}[-/]\d\d[-/]\d{2,4}[T ])";
const std::string time_zone = R"((?:Z| ?[-+]\d\d:?\d\d| (?:[AP]M )?(?:UTC|[A-Z]{2,3}T)\b))";

std::string without_log_time(std::string_view line) {
  static const Pattern stamp(R"(^\s*\[?(?:)" + numeric_date + "|" + day_and_month + R"()?\d\d:\d\d:\d\d(?:[.,]\d+)?)" +
                             time_zone + R"(?(?: \d{4}\b)?\]?:?\s+)");
  static const Pattern glog(R"(^([IWEF])\d{4,8} [\d:.]+ +\w+ [\w.-]+:\d+\] )");
  std::string rest(line);
  stamp.replace(rest, "");
  glog.replace(rest, R"([\1] )");
  return rest;
}

// A set prints its items in an order that changes from run to run.
void sort_sets(std::string& line) {
  for (std::size_t open = line.find('{'); open != std::string::npos; open = line.find('{', open + 1)) {
    const std::size_t close = line.find_first_of("{}", open + 1);
    if (close == std::string::npos || line[close] != '}') continue;
    Strings items = split(replace_all(line.substr(open + 1, close - open - 1), ", ", "\n"), "\n");
    std::ranges::sort(items);
    const std::string sorted = join(items, ", ");
    if (sorted.size() == close - open - 1) line.replace(open + 1, sorted.size(), sorted);
  }
}

}  // namespace

bool says_nothing(std::string_view line) {
  static const Pattern word(R"([[:alnum:]\x80-\xff])");
  static const Pattern stock(
      R"(^(?:\s+at \S.*[:(]|\s+from \S+:\d+|\s+\d+:\t|Traceback \(most|The above exception was|During handling of the|)"
      R"(Node\.js v\d|\(Use `node |(?:NOTE: )?Picked up \w+_OPTIONS|note: (?:run with `RUST_|Some details are omitted)|)"
      R"(ERROR: ld\.so: object .* ignored|\w+Sanitizer:DEADLYSIGNAL|qemu: uncaught target signal|)"
      R"(g?make(?:\[\d+\])?: (?:Entering|Leaving|\*\*\* Waiting)|\S+: In (?:\w+ )?function|In file included from|)"
      R"(\S*ld: \S+: in function|collect2: error|compilation terminated|)"
      R"(error: aborting due to|For more information about (?:this|an) error|\d+ (?:warning|error)s?.* generated\.|)"
      R"(error: command '.*' failed with exit|error: Command '.*' returned non-zero|)"
      R"(\s*(?:error: (?:subprocess-exited-with-error|metadata-generation-failed)|(?:│ )?exit code: \d+$|)"
      R"(note: This (?:error originates|is an issue with)|hint: See above|╰─> See above|\[notice\] ))|)"
      R"(no version information available|warning: setlocale: )");
  return !word(line) || stock(line);
}

Weight weight_of(std::string_view line) {
  static const Pattern known_chatter(
      R"(^(?:\++ |\(node:\d+\) |\S+:\d+: \w*Warning: |\s+warnings\.warn|Exception ignored|import time:|import '|# (?:clean|destroy|clear)|)"
      R"(perl: warning|\[[IDV]\] |[ID], \[|\[[\d.]+s\]\[(?:info|debug|trace)))");
  // The level is the first word, or in capitals or brackets near the start, or a field of a structured record.
  static const Pattern level(
      R"(^\W*((?i:trace|debug|verbose|info|notice|note|hint|warn|warning|error|fatal|critical))\d?(?:\s*[:\]|>]| +- )|)"
      R"(^.{0,60}?(?:\b(TRACE|DEBUG|DBG|FINE|VERBOSE|INFO|NOTICE|WARN|WARNING|ERROR|ERR|SEVERE|FATAL|CRITICAL)(?:[\s:\]|]|$)|)"
      R"(\[((?i:trace|debug|info|notice|warn|warning|error|fatal|w|e|f)) *\]|: (warning): )|)"
      R"re(\b(?:level|levelname|severity)"?[=:] ?"?((?i:trace|debug|info|notice|warn|warning|error|fatal|critical|panic))\b)re");
  static const Pattern grave(R"(^(?:e|f|err|error|severe|fatal|critical|panic)$)");
  static const Pattern giving_up(R"((?i)\b(?:exiting|aborting|giving up)\b)");
  static const Pattern alarm(
      R"((?i)(?:error|exception)\b|\b(?:errors|fail(?:s|ed|ure|ures)?|fatal|panic|abort(?:ed|ing)?|cannot|can't|couldn't|could not|)"
      R"(unable|denied|refused|invalid|illegal|not found|no such|not permitted|timed out|corrupt(?:ed)?|unsupported|)"
      R"(unrecognized|undefined|unbound|mismatch|segmentation)\b)");
  static const Pattern all_well(
      R"((?i)\b(?:0|no|without) (?:errors?|fail\w*)\b|\b(?:errors?|fail\w*)[=:] ?0\b|[-=]W?error\b)");
  static const Pattern complaint(
      R"((?i)n't\b|\b(?:no|not|never|must|missing|bad|wrong|unknown|unexpected|expected|required?s?|needs?|too|unset|)"
      R"(empty|broken|expired|exceeded|out of|differs?|usage)\b)");
  std::string rest = without_log_time(line);
  if (known_chatter(rest)) return Weight::log;
  if (std::string a, capitals, c, d, e; level(rest, &a, &capitals, &c, &d, &e)) {
    const std::string name = to_lower(a + capitals + c + d + e);
    if (grave(name)) return Weight::alarm;
    // "DEBUG must be 0 or 1" and "unknown level: TRACE" are about a setting.
    const std::string before = rest.substr(0, rest.find(capitals + e));
    const bool is_subject =
        !capitals.empty() && (rest.starts_with(capitals + " is ") || rest.starts_with(capitals + " must "));
    if (!is_subject && !alarm(before) && !complaint(before)) {
      if (name.starts_with('w')) return giving_up(rest) ? Weight::alarm : Weight::warning;
      return Weight::log;
    }
  }
  all_well.replace(rest, "");
  if (alarm(rest)) return Weight::alarm;
  return complaint(rest) ? Weight::complaint : Weight::plain;
}

bool is_vague(std::string_view line) {
  static const Pattern footer(
      R"(^(?:g?make(?:\[\d+\])?: (?:\*\*\* \[|Target )|ninja: build stopped|npm (?:ERR!|error) ))");
  static const Pattern few_words(R"((?i)^\W*(?:error: )?(?:[a-z]+ ){1,2}(?:failed|failure|error|aborted)\W*$)");
  static const Pattern stock_words(
      R"((?i)^(?:\W|\d|\b(?:a|an|the|with|due|to|of|in|previous|some|see|above|for|details|errors?|fatal|fail\w*|abort\w*|exit\w*|)"
      R"(status|code|build|tests?|checks?|command|process|job|step|script|run|passed|occurred|found|non|zero|returned)\b)*$)");
  return footer(line) || few_words(line) || stock_words(line);
}

std::string normalised(std::string_view text) {
  struct Rule {
    Pattern pattern;
    const char* replacement;
  };
  static const Rule rules[] = {
      {Pattern(R"(\s+)"), " "},
      {Pattern(R"(‘|’|“|”|„|« ?| ?»|`|")"), "'"},
      {Pattern(R"(\.? Did you mean:? .*)"), ""},
      {Pattern(R"(environ\(\{.*)"), "environ"},
      {Pattern(R"([^\s'(]*/(?:site-packages|dist-packages|node_modules|gems)/)"), "<packages>/"},
      {Pattern(R"([^\s'(]*/lib/python\d\.\d+)"), "<python>"},
      {Pattern(R"(\b(cpython-|python|cp)3\.?\d+)"), R"(\13)"},
      {Pattern(R"((^|[^\d.])\d{1,4}\.\d{1,3}\.\d{1,3}(?:(?:a|b|rc|\.post|\.dev)\d+)?(\.?(?:$|[^\d.])))"),
       R"(\1<version>\2)"},
      {Pattern(R"((?i)\b(pid[ =:]+|node:)\d+|(==)\d+==)"), R"(\1\2<pid>)"},
      {Pattern(R"(^([\w.-]+)\[\d+\]:)"), R"(\1:)"},
      {Pattern(R"((\*\*\* \[)\S+:\d+: )"), R"(\1)"},
      {Pattern(R"(\b0x0*(?:[57][[:xdigit:]]{11}|(?:aaaa|ffff)[[:xdigit:]]{8}|c0[[:xdigit:]]{8})\b)"), "<address>"},
      {Pattern(R"(\b\d+\.\d+ ?(?:[mnu]?s|µs|secs?|seconds)\b)"), "<duration>"},
      // The hour and the zone follow TZ.
      {Pattern(R"(\d\d(:\d\d:\d\d(?:[.,]\d+)?))" + time_zone), R"(00\1)"},
  };
  std::string line = without_log_time(text);
  for (const auto& [pattern, replacement] : rules) pattern.replace(line, replacement);
  sort_sets(line);
  return trim(line);
}

std::string outline_of(const std::string& line, Weight weight) {
  static const Pattern number(R"([\w.+-]*\d[\w.+-]*)");
  static const Pattern value(R"((=|: | -| /).*)");
  std::string outline = line;
  if (weight == Weight::plain) value.replace(outline, "");
  number.replace(outline, "0");
  return outline;
}

bool has_time(std::string_view text) {
  static const Pattern time(
      R"(\d:\d\d|\d{4}-\d\d-\d\d|(?:^|\D)(?:[12]\d{9}|20\d{6}[T_-]?\d{4,6})|\b\d+ ?(?:[mnu]?s|secs?|seconds?)\b)");
  return time(text);
}

}  // namespace reprobox::failures
