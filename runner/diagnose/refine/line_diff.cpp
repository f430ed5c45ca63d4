#include "runner/diagnose/refine/line_diff.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <dtl/dtl.hpp>
#include <map>
#include <span>

namespace reprobox {
namespace {

using Edit = LineDiff::Edit;

Strings lines_with_ends(std::string_view text) {
  Strings lines;
  while (!text.empty()) {
    lines.emplace_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

// The runs of items that are not common to both.
std::vector<Edit> changed_runs(const Strings& before, const Strings& after) {
  std::map<std::string_view, int> numbers;
  const auto numbered = [&](const Strings& items) {
    std::vector<int> list;
    for (const std::string& item : items) list.push_back(numbers.try_emplace(item, numbers.size()).first->second);
    return list;
  };
  const std::vector<int> first = numbered(before);
  dtl::Diff<int> diff(first, numbered(after));
  diff.compose();
  std::vector<Edit> runs;
  Edit run;
  const auto end_run = [&] {
    if (run.old_count + run.new_count > 0) runs.push_back(run);
    run = {.old_start = run.old_start + run.old_count + 1, .new_start = run.new_start + run.new_count + 1};
  };
  for (const auto& [item, step] : diff.getSes().getSequence()) {
    if (step.type == dtl::SES_COMMON) {
      end_run();
    } else {
      ++(step.type == dtl::SES_ADD ? run.new_count : run.old_count);
    }
  }
  end_run();
  return runs;
}

// What a line of settings begins with: "workers" of "workers = 4".
Strings keys_of(const Strings& lines, std::size_t start, std::size_t count) {
  Strings keys;
  for (const std::string& line : std::span(lines).subspan(start, count)) {
    const std::size_t sign = line.find_first_of("=:");
    const std::string lead = trim(line.substr(0, sign));
    keys.push_back(sign != std::string::npos ? lead : lead.substr(0, lead.find_first_of(" \t")));
  }
  return keys;
}

void append_line(std::string& text, const std::string& line) {
  if (!text.empty() && text.back() != '\n') text += '\n';
  text += line;
}

void append_marked(std::string& text, char mark, const Strings& lines, std::size_t start, std::size_t end) {
  for (std::size_t at = start; at < end; ++at)
    text += mark + lines[at] + (lines[at].ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
}

}  // namespace

bool can_compare_lines(std::string_view text) {
  return text.size() <= most_compared_bytes && text.find('\0') == std::string_view::npos &&
         static_cast<std::size_t>(std::ranges::count(text, '\n')) <= most_compared_lines;
}

LineDiff::LineDiff(std::string_view old_text, std::string_view new_text, Grain grain)
    : old_(lines_with_ends(old_text)), new_(lines_with_ends(new_text)) {
  for (const Edit& hunk : changed_runs(old_, new_)) {
    if (grain == Grain::hunks) {
      edits_.push_back(hunk);
    } else {
      add_single_lines(hunk);
    }
  }
}

// Lines that set the same key are each other's versions. Those between them are paired in order.
void LineDiff::add_single_lines(const Edit& hunk) {
  std::size_t old_at = hunk.old_start;
  std::size_t new_at = hunk.new_start;
  const auto pair_up_to = [&](std::size_t old_end, std::size_t new_end) {
    while (old_at < old_end || new_at < new_end) {
      const Edit& edit =
          edits_.emplace_back(Edit{old_at, old_at < old_end ? 1U : 0U, new_at, new_at < new_end ? 1U : 0U});
      old_at += edit.old_count;
      new_at += edit.new_count;
    }
  };
  for (const Edit& run :
       changed_runs(keys_of(old_, hunk.old_start, hunk.old_count), keys_of(new_, hunk.new_start, hunk.new_count))) {
    pair_up_to(hunk.old_start + run.old_start, hunk.new_start + run.new_start);
    pair_up_to(old_at + run.old_count, new_at + run.new_count);
  }
  pair_up_to(hunk.old_start + hunk.old_count, hunk.new_start + hunk.new_count);
}

std::string LineDiff::text(const search::Mix& chosen) const {
  std::string text;
  std::size_t at = 0;
  for (std::size_t index = 0; index < edits_.size(); ++index) {
    if (!chosen[index]) continue;
    const Edit& edit = edits_[index];
    for (; at < edit.old_start; ++at) append_line(text, old_[at]);
    for (const std::string& line : std::span(new_).subspan(edit.new_start, edit.new_count)) append_line(text, line);
    at += edit.old_count;
  }
  for (; at < old_.size(); ++at) append_line(text, old_[at]);
  return text;
}

std::string LineDiff::unified(const search::Mix& chosen) const {
  constexpr std::size_t context = 3;
  std::vector<Edit> edits;
  for (std::size_t index = 0; index < edits_.size(); ++index) {
    if (chosen[index]) edits.push_back(edits_[index]);
  }
  std::string text;
  std::size_t added = 0;
  std::size_t removed = 0;
  for (auto edit = edits.begin(); edit != edits.end();) {
    const std::size_t start = edit->old_start - std::min(edit->old_start, context);
    const std::size_t new_start = start + added - removed;
    std::string body;
    std::size_t at = start;
    // Edits whose contexts touch share a hunk.
    for (; edit != edits.end() && edit->old_start <= at + 2 * context; ++edit) {
      append_marked(body, ' ', old_, at, edit->old_start);
      at = edit->old_start + edit->old_count;
      append_marked(body, '-', old_, edit->old_start, at);
      append_marked(body, '+', new_, edit->new_start, edit->new_start + edit->new_count);
      removed += edit->old_count;
      added += edit->new_count;
    }
    const std::size_t end = std::min(old_.size(), at + context);
    append_marked(body, ' ', old_, at, end);
    const auto range = [](std::size_t from, std::size_t to) {
      return fmt::format("{},{}", to > from ? from + 1 : from, to - from);
    };
    text += fmt::format("@@ -{} +{} @@\n{}", range(start, end), range(new_start, end + added - removed), body);
  }
  return text;
}

}  // namespace reprobox
