#include "runner/output/report/listings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runner/formats/manifest/writer.hpp"
#include "runner/model/wording.hpp"
#include "runner/output/report/sides.hpp"

namespace reprobox::report {
namespace {

constexpr std::size_t most_files_shown = 6;
constexpr std::size_t largest_file_shown = 8 * kibibyte;

Strings script_lines(const Json& script) {
  return printable_lines(script.is_array() ? shell_command(script) : value_text(script));
}

std::optional<std::string> small_text_of(const Json& file, const images::Store& store) {
  std::string text;
  if (file.contains("text")) text = value_text(file["text"]);
  if (file.contains("sha256") && store.has_blob(file["sha256"])) {
    const fs::path blob = store.blob(file["sha256"]);
    if (fs::file_size(blob) <= largest_file_shown) text = read_file(blob);
  }
  const bool is_readable = !text.empty() && text.size() <= largest_file_shown && text.find('\0') == std::string::npos;
  return is_readable ? std::optional(text) : std::nullopt;
}

void add_file_listings(const Environment& environment, const images::Store& store, std::vector<Listing>& listings) {
  const std::map<std::string, Json> files = entries_of(environment, DeltaKind::file);
  Listing others{"Other files"};
  std::size_t shown = 0;
  for (const auto& [target, file] : files) {
    const auto text = shown < most_files_shown ? small_text_of(file, store) : std::nullopt;
    if (text) {
      listings.push_back({"File " + printable_line(target, 120), printable_lines(*text)});
      ++shown;
    } else {
      others.lines.push_back(fmt::format("{}: {}", printable_line(target), describe_value(file_id(target), file)));
    }
  }
  others.title = fmt::format("{} ({})", shown == 0 ? "Files" : "Other files", others.lines.size());
  listings.push_back(others);
}

Listing variable_listing(const Environment& environment) {
  Strings lines;
  for (const auto& [name, value] : entries_of(environment, DeltaKind::env)) {
    lines.push_back(printable_line(value.is_null() ? name + " is unset" : name + "=" + value_text(value)));
  }
  return {fmt::format("Variables ({})", lines.size()), lines};
}

Listing setting_listing(const Manifest& manifest) {
  Strings lines{printable_line("os: " + manifest.own.request.os), printable_line("arch: " + manifest.own.request.arch)};
  for (const auto& [manager, specs] : manifest.own.request.specs)
    lines.push_back(printable_line(manager + ": " + join(specs, ", ")));
  for (const auto& [id, value] : manifest.own.environment) {
    if (is_short_setting(id)) lines.push_back(describe_setting(id, value));
  }
  if (uses_machine(manifest)) lines.emplace_back("in a virtual machine");
  for (const auto& [target, mount] : manifest.mounts)
    lines.push_back(printable_line(fmt::format("mount: {} at {}", mount.host, target)));
  if (manifest.network != Network::none)
    lines.emplace_back(manifest.network == Network::setup ? "network: setup" : "network: true");
  if (manifest.expect != Expect())
    lines.push_back(printable_line("expect: " + json_text(expect_json(manifest.expect))));
  lines.push_back("timeout: " + exact_duration(manifest.timeout));
  return {"System and settings", lines};
}

Listing kernel_listing(const images::KernelPins& kernels) {
  Strings lines;
  for (const auto& [request, packages] : kernels) {
    for (const images::Package& package : packages)
      lines.push_back(printable_line(fmt::format("{}: {} {}", request, package.name, package.version)));
  }
  return {fmt::format("Kernels ({})", kernels.size()), lines};
}

Listing package_listing(const images::Pins& pins) {
  Strings lines;
  Strings of_the_system;  // if the list is cut, these go first
  for (const auto& [id, version] : versions_of(pins)) {
    (id.kind() == DeltaKind::apt ? of_the_system : lines)
        .push_back(printable_line(fmt::format("{} {} {}", id.manager(), id.name(), version)));
  }
  lines.insert(lines.end(), of_the_system.begin(), of_the_system.end());
  return {fmt::format("Packages ({})", lines.size()), lines};
}

std::string mix_words(const LoggedTrial& trial, const std::vector<Difference>& differences) {
  const std::size_t applied = std::ranges::count(trial.mix, '1');
  if (trial.mix.size() != differences.size()) return trial.mix;
  if (applied == trial.mix.size()) return "the failing side";
  if (applied == 0) return "the working side";
  const auto subjects = [&](char digit) {
    Strings names;
    for (std::size_t i = 0; i < differences.size(); ++i) {
      if (trial.mix[i] == digit) names.push_back(subject_of(differences[i].delta.id));
    }
    return listed(names);
  };
  constexpr std::size_t most_named = 3;
  const std::size_t left_out = trial.mix.size() - applied;
  if (applied <= most_named && applied <= left_out) return "the working side with " + subjects('1');
  if (left_out <= most_named) return "the failing side without " + subjects('0');
  return fmt::format("the working side with {} of the {} differences", applied, trial.mix.size());
}

std::string trial_words(const LoggedTrial& trial, const std::vector<Difference>& differences) {
  const std::size_t applied = std::ranges::count(trial.mix, '1');
  const std::string subject = subject_of(trial.stage.delta);
  switch (trial.stage.kind) {
    case Stage::Kind::deltas:
    case Stage::Kind::failing_tests:
      return mix_words(trial, differences);
    case Stage::Kind::further:
      return mix_words(trial, differences) + ", for a further failure";
    case Stage::Kind::tests:
      return mix_words(trial, differences) + ", for the remaining tests";
    case Stage::Kind::parts:
      return fmt::format("{} of {} differences and list items", applied, trial.mix.size());
    case Stage::Kind::items:
      return fmt::format("{} of {} in {}", applied, counted(trial.mix.size(), "item"), subject);
    case Stage::Kind::versions:
    case Stage::Kind::number:
    case Stage::Kind::commits:
    case Stage::Kind::kernels:
    case Stage::Kind::moment:
    case Stage::Kind::path:
      return subject + " " + trial.mix;
    case Stage::Kind::lines:
      return fmt::format("{} of {} in {}", applied, counted(trial.mix.size(), "change"), subject);
    case Stage::Kind::packages:
      return fmt::format("the working OS with {} of the failing one", counted(applied, "package"));
    case Stage::Kind::files:
      return fmt::format("{} of {} in {}", applied, counted(trial.mix.size(), "changed file"), subject);
    case Stage::Kind::hunks:
      return fmt::format("{} of {} in {}", applied, counted(trial.mix.size(), "hunk"), subject);

    case Stage::Kind::fix:
      return "the failing side with the fix";
    case Stage::Kind::mechanism:
      return "one side without " + trial.mix;
  }
  return trial.mix;
}

}  // namespace

Strings printable_lines(std::string_view text) {
  Strings lines = split_lines(printable(replace_all(text, "\r\n", "\n")));
  while (!lines.empty() && trim(lines.back()).empty()) lines.pop_back();
  return lines;
}

std::vector<Listing> listings_of(const Record& record, const images::Store& store) {
  const Environment& environment = record.manifest.own.environment;
  std::vector<Listing> listings{{"Script", script_lines(environment.at("script"))}};
  if (environment.contains("setup"))
    listings.push_back({"Setup, run once before it", script_lines(environment.at("setup"))});
  add_file_listings(environment, store, listings);
  listings.push_back(variable_listing(environment));
  listings.push_back(setting_listing(record.manifest));
  if (record.lock) listings.push_back(package_listing(record.lock->own));
  if (record.lock && !record.lock->kernels.empty()) listings.push_back(kernel_listing(record.lock->kernels));
  if (record.outcome) {
    listings.push_back({"Standard error", printable_lines(record.outcome->err), true});
    listings.push_back({"Standard output", printable_lines(record.outcome->out), true});
  }
  std::erase_if(listings, [](const Listing& listing) { return listing.lines.empty(); });
  return listings;
}

Listing trial_listing(const Contents& contents) {
  Listing listing{fmt::format("Trials ({})", contents.trials.size())};
  for (const LoggedTrial& trial : contents.trials) {
    const std::string outcome = trial.verdict == Verdict::unresolved ? trial.outcome + " (unresolved)" : trial.outcome;
    listing.lines.push_back(printable_line(fmt::format("{:>3}  {:<9} {}{}", listing.lines.size() + 1, outcome,
                                                       trial_words(trial, contents.differences),
                                                       trial.only_failing_tests ? " (failing tests only)" : "")));
  }
  return listing;
}

}  // namespace reprobox::report
