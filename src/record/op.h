/* Operations: the instructions that the simulation sends to the renderer. kinds.inl lists the kinds
 * and their members, and structs.inl the parts, such as channels and controllers.
 *
 * Each operation is self-contained: it names entities by text and gives absolute values. A member
 * that its kind does not use stays zero. */
#pragma once

#include "base/spread.h"
#include "base/text.h"
#include "record/trend.h"

#define MASK_WHOLE INT64_C(0xffffffff)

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

MANIFEST_TYPE(type_direction, struct direction);
MANIFEST_TYPE(type_op, struct op);
MANIFEST_TYPE(type_ops, LIST_OF(struct op));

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
