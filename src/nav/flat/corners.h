/* The convex corners of a grid's walls: the only places where a wall can bend a path. */
#pragma once

#include "world/grid/obstacles.h"
#include "world/plane.h"

struct wall_corner {
    struct point2 at;
    struct point2 inwards; /* towards its one blocked cell: each part is 1 or -1 */
};

/* Returns true to end the search. */
typedef bool corner_visitor(void *context, struct wall_corner corner);

/* Visits the corners within `margin_mm` of a segment on the grid, and some that are a little
 * farther. Returns whether a visitor ended the search. */
bool corners_along(const struct obstacles *walls, struct point2 a, struct point2 b,
                   int32_t margin_mm, corner_visitor *visit, void *context);
