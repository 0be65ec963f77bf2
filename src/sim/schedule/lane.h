/* Lanes decide when a step may start.
 *
 * A lane is one role's cursor through its interaction's steps. A step's position counts from 1
 * through the unrolled steps, and then on through `on_cancel`. Two lanes overlap if they are on the
 * same entity and share a part.
 *
 * Invariants:
 * - The steps on one entity are totally ordered by (ticket, position). A lane's ticket is its
 *   interaction's id, unless it was given another. An interaction's lanes on one entity all have
 * the same ticket, and no other interaction has it.
 * - A step starts when it is next on each of its lanes, the claims above it have been made, and no
 *   overlapping lane has a step in progress or an earlier step still to start. An interaction that
 *   interleaves waits for fewer of the earlier steps.
 * - The lane of a late role is on no entity until it is taken: `entity` is NULL, and `expected` is
 *   set instead. It makes nobody wait, and waits for nobody. No step runs in it, but steps that do
 *   not name it pass over it. Taking it gives it a ticket behind all others. See late.h.
 * - While every ticket is an id and no claim waits in a queue, all entities agree on the order. The
 *   earliest step of all then waits only for time to pass, so nothing can deadlock.
 * - Otherwise steps can wait for each other in a cycle. No cycle outlasts the instant at which its
 *   last step has nothing else to wait for. See deadlock.h.
 * - A lane stores only its position, so a loop needs no more state however often it repeats. The
 *   exception is the copies that it spawns (see below). */
#pragma once

#include "content/respawn.h"
#include "sim/schedule/arrivals.h"

static inline bool interleaves(const struct interaction *interaction) {
    return interaction->program->if_busy == IF_BUSY_INTERLEAVE;
}

/* In the row index of an earlier copy's lane, the bits above these hold a serial number. */
enum { LANE_INDEX_BITS = 22 };

/* Returns the lane's index among the program's lanes. */
static inline size_t lane_index(const struct lane *lane) {
    return (size_t)(lane->row->key.index & ((1 << LANE_INDEX_BITS) - 1));
}

/* Returns the entity that plays the lane's role, whether or not the role has been taken. */
static inline struct entity *lane_player(const struct lane *lane) {
    return lane->entity ? lane->entity : lane->expected;
}

/* Returns whether the lane has no step in progress, and its next is at `position`. */
static inline bool lane_is_at(const struct lane *lane, int64_t position) {
    return !lane->fields->step && lane->fields->next == position;
}

/* A place in an entity's queue, ordered by `behind` and then `serial`. An interaction's own is
 * {id, 0}. A late role's is {the newest id, a new serial}. One that has overtaken is
 * {0, -a new serial}. */
struct ticket {
    int64_t behind, serial;
};

static inline struct ticket lane_ticket(const struct lane *lane) {
    return (struct ticket){lane->fields->ticket ? lane->fields->behind : lane->interaction->id,
                           lane->fields->ticket};
}

/* ---- position.c */

/* Returns the step or loop of the block whose unrolled range covers `offset`. */
const struct step *lane_step_covering(const struct block *block, int64_t offset);
const struct step *lane_step_at(const struct program *program, int64_t position);
/* Returns the lane's first position after `position`, or 0 if there is none. */
int64_t lane_next_after(const struct program *program, size_t index, int64_t position);
/* Does the same, in `on_cancel` if `cancelled`, and otherwise in `steps`. */
int64_t lane_next_in(const struct program *program, size_t lane, bool cancelled, int64_t passed);
/* Returns the last position that is passed if the condition of the step at `position` is false. */
int64_t lane_skipped_to(const struct program *program, int64_t position);

/* ---- ready.c */

/* Returns the earliest position that can start now, or 0. */
int64_t lanes_ready(const struct interaction *interaction);
/* Returns whether the lane's next step waits only for steps that other interactions have in
 * progress. The lane must have a next step. */
bool lane_awaits_others(const struct lane *waiting);
/* Returns an overlapping lane with a step in progress, or NULL. One of the same interaction comes
 * first. The lane must have an entity. */
const struct lane *lane_occupant(const struct lane *lane);
/* Returns an own lane whose next step must start before this lane's, or NULL. */
const struct lane *lane_earlier_sibling(const struct lane *lane);
/* Returns whether no step that has yet to start is ahead of the lane's next step. */
bool lane_is_first(const struct lane *lane);
/* Returns whether the lane lets the step at `position` start now. */
bool lane_is_free_for(const struct lane *lane, int64_t position);
/* Returns whether no other interaction has a step in progress on the lane's role, or is ahead of
 * the lane. That is true of a role that has not been taken. */
bool lane_is_clear(const struct lane *lane);
/* Returns whether the claims above the step at `position`, or its own, let it start now. */
bool lanes_claims_allow(const struct interaction *interaction, int64_t position);

/* ---- lane.c */

/* Returns the lane with that index for the step at `position`: an earlier copy's, or the current
 * one. */
struct lane *lane_at(const struct interaction *interaction, size_t index, int64_t position);

/* Moves every lane to its first step of `steps` or of `on_cancel`, creating lanes as needed. */
void lanes_rewind(struct sim *sim, struct interaction *interaction, bool to_on_cancel,
                  const struct gate *gate);
void lanes_drop_steps(struct sim *sim, struct interaction *interaction);
/* Call when a role has been bound to another entity. */
void lanes_rebind(struct sim *sim, struct interaction *interaction, size_t role);
/* Gives a ticket to all the interaction's lanes on the entity, and takes them if they are late. A
 * ticket with no serial means the interaction's own. */
void lanes_give_ticket(struct sim *sim, struct interaction *interaction, struct entity *entity,
                       struct ticket ticket);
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
/* Wakes everything that may have been waiting for this entity. It is in lineup.c. */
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
    struct attendance attendance;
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
