// Moves what a manifest has under /work to the folder that `system.workdir` names.
#pragma once

#include "images/manager/manager.hpp"
#include "runner/model/environment.hpp"
#include "sandbox/spec/spec.hpp"

namespace reprobox {

// Starts the command there, and moves the Spec's placements and mounts along. /work becomes a link to it, so that
// scripts and variables which name /work go on working, unless the image has files there.
void move_to_workdir(const Environment& environment, const images::Image& image, sandbox::Spec& spec);

// Sets PWD, which alone tells a program that a link led to its folder.
void set_pwd(sandbox::Spec& spec);

}  // namespace reprobox
