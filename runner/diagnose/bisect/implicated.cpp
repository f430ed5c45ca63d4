#include "runner/diagnose/bisect/implicated.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "runner/trial/evidence/backtrace.hpp"

namespace reprobox {

Strings paths_in_failure(const sandbox::Outcome& outcome) {
  constexpr std::size_t most_paths = 40;
  static const RE2 path(R"(((?:/[\w.+@-]+){3,}))", RE2::Latin1);
  Strings paths = evidence::telling_modules(outcome.frames);
  // Test runners report on stdout.
  const std::string& output = trim(outcome.err).empty() ? outcome.out : outcome.err;
  const std::string tail = outcome.kind == sandbox::Kind::pass ? "" : last_lines(output, 60);
  Strings named;
  re2::StringPiece rest(tail);
  for (std::string found; RE2::FindAndConsume(&rest, path, &found);) named.push_back(found);
  // A Python traceback has its innermost frame last.
  std::for_each(named.rbegin(), named.rend(), [&](const std::string& found) { add_once(paths, found); });
  paths.resize(std::min(paths.size(), most_paths));
  return paths;
}

namespace {

DeltaIds implicated_packages(const Record& record, images::Builder& builder) {
  if (!record.lock || !record.lock->baseline || !record.failure || record.failure->phase != Phase::script) return {};
  Strings paths = evidence::telling_modules(record.outcome->frames);
  // The innermost frames of an abort are only the messenger, such as a logging library.
  if (record.outcome->signal == "SIGABRT") std::ranges::reverse(paths);
  if (paths.empty()) paths = paths_in_failure(*record.outcome);
  return paths.empty() ? DeltaIds() : ids_of(builder.owners(record.lock->own, paths));
}

DeltaIds dependencies_of(const DeltaIds& ids, const images::Pins& pins, images::Builder& builder) {
  DeltaIds found;
  for (const auto& [manager, packages] : pins.packages) {
    for (const images::Package& package : packages) {
      if (!holds(ids, DeltaId(manager + ':' + package.name))) continue;
      for (const Strings& names : builder.manager(manager).unmet(package, {})) {
        for (const std::string& name : names) found.emplace_back(fmt::format("{}:{}", manager, name));
      }
    }
  }
  return found;
}

}  // namespace

Clues clues_in(const Record& record, images::Builder& builder) {
  Clues clues{.implicated = implicated_packages(record, builder), .output = record.outcome ? record.outcome->err : ""};
  if (!clues.implicated.empty()) clues.called = dependencies_of(clues.implicated, record.lock->own, builder);
  return clues;
}

}  // namespace reprobox
