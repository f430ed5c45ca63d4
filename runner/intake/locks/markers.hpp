// Environment markers (PEP 508), decided as far as "this is Linux" decides them. pip judges the rest.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace reprobox::locks {

// Empty if it always holds, and nothing if it never does.
using Condition = std::optional<std::string>;

// Whether the project's extra or dependency group is one that its tests would be run with.
bool is_usual_group(const std::string& name);

// Tests of extras and groups hold for the usual ones, or for all.
Condition on_linux(const std::string& marker, bool all_groups = false);

struct Edge {
  std::size_t to = 0;
  std::string marker;
};

// For each node, the condition under which a path leads to it from one of the roots.
std::vector<Condition> reach(const std::vector<std::vector<Edge>>& edges, const std::vector<Edge>& roots,
                             bool all_groups);

}  // namespace reprobox::locks
