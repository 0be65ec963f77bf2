/* Answers a host's queries between two ticks, with the code that the steps use. A query may warm a
 * cache, but it changes no state, writes no record, and remembers no name. */
#pragma once

#include "content/query.h"
#include "sim/sim.h"

struct query_sighting {
    const char *watcher, *target;
    int64_t distance_mm;
    bool noticed; /* the watcher has a sighting of the target */
};

/* Each kind of query fills in its own member. */
struct query_answer {
    enum query_kind kind;
    int64_t tick, at_us; /* the next tick, and its start */
    struct {
        struct way way; /* with no points if there is none */
        int64_t length_mm;
    } path;
    struct {
        const char *blocked_by; /* or NULL */
        struct point at;
        int64_t facing;
    } fit;
    LIST_OF(struct query_sighting) sightings; /* nearest first */
};

/* Answers a query that is given as JSON. The simulation must have had a tick, or sim_lay_out. The
 * answer lasts until the next call on the simulation. STATUS_BAD_INPUT does no harm, but after any
 * other failure the simulation may only be destroyed. */
enum status sim_query(struct sim *sim, struct span json, struct query_answer *answer,
                      struct error *error);
