// Most variables have no effect, so they are unset in groups. A group without which the command ends as before stays
// unset, and any other is halved. A single variable counts as needed only once a second pair of runs agrees, since a
// command that fails by chance must not give a value away.
#include "runner/intake/capture/needed_variables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <tuple>

#include "runner/secrets/secrets.hpp"
#include "runner/trial/failure/failure.hpp"
#include "sandbox/base/error.hpp"
#include "sandbox/base/progress.hpp"

namespace reprobox::capture {
namespace {

constexpr std::size_t most_further_runs = 80;
constexpr Seconds least_further_timeout{10};

class VariableSearch {
 public:
  VariableSearch(const EndsAlikeWithout& ends_alike, std::size_t most_runs)
      : ends_alike_(ends_alike), runs_left_(most_runs) {}

  VariableTest search(const Strings& unknown) {
    if (can_unset(unknown)) return {};
    if (!run_without({})) return {.obstacle = VariableTest::Obstacle::varies};
    narrow(unknown);
    return result_;
  }

 private:
  using Names = std::span<const std::string>;

  bool run_without(Names names) {
    std::set<std::string> unset = unset_;
    unset.insert(names.begin(), names.end());
    runs_left_ -= std::min<std::size_t>(runs_left_, 1);
    return ends_alike_(unset);
  }

  bool can_unset(Names names) {
    if (!run_without(names)) return false;
    unset_.insert(names.begin(), names.end());
    return true;
  }

  // The outcome changed without all of `names`.
  // NOLINTNEXTLINE(misc-no-recursion): each call halves the names
  void narrow(Names names) {
    if (result_.obstacle != VariableTest::Obstacle::none) return;
    if (runs_left_ < 2) {
      result_.obstacle = VariableTest::Obstacle::too_many_runs;
    } else if (names.size() > 1) {
      const Names first = names.first(names.size() / 2);
      const Names second = names.subspan(first.size());
      if (can_unset(first)) return narrow(second);
      narrow(first);
      if (runs_left_ == 0 || !can_unset(second)) narrow(second);
    } else if (!can_unset(names)) {
      if (run_without({})) {
        result_.needed.insert(names[0]);
      } else {
        result_ = {.obstacle = VariableTest::Obstacle::varies};
      }
    }
  }

  const EndsAlikeWithout& ends_alike_;
  std::size_t runs_left_;
  std::set<std::string> unset_;
  VariableTest result_;
};

// An error that merely quotes a variable changes with it, and must not give the value away. So each value that was
// unset, with its name if that goes before it, stands for any text.
bool is_same_ending(sandbox::Outcome first, const sandbox::Outcome& again, const Variables& unset) {
  constexpr std::size_t shortest_quoted = 4;
  if (std::tie(first.kind, first.signal, first.exit) != std::tie(again.kind, again.signal, again.exit)) return false;
  if (first.kind != sandbox::Kind::fail) return true;
  const Failure now = read_failure(again);
  if (group_failures({read_failure(first), now}).size() == 1) return true;
  for (const auto& [name, value] : unset) {
    if (value.size() < shortest_quoted) continue;
    for (std::string* text : {&first.out, &first.err})
      *text = replace_all(replace_all(*text, name + "=" + value, redacted), value, redacted);
  }
  const std::string summary = read_failure(first).summary;
  return contains(summary, redacted) &&
         std::ranges::all_of(split(replace_all(summary, redacted, "\n"), "\n.'\""),
                             [&](const std::string& part) { return contains(now.summary, trim(part)); });
}

}  // namespace

VariableTest test_variables(const Strings& unknown, const EndsAlikeWithout& ends_alike, std::size_t most_runs) {
  return unknown.empty() ? VariableTest() : VariableSearch(ends_alike, most_runs).search(unknown);
}

VariableTest test_variables(sandbox::Launcher& launcher, const Observation& seen, const Strings& unknown) {
  if (unknown.empty()) return {};
  if (launcher.throw_away() == sandbox::ThrowAway::none) return {.obstacle = VariableTest::Obstacle::unconfined};
  const Invocation& invocation = seen.invocation;
  const Seconds duration = std::max(seen.outcome.duration, Seconds(0.001));
  sandbox::Spec spec{.command = invocation.command,
                     .folder = invocation.folder,
                     .timeout = std::min(invocation.timeout, std::max(least_further_timeout, 5 * duration)),
                     // Only a traced run shows a crash behind a shell.
                     .watch = seen.traced && seen.outcome.kind == sandbox::Kind::crash ? sandbox::Watch::crashes
                                                                                       : sandbox::Watch::none,
                     .mode = sandbox::Mode::throw_away};
  progress::note(fmt::format("Running it again to see whether it needs any of {}. The writes of these runs vanish.",
                             counted(unknown.size(), "variable")));
  const auto ends_alike = [&](const std::set<std::string>& unset) {
    spec.variables.clear();
    Variables left_out;
    for (const auto& [name, value] : invocation.variables) {
      if (unset.contains(name)) {
        left_out[name] = value;
      } else {
        spec.variables.push_back(name + "=" + value);
      }
    }
    const sandbox::Outcome again = launcher.run(spec);
    sandbox::require_started(again);
    return is_same_ending(seen.outcome, again, left_out);
  };
  // A slow command gets fewer runs, but enough to find one variable among hundreds.
  const auto affordable = static_cast<std::size_t>(usual_capture_timeout / duration);
  try {
    return test_variables(unknown, ends_alike, std::clamp<std::size_t>(affordable, 14, most_further_runs));
  } catch (const Error& error) {
    if (error.fault() == Fault::interrupt) throw;
    progress::warn(error.what());
    return {.obstacle = VariableTest::Obstacle::unconfined};
  }
}

}  // namespace reprobox::capture
