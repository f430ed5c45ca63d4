#include "runner/diagnose/jobs/minimize.hpp"

#include <algorithm>
#include <set>

#include "sandbox/base/error.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox {
namespace {

class Minimizer {
 public:
  Minimizer(const Record& record, Judge& judge, images::Builder& builder)
      : judge_(judge), builder_(builder), best_{record.manifest, *record.lock} {
    good_side_passes_ = verdict_of(good_trial(best_.manifest, best_.lock)) == Verdict::pass;
  }

  Minimized run() {
    // Settings go first: a trial without one is quick, and each package set has to be built.
    drop_from(setting_ids());
    drop_from(package_ids());
    return best_;
  }

 private:
  DeltaIds setting_ids() const {
    std::set<DeltaId> ids;
    for (const Side& side : {best_.manifest.own, good_side(best_.manifest)}) {
      for (const auto& [id, value] : side.environment) ids.insert(id);
    }
    ids.erase("script");
    return {ids.begin(), ids.end()};
  }

  DeltaId id_of(const std::string& manager, const std::string& spec) const {
    const std::string name = builder_.manager(manager).name_in(spec);
    return name.empty() ? DeltaId() : package_id(manager, name);
  }

  DeltaIds package_ids() const {
    std::set<DeltaId> ids;
    for (const Side& side : {best_.manifest.own, good_side(best_.manifest)}) {
      for (const auto& [manager, specs] : side.request.specs) {
        for (const std::string& spec : specs) ids.insert(id_of(manager, spec));
      }
    }
    ids.erase(DeltaId());  // channels and options
    return {ids.begin(), ids.end()};
  }

  void remove(const std::set<DeltaId>& ids, Side& side) const {
    std::erase_if(side.environment, [&](const auto& entry) { return ids.contains(entry.first); });
    std::erase_if(side.request.specs, [&](const auto& entry) {
      return std::ranges::all_of(entry.second, [&](const std::string& spec) {
        const DeltaId id = id_of(entry.first, spec);
        return id == DeltaId() || ids.contains(id);
      });
    });
    for (auto& entry : side.request.specs) {
      std::erase_if(entry.second, [&](const std::string& spec) { return ids.contains(id_of(entry.first, spec)); });
    }
  }

  Minimized keeping(const DeltaIds& ids, const search::Mix& kept) const {
    std::set<DeltaId> gone;
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (!kept[i]) gone.insert(ids[i]);
    }
    Minimized smaller = best_;
    smaller.dropped.insert(smaller.dropped.end(), gone.begin(), gone.end());
    remove(gone, smaller.manifest.own);
    if (smaller.manifest.baseline) remove(gone, *smaller.manifest.baseline);
    const images::Request& own = smaller.manifest.own.request;
    const images::Request good = good_side(smaller.manifest).request;
    if (own != best_.manifest.own.request) smaller.lock.own = builder_.resolve(own);
    if (good == own) {
      smaller.lock.baseline.reset();
    } else if (good != good_side(best_.manifest).request) {
      smaller.lock.baseline = builder_.resolve(good);
    }
    return smaller;
  }

  // Nothing once the runner has stopped.
  std::optional<Verdict> verdict_of(Trial trial) {
    const std::vector<JudgedTrial> judged = judge_.run({std::move(trial)});
    return judged.empty() ? std::nullopt : std::optional(judged[0].verdict);
  }

  // Without the check of the good side, the script could lose what it needs to work at all.
  std::optional<bool> shows_the_failure(const Minimized& smaller) {
    const std::optional<Verdict> own = verdict_of(own_trial(smaller.manifest, smaller.lock));
    if (!own) return std::nullopt;
    if (own != Verdict::fail || !good_side_passes_) return own == Verdict::fail;
    const std::optional<Verdict> good = verdict_of(good_trial(smaller.manifest, smaller.lock));
    return good ? std::optional(good == Verdict::pass) : std::nullopt;
  }

  std::optional<bool> try_keeping(const DeltaIds& ids, const search::Mix& kept) {
    progress::status(fmt::format("Trying with {} of {}", std::ranges::count(kept, true), ids.size()));
    try {
      return shows_the_failure(keeping(ids, kept));
    } catch (const Error& error) {
      if (error.fault() == Fault::environment) return false;
      if (error.fault() == Fault::interrupt) throw;
      progress::warn(fmt::format("stopped dropping things: {}", error.what()));
      return std::nullopt;
    }
  }

  bool crashes_alike(const Minimized& smaller) {
    if (!judge_.knows_crash()) return true;
    Trial trial = own_trial(smaller.manifest, smaller.lock);
    trial.watch = sandbox::Watch::crashes;
    const std::optional<TrialResult> traced = judge_.runner().run(trial);
    return !traced || !judge_.shows_another_crash(traced->outcome);
  }

  void drop_from(const DeltaIds& ids) {
    if (ids.empty()) return;
    const search::Problem problem{.priors = std::vector<double>(ids.size(), 1),
                                  .known = {{search::Mix(ids.size(), true), Verdict::fail}}};
    const auto oracle = [&](std::span<const search::Probe> probes, const search::Progress& /*progress*/) {
      std::vector<Verdict> verdicts;
      for (const search::Probe& probe : probes) {
        const std::optional<bool> fails = try_keeping(ids, probe.mix);
        if (!fails) break;
        verdicts.push_back(*fails ? Verdict::fail : Verdict::pass);
      }
      return verdicts;
    };
    Minimized smaller = keeping(ids, search::applied(problem, search::shrink_failure(problem, oracle).deltas));
    if (smaller.dropped == best_.dropped) return;
    if (crashes_alike(smaller)) {
      best_ = std::move(smaller);
    } else {
      progress::warn("a smaller manifest crashed in another place, so it was not used");
    }
  }

  Judge& judge_;
  images::Builder& builder_;

  Minimized best_;
  bool good_side_passes_ = false;
};

}  // namespace

Minimized minimize(const Record& record, Judge& judge, images::Builder& builder) {
  return Minimizer(record, judge, builder).run();
}

}  // namespace reprobox
