#include "runner/diagnose/bisect/bisector.hpp"

#include "runner/diagnose/bisect/refinement.hpp"
#include "runner/diagnose/evidence/backtrace.hpp"
#include "runner/model/priors.hpp"
#include "sandbox/base/error.hpp"

namespace reprobox {
namespace {

using search::Mix;
using search::Status;

std::string status_name(Status status) {
  static const std::map<Status, std::string> names{{Status::found, "found"},
                                                   {Status::not_reproduced, "not_reproduced"},
                                                   {Status::baseline_fails, "baseline_fails"},
                                                   {Status::no_difference, "no_difference"},
                                                   {Status::inconclusive, "inconclusive"}};
  return names.at(status);
}

Strings implicated_packages(const Record& record, images::Builder& builder) {
  if (!record.lock || !record.lock->baseline || !record.outcome) return {};
  Strings paths = evidence::telling_modules(record.outcome->frames);
  // The innermost frames of an abort are only the messenger, such as a logging library.
  if (record.outcome->signal == "SIGABRT") std::ranges::reverse(paths);
  return paths.empty() ? Strings() : builder.owners(record.lock->own, paths);
}

ImageVariables image_variables(const Record& record, images::Builder& builder) {
  if (!record.lock) return {};
  const Variables bad = builder.build(record.lock->own).variables;
  return {record.lock->baseline ? builder.build(*record.lock->baseline).variables : bad, bad};
}

bool same_deltas(const Deltas& some, const Deltas& others) {
  return std::ranges::equal(some, others, {}, &Delta::id, &Delta::id);
}

class Bisector {
 public:
  Bisector(Record& record, Examiner& examiner, images::Builder& builder, RecordShelf& shelf)
      : record_(record),
        builder_(builder),
        shelf_(shelf),
        lab_(examiner.lab()),
        implicated_(implicated_packages(record, builder)),
        space_(builder, record.manifest, record.lock, image_variables(record, builder), implicated_),
        bisection_(record.bisect.emplace(Bisection{.status = "inconclusive", .deltas = space_.deltas()})),
        notebook_(examiner, bisection_.log, [this](const LoggedTrial& trial) { shelf_.append(record_.id, trial); }) {
    const std::string output = record.outcome ? record.outcome->err : "";
    for (const Delta& delta : space_.deltas()) problem_.priors.push_back(prior_of(delta, implicated_, output));
    problem_.needs = space_.needs();
  }

  void run(const Reproduction& own, const BisectOptions& options) {
    traced_ = own.was_traced();
    start_log(own, options.earlier);
    try {
      const search::Result result = own.has_failed() ? search_deltas() : not_reproduced(own);
      note_result(result);
      if (own.traced_alike() && !result.flaky)
        bisection_.bad_side = {bisection_.bad_side.runs + 1, bisection_.bad_side.failures + 1};
      refine(result, options);
    } catch (const Error& error) {
      if (error.fault() != Fault::interrupt) {
        note_totals(std::string("stopped by an error: ") + error.what());
        throw;
      }
      return note_totals("interrupted");
    }
    note_totals(lab_.stopped());
  }

 private:
  std::string end_text(bool bad) const { return mix_text(Mix(space_.deltas().size(), bad)); }

  // Saved as a stopped search, which is what a kill will leave.
  void start_log(const Reproduction& own, const Bisection* earlier) {
    if (earlier != nullptr && same_deltas(earlier->deltas, space_.deltas())) bisection_.log = earlier->log;
    if (own.reference_run()) bisection_.log.push_back(logged("", end_text(false), *own.reference_run()));
    for (const LoggedTrial& trial : own.own_runs()) bisection_.log.emplace_back(trial).mix = end_text(true);
    note_totals("reprobox was killed, or is still searching");
    shelf_.save(record_);
    bisection_.reason.clear();
  }

  search::Result not_reproduced(const Reproduction& own) const {
    if (lab_.stopped()) return {.stopped = true};
    if (own.lacks_right_stdout()) {
      return {Status::baseline_fails, "the good side does not pass, so it has no stdout to compare with"};
    }
    const std::string runs = counted(own.runs(), "run");
    return {Status::not_reproduced, record_.as_expected == false
                                        ? fmt::format("the expected failure did not show in {}", runs)
                                        : fmt::format("the bad side passed in all of {}", runs)};
  }

  search::Result search_deltas() {
    if (space_.deltas().empty()) {
      return {Status::no_difference, record_.manifest.baseline
                                         ? "the two sides are the same"
                                         : "there is no baseline, and no variable or setting to take back"};
    }
    return notebook_.search("", problem_, [this](const Mix& mix) {
      const std::string text = mix_text(mix);
      return Question{
          .mix = text, .trial = [this, mix] { return space_.trial(mix); }, .must_build = text == end_text(false)};
    });
  }

  Strings ids_of(const search::Indices& indices) const {
    Strings ids;
    for (const std::size_t index : indices) ids.push_back(space_.deltas()[index].id);
    return ids;
  }

  void note_result(const search::Result& result) {
    const Solved solved{space_, notebook_, problem_, result, bisection_};
    bisection_.status = status_name(result.status);
    bisection_.reason = result.stopped ? "" : result.reason;
    if (result.status == Status::baseline_fails && !notebook_.other_failure_of_an_end().empty()) {
      bisection_.reason += fmt::format(" ({})", notebook_.other_failure_of_an_end());
    }
    bisection_.flaky = result.flaky;
    bisection_.kept = ids_of(result.kept);
    bisection_.suspects = ids_of(result.suspects);
    bisection_.fix = ids_of(result.fix);
    for (const std::size_t index : result.fix)
      bisection_.fix_values[space_.deltas()[index].id] = space_.deltas()[index].good;
    for (const search::Indices& cause : result.causes) {
      Deltas& members = bisection_.causes.emplace_back();
      for (const std::size_t index : cause) members.push_back(space_.with_its_needs(index));
      bisection_.cause_runs.push_back(notebook_.tally("", mix_text(solved.mix_of(cause))));
    }
    bisection_.bad_side = notebook_.tally("", end_text(true));
    if (!space_.deltas().empty()) bisection_.good_side = notebook_.tally("", mix_text(solved.mix_of({})));
    if (!result.fix.empty())
      bisection_.fix_runs = notebook_.tally("", mix_text(search::taken_back(problem_, result.fix)));
  }

  void refine(const search::Result& result, const BisectOptions& options) {
    const Solved solved{space_, notebook_, problem_, result, bisection_};
    std::optional<CauseTrials> trials;
    if (result.status == Status::found) {
      trials = narrow_lists(solved);
      if (options.walks_versions) find_first_bad_releases(solved, builder_, record_.manifest.own.request);
    } else if (result.status == Status::baseline_fails) {
      trials = search_needed_lists(solved);
    }
    if (trials) explain_causes(solved, *trials, *record_.outcome, options.always_explains);
  }

  void note_totals(const std::optional<std::string>& why_stopped) {
    bisection_.trials = lab_.count();
    bisection_.unresolved = std::ranges::count(bisection_.log, "unresolved", &LoggedTrial::verdict);
    bisection_.lessons = notebook_.examiner().lessons();
    bisection_.lessons["traced"] = traced_;
    bisection_.stopped = why_stopped.has_value();
    if (!why_stopped) return;
    bisection_.reason = *why_stopped;
    bisection_.bad_side = notebook_.tally("", end_text(true));
  }

  Record& record_;
  images::Builder& builder_;
  RecordShelf& shelf_;
  Lab& lab_;
  Strings implicated_;
  Space space_;
  Bisection& bisection_;
  Notebook notebook_;
  search::Problem problem_;
  bool traced_ = false;
};

}  // namespace

void bisect(Record& record, const Reproduction& own, Examiner& examiner, images::Builder& builder, RecordShelf& shelf,
            const BisectOptions& options) {
  Bisector(record, examiner, builder, shelf).run(own, options);
}

}  // namespace reprobox
