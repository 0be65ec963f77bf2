/* The one function table through which the simulation asks about paths and hearing. */
#ifndef TROUPE_SIM_QUERY_PROVIDER_H
#define TROUPE_SIM_QUERY_PROVIDER_H

#include "acoustics/hearing.h"

/* How near a walker must get to an entity that stands off the floor, such as a cup on a table. */
enum { ARMS_REACH_MM = 1500 };

struct path_question {
    struct point from, to;
    /* Not to `to`, but to anywhere within reach (0 for no limit), drawn from the stream. */
    bool anywhere;
    struct random stream;
    /* Otherwise: how far from `to` the way may end, if `to` is off the floor. */
    int64_t reach_mm;
};

struct query_provider {
    /* No points means no way. They last until the next question. */
    enum status (*path)(void *context, const struct path_question *question, struct points *points,
                        struct error *error);
    enum status (*hear)(void *context, struct point source, struct hearing_check *checks,
                        size_t count, struct error *error);
    void *context;
};

/* The real answers. Set `world` and zero the rest: each search is built when first needed. */
struct planners {
    const struct world *world;
    struct sector_source sectors; /* may be set too */
    struct nav *nav;
    struct hearing *hearing;
};

struct query_provider query_provider_from_planners(struct planners *planners);
/* Builds now what is slow to build. */
enum status planners_warm(struct planners *planners, struct error *error);
/* They can be used again afterwards, and start cold. */
void planners_release(struct planners *planners);

#endif
