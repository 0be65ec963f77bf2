/* Compiled steps, interactions and commands: what the compiler gives the simulation. All of it is
 * immutable.
 *
 * A program's steps are ordered by lanes. There is one lane for each role, entity or part that
 * takes part in some step, and steps that share a lane run in the order written. The compiler works
 * out all of that order, so the simulation only moves a cursor along each lane. */
#pragma once

#include "record/op.h"

struct condition;

/* Both count from 1. Line numbers run on through a scenario's files; see record/lines.h. */
struct position {
    uint32_t line, column;
};

static inline bool position_is_after(struct position a, struct position b) {
    return a.line != b.line ? a.line > b.line : a.column > b.column;
}

/* What a step names. */
struct ref {
    enum ref_kind {
        REF_NONE,
        REF_ROLE,
        REF_ENTITY,
        REF_POINT,
        REF_RANDOM,
        REF_GROUP,
        REF_VAR,
        REF_PICK /* only in a condition: the bearer of a tag that a CONDITION_SOME has picked */
    } kind;
    size_t role;        /* REF_ROLE: an index into the program's roles */
    const char *entity; /* REF_ENTITY */
    const char
        *part; /* of a role or entity; a role's is checked when the interaction is requested */
    struct point at;             /* REF_POINT */
    const struct roster *roster; /* REF_GROUP, which only a call has; see groups.h */
    /* REF_VAR: the entity that a variable holds when the step starts. It has no lane. */
    const struct ref *owner;
    const char *var;
};

struct refs {
    const struct ref *items;
    size_t count;
};

/* One member of a group role, counted from 0. `group` is NULL for none, and is compared by address.
 */
struct group_member {
    const char *group;
    size_t index;
};

struct indexes {
    const size_t *items;
    size_t count;
};

/* {do: NAME, with: ...}: a ref for each role that the program declares. */
struct call {
    const struct program *program;
    struct refs with;
};

/* A list of steps. `span` is their number with the loops unrolled. */
struct block {
    const struct step *steps;
    size_t count;
    int64_t span;
};

/* One role of a `play`. Its controllers are [first, first + count) of the step's. */
struct track {
    size_t lane;
    size_t first, count;
    int64_t release_us; /* when its last unskippable clip frees the role; 0 if there is none */
    struct ref ik;
};

/* The steps to run at the step's event of the same index. It is empty for an event that the
 * renderer plays by itself. */
struct handler {
    int64_t expected_us; /* from the start of the step */
    struct block steps;  /* no loops; each takes no time, and has no lanes */
    uint32_t site;
};

/* The sites that a step counts; see sites.h. A loop counts each when a lap begins. */
struct step_sites {
    uint32_t own;         /* when it starts; for a loop, at its first lap */
    uint32_t held, unmet; /* when its condition is true, and false */
    uint32_t again, end;  /* at a loop's later laps, and at its last */
};

enum step_kind {
#define STEP(NAME, ...) STEP_##NAME,
#include "record/expand.inl"
    /* The steps that hold other steps: */
    STEP_REPEAT, /* times, body, aside */
    STEP_UNTIL,  /* exists only while compiling: it becomes loops and tests */
    /* In a handler it has `body` and `otherwise`. Elsewhere it is a test that has every lane of the
     * steps that it guards. If its condition is false, it jumps by `skips` and `leaves_loop`. */
    STEP_IF,
    STEP_KIND_COUNT,
};

struct step {
    enum step_kind kind;
    int64_t line;     /* in the scenario; 0 if it came from elsewhere */
    int64_t number;   /* from 1, in the order written in its program */
    int64_t position; /* how many unrolled steps come before it in its block */
    struct position written;
    struct group_member member; /* if the step was written once for a whole group; see groups.h */

    /* The lanes that the step waits for: ascending, without repeats, and empty only in a handler.
     * - Every step has the lanes of its subject, `from` and `after`.
     * - An instant step also has those of the step that it follows.
     * - A loop has those of its whole body.
     * - A step with `now`, or with no other lane, has a REF_NONE lane.
     * A loop's first lap is compiled separately if it follows a different step than later laps. */
    struct indexes lanes;
    /* Those that it has as its subject, `from` or `after`. Only these take a late role. */
    struct indexes named;
    const struct lane_uses *block_uses; /* on the first step of a long block; see lane_index.h */
    size_t subject_lane;                /* of a route, wait or move */
    /* Its lanes that it does not wait on, because they pass to a newly spawned copy; see respawn.h.
     */
    struct indexes renews;
    bool after_copy; /* a spawn's `after` names its own role, so it waits for the previous copy */

    /* What the step's compile function read. Only members that several files use are here; a kind
     * keeps the rest in a struct of its own, from reader_keep, to which `own` points. */
    const void *own;
    struct ref subject, to, face; /* the subject is who acts, or the step's `from` */
    struct maybe_int facing;      /* `face` as a number */
    /* A route's `speed` is 0 for the walker's own. */
    int64_t speed, near_mm, within_mm, arc_mm, radius_mm, for_us;
    const struct door_def *door;
    struct maybe_int open, locked;
    const char *text;          /* a socket, vfx, ui text or spawned name */
    const struct sound *sound; /* in a `tune`, NULL for all */
    const struct kind *like;   /* what a spawn copies */
    const struct tag *tag;     /* what a claim chooses from, instead of `to`; see tags.h */
    const struct direction *direction;
    bool any;     /* a claim takes the nearest part or copy that is free */
    bool queues;  /* a claim waits its turn; see claim_queue.h in this folder */
    bool gathers; /* a wait until all are on their marks; it has every lane of `steps` */
    struct vars vars, add;
    bool sets_does; /* a `set` changes `does` to `call`, which has no program for `none` */
    struct call call;

    LIST_OF(struct track) tracks;
    /* Complete except for actor, part, mask, ik, ik_at and moves. */
    LIST_OF(struct controller) controllers;
    const struct clip *const *clips; /* one for each controller */
    /* By expected time, then controller, then as written. Those with a handler have slots 1, 2, ...
     */
    LIST_OF(struct event) events;
    const struct handler *handlers;
    struct refs also_blocks;

    int64_t times;
    struct block body, otherwise;
    const struct condition *until; /* only while compiling */

    const struct condition *condition; /* the step is skipped if this is false; may be NULL */
    int64_t skips;    /* how many more unrolled steps are then skipped; negative jumps back */
    bool leaves_loop; /* the rest of its loop is skipped first, and then `skips` steps */
    bool guarded;     /* a test may skip this block */
    bool aside;       /* this block is entered only by a jump past its first step */
    struct step_sites sites;
};

/* Returns whether the step takes time. A loop always does. */
bool step_takes_time(const struct step *step);

/* An interaction, or a bare step: one given as a command. */
struct program {
    const char *name; /* a bare step's is its key, such as "route" */
    bool has_if;      /* it is a bare step with an `if`, which is tested at position 1 */
    /* The declared roles, then one for each thing that it spawns or claims. After a spawn, its `as`
     * and its name both refer to that role, and a step whose handler spawns has that role's lane.
     */
    const char *const *roles;
    size_t declared_roles, role_count;
    struct refs lanes; /* REF_ROLE, REF_ENTITY or REF_NONE, in the order first written */
    const struct indexes *role_lanes; /* for each role, its REF_ROLE lanes */
    struct block steps, on_cancel;
    int64_t priority;
    enum if_busy { IF_BUSY_QUEUE, IF_BUSY_DROP, IF_BUSY_INTERLEAVE } if_busy;
    size_t marks; /* `steps` begins with a route to each, whose number is 0 */
    /* A REF_NONE lane that every claim has. No step starts before a claim that is above it. */
    struct maybe_int claims_lane;
    const struct lateness *lateness; /* NULL unless it has `late` or a queued claim; see late.h */
    const struct respawns *respawns; /* the roles that its loops spawn; NULL if there are none */
    /* Hashes of what was written, as in hash_tree. The first covers `roles`, `marks` and `steps`.
     * Both are 0 for a bare step. */
    uint64_t steps_hash, on_cancel_hash;
    const struct grouping *grouping; /* NULL unless it has `groups`; see groups.h */
    struct refs
        held; /* the declared roles, or a bare step's entities, that its `set` steps store */
    uint32_t site, on_cancel_site; /* see sites.h */
    struct role_use *uses;         /* for the compiler: what each declared role may be bound to */
};

enum command_kind {
    COMMAND_STEP,
    COMMAND_DO,
    COMMAND_CANCEL,
    COMMAND_DUMP,
    COMMAND_STEER,
    COMMAND_RESYNC
};

struct command {
    enum command_kind kind;
    const char *name; /* its key: "do", "route", "cancel", ... */
    /* Canonical JSON without `at`: it does not depend on number spelling or key order. Compiling it
     * gives the same command. */
    const char *json;
    int64_t at_us;
    int64_t line;            /* in the scenario; 0 if it came from elsewhere */
    const char *inputs_file; /* NULL if it came from elsewhere */
    struct position written;
    struct call call;   /* COMMAND_DO; for COMMAND_STEP, a program with no declared roles */
    const char *entity; /* COMMAND_CANCEL, COMMAND_STEER, COMMAND_RESYNC */
    const char *text;   /* the `only` of a cancel, or the reason for a dump */
    const struct condition *condition; /* not for a step, which has its own */
    struct point velocity;             /* COMMAND_STEER, in millimetres a second */
    struct {
        const char *const *items;
        size_t count;
    } numbers;               /* for a client's command: the variables that it may set to numbers */
    bool hold;               /* {"resync": ENTITY, "hold": BOOL}, which only the renderer sends */
    struct step_sites sites; /* not for a step, which has its own */
};

/* Sorted by `at`, then in the order written. */
struct commands {
    const struct command *items;
    size_t count;
};
