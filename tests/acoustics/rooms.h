/* Rooms made at random, both as a grid, where the search is exact, and as a mesh at any angle. */
#pragma once

#include "acoustics/hearing.h"
#include "world/built.h"

enum { ROOMS_CELL_MM = 200 };

struct rooms {
    int32_t side;        /* in cells */
    int32_t headroom_mm; /* above the walls, which the grid cannot have */
    struct bytes text;
    struct built built;
    struct level *grid, *mesh;
};

/* Rooms of 3 to 10 m, with walls of 0.2 m and doorways of 1 m. A few are sealed. Set `side`, and
 * the frame of `built`. */
void rooms_make(struct rooms *rooms, struct random *random);
void rooms_release(struct rooms *rooms);
/* At ear height in the grid's frame, within reach of a point, or anywhere for a reach of 0. */
struct point rooms_point(const struct rooms *rooms, struct random *random, struct point near,
                         int64_t reach_mm);

struct agreement {
    int checks, heard, wrong;
    int far_wrong;     /* whose exact way is more than 15% of the range from it */
    int leaks;         /* heard, where there is no way at all */
    int64_t excess_mm; /* of the ways that both hear */
};

/* Adds noises with 32 listeners each, all within range in a straight line. */
void rooms_compare(const struct rooms *rooms, struct random *random, int noises, int64_t range_mm,
                   struct agreement *agreement);
