/* The traits of a simulation's state: the small facts by which a search tells one state from
 * another. They leave out ids, times and whatever else differs between any two sessions. */
#pragma once

#include "sim/sim.h"

/* Each comment says what `name` is, and any other member that the kind sets. */
enum trait_kind {
    TRAIT_VARIABLE, /* the variable; `owner_kind`, `value`, and `trend` if it has a rate */
    TRAIT_DOOR,     /* "open", "closed", "locked" or "locked open" */
    TRAIT_LIFE,     /* "spawned", or "gone" for a member of the cast */
    TRAIT_CARRIED,  /* the carrier */
    TRAIT_ZONE,     /* a zone that it is in */
    TRAIT_CLAIMED,  /* who has claimed it */
    TRAIT_QUEUES,   /* what it waits to claim */
    TRAIT_SEES,     /* whom */
    TRAIT_HELD,     /* nothing: a resync is holding it */
    TRAIT_RUNS,     /* an interaction that has started */
    TRAIT_AWAITS,   /* an interaction that has not */
    TRAIT_PLACE,    /* nothing; `at`. Only for actors */
    TRAIT_KINDS
};

/* A spawned entity goes by the name of its kind, since its own may be one of endlessly many. */
struct trait {
    enum trait_kind kind;
    const char *entity, *like; /* both may be NULL */
    const struct kind *owner_kind;
    const char *name;
    struct value value;
    const struct trend *trend;
    struct point at;
};

/* Visits the traits at the end of the last tick. The order follows from the state. */
void sim_visit_traits(const struct sim *sim,
                      void (*visit)(void *context, const struct trait *trait), void *context);
/* Returns how many interactions that clients asked for have yet to end. */
int64_t sim_client_interactions(const struct sim *sim);
/* Returns the number of rows in the state, which is what a visit costs. */
int64_t sim_row_count(const struct sim *sim);
