/* Where entities are. An entity is standing, on a route, or carried by a parent, whose position and
 * facing it then shares. */
#ifndef TROUPE_SIM_STATE_POSE_H
#define TROUPE_SIM_STATE_POSE_H

#include "sim/state/state.h"

struct pose {
    struct point at;
    int64_t facing;
};

static inline const struct route_fields *pose_route(const struct entity *entity) {
    return entity->route ? &entity->way : NULL;
}

/* Returns the entity's outermost parent, or the entity itself. */
const struct entity *pose_carrier(const struct entity *entity);
struct point pose_position(const struct sim *sim, const struct entity *entity);
struct pose pose_of(const struct sim *sim, const struct entity *entity);

/* Gives the next operation a new channel, and makes it wait until the renderer shows the entity
 * where it now is: this far along its route, or placed where it stands. */
void pose_mark_way(struct sim *sim, const struct entity *entity, struct op *op);

/* Leaves the entity standing at the pose, with no route or parent. */
void pose_stand(struct sim *sim, struct entity *entity, struct pose pose);
/* Ends any route or parent, and starts the entity on this route. */
void pose_follow(struct sim *sim, struct entity *entity, const struct route_fields *route);
/* Ends the entity's root motion `duration_us` after its start. That time must not be in the
 * past. */
void pose_shorten(struct sim *sim, struct entity *entity, int64_t duration_us);
/* The entity must be standing, and must not be carrying `parent`. */
void pose_attach(struct sim *sim, struct entity *entity, struct entity *parent, const char *socket);
bool pose_carries(const struct entity *entity, const struct entity *other);

void pose_adopt_route(struct sim *sim, struct row *row);

#endif
