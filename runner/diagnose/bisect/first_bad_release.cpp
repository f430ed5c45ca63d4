#include <map>

#include "images/mix/changes.hpp"
#include "images/mix/versions.hpp"
#include "runner/diagnose/bisect/refinement.hpp"
#include "runner/search/releases.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox {
namespace {

std::string version_in(const Json& value) { return value_text(value).substr(0, value_text(value).find('=')); }

bool changes_version(const Delta& delta) {
  return images::find_ecosystem(kind_of(delta.id)) != nullptr && !delta.good.is_null() && !delta.bad.is_null() &&
         version_in(delta.good) != version_in(delta.bad);
}

// How many packages change their version with this one, itself included.
std::ptrdiff_t versions_in_group(const Delta& delta, const images::Pins& without, const images::Pins& with) {
  const std::string manager(kind_of(delta.id));
  return 1 + std::ranges::count_if(images::changes_between(without, with, manager), [&](const images::Change& change) {
           return change.swaps_version() && std::ranges::count(delta.with, manager + ":" + change.name) > 0;
         });
}

search::Walk walk_so_far(const Solved& solved, const std::string& stage, const Strings& releases, Tally alone) {
  search::Walk walk{.releases = releases.size(), .width = solved.notebook.examiner().lab().width()};
  if (alone.failures > 0) walk.rate = static_cast<double>(alone.failures) / static_cast<double>(alone.runs);
  for (const LoggedTrial& trial : solved.notebook.entries(stage)) {
    const auto release = std::ranges::find(releases, trial.mix);
    if (release != releases.end())
      walk.known.push_back({static_cast<std::size_t>(release - releases.begin()), verdict_of(trial)});
  }
  return walk;
}

void walk_versions(const Solved& solved, images::Builder& builder, const images::Request& request, std::size_t cause,
                   Delta& delta) {
  const Trial alone = solved.space.trial(solved.mix_of(solved.result.causes[cause]));
  const auto versions = versions_in_group(delta, *solved.space.trial(solved.mix_of({})).pins, *alone.pins);
  if (versions > images::most_versions_in_a_small_group) {
    return progress::note(fmt::format("The releases of {} are not searched: {} other versions would have to move too.",
                                      name_of(delta.id), versions - 1));
  }
  Strings releases =
      images::releases_between(builder, *alone.pins, delta.id, version_in(delta.good), version_in(delta.bad));
  releases.insert(releases.begin(), version_in(delta.good));
  releases.push_back(version_in(delta.bad));

  const std::string stage = "versions " + delta.id + (cause == 0 ? "" : " in cause " + std::to_string(cause + 1));
  std::map<std::size_t, Trial> resolved;  // a release is run many times, and resolving it calls the client
  const auto trial_of = [&](std::size_t release) {
    progress::status(fmt::format("Trying {} {}", delta.id, releases[release]));
    if (const auto found = resolved.find(release); found != resolved.end()) return found->second;
    Trial trial = alone;
    trial.pins = std::make_shared<images::Pins>(
        images::with_version(builder, *alone.pins, delta.id, releases[release], request));
    return resolved.emplace(release, std::move(trial)).first->second;
  };
  const auto oracle = [&](std::span<const std::size_t> wanted) {
    std::vector<Question> questions;
    for (const std::size_t release : wanted) {
      questions.push_back({releases[release], [&, release] { return trial_of(release); }});
    }
    return solved.notebook.ask(stage, questions);
  };
  const search::Boundary boundary =
      search::walk_releases(walk_so_far(solved, stage, releases, solved.bisection.cause_runs[cause]), oracle);
  if (boundary.stopped) return;
  delta.last_good = releases[boundary.last_good];
  delta.first_bad = releases[boundary.first_bad];
  for (std::size_t i = boundary.last_good + 1; i < boundary.first_bad; ++i) delta.skipped.push_back(releases[i]);
}

}  // namespace

void find_first_bad_releases(const Solved& solved, images::Builder& builder, const images::Request& request) {
  for (std::size_t cause = 0; cause < solved.bisection.causes.size(); ++cause) {
    for (Delta& delta : solved.bisection.causes[cause]) {
      if (!changes_version(delta) || solved.notebook.examiner().lab().stopped()) continue;
      try {
        walk_versions(solved, builder, request, cause, delta);
      } catch (const Error& error) {
        // The cause stands without the releases in between, so being offline must not lose it.
        if (error.fault() == Fault::interrupt) throw;
        progress::warn(fmt::format("the releases of {} were not searched: {}", delta.id, error.what()));
      }
    }
  }
}

}  // namespace reprobox
