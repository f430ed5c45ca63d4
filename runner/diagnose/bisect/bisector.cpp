#include "runner/diagnose/bisect/bisector.hpp"

#include <algorithm>

#include "runner/diagnose/bisect/answer.hpp"
#include "runner/diagnose/bisect/confirmation.hpp"
#include "runner/diagnose/bisect/failing_tests.hpp"
#include "runner/diagnose/bisect/implicated.hpp"
#include "runner/formats/record/record_json.hpp"
#include "runner/model/priors.hpp"
#include "runner/trial/failure/failure.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox {
namespace {

using search::Mix;

bool same_deltas(const Deltas& some, const Deltas& others) {
  return std::ranges::equal(some, others, {}, &Delta::id, &Delta::id);
}

// A walk over a build tool's releases can take long, and the package to take back is what the user waits for.
void put_packages_of_the_fix_first(Answer& answer, const DeltaIds& fix) {
  for (Cause& cause : answer.causes) {
    const auto is_package = [](const Cause::Member& member) { return member.delta.id.is_package(); };
    if (!std::ranges::all_of(cause.members, is_package)) continue;
    std::stable_partition(cause.members.begin(), cause.members.end(),
                          [&](const Cause::Member& member) { return holds(fix, member.delta.id); });
  }
}

class Bisector {
 public:
  Bisector(Record& record, const Reproduction& own, Resources& resources, const SearchChoices& choices)
      : record_(record),
        own_(own),
        resources_(resources),
        choices_(choices),
        runner_(own.judge().runner()),
        clues_(clues_in(record, resources.builder())),
        sides_(resources.builder(), record.manifest, record.lock, image_variables(resources.builder(), record.lock),
               clues_.implicated),
        bisection_(record.bisect.emplace(Bisection{.by_rate = choices.by_rate, .deltas = sides_.deltas()})),
        log_(own.judge(), bisection_.log,
             {[this](const LoggedTrial& trial) { resources_.records().append(record_.id, trial); },
              [this] { save_as_killed(); }},
             {}, end_text(true)) {
    problem_.priors = priors_of(sides_.deltas(), clues_);
    problem_.needs = sides_.needs();
    problem_.by_rate = choices.by_rate;
  }

  void run(const Bisection* earlier) {
    if (earlier != nullptr && same_deltas(earlier->deltas, sides_.deltas())) {
      bisection_.log = earlier->log;
      untested_ = earlier->untested;
    }
    if (own_.good_run()) bisection_.log.push_back(logged({}, end_text(false), *own_.good_run()));
    for (const LoggedTrial& trial : own_.runs()) bisection_.log.emplace_back(trial).mix = end_text(true);
    // What `expect` and rates say is said of the whole script.
    if (choices_.runs_all_tests || choices_.by_rate || record_.manifest.expect != Expect()) {
      own_.judge().insist_on_all_tests();
      std::erase_if(bisection_.log, [](const LoggedTrial& trial) { return trial.only_failing_tests; });
    }
    save_as_killed();
    try {
      for (Doubt doubt = answer(); doubt != Doubt::none; doubt = answer()) start_over(doubt);
    } catch (const Error& error) {
      const bool is_interrupt = error.fault() == Fault::interrupt;
      note_totals(is_interrupt ? "interrupted" : std::string("stopped by an error: ") + error.what());
      if (is_interrupt) return;
      throw;
    }
    note_totals(runner_.stopped());
  }

 private:
  std::string end_text(bool bad) const { return mix_text(Mix(sides_.deltas().size(), bad)); }

  // Its owner has named a side that worked, and would rather hear at once that it does not than wait for a search.
  bool is_of_a_project() const { return record_.unconfined && record_.lock; }

  // What a kill will leave: a stopped search, to which each trial is appended.
  void save_as_killed() {
    note_totals("reprobox was killed, or is still searching");
    resources_.records().save(record_);
    bisection_.reason.clear();
  }

  // What an answer rested on that has turned out to be doubtful.
  enum class Doubt { none, causes, failures };

  // Where failures are in doubt, only the passes and the runs of the bad side are still believed.
  void start_over(Doubt doubt) {
    bisection_ = {.by_rate = bisection_.by_rate, .deltas = sides_.deltas(), .log = std::move(bisection_.log)};
    if (doubt == Doubt::causes && runner_.stopped()) return;  // whoever goes on with it must meet the same doubt
    log_.strike_out([&](const LoggedTrial& trial) {
      if (trial.stage != Stage()) return true;
      return doubt == Doubt::failures && trial.verdict != Verdict::pass && trial.ran && trial.mix != end_text(true);
    });
  }

  Doubt answer() {
    search::Result result = own_.has_failed() ? search_deltas() : not_reproduced();
    if (result.status == Status::baseline_fails && passes_when_alone(result)) return Doubt::failures;
    const Search search{sides_, log_, problem_, bisection_};
    note_result(search, result);
    std::optional<Answer> answer;
    if (result.status == Status::found) {
      choose_fix(search, result, record_.outcome->kind == sandbox::Kind::crash);
      answer = answer_of(search, result);
      put_packages_of_the_fix_first(*answer, ids_at(result.fix));
    } else if (result.status == Status::baseline_fails && !choices_.by_rate && !is_of_a_project()) {
      answer = search_needed_lists(search);
    }
    if (!answer) return Doubt::none;
    note_causes(*answer);
    if (choices_.by_rate) return Doubt::none;

    // Causes that were found among the items of lists are narrow already.
    const bool is_of_deltas = result.status == Status::found;
    const bool can_place_files = choices_.runs_here && record_.failure->phase == Phase::script;
    Narrowing narrowing({resources_.builder(), record_.manifest, sides_.mixer(), paths_in_failure(*record_.outcome),
                         record_.outcome->duration, can_place_files, record_.unconfined},
                        choices_.narrowing);
    for (std::size_t number = 0; is_of_deltas && number < answer->causes.size(); ++number) {
      narrowing.narrow(answer->causes[number], number, log_, [&] { note_causes(*answer); });
    }
    if (is_of_deltas && !stands_once_narrowed(search, result, *answer)) return Doubt::causes;
    bisection_.ruled_out_items = narrowing.ruled_out_items();
    if (record_.failure->phase == Phase::script &&
        !trace_causes(search, *answer, *record_.failure, choices_.always_explains))
      return Doubt::failures;
    note_paths(search, *answer, own_trial(record_.manifest, record_.lock));
    if (can_place_files) note_shared_files(search, *answer, resources_.builder());
    if (is_of_deltas) {
      explain_each_test(search, result, *record_.failure, narrowing);
      search_further(search, result, narrowing);
    }
    confirm_fix(search, *answer, narrowing.smaller_fixes());
    return Doubt::none;
  }

  search::Result not_reproduced() const {
    if (runner_.stopped()) return {.stopped = true};
    const std::optional<double> factor = record_.manifest.expect.slower;
    if (own_.lacks_reference()) {
      return {Status::baseline_fails,
              fmt::format("the good side does not pass, so it has no {} to compare with", factor ? "time" : "stdout")};
    }
    if (factor && !record_.failure && !own_.measurement().empty()) {
      return {Status::not_reproduced,
              fmt::format("no slowdown of {} times was shown: it takes {}", *factor, own_.measurement())};
    }
    const std::string runs = counted(own_.count(), "run");
    return {Status::not_reproduced, record_.as_expected == false
                                        ? fmt::format("the expected failure did not show in {}", runs)
                                        : fmt::format("the bad side passed in all of {}", runs)};
  }

  search::Result search_deltas() {
    if (sides_.deltas().empty()) {
      return {Status::no_difference, record_.manifest.baseline
                                         ? "the two sides are the same"
                                         : "there is no baseline, and no variable or setting to take back"};
    }
    if (is_of_a_project() && !choices_.by_rate &&
        log_.passes({}, sides_.question(Mix(sides_.deltas().size()))) == false)
      return {Status::baseline_fails, "the good side does not pass"};
    if (record_.failure) try_failing_tests_alone({sides_, log_, problem_, bisection_}, *record_.failure);
    problem_.confirm = choices_.confirm.value_or(0);
    search::Result result = find_causes();
    if (choices_.confirm || choices_.by_rate) return result;
    // Only now is it known how long a pass takes. Without a cause, the search among list items goes by this too.
    Deltas members;
    for (const search::Indices& cause : result.causes) {
      for (const std::size_t index : cause) members.push_back(sides_.deltas()[index]);
    }
    confirmation_.plan(record_, members, problem_);
    if (result.status != Status::found || problem_.confirm == 0) return result;
    return find_causes();
  }

  // It goes on from its log.
  search::Result find_causes() {
    return log_.search(search::find_causes, {}, problem_, [this](const Mix& mix) { return sides_.question(mix); });
  }

  bool stands_once_narrowed(const Search& search, const search::Result& result, Answer& answer) {
    if (choices_.confirm) return true;
    const auto asked = [&] { return std::pair(problem_.confirm, problem_.controls_elsewhere); };
    const auto before = asked();
    confirmation_.revise(record_, problem_);
    if (asked() == before) return true;
    if (confirmation_.is_in_doubt()) progress::note("A trial both passed and failed, so the cause is tested again.");
    const search::Result again = find_causes();
    if (again.flaky != result.flaky) return false;
    if (again.stopped ? confirmation_.is_in_doubt() : again.causes != result.causes) return false;
    note_result(search, result);
    for (Cause& cause : answer.causes) cause.runs = log_.tally({}, cause.mix);
    bisection_.fix_runs = log_.tally({}, answer.fixed_mix);
    note_causes(answer);
    return true;
  }

  // Trials that run side by side may take each other's port, lock or memory. If the good side passes by itself, the
  // rest of the search runs one trial at a time.
  bool passes_when_alone(const search::Result& result) {
    constexpr std::size_t runs = 2;
    if (runner_.width() == 1 || !own_.has_failed()) return false;
    const Question good = sides_.question(search::applied(problem_, result.kept));
    for (std::size_t run = 0; run < runs; ++run) {
      if (log_.ask({}, {good}) != std::vector{Verdict::pass}) return false;
    }
    progress::note("The good side failed beside other trials, but passes alone. Going on one trial at a time.");
    runner_.run_one_at_a_time();
    return true;
  }

  DeltaIds ids_at(const search::Indices& indices) const {
    DeltaIds ids;
    for (const std::size_t index : indices) ids.push_back(sides_.deltas()[index].id);
    return ids;
  }

  void note_result(const Search& search, const search::Result& result) {
    bisection_.status = result.status;
    bisection_.reason = result.stopped ? "" : result.reason;
    bisection_.flaky = result.flaky;
    bisection_.kept = ids_at(result.kept);
    bisection_.suspects = ids_at(result.suspects);
    bisection_.bad_side = log_.tally({}, end_text(true));
    if (own_.traced_alike() && !result.flaky)
      bisection_.bad_side = {bisection_.bad_side.runs + 1, bisection_.bad_side.failures + 1};
    if (sides_.deltas().empty()) return;
    const std::string good = mix_text(mix_with(search, result, {}));
    bisection_.good_side = log_.tally({}, good);
    for (const LoggedTrial& trial : log_.entries({}, good)) {
      if (result.status == Status::baseline_fails && trial.failure) bisection_.good_failure = trial.failure;
    }
  }

  void note_causes(const Answer& answer) {
    bisection_.causes.clear();
    bisection_.cause_runs.clear();
    for (const Cause& cause : answer.causes) {
      bisection_.causes.push_back(cause.deltas());
      bisection_.cause_runs.push_back(cause.runs);
    }
  }

  // A setting that was applied in part, such as more CPUs than there are, can still be a cause.
  void note_untested() {
    for (const sandbox::Missing& missing : runner_.missing()) {
      if (missing.setting) untested_.emplace_back(std::string(sandbox::setting_id(*missing.setting)));
    }
    bisection_.untested.clear();
    for (const Delta& delta : sides_.deltas()) {
      const auto has_it = [&](const Deltas& cause) { return std::ranges::count(cause, delta.id, &Delta::id) > 0; };
      if (holds(untested_, delta.id) && std::ranges::none_of(bisection_.causes, has_it))
        bisection_.untested.push_back(delta.id);
    }
  }

  void note_totals(const std::optional<std::string>& why_stopped) {
    bisection_.trials = runner_.count();
    bisection_.unresolved = 0;
    std::vector<Failure> others;
    for (const LoggedTrial& trial : bisection_.log) {
      const bool may_fail_otherwise =
          trial.stage.kind == Stage::Kind::mechanism || trial.stage.kind == Stage::Kind::path;
      if (trial.verdict != Verdict::unresolved || may_fail_otherwise) continue;
      ++bisection_.unresolved;
      if (trial.failure) others.push_back(*trial.failure);
    }
    bisection_.other_failures = group_failures(others);
    note_untested();
    bisection_.reference = own_.judge().reference();
    bisection_.stopped = why_stopped.has_value();
    if (!why_stopped) return;
    bisection_.reason = *why_stopped;
    bisection_.bad_side = log_.tally({}, end_text(true));
  }

  Record& record_;
  const Reproduction& own_;
  Resources& resources_;
  SearchChoices choices_;
  TrialRunner& runner_;
  Clues clues_;
  Sides sides_;
  Bisection& bisection_;
  TrialLog log_;
  search::Problem problem_;
  Confirmation confirmation_;
  DeltaIds untested_;
};

}  // namespace

void bisect(Record& record, const Reproduction& own, Resources& resources, const SearchChoices& choices,
            const Bisection* earlier) {
  Bisector(record, own, resources, choices).run(earlier);
}

}  // namespace reprobox
