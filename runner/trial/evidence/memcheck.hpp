// Damage to the heap: the signs of it in a crash, and what Valgrind's Memcheck says of it.
#pragma once

#include <string_view>

#include "sandbox/spec/outcome.hpp"

namespace reprobox::evidence {

// Whether it crashed inside an allocator, or after one had complained of its heap.
bool suggests_heap_damage(const sandbox::Outcome& outcome);

struct MemcheckLog {
  // The first invalid access: Valgrind's sentences, each followed by its frames, which are indented. A stranger's text.
  Strings error;
  std::string trouble;  // why Valgrind could not follow some program to its end
};

// Reads the logs of any number of processes. One that crashed goes before the others, and then the oldest.
MemcheckLog read_memcheck_log(std::string_view text);

}  // namespace reprobox::evidence
