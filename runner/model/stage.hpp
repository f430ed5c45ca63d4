// The part of a search that a trial belongs to.
#pragma once

#include <cstddef>

#include "runner/model/delta_id.hpp"

namespace reprobox {

struct Stage {
  enum class Kind {
    deltas,         // the search over the differences; a trial's mix has a digit for each
    failing_tests,  // whether the failing tests alone can stand for the suite; the mix is a side, as in `deltas`
    parts,          // the same with each item of some lists as a difference
    further,        // the search for a failure that shows once the causes so far are taken back; mixes as in `deltas`
    tests,          // the search for failing tests that no cause so far explains; mixes as in `deltas`
    items,          // within a list; a digit for each item that changed
    versions,       // within a package; the mix is a version
    lines,          // within a file; a digit for its mode, then one for each line that changed
    number,         // within a limit or a numeric variable; the mix is a number
    commits,        // within a source tree; the mix is a commit
    kernels,        // between two kernels; the mix is a package's name
    packages,       // within an OS; a digit for each package that could move
    files,          // within a release; a digit for each file that changed
    hunks,          // within those of its files that matter; a digit for each hunk
    moment,         // within the clock; the mix is a time
    path,           // within the working folder; a digit for each thing that is special about its path
    fix,            // the bad side with a fix; the mix tells one candidate from another
    mechanism,      // a test of a sentence on how the cause works; the mix is the path that was removed
  };

  Kind kind = Kind::deltas;
  DeltaId delta;          // the one that is narrowed
  std::size_t cause = 0;  // the index of its cause, or of the further failure

  auto operator<=>(const Stage&) const = default;
};

}  // namespace reprobox
