// Measures the search on made-up scripts. usage: search_bench [SEARCHES [CONFIRM [PART_OF_A_ROW'S_NAME]]]
#include <fmt/core.h>

#include <cmath>
#include <optional>
#include <string>

#include "sandbox/base/units.hpp"
#include "tests/search_model/model.hpp"

namespace {

using namespace reprobox::search;
using namespace reprobox::search::model;

// The chance of a failure in the trial with this number.
using Chance = std::function<double(std::size_t)>;

Chance steady(double rate) {
  return [rate](std::size_t) { return rate; };
}

double falling(std::size_t trial) { return 0.1 + 0.8 * std::exp(-static_cast<double>(trial) / 20); }
double waves(std::size_t trial) { return 0.3 + 0.28 * std::sin(static_cast<double>(trial) / 8); }
double bursts(std::size_t trial) { return trial % 40 < 10 ? 0.9 : 0; }

struct Row {
  std::string name;
  Indices sizes;  // one cause of each size; none means that both sides fail
  Chance rate = steady(1);
  std::size_t deltas = 200;
  std::size_t width = 1;
  double unresolved = 0;            // the share of mixes, the ends and the answer's own aside
  std::optional<double> good_rate;  // if given, the search is by rate
};

std::vector<Row> rows() {
  std::vector<Row> all;
  const std::vector<Row> steady_rows = {
      {"one delta", {1}}, {"two together", {2}}, {"three together", {3}}, {"two separate causes", {1, 1}}};
  for (const std::size_t deltas : {200, 2000, 10}) {
    for (const Row& row : steady_rows)
      all.push_back({fmt::format("{} of {}", row.name, deltas), row.sizes, row.rate, deltas});
  }
  all.push_back({"one delta, 20% of mixes unresolved", {1}, steady(1), 200, 1, 0.2});
  std::vector<std::pair<std::string, Chance>> rates;
  for (const int percent : {90, 70, 50, 30, 10, 3})
    rates.emplace_back(fmt::format("{}%", percent), steady(percent / 100.0));
  rates.insert(rates.end(), {{"90% falling to 10%", falling}, {"waves of 2% to 58%", waves}, {"in bursts", bursts}});
  for (const auto& [name, rate] : rates) all.push_back({"one delta, fails " + name, {1}, rate});
  for (const auto& [name, rate] : rates) all.push_back({"no cause, both sides fail " + name, {}, rate});
  for (const int percent : {90, 30, 10}) {
    all.push_back({fmt::format("two together, fail {}%", percent), {2}, steady(percent / 100.0)});
    all.push_back({fmt::format("two separate causes, fail {}%", percent), {1, 1}, steady(percent / 100.0)});
  }
  all.push_back({"one delta of 2000, fails 30%", {1}, steady(0.3), 2000});
  all.push_back({"one delta of 1, fails 30%", {1}, steady(0.3), 1});
  all.push_back({"no cause in 1, both sides fail 50%", {}, steady(0.5), 1});
  for (const Row& row : {steady_rows[0], steady_rows[1], Row{"one delta, fails 10%", {1}, steady(0.1)}}) {
    for (const std::size_t width : {2, 4, 16, 64, 256}) {
      all.push_back({fmt::format("{} workers: {}", width, row.name), row.sizes, row.rate, 200, width});
    }
  }
  const auto by_rate = [&](const Row& causes, int good, int bad, std::size_t width = 1) {
    all.push_back({fmt::format("by rate, {}% against {}%: {}", good, bad, causes.name), causes.sizes,
                   steady(bad / 100.0), 200, width, 0, good / 100.0});
  };
  for (const auto& [good, bad] : {std::pair(5, 40), {0, 30}, {30, 60}, {2, 12}}) by_rate(steady_rows[0], good, bad);
  by_rate(steady_rows[1], 5, 40);
  by_rate(steady_rows[3], 5, 40);
  by_rate({"one delta, 8 workers", {1}}, 5, 40, 8);
  by_rate({"one delta, 20% of mixes unresolved", {1}}, 5, 40);
  all.back().unresolved = 0.2;
  for (const int percent : {5, 30, 70}) by_rate({"no cause", {}}, percent, percent);
  all.push_back({"by rate, waves of 2% to 58%: no cause", {}, waves, 200, 1, 0, 0});
  return all;
}

void measure(const Row& row, int searches, std::size_t confirm) {
  Random random(1);
  double trials = 0;
  double rounds = 0;
  double right = 0;
  double wrong = 0;
  for (int search = 0; search < searches; ++search) {
    Problem problem = even_problem(row.deltas, row.width);
    problem.confirm = confirm;
    problem.by_rate = row.good_rate.has_value();
    const std::vector<Indices> causes = pick_causes(random, row.deltas, row.sizes);
    Runner runner;
    runner.script = [&](const Mix& mix) {
      if (row.unresolved > 0) {
        const std::size_t count = std::count(mix.begin(), mix.end(), true);
        Random of_mix(std::hash<Mix>()(mix) + search);
        if (count > 1 && count + 1 < row.deltas && chance(of_mix, row.unresolved)) return Verdict::unresolved;
      }
      const bool can_fail = causes.empty() || holds_a_cause(mix, causes);
      const bool fails =
          can_fail ? chance(random, row.rate(runner.trials.size())) : row.good_rate && chance(random, *row.good_rate);
      return fails ? Verdict::fail : Verdict::pass;
    };
    const Grade outcome = grade(problem, runner, find_causes(problem, runner.oracle()), causes);
    trials += static_cast<double>(runner.trials.size());
    rounds += static_cast<double>(runner.rounds);
    right += outcome == Grade::right ? 1 : 0;
    wrong += outcome == Grade::wrong ? 1 : 0;
  }
  fmt::print("| {} | {:.1f} | {:.1f} | {:.1f}% | {:.2f}% |\n", row.name, trials / searches, rounds / searches,
             100 * right / searches, 100 * wrong / searches);
}

}  // namespace

int main(int count, char** arguments) {
  const int searches = count > 1 ? static_cast<int>(reprobox::parse_number(arguments[1]).value_or(0)) : 1000;
  const auto confirm = count > 2 ? reprobox::parse_number(arguments[2]).value_or(-1) : 12;
  if (searches < 1 || confirm < 0) {
    fmt::print(stderr, "usage: search_bench [SEARCHES [CONFIRM [PART_OF_A_ROW'S_NAME]]]\n");
    return 2;
  }
  fmt::print("| problem | trials | rounds | right | wrong |\n|---|---|---|---|---|\n");
  for (const Row& row : rows()) {
    if (count < 4 || row.name.find(arguments[3]) != std::string::npos)
      measure(row, searches, static_cast<std::size_t>(confirm));
  }
}
