#include <algorithm>
#include <limits>

#include "runner/cli/options.hpp"
#include "runner/cli/output.hpp"
#include "runner/cli/output_file.hpp"
#include "runner/intake/import/account.hpp"
#include "runner/intake/import/draft_manifest.hpp"
#include "runner/intake/import/recipe.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox::cli {
namespace {

constexpr std::size_t largest_pasted_text = 8 * mebibyte;
constexpr std::string_view import_example = "reprobox import report.md -o manifest.yaml --script 'python repro.py'";

std::vector<pasted::Text> read_pasted(const Strings& names) {
  std::vector<pasted::Text> texts;
  for (const std::string& name : names) {
    const bool is_input = name == "-";
    texts.push_back({is_input ? "stdin" : name, read_text_file(is_input ? "/dev/stdin" : name, largest_pasted_text)});
  }
  return texts;
}

void require_something_usable(const std::vector<pasted::Entry>& entries, const Strings& names, Redactor& redactor) {
  if (std::ranges::any_of(entries, pasted::is_usable)) return;
  Strings lines = pasted::what_was_left_out(entries, redactor);
  lines.insert(lines.begin(), fmt::format("nothing in {} describes an environment", listed(names, "or")));
  throw Error(Fault::input, join(lines, "\n  "),
              "These are read, alone or within a report:\n  " + join(pasted::known_forms(), "\n  "));
}

int run_import(const Arguments& arguments) {
  const fs::path output = required_output_path(arguments, import_example);
  const std::optional<std::string> script = arguments.value("script");
  if (script && trim(*script).empty()) throw Error(Fault::input, "--script is empty", std::string(import_example));
  Redactor redactor(arguments.values("keep-secret"));
  const std::vector<pasted::Text> texts = read_pasted(arguments.operands);
  std::vector<pasted::Entry> entries = pasted::read_texts(texts);
  pasted::learn_secrets(entries, redactor);
  redactor.learn_text(script.value_or(""));
  pasted::Draft draft = pasted::make_draft(entries);
  const Strings taken = pasted::add_recipe(draft, texts, entries, {script, is_stdout(output) ? "-" : output}, redactor);
  const bool has_own_code = !script && draft.recipe.contains("script");
  if (!has_own_code) require_something_usable(entries, arguments.operands, redactor);
  Strings read = pasted::what_was_read(entries, redactor);
  read.insert(read.end(), taken.begin(), taken.end());

  Strings replaced;
  if (arguments.has("nearest")) {
    Resources resources = open_resources(arguments);
    replaced = pasted::use_nearest(draft, resources.builder());
  }
  write_output(output, pasted::manifest_text(draft, redactor));

  for (std::string& note : draft.notes) note = printable_line(redactor.text(note));
  const std::string run = "reprobox run " + shell_word(printable_line(output.string()));
  Sections sections{{"Read", read},
                    {"Left out", pasted::what_was_left_out(entries, redactor)},
                    {"Replaced", replaced},
                    {"Hidden", redactor.hidden()},
                    {"Note", draft.notes}};
  if (arguments.has("json")) {
    print_json({{"file", output.string()},
                {"read", sections[0].lines},
                {"left_out", sections[1].lines},
                {"replaced", replaced},
                {"hidden", redactor.hidden()},
                {"note", draft.notes}});
    return exit_success;
  }
  std::erase_if(sections, [](const Section& section) { return section.lines.empty(); });
  if (is_stdout(output)) {
    progress::note(trim(sections_text(sections)));
    return exit_success;
  }
  sections.push_back(
      {"Next", {draft.recipe.contains("script") ? run : "put the failing commands under `script`, then: " + run}});
  print_sections(sections);
  return exit_success;
}

}  // namespace

Command import_command() {
  const Options own{{"script", "TEXT", "the commands that fail; without it, the report's own code"},
                    {"nearest", "", "replace versions that are gone by the nearest, and mark each"}};
  return {.name = "import",
          .summary = "make a manifest from a bug report, a CI log, a Dockerfile or a script",
          .usages = {"TEXT... -o FILE [--script TEXT]"},
          .fewest_operands = 1,
          .most_operands = std::numeric_limits<std::size_t>::max(),
          .options = combined({sharing_options("FILE", "the manifest to write"), own, grant_options(), json_option()}),
          .examples = {std::string(import_example), "reprobox import Dockerfile -o manifest.yaml",
                       "pip freeze | reprobox import - -o manifest.yaml --nearest"},
          .run = run_import};
}

}  // namespace reprobox::cli
