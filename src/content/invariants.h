/* Compiled invariants: the conditions under a scenario's `never` and `sometimes`. sim/invariants/
 * watches them. */
#pragma once

#include "content/step.h"

struct invariant_def {
    const char *name; /* no other invariant or expectation has it */
    enum invariant_kind kind;
    const struct condition *condition;
    struct position written; /* of the name */
    /* Of the name, the kind and the condition as written. An edit that changes it makes another
     * invariant. */
    uint64_t hash;
};

/* Each `never` and then each `sometimes`, in the order written. */
struct invariant_defs {
    const struct invariant_def *items;
    size_t count;
};
