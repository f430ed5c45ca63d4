#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "runner/model/wording.hpp"
#include "runner/output/report/listings.hpp"
#include "runner/output/report/prose.hpp"
#include "runner/output/report/sides.hpp"

namespace reprobox::report {
namespace {

// Leaves the reporter room for a few lines of their own.
constexpr std::size_t markdown_budget = longest_markdown - 1500;
constexpr std::size_t most_sections = 24;
constexpr std::size_t most_open_differences = 12;
constexpr std::array<std::size_t, 3> line_widths{2000, 300, 100};

// Lines that may be shortened or left out, between an opening and a closing that may not.
struct Block {
  enum class Form { prose, settings, setting_then_prose, fenced, diff, finished };
  std::string opening;
  Strings lines;
  Form form = Form::prose;
  std::string lead;  // before each line that does not go on from the opening
  std::string closing = "\n";
  bool end_matters = false;
};

std::string backticks_beyond(std::string_view text, std::size_t fewest) {
  std::size_t run = 0;
  for (const char letter : text) {
    run = letter == '`' ? run + 1 : 0;
    fewest = std::max(fewest, run + 1);
  }
  return std::string(fewest, '`');  // NOLINT(modernize-return-braced-init-list): braces would mean two characters
}

std::string code_span(std::string_view text) {
  const bool needs_padding =
      text.empty() || contains("` ", text.substr(0, 1)) || contains("` ", text.substr(text.size() - 1));
  return fmt::format("{0}{1}{2}{1}{0}", backticks_beyond(text, 1), needs_padding ? " " : "", text);
}

std::string markdown_prose(std::string_view line) {
  std::string text;
  for (const Run& run : runs_of(line)) text += run.is_code ? code_span(run.text) : run.text;
  return text;
}

// Cuts between characters. The line is printable already.
std::string shortened(const std::string& line, std::size_t width) {
  if (line.size() <= width) return line;
  while (width > 0 && (static_cast<unsigned char>(line[width]) & 0xc0) == 0x80) --width;
  return line.substr(0, width) + "...";
}

// Sets `is_whole` if no line had to go.
std::string block_text(const Block& block, std::size_t budget, std::size_t width, bool& is_whole) {
  const bool fenced = block.form == Block::Form::fenced || block.form == Block::Form::diff;
  constexpr std::size_t room_for_remark = 60;
  std::size_t used = block.opening.size() + block.closing.size() + room_for_remark;
  std::string fence = fenced ? "```" : "";
  Strings kept;
  for (std::size_t i = 0; i < block.lines.size(); ++i) {
    std::string line = block.lines[block.end_matters ? block.lines.size() - 1 - i : i];
    if (block.form != Block::Form::finished) line = shortened(line, width);
    // A setting is for pasting, so it is code from end to end.
    const bool is_setting = (block.form == Block::Form::settings && !line.starts_with("passed in ")) ||
                            (block.form == Block::Form::setting_then_prose && i == 0);
    if (!fenced && block.form != Block::Form::finished) line = is_setting ? code_span(line) : markdown_prose(line);
    if (i > 0 || block.opening.ends_with('\n')) line.insert(0, block.lead);
    std::string wider = fenced ? backticks_beyond(line, fence.size()) : "";
    used += line.size() + 1;
    if (used + 2 * wider.size() > budget) break;
    fence = std::move(wider);
    kept.push_back(line + "\n");
  }
  is_whole = kept.size() == block.lines.size();
  const std::string remark = fmt::format("({} left out)\n", counted(block.lines.size() - kept.size(), "line"));
  if (!is_whole) kept.push_back((block.form == Block::Form::finished ? "\n" : block.lead) + remark);
  if (block.end_matters) std::ranges::reverse(kept);
  const char* language = block.form == Block::Form::diff ? "diff" : "text";
  return block.opening + (fenced ? fmt::format("{0}{1}\n{2}{0}\n", fence, language, join(kept, "")) : join(kept, "")) +
         block.closing;
}

// Long lines are shortened before any is left out, so that a list of variables still names them all.
std::string fitted(const Block& block, std::size_t budget) {
  std::string text;
  bool is_whole = false;
  for (const std::size_t width : line_widths) {
    if (!is_whole) text = block_text(block, budget, width, is_whole);
  }
  return text;
}

// Small blocks take what they need, and the large ones share the rest evenly.
std::string within_budget(const std::vector<Block>& blocks) {
  Strings texts;
  for (const Block& block : blocks) texts.push_back(fitted(block, markdown_budget));
  std::vector<std::size_t> order(blocks.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t index) { return texts[index].size(); });
  std::size_t left = markdown_budget;
  for (std::size_t done = 0; done < order.size(); ++done) {
    std::string& text = texts[order[done]];
    const std::size_t share = left / (order.size() - done);
    if (text.size() > share) text = fitted(blocks[order[done]], share);
    if (text.size() > share) text.clear();
    left -= text.size();
  }
  return join(texts, "");
}

std::string fold_opening(const std::string& title) {
  // A title may hold a file's name, and inside a tag Markdown's code spans do not work.
  return fmt::format("<details><summary>{}</summary>\n\n", html_prose(shortened(title, 80)));
}

Block folded(const Listing& listing) {
  return {fold_opening(listing.title), listing.lines, Block::Form::fenced, "", "\n</details>\n\n", listing.end_matters};
}

Block difference_table(const std::vector<Difference>& differences) {
  const auto cell = [](const std::string& text) { return replace_all(text, "|", "\\|"); };
  const auto value = [&](const std::string& words, const Json& side) {
    return cell(side.is_null() ? markdown_prose(words) : code_span(words));
  };
  Block table{.opening = "| Difference | Working side | Failing side | Verdict |\n|---|---|---|---|\n",
              .form = Block::Form::finished};
  for (const auto& [delta, role] : by_role(differences)) {
    const auto [good, bad] = describe_values(delta);
    const std::string verdict = role == Role::cause ? "**cause**" : role_words(role);
    table.lines.push_back(fmt::format("| {} | {} | {} | {} |",
                                      cell(markdown_prose(shortened(subject_of(delta.id), 120))),
                                      value(good, delta.good), value(bad, delta.bad), verdict));
  }
  if (differences.size() <= most_open_differences) {
    table.opening = "### The two sides\n\n" + table.opening;
  } else {
    table.opening = fold_opening(fmt::format("The two sides ({} differences)", differences.size())) + table.opening;
    table.closing = "\n</details>\n\n";
  }
  return table;
}

void add_answer(const Sections& answer, std::vector<Block>& blocks) {
  for (std::size_t i = 0; i < answer.size(); ++i) {
    const Section& section = answer[i];
    const bool is_one_of_many = section.topic == Section::Topic::cause || section.topic == Section::Topic::change;
    if (section.lines.empty() || (i >= most_sections && is_one_of_many)) continue;
    Block::Form form = section.topic == Section::Topic::fix ? Block::Form::settings : Block::Form::prose;
    if (section.topic == Section::Topic::change) form = Block::Form::setting_then_prose;
    blocks.push_back({fmt::format("- **{}:** ", section.label), section.lines, form, "  - ", ""});
  }
  if (!blocks.empty()) blocks.back().closing = "\n";
}

}  // namespace

std::string markdown(const Contents& contents) {
  const std::string name = contents.name.empty() ? "" : code_span(contents.name) + ": ";
  std::vector<Block> blocks{{fmt::format("## {}{}\n", name, markdown_prose(contents.title))}};
  const auto add = [&](Block block) {
    if (!block.lines.empty()) blocks.push_back(std::move(block));
  };
  add_answer(contents.answer, blocks);
  add({"", {contents.method}});
  add({"### The change\n\n", contents.change, Block::Form::diff});
  add({fmt::format("### Mechanism\n\n{}\n\n", mechanism_intro), contents.mechanism, Block::Form::fenced});
  add({"### Backtrace\n\n", contents.backtrace, Block::Form::fenced});
  add({"### Python stack, innermost first\n\n", contents.python_stack, Block::Form::fenced});
  add({"### First invalid access, by Valgrind\n\n", contents.memcheck, Block::Form::fenced});
  add({"### Last output\n\n", contents.last_output, Block::Form::fenced});
  add({fmt::format("### Replay\n\n{}\n\n", contents.replay_intro), contents.replay, Block::Form::fenced});
  add(difference_table(contents.differences));
  add({"### Held equal, and so not tested\n\n", contents.held_equal, Block::Form::prose, "- "});
  for (const Listing& listing : contents.listings) add(folded(listing));
  add(folded(trial_listing(contents)));
  add({"", contents.notes, Block::Form::prose, "", ""});
  return within_budget(blocks);
}

std::string bundle_readme(const Contents& contents) {
  return R"(# A bug that you can replay

reprobox packed this bundle. It runs a script in a rootless Linux sandbox with pinned packages, and finds which
difference between a working and a failing environment flips the outcome.

| Command | What it does |
|---|---|
| `reprobox show BUNDLE.tar.gz --manifest` | prints what a replay would run, and runs nothing |
| `reprobox run BUNDLE.tar.gz` | replays it, and says whether the outcome matches; add `--offline` if there is a `packages` folder |
| `reprobox run manifest.yaml` | runs this unpacked copy, which you may edit |
| `reprobox export BUNDLE.tar.gz -o bug` | writes a Dockerfile for it |

Without reprobox, read `manifest.yaml`: it names the system, packages, variables and script, and `files` holds the
script's files. `manifest.lock.json` has every package's version and SHA-256, and `record.json` every trial.

)" + markdown(contents);
}

}  // namespace reprobox::report
