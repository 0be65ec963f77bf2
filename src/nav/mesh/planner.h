/* Path planning on a mesh level, behind nav/nav.h. A path is made in three stages, which run inside
 * pool_run: corridor, funnel and drape. Each has its own scratch memory. */
#pragma once

#include "base/frontier.h"
#include "nav/nav.h"
#include "world/mesh/navmesh_query.h"

/* ---- Stage 1, corridor.c: finds the corridor, which is the chain of portals that the path
 * crosses. */

enum { CORRIDOR_ROOTS = 1024 };

/* The portals of a path, in order. */
typedef VEC(const struct portal *) portal_list;

struct corridor {
    struct pool *pool;
    portal_list portals; /* the result */
    VEC(struct corridor_node) nodes;
    struct point2 goal;
    /* The polygon where the path enters the goal's dead end, or the goal's own. */
    struct navpoly_id turn_off;
    struct frontier open;
    struct corridor_mark *marks; /* by portal number */
    size_t mark_count;
    uint32_t search; /* the current search's number; marks with any other are stale */
    uint32_t roots[CORRIDOR_ROOTS + 1]; /* a table of square roots */
};

/* When the exit portal is behind both sides of the funnel, the path can go around either end of the
 * entry portal. Returns whether the left end is the shorter way. */
static inline bool portal_is_left_nearer(const struct portal *entry, const struct portal *exit) {
    return point2_dot(exit->right, entry->left, entry->left) <
           point2_dot(exit->left, entry->right, entry->right);
}

/* Fills in `portals`. The start and the goal must be on the same island. */
void corridor_find(struct corridor *corridor, const struct navmesh *navmesh, struct navpoint start,
                   struct navpoint goal);

/* ---- Stage 2, funnel.c: pulls the path taut through the corridor, in the ground plane. */

struct funnel_corner {
    struct point2 at;
    size_t passed; /* the number of portals crossed before the path leaves this corner */
    bool is_left;  /* which end of the last of those portals it is */
};

struct funnel {
    struct pool *pool;
    VEC(struct funnel_corner) corners; /* the result, including both ends */
    portal_list spare;
};

/* Fills in `corners`. Changes `portals` where the corridor goes around a tile's corner that is not
 * an obstacle. */
void funnel_pull(struct funnel *funnel, const struct navmesh *navmesh, portal_list *portals,
                 struct navpoint start, struct navpoint goal);

/* ---- Stage 3, drape.c: lays each straight leg onto the floor's slopes and stairs. */

typedef VEC(struct point) point_list;
typedef VEC(struct profile_point) profile;

struct drape {
    struct pool *pool;
    profile floor, smoothed;
};

/* Returns how far a path may be above or below the floor, after stairs are smoothed to slopes. */
static inline int32_t drape_sag_mm(const struct navmesh *navmesh) {
    return navmesh->walker.height_mm / 18;
}

/* A straight leg, the polygon that it starts in, and the portals that it crosses. */
struct path_leg {
    struct point2 from, to;
    struct navpoly_id first;
    const struct portal *const *portals;
    size_t portal_count;
};

/* Appends the points where the slope changes, and then the leg's end. The last of `points` must be
 * the leg's start. */
void drape_leg(struct drape *drape, const struct navmesh *navmesh, const struct path_leg *leg,
               point_list *points);

/* ---- ends.c: joins a path's ends to the polygons. */

enum { PATH_END_WAYS = 8 };

struct path_end {
    struct point at;
    bool is_goal;
    /* Where it joins each island that it can, the best way first. None if it is off the floor. */
    struct navpoint ways[PATH_END_WAYS];
    size_t count;
    bool is_complete; /* otherwise `ways` has only the nearest, or none */
    bool is_in_solid;
};

/* A planner's scratch memory, and its current query. */
struct mesh_planner {
    struct pool *pool;
    const struct world *world;
    int32_t radius_mm;
    bool failed; /* memory has run out */
    struct corridor corridor;
    struct funnel funnel;
    struct drape drape;
    VEC(struct way_candidate) candidates;
    /* The current query: */
    const struct navmesh *navmesh;
    struct point from, to;
    struct path_end ends[2];
    struct navpoint start, goal; /* the ways that are taken */
    point_list points, leaving;
};

/* Finds the nearest way, which is usually enough. A goal inside a solid or a locked door has none.
 */
void path_end_find(const struct navmesh *navmesh, struct point at, bool is_goal,
                   struct path_end *end);
void path_end_complete(struct mesh_planner *planner, struct path_end *end);
/* Returns an end's way to a polygon's island, or NULL. */
const struct navpoint *path_end_way_to(const struct navmesh *navmesh, const struct path_end *end,
                                       struct navpoly_id polygon);

/* ---- planner.c */

void mesh_planner_init(struct mesh_planner *planner, struct pool *pool, const struct world *world);
/* Begins a query. Returns false if `from` is off the floor, or memory runs out. */
bool mesh_planner_start_at(struct mesh_planner *planner, struct point from);
/* Sets `start` and `goal`. Returns false if there is no path to `to`, or memory runs out. */
bool mesh_planner_aim_at(struct mesh_planner *planner, struct point to);
/* Like world_floor_below, on any floor that the current walker can stand on. */
struct point mesh_floor_below(const struct mesh_planner *planner, struct point at);

/* These implement nav_refresh, nav_plan, nav_nearest_reachable, nav_random_reachable and
 * nav_island. */
enum status mesh_planner_refresh(const struct mesh_planner *planner, struct error *error);
enum status mesh_planner_plan(struct mesh_planner *planner, struct point from, struct point to,
                              struct nav_path *path, struct error *error);
bool mesh_nearest_reachable(struct mesh_planner *planner, struct point from, struct point to,
                            int64_t within_mm, struct point *at);
bool mesh_random_reachable(struct mesh_planner *planner, struct point from, int64_t within_mm,
                           struct random *random, struct point *at);
uint32_t mesh_planner_island(struct mesh_planner *planner, struct point at);
