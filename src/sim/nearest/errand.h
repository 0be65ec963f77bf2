/* Finds how an interaction will walk to something that is about to be chosen for it. */
#pragma once

#include "content/content.h"

struct errand {
    const struct step *route; /* the first that goes to the thing, or NULL */
    /* The thing is useless unless it can be reached now: nothing skips the route, and no step
     * before it opens a way or moves either end. */
    bool must_reach;
};

/* Looks at the steps after `claim`, or if that is NULL, at all but `on_cancel`. The part of `thing`
 * is ignored. */
struct errand errand_find(const struct program *program, const struct step *claim,
                          struct ref thing);
/* Returns whether a step above `step`, which is in no block, opens a way or moves either end. */
bool errand_way_may_open(const struct program *program, const struct step *step, struct ref thing,
                         struct ref walker);
/* Returns whether two refs name one role or one entity, whatever their parts. */
bool errand_is_same(struct ref a, struct ref b);
