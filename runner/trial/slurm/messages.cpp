#include "runner/trial/slurm/messages.hpp"

namespace reprobox::slurm {

REPROBOX_DEFINE_JSON(Briefing, manifest, folder, unconfined, grants, supplies, store, slots)
REPROBOX_DEFINE_JSON(Order, id, confirm, pins, environment, timeout, watch)
REPROBOX_DEFINE_JSON(Trouble, is_input, message, remedy)
REPROBOX_DEFINE_JSON(Reply, id, node, host, outcome, confirmed, trouble)

}  // namespace reprobox::slurm
