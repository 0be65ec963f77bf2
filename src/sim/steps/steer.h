/* Steering: the `steer` command makes an actor walk at a velocity, as a player's character does.
 * The walk is a chain of ordinary routes that belong to no interaction. Its only state is the
 * velocity and the current route. The next route is decided when idle actors are handled, after
 * everything else at that instant. */
#ifndef TROUPE_SIM_STEPS_STEER_H
#define TROUPE_SIM_STEPS_STEER_H

#include "sim/state/state.h"

static inline bool steer_is_on(const struct entity *entity) {
    return entity->row && (entity->is->velocity.x || entity->is->velocity.z);
}

/* Sets the velocity, unless an interaction holds the actor or it is carried. The first route waits
 * for `gate`, which may be NULL. */
void steer_set(struct sim *sim, struct entity *actor, struct point velocity,
               const struct gate *gate);
/* Halts a steered entity. It walks on, unless it is held or carried at the end of this instant. */
void steer_yield(struct sim *sim, struct entity *entity);
/* Makes every steered entity plan again, because a wall has appeared or gone. */
void steer_rethink(struct sim *sim);
/* Starts an idle entity's next route, if it needs one. Returns false if the entity is not steered.
 */
bool steer_go_on(struct sim *sim, struct entity *entity);
/* Adds the entity to the list of steered entities, if it has a velocity. */
void steer_adopt(struct sim *sim, struct entity *entity);

#endif
