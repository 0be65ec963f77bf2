/* The earlier copies of a role that a loop spawns; see content/compile/respawn.h.
 *
 * When a step renews a role's lanes, whatever is left on them moves to lanes of the earlier copy.
 * Those end at that step's position, which is the next on the spawn lane for every step that they
 * have. So a step's position alone says which copy it means. A copy is forgotten when all its lanes
 * have finished. */
#ifndef TROUPE_SIM_SCHEDULE_COPY_H
#define TROUPE_SIM_SCHEDULE_COPY_H

#include "content/compile/respawn.h"
#include "sim/state/state.h"

struct copy {
    const struct respawn *respawn;
    int64_t ends;
    struct list lanes;
    struct link in_all, in_spent;
};

struct copy_lane {
    struct lane lane;
    struct link in_copy, in_pending, in_waiting;
    struct heap_node candidate;
};

struct copies {
    struct list all;        /* oldest first */
    struct list spent;      /* those that may have finished */
    struct list pending;    /* their lanes that have a next step, */
    struct list waiting;    /* and of those, the ones that are free */
    struct heap candidates; /* by next step, the waiting lanes that have been woken since tried */
    struct map by_end[];    /* for each role */
};

/* The copy whose role the step at that position has, or NULL for the newest. */
struct copy *copy_at(const struct interaction *interaction, const struct respawn *respawn,
                     int64_t position);
/* By the program's index; NULL if that lane had finished when the copy was replaced. */
struct lane *copy_lane(const struct copy *copy, size_t index);
/* Whether any of the roles that the step spawns, or guards the spawn of, has an earlier copy. */
bool copies_remain(const struct interaction *interaction, const struct step *step);

/* Makes the lane of a row that has `copy_ends`. */
struct lane *copy_add_lane(struct sim *sim, struct interaction *interaction, struct row *row);
/* The lane has changed, or what it waits for has. */
void copy_wake(struct sim *sim, struct lane *lane);
/* Removes the copies that have finished. */
void copies_sweep(struct sim *sim, struct interaction *interaction);
/* None may be left. */
void copies_destroy(struct sim *sim, struct interaction *interaction);

#endif
