/* When a loop spawns a role again, the entity from the earlier iteration (a "copy") may still have
 * steps to run. This module keeps the lanes for those steps. See also respawn.h in content/.
 *
 * When a step spawns the role again, whatever is left on the role's lanes moves to new lanes that
 * belong to the earlier copy. Those lanes end at that step's position. For each of their steps,
 * that is the next position on the spawn lane, so a step's position alone identifies its copy. A
 * copy is freed when all its lanes have finished. */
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
    struct list spent;      /* copies that may have finished */
    struct list pending;    /* lanes that have a next step */
    struct list waiting;    /* those of `pending` with no step in progress */
    struct heap candidates; /* those of `waiting` woken since they were last tried, by next step */
    struct map by_end[];    /* for each role, its copies by `ends` */
};

/* Returns the earlier copy that the step at `position` refers to, or NULL if it means the
 * newest. */
struct copy *copy_at(const struct interaction *interaction, const struct respawn *respawn,
                     int64_t position);
/* Returns a copy's lane by its index in the program, or NULL if that lane had finished when the
 * copy was replaced. */
struct lane *copy_lane(const struct copy *copy, size_t index);
/* Returns whether any role that the step spawns, or whose spawn it guards, has an earlier copy. */
bool copies_remain(const struct interaction *interaction, const struct step *step);

/* Creates the lane for a row that has `copy_ends`. */
struct lane *copy_add_lane(struct sim *sim, struct interaction *interaction, struct row *row);
/* Call when the lane, or what it waits for, has changed. */
void copy_wake(struct sim *sim, struct lane *lane);
/* Removes the copies that have finished. */
void copies_sweep(struct sim *sim, struct interaction *interaction);
/* Frees the interaction's `copies`. No copy may be left. */
void copies_destroy(struct sim *sim, struct interaction *interaction);

#endif
