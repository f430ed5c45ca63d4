// The parts of a record that tell of a search: `bisect` and `explore`.
#include <algorithm>

#include "runner/formats/record/record_json.hpp"
#include "sandbox/base/json_keys.hpp"

namespace reprobox {
namespace {

template <typename Enum>
using Spellings = std::initializer_list<std::pair<Enum, std::string_view>>;

template <typename Enum>
std::string_view spelling_of(Enum value, Spellings<Enum> spellings) {
  return std::ranges::find(spellings, value, &std::pair<Enum, std::string_view>::first)->second;
}

template <typename Enum>
Enum spelt_as(const std::string& word, Spellings<Enum> spellings) {
  const auto found = std::ranges::find(spellings, word, &std::pair<Enum, std::string_view>::second);
  if (found == spellings.end()) throw Error(Fault::input, fmt::format("`{}` is unknown", printable_line(word, 40)));
  return found->first;
}

const Spellings<Verdict> verdict_spellings{
    {Verdict::pass, "pass"}, {Verdict::fail, "fail"}, {Verdict::unresolved, "unresolved"}};
const Spellings<Phase> phase_spellings{{Phase::build, "build"}, {Phase::setup, "setup"}, {Phase::script, "script"}};
const Spellings<Goal> goal_spellings{{Goal::failure, "failure"}, {Goal::pass, "pass"}};
const Spellings<Masking::Sign> sign_spellings{{Masking::Sign::other_stdout, "other_stdout"},
                                              {Masking::Sign::debug_allocator, "debug_allocator"}};
const Spellings<Stage::Kind> stage_spellings{
    {Stage::Kind::deltas, ""},         {Stage::Kind::parts, "parts"},
    {Stage::Kind::further, "further"}, {Stage::Kind::tests, "tests"},
    {Stage::Kind::items, "items"},     {Stage::Kind::versions, "versions"},
    {Stage::Kind::lines, "lines"},     {Stage::Kind::number, "number"},
    {Stage::Kind::commits, "commits"}, {Stage::Kind::packages, "packages"},
    {Stage::Kind::files, "files"},     {Stage::Kind::hunks, "hunks"},
    {Stage::Kind::fix, "fix"},         {Stage::Kind::mechanism, "mechanism"},
    {Stage::Kind::moment, "moment"},   {Stage::Kind::path, "path"},
    {Stage::Kind::kernels, "kernels"}, {Stage::Kind::failing_tests, "failing_tests"}};

constexpr std::string_view in_cause = " in cause ";

}  // namespace

#define REPROBOX_SPELT(Enum, spellings)                                        \
  void to_json(Json& out, Enum value) { out = spelling_of(value, spellings); } \
  void from_json(const Json& in, Enum& value) { value = spelt_as(in, spellings); }

namespace search {

REPROBOX_SPELT(Verdict, verdict_spellings)

void to_json(Json& out, Status value) { out = status_name(value); }

void from_json(const Json& in, Status& value) {
  for (const Status status :
       {Status::found, Status::not_reproduced, Status::baseline_fails, Status::no_difference, Status::inconclusive}) {
    value = status;
    if (in == status_name(status)) return;
  }
  throw Error(Fault::input, fmt::format("the status {} is unknown", printable_line(json_text(in), 40)));
}

}  // namespace search

REPROBOX_SPELT(Phase, phase_spellings)
REPROBOX_SPELT(Goal, goal_spellings)
REPROBOX_SPELT(Masking::Sign, sign_spellings)

// "items env:PATH in cause 2"
void to_json(Json& out, const Stage& value) {
  std::string text(spelling_of(value.kind, stage_spellings));
  if (!value.delta.text().empty()) text += " " + value.delta.text();
  out = value.cause == 0 ? text : fmt::format("{}{}{}", text, in_cause, value.cause + 1);
}

void from_json(const Json& in, Stage& value) {
  std::string text = in;
  value = {};
  if (const std::size_t mark = text.rfind(in_cause); mark != std::string::npos) {
    if (const auto number = parse_number(text.substr(mark + in_cause.size())); number > 1) {
      value.cause = *number - 1;
      text.erase(mark);
    }
  }
  const std::size_t space = text.find(' ');
  value.kind = spelt_as(text.substr(0, space), stage_spellings);
  if (space != std::string::npos) value.delta = DeltaId(text.substr(space + 1));
}

REPROBOX_JSON_KEYS(ChangedLine) {
  keys.required("line", value.line);
  keys.required("good", value.good);
  keys.required("bad", value.bad);
}

REPROBOX_JSON_KEYS(ChangedFile) {
  keys.required("file", value.file);
  keys.required("diff", value.diff);
}

REPROBOX_JSON_KEYS(FixStep) {
  keys.required("id", value.id);
  keys.optional("lines", value.lines);
  keys.optional("specs", value.specs);
}

REPROBOX_JSON_KEYS(Delta) {
  keys.required("id", value.id);
  keys.required("good", value.good);
  keys.required("bad", value.bad);
  keys.optional("with", value.with);
  keys.optional("last_good", value.last_good);
  keys.optional("first_bad", value.first_bad);
  keys.optional("skipped", value.skipped);
  keys.optional("downgrade", value.is_downgrade);
  keys.optional("builds", value.builds);
  keys.optional("only_builds", value.only_builds);
  keys.optional("narrowed", value.narrowed);
  keys.optional("lacks", value.lacks);
  keys.optional("any_item", value.any_item);
  keys.optional("title", value.title);
  keys.optional("lines", value.lines);
  keys.optional("changes", value.changes);
  keys.optional("packages", value.packages);
  keys.optional("traits", value.traits);
  keys.optional("not_narrowed", value.not_narrowed);
}

REPROBOX_JSON_KEYS(FailedTest) {
  keys.required("name", value.name);
  keys.optional("type", value.type);
  keys.optional("message", value.message);
}

namespace {

template <typename Keys, typename AnyFailure>
void failure_keys(Keys&& keys, AnyFailure& value) {
  keys.required("phase", value.phase);
  keys.required("summary", value.summary);
  keys.optional("timed_out", value.timed_out);
  keys.optional("signal", value.signal);
  keys.optional("exit", value.exit);
  keys.optional("slowdown", value.is_slowdown);
  keys.optional("type", value.type);
  keys.optional("message", value.message);
  keys.optional("place", value.place);
  keys.optional("test_errors", value.tests);
  keys.optional("excerpt", value.excerpt);
}

}  // namespace

void to_json(Json& out, const Failure& value) {
  failure_keys(KeyWriter(out), value);
  out["tests"] = Json::array();
  for (const FailedTest& test : value.tests) out["tests"].push_back(test.name);
}

void from_json(const Json& in, Failure& value) { failure_keys(KeyReader(in), value); }

REPROBOX_JSON_KEYS(Tally) {
  keys.required("runs", value.runs);
  keys.required("failures", value.failures);
}

namespace {

template <typename Keys, typename AnyTrial>
void trial_keys(Keys&& keys, AnyTrial& value) {
  keys.required("stage", value.stage);
  keys.required("mix", value.mix);
  keys.required("verdict", value.verdict);
  keys.required("outcome", value.outcome);
  keys.required("seconds", value.seconds);
  keys.required("cut_short", value.cut_short);
  keys.required("node", value.node);
  keys.added("ran", value.ran);
  keys.optional("failure", value.failure);
  keys.optional("other_stdout", value.other_stdout);
  keys.optional("only_failing_tests", value.only_failing_tests);
}

}  // namespace

void to_json(Json& out, const LoggedTrial& value) { trial_keys(KeyWriter(out), value); }

void from_json(const Json& in, LoggedTrial& value) {
  trial_keys(KeyReader(in), value);
  // The first release said so only in words.
  if (!in.contains("ran")) value.ran = value.outcome != "not built";
}

REPROBOX_JSON_KEYS(DifferentCrash) {
  keys.required("cause", value.cause);
  keys.required("frames", value.frames);
}

REPROBOX_JSON_KEYS(FurtherFailure) {
  keys.required("failure", value.failure);
  keys.required("cause", value.cause);
}

REPROBOX_JSON_KEYS(FailureGroup) {
  keys.required("summary", value.summary);
  keys.required("trials", value.trials);
}

REPROBOX_JSON_KEYS(Masking) {
  keys.required("id", value.id);
  keys.required("sign", value.sign);
}

namespace {

template <typename Keys, typename AnyBisection>
void bisection_keys(Keys&& keys, AnyBisection& value) {
  keys.required("status", value.status);
  keys.required("reason", value.reason);
  keys.required("stopped", value.stopped);
  keys.required("flaky", value.flaky);
  keys.optional("by_rate", value.by_rate);
  keys.required("trials", value.trials);
  keys.required("unresolved", value.unresolved);
  keys.required("deltas", value.deltas);
  keys.required("causes", value.causes);
  keys.optional("cause_tests", value.cause_tests);
  keys.required("different_crashes", value.different_crashes);
  keys.added("further", value.further);
  keys.added("other_failures", value.other_failures);
  keys.optional("good_failure", value.good_failure);
  keys.required("fix", value.fix);
  keys.required("fix_values", value.fix_values);
  keys.optional("fix_steps", value.fix_steps);
  keys.optional("fix_caveat", value.fix_caveat);
  keys.optional("masking", value.masking);
  keys.required("kept", value.kept);
  keys.required("suspects", value.suspects);
  keys.added("untested", value.untested);
  keys.required("ruled_out_items", value.ruled_out_items);
  keys.required("mechanism", value.mechanism);
  keys.required("bad_side", value.bad_side);
  keys.required("good_side", value.good_side);
  keys.required("cause_runs", value.cause_runs);
  keys.required("fix_runs", value.fix_runs);
  keys.required("log", value.log);
  keys.required("lessons", value.reference);
}

Json rate_json(Tally tally) {
  const search::Rate rate = search::rate_of(tally.failures, tally.runs);
  return {{"runs", rate.runs}, {"failures", rate.failures}, {"low", rate.low}, {"high", rate.high}};
}

}  // namespace

void to_json(Json& out, const Bisection& value) {
  bisection_keys(KeyWriter(out), value);

  if (value.by_rate) out["rates"] = {{"good", rate_json(value.good_side)}, {"bad", rate_json(value.bad_side)}};
}

void from_json(const Json& in, Bisection& value) { bisection_keys(KeyReader(in), value); }

REPROBOX_JSON_KEYS(FlipEvidence) {
  keys.required("changes", value.changes);
  keys.required("outcome", value.outcome);
  keys.required("detail", value.detail);
  keys.required("changed", value.changed);
  keys.required("unchanged", value.unchanged);
  keys.required("record", value.record);
}

REPROBOX_JSON_KEYS(Untried) {
  keys.required("change", value.change);
  keys.required("reason", value.reason);
}

REPROBOX_JSON_KEYS(Trigger) {
  keys.required("change", value.change);
  keys.required("changed", value.changed);
  keys.required("unchanged", value.unchanged);
}

REPROBOX_JSON_KEYS(Exploration) {
  keys.required("status", value.status);
  keys.required("reason", value.reason);
  keys.required("seeks", value.seeks);
  keys.required("trials", value.trials);
  keys.required("flips", value.flips);
  keys.required("evidence", value.evidence);
  keys.optional("triggers", value.triggers);
  keys.required("no_effect", value.no_effect);
  keys.required("other_effect", value.other_effect);
  keys.required("not_tried", value.not_tried);
}

}  // namespace reprobox
