/* Finds interactions that wait for each other in a cycle, and breaks the cycle.
 *
 * Only a late role or a claim that waits can cause one; see lane.h. A cycle closes when a lane
 * moves on, or when another interaction comes to the head of a queue or gets a claim. That
 * interaction is then a *suspect*. When no more steps can start at an instant, the search follows
 * each suspect's waits. It follows only the wait for the head of a queue, so a long queue costs no
 * more than a short one. */
#pragma once

#include "sim/state/state.h"

static inline void deadlock_suspect(struct sim *sim, struct interaction *interaction) {
    if (!list_has(&sim->scheduler.suspects, &interaction->in_suspects))
        list_append(&sim->scheduler.suspects, &interaction->in_suspects);
}

/* Clears the suspects. Returns whether any cycle had to be broken. */
bool deadlock_settle(struct sim *sim);

/* ---- steps/claim.c: the waits behind claim_may_start. */

/* Returns whether the claim at `position` waits until all the steps above it have started. */
bool claim_awaits_earlier_steps(const struct interaction *interaction, int64_t position);
/* Returns a pre-empted interaction that has yet to give up its claim on one of the roles, or NULL.
 */
struct interaction *claim_vacater(const struct interaction *interaction);

/* ---- deadlock_break.c */

/* One link of a cycle: a step that waits for nothing of its own interaction's. */
struct stuck_step {
    struct interaction *interaction;
    int64_t position;
    const struct interaction *awaited;
    const struct entity *entity; /* the role that `awaited` holds; NULL if it has a claim */
};

/* Lets one of the steps overtake, or else fails one of the interactions. */
void deadlock_break(struct sim *sim, const struct stuck_step *cycle, size_t count);
