#include "runner/cli/options.hpp"

#include <algorithm>

#include "runner/formats/manifest/expect_reader.hpp"
#include "runner/trial/executor/machine.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox::cli {
namespace {

Strings grant_names() { return {"host", "mounts", "network", "weak"}; }

std::pair<std::string, std::string> split_assignment(const std::string& option, const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) {
    throw Error(Fault::input, fmt::format("--{} {} has no value", option, text),
                fmt::format("Write it like this: --{} {}", option, option == "env" ? "TZ=UTC" : "signal=SIGABRT"));
  }
  return {text.substr(0, equals), text.substr(equals + 1)};
}

Json assignments(const Arguments& arguments, const std::string& option) {
  Json map = Json::object();
  for (const std::string& text : arguments.values(option)) {
    const auto [name, value] = split_assignment(option, text);
    map[name] = value;
  }
  return map;
}

}  // namespace

Options json_option() { return {{"json", "", "print one JSON document"}}; }

Options grant_options() {
  return {{"allow", "GRANT", "let the manifest use: host, mounts, network, or a weak sandbox", 0, grant_names()},
          {"offline", "", "fetch nothing"}};
}

Options change_options() {
  return {{"env", "NAME=VALUE", "set a variable on the source's own side"},
          {"unset", "NAME", "unset a variable on the source's own side"},
          {"expect", "KEY=VALUE", "the failure to look for: signal, exit, output, timeout, differs or slower"},
          {"timeout", "TIME", "how long one trial may run"},
          {"in", "PLACE", "vm: run every trial in a virtual machine", 0, {"vm"}}};
}

Options search_options() {
  return {{"no-versions", "", "do not look for a package's first bad release"},
          {"no-narrow", "", "stop at the differences: no packages of an OS, commits, lines, thresholds or hunks"},
          {"all-tests", "", "run a slow pytest suite whole in every trial, not only its failing tests"},
          {"memcheck", "", "also run it once under Valgrind, and show the first invalid access"},
          {"confirm", "N", "confirm an answer with N more runs; by default what fits in 2 s, up to 12"}};
}

Options trial_options() {
  return {{"jobs", "N", "run N trials at once", 'j'},
          {"on", "PLACE", "where trials run: local or slurm", 0, {"local", "slurm"}},
          {"max-trials", "N", "stop after N trials and say what is known"},
          {"max-time", "TIME", "start no trial after this long, such as 10m"}};
}

Options combined(const std::vector<Options>& groups) {
  Options all;
  for (const Options& group : groups) all.insert(all.end(), group.begin(), group.end());
  return all;
}

std::optional<std::size_t> count_option(const Arguments& arguments, const std::string& name) {
  if (!arguments.has(name)) return std::nullopt;
  const std::optional<std::uint64_t> count = parse_number(*arguments.value(name));
  if (!count || *count == 0) {
    throw Error(Fault::input,
                fmt::format("--{} needs a whole number from 1 up, not `{}`", name, *arguments.value(name)));
  }
  return count;
}

std::optional<Seconds> duration_option(const Arguments& arguments, const std::string& name) {
  if (!arguments.has(name)) return std::nullopt;
  const std::optional<Seconds> duration = parse_duration(*arguments.value(name));
  if (!duration || duration->count() < 0.001) {
    throw Error(Fault::input,
                fmt::format("--{} needs a time such as 30s or 10m, not `{}`", name, *arguments.value(name)));
  }
  return duration;
}

Resources open_resources(const Arguments& arguments) {
  images::Grants grants;
  for (const std::string& grant : split(join(arguments.values("allow"), ","), ",")) {
    if (std::ranges::count(grant_names(), grant) == 0) {
      throw Error(Fault::input, fmt::format("there is no grant `{}`", grant),
                  fmt::format("--allow takes {}.", listed(grant_names(), "or")));
    }
    grants.given.insert(grant);
  }
  return {images::Store::open_default(), grants, arguments.has("offline")};
}

void apply_changes(const Arguments& arguments, Manifest& manifest) {
  Json variables = assignments(arguments, "env");
  for (const std::string& name : arguments.values("unset")) variables[name] = nullptr;
  lay_over(yaml::from_json({{"env", variables}}, "--env"), manifest.own);
  read_expect(yaml::from_json(assignments(arguments, "expect"), "--expect"), manifest.expect);
  manifest.timeout = duration_option(arguments, "timeout").value_or(manifest.timeout);
  if (const std::optional<std::string> place = arguments.value("in")) {
    if (to_lower(*place) != "vm") {
      throw Error(Fault::input, fmt::format("trials cannot run in `{}`", printable_line(*place, 40)), "--in takes vm.");
    }
    if (!std::exchange(manifest.in_vm, true)) keep_one_kernel(manifest);
  }
}

Source open_changed(Resources& resources, const Arguments& arguments, const std::string& name, Purpose purpose) {
  Source source = open_source(resources, name, purpose);
  apply_changes(arguments, source.manifest);
  return source;
}

SearchChoices search_choices(const Arguments& arguments) {
  SearchChoices choices{.narrowing = {.walks_releases = !arguments.has("no-versions"),
                                      .looks_within = !arguments.has("no-narrow"),
                                      .makes_up_values = !arguments.has("in-place")},
                        .by_rate = arguments.has("by-rate"),
                        .runs_all_tests = arguments.has("all-tests"),
                        .runs_here = arguments.value("on") != "slurm"};
  if (const std::optional<std::string> runs = arguments.value("confirm")) {
    constexpr std::uint64_t most = 100'000;
    choices.confirm = parse_number(*runs);
    if (!choices.confirm || *choices.confirm > most) {
      throw Error(Fault::input, fmt::format("--confirm needs a whole number from 0 to {}, not `{}`", most, *runs));
    }
  }
  return choices;
}

jobs::TrialPlan trial_plan(const Arguments& arguments) {
  constexpr std::size_t most_jobs = 1024;
  const std::string place = arguments.value("on").value_or("local");
  if (place != "local" && place != "slurm") {
    throw Error(Fault::input, fmt::format("trials cannot run on `{}`", place), "--on takes local or slurm.");
  }
  jobs::TrialPlan plan{.budget = {count_option(arguments, "max-trials"), duration_option(arguments, "max-time")},
                       .jobs = count_option(arguments, "jobs"),
                       .on_slurm = place == "slurm",
                       .memcheck = arguments.has("memcheck")};
  if (plan.jobs > most_jobs) plan.jobs = most_jobs;
  return plan;
}

}  // namespace reprobox::cli
