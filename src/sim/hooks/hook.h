/* Hooks: how the simulation tells a game's rules what has happened, be they Lua or C. What a hook
 * may do in return is in hook_host.h.
 *
 * A hook that is raised runs at the same instant, from the tick's main loop, in the order raised.
 * So raising one changes nothing under the caller's feet, and none is left over for a snapshot. */
#ifndef TROUPE_SIM_HOOKS_HOOK_H
#define TROUPE_SIM_HOOKS_HOOK_H

#include "base/error.h"
#include "record/op.h"

struct sim;

/* Each with the members of its call. */
enum hook_kind {
    HOOK_START,
    HOOK_IDLE,  /* actor */
    HOOK_HEAR,  /* actor, name (the sound), other (its source, if an entity), at */
    HOOK_SEE,   /* actor, other */
    HOOK_LOSE,  /* actor, other */
    HOOK_ENTER, /* actor, name (the zone) */
    HOOK_LEAVE, /* actor, name (the zone) */
    HOOK_CROSS, /* actor, name (the variable), level, rising */
    HOOK_DONE,  /* actor (if it has one), name, interaction, roles, role_names, outcome */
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
    /* If it has a mask: whatever the hook starts waits on this channel, and names this cause. */
    struct channel gate;
    int64_t cause;
};

/* All zeroes is no hooks. A call that fails ends the session. */
struct hooks {
    uint32_t wanted; /* bit n for kind n */
    enum status (*call)(void *context, struct sim *sim, const struct hook_call *call,
                        struct error *error);
    void *context;
};

/* "on_start", "on_idle", ... */
extern const char *const hook_names[HOOK_KIND_COUNT];

/* For sparing the work of finding out what nobody would be told. */
bool hook_is_wanted(const struct sim *sim, enum hook_kind kind);
/* Copies the call. It does nothing unless the hook is wanted. */
void hook_raise(struct sim *sim, const struct hook_call *call);
/* Runs it here and now, for a caller that needs to know what it did. */
void hook_run(struct sim *sim, const struct hook_call *call);
/* Runs the earliest hook that has been raised; false if there is none. */
bool hook_run_next(struct sim *sim);

#endif
