// The failure that a manifest says it is about. Every part that is given must hold.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runner/formats/yaml/node.hpp"

namespace reprobox {

struct Expect {
  std::optional<std::string> signal;  // SIGABRT
  std::optional<int> exit;
  std::optional<std::string> output;  // an RE2 pattern, sought in stdout and stderr
  std::optional<bool> timeout;
  bool stdout_differs = false;

  bool operator==(const Expect&) const = default;
  bool output_matches(std::string_view text) const;
};

// Lays the keys of an `expect` map over `expect`.
void read_expect(const yaml::Node& map, Expect& expect);
Json expect_json(const Expect& expect);

}  // namespace reprobox
