/* The descriptions of operations and their parts. */
#include "record/op.h"

#include "record/trend.h"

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
static const struct type type_controllers = LIST_TYPE("controllers", &type_controller);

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
static const struct type type_events = LIST_TYPE("events", &type_event);

static const struct member var_members[] = {
    {0, "name", &type_text, offsetof(struct var, name)},
    {1, "value", &type_value, offsetof(struct var, value)},
    {2, "trend", &type_trend, offsetof(struct var, trend)},
};
static const struct type type_var = STRUCT_TYPE(var, var_members);
const struct type type_vars = LIST_TYPE("vars", &type_var);

static const struct member ending_members[] = {
    {0, "controller", &type_int, offsetof(struct ending, controller)},
    {1, "dropped", &type_bool, offsetof(struct ending, dropped)},
    {2, "clip_ms", &type_maybe_time, offsetof(struct ending, clip_us)},
    {3, "moves_to", &type_maybe_point, offsetof(struct ending, moves_to)},
};
static const struct type type_ending = STRUCT_TYPE(ending, ending_members);
static const struct type type_endings = LIST_TYPE("endings", &type_ending);

static const char *const op_kind_names[] = {
    [OP_NONE] = NULL,       [OP_ROUTE] = "route",
    [OP_ARB] = "arb",       [OP_MOVE] = "move",
    [OP_PLACE] = "place",   [OP_PARENT] = "parent",
    [OP_SOUND] = "sound",   [OP_HEAR] = "hear",
    [OP_VFX] = "vfx",       [OP_UI] = "ui",
    [OP_VARS] = "vars",     [OP_SPAWN] = "spawn",
    [OP_REMOVE] = "remove", [OP_STOP] = "stop",
    [OP_DOOR] = "door",     [OP_DEMOLISH] = "demolish",
    [OP_ENTER] = "enter",   [OP_LEAVE] = "leave",
    [OP_BEGIN] = "begin",   [OP_SEE] = "see",
    [OP_LOSE] = "lose",     [OP_VOICE] = "voice",
    [OP_TUNE] = "tune",
};
const struct type type_op_kind = ENUM_TYPE("op_kind", op_kind_names);

static const struct type type_ops = LIST_TYPE("ops", &type_op);
static const struct member op_members[] = {
    {0, "op", &type_int, offsetof(struct op, id)},
    {1, "kind", &type_op_kind, offsetof(struct op, kind)},
    {2, "sim_ms", &type_time, offsetof(struct op, stamp_us)},
    {3, "actor", &type_text, offsetof(struct op, actor)},
    {4, "interaction", &type_int, offsetof(struct op, interaction)},
    {5, "cause", &type_int, offsetof(struct op, cause)},
    {6, "channels", &type_channels, offsetof(struct op, channels)},
    {7, "early", &type_bool, offsetof(struct op, early)},
    {8, "mask", &type_int, offsetof(struct op, mask)},
    {9, "points", &type_points, offsetof(struct op, points)},
    {10, "speed", &type_milli, offsetof(struct op, speed)},
    {11, "duration_ms", &type_time, offsetof(struct op, duration_us)},
    {12, "arc_m", &type_milli, offsetof(struct op, arc_mm)},
    {13, "at", &type_maybe_point, offsetof(struct op, at)},
    {14, "facing", &type_maybe_milli, offsetof(struct op, facing)},
    {15, "controllers", &type_controllers, offsetof(struct op, controllers)},
    {16, "events", &type_events, offsetof(struct op, events)},
    {17, "parent", &type_text, offsetof(struct op, parent)},
    {18, "socket", &type_text, offsetof(struct op, socket)},
    {19, "sound", &type_text, offsetof(struct op, sound)},
    {20, "source", &type_text, offsetof(struct op, source)},
    {21, "vfx", &type_text, offsetof(struct op, vfx)},
    {22, "ui", &type_text, offsetof(struct op, ui)},
    {23, "like", &type_text, offsetof(struct op, like)},
    {24, "vars", &type_vars, offsetof(struct op, vars)},
    {25, "target", &type_int, offsetof(struct op, target)},
    {26, "distance_m", &type_milli, offsetof(struct op, distance_mm)},
    {27, "endings", &type_endings, offsetof(struct op, endings)},
    {28, "withdrawn", &type_ints, offsetof(struct op, withdrawn)},
    {29, "restores", &type_ops, offsetof(struct op, restores)},
    {30, "open", &type_maybe_bool, offsetof(struct op, open)},
    {31, "locked", &type_maybe_bool, offsetof(struct op, locked)},
    {32, "radius_m", &type_milli, offsetof(struct op, radius_mm)},
    {33, "zone", &type_text, offsetof(struct op, zone)},
    {34, "direction", &type_direction, offsetof(struct op, direction)},
    {35, "tuning", &type_tuning, offsetof(struct op, tuning)},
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
        visit(context, op->actor, op->kind != OP_HEAR && op->kind != OP_SEE && op->kind != OP_LOSE);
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
