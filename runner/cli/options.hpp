// The options that several commands share, and what they mean.
#pragma once

#include "runner/cli/command.hpp"
#include "runner/diagnose/jobs/jobs.hpp"
#include "runner/intake/source/source.hpp"

namespace reprobox::cli {

using Options = std::vector<Option>;

Options json_option();
Options grant_options();   // --allow, --offline
Options change_options();  // --env, --unset, --expect, --timeout
Options search_options();  // --no-versions, --confirm
Options trial_options();   // -j, --on, --max-trials, --max-time
Options combined(const std::vector<Options>& groups);

// A whole number from 1 up.
std::optional<std::size_t> count_option(const Arguments& arguments, const std::string& name);
std::optional<Seconds> duration_option(const Arguments& arguments, const std::string& name);

Resources open_resources(const Arguments& arguments);
// Applies change_options() to the manifest's own side.
void apply_changes(const Arguments& arguments, Manifest& manifest);
// Opens a SOURCE and applies them.
Source open_changed(Resources& resources, const Arguments& arguments, const std::string& name, Purpose purpose);
// What search_options() ask for.
SearchChoices search_choices(const Arguments& arguments);
// What trial_options() ask for.
jobs::TrialPlan trial_plan(const Arguments& arguments);

}  // namespace reprobox::cli
