#include "runner/output/terminal/summary.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runner/model/ending.hpp"
#include "runner/model/surroundings.hpp"
#include "runner/model/wording.hpp"
#include "runner/trial/evidence/backtrace.hpp"
#include "runner/trial/evidence/memcheck.hpp"
#include "runner/trial/failure/failure.hpp"

namespace reprobox {
namespace {

using sandbox::Kind;

constexpr std::size_t label_width = 11;

Strings quoted_output(Strings lines) {
  for (std::string& line : lines) line = printable_line("| " + replace_all(line, "\t", "    "), 160);
  return lines;
}

std::string how_often(const Record& record) {
  const Tally tally = record.repeat ? *record.repeat : record.bisect ? record.bisect->bad_side : Tally();
  if (tally.runs < 2 && !record.repeat) return "";
  const bool passed = record.outcome->kind == Kind::pass;
  std::string text = fmt::format(" in {} of {}", passed ? tally.runs : tally.failures, counted(tally.runs, "run"));
  if (passed || tally.failures == tally.runs || tally.runs == 0) return text;
  return fmt::format("{} ({:.3g}%)", text,
                     100.0 * static_cast<double>(tally.failures) / static_cast<double>(tally.runs));
}

// `bisect -- COMMAND` has found that the variables are not to blame.
bool points_to_clean_side(const Record& record) {
  return record.unconfined && !record.lock && !compares_with_clean(record.manifest) && record.bisect &&
         (record.bisect->status == Status::baseline_fails || record.bisect->status == Status::no_difference);
}

std::string good_side_clause(const Record& record) {
  if (!record.bisect || record.bisect->good_side.runs == 0) return "";
  const Tally tally = record.bisect->good_side;
  const char* side = compares_with_clean(record.manifest) ? "the clean side"
                     : record.unconfined && record.lock   ? "the good side"
                     : record.unconfined                  ? "a clean set of variables"
                     : record.manifest.baseline           ? "the baseline"
                                                          : "with default settings it";
  if (!record.bisect->kept.empty() && tally.failures == 0) return fmt::format("; {} passes, given what it needs", side);
  if (tally.failures > 0) return fmt::format("; {} fails in {} of {}", side, tally.failures, tally.runs);
  return record.bisect->flaky ? fmt::format("; {} passes in {} of {}", side, tally.runs, tally.runs)
                              : fmt::format("; {} passes", side);
}

Section headline(const Record& record) {
  const sandbox::Outcome& outcome = *record.outcome;
  const std::string counts = how_often(record) + good_side_clause(record);
  if (record.failure && record.failure->phase != Phase::script) {
    return {"Fail",
            {(record.failure->phase == Phase::setup ? "the setup failed" : "a package failed to build") + counts}};
  }
  if (outcome.kind == Kind::pass && record.bisect && record.bisect->status == Status::baseline_fails) {
    return {"Unknown",
            {fmt::format("it exits 0, but there is no right {} to compare with",
                         record.manifest.expect.slower ? "time" : "stdout")}};
  }
  if (is_slowdown(record.failure)) {
    Section section{"Slow", {printable_line(record.failure->summary, 200)}};
    if (record.repeat)
      section.lines.push_back(
          fmt::format("too slow in {} of {}", record.repeat->failures, counted(record.repeat->runs, "comparison")));
    return section;
  }
  switch (outcome.kind) {
    case Kind::pass:
      return {"Pass", {"exit 0" + counts}};
    case Kind::fail:
      return {"Fail", {outcome_words(outcome) + counts}};
    case Kind::crash:
      return {"Crash", {outcome_words(outcome) + counts}};
    case Kind::timeout:
      return {"Timeout", {fmt::format("still running after {}{}", format_duration(record.manifest.timeout), counts)}};
    case Kind::panic:
      return {"Panic", {"the virtual machine's kernel stopped" + counts}};
    case Kind::out_of_memory:
      return {"Killed", {"the virtual machine ran out of memory" + counts}};
    case Kind::error:
      break;
  }
  return {"Error", {"the script did not start: " + printable_line(first_line(outcome.error), 300)}};
}

// "inner < outer < ...": the innermost few of a stack.
std::string stack_line(Strings frames) {
  constexpr std::size_t most_shown = 4;
  if (frames.size() > most_shown) {
    frames.resize(most_shown);
    frames.emplace_back("...");
  }
  return printable_line(join(frames, " < "), 300);
}

Section memcheck_section(const Strings& error) {
  Section section{"Memcheck"};
  for (auto line = error.begin(); line != error.end();) {
    section.lines.push_back(printable_line(*line, 160));
    Strings frames;
    for (++line; line != error.end() && line->starts_with(' '); ++line) frames.push_back(trim(*line));
    if (!frames.empty()) section.lines.push_back("  " + stack_line(frames));
  }
  if (error.empty()) section.lines.emplace_back("Valgrind saw no invalid access in one run");
  return section;
}

bool points_to_memcheck(const Record& record) {
  if (record.memcheck) return false;
  const bool needs_debug_allocator =
      record.bisect && std::ranges::count(record.bisect->masking, Masking::Sign::debug_allocator, &Masking::sign) > 0;
  return needs_debug_allocator || evidence::suggests_heap_damage(*record.outcome);
}

// How many runs `explore` needs to see a failure that came only at times, or nothing if it did not.
std::optional<std::size_t> runs_for_flake(const Record& record) {
  if (!record.repeat || record.repeat->failures == 0 || record.repeat->failures == record.repeat->runs)
    return std::nullopt;
  return std::max<std::size_t>(20, 5 * record.repeat->runs / record.repeat->failures);
}

Section replay_section(const Replay& replay) {
  const std::string recorded =
      fmt::format("record {} ({})", printable_line(replay.of), printable_line(replay.recorded));
  Section section{"Replay", {(replay.matches ? "matches " : "does not match ") + recorded}};
  for (const Retry& retry : replay.retries) {
    section.lines.push_back(fmt::format("{} with `{}`{}", retry.matches ? "but it does" : "nor",
                                        describe_setting(retry.id, retry.value),
                                        retry.id == clock_id ? ", the time of that record" : ""));
  }
  for (const std::string& difference : replay.host_differences) {
    section.lines.push_back("this host differs: " + printable_line(difference));
  }
  return section;
}

}  // namespace

Strings failure_lines(const Failure& failure) { return quoted_output(failure.excerpt); }

Sections outcome_sections(const Record& record) {
  if (!record.outcome) return {};
  const sandbox::Outcome& outcome = *record.outcome;
  Sections sections{headline(record)};
  const bool has_passed = outcome.kind == Kind::pass && !record.failure;
  sections[0].topic = has_passed ? Section::Topic::pass : Section::Topic::failure;
  Strings& lines = sections[0].lines;
  if (record.as_expected == false) lines.emplace_back("this is not the failure that `expect` describes");
  if (const std::string frames = evidence::backtrace_line(outcome.frames); !frames.empty())
    lines.push_back(printable_line(frames));
  if (!record.python_stack.empty()) lines.push_back("in Python: " + stack_line(record.python_stack));
  if (!outcome.process.empty()) lines.push_back("in the process " + printable_line(outcome.process, 160));
  const bool is_result = outcome.kind == Kind::pass || outcome.exit == 0;
  const std::string& result = trim(outcome.out).empty() ? outcome.err : outcome.out;
  std::ranges::copy(is_result ? quoted_output(split_lines(last_lines(result, outcome.kind == Kind::pass ? 10 : 5)))
                              : failure_lines(record.failure ? *record.failure : read_failure(outcome)),
                    std::back_inserter(lines));
  if (record.memcheck) sections.push_back(memcheck_section(*record.memcheck));
  if (record.replay) sections.push_back(replay_section(*record.replay));
  return sections;
}

Sections caveat_sections(const Record& record) {
  Sections sections;
  if (record.outcome && !record.outcome->missing.empty()) {
    Section& section = sections.emplace_back(Section{"This host"});
    for (const sandbox::Missing& missing : record.outcome->missing)
      section.lines.push_back(printable_line(missing.sentence));
  }
  Section unlike{"Caution", {"verdicts come from unlike nodes, and their differences were not searched"}};
  for (const auto& [name, facts] : record.nodes) {
    const auto& [first_name, first_facts] = *record.nodes.begin();
    const Strings differences = host_differences(facts, first_facts);
    if (differences.empty()) continue;
    unlike.lines.push_back(printable_line(fmt::format("{} against {}: {}", name, first_name, join(differences, "; "))));
  }
  if (unlike.lines.size() > 1) sections.push_back(unlike);
  const auto fewest = std::ranges::min_element(record.nodes, {}, [](const auto& node) { return node.second.cpus; });
  if (fewest != record.nodes.end() && fewest->second.cpus > 0 && fewest->second.cpus < record.host.cpus) {
    sections.push_back({"Caution",
                        {fmt::format("trials had as few as {} on a node, against {} here, so a race may not have shown",
                                     counted(fewest->second.cpus, "CPU"), record.host.cpus),
                         fmt::format("REPROBOX_SLURM_OPTIONS=--cpus-per-task={} asks for as many", record.host.cpus)}});
  }
  return sections;
}

Sections closing_sections(const Record& record) {
  std::size_t trials = record.bisect ? record.bisect->trials : record.repeat ? record.repeat->runs : 0;
  if (record.explore) trials = record.explore->trials;
  const std::string effort =
      trials > 0 ? fmt::format("{} in {}. ", counted(trials, "trial"), format_duration(record.seconds)) : "";
  Sections sections{{"", {fmt::format("{}Record {}", effort, record.id)}}};
  const auto suggest = [&](const char* label, const char* command, std::string_view flags = "") {
    sections.push_back({label, {fmt::format("reprobox {} {}{}", command, record.id, flags)}});
  };
  if (!record.outcome || record.outcome->kind == Kind::error) return sections;
  const bool failed = record.outcome->kind != Kind::pass;
  if (record.bisect && record.bisect->stopped) {
    suggest("Go on", "bisect", record.unconfined ? " --allow host" : "");
  } else if (!record.explore && !record.unconfined) {
    if (const std::optional<std::size_t> runs = runs_for_flake(record)) {
      suggest("Explore", "explore", fmt::format(" --repeat {}  # looks for what makes it fail every time", *runs));
    } else if (record.bisect && record.bisect->causes.empty()) {
      suggest("Explore", "explore");
    }
    if (!record.bisect && failed) suggest("Search", "bisect");
  }
  if (points_to_memcheck(record)) {
    suggest("Memcheck", record.unconfined ? "bisect" : "run",
            fmt::format(" --memcheck {}  # this looks like damage to the heap",
                        record.unconfined ? "--allow host" : "--no-bisect"));
  }
  if (points_to_clean_side(record)) {
    const std::string command = printable_line(shell_command(record.manifest.own.environment.at("script")));
    sections.push_back(
        {"Next", {"reprobox bisect --good clean -- " + command, "that also tries an empty home and a fresh clone"}});
  }
  if (failed) suggest("Paste", "report");
  const bool is_of_a_project = record.unconfined && record.lock;
  if (is_of_a_project && record.bisect && !record.bisect->fix.empty() &&
      std::ranges::all_of(record.bisect->fix, [](const DeltaId& id) { return id.kind() == DeltaKind::pip; }))
    suggest("Upgrade", "export", " --as constraints -o constraints.txt");
  if (failed && (!record.unconfined || is_of_a_project)) suggest("Attach", "pack", " -o bug.tar.gz");
  if (failed && record.unconfined && !is_of_a_project) {
    const std::string command = printable_line(shell_command(record.manifest.own.environment.at("script")));
    sections.push_back({"Capture", {"reprobox capture -o bug.yaml -- " + command}});
  }
  return sections;
}

std::string sections_text(const Sections& sections, bool colour) {
  std::string text;
  for (const Section& section : sections) {
    if (section.lines.empty()) text += "\n";
    std::string lead;
    if (!section.label.empty()) {
      lead = (colour ? fmt::format("\x1b[1m{}\x1b[0m", section.label) : section.label) +
             std::string(label_width - std::min(section.label.size(), label_width - 1), ' ');
    }
    for (const std::string& line : section.lines) {
      text += lead + line + "\n";
      if (!lead.empty()) lead = std::string(label_width, ' ');
    }
  }
  return text;
}

}  // namespace reprobox
