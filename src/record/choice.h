/* The data of autonomous choice: how an idle actor scored the interactions on offer, and which it
 * avoids for now. sim/autonomy/ fills it in, and `troupe why` explains it. */
#ifndef TROUPE_RECORD_CHOICE_H
#define TROUPE_RECORD_CHOICE_H

#include "record/type.h"

enum offer_verdict {
    VERDICT_NONE,
    VERDICT_CHOSEN,
    VERDICT_OUTSCORED,
    VERDICT_TOO_FAR,
    VERDICT_UNMET,    /* its `if` condition is false */
    VERDICT_OCCUPIED, /* an entity that it needs is busy */
    VERDICT_CLAIMED,
    VERDICT_FAILED, /* it failed recently for this actor */
};

/* One need's share of a score. All in thousandths. */
struct score_term {
    const char *need;
    int64_t value, urgency, relief;
};

struct score_terms {
    const struct score_term *items;
    size_t count;
};

struct scored_offer {
    const char *name, *entity;
    int64_t verdict; /* enum offer_verdict */
    int64_t score, distance_mm;
    struct score_terms terms;
};

struct scored_offers {
    const struct scored_offer *items;
    size_t count;
};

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

struct shun {
    const char *name, *entity;
};

/* Offers that ended busy or unreachable, which the actor does not try again before `until_us`. */
struct shuns {
    LIST_OF(struct shun) offers;
    int64_t until_us;
};

MANIFEST_TYPE(type_shuns, struct shuns);
extern const struct type type_verdict, type_score_terms, type_scored_offers;

#endif
