// What a capture keeps of where things lay, although it moves them to /work and /root.
#pragma once

#include "runner/intake/capture/draft.hpp"
#include "runner/intake/capture/relocation.hpp"

namespace reprobox::capture {

// Sets `system.workdir` if the project's path has a space or another unusual character, is long, or leads through a
// link. The letters are masked, so that the path gives no name away.
void keep_shape_of_path(const Observation& seen, const Relocation& own, Draft& draft);

// pip's packages from ~/.local are installed with the rest, and a link from where each was keeps it ahead of them.
void keep_user_packages(const Inventory& inventory, const Relocation& own, Relocation& move, Draft& draft);

}  // namespace reprobox::capture
