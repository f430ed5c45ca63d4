#include "runner/diagnose/minimize/minimize.hpp"

#include <algorithm>
#include <set>

#include "runner/diagnose/bisect/space.hpp"
#include "runner/diagnose/evidence/backtrace.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox {
namespace {

using search::Verdict;

class Minimizer {
 public:
  Minimizer(const Record& record, Examiner& examiner, images::Builder& builder)
      : examiner_(examiner), builder_(builder), frames_(record.outcome->frames), best_{record.manifest, *record.lock} {
    good_side_passes_ = verdict_of(good_trial(best_.manifest, best_.lock)) == Verdict::pass;
  }

  Minimized run() {
    // Settings go first: a trial without one is quick, and each package set has to be built.
    drop_from(setting_ids());
    drop_from(package_ids());
    return best_;
  }

 private:
  Strings setting_ids() const {
    std::set<std::string> ids;
    for (const Side& side : {best_.manifest.own, good_side(best_.manifest)}) {
      for (const auto& [id, value] : side.environment) ids.insert(id);
    }
    ids.erase("script");
    return {ids.begin(), ids.end()};
  }

  std::string id_of(const std::string& manager, const std::string& spec) const {
    const std::string name = builder_.manager(manager).name_in(spec);
    return name.empty() ? "" : manager + ":" + name;
  }

  Strings package_ids() const {
    std::set<std::string> ids;
    for (const Side& side : {best_.manifest.own, good_side(best_.manifest)}) {
      for (const auto& [manager, specs] : side.request.specs) {
        for (const std::string& spec : specs) ids.insert(id_of(manager, spec));
      }
    }
    ids.erase("");  // channels and options
    return {ids.begin(), ids.end()};
  }

  void remove(const std::set<std::string>& ids, Side& side) const {
    std::erase_if(side.environment, [&](const auto& entry) { return ids.contains(entry.first); });
    std::erase_if(side.request.specs, [&](const auto& entry) {
      return std::ranges::all_of(entry.second, [&](const std::string& spec) {
        const std::string id = id_of(entry.first, spec);
        return id.empty() || ids.contains(id);
      });
    });
    for (auto& entry : side.request.specs) {
      std::erase_if(entry.second, [&](const std::string& spec) { return ids.contains(id_of(entry.first, spec)); });
    }
  }

  Minimized keeping(const Strings& ids, const search::Mix& kept) const {
    std::set<std::string> gone;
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

  // Nothing once the lab has stopped.
  std::optional<Verdict> verdict_of(Trial trial) {
    const std::vector<Finding> findings = examiner_.examine({std::move(trial)});
    return findings.empty() ? std::nullopt : std::optional(findings[0].verdict);
  }

  // Without the check of the good side, the script could lose what it needs to work at all.
  std::optional<bool> shows_the_failure(const Minimized& smaller) {
    const std::optional<Verdict> own = verdict_of(own_trial(smaller.manifest, smaller.lock));
    if (!own) return std::nullopt;
    if (own != Verdict::fail || !good_side_passes_) return own == Verdict::fail;
    const std::optional<Verdict> good = verdict_of(good_trial(smaller.manifest, smaller.lock));
    return good ? std::optional(good == Verdict::pass) : std::nullopt;
  }

  std::optional<bool> try_keeping(const Strings& ids, const search::Mix& kept) {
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
    if (frames_.empty()) return true;
    const Trial trial = own_trial(smaller.manifest, smaller.lock);
    std::vector<Finding> findings = examiner_.examine({trial});
    if (findings.empty() || findings[0].verdict != Verdict::fail) return true;  // no sign of another crash
    sandbox::Outcome& outcome = findings[0].result.outcome;
    return !examiner_.add_evidence(trial, outcome) || evidence::same_crash(frames_, outcome.frames);
  }

  void drop_from(const Strings& ids) {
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

  Examiner& examiner_;
  images::Builder& builder_;
  std::vector<sandbox::Frame> frames_;
  Minimized best_;
  bool good_side_passes_ = false;
};

}  // namespace

Minimized minimize(const Record& record, Examiner& examiner, images::Builder& builder) {
  return Minimizer(record, examiner, builder).run();
}

}  // namespace reprobox
