#include <poll.h>
#include <unistd.h>

#include <array>

#include "runner/cli/options.hpp"
#include "runner/cli/output.hpp"
#include "runner/cli/output_file.hpp"
#include "runner/intake/capture/account.hpp"
#include "runner/intake/capture/capture.hpp"
#include "runner/intake/capture/save.hpp"
#include "runner/intake/source/this_shell.hpp"
#include "sandbox/base/fd.hpp"
#include "sandbox/base/interrupt.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox::cli {
namespace {

constexpr std::string_view capture_example = "reprobox capture -o bug.yaml -- python3 train.py";

bool user_wants_large_file(const std::string& what, std::uint64_t bytes) {
  if (::isatty(STDIN_FILENO) == 0 || ::isatty(STDERR_FILENO) == 0) return false;
  progress::note(fmt::format("Take {} ({})? [y/N]", printable_line(what), format_size(bytes)));
  std::array<pollfd, 2> awaited{{{STDIN_FILENO, POLLIN}, {interrupt::descriptor(), POLLIN}}};
  ::poll(awaited.data(), awaited.size(), -1);
  interrupt::stop_if_asked();
  std::array<char, 256> answer{};
  return to_lower(trim({answer.data(), read_some(STDIN_FILENO, answer.data(), answer.size())})).starts_with('y');
}

capture::Choices capture_choices(const Arguments& arguments) {
  capture::Choices choices{kept_secrets(arguments)};
  const std::optional<std::string> text = arguments.value("max-file-size");
  if (!text) {
    choices.sizes.takes = user_wants_large_file;
  } else if (const std::optional<std::uint64_t> size = parse_size(*text)) {
    choices.sizes.large = *size;
  } else {
    throw Error(Fault::input, fmt::format("--max-file-size needs a size such as 200M, not `{}`", *text));
  }
  return choices;
}

void print_capture(const capture::Observation& seen, const capture::Draft& draft, const fs::path& file) {
  Record record;
  record.outcome = seen.outcome;
  record.manifest.timeout = seen.invocation.timeout;
  Sections sections = outcome_sections(record);
  sections.emplace_back();
  const auto add = [&](const std::string& label, Strings lines) {
    for (std::string& line : lines) line = printable_line(line);
    if (!lines.empty()) sections.push_back({label, lines});
  };
  add("Took", capture::things_taken(draft));
  add("Replaced", draft.replaced);
  add("Unchecked", draft.unchecked);
  add("Hid", draft.withheld);
  add("Left", draft.not_carried);
  sections.emplace_back();
  const std::string name = shell_word(file.native());
  add("Wrote", {draft.copies.empty() ? fmt::format("{}; read it before you share it", name)
                                     : fmt::format("{} and {}; read them before you share them", name,
                                                   shell_word(capture::files_folder_of(file).native()))});
  if (seen.outcome.kind == sandbox::Kind::pass) {
    add("Compare", {fmt::format("reprobox bisect {} BAD.yaml, with a capture from where it fails", name)});
  } else {
    add("Replay", {"reprobox run " + name});
  }
  print_sections(sections);
}

void print_capture_json(const capture::Observation& seen, const capture::Draft& draft, const fs::path& file) {
  print_json({{"output", file.native()},
              {"outcome", seen.outcome},
              {"traced", seen.traced},
              {"manifest", draft.document},
              {"copied", capture::copied_paths(draft)},
              {"replaced", draft.replaced},
              {"unchecked", draft.unchecked},
              {"hidden", draft.withheld},
              {"not_carried", draft.not_carried}});
}

int capture_this_machine(const Arguments& arguments) {
  if (arguments.command.empty()) {
    throw Error(Fault::input, "`capture` needs a command after `--`", fmt::format("For example: {}", capture_example));
  }
  const fs::path file = required_output_path(arguments, capture_example);
  capture::check_destination(file, arguments.has("force"));
  const capture::Choices choices = capture_choices(arguments);
  const capture::Invocation invocation{arguments.command, fs::current_path(), variables_of_this_process(),
                                       duration_option(arguments, "timeout").value_or(capture::usual_capture_timeout)};
  Resources resources = open_resources(arguments);
  progress::note(
      fmt::format("Running the command on this machine, unconfined and with no input, for up to {} (--timeout).",
                  format_duration(invocation.timeout)));
  capture::Observation seen = capture::observe_and_test_variables(resources.launcher(), invocation, choices);
  const capture::Draft draft = capture::draft_manifest(resources.builder(), seen, choices);
  capture::save(draft, file);
  seen.outcome.out = draft.out;
  seen.outcome.err = draft.err;
  arguments.has("json") ? print_capture_json(seen, draft, file) : print_capture(seen, draft, file);
  return exit_success;
}

}  // namespace

Command capture_command() {
  const Options own{{"max-file-size", "SIZE", "take files up to this size and no larger, without asking"},
                    {"timeout", "TIME", "count the command as hung after this long; 10m if not given"},
                    {"offline", "", "do not ask the archives which versions they still serve"}};
  return {.name = "capture",
          .summary = "run a command on this machine and write a manifest of what it used",
          .usages = {"-o FILE -- COMMAND..."},
          .takes_command = true,
          .options = combined({sharing_options("FILE", "the manifest to write"), own, json_option()}),
          .examples = {std::string(capture_example),
                       "reprobox capture -o hang.yaml --timeout 20s -- sh -c './server --check'"},
          .run = capture_this_machine};
}

}  // namespace reprobox::cli
