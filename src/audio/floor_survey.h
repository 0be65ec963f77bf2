/* A survey of a level's floors at ear height, on a lattice that is fixed in the world, and its
 * division into rooms. rooms.c uses it, inside pool_run.
 *
 * The result is the same for a grid and a mesh, and wherever the survey begins. */
#ifndef TROUPE_AUDIO_FLOOR_SURVEY_H
#define TROUPE_AUDIO_FLOOR_SURVEY_H

#include "base/pool.h"
#include "world/world.h"

enum { SURVEY_STEP_MM = 500, SURVEY_SIDES = 4 };

/* Values of `beside` that are not a square. An edge is a drop, or the limit of the survey. */
enum { SURVEY_WALL = -1, SURVEY_EDGE = -2 };

/* The air above one floor at one point of the lattice. */
struct square {
    int32_t column, row;
    int32_t floor_mm, ceiling_mm;
    bool roofed;
    int32_t beside[SURVEY_SIDES]; /* the neighbours' indexes, in order around the square */
    int32_t next_in_column;       /* an index, or -1 */
};

/* Bounds on the squares' ear positions. `high` is exclusive. */
struct survey_bounds {
    struct point low, high;
};

/* Initialise with `pool` and `world` set, and zeroes elsewhere. */
struct floor_survey {
    struct pool *pool;
    const struct world *world;
    struct survey_bounds bounds;
    VEC(struct square) squares;
    int32_t *columns; /* for each point of the lattice in bounds, a square's index + 1, or 0 */
};

/* Finds the nearest square that is visible from `at` in `seen_in`, and is in air in `world`.
 * Returns false if there is none within about a metre. The square has no neighbours yet. */
bool floor_survey_square_near(const struct world *world, const struct world *seen_in,
                              struct point at, struct square *square);
/* Returns the point at ear height above a square. */
struct point floor_survey_ear(const struct square *square);

/* Adds every square that is connected to `first` within the bounds, which must contain `first`. */
void floor_survey_fill(struct floor_survey *floors, struct square first,
                       struct survey_bounds bounds);
/* Returns a square's index, or -1. */
int32_t floor_survey_find(const struct floor_survey *floors, const struct square *square);

/* ---- Rooms (partition.c) */

/* Each array has one item for each square, and is in the survey's pool. */
struct partition {
    int32_t *room;         /* the index of the square that represents its room */
    int32_t *clearance_mm; /* to the nearest wall */
    int32_t *widest_first; /* squares' indexes, by falling clearance and then by position */
};

/* Divides the squares into rooms, by a watershed of the distance to the nearest wall.
 *
 * A room ends where the floor narrows to a doorway, where a passage leaves a much wider space, and
 * where a roof ends. Pillars do not count as walls. The result depends on the squares' positions,
 * and not on their order. */
struct partition partition_make(const struct floor_survey *floors);

#endif
