/* Hooks tell a game's rules, in Lua or C, what has happened in the simulation. hook_host.h has what
 * a hook can do in return.
 *
 * A raised hook runs at the same instant, from the tick's main loop, in the order raised. So
 * raising a hook changes nothing while its caller is running, and none is pending when a snapshot
 * is taken. */
#pragma once

#include "record/op.h"

struct sim;

/* Each comment lists the members of struct hook_call that the hook uses. */
enum hook_kind {
    HOOK_START,
    HOOK_IDLE,  /* actor */
    HOOK_HEAR,  /* actor, name (the sound), other (its source, if an entity), at */
    HOOK_SEE,   /* actor, other */
    HOOK_LOSE,  /* actor, other */
    HOOK_ENTER, /* actor, name (the zone) */
    HOOK_LEAVE, /* actor, name (the zone) */
    HOOK_CROSS, /* actor, name (the variable), level, rising */
    HOOK_DONE,  /* actor (if it has one), name, interaction, roles, role_names, outcome, reason */
    HOOK_TIMER, /* actor (if it has one), name */
    HOOK_KIND_COUNT,
};

struct hook_call {
    enum hook_kind kind;
    const char *actor, *other; /* entities, by name */
    const char *name;
    struct point at;
    int64_t level; /* in thousandths */
    bool rising;
    int64_t interaction, outcome;
    struct bindings roles;
    const char *const *role_names; /* the scenario's, one for each role */
    size_t declared_roles;         /* the rest of `roles` are bound by `as` */
    const char *reason;            /* for the outcome, or NULL */
    /* If `gate` has a mask, whatever the hook starts waits on that channel, and has this
     * `cause`. */
    struct channel gate;
    int64_t cause;
};

/* A zeroed struct has no hooks. A call that fails ends the session. */
struct hooks {
    uint32_t wanted; /* bit n is set if the rules have the hook of kind n */
    enum status (*call)(void *context, struct sim *sim, const struct hook_call *call,
                        struct error *error);
    void *context;
};

/* "on_start", "on_idle", ... */
extern const char *const hook_names[HOOK_KIND_COUNT];

/* Returns whether the rules have this hook, so that callers can skip work that only it needs. */
bool hook_is_wanted(const struct sim *sim, enum hook_kind kind);
/* Returns whether the entity is among the call's arguments. */
bool hook_was_passed(const struct hook_call *call, const char *entity);
/* Queues a copy of the call. Does nothing if the rules lack that hook. */
void hook_raise(struct sim *sim, const struct hook_call *call);
/* Runs a hook immediately, for a caller that needs to see its effects. */
void hook_run(struct sim *sim, const struct hook_call *call);
/* Runs the earliest raised hook. Returns false if there is none. */
bool hook_run_next(struct sim *sim);
