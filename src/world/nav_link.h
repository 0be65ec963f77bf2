/* A link: a way between two points of the floor that is not a walk, such as a ladder or a jump.
 * Recast calls it an off-mesh connection. A scenario defines links, and nav/links.h plans with
 * them. */
#pragma once

#include "base/point.h"

struct nav_link {
    const char *name;
    struct point from, to;
    int64_t cost_mm; /* the length of a walk that is as good; above 0 */
    bool one_way;
    const char *clip; /* played across it, or NULL */
};

struct nav_links {
    const struct nav_link *items;
    size_t count;
};
