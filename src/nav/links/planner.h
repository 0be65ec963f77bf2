/* What the files of the link planner share. Call its functions inside the planner's pool_run.
 *
 * Link n has the ends 2n (`from`) and 2n + 1 (`to`). An arc is a link in one direction, and has the
 * number of the end at which it is entered. So arc a leads from end a to end a ^ 1. */
#pragma once

#include "base/arena.h"
#include "nav/links.h"

/* The length of a walk that does not exist. A few of these can be added without overflow. */
#define NO_WAY_MM (INT64_MAX / 8)

/* Sorts the links' ends into areas, so that no walk leads from one area to another. Areas are
 * numbered from 1 in the order of their first ends. The ends of a link that cannot be used are in
 * area 0. */
struct link_areas {
    uint32_t *of_end;
    uint32_t count; /* including area 0 */
    bool fresh;
};

struct link_ends {
    const uint32_t *items;
    size_t count;
};

struct link_trip {
    struct point from, to;
    const bool *starts_in, *ends_in; /* for each area */
};

struct link_planner {
    struct pool pool;
    struct arena scratch; /* for one query */
    const struct world *world;
    struct nav *nav;
    struct nav_links links;
    size_t end_count;
    int32_t radius_mm;
    int64_t walks_planned;
    int64_t least_rate; /* no way costs less than this many thousandths of its length */

    /* Islands are found without a search, but may ignore solids and the radius. Regions are exact,
     * cost a short walk for each end, and are found only when a query needs them. */
    struct link_areas islands, regions;
    uint32_t *island_labels; /* from nav_island, for each island */
    uint64_t edit;           /* the last that the areas have heeded */

    /* For each end, its neighbours on the roadmap once they are needed. They follow the regions. */
    struct link_ends *neighbours;
    struct arena roadmap;

    struct known_walk *known; /* a cache of lengths, which changes no answer */
    size_t known_count;

    /* The latest way: */
    VEC(struct point) points;
    VEC(struct way_crossing) crossings;
};

#define LINKS_SCRATCH(planner, type, count)                                                        \
    ((type *)arena_alloc(&(planner)->scratch, count, sizeof(type)))

static inline const struct nav_link *link_of_end(const struct link_planner *planner, size_t end) {
    return &planner->links.items[end / 2];
}

static inline struct point link_end_at(const struct link_planner *planner, size_t end) {
    return end % 2 ? link_of_end(planner, end)->to : link_of_end(planner, end)->from;
}

static inline bool link_arc_is_open(const struct link_planner *planner, size_t arc) {
    return planner->islands.of_end[arc] && !(arc % 2 && link_of_end(planner, arc)->one_way);
}

/* Returns a cost that no way between the points is below. */
static inline int64_t links_bound_mm(const struct link_planner *planner, struct point a,
                                     struct point b) {
    return point_distance(a, b) * planner->least_rate / FIXED_ONE;
}

/* Returns the straight distance if it is less than `limit_mm`, or else NO_WAY_MM. Most pairs fail
 * the test, which needs no square root. */
static inline int64_t links_distance_below(struct point a, struct point b, int64_t limit_mm) {
    if (limit_mm <= 0 || (limit_mm <= UINT32_MAX &&
                          point_distance_squared(a, b) >= (uint64_t)limit_mm * (uint64_t)limit_mm))
        return NO_WAY_MM;
    int64_t distance_mm = point_distance(a, b);
    return distance_mm < limit_mm ? distance_mm : NO_WAY_MM;
}

/* ---- planner.c */

/* Begins a query: frees the scratch memory, and brings the islands up to date. */
void links_begin_query(struct link_planner *planner);
struct nav_path links_plan_walk(struct link_planner *planner, struct point from, struct point to);
/* Returns the length of a walk, or NO_WAY_MM. It plans the walk only if that is not known. */
int64_t links_walk_mm(struct link_planner *planner, struct point from, struct point to);

/* ---- areas.c */

void links_find_islands(struct link_planner *planner);
void links_find_regions(struct link_planner *planner);
/* These return, for each area, whether a walk may join it to `at`. That can be true of several
 * regions, as for a point inside a solid. `leaves` tells whether the walk starts or ends at `at`.
 */
const bool *links_islands_at(struct link_planner *planner, struct point at);
const bool *links_regions_at(struct link_planner *planner, struct point at, bool leaves);

/* ---- roadmap.c */

/* Returns, for each arc, whether the roadmap's best way crosses it. The trip's areas are regions.
 */
const bool *links_shortlist(struct link_planner *planner, const struct link_trip *trip);
