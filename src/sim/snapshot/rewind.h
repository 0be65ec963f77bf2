/* Restoring a simulation over and over, as a search does, without building its caches again. */
#pragma once

#include "sim/sim.h"

/* Replaces `*sim`, which may have failed, with what sim_restore would create. The new one takes
 * over the world and the planners. `def` may differ from the old one's only in its seed. The
 * snapshot is not checked, so it must come from sim_save in this program. On failure `*sim` is
 * NULL. */
enum status sim_rewind(const struct sim_def *def, struct span snapshot, struct sim **sim,
                       struct error *error);
