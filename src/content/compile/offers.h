/* Needs and offers, compiled. A need's name has one address throughout a scenario. */
#ifndef TROUPE_CONTENT_COMPILE_OFFERS_H
#define TROUPE_CONTENT_COMPILE_OFFERS_H

#include "content/step.h"

struct need {
    const char *name;
    int64_t weight, above;
};

struct offer_def {
    struct call call; /* its first open role is the actor's, and a second the offering entity's */
    bool binds_offerer;
    struct vars satisfies;
    struct vars amounts; /* `satisfies` plus `promises`, each need once */
    struct maybe_int within_mm;
    const struct condition *condition;
};

#endif
