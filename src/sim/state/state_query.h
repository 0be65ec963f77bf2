/* The entities and doors as the simulation has them, copied out for a host to read. */
#ifndef TROUPE_SIM_STATE_STATE_QUERY_H
#define TROUPE_SIM_STATE_STATE_QUERY_H

#include "base/arena.h"
#include "sim/hooks/hook_host.h"

struct state_query_entity {
    struct host_entity is;
    const char *parent, *socket;
    struct vars vars;
};

struct state_query_door {
    const char *name;
    bool open, locked;
};

/* What they are given lasts for the call. They may leave through a pool of the caller's own. */
struct state_query_visitor {
    void (*entity)(void *context, const struct state_query_entity *entity);
    void (*door)(void *context, const struct state_query_door *door);
    void *context;
};

/* Visits the entity of that name, if it exists, or with NULL, every entity and door. It runs inside
 * the pool_run of the arena's pool, between ticks or in a hook, and changes nothing. */
void state_query_visit(const struct sim *sim, const char *name, struct arena *arena,
                       struct state_query_visitor visitor);

#endif
