// What to tell a user when the host refuses a part of the sandbox.
#pragma once

#include <functional>
#include <string>

#include "sandbox/base/error.hpp"
#include "sandbox/base/files.hpp"

namespace reprobox::sandbox {

std::string namespace_remedy(const Error& refusal);
std::string overlay_remedy(const fs::path& layer);
std::string proc_remedy();
std::string seccomp_remedy();

// Runs `step`. An Error from it gets the remedy that `remedy` gives.
void with_remedy(const std::function<void()>& step, const std::function<std::string(const Error&)>& remedy);

}  // namespace reprobox::sandbox
