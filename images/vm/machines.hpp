// The launcher's second backend: virtual machines. docs/machines.md describes them.
#pragma once

#include <memory>

#include "images/store/store.hpp"
#include "sandbox/launch/launcher.hpp"

namespace reprobox::images {

// Does no work until a Spec needs it. Its guests end with it.
std::unique_ptr<sandbox::Backend> make_machines(Store& store);

// For `doctor`: what would run a guest of this host's architecture. Throws if a program is missing.
std::string describe_vm_support();

}  // namespace reprobox::images
