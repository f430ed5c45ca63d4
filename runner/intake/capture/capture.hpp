// From a command that ran on this machine to a manifest that does the same in the sandbox.
#pragma once

#include "images/build/builder.hpp"
#include "runner/intake/capture/draft.hpp"
#include "runner/intake/capture/loose_files.hpp"
#include "runner/intake/capture/observe.hpp"

namespace reprobox::capture {

struct Choices {
  Strings kept_secrets;
  SizePolicy sizes;
};

// Runs the command, and again as often as it takes to see which variables matter.
Observation observe_and_test_variables(sandbox::Launcher& launcher, const Invocation& invocation,
                                       const Choices& choices);

// Needs no namespaces. Asks the archives which versions they serve, unless the builder is offline.
Draft draft_manifest(images::Builder& builder, const Observation& seen, const Choices& choices);

}  // namespace reprobox::capture
