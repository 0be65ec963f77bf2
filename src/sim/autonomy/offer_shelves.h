/* Sorts the offers onto shelves, each of which has those that score alike at one distance. */
#pragma once

#include "sim/nearest/vacancies.h"

/* The `detail` of each vacancy is its own kind's `struct offer_def`. An offer whose actor will go
 * to any one part has a vacancy for each part. */
struct offer_shelf {
    struct shelf shelf;
    const struct offer_def *offer; /* one of them */
    int64_t near_mm;
    bool must_reach;
    bool has_choice_of_parts;
    bool needs_free_part;
};

struct offer_shelves {
    VEC(struct offer_shelf *) all;
};

/* Returns the shelves, up to date. */
const struct offer_shelves *offer_shelves_get(struct sim *sim);
/* Returns the masks of the parts that an offer with a choice of them could go to now. */
int64_t offer_shelf_parts(const struct offer_shelf *shelf, const struct entity *entity);
