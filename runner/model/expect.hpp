// The failure that a manifest says it is about. Every part that is given must hold.
#pragma once

#include <optional>
#include <string>

namespace reprobox {

struct Expect {
  std::optional<std::string> signal;  // SIGABRT
  std::optional<int> exit;
  std::optional<std::string> output;  // an RE2 pattern, sought in stdout and stderr
  std::optional<bool> timeout;
  bool stdout_differs = false;
  std::optional<double> slower;  // it takes this many times as long as the good side

  // Whether a run is judged against runs of the good side.
  bool compares() const { return stdout_differs || slower; }

  bool operator==(const Expect&) const = default;
};

}  // namespace reprobox
