/* A built mesh with a world and a planner on it, placed at some angle and far from the origin. */
#pragma once

#include "nav/nav.h"
#include "world/built.h"

struct site {
    struct built built;
    struct level *level;
    struct world *world;
    struct nav *nav;
};

/* Square to the axes at first, and then at odd angles, far from the origin in every direction. */
struct site site_at(int index);
/* Makes the level of what has been built. */
void open_site(struct site *site);
void close_site(struct site *site);
/* From the builder's frame to the level, and back. */
struct point at(const struct site *site, int64_t x, int64_t y, int64_t z);
struct point in_plan(const struct site *site, struct point point);
/* It requires that each leg can be walked. */
struct nav_path plan(struct site *site, struct point from, struct point to);
