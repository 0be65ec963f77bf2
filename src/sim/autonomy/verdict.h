/* Judges whether an actor could start an offer now, however far away it is. It changes no state. */
#pragma once

#include "sim/steps/step.h"

enum offer_party { OFFER_TAKER, OFFER_MAKER };

/* Returns the role that the party plays, or SIZE_MAX. */
size_t offer_role(const struct offer_def *offer, enum offer_party party);

/* Returns how many of its steps come before any claim that queues. Only those can be predicted. */
size_t offer_horizon(const struct offer_def *offer);

struct proposal {
    const struct offer_def *offer;
    struct entity *taker, *maker;
};

/* Returns what the actor would ask for, in scratch memory. */
struct request proposal_request(struct sim *sim, struct proposal proposal);
/* Returns VERDICT_OUTSCORED if the offer is available, and otherwise why it is not. */
enum offer_verdict verdict_on(struct sim *sim, struct proposal proposal);
/* Returns true only if the offer would not be available with anyone else as that party, either. */
bool verdict_refuses_any(struct sim *sim, struct proposal proposal, enum offer_party party);
/* Returns true only if the entity's own claims and lanes make its offer unavailable to all. */
bool verdict_is_taken(const struct offer_def *offer, const struct entity *maker);
