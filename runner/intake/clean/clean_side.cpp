// Nothing is cloned or copied, and a home is never walked. The bad side is traced, and what it touched of the user's
// own files is hidden from the good side. That side may then turn to other files, so it is traced in turn, and these
// are hidden too, until it touches nothing that an empty home and a fresh clone would lack.
#include "runner/intake/clean/clean_side.hpp"

#include <re2/re2.h>

#include <algorithm>

#include <unistd.h>
#include "runner/intake/clean/personal_files.hpp"
#include "runner/model/surroundings.hpp"
#include "runner/trial/executor/spec_maker.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox::clean {
namespace {

std::string variable_of(const Side& side, std::string_view name) {
  const auto entry = side.environment.find(variable_id(name));
  return entry != side.environment.end() && entry->second.is_string() ? value_text(entry->second) : "";
}

// Empty where there is none that could be emptied.
fs::path home_of(const Side& side) {
  std::error_code absent;
  const fs::path home = fs::canonical(variable_of(side, "HOME"), absent);
  const bool is_the_systems = !home.has_relative_path() || home == "/usr" || home == "/etc" || home == "/var";
  return is_the_systems || !fs::is_directory(home, absent) ? fs::path() : home;
}

// The shell may know the checkout by a name that leads through a link.
std::string top_as_the_shell_has_it(const Manifest& manifest, const fs::path& top) {
  const std::string below = manifest.folder.native().substr(top.native().size());
  const std::string here = variable_of(manifest.own, "PWD");
  const std::string named = here.substr(0, here.size() - std::min(here.size(), below.size()));
  std::error_code absent;
  const bool fits = here.starts_with('/') && here.ends_with(below) && fs::equivalent(named, top, absent);
  return fits ? named : top.native();
}

// A clone keeps the folder's name, which some projects count on.
std::string plain_path_for(const fs::path& top) {
  const std::string name = top.filename();
  return fs::path(folder_for_clones) / (RE2::FullMatch(name, R"(\w[\w.-]{0,31})") ? name : "checkout");
}

void move_checkout(Manifest& manifest, const fs::path& top) {
  manifest.own.environment[workdir_id] = workdir_setting().read(top_as_the_shell_has_it(manifest, top));
  manifest.baseline->environment[workdir_id] = plain_path_for(top);
  for (Side* side : {&manifest.own, &*manifest.baseline}) side->environment.erase("env:PWD");  // it follows the workdir
}

void keep_installations_on_path(Manifest& manifest, Installations& installations) {
  Strings path;
  for (const std::string& folder : split(variable_of(manifest.own, "PATH"), ":")) {
    if (installations.add_folder_of_programs(manifest.folder / folder)) add_once(path, folder);
  }
  for (const std::string& folder : split(variable_of(*manifest.baseline, "PATH"), ":")) add_once(path, folder);
  manifest.baseline->environment["env:PATH"] = join(path, ":");
}

// Without these there would be nothing to run, and nowhere to run it.
void keep_what_starts_the_command(const Manifest& manifest, const std::optional<Checkout>& checkout,
                                  Installations& installations) {
  const auto keep = [&](const fs::path& path) {
    std::error_code absent;
    installations.add(fs::canonical(path.parent_path(), absent) / path.filename());
  };
  for (const std::string& named : {variable_of(manifest.own, "HOME"), workdir_of(manifest.own.environment)}) {
    std::error_code absent;
    for (fs::path path = named; path.is_absolute() && path.has_relative_path(); path = path.parent_path()) {
      if (fs::is_symlink(path, absent)) keep(path);
    }
  }
  if (checkout && !is_beneath(checkout->git_folder(), checkout->top())) installations.add(checkout->git_folder());
  const fs::path program = manifest.own.environment.at("script").at(0).get<std::string>();
  for (const fs::path folder :
       split(variable_of(program.is_absolute() ? manifest.own : *manifest.baseline, "PATH"), ":")) {
    const fs::path file = folder / program.filename();
    if ((program.has_parent_path() && file != program) || ::access(file.c_str(), X_OK) < 0) continue;
    if (!is_beneath(manifest.folder / file, checkout ? checkout->top() : manifest.folder)) keep(file);
    break;
  }
}

sandbox::Activity activity_of(images::Builder& builder, const Conditions& conditions, Trial trial) {
  trial.watch = sandbox::Watch::activity;
  sandbox::Outcome outcome = builder.context().launcher.run(SpecMaker(builder, conditions).make(trial));
  sandbox::require_started(outcome);
  if (!outcome.activity) {
    throw Unsupported("`clean` has to see which files the command opens, and this host refuses to trace it",
                      "`reprobox doctor` says how to allow ptrace. `bisect -- COMMAND` works without it.");
  }
  if (outcome.activity->truncated) progress::warn("the command touches too many files, and some are on both sides");
  return std::move(*outcome.activity);
}

void announce_sides(const Manifest& manifest, bool is_checkout, bool has_home, const Installations& installations) {
  const std::string source =
      is_checkout
          ? "HEAD as a fresh clone has it, at " + workdir_of(manifest.baseline->environment)
          : "this folder as it is (it is no git checkout or HEAD has no file here, so it is compared with itself)";
  progress::note(
      fmt::format("Good side: {}, with {}clean variables.\nBad side: this folder, home and shell as they are.", source,
                  has_home ? "an empty home and " : ""));
  Strings kept;
  for (const fs::path& folder : installations.folders()) {
    if (fs::exists(folder)) kept.push_back(folder);
  }
  if (!kept.empty()) progress::note(printable_line("On both sides: " + listed_briefly(kept, 6) + "."));
}

}  // namespace

void add_clean_side(images::Builder& builder, Manifest& manifest, const std::optional<std::string>& input) {
  const std::optional<Checkout> checkout = Checkout::around(manifest.folder);
  const fs::path home = home_of(manifest.own);
  if (checkout) move_checkout(manifest, checkout->top());
  Installations installations(home, checkout ? checkout->top() : manifest.folder);
  keep_installations_on_path(manifest, installations);
  announce_sides(manifest, checkout.has_value(), !home.empty(), installations);
  keep_what_starts_the_command(manifest, checkout, installations);

  PersonalFiles files(home, manifest.folder, checkout, installations);
  const Strings path = split(variable_of(manifest.own, "PATH"), ":");
  const auto finds_more = [&](const Trial& trial) {
    const sandbox::Activity activity = activity_of(builder, {manifest, sandbox::Mode::throw_away, input}, trial);
    const fs::path top = workdir_of(trial.environment);
    for (const fs::path program : activity.programs) {
      installations.add_program(program, std::ranges::count(path, program.parent_path().native()) > 0);
    }
    files.note(activity, top);
    const Side before = *manifest.baseline;
    files.fill(manifest, builder.context().store);
    return before != *manifest.baseline;
  };
  files.fill(manifest, builder.context().store);
  progress::status("Seeing which files the command touches");
  finds_more(own_trial(manifest, {}));
  constexpr int most_rounds = 8;
  for (int round = 1; finds_more(good_trial(manifest, {})); ++round) {
    if (round < most_rounds) continue;
    progress::warn("the command turns to other files of yours in every run, so the good side still sees some");
    break;
  }
  for (const fs::path& folder : files.crowded()) {
    progress::warn(printable_line(fmt::format(
        "{} has too many entries to try, so those that were not opened are on both sides", folder.native())));
  }
}

}  // namespace reprobox::clean
