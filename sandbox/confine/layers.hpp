// Stacks a Spec's layers into one tree.
#pragma once

#include "sandbox/base/files.hpp"
#include "sandbox/spec/missing.hpp"
#include "sandbox/spec/spec.hpp"

namespace reprobox::sandbox {

// Mounts the layers and a writable top as `target`, a new folder in the current one, which is scratch space in memory.
// Writes that are not kept go there too, or to `disk` if that names a folder. Adds to `missing` what could not be
// shown.
void mount_layers(const std::string& target, const Spec& spec, const fs::path& disk, std::vector<Missing>& missing);

// Fills an empty folder with what a machine has and an image lacks.
void fill_machine_layer(const fs::path& folder, const Spec& spec);

// Where overlayfs keeps its own files while it writes to `kept`. Whoever asked for the layer removes it afterwards.
fs::path work_folder_for(const fs::path& kept);

}  // namespace reprobox::sandbox
