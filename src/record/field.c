/* The field table. */
#include "record/field.h"

#include "record/record.h"
#include "record/trend.h"

#include <string.h>

static const char *const timer_kind_names[] = {
    [TIMER_NONE] = NULL,     [TIMER_APPLY] = "apply",     [TIMER_EMIT] = "emit",
    [TIMER_START] = "start", [TIMER_REACT] = "react",     [TIMER_WAKE] = "wake",
    [TIMER_REACH] = "reach", [TIMER_COMMAND] = "command", [TIMER_HOOK] = "hook",
    [TIMER_IDLE] = "idle",
};
static const struct type type_timer_kind = ENUM_TYPE("timer_kind", timer_kind_names);

static const struct member entity_members[] = {
    {FIELD_ENTITY_LIKE, "like", &type_text, offsetof(struct entity_fields, like)},
    {FIELD_ENTITY_AT, "at", &type_point, offsetof(struct entity_fields, at)},
    {FIELD_ENTITY_FACING, "facing", &type_milli, offsetof(struct entity_fields, facing)},
    {FIELD_ENTITY_PARENT, "parent", &type_text, offsetof(struct entity_fields, parent)},
    {FIELD_ENTITY_SOCKET, "socket", &type_text, offsetof(struct entity_fields, socket)},
    {FIELD_ENTITY_DOES, "does", &type_request, offsetof(struct entity_fields, does)},
    {FIELD_ENTITY_RESTING, "resting", &type_bool, offsetof(struct entity_fields, resting)},
    {FIELD_ENTITY_DRAWS, "draws", &type_int, offsetof(struct entity_fields, draws)},
    {FIELD_ENTITY_HELD, "held", &type_bool, offsetof(struct entity_fields, held)},
    {FIELD_ENTITY_BORN, "born", &type_int, offsetof(struct entity_fields, born)},
    {FIELD_ENTITY_UNBORN, "unborn", &type_bool, offsetof(struct entity_fields, unborn)},
    {FIELD_ENTITY_WALKED, "walked_m", &type_milli, offsetof(struct entity_fields, walked_mm)},
    {FIELD_ENTITY_WALKED_UNTIL, "walked_until_ms", &type_time,
     offsetof(struct entity_fields, walked_until_us)},
    {FIELD_ENTITY_SHUNS, "shuns", &type_shuns, offsetof(struct entity_fields, shuns)},
    {FIELD_ENTITY_VELOCITY, "velocity", &type_point, offsetof(struct entity_fields, velocity)},
};
static const struct type type_entity_fields = STRUCT_TYPE(entity_fields, entity_members);

static const struct member var_members[] = {
    {FIELD_VAR_VALUE, "value", &type_value, offsetof(struct var_fields, value)},
    {FIELD_VAR_TREND, "trend", &type_trend, offsetof(struct var_fields, trend)},
};
static const struct type type_var_fields = STRUCT_TYPE(var_fields, var_members);

static const struct member route_members[] = {
    {FIELD_ROUTE_POINTS, "points", &type_points, offsetof(struct route_fields, course.points)},
    {FIELD_ROUTE_SPEED, "speed", &type_milli, offsetof(struct route_fields, speed)},
    {FIELD_ROUTE_TIMES, "times_ms", &type_times, offsetof(struct route_fields, course.times_us)},
    {FIELD_ROUTE_ARC, "arc_m", &type_milli, offsetof(struct route_fields, course.arc_mm)},
    {FIELD_ROUTE_STEADY, "steady", &type_bool, offsetof(struct route_fields, course.steady)},
    {FIELD_ROUTE_START, "start_ms", &type_time, offsetof(struct route_fields, start_us)},
    {FIELD_ROUTE_OP, "op", &type_int, offsetof(struct route_fields, op)},
    {FIELD_ROUTE_FACING, "facing", &type_maybe_milli, offsetof(struct route_fields, facing)},
};
static const struct type type_route_fields = STRUCT_TYPE(route_fields, route_members);

static const struct member interaction_members[] = {
    {FIELD_INTERACTION_NAME, "name", &type_text, offsetof(struct interaction_fields, name)},
    {FIELD_INTERACTION_COMMAND, "command", &type_text,
     offsetof(struct interaction_fields, command)},
    {FIELD_INTERACTION_ROLES, "roles", &type_bindings, offsetof(struct interaction_fields, roles)},
    {FIELD_INTERACTION_PRIORITY, "priority", &type_int,
     offsetof(struct interaction_fields, priority)},
    {FIELD_INTERACTION_OWN_ACCORD, "own_accord", &type_bool,
     offsetof(struct interaction_fields, own_accord)},
    {FIELD_INTERACTION_START, "start_ms", &type_maybe_time,
     offsetof(struct interaction_fields, start_us)},
    {FIELD_INTERACTION_OUTCOME, "outcome", &type_outcome,
     offsetof(struct interaction_fields, outcome)},
    {FIELD_INTERACTION_TURN, "turn_ms", &type_time, offsetof(struct interaction_fields, turn_us)},
    {FIELD_INTERACTION_OFFERER, "offerer", &type_text,
     offsetof(struct interaction_fields, offerer)},
    {FIELD_INTERACTION_SATISFIES, "satisfies", &type_vars,
     offsetof(struct interaction_fields, satisfies)},
};
static const struct type type_interaction_fields =
    STRUCT_TYPE(interaction_fields, interaction_members);

static const struct member wait_members[] = {
    {FIELD_WAIT_ENTITY, "entity", &type_text, offsetof(struct wait_fields, entity)},
    {FIELD_WAIT_MASK, "mask", &type_int, offsetof(struct wait_fields, mask)},
    {FIELD_WAIT_NEXT, "next", &type_int, offsetof(struct wait_fields, next)},
    {FIELD_WAIT_STEP, "step", &type_int, offsetof(struct wait_fields, step)},
    {FIELD_WAIT_BEGAN, "began_ms", &type_time, offsetof(struct wait_fields, began_us)},
    {FIELD_WAIT_UNTIL, "until_ms", &type_time, offsetof(struct wait_fields, until_us)},
    {FIELD_WAIT_OP, "op", &type_int, offsetof(struct wait_fields, op)},
    {FIELD_WAIT_GATE, "gate", &type_channel, offsetof(struct wait_fields, gate)},
    {FIELD_WAIT_CAUSE, "cause", &type_int, offsetof(struct wait_fields, cause)},
    {FIELD_WAIT_COPY_ENDS, "copy_ends", &type_int, offsetof(struct wait_fields, copy_ends)},
};
static const struct type type_wait_fields = STRUCT_TYPE(wait_fields, wait_members);

static const struct member timer_members[] = {
    {FIELD_TIMER_KIND, "kind", &type_timer_kind, offsetof(struct timer_fields, kind)},
    {FIELD_TIMER_DUE, "due_ms", &type_time, offsetof(struct timer_fields, due_us)},
    {FIELD_TIMER_OP, "op", &type_op, offsetof(struct timer_fields, op)},
    {FIELD_TIMER_ADD, "add", &type_vars, offsetof(struct timer_fields, add)},
    {FIELD_TIMER_REQUEST, "request", &type_request, offsetof(struct timer_fields, request)},
    {FIELD_TIMER_GATE, "gate", &type_channel, offsetof(struct timer_fields, gate)},
    {FIELD_TIMER_CAUSE, "cause", &type_int, offsetof(struct timer_fields, cause)},
    {FIELD_TIMER_SOURCE, "source", &type_int, offsetof(struct timer_fields, source)},
    {FIELD_TIMER_EVENT, "event", &type_int, offsetof(struct timer_fields, event)},
};
static const struct type type_timer_fields = STRUCT_TYPE(timer_fields, timer_members);

static const struct member session_members[] = {
    {FIELD_SESSION_OPS, "ops", &type_int, offsetof(struct session_fields, ops)},
    {FIELD_SESSION_INTERACTIONS, "interactions", &type_int,
     offsetof(struct session_fields, interactions)},
    {FIELD_SESSION_TIMERS, "timers", &type_int, offsetof(struct session_fields, timers)},
    {FIELD_SESSION_BIRTHS, "births", &type_int, offsetof(struct session_fields, births)},
    {FIELD_SESSION_DEMOLITIONS, "demolitions", &type_int,
     offsetof(struct session_fields, demolitions)},
    {FIELD_SESSION_LOOKS_UNTIL, "looks_until", &type_int,
     offsetof(struct session_fields, looks_until)},
};
static const struct type type_session_fields = STRUCT_TYPE(session_fields, session_members);

static const struct member sighting_members[] = {
    {FIELD_SIGHTING_OP, "op", &type_int, offsetof(struct sighting_fields, op)},
};
static const struct type type_sighting_fields = STRUCT_TYPE(sighting_fields, sighting_members);

static const struct member door_members[] = {
    {FIELD_DOOR_OPEN, "open", &type_bool, offsetof(struct door_fields, open)},
    {FIELD_DOOR_LOCKED, "locked", &type_bool, offsetof(struct door_fields, locked)},
};
static const struct type type_door_fields = STRUCT_TYPE(door_fields, door_members);

static const struct member demolition_members[] = {
    {FIELD_DEMOLITION_AT, "at", &type_point, offsetof(struct demolition_fields, at)},
    {FIELD_DEMOLITION_RADIUS, "radius_m", &type_milli,
     offsetof(struct demolition_fields, radius_mm)},
};
static const struct type type_demolition_fields =
    STRUCT_TYPE(demolition_fields, demolition_members);

static const struct member claim_members[] = {
    {FIELD_CLAIM_BY, "by", &type_text, offsetof(struct claim_fields, by)},
};
static const struct type type_claim_fields = STRUCT_TYPE(claim_fields, claim_members);

const struct table_about tables[TABLE_COUNT] = {
    [TABLE_ENTITIES] = {"entities", NULL, true, &type_entity_fields},
    [TABLE_VARS] = {"vars", "vars", true, &type_var_fields},
    [TABLE_ROUTES] = {"routes", "route", true, &type_route_fields},
    [TABLE_INTERACTIONS] = {"interactions", "interaction", false, &type_interaction_fields},
    [TABLE_WAITS] = {"waits", "wait", false, &type_wait_fields},
    [TABLE_TIMERS] = {"timers", "timer", false, &type_timer_fields},
    [TABLE_SESSION] = {"session", "session", false, &type_session_fields},
    [TABLE_DOORS] = {"doors", "door", true, &type_door_fields},
    [TABLE_DEMOLITIONS] = {"demolitions", "demolition", true, &type_demolition_fields},
    [TABLE_CLAIMS] = {"claims", "claim", false, &type_claim_fields},
    [TABLE_SIGHTINGS] = {"sightings", "sees", false, &type_sighting_fields},
};

struct course route_course(const struct route_fields *route, int64_t *times_us) {
    struct course course = route->course;
    if (route->speed > 0 && course.points.count) {
        course_time(course.points, route->speed, times_us);
        course.times_us = (struct ints){times_us, course.points.count - 1};
    }
    return course_is_sound(&course) ? course : (struct course){0};
}

const struct type *field_type_named(const char *name) {
    for (const struct table_about *table = tables; table < tables + TABLE_COUNT; table++)
        for (size_t i = 0; i < table->fields->count; i++)
            if (strcmp(table->fields->members[i].type->name, name) == 0)
                return table->fields->members[i].type;
    return NULL;
}

void field_put_table(struct bytes *out) {
    for (const struct table_about *table = tables; table < tables + TABLE_COUNT; table++) {
        for (size_t i = 0; i < table->fields->count; i++) {
            const struct member *field = &table->fields->members[i];
            record_put(
                out, RECORD_FIELD,
                &(struct field_record){field->key, table->name, field->name, field->type->name});
        }
    }
}
