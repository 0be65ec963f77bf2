/* Lanes decide when a step may start.
 *
 * A lane is one role's cursor through its interaction's steps. Steps are totally ordered by
 * (interaction, position), and a step starts when it is next on each of its lanes, and no
 * overlapping lane is occupied or still has an earlier step. The earliest step of all therefore
 * only ever waits for time to pass, so nothing can deadlock; and a loop costs one row however often
 * it repeats, but for the copies that it spawns (copy.h). An interaction that interleaves waits for
 * fewer of the earlier steps, and a step also waits for the claims above it; neither ever makes a
 * step wait for a later one.
 *
 * Positions count from 1 through the steps and then on through `on_cancel`. */
#ifndef TROUPE_SIM_SCHEDULE_LANE_H
#define TROUPE_SIM_SCHEDULE_LANE_H

#include "sim/state/state.h"

static inline bool interleaves(const struct interaction *interaction) {
    return interaction->program->if_busy == IF_BUSY_INTERLEAVE;
}

/* An earlier copy's lane has a serial number above these bits of its row's index. */
enum { LANE_INDEX_BITS = 22 };

/* Among the program's lanes. */
static inline size_t lane_index(const struct lane *lane) {
    return (size_t)(lane->row->key.index & ((1 << LANE_INDEX_BITS) - 1));
}

const struct step *lane_step_at(const struct program *program, int64_t position);
/* The lane's next position after that one; 0 if it has none. */
int64_t lane_next_after(const struct program *program, size_t index, int64_t position);
/* The lane of that index which the step at that position has: an earlier copy's, or the newest. */
struct lane *lane_at(const struct interaction *interaction, size_t index, int64_t position);

/* Points every lane at its first step of `steps` or of `on_cancel`, making the lanes that it needs.
 */
void lanes_rewind(struct sim *sim, struct interaction *interaction, bool to_on_cancel,
                  const struct gate *gate);
void lanes_drop_steps(struct sim *sim, struct interaction *interaction);
/* Follows a change in who plays a role. */
void lanes_rebind(struct sim *sim, struct interaction *interaction, size_t role);
/* The earliest position that can start now, or 0. */
int64_t lanes_ready(const struct interaction *interaction);
/* Of a lane with a next step: whether that waits for steps that other interactions have in
 * progress, and for nothing else. */
bool lane_awaits_others(const struct lane *waiting);
/* Of a lane with an entity: one that overlaps it and has a step in progress, or NULL. */
const struct lane *lane_occupant(const struct lane *lane);
/* Makes the step at that position, which is ready, the one that is being started. */
void lanes_take_up(struct sim *sim, struct interaction *interaction, int64_t position);
/* Stops every step in progress but those of `on_cancel`, as far as each can be stopped. */
void lanes_stop_steps(struct sim *sim, struct interaction *interaction);
/* Moves the step's lanes on to their next steps. */
void lanes_pass(struct sim *sim, struct interaction *interaction, int64_t position);
/* The same for a step whose condition fails, and past whatever it guards. */
void lanes_skip(struct sim *sim, struct interaction *interaction, int64_t position);
bool lanes_are_finished(const struct interaction *interaction);
void lanes_destroy(struct sim *sim, struct interaction *interaction);

/* The step that is next on the lane holds it, from now until then. */
void lane_occupy(struct sim *sim, struct lane *lane, int64_t until_us, int64_t op);
/* Its step goes on, by another operation. */
void lane_resume(struct sim *sim, struct lane *lane, int64_t until_us, int64_t op);
/* Its step has been stopped, and lets go then. */
void lane_cut_short(struct sim *sim, struct lane *lane, int64_t until_us);
/* Its next operation waits there too. */
void lane_set_gate(struct sim *sim, struct lane *lane, struct gate gate);
/* Has whatever may have been waiting for this entity looked at again. */
void lanes_wake(struct sim *sim, struct entity *entity);

void lane_adopt(struct sim *sim, struct row *row);
/* Removes a finished lane from the state, but does not free it. */
void lane_remove(struct sim *sim, struct lane *lane);

#endif
