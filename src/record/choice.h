/* What an idle actor weighed when it chose what to do, and what it has learnt not to try. */
#ifndef TROUPE_RECORD_CHOICE_H
#define TROUPE_RECORD_CHOICE_H

#include "record/type.h"

enum offer_verdict {
    VERDICT_NONE,
    VERDICT_CHOSEN,
    VERDICT_OUTSCORED,
    VERDICT_TOO_FAR,
    VERDICT_UNMET,    /* its `if` */
    VERDICT_OCCUPIED, /* someone that it needs is doing something else */
    VERDICT_CLAIMED,
    VERDICT_FAILED, /* lately, for this actor */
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
    struct maybe_int value; /* unless it is not a number */
    int64_t above;
};

/* What stands between an actor and the offers, at one moment. It is worked out, not recorded. */
struct outlook {
    const char *held_by; /* an interaction's name, or NULL */
    bool steered, resting;
    LIST_OF(struct need_state) needs;
    struct scored_offers offers;
};

struct shun {
    const char *name, *entity;
};

/* Offers that ended busy or unreachable. All are forgotten together. */
struct shuns {
    LIST_OF(struct shun) offers;
    int64_t until_us;
};

extern const struct type type_verdict, type_score_terms, type_scored_offers, type_shuns;

#endif
