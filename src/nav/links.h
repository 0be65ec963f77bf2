/* Plans ways that walk and cross links, on top of nav.h. With no links, each query is just that of
 * nav.h.
 *
 * A link can be used while both its ends are on the floor and outside solids. What lies between the
 * ends does not matter. An answer depends only on the world, the links and the query. */
#pragma once

#include "nav/nav.h"
#include "world/nav_link.h"

struct link_planner;

/* The way crosses the link from the point with this index to the next. */
struct way_crossing {
    size_t point;
    const struct nav_link *link;
};

/* Walks, with a crossing between each two. A walk has two or more points, which may be equal. */
struct way {
    struct points points; /* none if there is no way */
    struct {
        const struct way_crossing *items;
        size_t count;
    } crossings;
    int64_t grid_length_mm; /* as in nav_path, plus the straight length of each link */
};

/* The world, its `nav` and the links must outlive the planner, which serves one thread. Returns
 * NULL for lack of memory. */
struct link_planner *link_planner_create(const struct world *world, struct nav *nav,
                                         struct nav_links links);
void link_planner_destroy(struct link_planner *planner);
/* Sets the walker's radius for later queries, also in `nav`. It starts as the level's. */
void link_planner_set_radius(struct link_planner *planner, int32_t radius_mm);
/* Returns how many times the planner has called nav_plan, which is most of its cost. */
int64_t link_planner_walks_planned(const struct link_planner *planner);

/* Finds the way of least cost: the length of its walks plus the cost of its links. A plain walk
 * wins a tie. The way is valid until the next query, here or in `nav`. */
enum status links_plan(struct link_planner *planner, struct point from, struct point to,
                       struct way *way, struct error *error);

/* These are nav_nearest_reachable and nav_random_reachable, for a walker who may cross links. They
 * set `found` to what those return. */
enum status links_nearest_reachable(struct link_planner *planner, struct point from,
                                    struct point to, int64_t within_mm, struct point *at,
                                    bool *found, struct error *error);
enum status links_random_reachable(struct link_planner *planner, struct point from,
                                   int64_t within_mm, struct random *random, struct point *at,
                                   bool *found, struct error *error);
