/* Operations: what the simulation tells the renderer to do. Each stands alone, with names as text
 * and state as absolute values. A member that a kind does not use stays at its default. */
#ifndef TROUPE_RECORD_OP_H
#define TROUPE_RECORD_OP_H

#include "record/direction.h"
#include "record/tuning.h"

#define MASK_WHOLE INT64_C(0xffffffff)

/* An entity's timeline, or (with no entity) the `slot`th fresh one that operation `op` made. */
struct channel {
    const char *entity;
    int64_t op, slot;
    int64_t mask;
    bool blocks_only; /* from `also_blocks`: the simulation did not wait for it */
};

struct channels {
    const struct channel *items;
    size_t count;
};

/* One clip of an ARB. The records of a track (one role) are consecutive, its skippable ones last.
 */
struct controller {
    int64_t track;
    const char *actor, *part;
    int64_t mask;
    const char *clip;
    int64_t start_us; /* as the simulation expects, from the operation's stamp */
    int64_t length_us, blend_out_us;
    int64_t for_us; /* what the simulation allows instead of length less blend, if not 0 */
    int64_t sync;   /* its group, from 1 */
    bool interruptible, loop, skippable;
    int64_t max_rate; /* 0 if it may not play faster */
    struct ints branches_us;
    const char *ik; /* the entity or part reached for, if the target is not just a point */
    struct maybe_point ik_at;
    struct points moves; /* root motion: none, or from and to */
};

/* A moment of a controller's clip, or of a move. With a handler it has the channel (op, slot);
 * without, it names the sound or effect that the renderer plays by itself. */
struct event {
    int64_t controller;
    const char *name;
    int64_t at_us;
    int64_t slot;
    const char *sound, *vfx;
    const char *matrix; /* its key in the matrix of the actor's character */
    bool foley;         /* for an actor with a character, character audio decides what it plays */
};

/* How a number changes by itself; see trend.h. In a `set` step, what is unset is kept. */
struct trend {
    struct maybe_int rate; /* billionths a second */
    struct maybe_int min, max;
    struct ints levels; /* ascending */
    int64_t since_us;   /* when it had its value, if it has a rate; in an operation, the stamp */
    int64_t carry;      /* what the value leaves out, in 10^-15; less than a thousandth */
    bool drops_levels;  /* only in a `set` step */
};

struct var {
    const char *name;
    struct value value;
    struct trend trend;
};

struct vars {
    const struct var *items;
    size_t count;
};

/* Where a `stop` ends one track: the controllers after this one are dropped. */
struct ending {
    int64_t controller;
    bool dropped;                /* this one too */
    struct maybe_int clip_us;    /* unset if the clip finishes */
    struct maybe_point moves_to; /* where root motion leaves the actor, if it is cut short */
};

enum op_kind {
    OP_NONE,
    OP_ROUTE,  /* points, speed, facing (on arrival), events (one named for each door) */
    OP_ARB,    /* controllers, events */
    OP_MOVE,   /* points (two), duration_us, arc_mm, events */
    OP_PLACE,  /* at, facing: either or both */
    OP_PARENT, /* parent, socket; or with no parent, at and facing */
    OP_SOUND, /* sound; the actor is its source; a footstep has radius_mm, and its foot as socket */
    OP_HEAR,  /* sound, source; the actor is the listener */
    OP_VFX,   /* vfx */
    OP_UI,    /* ui */
    OP_VARS,  /* vars */
    OP_SPAWN, /* like, at, facing, vars */
    OP_REMOVE,
    OP_STOP, /* target; duration_us, distance_mm, at and facing, or endings; withdrawn, restores */
    OP_DOOR, /* open, locked: either or both; the actor is the door, and `source` a walker who opens
                it */
    OP_DEMOLISH, /* at, radius_mm */
    OP_ENTER,    /* zone */
    OP_LEAVE,    /* zone */
    OP_BEGIN,    /* nothing: a cutscene's steps wait behind it until all are on their marks */
    /* The actor is the watcher, and `source` the one seen. The points are the line of sight. */
    OP_SEE,   /* points, distance_mm, facing (how far round from the watcher's own) */
    OP_LOSE,  /* target (the `see`); points, if something has blocked them */
    OP_VOICE, /* direction */
    OP_TUNE,  /* tuning; sound, or none for all; the actor, if it has one, is the one source */
    OP_KIND_COUNT,
};

struct op {
    int64_t id;   /* from 1, in the order emitted */
    int64_t kind; /* enum op_kind */
    int64_t stamp_us;
    const char *actor;
    int64_t interaction, cause;
    struct channels channels;
    bool early; /* a handler's: it enters the queue right behind the operation before it */

    /* Of the actor's part that a motion occupies, if not the whole. For a sound or an effect, of
     * the part that it leaves from, if that has a place of its own. */
    int64_t mask;
    struct points points;
    int64_t speed, duration_us, arc_mm;
    struct maybe_point at;
    struct maybe_int facing;
    LIST_OF(struct controller) controllers;
    LIST_OF(struct event) events;
    const char *parent, *socket, *sound, *source, *vfx, *ui, *like;
    struct vars vars;
    int64_t target, distance_mm;
    LIST_OF(struct ending) endings;
    struct ints withdrawn;
    /* For each withdrawn operation that sets state, one with its id that puts the state back. */
    LIST_OF(struct op) restores;
    struct maybe_int open, locked;
    int64_t radius_mm;
    const char *zone;
    struct direction direction;
    struct tuning tuning;

    int64_t line; /* of its step in the scenario; 0 if that came from elsewhere */
};

/* Members from this key up are the payload. */
enum { OP_FIRST_PAYLOAD_KEY = 8 };

/* An interaction to be started, and who plays its roles, in the order that it declares them. */
struct binding {
    const char *entity, *part;
    struct maybe_point at; /* instead of an entity */
};

struct bindings {
    const struct binding *items;
    size_t count;
};

struct request {
    const char *name;
    struct bindings roles;
};

extern const struct type type_channel, type_channels, type_vars, type_op_kind, type_op,
    type_bindings, type_request;

static inline const char *op_kind_name(int64_t kind) {
    return type_op_kind.names[kind];
}

static inline bool op_is_motion(const struct op *op) {
    return op->kind == OP_ROUTE || op->kind == OP_ARB || op->kind == OP_MOVE ||
           op->kind == OP_PLACE;
}

/* A footstep or a crossing that falls `duration_us` into the operation `target`, and waits for the
 * renderer to get there. So a route need not list them as events in advance. */
static inline bool op_is_on_way(const struct op *op) {
    return op->target && (op->kind == OP_SOUND || op->kind == OP_ENTER || op->kind == OP_LEAVE);
}

/* How long the simulation expects the clip to hold its role. */
static inline int64_t controller_span_us(const struct controller *controller) {
    return controller->for_us ? controller->for_us
                              : controller->length_us - controller->blend_out_us;
}

/* Calls `visit` for each entity that the operation touches, perhaps more than once. It `performs`
 * if the operation is something that it does, rather than waits for or names. */
void op_visit_entities(const struct op *op,
                       void (*visit)(void *context, const char *entity, bool performs),
                       void *context);

/* The channel's object: an entity's name, or "#OP.SLOT". */
void channel_put_object(struct bytes *out, const struct channel *channel);
/* As "ann sofa/0x2 #7.1": a mask shows unless it is the whole. */
void channels_put_text(struct bytes *out, struct channels channels);

#endif
