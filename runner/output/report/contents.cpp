#include <fmt/core.h>

#include <algorithm>

#include "runner/model/ending.hpp"
#include "runner/model/surroundings.hpp"
#include "runner/model/wording.hpp"
#include "runner/output/report/listings.hpp"
#include "runner/output/report/sides.hpp"
#include "runner/output/share/share.hpp"

namespace reprobox::report {
namespace {

using sandbox::Kind;

std::string deltas_in_words(const Deltas& deltas) {
  constexpr std::size_t most_described = 2;
  Strings parts;
  for (const Delta& delta : deltas) {
    const Delta& finest = delta.packages.size() == 1 ? delta.packages[0] : delta;
    parts.push_back(deltas.size() > most_described ? subject_of(finest.id) : describe_bad_side(finest));
  }
  return deltas.size() > most_described ? listed(parts) + " differ" : listed(parts);
}

std::string failure_words(const Record& record) {
  const sandbox::Outcome& outcome = *record.outcome;
  if (record.failure && record.failure->phase != Phase::script)
    return record.failure->phase == Phase::setup ? "The setup fails" : "A package fails to build";
  if (is_slowdown(record.failure)) return "Slowdown";
  if (outcome.kind == Kind::timeout) return "Hang";
  if (outcome.kind == Kind::panic) return "Kernel panic";
  if (outcome.kind == Kind::out_of_memory) return "Out of memory";
  if (outcome.kind == Kind::error) return "The script did not start";
  if (outcome.kind == Kind::crash) return outcome.signal ? outcome_words(outcome) : "Crash";
  return outcome.exit == 0 ? "Wrong output" : fmt::format("Failure ({})", outcome_words(outcome));
}

std::string title_of(const Record& record) {
  if (!record.outcome) return "An environment that has not been run";
  const std::vector<Deltas> flips = record.explore.value_or(Exploration()).flips;
  if (record.outcome->kind == Kind::pass) {
    return flips.empty() ? "The script passes" : "The script passes, but fails when " + deltas_in_words(flips[0]);
  }
  const std::string failure = failure_words(record);
  if (record.explore && !record.explore->triggers.empty())
    return failure + " at times, and in every run when " + deltas_in_words(record.explore->triggers[0].change);
  const bool has_cause = record.bisect && record.bisect->status == Status::found && !record.bisect->causes.empty();
  if (!has_cause) return failure + (flips.empty() ? "; the cause is not known" : ", with a way round it");
  const Bisection& search = *record.bisect;
  if (!search.different_crashes.empty()) return failure + "; what was found gives a different crash";
  const std::string more =
      search.causes.size() > 1 ? fmt::format(", and from {}", counted(search.causes.size() - 1, "other cause")) : "";
  return fmt::format("{} when {}{}", failure, deltas_in_words(search.causes[0]), more);
}

std::string method_of(const Record& record, std::size_t differences) {
  const char* place = record.unconfined ? "on the reporter's machine" : "in a fresh sandbox with pinned packages";
  if (!record.outcome)
    return "This describes a script and its environment. reprobox has not run it, so nothing here is a finding.";
  if (record.explore && !record.bisect) {
    return fmt::format(
        "reprobox ran the script {}, then again under a catalogue of changes to see which of them flip the outcome.",
        place);
  }
  if (!record.bisect || record.bisect->log.empty())
    return fmt::format("reprobox ran the script {}. It made no search for a cause.", place);
  const Bisection& search = *record.bisect;
  const std::string ran = fmt::format("reprobox ran the script {}, each time {},",
                                      counted(std::max(search.trials, search.log.size()), "time"), place);
  if (search.status != Status::found) return ran + " and did not settle on a cause.";
  return fmt::format(
      "{} on mixes of a working and a failing environment. {} between the two. Each cause and the fix were confirmed "
      "by a "
      "run.",
      ran, (differences == 1 ? "There is " : "There are ") + counted(differences, "difference"));
}

template <typename AnyBisection, typename Visit>
void for_each_cause_delta(AnyBisection& search, const Visit& visit) {
  for (auto& cause : search.causes) std::ranges::for_each(cause, visit);
  for (auto& further : search.further) std::ranges::for_each(further.cause, visit);
}

Strings change_of(const Bisection& search) {
  std::string text;
  for_each_cause_delta(search, [&](const Delta& delta) {
    for (const ChangedFile& change : delta.changes) {
      text +=
          fmt::format("--- {0} ({1})\n+++ {0} ({2})\n{3}", printable_line(change.file), delta.last_good.value_or(""),
                      delta.first_bad.value_or(""), change.diff.value_or("(not text)\n"));
    }
    if (!delta.lines.empty()) text += fmt::format("--- {0} (working)\n+++ {0} (failing)\n", subject_of(delta.id));
    for (const ChangedLine& line : delta.lines) {
      text += fmt::format("@@ line {} @@\n", line.line);
      if (line.good) text += "-" + printable_line(*line.good) + "\n";
      if (line.bad) text += "+" + printable_line(*line.bad) + "\n";
    }
  });
  return printable_lines(text);
}

std::vector<NamedRate> rates_of(const Bisection& search) {
  if (!search.by_rate && !search.flaky) return {};
  std::vector<NamedRate> rates{{"working side", search.good_side}, {"failing side", search.bad_side, true}};
  for (std::size_t index = 0; index < search.cause_runs.size(); ++index) {
    const std::string name =
        search.cause_runs.size() == 1 ? "the cause alone" : fmt::format("cause {} alone", index + 1);
    rates.push_back({name, search.cause_runs[index], true});
  }
  rates.push_back({"with the fix", search.fix_runs});
  std::erase_if(rates, [](const NamedRate& rate) { return rate.tally.runs == 0; });
  return rates;
}

// The terminal's summary, less what a report shows at length further down. The fix moves up to follow the causes.
Sections answer_of(const Record& record) {
  Record brief = record;
  if (brief.outcome)
    brief.outcome = sandbox::Outcome{.kind = brief.outcome->kind,
                                     .exit = brief.outcome->exit,
                                     .signal = brief.outcome->signal,
                                     .error = brief.outcome->error,
                                     .missing = brief.outcome->missing};
  if (brief.failure) brief.failure->excerpt.clear();
  if (brief.bisect) {
    brief.bisect->mechanism.clear();
    for_each_cause_delta(*brief.bisect, [](Delta& delta) {
      for (ChangedFile& change : delta.changes) change.diff.reset();
    });
  }
  brief.python_stack.clear();
  if (brief.memcheck && !brief.memcheck->empty()) brief.memcheck.reset();
  Sections search = bisection_sections(brief);
  std::stable_partition(search.begin(), search.end(),
                        [](const Section& section) { return section.topic != Section::Topic::other; });
  Sections answer = outcome_sections(brief);
  for (const Sections& more : {search, exploration_sections(record), caveat_sections(record)})
    answer.insert(answer.end(), more.begin(), more.end());
  Section hidden{"Hidden", hiding_caveats(record)};
  if (!hidden.lines.empty()) answer.push_back(std::move(hidden));
  for (Section& section : answer) {
    for (std::string& line : section.lines) line = replace_all(line, "(on the good side:", "(on the working side:");
  }
  return answer;
}

// A frame that repeats, as in a runaway recursion, takes one line.
Strings backtrace_of(const std::vector<sandbox::Frame>& frames) {
  Strings lines;
  for (std::size_t first = 0, next = 0; first < frames.size(); first = next) {
    const sandbox::Frame& frame = frames[first];
    const auto is_alike = [&](const sandbox::Frame& other) {
      return other.function == frame.function && other.module == frame.module && other.line == frame.line;
    };
    for (next = first + 1; next < frames.size() && is_alike(frames[next]);) ++next;
    std::string line = fmt::format("#{:<2} {}", first, frame.function.empty() ? "??" : frame.function);
    if (!frame.file.empty()) line += fmt::format(" at {}:{}", frame.file, frame.line);
    if (!frame.module.empty()) line += " in " + frame.module;
    if (next > first + 1) line += fmt::format(" ({} frames)", next - first);
    lines.push_back(printable_line(line));
  }
  return lines;
}

Strings last_output_of(const Record& record) {
  constexpr std::size_t count = 8;
  const sandbox::Outcome& outcome = *record.outcome;
  if (record.failure && outcome.exit != 0 && !record.failure->excerpt.empty())
    return printable_lines(join(record.failure->excerpt, "\n"));
  Strings lines = printable_lines(outcome.exit == 0 || trim(outcome.err).empty() ? outcome.out : outcome.err);
  if (lines.size() > count) lines.erase(lines.begin(), lines.end() - count);
  return lines;
}

void add_replay(const Record& record, const Origin& origin, Contents& contents) {
  if (record.unconfined) {
    contents.replay_intro =
        "This ran on the reporter's own files. To repeat the search, type this in a shell that has the variables "
        "below.";
    const Json& script = record.manifest.own.environment.at("script");
    contents.replay = {printable_line(
        (compares_with_clean(record.manifest) ? "reprobox bisect --good clean -- " : "reprobox bisect -- ") +
        shell_command(script.is_array() ? script.get<Strings>() : Strings{script}))};
    return;
  }
  const std::string bundle = printable_line(shell_word(origin.bundle_name.empty() ? "bug.tar.gz" : origin.bundle_name));
  const std::string source = record.id.empty() ? "MANIFEST" : record.id;
  contents.replay_intro =
      "The bundle holds the script, its files and the exact package versions. Running it takes Linux, but no root and "
      "no Docker.";
  if (origin.bundle_name.empty())
    contents.replay.push_back(fmt::format("reprobox pack {} -o {}  # the reporter attaches this", source, bundle));
  // `run` would not make the changes that an exploration found.
  const char* command = record.bisect || !record.explore ? "run" : "explore";
  contents.replay.push_back(fmt::format("reprobox {} {}{}", command, bundle, grant_flags(record.manifest)));
}

Strings notes_of(const Record& record, const Origin& origin) {
  Strings notes;
  if (!origin.hidden.empty())
    notes.push_back(printable_line(fmt::format("Hidden in this report: {}.", listed(origin.hidden))));
  if (record.outcome) {
    const std::string day = record.created.substr(0, record.created.find('T'));
    const char* trust = origin.bundle_name.empty() ? "" : " This is what the bundle records; a replay checks it.";
    notes.push_back(
        printable_line(fmt::format("Record {}, made on {} by reprobox {}.{}", record.id, day, record.version, trust)));
  }
  return notes;
}

}  // namespace

Contents contents_of(const Record& record, const images::Store& store, const Origin& origin) {
  Contents contents{.answer = answer_of(record),
                    .differences = differences_of(record),
                    .listings = listings_of(record, store),
                    .notes = notes_of(record, origin)};
  contents.title = printable_line(title_of(record), 240);
  contents.name = printable_line(record.manifest.name, 80);
  contents.method = method_of(record, contents.differences.size());
  contents.held_equal = held_equal(record, contents.differences);
  if (record.outcome) {
    contents.backtrace = backtrace_of(record.outcome->frames);
    if (!record.outcome->process.empty())
      contents.backtrace.insert(contents.backtrace.begin(), printable_line("Program: " + record.outcome->process));
    contents.python_stack = printable_lines(join(record.python_stack, "\n"));
    contents.memcheck = printable_lines(join(record.memcheck.value_or(Strings()), "\n"));
    contents.last_output = last_output_of(record);
  }
  if (record.bisect) {
    for (const std::string& line : record.bisect->mechanism)
      contents.mechanism.push_back(printable_line(replace_all(line, "the good side", "the working side")));
    contents.change = change_of(*record.bisect);
    contents.trials = record.bisect->log;
    for_each_cause_delta(*record.bisect, [&](const Delta& delta) {
      if (delta.last_good && delta.first_bad) contents.boundaries.push_back(delta);
    });
    contents.rates = rates_of(*record.bisect);
  }
  add_replay(record, origin, contents);
  return contents;
}

}  // namespace reprobox::report
