#include "runner/output/report/charts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "runner/model/wording.hpp"
#include "runner/output/report/prose.hpp"

namespace reprobox::report {
namespace {

constexpr std::size_t most_walks = 8;
constexpr std::size_t most_stops_a_side = 4;

bool is_walk(Stage::Kind kind) {
  using Kind = Stage::Kind;
  return kind == Kind::versions || kind == Kind::commits || kind == Kind::number || kind == Kind::moment ||
         kind == Kind::kernels;
}

// A binary search closes in from both ends, so the values that had one verdict were tried in their own order.
Strings values_towards(const std::string& edge, Verdict verdict, const Delta& delta, const Contents& contents) {
  std::vector<const LoggedTrial*> trials;
  std::optional<Stage> walk;
  for (const LoggedTrial& trial : contents.trials) {
    if (!is_walk(trial.stage.kind) || trial.stage.delta != delta.id) continue;
    trials.push_back(&trial);
    if (!walk && (trial.mix == delta.last_good || trial.mix == delta.first_bad)) walk = trial.stage;
  }
  std::erase_if(trials, [&](const LoggedTrial* trial) { return trial->stage != walk; });
  std::set<std::string> left_out{*delta.last_good, *delta.first_bad};
  for (const LoggedTrial* trial : trials) {
    if (trial->verdict != verdict) left_out.insert(trial->mix);
  }
  Strings values;
  for (const LoggedTrial* trial : trials) {
    if (left_out.insert(trial->mix).second) values.push_back(trial->mix);
  }
  values.push_back(edge);
  if (values.size() > most_stops_a_side) values.erase(values.begin() + 1, values.end() - (most_stops_a_side - 1));
  return values;
}

std::string stop(const Delta& delta, const std::string& value, std::string_view style, std::string_view note = "") {
  return fmt::format(R"(<li class="{}"><code>{}</code><small>{}</small></li>)", style,
                     html_text(describe_position(delta.id, value)), note);
}

std::string walk_figure(const Delta& delta, const Contents& contents) {
  Strings stops;
  for (const std::string& value : values_towards(*delta.last_good, Verdict::pass, delta, contents)) {
    stops.push_back(value == delta.last_good ? stop(delta, value, "pass edge", "✓ passes")
                                             : stop(delta, value, "pass", "✓"));
  }
  if (!delta.skipped.empty())
    stops.push_back(fmt::format(R"(<li class="other"><small>{} not tested</small></li>)", delta.skipped.size()));
  const Strings failing = values_towards(*delta.first_bad, Verdict::fail, delta, contents);
  for (auto value = failing.rbegin(); value != failing.rend(); ++value) {
    stops.push_back(*value == delta.first_bad ? stop(delta, *value, "fail edge", "✕ fails")
                                              : stop(delta, *value, "fail", "✕"));
  }
  if (delta.is_downgrade) std::ranges::reverse(stops);
  return fmt::format("<figure><figcaption>{}</figcaption><ol class=\"walk\">{}</ol></figure>\n",
                     html_prose(fmt::format("Some of the values tried for {}.", subject_of(delta.id))),
                     join(stops, ""));
}

}  // namespace

std::string walk_figures(const Contents& contents) {
  std::string text;
  std::set<std::pair<DeltaId, std::string>> drawn;
  for (const Delta& delta : contents.boundaries) {
    if (drawn.size() < most_walks && drawn.emplace(delta.id, *delta.first_bad).second)
      text += walk_figure(delta, contents);
  }
  return text;
}

std::string rate_figure(const std::vector<NamedRate>& rates) {
  std::string rows;
  for (const auto& [name, tally, has_cause] : rates) {
    const search::Rate rate = search::rate_of(tally.failures, tally.runs);
    rows += fmt::format(
        R"(<dt>{}</dt><dd class="scale {}"><i style="left:{:.1f}%;width:{:.1f}%"></i><b style="left:{:.1f}%"></b></dd>)"
        R"(<dd class="quiet">{}</dd>)",
        html_text(name), has_cause ? "fail" : "pass", 100 * rate.low, 100 * (rate.high - rate.low),
        100.0 * static_cast<double>(tally.failures) / static_cast<double>(tally.runs), html_text(rate_words(tally)));
  }
  if (rows.empty()) return "";
  return "<figure><figcaption>The dot is the share of runs that failed, from none on the left to all on the right. The "
         "bar is its 95% interval.</figcaption><dl class=\"rates\">" +
         rows + "</dl></figure>\n";
}

}  // namespace reprobox::report
