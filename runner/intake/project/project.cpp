#include "runner/intake/project/project.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "images/client/client.hpp"
#include "images/pip/version.hpp"
#include "runner/intake/project/days.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox::project {
namespace {

constexpr Seconds usual_test_timeout{1800};
// For a project whose version is not known. Its plug-ins set lower bounds on it more often than upper ones.
constexpr const char* unknown_version = "9999";

bool is_bin_of_environment(const fs::path& folder) {
  return folder.filename() == "bin" && is_virtual_environment(folder.parent_path());
}

// The programs of the owner's environment would run with its packages, and not with a side's.
Wishes without_own_environment(Wishes wishes) {
  Strings path = split(wishes.shell["PATH"], ":");
  const bool has_conda = wishes.shell.contains("CONDA_PREFIX") && wishes.shell["CONDA_DEFAULT_ENV"] != "base";
  std::erase_if(path, [&](const std::string& folder) {
    return is_bin_of_environment(folder) || (has_conda && folder == wishes.shell["CONDA_PREFIX"] + "/bin");
  });
  wishes.shell["PATH"] = join(path, ":");
  for (const char* name : {"VIRTUAL_ENV", "PYTHONHOME", "CONDA_PREFIX", "CONDA_DEFAULT_ENV"}) wishes.shell.erase(name);
  const fs::path program = wishes.command.at(0);
  if (is_bin_of_environment(program.parent_path()) || RE2::FullMatch(program.filename().native(), R"(python[\d.]*)"))
    wishes.command[0] = program.filename().native().starts_with("python3.") ? "python3" : program.filename();
  return wishes;
}

bool is_python_program(const fs::path& program) {
  if (program.parent_path().filename() == "shims") return true;
  const std::string start = fs::file_size(program) < mebibyte ? first_line(read_file(program)) : "";
  return start.starts_with("#!") && contains(start, "python");
}

// These start the tests in the environment that they are given, or are no part of it.
bool is_a_launcher(const std::string& name) { return RE2::FullMatch(name, "poetry|pdm|pipenv|uv|hatch|meson|scons"); }

// Their folders are ignored by git, and so are the same on both sides.
void warn_of_other_packages(const Tree& good, const Tree& bad, const fs::path& folder) {
  for (const auto& [file, installed] : {std::pair("package.json", "node_modules"),
                                        {"package-lock.json", "node_modules"},
                                        {"composer.lock", "vendor"},
                                        {"Gemfile.lock", "vendor/bundle"}}) {
    if (!fs::exists(folder / installed) || good.text_of(file) == bad.text_of(file)) continue;
    return progress::warn(
        fmt::format("{} differs between the sides, but both get today's {}. Let the command install "
                    "the packages first: -- sh -c 'INSTALL && TEST'",
                    file, installed));
  }
}

Error about_side(const SidePlan& side, const Error& error) {
  if (error.fault() != Fault::environment) return error;
  return {error.fault(),
          fmt::format("the {} side ({}): {}", side.role, side_in_words(side),
                      replace_all(error.what(), "the manifest", "the project")),
          side.choice.listing || side.choice.day.empty()
              ? error.remedy()
              : "If a requirement did not exist on that day, name a later one."};
}

}  // namespace

Project::Project(Resources& resources, Wishes wishes)
    : resources_(resources),
      wishes_(std::move(wishes)),
      folder_(fs::current_path()),
      script_(script_with_metadata(folder_, wishes_.command)),
      trees_(folder_, resources.store(), script_.empty() || script_.starts_with("..") ? Strings() : Strings{script_}),
      bad_(wishes_.bad ? choose_side(trees_, "bad", *wishes_.bad) : present_side(trees_, wishes_.shell)),
      maker_(resources.builder(), {.folder = folder_}) {
  resources.builder().context().grants.given.insert("host");
  // Like uv, we take such a script to need nothing of the project around it.
  if (!script_.empty() && !wishes_.bad) bad_ = {trees_.as_it_is()};
}

std::string Project::bad_day() const { return bad_.day.empty() ? today() : bad_.day; }

Source Project::against(const std::string& good) { return compared_with(choose_side(trees_, "good", good)); }

Source Project::against_day(const std::string& day) { return compared_with(side_on_day(trees_, day)); }

Environment Project::environment_of(const SidePlan& side) const {
  const bool has_packages = !side.interpreter.empty() || !side.conda.empty();
  const Wishes wishes = has_packages ? without_own_environment(wishes_) : wishes_;
  Environment environment = side.choice.tree.files;
  for (const auto& [name, value] : wishes.shell) environment[variable_id(name)] = value;
  environment.erase("env:_");  // the path of reprobox itself
  environment["script"] = wishes.command;
  return environment;
}

// That new build tools cannot read the project may be the very failure, so the other side's are tried too.
void Project::complete(SidePlan& side, const SidePlan& other) {
  if (!side.description.is_dynamic) return;
  std::optional<Error> first;
  for (const std::string& day : {side.choice.day, other.choice.day}) {
    images::Request request = request_without_pip(side);
    request.as_of = day;
    for (const std::string& spec : pip_specs(side, "")) {
      if (spec.starts_with('-') && spec != "--no-deps") request.specs["pip"].push_back(spec);
    }
    try {
      const std::string tagged = trees_.tagged_version();
      return ask_build_backend(resources_.builder(), maker_, request, environment_of(side),
                               tagged.empty() ? unknown_version : tagged, side.description);
    } catch (const Error& error) {
      if (error.fault() != Fault::environment) throw;
      if (!first) first = error;
    }
  }
  if (side.role == "good") throw about_side(side, *first);
  progress::warn("the bad side's build does not tell what it needs, so it gets the good side's requirements");
  side.description = other.description;
}

BuildChoices Project::build_choices(const SidePlan& good, const SidePlan& bad) const {
  const Description& description = bad.description.is_package ? bad.description : good.description;
  BuildChoices choices{description.name, description.version, !bad.choice.listing || !bad.choice.listing->has_a_copy,
                       good.description.may_not_build || bad.description.may_not_build ||
                           good.description.is_package != bad.description.is_package};
  if (!images::pip::is_version(choices.version)) choices.version = trees_.tagged_version();
  if (choices.version.empty()) choices.version = unknown_version;
  choices.version = replace_all(choices.version, "-", "_");
  return choices;
}

Strings Project::pip_specs(const SidePlan& side, const std::string& own_name) const {
  images::Manager& pip = resources_.builder().manager("pip");
  images::Request request;
  Strings names{own_name};
  const auto add = [&](const Line& line, bool unless_listed) {
    try {
      const std::string name = line.text.starts_with('-') ? "" : pip.name_in(line.text);
      if (!name.empty() && (name == own_name || (unless_listed && std::ranges::count(names, name) > 0))) return false;
      names.push_back(name);
      pip.read_specs(
          {line.text}, [&](const fs::path& path) { return fs::weakly_canonical(folder_ / path); }, request);
      return true;
    } catch (const Error& error) {
      throw Error(error.fault(), fmt::format("{}: {}", line.place, error.what()), error.remedy());
    }
  };
  const std::optional<Listing>& listing = side.choice.listing;
  for (const std::string& text : listing ? listing->pip : Strings()) add({text, side.choice.listed_in}, false);
  // A list names no index, and no limit on build tools.
  for (const Line& line : side.description.requirements()) {
    if (!listing || (line.text.starts_with('-') && !line.text.starts_with("--constraint"))) add(line, false);
  }
  bool is_whole = listing && listing->is_whole;
  for (const std::string& text : wishes_.with) {
    if (add({text, "--with"}, listing.has_value())) is_whole = false;
  }
  if (is_whole) request.specs["pip"].emplace_back("--no-deps");
  return request.specs["pip"];
}

// A list may contradict itself, as pip lets an environment do, and an index may not tell the days of its files.
images::Pins Project::pins_of(const SidePlan& side, images::Request& request) const {
  progress::status(fmt::format("Resolving the {} side", side.role));
  std::vector<images::Request> ways{request};
  if (side.choice.listing) {
    if (request.specs.contains("pip")) add_once(ways.emplace_back(request).specs["pip"], "--no-deps");
    ways.emplace_back(request).as_of.clear();
  }
  std::optional<Error> first;
  for (const images::Request& way : ways) {
    try {
      images::Pins pins = resources_.builder().resolve(way);
      request = way;
      return pins;
    } catch (const Error& error) {
      if (error.fault() != Fault::environment && error.fault() != Fault::input) throw;
      if (!first) first = error;
    }
  }
  throw about_side(side, *first);
}

// A pytest from elsewhere on PATH would run with neither side's packages.
void Project::require_program(const Source& source, bool has_packages) {
  const Trial bad = own_trial(source.manifest, source.lock);
  const std::string name = bad.environment.at("script").at(0);
  if (contains(name, "/")) return;
  std::optional<fs::path> elsewhere;
  for (const std::string& folder : split(value_text(entries_of(bad.environment, DeltaKind::env)["PATH"]), ":")) {
    if (!elsewhere && fs::is_regular_file(fs::path(folder) / name)) elsewhere = fs::path(folder) / name;
  }
  if (elsewhere && (!has_packages || is_a_launcher(name) || !is_python_program(*elsewhere))) return;
  for (const auto& [role, trial] :
       {std::pair("good", good_trial(source.manifest, source.lock)), std::pair("bad", bad)}) {
    try {
      if (maker_.installs(trial, name)) continue;
    } catch (const Error& error) {
      if (error.fault() != Fault::environment) throw;
      continue;  // its first trial will say so
    }
    if (!has_packages) throw Error(Fault::input, fmt::format("there is no program `{}` on PATH", name));
    throw Error(Fault::input, fmt::format("no package of the {} side has a program `{}`", role, name),
                fmt::format("If the project does not declare it, add --with {}. Aliases, pipes and NAME=VALUE need a "
                            "shell: -- sh -c '...'",
                            shell_word(name)));
  }
}

Source Project::compared_with(SideChoice good_choice) {
  SidePlan good{"good", std::move(good_choice)};
  SidePlan bad{"bad", bad_};
  for (SidePlan* side : {&good, &bad}) {
    side->description = describe(side->choice.tree, script_);
    RE2::FullMatch(wishes_.command.at(0), R"((?:.*/)?python(3\.\d+))", &side->named_python);
  }
  warn_of_other_packages(good.choice.tree, bad.choice.tree, folder_);
  if (!script_.empty() && !good.choice.tree.commit.empty()) good.choice.listing.reset();
  const bool has_packages =
      !good.description.files.empty() || !bad.description.files.empty() || good.choice.listing || !wishes_.with.empty();
  if (!has_packages && good.choice.tree.commit.empty()) {
    throw Error(
        Fault::input, "this folder has no commit of that day, and nothing that says which packages it needs",
        "Start where pyproject.toml, setup.cfg, setup.py, requirements.txt or environment.yml lies, or name the\n"
        "packages with --with.");
  }
  if (has_packages) choose_pythons(resources_.builder(), good, bad);
  progress::note(
      fmt::format("Good: {}\nBad:  {}", printable_line(side_in_words(good)), printable_line(side_in_words(bad))));
  complete(good, bad);
  complete(bad, good);

  const BuildChoices choices = build_choices(good, bad);
  const auto side_of = [&](const SidePlan& plan) {
    Side side{request_without_pip(plan), environment_of(plan)};
    if (!has_packages) return Side{{"host", side.request.arch}, side.environment};
    Strings specs = pip_specs(plan, choices.name);
    if (good.description.is_package || bad.description.is_package) {
      const Description& built = plan.description.is_package  ? plan.description
                                 : bad.description.is_package ? bad.description
                                                              : good.description;
      specs.push_back(stand_in_spec(resources_.store(), choices, built.build_requires));
      side.environment["setup"] = setup_script(choices);
    }
    if (!std::ranges::all_of(specs, [](const std::string& spec) { return spec.starts_with('-'); }))
      side.request.specs["pip"] = specs;
    return side;
  };
  Side baseline = side_of(good);
  Side own = side_of(bad);
  images::Lock lock{.baseline = pins_of(good, baseline.request)};
  lock.own = pins_of(bad, own.request);
  if (baseline.request == own.request) lock.baseline.reset();
  const Source source{.manifest = {.name = folder_.filename(),
                                   .own = own,
                                   .baseline = baseline,
                                   .timeout = usual_test_timeout,
                                   .folder = folder_},
                      .lock = lock,
                      .unconfined = true};
  resources_.builder().prepare({&lock.own, lock.baseline ? &*lock.baseline : &lock.own});
  require_program(source, has_packages);
  return source;
}

}  // namespace reprobox::project
