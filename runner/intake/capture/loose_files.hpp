// Takes the files that belong to no package.
#pragma once

#include <functional>

#include "runner/intake/capture/draft.hpp"
#include "runner/intake/capture/relocation.hpp"
#include "runner/secrets/redactor.hpp"

namespace reprobox::capture {

struct SizePolicy {
  std::uint64_t large = 10 * mebibyte;  // for one file; ten times as much for all together
  // Asked about what is larger. `what` is a path, or words for many files.
  std::function<bool(const std::string& what, std::uint64_t bytes)> takes = [](const std::string&, std::uint64_t) {
    return false;
  };
};

// Adds copies, links and folders to the draft. Paths in text files move as the files do; a folder that a binary file
// names stays reachable through a link. A private file is not taken, but the redactor learns what it holds.
void take_loose_files(const Observation& seen, const Inventory& inventory, const Relocation& move,
                      const SizePolicy& sizes, Redactor& redactor, Draft& draft);

}  // namespace reprobox::capture
