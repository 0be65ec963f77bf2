/* Limits how much work clients may add to a live session. command_check.c asks before it accepts a
 * command.
 *
 * The simulation and the renderer fail a session that exceeds their limits. The quota refuses a
 * client's command well before that, so the scenario has room to continue and the client has room
 * to clean up. A refusal is not logged, so no replay depends on the quota. */
#pragma once

#include "render/render.h"
#include "sim/sim.h"

enum {
    /* A command must leave this many rows of the state free. A `remove` may leave fewer. */
    QUOTA_SPARE_ROWS = SIM_ROW_LIMIT / 2,
    QUOTA_SPARE_ROWS_TO_REMOVE = SIM_ROW_LIMIT / 4,
    /* This limit rises by the size of the cast. */
    QUOTA_UNSHOWN_OPS = RENDER_QUEUE_LIMIT / 4 * 3,
};

struct quota {
    const struct content *content;
    const struct sim *sim;
    int64_t shown_ops; /* the latest result of render_shown_ops */
    /* An estimate of what the commands already accepted for the next tick will add. */
    struct quota_share {
        int64_t rows, ops;
    } taken;
};

/* Adds the command's cost to `taken`, or fails with the reason why there is no room. */
enum status quota_take(struct quota *quota, const struct command *command, struct error *error);
