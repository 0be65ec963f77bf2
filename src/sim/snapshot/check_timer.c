/* Checks timers: each must be one that a step, a walker or a hook could have set. */
#include "record/value.h"
#include "sim/snapshot/check.h"

#include <string.h>

static bool has_sound_numbers(const struct row_checker *checker, const struct op *op) {
    for (size_t i = 0; i < op->channels.count; i++)
        if (!check_channel(checker, &op->channels.items[i]))
            return false;
    return check_vars(op->vars) && check_op_id(checker, op->id) &&
           check_op_id(checker, op->cause) &&
           check_range(op->interaction, 0, checker->sim->counts->interactions) &&
           check_range(op->mask, 0, MASK_WHOLE) && fixed_abs(op->facing.value) <= LIMIT_ANGLE &&
           check_range(op->radius_mm, 0, POINT_LIMIT_MM) && !op->target && !op->line &&
           !op->controllers.count && !op->events.count && !op->restores.count;
}

/* The entity was made, unborn, when the spawn was decided. */
static const char *check_spawn(struct row_checker *checker, const struct op *op) {
    const struct entity_fields *entity = check_find(checker, TABLE_ENTITIES, op->actor);
    if (!entity || !entity->unborn || map_get_text(&checker->spawning, op->actor) || !op->at.set ||
        !op->like)
        return "nothing is waiting for its spawn";
    map_put_text(&checker->sim->pool, &checker->spawning, op->actor, op);
    return NULL;
}

/* A `set` step holds its `does` as a request, with the name "none" for none. */
static const char *check_set(const struct row_checker *checker, const struct timer_fields *timer) {
    const struct request *does = &timer->request;
    return !does->name || strcmp(does->name, "none") == 0 || check_request(checker, does)
               ? NULL
               : "it names an interaction that the scenario lacks";
}

/* An operation that was emitted early is applied as it is, so it can hold no entity. */
static bool has_sound_values(const struct timer_fields *timer) {
    bool changes = timer->add.count || timer->append.count || timer->take.count;
    for (size_t i = 0; i < timer->op.vars.count; i++)
        if (timer->op.vars.items[i].value.list.count > VALUE_ITEM_LIMIT)
            return false;
    return check_vars(timer->add) && check_vars(timer->append) && check_vars(timer->take) &&
           (!changes || timer->op.kind == OP_VARS) &&
           (timer->kind != TIMER_APPLY || !vars_have_entity(timer->op.vars));
}

static const char *check_effect(struct row_checker *checker, const struct row *row) {
    const struct timer_fields *timer = row->fields;
    const struct op *op = &timer->op;
    if (!text_equal(op->actor, row->key.entity) || (!op->actor && op_has(op, OP_NEEDS_ACTOR)) ||
        (op->kind == OP_DOOR && !check_find(checker, TABLE_DOORS, op->actor)))
        return "its operation has the wrong actor";
    bool emitted = timer->kind == TIMER_APPLY;
    if (!has_sound_numbers(checker, op) || !timer->source || emitted != (op->id != 0) ||
        emitted != op->early || !has_sound_values(timer) ||
        (!emitted && !op_has(op, OP_SETS_STATE)))
        return "its operation is malformed";
    switch (op->kind) {
    case OP_SPAWN:
        return check_spawn(checker, op);
    case OP_VARS:
        return check_set(checker, timer);
    case OP_SOUND:
        if (!op->channels.count) /* whoever hears it waits on one */
            return "its operation is malformed";
        return op->sound && map_get_text(&checker->sim->content->sounds, op->sound)
                   ? NULL
                   : "it names a sound that the scenario lacks";
    case OP_DEMOLISH:
        return op->at.set ? NULL : "its operation is malformed";
    default:
        /* The rest take time, or come from the senses. */
        return (op_has(op, OP_IS_MOTION) && !op_has(op, OP_MOVES_AT_ONCE)) ||
                       op_has(op, OP_IS_PERCEPTION) || op_has(op, OP_CAN_BE_ON_WAY) ||
                       op->kind == OP_STOP || op->kind == OP_NONE
                   ? "no event can have its operation"
                   : NULL;
    }
}

static const char *check_reach(struct row_checker *checker, const struct row *row) {
    const struct timer_fields *timer = row->fields;
    const struct route_fields *route = check_find(checker, TABLE_ROUTES, timer->op.source);
    if (timer->op.kind != OP_DOOR || !route || !route->speed || route->op != timer->source)
        return "nobody is walking to its door";
    return check_effect(checker, row);
}

static const char *check_kind(struct row_checker *checker, const struct row *row) {
    const struct timer_fields *timer = row->fields;
    if (timer->kind == TIMER_APPLY || timer->kind == TIMER_EMIT)
        return check_effect(checker, row);
    if (timer->kind == TIMER_REACH)
        return check_reach(checker, row);
    if (!type_is_default(&type_op, &timer->op))
        return "it cannot have an operation";
    switch (timer->kind) {
    case TIMER_START:
    case TIMER_REACT:
        return check_request(checker, &timer->request)
                   ? NULL
                   : "it names an interaction that the scenario lacks";
    case TIMER_WAKE:
    case TIMER_IDLE:
        return row->key.entity ? NULL : "it has no entity";
    case TIMER_COMMAND:
    case TIMER_HOOK:
        return timer->request.name ? NULL : "it has no name";
    default:
        return "it has no kind";
    }
}

const char *check_timer(struct row_checker *checker, const struct row *row) {
    struct sim *sim = checker->sim;
    const struct timer_fields *timer = row->fields;
    if (row->key.id > sim->counts->timers || map_get(&checker->timers, (uint64_t)row->key.id))
        return "its id is wrong";
    map_put(&sim->pool, &checker->timers, (uint64_t)row->key.id, row);
    if (timer->due_us <= sim->now_us && (timer->due_us || timer->kind != TIMER_IDLE))
        return "it is overdue";
    if (!check_op_id(checker, timer->source) || !check_op_id(checker, timer->cause) ||
        !check_gate(checker, &timer->gate) || timer->event < 0)
        return "a number is out of range";
    return check_kind(checker, row);
}

bool check_timer_command(const struct row_checker *checker, const struct row *row) {
    const struct timer_fields *timer = row->fields;
    struct pool pool = {0};
    struct command command;
    struct error error;
    if (timer->kind != TIMER_COMMAND)
        return true;
    enum status status = content_restore_command(checker->sim->content, timer->request.name, &pool,
                                                 &command, &error);
    pool_release(&pool);
    if (status && error_is_no_memory(&error))
        pool_fail_with(&checker->sim->pool, &error);
    return !status;
}
