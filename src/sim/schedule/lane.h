/* Lanes decide when a step may start.
 *
 * A lane is one role's cursor through its interaction's steps. A step's position counts from 1
 * through the unrolled steps, and then on through `on_cancel`. Two lanes overlap if they are on the
 * same entity and share a part.
 *
 * Invariants:
 * - All steps are totally ordered by (interaction, position).
 * - A step starts when it is next on each of its lanes, and no overlapping lane has a step in
 *   progress or an earlier step still to start.
 * - So the earliest step of all waits only for time to pass, and nothing can deadlock.
 * - An interaction that interleaves waits for fewer of the earlier steps, and a step also waits for
 *   the claims above it. Neither rule makes a step wait for a later one.
 * - A lane stores only its position, so a loop needs no more state however often it repeats. The
 *   exception is the copies that it spawns (see below). */
#pragma once

#include "content/respawn.h"
#include "sim/state/state.h"

static inline bool interleaves(const struct interaction *interaction) {
    return interaction->program->if_busy == IF_BUSY_INTERLEAVE;
}

/* In the row index of an earlier copy's lane, the bits above these hold a serial number. */
enum { LANE_INDEX_BITS = 22 };

/* Returns the lane's index among the program's lanes. */
static inline size_t lane_index(const struct lane *lane) {
    return (size_t)(lane->row->key.index & ((1 << LANE_INDEX_BITS) - 1));
}

const struct step *lane_step_at(const struct program *program, int64_t position);
/* Returns the lane's first position after `position`, or 0 if there is none. */
int64_t lane_next_after(const struct program *program, size_t index, int64_t position);
/* Returns the lane with that index for the step at `position`: an earlier copy's, or the current
 * one. */
struct lane *lane_at(const struct interaction *interaction, size_t index, int64_t position);

/* Moves every lane to its first step of `steps` or of `on_cancel`, creating lanes as needed. */
void lanes_rewind(struct sim *sim, struct interaction *interaction, bool to_on_cancel,
                  const struct gate *gate);
void lanes_drop_steps(struct sim *sim, struct interaction *interaction);
/* Call when a role has been bound to another entity. */
void lanes_rebind(struct sim *sim, struct interaction *interaction, size_t role);
/* Returns the earliest position that can start now, or 0. */
int64_t lanes_ready(const struct interaction *interaction);
/* Returns whether the lane's next step waits only for steps that other interactions have in
 * progress. The lane must have a next step. */
bool lane_awaits_others(const struct lane *waiting);
/* Returns an overlapping lane with a step in progress, or NULL. The lane must have an entity. */
const struct lane *lane_occupant(const struct lane *lane);
/* Call just before starting the ready step at `position`. If it spawns a role again, this splits
 * off the earlier copy. */
void lanes_begin_step(struct sim *sim, struct interaction *interaction, int64_t position);
/* Stops every step in progress, as far as each can be stopped, except those of `on_cancel`. */
void lanes_stop_steps(struct sim *sim, struct interaction *interaction);
/* Moves the step's lanes on to their next steps. */
void lanes_pass(struct sim *sim, struct interaction *interaction, int64_t position);
/* Like lanes_pass for a step whose condition is false. Also skips the steps that it guards. */
void lanes_skip(struct sim *sim, struct interaction *interaction, int64_t position);
bool lanes_are_finished(const struct interaction *interaction);
/* Removes all the lanes, which must be finished. */
void lanes_destroy(struct sim *sim, struct interaction *interaction);

struct lane_list {
    struct lane **items;
    size_t count;
};

/* Returns all of an interaction's lanes, with those of earlier copies last, in scratch memory. */
struct lane_list lanes_list(struct sim *sim, const struct interaction *interaction);

/* Marks the lane's next step as in progress until `until_us`. */
void lane_occupy(struct sim *sim, struct lane *lane, int64_t until_us, int64_t op);
/* Continues the step in progress with another operation. */
void lane_resume(struct sim *sim, struct lane *lane, int64_t until_us, int64_t op);
/* Ends a stopped step at `until_us`, if that is earlier than planned. */
void lane_cut_short(struct sim *sim, struct lane *lane, int64_t until_us);
/* Frees the lane of its step in progress at once. */
void lane_vacate(struct sim *sim, struct lane *lane);
/* Makes the lane's next operation also wait for the gate. */
void lane_set_gate(struct sim *sim, struct lane *lane, struct gate gate);
/* Wakes everything that may have been waiting for this entity. */
void lanes_wake(struct sim *sim, struct entity *entity);

void lane_adopt(struct sim *sim, struct row *row);
/* Removes a finished lane from the state, but does not free it. */
void lane_remove(struct sim *sim, struct lane *lane);

/* ---- When a loop spawns a role again, the entity from the earlier iteration (a "copy") may still
 * have steps to run. This module keeps the lanes for those steps. See also respawn.h in content/.
 *
 * When a step spawns the role again, whatever is left on the role's lanes moves to new lanes that
 * belong to the earlier copy. Those lanes end at that step's position. For each of their steps,
 * that is the next position on the spawn lane, so a step's position alone identifies its copy. A
 * copy is freed when all its lanes have finished. */

struct loop_copy {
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
struct loop_copy *copy_at(const struct interaction *interaction, const struct respawn *respawn,
                          int64_t position);
/* Returns a copy's lane by its index in the program, or NULL if that lane had finished when the
 * copy was replaced. */
struct lane *copy_lane(const struct loop_copy *copy, size_t index);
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
