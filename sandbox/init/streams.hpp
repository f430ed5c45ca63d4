// A command's standard input, output and error.
#pragma once

#include <array>

#include "sandbox/base/fd.hpp"
#include "sandbox/init/job.hpp"

namespace reprobox::sandbox {

struct Streams {
  std::array<Fd, 3> inner;  // the command's 0, 1 and 2
  std::array<Fd, 3> outer;  // their other ends
};

// Made in the command's own root, so that no file or terminal of the host gets in.
Streams make_streams(const Job& job);

}  // namespace reprobox::sandbox
