/* The descriptors of operations and their parts. */
#include "record/op.h"

#include <inttypes.h>

static const struct member channel_members[] = {
    {0, "entity", &type_text, offsetof(struct channel, entity)},
    {1, "op", &type_int, offsetof(struct channel, op)},
    {2, "slot", &type_int, offsetof(struct channel, slot)},
    {3, "mask", &type_int, offsetof(struct channel, mask)},
    {4, "blocks_only", &type_bool, offsetof(struct channel, blocks_only)},
};
const struct type type_channel = STRUCT_TYPE(channel, channel_members);
const struct type type_channels = LIST_TYPE("channels", &type_channel);

static const struct member controller_members[] = {
    {0, "track", &type_int, offsetof(struct controller, track)},
    {1, "actor", &type_text, offsetof(struct controller, actor)},
    {2, "part", &type_text, offsetof(struct controller, part)},
    {3, "mask", &type_int, offsetof(struct controller, mask)},
    {4, "clip", &type_text, offsetof(struct controller, clip)},
    {5, "start_ms", &type_time, offsetof(struct controller, start_us)},
    {6, "length_ms", &type_time, offsetof(struct controller, length_us)},
    {7, "blend_out_ms", &type_time, offsetof(struct controller, blend_out_us)},
    {8, "for_ms", &type_time, offsetof(struct controller, for_us)},
    {9, "sync", &type_int, offsetof(struct controller, sync)},
    {10, "interruptible", &type_bool, offsetof(struct controller, interruptible)},
    {11, "loop", &type_bool, offsetof(struct controller, loop)},
    {12, "skippable", &type_bool, offsetof(struct controller, skippable)},
    {13, "max_rate", &type_milli, offsetof(struct controller, max_rate)},
    {14, "branch_at_ms", &type_times, offsetof(struct controller, branches_us)},
    {15, "ik", &type_text, offsetof(struct controller, ik)},
    {16, "ik_at", &type_maybe_point, offsetof(struct controller, ik_at)},
    {17, "moves", &type_points, offsetof(struct controller, moves)},
};
static const struct type type_controller = STRUCT_TYPE(controller, controller_members);
const struct type type_controllers = LIST_TYPE("controllers", &type_controller);

static const struct member event_members[] = {
    {0, "controller", &type_int, offsetof(struct event, controller)},
    {1, "name", &type_text, offsetof(struct event, name)},
    {2, "at_ms", &type_time, offsetof(struct event, at_us)},
    {3, "slot", &type_int, offsetof(struct event, slot)},
    {4, "sound", &type_text, offsetof(struct event, sound)},
    {5, "vfx", &type_text, offsetof(struct event, vfx)},
    {6, "matrix", &type_text, offsetof(struct event, matrix)},
    {7, "foley", &type_bool, offsetof(struct event, foley)},
};
static const struct type type_event = STRUCT_TYPE(event, event_members);
const struct type type_events = LIST_TYPE("events", &type_event);

static const struct member ending_members[] = {
    {0, "controller", &type_int, offsetof(struct ending, controller)},
    {1, "dropped", &type_bool, offsetof(struct ending, dropped)},
    {2, "clip_ms", &type_maybe_time, offsetof(struct ending, clip_us)},
    {3, "moves_to", &type_maybe_point, offsetof(struct ending, moves_to)},
};
static const struct type type_ending = STRUCT_TYPE(ending, ending_members);
const struct type type_endings = LIST_TYPE("endings", &type_ending);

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

static const struct member tuning_members[] = {
    {0, "on", &type_maybe_bool, offsetof(struct tuning, on)},
    {1, "min_m", &type_maybe_milli, offsetof(struct tuning, min_mm)},
    {2, "max_m", &type_maybe_milli, offsetof(struct tuning, max_mm)},
    {3, "falloff", &type_falloff, offsetof(struct tuning, falloff)},
    {4, "volume", &type_maybe_milli, offsetof(struct tuning, volume)},
    {5, "bed", &type_bool, offsetof(struct tuning, bed)},
};
const struct type type_tuning = STRUCT_TYPE(tuning, tuning_members);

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
    {100, "line", &type_int, offsetof(struct op, line)},
};
const struct type type_op = STRUCT_TYPE(op, op_members);

static const struct member binding_members[] = {
    {0, "entity", &type_text, offsetof(struct binding, entity)},
    {1, "part", &type_text, offsetof(struct binding, part)},
    {2, "at", &type_maybe_point, offsetof(struct binding, at)},
};
static const struct type type_binding = STRUCT_TYPE(binding, binding_members);
const struct type type_bindings = LIST_TYPE("bindings", &type_binding);

static const struct member request_members[] = {
    {0, "do", &type_text, offsetof(struct request, name)},
    {1, "with", &type_bindings, offsetof(struct request, roles)},
};
const struct type type_request = STRUCT_TYPE(request, request_members);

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
