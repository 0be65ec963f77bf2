/* Finds things in order of how far away they are on foot. It changes no state, and what it finds
 * never depends on earlier searches. */
#pragma once

#include "sim/nearest/vacancies.h"

#define NEAREST_UNREACHABLE INT64_MAX

/* Who would walk, and the `near` of the route. With no walker, everything is at distance 0. */
struct trip {
    const struct entity *walker;
    int64_t near_mm;
};

enum gauge {
    GAUGE_WALK,   /* what cannot be reached is left out */
    GAUGE_EITHER, /* it is at its distance in a straight line */
    GAUGE_LINE,   /* everything is */
};

struct distance {
    int64_t mm;
    bool is_reached; /* not set by GAUGE_LINE */
};

/* Returns the distance to an entity or a part that exists. On foot, that is the route's walk and
 * its `near`, and never less than the straight line. It is NEAREST_UNREACHABLE if left out. */
struct distance nearest_measure(struct sim *sim, struct trip trip, struct resolved_role to,
                                enum gauge gauge);
/* Finds the nearest of the entity's parts whose masks are in `parts`. Returns NULL for none. */
const struct part *nearest_part(struct sim *sim, struct trip trip, struct entity *entity,
                                int64_t parts, enum gauge gauge, struct distance *distance);

enum admission {
    ADMITTED,
    REFUSED,
    REFUSED_TO_ALL, /* until time passes or the state changes */
};

struct nearest_search {
    struct shelf *shelf; /* up to date */
    struct trip trip;
    enum gauge gauge;
    bool lists_taken;          /* as well as what is free */
    struct maybe_int range_mm; /* in a straight line */

    /* Things come in order of cost, and then of `order`. The cost is the distance, unless this
     * gives another, which must not fall as the distance grows. */
    int64_t (*cost)(const struct nearest_search *search, int64_t mm);
    /* The search ends before anything worse. `take` may lower these. The order is an entity's. */
    int64_t worst_cost, worst_order;
    /* Called before a path is asked for. May be NULL. It must not search the same shelf. */
    enum admission (*admit)(struct nearest_search *search, const struct vacancy *vacancy);
    /* Returns whether the search goes on. */
    bool (*take)(struct nearest_search *search, const struct vacancy *vacancy,
                 struct distance distance);
};

void nearest_run(struct sim *sim, struct nearest_search *search);
