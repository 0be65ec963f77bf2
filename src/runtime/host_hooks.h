/* A host's own hooks, beside the scenario's Lua rules.
 *
 * Whatever such a hook does is a deed, done through host_hooks_do and recorded. A session that
 * lacks the host's code does the recorded deeds at the same calls, and so reaches the same hashes.
 */
#ifndef TROUPE_RUNTIME_HOST_HOOKS_H
#define TROUPE_RUNTIME_HOST_HOOKS_H

#include "record/record.h"
#include "sim/hooks/hook_host.h"

/* Of one call, so that a hook that never stops cannot take all the memory. */
enum { HOOK_ACTION_LIMIT = 1000000 };

struct host_hooks;

/* All zeroes is none. Without `call`, what is wanted is played back or else does nothing. */
struct host_hooks_table {
    uint32_t wanted; /* bit n for kind n */
    enum status (*call)(void *context, struct host_hooks *native, const struct hook_call *call,
                        struct error *error);
    void *context;
};

/* Set the first two, and zero the rest. */
struct host_hooks {
    struct hooks rules; /* which run first */
    struct host_hooks_table host;

    struct bytes tape;   /* this tick's recorded deeds */
    size_t played;       /* bytes of the tape */
    int64_t calls;       /* in this tick */
    struct bytes done;   /* this tick's hook records, which a tick that fails would lose */
    size_t calls_played; /* in all ticks: recorded calls whose every deed was done again */

    /* Of the running call: */
    struct sim *sim;
    VEC(struct hook_action) deeds;
    struct points way;    /* the answer to the last HOOK_ACTION_PATH */
    struct random stream; /* and to the last HOOK_ACTION_DRAW */
    struct pool pool;
};

struct hooks native_and_rules(struct host_hooks *native);
/* Adds a RECORD_HOOK to those that the coming tick plays back. */
void host_hooks_load(struct host_hooks *native, struct span record);
void host_hooks_end_tick(struct host_hooks *native);
void host_hooks_release(struct host_hooks *native);

/* For the running hook. STATUS_BAD_INPUT has changed nothing; after any other failure the hook must
 * fail too. */
enum status host_hooks_do(struct host_hooks *native, const struct hook_action *deed,
                          struct error *error);

#endif
