#include "runner/diagnose/explore/explorer.hpp"

#include <algorithm>

#include "runner/diagnose/explore/variant.hpp"
#include "runner/formats/record/new_record.hpp"
#include "runner/model/ending.hpp"
#include "runner/model/wording.hpp"
#include "runner/trial/evidence/backtrace.hpp"
#include "runner/trial/executor/machine.hpp"
#include "runner/trial/failure/failure.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox::explore {
namespace {

Strings names_of(const Changes& changes) {
  Strings names(changes.size());
  std::ranges::transform(changes, names.begin(), &Change::name);
  return names;
}

// A build's log follows its first line, after a colon.
std::string short_reason(const std::string& message) {
  const std::string line = first_line(message);
  return line.substr(0, line.find_last_not_of(':') + 1);
}

Changes members_of(const Changes& group, const search::Mix& mix) {
  Changes members;
  for (std::size_t index = 0; index < group.size(); ++index) {
    if (mix[index]) members.push_back(group[index]);
  }
  return members;
}

}  // namespace

void Explorer::try_changes(const Changes& changes) {
  if (changes.empty()) return;
  const SharedPins pins = install(changes);
  if (!pins) {
    // One package that this OS lacks must not keep the others out.
    if (changes.size() > 1) std::ranges::for_each(changes, [&](const Change& change) { try_changes({change}); });
    return;
  }
  const std::vector<Changes> groups = compatible_groups(changes);
  for (std::size_t first = 0; first < groups.size(); first += runner_.width()) {
    try_groups(std::span(groups).subspan(first, std::min(runner_.width(), groups.size() - first)), pins);
  }
}

void Explorer::try_groups(std::span<const Changes> groups, const SharedPins& pins) {
  progress::status(fmt::format("Trial {}: {}", runner_.count() + 1, join(names_of(groups[0]), ", ")));
  try {
    std::vector<Trial> trials;
    for (const Changes& group : groups) trials.push_back(trial_of(group, pins));
    const std::vector<Seen> seen = prober_.probe(trials);
    for (std::size_t index = 0; index < seen.size(); ++index) sort_out(groups[index], seen[index], pins);
  } catch (const Unsupported& lack) {
    // What this host lacks for one change must not keep the others from being tried.
    if (groups.size() == 1 && groups[0].size() == 1) return leave_untried(groups[0][0].name, first_line(lack.what()));
    for (const Changes& group : groups) {
      for (const Change& change : group) {
        if (!settled_.contains(change.name)) try_groups(std::vector<Changes>{{change}}, pins);
      }
    }
  }
}

// Null if they cannot be installed. A single change is then left untried.
Explorer::SharedPins Explorer::install(const Changes& changes) {
  if (!changes_packages(changes)) return std::make_shared<images::Pins>(origin_.pins);
  if (runner_.stopped()) throw Error(Fault::interrupt, *runner_.stopped());
  progress::status("Installing for " + join(names_of(changes), ", "));
  try {
    const auto pins = std::make_shared<images::Pins>(pins_with(builder_, origin_, changes));
    builder_.build(*pins);
    return pins;
  } catch (const Error& error) {
    if (error.fault() == Fault::interrupt) throw;
    if (changes.size() == 1) leave_untried(changes[0].name, short_reason(error.what()));
    return nullptr;
  }
}

Trial Explorer::trial_of(const Changes& changes, const SharedPins& pins) const {
  return {changes_packages(changes) ? pins : std::make_shared<images::Pins>(origin_.pins),
          environment_with(origin_, changes), record_.manifest.timeout};
}

// One culprit may hide the next, so the rest of the group is run again without it.
void Explorer::sort_out(Changes group, Seen seen, const SharedPins& pins) {
  while (seen.effect.kind != Effect::Kind::none) {
    Changes culprits = culprits_in(group, seen.effect, pins);
    if (culprits.empty()) culprits = {group.front()};
    judge_alone(culprits, seen);
    // Each member of a pair may still do something else by itself.
    for (const Change& member : culprits.size() > 1 ? culprits : Changes()) {
      sort_out({member}, prober_.probe({trial_of({member}, pins)})[0], pins);
    }
    const Strings gone = names_of(culprits);
    std::erase_if(group, [&](const Change& change) { return std::ranges::count(gone, change.name) > 0; });
    if (group.empty()) return;
    seen = prober_.probe({trial_of(group, pins)})[0];
  }
  settle(group, found_.no_effect);
}

Changes Explorer::culprits_in(const Changes& group, const Effect& effect, const SharedPins& pins) {
  const search::Problem problem{
      .priors = std::vector(group.size(), 1.0),
      .known = {{search::Mix(group.size(), false), Verdict::pass}, {search::Mix(group.size(), true), Verdict::fail}},
      .width = runner_.width(),
      .tries = 5};
  const auto oracle = [&](std::span<const search::Probe> probes, const search::Progress& state) {
    progress::status(
        fmt::format("Trial {}: narrowing down {}", runner_.count() + 1, counted(state.suspects, "change")));
    std::vector<Trial> trials;
    for (const search::Probe& probe : probes) trials.push_back(trial_of(members_of(group, probe.mix), pins));
    std::vector<Verdict> verdicts;
    for (const Seen& seen : prober_.probe(trials)) {
      const bool nothing = seen.effect.kind == Effect::Kind::none;
      verdicts.push_back(seen.effect == effect ? Verdict::fail : nothing ? Verdict::pass : Verdict::unresolved);
    }
    return verdicts;
  };
  return members_of(group, search::applied(problem, search::shrink_failure(problem, oracle).deltas));
}

// A flip is confirmed with its own packages and no others.
void Explorer::judge_alone(const Changes& culprits, const Seen& seen, int retries) {
  if (seen.effect.kind == Effect::Kind::other) return settle(culprits, found_.other_effect);
  if (seen.effect.kind == Effect::Kind::unbuilt) {
    for (const Change& change : culprits) leave_untried(change.name, short_reason(seen.outcome.error));
    return;
  }
  const SharedPins pins = install(culprits);
  if (!pins) return;
  progress::status("Confirming " + listed(names_of(culprits)));
  const std::optional<Confirmed> confirmed = prober_.confirm(trial_of(culprits, pins), seen.effect);
  if (confirmed) return report_flip(culprits, *pins, *confirmed);
  // What we saw was a fluke, such as a timeout on a busy machine. It may have hidden what they really do.
  const Seen again = prober_.probe({trial_of(culprits, pins)})[0];
  const bool is_new = again.effect.kind != Effect::Kind::none && again.effect != seen.effect;
  if (is_new && retries > 0) return judge_alone(culprits, again, retries - 1);
  settle(culprits, found_.no_effect);
}

void Explorer::report_flip(const Changes& changes, const images::Pins& pins, const Confirmed& confirmed) {
  const bool towards_pass = prober_.goal() == Goal::pass;
  Deltas deltas = deltas_of(origin_, changes, pins);
  Record both = start_record("explore", record_.manifest);
  both.manifest.own = side_with(builder_, origin_, changes, pins);
  both.manifest.baseline = origin_.side;
  images::Lock lock{pins, origin_.pins};
  both.outcome = towards_pass ? record_.outcome : confirmed.failure;
  both.failure = towards_pass ? record_.failure : confirmed.slowdown.value_or(read_failure(*both.outcome));
  if (towards_pass) {
    std::swap(both.manifest.own, *both.manifest.baseline);
    std::swap(lock.own, *lock.baseline);
    for (Delta& delta : deltas) delta.good.swap(delta.bad);
  }
  if (pins == origin_.pins) lock.baseline.reset();
  lock.kernels = prepare_machines(builder_, both.manifest, {});
  both.lock = lock;
  records_.save(both);

  const sandbox::Outcome& failure = confirmed.failure;
  FlipEvidence evidence{names_of(changes), "pass", "", confirmed.changed, confirmed.unchanged, both.id};
  if (!towards_pass) {
    evidence.outcome = outcome_words(failure, both.failure);
    evidence.detail = failure.frames.empty() ? both.failure->summary : evidence::backtrace_line(failure.frames);
  }
  progress::note(fmt::format("Found {}: {}", join(flip_lines(deltas, towards_pass), " "), evidence.outcome));
  const auto place =
      static_cast<std::ptrdiff_t>(failure.kind == sandbox::Kind::crash ? crashes_++ : found_.flips.size());
  found_.flips.insert(found_.flips.begin() + place, deltas);
  found_.evidence.insert(found_.evidence.begin() + place, evidence);
  for (const Change& change : changes) {
    settled_.insert(change.name);
    if (change.package) flipped_packages_.insert(*change.package);
  }
}

void Explorer::report_trigger(const Changes& changes, const Confirmed& confirmed) {
  const Deltas deltas = deltas_of(origin_, changes, origin_.pins);
  progress::note(fmt::format("Found {}: fails every time", join(flip_lines(deltas, false), " ")));
  found_.triggers.push_back({deltas, confirmed.changed, confirmed.unchanged});
  for (const Change& change : changes) {
    settled_.insert(change.name);
    std::erase(found_.no_effect, change.name);
  }
}

void Explorer::settle(const Changes& changes, Strings& list) {
  for (const Change& change : changes) {
    if (settled_.insert(change.name).second) list.push_back(change.name);
  }
}

void Explorer::leave_untried(const std::string& name, const std::string& reason) {
  if (settled_.insert(name).second) found_.not_tried.push_back({name, reason});
}

}  // namespace reprobox::explore
