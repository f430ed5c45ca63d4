#include "runner/cli/project_sides.hpp"

#include "runner/cli/output.hpp"
#include "runner/cli/output_file.hpp"
#include "runner/cli/sharing.hpp"
#include "runner/diagnose/jobs/upgrade.hpp"
#include "runner/intake/project/good_day.hpp"
#include "runner/intake/project/portable.hpp"
#include "runner/intake/source/this_shell.hpp"
#include "runner/trial/failure/failure.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox::cli {
namespace {

std::optional<std::string> error_of_good_side(Resources& resources, const Source& source, const jobs::TrialPlan& plan) {
  const Record record{.unconfined = true, .manifest = source.manifest, .lock = source.lock};
  const std::optional<TrialResult> result =
      jobs::make_runner(resources, record, {.input = plan.input}).run(good_trial(source.manifest, source.lock));
  if (!result) throw Error(Fault::interrupt, "interrupted");
  const sandbox::Outcome& outcome = result->outcome;
  if (outcome.kind == sandbox::Kind::pass) return std::nullopt;
  return outcome.kind == sandbox::Kind::error ? outcome.error : read_failure(outcome, result->phase).summary;
}

std::set<DeltaId> ids_in_causes_of(const Record& record) {
  std::set<DeltaId> ids;
  for (const Deltas& cause : record.bisect ? record.bisect->causes : std::vector<Deltas>()) {
    // A Python of this machine becomes one of conda's.
    for (const Delta& delta : cause) ids.insert(delta.id.kind() == DeltaKind::os ? DeltaId("conda:python") : delta.id);
  }
  return ids;
}

}  // namespace

bool names_project_sides(const Arguments& arguments) {
  if (!arguments.has("good") && (arguments.has("bad") || arguments.has("with"))) {
    throw Error(Fault::input, "--bad and --with need --good",
                "Name a day on which it worked, or let reprobox seek one: reprobox bisect --good auto -- pytest");
  }
  return arguments.has("good") && arguments.value("good") != "clean";
}

Source open_project(Resources& resources, const Arguments& arguments, const jobs::TrialPlan& plan) {
  if (arguments.command.empty() || !arguments.operands.empty()) {
    throw Error(Fault::input, "--good needs a command after `--`, and takes no SOURCE",
                "For example: reprobox bisect --good 2024-10-25 -- pytest");
  }
  if (plan.in_place || plan.on_slurm) {
    throw Error(Fault::input, fmt::format("--good cannot go with {}", plan.in_place ? "--in-place" : "--on slurm"),
                "Its trials change the project's files, so they run here and their writes vanish.");
  }
  if (resources.launcher().throw_away() == sandbox::ThrowAway::none) {
    throw Unsupported(
        "this host has neither namespaces nor Landlock, so a trial's writes cannot be kept from your files",
        "`reprobox doctor` says how to allow them.");
  }
  project::Project project(
      resources, {arguments.value("bad"), arguments.values("with"), arguments.command, variables_of_this_process()});
  const std::string good = *arguments.value("good");
  std::error_code unusable;
  Source source = good != "auto" || fs::is_regular_file(good, unusable)
                      ? project.against(good)
                      : project::against_a_good_day(project, [&](Source& tried) {
                          apply_changes(arguments, tried.manifest);
                          return error_of_good_side(resources, tried, plan);
                        });
  apply_changes(arguments, source.manifest);
  return source;
}

bool is_own_project(const Source& source) { return source.is_ours && source.record->unconfined && source.lock; }

Record portable_record(Resources& resources, const Arguments& arguments, const Record& record, bool searched) {
  resources.builder().context().grants.given.insert("host");  // to ask its Pythons for their versions
  const Source source = project::on_a_pinned_system(resources.builder(), record);
  if (!searched) return record_of(source);
  progress::note(fmt::format("Searching again on {}, which the bundle pins (--no-check skips this).",
                             source.manifest.own.request.os));
  const jobs::Result result =
      jobs::bisect(resources, source, trial_plan(arguments),
                   {.tries = record.bisect && record.bisect->flaky ? std::nullopt : std::optional<std::size_t>(2)});
  if (result.trouble) throw Error(*result.trouble);
  if (ids_in_causes_of(result.record) != ids_in_causes_of(record) ||
      result.record.failure.has_value() != record.failure.has_value()) {
    progress::warn(
        fmt::format("the bundle does not give the answer that this machine gave; see `reprobox show {}`.\n"
                    "It has no network, and none of your other programs, variables and ignored files.",
                    result.record.id));
  }
  return result.record;
}

int export_constraints(const Arguments& arguments) {
  const fs::path output = required_output_path(arguments, "reprobox export last --as constraints -o constraints.txt");
  Resources resources = open_resources(arguments);
  Source source = open_source(resources, arguments.operands[0], Purpose::run);
  // To run the user's own command once more is what this is for.
  source.unconfined = source.is_ours && source.record->unconfined;
  if (source.unconfined) resources.builder().context().grants.given.insert("host");
  jobs::Upgrade upgrade = jobs::largest_upgrade(resources, source, {});

  // The file is made to be committed, and an error may quote a secret.
  Redactor redactor = redactor_for(arguments);
  for_sharing(*source.record, resources.store(), redactor);
  Json caps = Json::array();
  Strings lines;
  for (jobs::Cap& cap : upgrade.caps) {
    cap.reason = with_replacements(cap.reason, redactor.replacements(cap.reason, Syntax::output));
    caps.push_back({{"name", cap.name}, {"range", cap.range}, {"reason", cap.reason}});
    lines.push_back(printable_line(cap.name + cap.range));
  }
  write_output(output, jobs::constraints_text(upgrade));
  if (is_stdout(output)) return exit_success;
  if (arguments.has("json")) {
    print_json(
        {{"file", output.native()}, {"caps", caps}, {"held_back", upgrade.held_back}, {"loosened", upgrade.loosened}});
    return exit_success;
  }
  Sections sections{{"Wrote", {printable_line(fmt::format("{}, from record {}", output.native(), source.record->id))}},
                    {"Caps", lines}};
  if (!upgrade.held_back.empty()) sections.push_back({"Held back", upgrade.held_back});
  if (!upgrade.loosened.empty()) sections.push_back({"Loosen", {"your own pins of " + listed(upgrade.loosened)}});
  sections.push_back({"Check", {"installed afresh, it passed in " + counted(upgrade.runs, "run")}});
  print_sections(sections);
  return exit_success;
}

}  // namespace reprobox::cli
