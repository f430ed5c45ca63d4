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

// Needs no namespaces. Asks the archives which versions they serve, unless the builder is offline.
Draft draft_manifest(images::Builder& builder, const Observation& seen, const Choices& choices);

}  // namespace reprobox::capture
