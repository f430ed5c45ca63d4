#include "runner/trial/slurm/messages.hpp"

namespace reprobox::slurm {

REPROBOX_DEFINE_JSON(WorkerSetup, manifest, folder, mode, grants, supplies, store, slots)
REPROBOX_DEFINE_JSON(Order, id, confirm, pins, environment, timeout, watch, removed, only_tests)
REPROBOX_DEFINE_JSON(Trouble, is_input, message, remedy)
REPROBOX_DEFINE_JSON(Reply, id, node, host, outcome, phase, confirmed, trouble)

}  // namespace reprobox::slurm
