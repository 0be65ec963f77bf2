/* Standing and walking straight on a mesh's floors.
 *
 * Patches stop short of walls and drops. The floor from there to its very edge is the fringe: one
 * can stand on it and walk into or out of it, but no way leads through it. A point may be a step,
 * or a quarter of the walker's height, above or below its floor. */
#ifndef TROUPE_WORLD_STRIDE_H
#define TROUPE_WORLD_STRIDE_H

#include "world/floors.h"

/* A point of a patch, at the height of its cell. */
struct stance {
    struct point at;
    struct patch_id patch;
};

static inline bool stance_is_at(struct stance stance, struct point at) {
    return stance.at.x == at.x && stance.at.z == at.z;
}

/* The patch's nearest point. */
struct stance stance_nearest(const struct floors *floors, struct patch_id id, struct point to);
/* Where someone at a point stands, or from the fringe the nearest place that they can step to. */
bool stance_find(const struct floors *floors, struct point at, struct stance *stance);
/* The same for where a way ends: a locked door can be stepped out of, but not into. */
bool stance_find_goal(const struct floors *floors, struct point at, struct stance *stance);
/* Whether nothing is between two points of floor, which are within reach, from the height of a
 * climb up to the shoulders. */
bool stance_in_sight(const struct floors *floors, struct point a, struct point b);
/* The first point of a patch on the line from one point of floor to another, if it is within reach
 * and in sight. */
bool stance_towards(const struct floors *floors, struct point from, struct point to,
                    struct stance *stance);
/* Evenly, from some of a patch's cells or from a whole island. */
struct stance stance_random(const struct floors *floors, struct patch_id id, struct area cells,
                            struct random *random);
struct stance stance_random_on_island(const struct floors *floors, uint32_t island,
                                      struct random *random);
bool floors_in_locked_door(const struct floors *floors, struct point at);

/* Each of these takes NULL for floors that have no place to stand. */
bool floors_hold(const struct floors *floors, struct point at);
/* The point at the exact height of its floor, or else of the first surface beneath it, if any. */
struct point floors_below(const struct floors *floors, struct point at);
/* The point on the lowest floor that is straight above or below it, if any. */
struct point floors_lowest(const struct floors *floors, struct point at);
bool floors_can_walk(const struct floors *floors, struct point a, struct point b);
struct point floors_walk_towards(const struct floors *floors, struct point a, struct point b);

/* A straight walk from patch to patch. Set the first four. */
struct stride {
    const struct floors *floors;
    struct stance here;
    struct point to;  /* its height is not looked at */
    int64_t slack_mm; /* by which it may cut a corner */
    struct point from;
    int64_t patches_left;
};

/* Moves `here` into the next patch. At the end, or at the floor's edge, it returns false, and
 * `here` is the last point. */
bool stride_on(struct stride *stride);
/* Whether one stance can be reached straight from another. */
bool stride_reaches(const struct floors *floors, struct stance from, struct stance to,
                    int64_t slack_mm);

#endif
