/* When an interaction takes each of its roles. compile/late.c builds this table, and
 * sim/schedule/late.c runs by it. step.h explains lanes. */
#pragma once

#include "content/step.h"

struct node;
struct scope;

struct lane_timing {
    bool late; /* `late` names its role: it is taken when its first step is otherwise ready */
    /* Or else the position of the last queued claim above its first step, or 0. It is taken once
     * that claim has been made. */
    int64_t claim;
};

/* A name in `late` that can make no difference, for `troupe check`. */
struct idle_late {
    const char *name;
    struct position written;
    enum { LATE_IN_NO_STEP, LATE_HAS_MARK, LATE_READY_AT_ONCE } why;
};

/* Only a program with `late` or a queued claim has one. Only such a program can wait for an
 * interaction that was requested after it. */
struct lateness {
    struct {
        const char *const *items;
        size_t count;
    } names;                         /* as written */
    const struct lane_timing *lanes; /* by lane */
    LIST_OF(struct idle_late) idle;
};

/* Returns whether the lane is taken later than when its interaction is requested. */
static inline bool late_lane_is_deferred(const struct program *program, size_t lane) {
    const struct lateness *lateness = program->lateness;
    return lateness && (lateness->lanes[lane].late || lateness->lanes[lane].claim);
}

/* ---- For the compiler. `late` is the value of that key, or NULL. */

/* Call before compiling the program's steps. */
void late_declare(struct scope *scope, struct node *late);
/* Returns whether `late` names the ref's role or entity. */
bool late_has_lane(const struct scope *scope, struct ref ref);
/* Call when the program's steps and lanes are complete. */
void late_finish(struct scope *scope, struct position at, struct node *late);
