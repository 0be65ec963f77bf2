/* Steering: an actor that walks by a velocity, as a chain of ordinary routes that belong to no
 * interaction. The velocity and the present route are all of its state. The next route is decided
 * with the idlers, once everything else at that instant has happened. */
#ifndef TROUPE_SIM_STEPS_STEER_H
#define TROUPE_SIM_STEPS_STEER_H

#include "sim/state/state.h"

static inline bool steer_is_on(const struct entity *entity) {
    return entity->row && (entity->is->velocity.x || entity->is->velocity.z);
}

/* Does nothing to an actor that an interaction holds, or that is carried. The first stretch waits
 * for the gate, which may be NULL. */
void steer_set(struct sim *sim, struct entity *actor, struct point velocity,
               const struct gate *gate);
/* Halts it, if it is steered. It goes on unless it is still held or carried when the instant ends.
 */
void steer_yield(struct sim *sim, struct entity *entity);
/* A wall has come or gone, so all who are steered look again. */
void steer_rethink(struct sim *sim);
/* For an idler: sets it on its next stretch if it needs one. False if it is not steered. */
bool steer_go_on(struct sim *sim, struct entity *entity);
void steer_adopt(struct sim *sim, struct entity *entity);

#endif
