#include "sandbox/confine/blank.hpp"

namespace reprobox::sandbox {

REPROBOX_DEFINE_JSON(Blank, confined, network, allow_weak, uid, shm, disk, in_guest)

Blank blank_for(const Spec& spec) {
  if (spec.mode != Mode::sandbox) return {.confined = false};
  return {.network = spec.network,
          .allow_weak = spec.allow_weak,
          .uid = spec.system.uid,
          .shm = spec.limits.shm,
          .disk = spec.limits.disk,
          .in_guest = spec.in_guest.has_value()};
}

}  // namespace reprobox::sandbox
