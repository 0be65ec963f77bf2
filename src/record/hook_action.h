/* What a host's C hook did. A recording cannot hold the host's code, so it holds these actions, and
 * a replay plays them back. */
#ifndef TROUPE_RECORD_HOOK_ACTION_H
#define TROUPE_RECORD_HOOK_ACTION_H

#include "record/type.h"

/* Everything that a hook can do that affects the simulation. Recordings store the numbers. */
enum hook_action_kind {
    HOOK_ACTION_NONE,
    HOOK_ACTION_COMMAND, /* command */
    HOOK_ACTION_SET,     /* entity, name, value */
    HOOK_ACTION_TIMER,   /* entity, name, delay_us */
    HOOK_ACTION_PATH,    /* from, to, to_entity */
    HOOK_ACTION_DRAW,    /* it used up a random stream, so the next hook gets another */
};

struct hook_action {
    int64_t kind;        /* enum hook_action_kind */
    const char *command; /* JSON */
    const char *entity, *name;
    struct value value;
    struct maybe_int delay_us;
    struct point from, to;
    bool to_entity;
};

/* One call of a hook that did something, or failed. Like an input, only its results are hashed. */
struct hook_actions {
    int64_t call;     /* how many calls to the host came before it in the tick */
    const char *hook; /* "on_idle" */
    const char *actor;
    LIST_OF(struct hook_action) deeds;
    const char *error; /* the hook's error message, if it failed the session */
};

extern const struct type type_hook_actions;

#endif
