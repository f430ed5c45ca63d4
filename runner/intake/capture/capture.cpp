#include "runner/intake/capture/capture.hpp"

#include <re2/re2.h>
#include <algorithm>
#include <cmath>

#include "runner/intake/capture/host_files.hpp"
#include "runner/intake/capture/machine.hpp"
#include "runner/intake/capture/needed_variables.hpp"
#include "runner/intake/capture/packages.hpp"
#include "runner/intake/capture/surroundings.hpp"
#include "runner/intake/capture/variables.hpp"
#include "runner/model/manifest.hpp"
#include "runner/secrets/file_redaction.hpp"
#include "runner/trial/failure/failure.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::capture {
namespace {

std::string moved_word(const std::string& word, const fs::path& folder, const Relocation& move) {
  if (word.starts_with('/') || !contains(word, "/") || real_path(folder / word).empty()) return move(word);
  // A relative path may lead into a folder that has moved on its own, such as venv/bin.
  const fs::path target = move((folder / word).lexically_normal().native());
  return (fs::path(move(folder.native())) / word).lexically_normal() == target ? word : target.native();
}

void take_command(const Invocation& invocation, const Relocation& move, Draft& draft) {
  Strings words;
  for (const std::string& word : invocation.command) words.push_back(moved_word(word, invocation.folder, move));
  std::string folder = move(invocation.folder.native());
  if (folder == work_folder) {
    draft.document["command"] = words;
  } else {
    // By way of /work, the shell would not see the shape of the path.
    if (draft.document.contains("/system/workdir"_json_pointer)) folder.replace(0, work_folder.size(), ".");
    draft.document["script"] =
        fmt::format("mkdir -p {0}\ncd {0}\nexec {1}\n", shell_word(folder), shell_command(words));
  }
}

void take_outcome(const Observation& seen, Draft& draft) {
  const sandbox::Outcome& outcome = seen.outcome;
  // The sandbox may be on a slower machine.
  const Seconds ample(std::ceil(5 * outcome.duration.count()));
  if (outcome.kind == sandbox::Kind::timeout) {
    draft.document["expect"]["timeout"] = true;
    draft.document["timeout"] = exact_duration(seen.invocation.timeout);
    return;
  }
  if (ample > Manifest().timeout) draft.document["timeout"] = exact_duration(ample);
  if (outcome.kind == sandbox::Kind::crash && outcome.signal) draft.document["expect"]["signal"] = *outcome.signal;
  // Untraced, a status above 128 may be a shell's word for a crash.
  if (outcome.kind == sandbox::Kind::fail && outcome.exit && seen.traced)
    draft.document["expect"]["exit"] = *outcome.exit;
}

// Nearly every error exits 1, so the status alone would let any other failure pass for this one. The longest phrase
// of its last words is the likeliest to come again: a program's name, a number, a path or a secret ends a phrase.
void expect_last_words(const Observation& seen, Draft& draft) {
  if (!draft.document.contains("/expect/exit"_json_pointer)) return;
  static const RE2 varying(R"([\w.~+@%-]*(/+[\w.~+@%-]+)+/?|\b0x[[:xdigit:]]+|\b[[:xdigit:]]{7,}\b|\d+)", RE2::Latin1);
  std::string masked =
      read_failure({.kind = sandbox::Kind::fail, .exit = seen.outcome.exit, .out = draft.out, .err = draft.err})
          .summary;
  RE2::GlobalReplace(&masked, varying, ":");
  std::string longest;
  for (const std::string& stretch : split(masked, ":<>'\"`\\.+*?()|[]{}^$")) {
    const std::string words = trim(stretch);
    const bool was_said = contains(seen.outcome.err, words) || contains(seen.outcome.out, words);
    if (words.size() > longest.size() && was_said) longest = words;
  }
  constexpr std::size_t least_telling = 8;
  if (longest.size() >= least_telling) draft.document["expect"]["output"] = longest;
}

// The sandbox has no virtual environment: its Python holds the packages itself.
void stand_in_for_environments(const Observation& seen, const Pythons& pythons, const Relocation& own, Draft& draft) {
  const auto link = [&](const std::string& name, const std::string& target) {
    if (name != target) draft.document["files"][name] = {{"link", target}};
  };
  const auto is_named = [&](const std::string& text) {
    return contains(draft.document.value("command", Json()).dump() + draft.document.value("script", ""), text) ||
           std::ranges::any_of(draft.copies, [&](const auto& copy) { return contains(copy.second.content, text); });
  };
  for (const std::string& folder : pythons.virtual_environments) {
    if (is_named(fs::path(folder).filename() / "bin") || seen.activity.used.contains(folder + "/bin/activate")) {
      link(own(folder + "/bin"), pythons.bin_inside());
    }
    if (pythons.in_conda() || pythons.interpreter.empty()) continue;
    for (const std::string& name : Strings{"python", "python3", "python" + pythons.series}) {
      if (seen.activity.used.contains(folder + "/bin/" + name)) link("/usr/local/bin/" + name, pythons.interpreter);
    }
  }
}

void hide_secrets(const Observation& seen, Redactor& redactor, Draft& draft) {
  redactor.learn_command(seen.invocation.command);
  for (const std::string& output : {seen.outcome.out, seen.outcome.err}) redactor.learn_text(output, Syntax::output);
  draft.document = redactor.json(draft.document);
  draft.out = redactor.text(seen.outcome.out, Syntax::output);
  draft.err = redactor.text(seen.outcome.err, Syntax::output);
  for (auto& [path, copy] : draft.copies) {
    std::string content;
    redact_file(redactor, FileContent::in_memory(path, copy.content),
                [&](std::string_view piece) { content += piece; });
    copy.content = std::move(content);
  }
  for (Strings* sentences : {&draft.replaced, &draft.unchecked, &draft.withheld, &draft.not_carried}) {
    for (std::string& sentence : *sentences) sentence = redactor.text(sentence);
  }
  if (!redactor.hidden().empty()) {
    draft.withheld.insert(draft.withheld.begin(),
                          fmt::format("now {}: {}; see --keep-secret", redacted, listed(redactor.hidden())));
  }
}

std::string heading(const Observation& seen, const Draft& draft, const Relocation& move) {
  const sandbox::Outcome& outcome = seen.outcome;
  const std::string ending = outcome.kind == sandbox::Kind::pass      ? "passed"
                             : outcome.kind == sandbox::Kind::timeout ? "did not end in time"
                             : outcome.signal                         ? "died of " + *outcome.signal
                                              : fmt::format("exited with {}", outcome.exit.value_or(1));
  std::string text = fmt::format("Captured from a machine where the command {}.\nNot carried:", ending);
  for (const std::string& sentence : draft.not_carried) text += "\n- " + printable_line(move(sentence));
  if (!draft.unset_variables.empty())
    text += "\n- the values of these variables: " + printable_line(join(draft.unset_variables, " "));
  return text;
}

}  // namespace

Observation observe_and_test_variables(sandbox::Launcher& launcher, const Invocation& invocation,
                                       const Choices& choices) {
  Observation seen = observe(launcher, invocation);
  seen.variable_test = test_variables(launcher, seen, unknown_variables(invocation, Redactor(choices.kept_secrets)));
  return seen;
}

Draft draft_manifest(images::Builder& builder, const Observation& seen, const Choices& choices) {
  Draft draft;
  Redactor redactor(choices.kept_secrets);
  draft.document["reprobox"] = manifest_format;
  Inventory inventory = take_inventory(seen);
  images::Request request = pin_packages(inventory, draft);
  const Marks marks = replace_unserved(builder, request, inventory, draft);

  const Relocation own = move_own_folders(seen, inventory);
  Relocation move = move_environments(own, inventory.pythons);
  keep_user_packages(inventory, own, move, draft);
  keep_shape_of_path(seen, own, draft);
  take_command(seen.invocation, move, draft);
  take_outcome(seen, draft);
  take_variables(seen, inventory, move, redactor, draft);
  take_settings(seen, draft);
  take_loose_files(seen, inventory, move, choices.sizes, redactor, draft);
  stand_in_for_environments(seen, inventory.pythons, own, draft);
  take_generated_files(seen, inventory, request.specs["apt"], draft);
  write_packages(request, marks, draft);
  name_what_stays_behind(seen, draft);

  if (!draft.setup.empty()) draft.document["setup"] = join(draft.setup, "\n") + "\n";
  hide_secrets(seen, redactor, draft);
  expect_last_words(seen, draft);
  draft.comments[""] = heading(seen, draft, move);
  return draft;
}

}  // namespace reprobox::capture
