// An OS, to the packages that matter.
//
// Packages of the newer release are moved into the older root, and apt says what must come along. If the newer release
// is the bad one, we look for the fewest moves that bring the failure, and otherwise for the fewest that end it. Each
// trial installs packages, so the search starts among those whose files the failing run opened, and turns to all of
// them only if those do not flip the outcome. A package needs every other that moves with it. The search therefore
// tries a library before it blames the program that took the library along.
#include <algorithm>
#include <map>
#include <set>

#include "images/apt/release_mix.hpp"
#include "images/roots/roots.hpp"
#include "runner/diagnose/refine/refiner.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox {
namespace {

using images::PackageMove;
using Weights = std::map<std::string, double>;  // by package

class OsSearch {
 public:
  OsSearch(images::Builder& builder, Subject& subject, const Stage& stage, TrialLog& log)
      : builder_(builder),
        subject_(subject),
        stage_(stage),
        log_(log),
        older_(subject.without().pins),
        newer_(subject.with.pins) {
    const std::vector<PackageMove> moves = images::movable_packages(*older_, *newer_);
    const auto goes_back = [&](const PackageMove& move) {
      return !move.from.empty() && builder.manager("apt").compare(move.to, move.from) < 0;
    };
    const auto is_new = [](const PackageMove& move) { return move.from.empty(); };
    is_downgrade_ =
        2 * std::ranges::count_if(moves, goes_back) > std::ssize(moves) - std::ranges::count_if(moves, is_new);
    if (is_downgrade_) std::swap(older_, newer_);
    movable_ = images::movable_packages(*older_, *newer_);
  }

  void run() {
    if (movable_.empty()) throw Error(Fault::input, "only the packages of two Debian or Ubuntu releases can be mixed");
    Weights weights = opened_packages();
    if (weights.empty() || verdict_on(names_in(weights)) != Verdict::fail) {
      for (const PackageMove& move : movable_) weights.try_emplace(move.name, 0.2);
      const std::optional<Verdict> verdict = verdict_on(names_in(weights));
      if (!verdict) return;
      if (verdict != Verdict::fail) {
        throw Error(Fault::environment, verdict == Verdict::pass
                                            ? "moving every package from one release to the other changed nothing"
                                            : "the two releases' packages could not be mixed");
      }
    }
    note(fewest_moves(weights));
  }

 private:
  static Strings names_in(const Weights& weights) {
    Strings names;
    for (const auto& [name, weight] : weights) names.push_back(name);
    return names;
  }

  const PackageMove* move_of(const std::string& name) const {
    const auto found = std::ranges::find(movable_, name, &PackageMove::name);
    return found == movable_.end() ? nullptr : &*found;
  }

  // A package that the older release lacks, such as gcc-14, takes effect through one that it has, such as gcc.
  void add_package(const std::string& name, double weight, Weights& weights, std::set<std::string>& seen) const {
    const PackageMove* move = move_of(name);
    if (move == nullptr || !seen.insert(name).second) return;
    weights.try_emplace(name, move->from.empty() ? weight / 4 : weight);
    if (!move->from.empty()) return;
    for (const std::string& user : images::packages_needing(*newer_, name)) {
      if (weight > 1) add_package(user, weight, weights, seen);
    }
  }

  Weights opened_packages() {
    Trial traced = is_downgrade_ ? subject_.without() : subject_.with;
    traced.watch = sandbox::Watch::activity;
    const std::optional<TrialResult> result = log_.judge().runner().run(traced);
    if (!result || !result->outcome.activity) return {};
    const sandbox::Activity& activity = *result->outcome.activity;
    Strings files = activity.libraries;
    std::ranges::set_difference(activity.used, activity.unread, std::back_inserter(files));
    for (const auto& [link, path] : activity.real_paths) files.push_back(path);
    const images::Image image = builder_.build(*newer_);
    Weights weights;
    std::set<std::string> seen;
    for (const auto& [paths, weight] : {std::pair(activity.programs, 10.0), std::pair(files, 1.0)}) {
      for (const DeltaId& owner : ids_of(builder_.owners(*newer_, images::with_link_targets(image, paths)))) {
        if (owner.kind() == DeltaKind::apt) add_package(owner.name(), weight, weights, seen);
      }
    }
    return weights;
  }

  const images::ReleaseMix& mix_of(const Strings& names) {
    const auto found = mixes_.find(names);
    if (found != mixes_.end()) return found->second;
    images::ReleaseMix mix =
        images::move_packages(*older_, *newer_, names, builder_.context(), roots_.official_images());
    return mixes_.emplace(names, std::move(mix)).first->second;
  }

  std::set<std::string> moved_by(const Strings& names) {
    std::set<std::string> moved(names.begin(), names.end());
    for (const PackageMove& move : mix_of(names).with) moved.insert(move.name);
    return moved;
  }

  // Packages that were resolved for one release's Python are of no use under the other's.
  Trial trial_with(const Strings& names) {
    images::Pins pins = mix_of(names).pins;
    for (auto& [manager, packages] : pins.packages) {
      if (manager == "apt") continue;
      const auto fits = [&, &client = builder_.manager(manager)](const images::Package& package) {
        return client.fits(package, *older_, pins);
      };
      if (!std::ranges::all_of(packages, fits)) packages = images::packages_of(*newer_, manager);
    }
    Trial trial = subject_.with;
    trial.pins = std::make_shared<images::Pins>(std::move(pins));
    return trial;
  }

  // `fail` means that the moves flip the outcome. The log has a digit for every package that could move.
  std::optional<Verdict> verdict_on(const Strings& names) {
    if (names.empty()) return Verdict::pass;
    search::Mix digits;
    try {
      const std::set<std::string> moved = moved_by(names);
      for (const PackageMove& move : movable_) digits.push_back(moved.contains(move.name));
    } catch (const Error& error) {
      if (error.fault() != Fault::environment) throw;
      return Verdict::unresolved;
    }
    progress::status(fmt::format("Trying {} with {} of {}", older_->os, listed_briefly(names, 4), newer_->os));
    const Question question{mix_text(digits), [&] { return trial_with(names); }};
    // A flaky failure must have had its chance before a mix counts as passing.
    const Tally runs = subject_.runs;
    const std::size_t passes = runs.failures < runs.runs ? 5 * runs.runs / std::max<std::size_t>(runs.failures, 1) : 1;
    if (!log_.passes(stage_, question, passes)) return std::nullopt;
    const std::optional<Verdict> verdict = log_.verdict_on(stage_, question);
    if (!is_downgrade_ || verdict == Verdict::unresolved) return verdict;
    return verdict == Verdict::pass ? Verdict::fail : Verdict::pass;
  }

  // Of packages that can only move together, the likeliest stands for all.
  search::Problem problem_among(const Weights& weights, Strings& parts) {
    Strings names = names_in(weights);
    std::ranges::stable_sort(names, std::greater(), [&](const std::string& name) { return weights.at(name); });
    search::Problem problem;
    std::vector<std::set<std::string>> moved;
    for (const std::string& name : names) {
      std::set<std::string> all{name};
      try {
        all = moved_by({name});
      } catch (const Error& error) {
        if (error.fault() != Fault::environment) throw;  // it may still move in company
      }
      if (std::ranges::count(moved, all) > 0) continue;
      parts.push_back(name);
      moved.push_back(all);
      problem.priors.push_back(weights.at(name));
    }
    problem.needs.resize(parts.size());
    for (std::size_t part = 0; part < parts.size(); ++part) {
      for (std::size_t other = 0; other < parts.size(); ++other) {
        if (moved[part].contains(parts[other]) && moved[other].size() < moved[part].size())
          problem.needs[part].push_back(other);
      }
    }
    return problem;
  }

  // The search is pure and the log answers what has been run, so a stopped one retraces its steps.
  Strings fewest_moves(const Weights& weights) {
    Strings parts;
    const search::Problem problem = problem_among(weights, parts);
    const auto outermost = [&](const search::Mix& mix) {
      search::Mix rest = mix;
      for (std::size_t part = 0; part < parts.size(); ++part) {
        for (const std::size_t needed : problem.needs[part]) rest[needed] = rest[needed] && !mix[part];
      }
      Strings names;
      for (std::size_t part = 0; part < parts.size(); ++part) {
        if (rest[part]) names.push_back(parts[part]);
      }
      return names;
    };
    const search::Shrunk least =
        search::find_subset(problem, [&](std::span<const search::Probe> probes, const search::Progress&) {
          std::vector<Verdict> verdicts;
          for (const search::Probe& probe : probes) {
            const std::optional<Verdict> verdict = verdict_on(outermost(probe.mix));
            if (!verdict) break;
            verdicts.push_back(*verdict);
          }
          return verdicts;
        });
    Strings names = outermost(search::applied(problem, least.deltas));
    if (verdict_on(names) != Verdict::fail) return {};
    if (!least.minimal)
      subject_.delta.not_narrowed = "these are the fewest packages that were seen to make the difference";
    return names;
  }

  void note(const Strings& names) {
    if (names.empty()) return;
    const images::ReleaseMix& mix = mix_of(names);
    Delta& os = subject_.delta;
    os.is_downgrade = is_downgrade_;
    for (const PackageMove& move : mix.chosen) {
      Delta& package = os.packages.emplace_back(
          Delta{package_id("apt", move.name), move.from.empty() ? Json() : Json(move.from), move.to});
      if (is_downgrade_) std::swap(package.good, package.bad);
    }
    if (os.packages.empty()) return;
    for (const PackageMove& move : mix.with) os.packages[0].with.push_back(package_id("apt", move.name));
    if (!is_downgrade_) subject_.with = trial_with(names);
    subject_.ends.clear();
  }

  images::Builder& builder_;
  images::Roots roots_{builder_.context()};
  Subject& subject_;
  Stage stage_;
  TrialLog& log_;
  std::shared_ptr<const images::Pins> older_;
  std::shared_ptr<const images::Pins> newer_;
  bool is_downgrade_ = false;  // the bad side has the older release
  std::vector<PackageMove> movable_;
  std::map<Strings, images::ReleaseMix> mixes_;
};

class OsPackages final : public Refiner {
 public:
  explicit OsPackages(images::Builder& builder) : builder_(builder) {}
  void refine(Subject& subject, const Stage& stage, TrialLog& log) override {
    OsSearch(builder_, subject, stage, log).run();
  }

 private:
  images::Builder& builder_;
};

}  // namespace

std::unique_ptr<Refiner> os_package_refiner(const Delta& delta, const RefinerTools& tools) {
  return delta.id.kind() == DeltaKind::os ? std::make_unique<OsPackages>(tools.builder) : nullptr;
}

}  // namespace reprobox
