#include "tests/search_model/model.hpp"

#include <algorithm>
#include <numeric>

namespace reprobox::search::model {

Problem even_problem(std::size_t deltas, std::size_t width) {
  return {.priors = std::vector(deltas, 1.0), .width = width};
}

bool holds(const Mix& mix, const Indices& deltas) {
  return std::all_of(deltas.begin(), deltas.end(), [&](std::size_t delta) { return mix[delta]; });
}

bool holds_a_cause(const Mix& mix, const std::vector<Indices>& causes) {
  return std::any_of(causes.begin(), causes.end(), [&](const Indices& cause) { return holds(mix, cause); });
}

bool chance(Random& random, double probability) { return static_cast<double>(random() % 100'000) < probability * 1e5; }

std::vector<Indices> pick_causes(Random& random, std::size_t deltas, const Indices& sizes) {
  Indices left(deltas);
  std::iota(left.begin(), left.end(), 0);
  std::vector<Indices> causes;
  for (const std::size_t size : sizes) {
    Indices& cause = causes.emplace_back();
    while (cause.size() < size) {
      std::swap(left[random() % left.size()], left.back());
      cause.push_back(left.back());
      left.pop_back();
    }
    std::sort(cause.begin(), cause.end());
  }
  std::sort(causes.begin(), causes.end());
  return causes;
}

Script failing_on(std::vector<Indices> causes) {
  return [causes = std::move(causes)](const Mix& mix) {
    return holds_a_cause(mix, causes) ? Verdict::fail : Verdict::pass;
  };
}

Script at_rates(Random& random, double low, double high, std::vector<Indices> causes) {
  return [&random, low, high, causes = std::move(causes)](const Mix& mix) {
    return chance(random, holds_a_cause(mix, causes) ? high : low) ? Verdict::fail : Verdict::pass;
  };
}

Script in_blocks(std::size_t size, std::size_t cause) {
  return [size, cause](const Mix& mix) {
    for (std::size_t line = 0; line < mix.size(); ++line) {
      const std::size_t first = line - line % size;
      if (mix[line] && !(mix[first] && mix[first + size - 1])) return Verdict::unresolved;
    }
    return mix[cause] ? Verdict::fail : Verdict::pass;
  };
}

Oracle Runner::oracle() {
  return [this](std::span<const Probe> probes, const Progress&) {
    ++rounds;
    std::vector<Verdict> verdicts;
    for (const Probe& probe : probes) {
      if (trials.size() >= budget) break;
      verdicts.push_back(script(probe.mix));
      trials.push_back({probe.mix, verdicts.back(), !probe.confirms});
    }
    return verdicts;
  };
}

bool Runner::saw(const Mix& mix, Verdict verdict) const {
  return std::any_of(trials.begin(), trials.end(), [&](const Observation& trial) {
    return trial.verdict == verdict && trial.mix == mix && (verdict != Verdict::fail || !trial.hurried);
  });
}

Grade grade(const Problem& problem, const Runner& runner, const Result& result, const std::vector<Indices>& causes) {
  if (result.causes.empty()) {
    const Status no_cause = problem.by_rate ? Status::inconclusive : Status::baseline_fails;
    return causes.empty() && result.status == no_cause ? Grade::right : Grade::gave_up;
  }
  const Mix fixed = taken_back(problem, result.fix);
  bool right = result.causes == causes && result.fix.size() == causes.size() && !holds_a_cause(fixed, causes) &&
               runner.saw(fixed, Verdict::pass);
  for (Indices cause : result.causes) {
    cause.insert(cause.end(), result.kept.begin(), result.kept.end());
    right = right && runner.saw(applied(problem, cause), Verdict::fail);
  }
  return right ? Grade::right : Grade::wrong;
}

}  // namespace reprobox::search::model
