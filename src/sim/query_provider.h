/* The table of functions through which the simulation makes all its path and hearing queries. A
 * host or a test can supply its own; by default they go to nav/ and acoustics/. */
#pragma once

#include "acoustics/hearing.h"
#include "nav/links.h"

/* How near a walker must get to an entity that stands off the floor, such as a cup on a table. */
enum { ARMS_REACH_MM = 1500 };
/* Something this far above a walker's feet counts as off the floor. */
enum { ON_FURNITURE_MM = 300 };

struct path_question {
    struct point from, to;
    int32_t radius_mm; /* the walker's */
    /* If set, the goal is a random point within `reach_mm` (0 for no limit), drawn from
     * `stream`. */
    bool anywhere;
    struct random stream;
    /* Without `anywhere`: how far from `to` the path may end, if `to` is off the floor. */
    int64_t reach_mm;
    bool even_if_cut_off; /* `reach_mm` also applies if `to` is on floor that no path leads to */
};

struct query_provider {
    /* `way` is zeroed, and gets no points if there is no path. It is valid until the next query. */
    enum status (*path)(void *context, const struct path_question *question, struct way *way,
                        struct error *error);
    enum status (*hear)(void *context, struct point source, struct hearing_check *checks,
                        size_t count, struct error *error);
    void *context;
};

/* The default provider. Initialise `world`, and the rest as zero: each planner is built on first
 * use. */
struct planners {
    const struct world *world;
    struct sector_source sectors; /* optional */
    struct nav_links links;       /* optional */
    struct nav *nav;
    struct link_planner *linked;
    struct hearing *hearing;
};

struct query_provider query_provider_from_planners(struct planners *planners);
/* Builds the path planner now, because that is slow. */
enum status planners_warm(struct planners *planners, struct error *error);
/* Frees the planners. They are built again if they are used afterwards. */
void planners_release(struct planners *planners);
