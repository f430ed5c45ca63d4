// Copies of the user's files that a command cannot tell from the originals by mode, owner or time.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "sandbox/base/files.hpp"

namespace reprobox::sandbox {

// Where the owner cannot be kept, the copy's owner may do what this user may do with the original.
void copy_attributes(const fs::path& original, const fs::path& copy);

void copy_regular_file(const fs::path& original, const fs::path& copy);

struct CopyRules {
  std::function<bool(const fs::path&)> leaves_out = [](const fs::path&) { return false; };
  std::function<fs::path(const fs::path&)> link_target = [](const fs::path& target) { return target; };
};

// Sockets, devices and what this user may not read become links to the originals.
void copy_tree(const fs::path& original, const fs::path& copy, const CopyRules& rules = {});

struct TreeSize {
  std::uint64_t entries = 0;
  std::uint64_t bytes = 0;
};

// What a copy of `tree` would leave of `room`. Nothing, found without reading it all, if it does not fit.
std::optional<TreeSize> room_left_by(const fs::path& tree, TreeSize room, const CopyRules& rules = {});

}  // namespace reprobox::sandbox
