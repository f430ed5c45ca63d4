// Starts the host's own programs (apt-get, micromamba, skopeo, srun).
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "sandbox/base/files.hpp"
#include "sandbox/base/text.hpp"
#include "sandbox/base/units.hpp"

namespace reprobox::images {

struct Call {
  Strings command;  // looked up on PATH
  // Laid over the user's variables, less those that steer the loader: they may be the very bug. Nothing means unset.
  std::map<std::string, std::optional<std::string>> variables;
  std::optional<fs::path> folder;
  std::string input;
  std::optional<Seconds> timeout;
  std::function<void(std::string_view)> on_line;  // each line of either stream, as it comes
  std::function<std::uint64_t()> work_done;       // the timeout starts again whenever this changes
};

struct Reply {
  int status = 0;  // the exit status, or minus the signal
  std::string out;
  std::string err;
};

std::optional<fs::path> find_program(std::string_view name);

// A missing program is a machine fault that says how to get it.
fs::path require_program(std::string_view name);

// Waits for the program. Neither it nor its helpers outlive reprobox, the timeout (a machine fault) or Ctrl-C (an
// interrupt).
Reply call(const Call& call);

// A value from the user's configuration file, such as "debian_mirror". $REPROBOX_DEBIAN_MIRROR comes before it.
std::optional<std::string> configured(std::string_view key);

}  // namespace reprobox::images
