/* Cohorts let thousands of interactions interleave on one entity, at a logarithmic cost per turn.
 *
 * turns.c asks who, among an entity's interleavers, can start a step, and who is waiting only for
 * steps in progress. Asking each of them would be quadratic. So the interleavers of a *crowded*
 * entity (see lineup.h) are grouped, and one member answers for its cohort.
 *
 * Two interactions are in one cohort if their next steps need the same parts of the same crowded
 * entities, and the other roles of those steps are alike free or busy. So a step that starts or
 * ends on a crowded entity moves nobody else to another cohort, and one on any other entity moves
 * only a few. Cohorts follow from the rows. */
#pragma once

#include "sim/schedule/lane.h"

/* A cohort's entry in the list of one crowded entity. */
struct cohort_seat {
    struct cohort *cohort;
    struct entity *entity;
    struct link in_entity;
};

struct cohort {
    uint64_t key;
    struct tree members;      /* by turn_key */
    struct heap_node stirred; /* its key is always the id of a member */
    int64_t offered_in;       /* see takes_offer */
    size_t seat_count;
    struct cohort_seat seats[];
};

/* The order of turns among interleavers. */
static inline struct tree_key turn_key(const struct interaction *interaction) {
    return (struct tree_key){interaction->fields->turn_us, 0, interaction->id};
}

/* These list the members in the order of their turns. */
static inline struct interaction *cohort_first(const struct cohort *cohort) {
    return OWNER_OF(tree_first(&cohort->members), struct interaction, in_cohort);
}

static inline struct interaction *cohort_next(const struct interaction *member) {
    return OWNER_OF(tree_next(&member->in_cohort), struct interaction, in_cohort);
}

/* Call when an interaction's turn has changed, or anything that its next steps wait for other than
 * the steps in progress on crowded entities. */
static inline void cohort_note(struct sim *sim, struct interaction *interaction) {
    struct scheduler *scheduler = &sim->scheduler;
    if ((scheduler->crowds || interaction->cohort) && interleaves(interaction) &&
        !list_has(&scheduler->ungrouped, &interaction->in_ungrouped))
        list_append(&scheduler->ungrouped, &interaction->in_ungrouped);
}

/* Moves those that were noted to their cohorts. Call it between steps, before reading a cohort. */
void cohorts_refresh(struct sim *sim);
/* Call when the interaction's lanes have been removed. */
void cohort_leave(struct sim *sim, struct interaction *interaction);

/* Has the effect of waking every interleaver of a crowded entity, or only those that are ready. */
void cohorts_wake(struct sim *sim, const struct entity *entity, bool only_ready);
/* Call before taking the next interaction from `sim->ready`. Adds the member of a woken cohort that
 * would be next, if all of them were there. */
void cohorts_deliver(struct sim *sim);
