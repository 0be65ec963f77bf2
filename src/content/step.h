/* Steps, interactions and commands, compiled. All of it is immutable.
 *
 * A program's steps are ordered by its lanes: one for each distinct role, entity or part that is a
 * role of some step. Everything about that order that the text decides is worked out here, so the
 * simulation only moves a cursor along each lane. */
#ifndef TROUPE_CONTENT_STEP_H
#define TROUPE_CONTENT_STEP_H

#include "record/op.h"

struct condition;

/* From 1. A scenario's lines are numbered on through its files; see record/lines.h. */
struct position {
    uint32_t line, column;
};

/* What a step names. */
struct ref {
    enum ref_kind { REF_NONE, REF_ROLE, REF_ENTITY, REF_POINT, REF_RANDOM } kind;
    size_t role;        /* REF_ROLE: an index into the program's roles */
    const char *entity; /* REF_ENTITY */
    const char *part;   /* of either; a role's is looked up when the interaction is asked for */
    struct point at;    /* REF_POINT */
};

struct refs {
    const struct ref *items;
    size_t count;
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

/* Steps in order. `span` is how many there are with the loops unrolled. */
struct block {
    const struct step *steps;
    size_t count;
    int64_t span;
};

/* One role of a `play`. Its controllers are [first, first + count) of the step's. */
struct track {
    size_t lane;
    size_t first, count;
    int64_t release_us; /* when its last clip that is not skippable lets it go; 0 if it has none */
    struct ref ik;
};

/* Belongs to the step's event of the same index. An event that the renderer plays has no steps. */
struct handler {
    int64_t expected_us; /* from the start of the step */
    struct block steps;  /* no loops; each takes no time, and has no lanes */
};

enum step_kind {
    STEP_ROUTE,  /* subject, to, speed (0 for the walker's own), near_mm, within_mm, face */
    STEP_PLAY,   /* tracks, controllers, clips, events, handlers, also_blocks */
    STEP_WAIT,   /* subject, for_us */
    STEP_MOVE,   /* subject, to, for_us, arc_mm, events, handlers */
    STEP_SOUND,  /* sound, subject (its `from`, which may be a point) */
    STEP_PLACE,  /* subject, to, face */
    STEP_TURN,   /* subject, face (its `to`) */
    STEP_PARENT, /* subject, to (REF_NONE for `none`), text (the socket) */
    STEP_VFX,    /* text, subject (optional) */
    STEP_UI,     /* text, subject (optional) */
    STEP_VOICE,  /* subject, direction */
    STEP_SPAWN,  /* text (the name), like, to (optional), face, subject (the role that it binds) */
    STEP_REMOVE, /* subject */
    STEP_SET,    /* subject, vars, add, sets_does and call (no program for `none`) */
    STEP_DOOR,   /* door, open, locked, subject (REF_ENTITY, with the door's name) */
    STEP_DEMOLISH, /* to, radius_mm */
    STEP_TUNE,     /* tuning, sound (NULL for all), subject (optional) */
    STEP_CLAIM,    /* to, or like for its copies; any; subject (the role that it binds, if any) */
    STEP_RELEASE,  /* to */
    STEP_DO,       /* call */
    STEP_REPEAT,   /* times, body, aside */
    STEP_UNTIL,    /* only as written: it is compiled to loops and tests */
    /* In a handler: body, otherwise. Elsewhere it is a test, which has every lane of the steps that
     * it guards and does nothing unless it is skipped: skips, leaves_loop. */
    STEP_IF,
    STEP_KIND_COUNT,
};

struct step {
    enum step_kind kind;
    int64_t line;     /* in the scenario; 0 if it came from elsewhere */
    int64_t number;   /* from 1, in the order written in its program */
    int64_t position; /* how many unrolled steps come before it in its block */
    struct position written;

    /* Ascending, without repeats; empty only in a handler. They are those of its subject, `from`
     * and `after`; for a step that takes no time, also those of the step that it follows; for a
     * loop, those of its whole body. A step that would have none, and one with `now`, has a lane
     * that is REF_NONE. The first lap of a loop is compiled apart where it follows something else
     * than the later laps do, so that this holds for every lap. */
    struct indexes lanes;
    size_t subject_lane; /* of a route, wait or move */
    /* Those of its lanes on which it does not wait, since they pass to a new copy; see respawn.h.
     */
    struct indexes renews;
    bool after_copy; /* a spawn's `after` names its own role, so it waits for the last copy */

    struct ref subject, to, face;
    struct maybe_int facing; /* `face` as a number */
    int64_t speed, near_mm, within_mm, arc_mm, radius_mm, for_us;
    const struct door_def *door;
    struct maybe_int open, locked;
    const char *text;
    const struct sound *sound;
    struct tuning tuning;
    const struct kind *like;
    const struct direction *direction;
    bool any;     /* a claim takes the nearest part or copy that is free */
    bool gathers; /* a wait that ends the marks, and has every lane of `steps` */
    struct vars vars, add;
    bool sets_does;
    struct call call;

    LIST_OF(struct track) tracks;
    /* Complete but for actor, part, mask, ik, ik_at and moves. */
    LIST_OF(struct controller) controllers;
    const struct clip *const *clips; /* one for each controller */
    /* By expected time, then controller, then as written. Those with a handler have slots 1, 2, ...
     */
    LIST_OF(struct event) events;
    const struct handler *handlers;
    struct refs also_blocks;

    int64_t times;
    struct block body, otherwise;
    const struct condition *until; /* only as written */

    const struct condition *condition; /* it is skipped unless this holds; NULL if it never is */
    int64_t skips;    /* and so are this many unrolled steps after it; below 0, it goes back */
    bool leaves_loop; /* or else all that is left of its loop, and `skips` steps after that */
    bool guarded;     /* a test may skip this block */
    bool aside;       /* only a skip leads into this block, past its first step */
};

/* A loop counts as taking time. */
bool step_takes_time(const struct step *step);

/* An interaction, or a bare step. */
struct program {
    const char *name; /* a bare step's is its key, such as "route" */
    /* The declared roles, then one for each thing that it spawns or claims. After a spawn, its `as`
     * and its name both refer to that role, and a step whose handler spawns has that role's lane.
     */
    const char *const *roles;
    size_t declared_roles, role_count;
    struct refs lanes; /* REF_ROLE, REF_ENTITY or REF_NONE, in the order first written */
    struct block steps, on_cancel;
    int64_t priority;
    enum if_busy { IF_BUSY_QUEUE, IF_BUSY_DROP, IF_BUSY_INTERLEAVE } if_busy;
    size_t marks; /* `steps` begins with a route to each, whose number is 0 */
    /* A REF_NONE lane that every claim has. No step starts before a claim that is above it. */
    struct maybe_int claims_lane;
    const struct respawns *respawns; /* the roles that its loops spawn; NULL if there are none */
    struct role_use *uses;           /* the compiler's: what each declared role may be bound to */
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
    /* Without `at`, and canonical: how a number is spelled or the keys of a step are ordered does
     * not show. Compiling it gives the same command. */
    const char *json;
    int64_t at_us;
    int64_t line;            /* in the scenario; 0 if it came from elsewhere */
    const char *inputs_file; /* NULL if it came from elsewhere */
    struct position written;
    struct call call;   /* COMMAND_DO; for COMMAND_STEP, a program with no declared roles */
    const char *entity; /* COMMAND_CANCEL, COMMAND_STEER, COMMAND_RESYNC */
    const char *text;   /* the `only` of a cancel, or the reason for a dump */
    const struct condition *condition; /* of any but a step, which has its own */
    struct point velocity;             /* COMMAND_STEER, in millimetres a second */
    struct {
        const char *const *items;
        size_t count;
    } numbers; /* of a client's: the variables that it may make numbers */
    bool hold; /* {"resync": ENTITY, "hold": BOOL}, which only the renderer sends */
};

/* By `at`, then as written. */
struct commands {
    const struct command *items;
    size_t count;
};

#endif
