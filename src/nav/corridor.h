/* The patches that a way across a mesh's floors goes through: A* over portals. */
#ifndef TROUPE_NAV_CORRIDOR_H
#define TROUPE_NAV_CORRIDOR_H

#include "base/frontier.h"
#include "nav/landmarks.h"
#include "world/stride.h"

/* A portal as someone who goes through it sees it, a little narrowed. */
struct opening {
    struct point left, right;
    struct patch_id from, to;
};

struct corridor {
    struct pool *pool;
    const struct floors *level;
    struct landmark_costs *landmarks; /* by the level's patch numbers, or NULL */
    uint32_t *arrival_at;             /* by portal number; it means nothing unless that agrees */
    uint32_t portal_capacity;
    /* Of one question: */
    const struct floors *floors;
    struct stance goal;
    VEC(struct arrival) arrivals;
    struct frontier frontier;
    VEC(struct opening) openings; /* the result, which ends with one of no width at the goal */
};

/* From the floors of the level itself. */
void corridor_prepare(struct pool *pool, const struct floors *floors, struct corridor *corridor);
/* The stances must be on one island. */
void corridor_find(struct corridor *corridor, const struct floors *floors, struct stance start,
                   struct stance goal);

#endif
