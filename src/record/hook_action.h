/* What a hook written in C did. A recording holds no host's code, so it holds this instead. */
#ifndef TROUPE_RECORD_HOOK_ACTION_H
#define TROUPE_RECORD_HOOK_ACTION_H

#include "record/type.h"

/* Whatever leaves a trace in the simulation. Recordings hold the numbers. */
enum hook_action_kind {
    HOOK_ACTION_NONE,
    HOOK_ACTION_COMMAND, /* command */
    HOOK_ACTION_SET,     /* entity, name, value */
    HOOK_ACTION_TIMER,   /* entity, name, delay_us */
    HOOK_ACTION_PATH,    /* from, to, to_entity */
    HOOK_ACTION_DRAW,    /* it took a random stream, which the next hook therefore does not get */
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

/* One call that did anything, or failed. Like an input it is not hashed; what it leads to is. */
struct hook_actions {
    int64_t call;     /* how many calls to the host came before it in the tick */
    const char *hook; /* "on_idle" */
    const char *actor;
    LIST_OF(struct hook_action) deeds;
    const char *error; /* that it then returned, which ended the session */
};

extern const struct type type_hook_actions;

#endif
