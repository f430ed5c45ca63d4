// This program inside a virtual machine, where it runs one Spec in the usual sandbox.
//
// It reads the Spec from descriptor 3, as a 64-bit length and MessagePack, and writes a GuestReport to descriptor 4.
#pragma once

#include <string_view>

#include "sandbox/spec/outcome.hpp"
#include "sandbox/spec/spec.hpp"

namespace reprobox::sandbox {

// Its only argument.
constexpr std::string_view guest_agent_word = "--as-guest-agent";

struct GuestReport {
  Outcome outcome;
  // For Spec::keep_writes_in, what a tar archive of that folder cannot hold: the names that the command removed from
  // the layers, and the folders that it replaced.
  Strings removed;
  Strings opaque;
};

REPROBOX_DECLARE_JSON(GuestReport);

std::string message_for_agent(const Spec& spec);

[[noreturn]] void be_guest_agent();

}  // namespace reprobox::sandbox
