// What reprobox and a sandbox's init say to each other.
//
//   reprobox -> launcher   a Blank, with the init's end of a new channel
//   reprobox -> init       a Job, with the entrances of its control groups
//   init -> reprobox       null, with the descriptors below, once the command is about to start
//   init -> reprobox       an Outcome without the output, once every process has ended; at any time for an error
//
// To stop the command reprobox shuts its end of the channel, so its own death has the same effect.
#pragma once

#include <cstddef>
#include <vector>

#include "sandbox/emulate/emulation.hpp"
#include "sandbox/spec/spec.hpp"

namespace reprobox::sandbox {

enum class Wiring {
  pipes,          // and /dev/null for input, unless Spec::input is set
  own_terminals,  // one for input and output and one for errors, so that they can be told apart
  fed_pipes,      // reprobox passes its own input on
  terminal,       // reprobox joins it to the user's
};

// The places of the descriptors in the init's first message. Those that a Wiring lacks are /dev/null.
enum Attachment : std::size_t { input_end, output_end, error_end, init_handle };

struct Job {
  Spec spec;
  Wiring wiring = Wiring::pipes;
  std::vector<int> cpus;  // empty for all
  std::optional<Emulation> emulation;
  std::string scratch;   // a folder on a disk that the command's writes go to; empty for memory
  bool in_copy = false;  // Mode::throw_away without namespaces: `scratch` holds a copy of the command's folder
  bool ahead = false;    // only build the root; another Job with the same root brings the command
};

REPROBOX_DECLARE_JSON(Job);

}  // namespace reprobox::sandbox
