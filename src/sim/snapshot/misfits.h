/* The foreign rows that do not fit the content; see check.h. They are in the journal but in no
 * index, from the restore until the first tick. */
#pragma once

#include "sim/state/state.h"

struct misfit {
    struct row *row;
    const char *problem;
    struct interaction_update request; /* only for an interaction's own row */
};

struct misfits {
    VEC(struct misfit) rows; /* in the order of their tables */
};

/* The part of snapshot_mend that is in mend_floor.c. */
void mend_floors(struct sim *sim);
