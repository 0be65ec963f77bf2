/* Detours that the level has room for. Each leaves from where the walker is, and joins its present
 * way further on. So a walker always has a way to its goal, wherever it has been pushed. */
#pragma once

#include "render/crowd/lookout.h"

/* A point of the walker's present way. */
struct waypoint {
    struct point at;
    int64_t played_us;
};

/* Returns the last playhead time at which a detour may join: the walk's end, or a closed door. Only
 * the route itself opens doors. */
int64_t sidestep_limit_us(const struct lookout *lookout);
/* Finds a point well ahead on the walker's way to which it can go straight. */
bool sidestep_aim(const struct lookout *lookout, struct waypoint *aim);

/* Returns how far the walker's body can go from one point towards another. */
struct point sidestep_sweep(const struct lookout *lookout, struct point from, struct point to);
/* Returns whether the walker can go straight from a point to a point of its way. */
bool sidestep_reaches(const struct lookout *lookout, struct point from, struct waypoint join);

/* Returns whether a solid has been put in the walker's way. The simulation cannot plan round it if
 * the walker is late, or has stepped aside. */
bool sidestep_meets_solid(const struct lookout *lookout);

/* A detour, in scratch memory. */
struct sidestep {
    struct points way;
    int64_t rejoin_us;
};

/* Lays a detour along the floor through `turns`, which must have been swept. Returns false if it
 * is a short cut that would put the walker ahead of the simulation. */
bool sidestep_lay(const struct lookout *lookout, struct points turns, struct waypoint join,
                  struct sidestep *sidestep);
/* Lays a detour through `via`, which must have been swept, to the aim or else to an earlier point.
 */
bool sidestep_through(const struct lookout *lookout, struct point via, struct waypoint aim,
                      struct sidestep *sidestep);
