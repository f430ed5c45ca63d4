#include "runner/diagnose/explore/explore.hpp"

#include <algorithm>

#include "runner/diagnose/explore/explorer.hpp"
#include "runner/diagnose/explore/other_versions.hpp"
#include "runner/diagnose/explore/triggers.hpp"
#include "runner/model/surroundings.hpp"
#include "sandbox/base/interrupt.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox::explore {
namespace {

constexpr std::size_t own_runs = 3;
constexpr std::size_t runs_of_a_flake = 20;
constexpr std::size_t most_runs_for_a_flake = 200;
constexpr std::size_t most_packages = 5;

// The order of work: what costs least and is likeliest comes first.
class Schedule {
 public:
  Schedule(Explorer& explorer, Prober& prober, images::Builder& builder, const Origin& origin, const Plan& plan)
      : explorer_(explorer), prober_(prober), builder_(builder), origin_(origin), plan_(plan) {
    std::ranges::copy_if(plan.catalogue, std::back_inserter(wanted_),
                         [&](const Entry& entry) { return wants(entry.topic); });
    for (Change& change : changes_for(origin, plan.catalogue, prober.goal())) {
      if (!wants(change.topic)) continue;
      const auto needs_emulator = [](const DeltaId& id) {
        return id == "cpu" || id.kind() == DeltaKind::machine || id.kind() == DeltaKind::sysctl;
      };
      const bool emulates = std::ranges::any_of(change.values, needs_emulator, &Environment::value_type::first);
      (!change.os.empty()               ? systems_
       : asks_for_tracer(change.values) ? traced_
       : !change.installs.empty()       ? installing_
       : emulates                       ? emulated_
                                        : ready_)
          .push_back(std::move(change));
    }
  }

  void follow(const sandbox::Outcome& outcome) {
    if (wants("versions")) packages_ = packages_involved(builder_, origin_, outcome);
    const bool was_flaky = prober_.is_flaky();
    if (was_flaky) seek_triggers(explorer_, prober_, origin_, wanted_);
    explorer_.try_changes(ready_);
    if (!was_flaky && prober_.is_flaky()) seek_triggers(explorer_, prober_, origin_, wanted_);
    // A failure points at a package. With only a pass to go on, the catalogue is the better bet.
    if (outcome.kind != sandbox::Kind::pass) try_versions(1);
    try_traced_changes();
    explorer_.try_changes(installing_);
    explorer_.try_changes(emulated_);
    try_versions(most_packages);
    for (const Change& system : systems_) explorer_.try_changes({system});
  }

  void list_the_rest(const std::string& reason) {
    for (const Change& seed : prober_.is_flaky() ? seeding_changes(origin_, wanted_, 1) : Changes())
      explorer_.leave_untried(seed.name, reason);
    for (const Changes* changes : {&ready_, &traced_, &installing_, &emulated_, &systems_}) {
      for (const Change& change : *changes) explorer_.leave_untried(change.name, reason);
    }
    for (std::size_t rank = 0; rank < packages_.size(); ++rank) {
      const DeltaId& package = packages_[rank];
      if (explorer_.has_flipped(package)) continue;
      const auto versions = versions_.find(package);
      if (versions == versions_.end()) {
        explorer_.leave_untried(versions_name(package), rank < most_packages ? reason : "other packages are likelier");
      } else {
        for (const Change& change : versions->second.changes) explorer_.leave_untried(change.name, reason);
      }
    }
  }

 private:
  struct Versions {
    Changes changes;
    std::size_t tried = 0;
  };

  static std::string versions_name(const DeltaId& package) { return "other versions of " + package.name(); }

  bool wants(const std::string& topic) const {
    return plan_.topics.empty() || std::ranges::count(plan_.topics, topic) > 0;
  }

  // LeakSanitizer and debuggers fail under any tracer, whatever the clock shows.
  void try_traced_changes() {
    if (traced_.empty()) return;
    if (prober_.minds_the_tracer()) {
      for (const Change& change : traced_) explorer_.leave_untried(change.name, "tracing alone changes the outcome");
      return;
    }
    for (const bool installs : {false, true}) {
      Changes some = traced_;
      std::erase_if(some, [&](const Change& change) { return change.installs.empty() == installs; });
      explorer_.try_changes(some);
    }
  }

  Versions& versions_of(const DeltaId& package) {
    const auto [place, is_new] = versions_.try_emplace(package);
    try {
      if (is_new) place->second.changes = version_changes(builder_, origin_, package);
    } catch (const Error& error) {
      if (error.fault() == Fault::interrupt) throw;
      explorer_.leave_untried(versions_name(package), first_line(error.what()));
    }
    return place->second;
  }

  // The packages take turns, and each has half as many as the one before it. One flip for a package is enough.
  void try_versions(std::size_t packages) {
    while (true) {
      const DeltaId* next = nullptr;
      std::size_t lowest = 0;
      for (std::size_t rank = 0; rank < std::min(packages_.size(), packages); ++rank) {
        const auto known = versions_.find(packages_[rank]);
        const std::size_t tried = known == versions_.end() ? 0 : known->second.tried;
        if (explorer_.has_flipped(packages_[rank])) continue;
        if (known != versions_.end() && tried == known->second.changes.size()) continue;
        const std::size_t turn = (tried + 1) << rank;
        if (next == nullptr || turn < lowest) std::tie(next, lowest) = std::pair(&packages_[rank], turn);
      }
      if (next == nullptr) return;
      Versions& versions = versions_of(*next);
      if (versions.tried < versions.changes.size()) explorer_.try_changes({versions.changes[versions.tried++]});
    }
  }

  Explorer& explorer_;
  Prober& prober_;
  images::Builder& builder_;
  const Origin& origin_;
  const Plan& plan_;
  Catalogue wanted_;
  Changes ready_;
  Changes traced_;
  Changes installing_;
  Changes emulated_;
  Changes systems_;
  DeltaIds packages_;
  std::map<DeltaId, Versions> versions_;
};

void conclude(Exploration& found, Goal goal, const std::optional<std::string>& cut_short) {
  found.seeks = goal;
  if (!found.flips.empty() || !found.triggers.empty()) {
    found.status = Status::found;
    return;
  }
  found.status = goal == Goal::failure && !cut_short ? Status::not_reproduced : Status::inconclusive;
  found.reason = cut_short.value_or(goal == Goal::pass ? "no change that was tried made it pass"
                                                       : "no change that was tried brought the failure");
}

Exploration explore_around(const Record& record, Prober& prober, TrialRunner& runner, images::Builder& builder,
                           RecordStore& records, const Plan& plan) {
  const Origin origin{record.manifest.own, record.lock->own, builder.build(record.lock->own).variables,
                      uses_machine(record.manifest)};
  Explorer explorer(record, origin, prober, runner, builder, records);
  Schedule schedule(explorer, prober, builder, origin, plan);
  std::optional<std::string> cut_short;
  try {
    schedule.follow(*record.outcome);
  } catch (const FailsByItself& flake) {
    if (explorer.found().flips.empty()) throw;
    cut_short = flake.what();
  } catch (const Error& error) {
    // The flips that were found so far stand, whatever ended the exploring.
    if (error.fault() != Fault::interrupt && explorer.found().flips.empty() && explorer.found().triggers.empty()) throw;
    cut_short = first_line(error.what());
  }
  schedule.list_the_rest(cut_short.value_or("a likelier change came first"));
  Exploration found = explorer.found();
  conclude(found, prober.goal(), cut_short);
  return found;
}

// The side has had its runs.
Exploration explore_from(Record& record, Reproduction& own, Resources& resources, const Plan& plan) {
  TrialRunner& runner = own.judge().runner();
  Tally runs = own.repeat(0);
  const bool is_flaky = runs.failures > 0 && runs.failures < runs.runs;
  if (is_flaky) runs = own.repeat(runs_of_a_flake);  // its rate decides how often each change runs
  record.repeat = runs;
  if (runner.stopped() || (runs.failures > 0 && !own.has_failed())) {
    Exploration nothing;
    conclude(nothing, Goal::failure, runner.stopped().value_or("it fails, but not as `expect` describes"));
    return nothing;
  }
  Prober prober(own.judge(), record.manifest, own_trial(record.manifest, record.lock), runs, plan.repeat);
  progress::note(fmt::format("It {}, for up to {}. Ctrl-C stops and reports.",
                             is_flaky ? "fails at times. Looking for changes that make it always fail or always pass"
                             : own.has_failed() ? "fails. Looking for changes that make it pass"
                                                : "passes. Looking for changes that make it fail",
                             format_duration(plan.time)));
  return explore_around(record, prober, runner, resources.builder(), resources.records(), plan);
}

}  // namespace

Strings topics_of(const Catalogue& catalogue) {
  Strings topics{"own", "versions"};
  for (const Entry& entry : catalogue) add_once(topics, entry.topic);
  return topics;
}

void explore(Record& record, Reproduction& own, Resources& resources, const Plan& plan) {
  resources.builder().build(record.lock->own);  // the side's own downloads are no part of the budget
  const interrupt::Deadline deadline(plan.time, fmt::format("stopped at --max-time {}", exact_duration(plan.time)));
  own.repeat(1);
  own.require_started();
  const bool is_quick = record.outcome && 20 * record.outcome->duration < plan.time;
  own.repeat(std::max(is_quick ? own_runs : 1, plan.repeat));
  Exploration found;
  try {
    found = explore_from(record, own, resources, plan);
  } catch (const FailsByItself& flake) {
    own.seek_failure(own.count() + most_runs_for_a_flake);
    if (own.has_failed()) {
      found = explore_from(record, own, resources, plan);
    } else {
      conclude(found, Goal::failure, flake.what());
    }
  }
  found.trials = own.judge().runner().count();
  record.explore = found;
}

}  // namespace reprobox::explore
