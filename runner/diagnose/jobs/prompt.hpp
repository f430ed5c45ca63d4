// A side's sandbox for a person to look round in.
#pragma once

#include "runner/trial/executor/resources.hpp"

namespace reprobox::jobs {

struct Visit {
  bool good_side = false;
  Strings tools;    // more apt packages
  Strings command;  // a shell if empty
};

// Runs on this terminal, and returns the exit status as a shell would give it.
int open_prompt(Resources& resources, Source source, const Visit& visit);

}  // namespace reprobox::jobs
