/* The ends of a path. A body may start inside a solid, and start or end too near to a wall or a
 * solid. Such an end is joined to the path by one straight leg from a "foothold": a point nearby
 * where the body has room. That leg crosses no wall, no other solid and no gap that is too narrow.
 */
#pragma once

#include "nav/flat/spots.h"
#include "nav/flat/trail.h"

struct trail_end {
    struct grid_point floor; /* on open ground, it has no cell */
    bool is_start;
    bool is_complete;       /* every foothold is listed */
    struct trail footholds; /* nearest first; the end itself if it has room */
};

/* Lists at least the nearest foothold, if there is one. A goal inside a solid has none. */
void end_begin(struct trail_end *end, struct spots *spots, struct grid_point floor, bool is_start);
/* Lists the other footholds, which may be on other pieces of ground. */
void end_complete(struct trail_end *end, struct spots *spots);

/* Returns whether the body can go straight from an end to `next`, getting no nearer to anything
 * than it is at either. If `next` is more than two radii away, the body must have room by then. */
bool end_joins_directly(const struct scene *scene, struct point2 end, struct point2 next);
/* Returns where an end joins the leg from its foothold to `next`. That is a little way along if
 * possible, so that the walker does not turn to face a wall for its last few centimetres. */
struct point2 end_junction(const struct scene *scene, struct point2 end, struct point2 foothold,
                           struct point2 next);
