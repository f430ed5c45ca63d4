#include "runner/output/report/prose.hpp"

#include <re2/re2.h>

#include <array>
#include <tuple>

#include "sandbox/base/text.hpp"

namespace reprobox::report {
namespace {

bool is_prose(const std::string& word) {
  static const RE2 plain(
      R"([A-Za-z]?[a-z]+([-'][a-z]+)*|[0-9]+(\.[0-9]+)?%?|[0-9]{4}-[0-9]{2}-[0-9]{2}|A|OS|URL|CPUs?|)", RE2::Latin1);
  return RE2::FullMatch(word, plain) && word != "www";
}

void append_run(std::vector<Run>& runs, const std::string& text, bool is_code) {
  if (text.empty()) return;
  // Names with only a space between them share one span.
  if (is_code && runs.size() >= 2 && runs.back().text == " " && runs[runs.size() - 2].is_code) {
    runs.pop_back();
    runs.back().text += " ";
  }
  if (runs.empty() || runs.back().is_code != is_code) runs.push_back({"", is_code});
  runs.back().text += text;
}

}  // namespace

std::vector<Run> runs_of(std::string_view line) {
  std::vector<Run> runs;
  for (const std::string& word : split(line, " ")) {
    // Punctuation round a name belongs to the sentence, unless the name has brackets of its own.
    std::size_t begin = word.starts_with('(') ? 1 : 0;
    std::size_t end = word.size() - (contains(",;:.", word.substr(word.size() - 1)) ? 1 : 0);
    if (end > 0 && word[end - 1] == ')') --end;
    if (end <= begin || word.find('(', 1) != std::string::npos) std::tie(begin, end) = std::pair(0U, word.size());
    const std::string before = word.substr(0, begin);
    const std::string core = word.substr(begin, end - begin);
    const std::string after = word.substr(end);
    append_run(runs, (runs.empty() ? "" : " ") + before, false);
    // At the start of a line, "1." would open a list.
    append_run(runs, core, !is_prose(core) || (runs.empty() && !after.empty() && std::isdigit(core[0]) != 0));
    append_run(runs, after, false);
  }
  return runs;
}

std::string html_text(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    const std::size_t index = std::string_view("&<>\"").find(letter);
    escaped +=
        index == std::string::npos ? std::string(1, letter) : std::array{"&amp;", "&lt;", "&gt;", "&quot;"}.at(index);
  }
  return escaped;
}

std::string html_prose(std::string_view line) {
  std::string text;
  for (const Run& run : runs_of(line)) text += run.is_code ? "<code>" + html_text(run.text) + "</code>" : run.text;
  return text;
}

}  // namespace reprobox::report
