// Outcomes for the tests: written in place, or recorded from real programs.
#pragma once

#include <algorithm>
#include <functional>
#include <ostream>
#include <string>
#include <utility>

#include "runner/trial/failure/known_failure.hpp"
#include "sandbox/spec/outcome.hpp"
#include "tests/support/support.hpp"

namespace reprobox {

inline void PrintTo(const FailedTest& test, std::ostream* out) {
  *out << test.name << " | " << test.type << " | " << test.message;
}

}  // namespace reprobox

namespace reprobox::tests {

inline sandbox::Outcome exited(int status, std::string err, std::string out = "") {
  return {.kind = status == 0 ? sandbox::Kind::pass : sandbox::Kind::fail,
          .exit = status,
          .out = std::move(out),
          .err = std::move(err)};
}

inline sandbox::Outcome killed(std::string signal, std::string err, std::string out = "") {
  return {.kind = sandbox::Kind::crash, .signal = std::move(signal), .out = std::move(out), .err = std::move(err)};
}

inline fs::path samples_folder() { return source_folder() / "tests/failure/samples"; }

// A sample is "exit N" or "signal NAME", and then each stream under its heading.
inline sandbox::Outcome sample(const std::string& name) {
  const std::string text = read_file(samples_folder() / (name + ".txt"));
  const Strings ending = split(first_line(text));
  const std::size_t out = text.find("@@ stdout\n") + 10;
  const std::size_t err = text.find("@@ stderr\n");
  return ending[0] == "exit" ? exited(std::stoi(ending[1]), text.substr(err + 10), text.substr(out, err - out))
                             : killed(ending[1], text.substr(err + 10), text.substr(out, err - out));
}

inline Strings sample_names() {
  Strings names;
  for (const auto& entry : fs::directory_iterator(samples_folder())) names.push_back(entry.path().stem());
  std::ranges::sort(names);
  return names;
}

// The same outcome with other words, which it must have.
inline sandbox::Outcome reworded(sandbox::Outcome outcome, const std::string& from, const std::string& to) {
  EXPECT_THAT(outcome.out + outcome.err, testing::HasSubstr(from));
  outcome.out = replace_all(outcome.out, from, to);
  outcome.err = replace_all(outcome.err, from, to);
  return outcome;
}

// Compares as a search does, running the failing side again whenever that is asked for.
inline bool is_same(KnownFailure& known, const sandbox::Outcome& trial,
                    const std::function<sandbox::Outcome()>& failing) {
  for (int runs = 0; runs < 4; ++runs) {
    const Likeness likeness = known.compare(trial).likeness;
    if (likeness != Likeness::needs_run) return likeness == Likeness::same;
    known.learn_failing(failing());
  }
  ADD_FAILURE() << "the doubt has no end";
  return false;
}

// The same for a failing side that never varies.
inline bool is_same(const sandbox::Outcome& failing, const sandbox::Outcome& trial,
                    const std::vector<sandbox::Outcome>& passing = {}) {
  KnownFailure known;
  for (const sandbox::Outcome& outcome : passing) known.learn_passing(outcome);
  return is_same(known, trial, [&] { return failing; });
}

}  // namespace reprobox::tests
