/* An actor's outlook: its needs and how it scores the offers. sim/autonomy/ fills it in, and
 * `troupe why` explains it. */
#ifndef TROUPE_RECORD_CHOICE_H
#define TROUPE_RECORD_CHOICE_H

#include "record/structs.h"

struct need_state {
    const char *name;
    struct maybe_int value; /* unset if the variable is not a number */
    int64_t above;
};

/* Why an actor is or is not taking an offer at one moment. It is computed on demand, not recorded.
 */
struct outlook {
    const char *held_by; /* the interaction that holds the actor, or NULL */
    bool steered, resting;
    LIST_OF(struct need_state) needs;
    struct scored_offers offers;
};

#endif
