/* Where entities are. One is either standing, on a route, or carried by a parent, whose place and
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

/* Its outermost parent, or itself. */
const struct entity *pose_carrier(const struct entity *entity);
struct point pose_position(const struct sim *sim, const struct entity *entity);
struct pose pose_of(const struct sim *sim, const struct entity *entity);

/* Gives the next operation a fresh channel, and has it wait until the renderer shows the entity as
 * far along its route as it now is, or put where it stands. */
void pose_mark_way(struct sim *sim, const struct entity *entity, struct op *op);

/* Leaves it standing there, off any route and parent. */
void pose_stand(struct sim *sim, struct entity *entity, struct pose pose);
/* Likewise, and then sets it going. */
void pose_follow(struct sim *sim, struct entity *entity, const struct route_fields *route);
/* Makes its root motion end at that time from its start, which is not in the past. */
void pose_shorten(struct sim *sim, struct entity *entity, int64_t duration_us);
/* It must be standing, and not be carrying the parent. */
void pose_attach(struct sim *sim, struct entity *entity, struct entity *parent, const char *socket);
bool pose_carries(const struct entity *entity, const struct entity *other);

void pose_adopt_route(struct sim *sim, struct row *row);

#endif
