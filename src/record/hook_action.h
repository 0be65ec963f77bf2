/* What a hook written in C did. A recording holds no host's code, so it holds this instead. */
#ifndef TROUPE_RECORD_HOOK_ACTION_H
#define TROUPE_RECORD_HOOK_ACTION_H

#include "record/type.h"

/* Whatever leaves a trace in the simulation. Recordings hold the numbers. */
enum deed_kind {
    DEED_NONE,
    DEED_COMMAND, /* command */
    DEED_SET,     /* entity, name, value */
    DEED_TIMER,   /* entity, name, delay_us */
    DEED_PATH,    /* from, to, to_entity */
    DEED_DRAW,    /* it took a random stream, which the next hook therefore does not get */
};

struct deed {
    int64_t kind;        /* enum deed_kind */
    const char *command; /* JSON */
    const char *entity, *name;
    struct value value;
    struct maybe_int delay_us;
    struct point from, to;
    bool to_entity;
};

/* One call that did anything, or failed. Like an input it is not hashed; what it leads to is. */
struct hook_deeds {
    int64_t call;     /* how many calls to the host came before it in the tick */
    const char *hook; /* "on_idle" */
    const char *actor;
    LIST_OF(struct deed) deeds;
    const char *error; /* that it then returned, which ended the session */
};

extern const struct type type_hook_deeds;

#endif
