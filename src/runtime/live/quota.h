/* How much more a live session takes from its clients.
 *
 * The simulation and the renderer fail a session that outgrows their limits. A client's command is
 * refused well short of those, which leaves the scenario room to go on and the client room to tidy
 * up. A refusal is not logged, so no replay depends on this. */
#ifndef TROUPE_RUNTIME_LIVE_QUOTA_H
#define TROUPE_RUNTIME_LIVE_QUOTA_H

#include "render/render.h"
#include "sim/sim.h"

enum {
    /* Of the rows that the state may yet gain, so many are kept from clients. */
    QUOTA_SPARE_ROWS = SIM_ROW_LIMIT / 2,
    QUOTA_SPARE_ROWS_TO_REMOVE = SIM_ROW_LIMIT / 4,
    /* These two are besides one for each of the cast. Every module keeps a little for each name
     * that an entity has ever had. */
    QUOTA_UNSHOWN_OPS = RENDER_QUEUE_LIMIT / 4 * 3,
    QUOTA_NAMES = 250000,
};

struct quota {
    const struct content *content;
    const struct sim *sim;
    int64_t shown_ops; /* as render_shown_ops last gave */
    /* What the commands already taken for the next tick will add, roughly. */
    struct quota_share {
        int64_t rows, ops, names;
    } taken;
};

/* Adds the command to `taken`, or says why there is no room for it. */
enum status quota_take(struct quota *quota, const struct command *command, struct error *error);

#endif
