/* Runs the hooks that a host has written in C (see api/hook.c), after the scenario's Lua rules.
 *
 * Each thing that such a hook does is an action, which goes through host_hooks_do and is recorded.
 * A replay or fork does not have the host's code. It repeats the recorded actions at the same
 * calls, and so reaches the same hashes. */
#pragma once

#include "sim/hooks/hook_host.h"

/* The most actions in one call, so that an endless hook cannot use up the memory. */
enum { HOOK_ACTION_LIMIT = 1000000 };

struct host_hooks;

/* All zeroes means no hooks. If `call` is NULL, each wanted hook repeats its recorded actions, if
 * it has any. */
struct host_hooks_table {
    uint32_t wanted; /* bit n is set if hook kind n is wanted */
    enum status (*call)(void *context, struct host_hooks *hooks, const struct hook_call *call,
                        struct error *error);
    void *context;
};

/* Initialise with `.rules` and `.host`. */
struct host_hooks {
    struct hooks rules; /* the Lua rules, which run first */
    struct host_hooks_table host;

    struct bytes recorded; /* the hook records to repeat in this tick */
    size_t played_bytes;   /* of `recorded` */
    int64_t calls;         /* so far in this tick */
    struct bytes records;  /* this tick's new hook records, kept in case the tick fails */
    size_t calls_played;   /* in all ticks: recorded calls that were repeated in full */

    /* The state of the call in progress: */
    struct sim *sim;
    VEC(struct hook_action) actions;
    struct points way;    /* the path found by the last HOOK_ACTION_PATH */
    const char *spawned;  /* the name that the last spawn gave */
    struct random stream; /* the random stream given by the last HOOK_ACTION_DRAW */
    struct pool pool;
};

/* Returns the hooks to give to the simulation, which call the rules and then the host. */
struct hooks host_hooks_with_rules(struct host_hooks *hooks);
/* Adds a RECORD_HOOK to the records that the next tick repeats. */
void host_hooks_load(struct host_hooks *hooks, struct span record);
void host_hooks_end_tick(struct host_hooks *hooks);
void host_hooks_release(struct host_hooks *hooks);

/* Performs and records one action of the hook that is running. After STATUS_BAD_INPUT nothing has
 * changed. After any other failure, the hook must fail too. */
enum status host_hooks_do(struct host_hooks *hooks, const struct hook_action *action,
                          struct error *error);
