#include "sandbox/init/job.hpp"

namespace reprobox::sandbox {

REPROBOX_DEFINE_JSON(Job, spec, wiring, cpus, emulation, scratch, in_copy, ahead)

}  // namespace reprobox::sandbox
