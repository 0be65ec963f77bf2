/* Refuses to put a solid object where it would overlap a wall, a closed door, a solid or an actor.
 */
#pragma once

#include "sim/steps/step.h"

struct placement {
    const char *name;
    const struct kind *kind;
    const struct entity *entity; /* NULL if it is yet to be spawned */
    struct pose pose;
    int64_t after_us; /* how long it takes to get there */
    bool is_dropped;  /* it lands at its carrier's feet, so the carrier is not in the way */
};

/* Returns the name of what is in the way, "a wall", or NULL. It changes no state. */
const char *placement_obstacle(struct sim *sim, const struct placement *placement);
/* Returns whether it fits, as anything does that is not solid. If not, the step fails as `blocked`.
 */
bool placement_fits(struct attempt *attempt, const struct placement *placement);
/* Does the same for what a `spawn`, `place` or `parent` operation would do now. */
bool placement_of_op_fits(struct attempt *attempt, const struct op *op);
/* Returns whether the operation puts a solid object down, so that only its own moment can tell
 * whether it fits. */
bool placement_is_in(struct sim *sim, const struct op *op);
/* Returns whether a box would be in the way of one standing actor. */
bool placement_covers(const struct sim *sim, const struct solid *box, const struct entity *actor);
/* Fails the step as `blocked`, and returns false. */
bool placement_fail(struct attempt *attempt, const char *name, const char *obstacle);
