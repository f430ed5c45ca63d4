#include "runner/diagnose/explore/triggers.hpp"

#include <algorithm>

#include "runner/diagnose/explore/variant.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox::explore {
namespace {

class TriggerSearch {
 public:
  TriggerSearch(Explorer& explorer, Prober& prober, const Origin& origin, const Catalogue& catalogue)
      : explorer_(explorer), prober_(prober), origin_(origin), catalogue_(catalogue) {}

  void run() {
    bool has_found = try_seeds({});
    const Changes settings = steadying_changes(origin_, catalogue_);
    for (const Change& change : settings) has_found |= keeps_failing({change}) && confirm({change});
    // Some orders depend on a seed and on addresses too.
    const auto fixed_addresses = std::ranges::find(settings, DeltaIds{"system:aslr"}, &Change::ids);
    if (!has_found && fixed_addresses != settings.end()) try_seeds({*fixed_addresses});
    explorer_.note_no_effect(seeding_changes(origin_, catalogue_, 1));
  }

 private:
  // Until five would be expected to fail, so that all miss less than once in 100 times.
  std::size_t seeds_to_try() const {
    const Tally own = prober_.own_runs();
    return std::clamp<std::size_t>(5 * own.runs / own.failures, 16, 1000);
  }

  bool keeps_failing(const Changes& changes) {
    try {
      return prober_.keeps_failing(environment_with(origin_, changes));
    } catch (const Unsupported& lack) {
      if (changes.size() == 1) explorer_.leave_untried(changes[0].name, first_line(lack.what()));
      return false;
    }
  }

  bool confirm(const Changes& changes) {
    progress::status("Confirming that it fails every time with " + changes[0].name);
    const std::optional<Confirmed> confirmed = prober_.confirm_steady(environment_with(origin_, changes));
    if (confirmed) explorer_.report_trigger(changes, *confirmed);
    return confirmed.has_value();
  }

  Changes fewest_of(Changes changes) {
    for (std::size_t index = changes.size(); index-- > 0 && changes.size() > 1;) {
      Changes rest = changes;
      rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(index));
      if (keeps_failing(rest)) changes = rest;
    }
    return changes;
  }

  // The mere presence of other variables can steer an order, as it does in Perl. One seed may then do with another
  // value.
  Changes one_seed_of(const Changes& changes, const Changes& beside) {
    if (changes.size() <= beside.size() + 1) return changes;
    for (std::size_t seed = 1, most = seeds_to_try(); seed <= most; ++seed) {
      for (const Change& change : seeding_changes(origin_, catalogue_, seed)) {
        if (std::ranges::count(changes, change.name, &Change::name) == 0) continue;
        Changes alone = beside;
        alone.insert(alone.begin(), change);
        if (keeps_failing(alone)) return alone;
      }
    }
    return changes;
  }

  bool try_seeds(const Changes& beside) {
    for (std::size_t seed = 1, most = seeds_to_try(); seed <= most; ++seed) {
      Changes changes = seeding_changes(origin_, catalogue_, seed);
      if (changes.empty()) return false;
      changes.insert(changes.end(), beside.begin(), beside.end());
      progress::status(fmt::format("Trying the seed {} of {}", seed, most));
      if (!keeps_failing(changes)) continue;
      // Luck may have let a seed go that is needed, so the shrinking gets a second try.
      for (int attempt = 0; attempt < 2 && (attempt == 0 || keeps_failing(changes)); ++attempt) {
        const Changes fewest = one_seed_of(fewest_of(changes), beside);
        if (!confirm(fewest)) continue;
        if (fewest.size() == 1) seek_passing_seed(fewest[0].name);
        return true;
      }
    }
    return false;
  }

  // Another value of the same seed is a way out, and gives `bisect` and `pack` a good side.
  void seek_passing_seed(const std::string& name) {
    const Tally own = prober_.own_runs();
    const std::size_t most = 5 * own.runs / (own.runs - own.failures);
    for (std::size_t seed = 1; seed <= most; ++seed) {
      const Changes changes = seeding_changes(origin_, catalogue_, seed);
      const auto change = std::ranges::find(changes, name, &Change::name);
      if (change != changes.end() && !keeps_failing({*change})) return explorer_.try_changes({*change});
    }
  }

  Explorer& explorer_;
  Prober& prober_;
  const Origin& origin_;
  const Catalogue& catalogue_;
};

}  // namespace

void seek_triggers(Explorer& explorer, Prober& prober, const Origin& origin, const Catalogue& catalogue) {
  TriggerSearch(explorer, prober, origin, catalogue).run();
}

}  // namespace reprobox::explore
