/* The parts of testing a condition that the monitor shares. step.h declares condition_holds. */
#pragma once

#include "sim/state/entity.h"

/* Returns whether a CONDITION_VAR has no comparison. */
static inline bool condition_tests_truth(const struct condition *condition) {
    return !condition->above.given && !condition->below.given && !condition->is.given &&
           !condition->is_not.given && !condition->has.given;
}

/* Returns what `above` and `below` compare: a number, a list's length, or 0 for null. */
struct maybe_int condition_measure(struct value value);

/* What a `who` or a `near` means at this instant. */
struct locus {
    const struct entity *entity; /* NULL for a point */
    const struct part *part;     /* or NULL */
    struct point at;
};

/* Returns false if the ref means nothing that exists. */
bool locus_find(const struct sim *sim, const struct ref *ref, struct bindings roles,
                struct locus *locus);
/* Returns whether one is the other, or a part of it. Those are never near each other. */
bool locus_is_self(const struct locus *a, const struct locus *b);
bool locus_is_in(const struct locus *locus, const struct zone *zone);
/* Tests a CONDITION_IN or a CONDITION_NEAR. */
bool condition_place_holds(const struct sim *sim, const struct condition *condition,
                           struct bindings roles);

/* A term of a CONDITION_SOME by which its bearer must be near something else, so that only the
 * bearers round that centre need be tried. */
struct vicinity {
    const struct condition *term; /* NULL if there is none */
    const struct ref *bearer, *centre;
};

struct vicinity condition_vicinity(const struct condition *some);
