// The part of a sandbox that can be built before its command and its files are known.
#pragma once

#include "sandbox/spec/spec.hpp"

namespace reprobox::sandbox {

struct Blank {
  bool confined = true;
  bool network = false;
  bool allow_weak = false;
  unsigned uid = 0;
  std::uint64_t shm = 0;
  std::uint64_t disk = 0;
  bool in_guest = false;

  bool operator==(const Blank&) const = default;
};

REPROBOX_DECLARE_JSON(Blank);

Blank blank_for(const Spec& spec);

}  // namespace reprobox::sandbox
