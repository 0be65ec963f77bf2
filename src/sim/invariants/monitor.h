/* The monitor's private structs. It evaluates a condition again only when its result may have
 * changed, so it costs nothing while nothing happens.
 *
 * A **check** is one piece of a condition, with the grounds for its last result: the topics that it
 * read, and a forecast of how long the result lasts if none of those changes. It is due at the end
 * of that forecast, or as soon as the journal writes to one of its topics.
 *
 * An invariant has one check for its whole condition. Each CONDITION_SOME in it has a **census**,
 * with a **candidate** for each bearer. A candidate is a check of those terms that name no other
 * pick. So a change to one of 10,000 guests evaluates only that guest. The remaining terms are
 * tested by whichever check reads the census, on the candidates that have passed.
 *
 * If a term says that the bearer is near something, the census keeps its candidates in a grid, and
 * in another the **sentries**: the centres round which a check found nobody. Whichever of a
 * candidate and a sentry is made later forecasts when the two will meet.
 *
 * Checks that are due at one time run from the innermost census outwards, so none reads a stale
 * result. How often a check runs depends on history, but what is recorded does not. */
#pragma once

#include "content/limits.h"
#include "content/tags.h"
#include "sim/invariants/swaths.h"

struct check {
    struct heap_node due;
    int64_t due_us;
    int64_t rank;          /* orders the checks that are due at one time */
    struct census *census; /* of a candidate; NULL for an invariant's check */
    struct topic_reading *readings;
    size_t reading_count;
    struct sentry *sentries;
    size_t sentry_count;
};

struct candidate {
    struct check check;
    const struct entity *entity;
    const struct part *part;
    struct link in_all, in_passed;
    struct swath swath[]; /* one, if the census has a vicinity */
};

struct sentry {
    struct swath swath;
    struct census *census;
    struct check *check;
};

struct census {
    const struct condition *some;
    struct vicinity vicinity;
    int64_t rank;
    bool is_open; /* it has no candidates until an evaluation first reaches it */
    struct map by_bearer;
    struct list all, passed; /* of candidates */
    struct swaths candidates, sentries;
    struct link in_monitor;
};

/* An invariant that has not held yet. */
struct invariant_check {
    struct check check;
    const struct invariant_def *def;
};

struct monitor {
    struct sim *sim;
    struct heap due;
    struct list censuses; /* those that are open */
    struct map censuses_by_condition;
    struct map topics;
    int64_t round;                       /* counts the checks that have run */
    size_t left;                         /* invariants that have not held */
    VEC(const struct entity *) arrivals; /* those that may have come to exist at this instant */

    /* The evaluation in progress: its picks, and its grounds so far. */
    struct binding picks[LIMIT_PICKS];
    bool is_premature; /* it has opened a census, whose candidates must be checked first */
    uint32_t scanning; /* a bit for each pick for which every candidate is being tried */
    VEC(uint64_t) read;
    VEC(struct sentry) posted;
};

static inline struct bindings monitor_picks(const struct monitor *monitor) {
    return (struct bindings){monitor->picks, LIMIT_PICKS};
}

static inline struct census *monitor_census(const struct monitor *monitor,
                                            const struct condition *some) {
    return map_get(&monitor->censuses_by_condition, (uintptr_t)some);
}

/* Makes the check due at that time, unless it is due sooner. */
void check_hasten(struct monitor *monitor, struct check *check, int64_t due_us);
/* Admits the bearers, and makes the evaluation in progress premature. */
void census_open(struct monitor *monitor, struct census *census);

/* ---- topics.c. A topic is a hash, so two may be confused. That costs only a needless check. */

enum topic_kind {
    TOPIC_LIFE,      /* an entity's name: whether it exists */
    TOPIC_PLACE,     /* that, and its pose, route and parent */
    TOPIC_VARIABLE,  /* one of its variables; or with no name, that variable of anyone */
    TOPIC_CANDIDATE, /* a candidate's address: it no longer passes */
    TOPIC_JOINED,    /* a census's address: one more candidate passes */
    TOPIC_OCCUPIED,  /* likewise: the first candidate passes, or the last no longer does */
};

/* `var` is NULL except for a TOPIC_VARIABLE. */
uint64_t topic_of_entity(enum topic_kind kind, const char *entity, const char *var);
uint64_t topic_of_address(enum topic_kind kind, const void *address);
/* Replaces the topics that a check has read. */
void topics_subscribe(struct monitor *monitor, struct check *check, const uint64_t *keys,
                      size_t count);
/* Makes the checks that have read the topic due now. */
void topics_notify(struct monitor *monitor, uint64_t key);

/* ---- evaluate.c. These add to the grounds of the evaluation in progress. */

struct forecast evaluate_condition(struct monitor *monitor, const struct condition *condition);
/* Picks the candidate, and tests its own terms. If it passes, it has a new `swath` that is in no
 * grid. */
struct forecast evaluate_candidate(struct monitor *monitor, struct candidate *candidate);
void evaluate_pick(struct monitor *monitor, const struct candidate *candidate);

/* ---- witness.c */

/* Records that the invariant holds now, with the facts that make it hold. */
void witness_record(struct monitor *monitor, const struct invariant_def *def);
