/* The descriptors of operations and their parts. */
#include "record/op.h"

#include <inttypes.h>

static const struct member direction_members[] = {
    {0, "action", &type_text, offsetof(struct direction, words[VOICE_ACTION])},
    {1, "emotion", &type_text, offsetof(struct direction, words[VOICE_EMOTION])},
    {2, "engaged", &type_text, offsetof(struct direction, words[VOICE_ENGAGED])},
    {3, "min", &type_maybe_milli, offsetof(struct direction, min)},
    {4, "max", &type_maybe_milli, offsetof(struct direction, max)},
    {5, "unclamps", &type_bool, offsetof(struct direction, unclamps)},
    {6, "over_ms", &type_time, offsetof(struct direction, over_us)},
};
const struct type type_direction = STRUCT_TYPE(direction, direction_members);

static const char *const falloff_names[] = {
    [FALLOFF_LINEAR] = "linear",
    [FALLOFF_LOG] = "log",
    [FALLOFF_REVERSE_LOG] = "reverse_log",
    [FALLOFF_INVERSE] = "inverse",
};
const struct type type_falloff = ENUM_TYPE("falloff", falloff_names);

const unsigned op_flags[OP_KIND_COUNT] = {
#define OP(number, NAME, name, flags, parts) [number] = (flags),
#include "record/expand.inl"
};

static const char *const op_kind_names[] = {
#define OP(number, NAME, name, flags, parts) [number] = (name),
#include "record/expand.inl"
};
const struct type type_op_kind = ENUM_TYPE("op_kind", op_kind_names);

const struct type type_ops = LIST_TYPE("ops", &type_op);
static const struct member op_members[] = {
    {0, "op", &type_int, offsetof(struct op, id)},
    {1, "kind", &type_op_kind, offsetof(struct op, kind)},
    {2, "sim_ms", &type_time, offsetof(struct op, stamp_us)},
    {3, "actor", &type_text, offsetof(struct op, actor)},
    {4, "interaction", &type_int, offsetof(struct op, interaction)},
    {5, "cause", &type_int, offsetof(struct op, cause)},
    {6, "channels", &type_channels, offsetof(struct op, channels)},
    {7, "early", &type_bool, offsetof(struct op, early)},
#define OP_MEMBER(key, member, json, type) {key, json, &(type), offsetof(struct op, member)},
#include "record/expand.inl"
};
const struct type type_op = STRUCT_TYPE(op, op_members);

void op_visit_entities(const struct op *op,
                       void (*visit)(void *context, const char *entity, bool performs),
                       void *context) {
    if (op->actor)
        visit(context, op->actor, !op_has(op, OP_IS_PERCEPTION));
    for (size_t i = 0; i < op->controllers.count; i++)
        if (op->controllers.items[i].actor)
            visit(context, op->controllers.items[i].actor, true);
    for (size_t i = 0; i < op->channels.count; i++)
        if (op->channels.items[i].entity)
            visit(context, op->channels.items[i].entity, false);
    if (op->parent)
        visit(context, op->parent, false);
    if (op->source)
        visit(context, op->source, false);
}

void channel_put_object(struct bytes *out, const struct channel *channel) {
    if (channel->entity)
        bytes_append_text(out, channel->entity);
    else
        bytes_printf(out, "#%" PRId64 ".%" PRId64, channel->op, channel->slot);
}

void channels_put_text(struct bytes *out, struct channels channels) {
    for (size_t i = 0; i < channels.count; i++) {
        bytes_append_text(out, i ? " " : "");
        channel_put_object(out, &channels.items[i]);
        if (channels.items[i].mask != MASK_WHOLE)
            bytes_printf(out, "/0x%" PRIx64, (uint64_t)channels.items[i].mask);
    }
}
