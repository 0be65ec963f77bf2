/* Operations: the instructions that the simulation sends to the renderer. kinds.inl lists the kinds
 * and their members.
 *
 * Each operation is self-contained: it names entities by text and gives absolute values. A member
 * that its kind does not use stays zero. */
#ifndef TROUPE_RECORD_OP_H
#define TROUPE_RECORD_OP_H

#include "base/spread.h"
#include "base/text.h"
#include "record/trend.h"

#define MASK_WHOLE INT64_C(0xffffffff)

/* A timeline on which operations queue in the renderer. It belongs to an entity; or, if `entity` is
 * NULL, it is temporary channel number `slot` of operation `op`. */
struct channel {
    const char *entity;
    int64_t op, slot;
    int64_t mask;     /* a bit for each part of the entity */
    bool blocks_only; /* from `also_blocks`: the simulation did not wait for this channel */
};

struct channels {
    const struct channel *items;
    size_t count;
};

/* One clip of an ARB (animation request block). The controllers of one role form a track. They are
 * consecutive, with the skippable ones last. */
struct controller {
    int64_t track;
    const char *actor, *part;
    int64_t mask;
    const char *clip;
    int64_t start_us; /* when the simulation expects it to start, from the operation's stamp */
    int64_t length_us, blend_out_us;
    int64_t for_us; /* if not 0, how long it holds its role, instead of length - blend */
    int64_t sync;   /* its sync group, from 1 */
    bool interruptible, loop, skippable;
    int64_t max_rate; /* 0 if it may not play faster */
    struct ints branches_us;
    const char *ik; /* the entity or part that it reaches for; NULL for a plain point */
    struct maybe_point ik_at;
    struct points moves; /* root motion: no points, or the start and the end */
};

/* A moment in a controller's clip, or in a move. An event with a handler has the channel (op,
 * slot). An event without one names a sound or effect that the renderer plays by itself. */
struct event {
    int64_t controller;
    const char *name;
    int64_t at_us;
    int64_t slot;
    const char *sound, *vfx;
    const char *matrix; /* its key in the sound matrix of the actor's character */
    bool foley;         /* if the actor has a character, character audio chooses the sound */
};

/* Where a `stop` ends one track: the controllers after this one are dropped. */
struct ending {
    int64_t controller;
    bool dropped;                /* this controller is dropped too */
    struct maybe_int clip_us;    /* where the clip is cut; unset if it finishes */
    struct maybe_point moves_to; /* where root motion leaves the actor, if it is cut short */
};

/* As a word of a direction, cancels the previous direction for that aspect. */
#define DIRECTION_CLEAR "none"
/* The value of `engaged` that means neither "passive" nor "active". */
#define DIRECTION_DISENGAGED "no"

/* What a direction can set. The first three are words; the clamp is a range of intensity. */
enum voice_aspect { VOICE_ACTION, VOICE_EMOTION, VOICE_ENGAGED, VOICE_CLAMP, VOICE_ASPECTS };

/* What a step, a rule or a zone tells a voice. An aspect that is not set keeps its value. */
struct direction {
    const char *words[VOICE_CLAMP];
    struct maybe_int min, max; /* of intensity, in thousandths; both or neither */
    bool unclamps;
    int64_t over_us;
};

static inline bool direction_clears(const struct direction *direction, enum voice_aspect aspect) {
    return aspect == VOICE_CLAMP ? direction->unclamps
                                 : text_equal(direction->words[aspect], DIRECTION_CLEAR);
}

static inline bool direction_has(const struct direction *direction, enum voice_aspect aspect) {
    return aspect == VOICE_CLAMP ? direction->unclamps || direction->min.set
                                 : direction->words[aspect] != NULL;
}

/* A change to how ambient sounds play. A setting that is not set keeps its value. */
struct tuning {
    struct maybe_int on, min_mm, max_mm, volume;
    int64_t falloff; /* enum falloff */
    bool bed;        /* it applies only to the bed, the background loop */
};

/* Who or what plays one role of an interaction. */
struct binding {
    const char *entity, *part;
    struct maybe_point at; /* a point instead of an entity */
};

struct bindings {
    const struct binding *items;
    size_t count;
};

/* An interaction to be started, with its roles in the order that it declares them. */
struct request {
    const char *name;
    struct bindings roles;
};

MANIFEST_TYPE(type_channel, struct channel);
MANIFEST_TYPE(type_controllers, LIST_OF(struct controller));
MANIFEST_TYPE(type_events, LIST_OF(struct event));
MANIFEST_TYPE(type_endings, LIST_OF(struct ending));
MANIFEST_TYPE(type_direction, struct direction);
MANIFEST_TYPE(type_tuning, struct tuning);
MANIFEST_TYPE(type_bindings, struct bindings);
MANIFEST_TYPE(type_request, struct request);
MANIFEST_TYPE(type_op, struct op);
MANIFEST_TYPE(type_ops, LIST_OF(struct op));
extern const struct type type_channels, type_falloff, type_op_kind;

enum op_kind {
    OP_NONE,
#define OP(number, NAME, ...) OP_##NAME = (number),
#include "record/expand.inl"
    OP_KIND_COUNT,
};

enum op_flag {
    OP_NEEDS_ACTOR = 1 << 0,     /* without an actor, the renderer refuses it as damaged */
    OP_SETS_STATE = 1 << 1,      /* its result lasts, so order matters; see sim/steps/effect.h */
    OP_IS_MOTION = 1 << 2,       /* the actor's current clip or walk must give way to it */
    OP_MOVES_AT_ONCE = 1 << 3,   /* it puts, adds or removes its actor, so sightings wait for it */
    OP_CHANGES_SCENERY = 1 << 4, /* it opens or blocks lines of sight, so sightings wait for it */
    OP_IS_PERCEPTION = 1 << 5,   /* its actor notices something, and does not perform anything */
    OP_COMES_FROM_PART = 1 << 6, /* its cue's `at` is the position of the part in `mask` */
    OP_CAN_BE_ON_WAY = 1 << 7,   /* see op_is_on_way */
};

struct op {
    int64_t id;       /* from 1, in the order emitted */
    int64_t kind;     /* enum op_kind */
    int64_t stamp_us; /* when it happens in the simulation */
    const char *actor;
    int64_t interaction, cause;
    struct channels channels;
    bool early; /* a handler emitted it ahead of time; it queues right behind the previous one */
#define OP_MEMBER(key, member, json, type) c_##type member;
#include "record/expand.inl"
    int64_t line; /* of its step in the scenario; 0 if the step came from elsewhere */
};

/* Members with this key or a higher one are the payload, which depends on the kind. */
enum { OP_FIRST_PAYLOAD_KEY = 8 };

extern const unsigned op_flags[OP_KIND_COUNT];

static inline const char *op_kind_name(int64_t kind) {
    return type_op_kind.names[kind];
}

static inline bool op_has(const struct op *op, enum op_flag flag) {
    return op_flags[op->kind] & flag;
}

/* Returns whether the operation (a footstep or a zone crossing) happens `duration_us` into the
 * operation `target`. It waits for the renderer to get there, so a route need not list it as an
 * event in advance. */
static inline bool op_is_on_way(const struct op *op) {
    return op->target && op_has(op, OP_CAN_BE_ON_WAY);
}

/* Returns how long the simulation expects the clip to hold its role. */
static inline int64_t controller_span_us(const struct controller *controller) {
    return controller->for_us ? controller->for_us
                              : controller->length_us - controller->blend_out_us;
}

/* Calls `visit` for each entity that the operation involves, perhaps more than once. `performs` is
 * true if the entity does the operation, and false if it is only waited for or named. */
void op_visit_entities(const struct op *op,
                       void (*visit)(void *context, const char *entity, bool performs),
                       void *context);

/* Appends the channel's name: its entity, or "#OP.SLOT". */
void channel_put_object(struct bytes *out, const struct channel *channel);
/* Appends text such as "ann sofa/0x2 #7.1". A mask is shown unless it is the whole entity. */
void channels_put_text(struct bytes *out, struct channels channels);

#endif
