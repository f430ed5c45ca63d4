// What makes two failures the same one, as far as an untraced run can tell.
#pragma once

#include <optional>
#include <string>

#include "sandbox/spec/outcome.hpp"

namespace reprobox {

struct Signature {
  std::string kind;
  std::optional<std::string> signal;
  std::optional<int> exit;
  std::string last_line;  // its last words, masked; for a fail alone

  auto operator<=>(const Signature&) const = default;
};

REPROBOX_DECLARE_JSON(Signature);

// A crash that a shell reports, by its exit status and its message, is the same as that crash without the shell.
Signature signature_of(const sandbox::Outcome& outcome);

}  // namespace reprobox
