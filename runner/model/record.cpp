#include "runner/model/record.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace reprobox {

Strings blobs_needed(const Record& record) {
  Strings hashes = stored_files(record.manifest);
  if (!record.lock) return hashes;
  for (const images::Pins& pins : {record.lock->own, record.lock->baseline.value_or(images::Pins())}) {
    std::ranges::copy(images::package_files(pins), std::back_inserter(hashes));
  }
  std::ranges::copy(images::package_files(record.lock->kernels), std::back_inserter(hashes));
  return hashes;
}

std::string outcome_words(const sandbox::Outcome& outcome) {
  if (outcome.kind == sandbox::Kind::crash && outcome.signal) return printable_line(*outcome.signal, 20);
  if (outcome.kind == sandbox::Kind::panic) return "kernel panic";
  if (outcome.kind == sandbox::Kind::out_of_memory) return "out of memory";
  if (outcome.kind != sandbox::Kind::fail || !outcome.exit) return sandbox::kind_name(outcome.kind);
  return outcome.exit == 0 ? "wrong output" : fmt::format("exit {}", *outcome.exit);
}

}  // namespace reprobox
