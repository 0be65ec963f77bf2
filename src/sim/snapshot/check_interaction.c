/* Checks an interaction's row and its lanes against its program. schedule/lane.h has the invariants
 * of lanes. */
#include "base/hash.h"
#include "sim/schedule/lane.h"
#include "sim/snapshot/check.h"
#include "sim/steps/follow.h"

struct lane_checker {
    struct row_checker *checker;
    const struct program *program;
    const struct interaction_fields *fields;
    const struct row **lanes; /* by index, without those of earlier copies */
    struct map copy_lanes;    /* see copy_key */
};

static const struct wait_fields *fields_of(const struct row *wait) {
    return wait->fields;
}

static size_t index_of(const struct row *wait) {
    return (size_t)(wait->key.index & ((1 << LANE_INDEX_BITS) - 1));
}

static uint64_t copy_key(int64_t ends, size_t index) {
    return hash_number(hash_number(0, (uint64_t)ends), index);
}

/* Does what lane_at does, but with rows. */
static const struct row *row_at(const struct lane_checker *lanes, size_t index, int64_t position) {
    const struct respawn *respawn = respawn_of_lane(lanes->program, index);
    const struct row *row = NULL;
    if (respawn && lanes->copy_lanes.count) {
        int64_t ends = lane_next_after(lanes->program, respawn->spawn_lane, position);
        row = map_get(&lanes->copy_lanes, copy_key(ends, index));
    }
    return row ? row : lanes->lanes[index];
}

static bool is_on_lane(const struct program *program, size_t index, int64_t position) {
    return check_range(position, 1, program->steps.span + program->on_cancel.span) &&
           indexes_have(lane_step_at(program, position)->lanes, index);
}

static const char *enlist(struct lane_checker *lanes, const struct row *wait) {
    const struct program *program = lanes->program;
    size_t index = index_of(wait);
    int64_t ends = fields_of(wait)->copy_ends;
    if (index >= program->lanes.count || (wait->key.index >> LANE_INDEX_BITS != 0) != (ends != 0))
        return "it has a lane that its steps lack";
    if (!ends) {
        lanes->lanes[index] = wait;
        return NULL;
    }
    const struct respawn *respawn = respawn_of_lane(program, index);
    if (!respawn || !indexes_have(respawn->lanes, index) ||
        !is_on_lane(program, respawn->spawn_lane, ends) ||
        wait->key.index >> LANE_INDEX_BITS > lanes->checker->sim->counts->timers ||
        map_get(&lanes->copy_lanes, copy_key(ends, index)))
        return "it has a copy that its loops cannot spawn";
    map_put(&lanes->checker->sim->pool, &lanes->copy_lanes, copy_key(ends, index), wait);
    return NULL;
}

static bool block_has_lane(const struct block *block, size_t index) {
    for (size_t i = 0; i < block->count; i++)
        if (indexes_have(block->steps[i].lanes, index))
            return true;
    return false;
}

/* A lane is made when its block begins, and lasts as long as the interaction. */
static bool has_every_lane(const struct lane_checker *lanes, bool in_on_cancel) {
    const struct program *program = lanes->program;
    for (size_t i = 0; i < program->lanes.count; i++)
        if (!lanes->lanes[i] && (lane_next_after(program, i, 0) ||
                                 (in_on_cancel && block_has_lane(&program->on_cancel, i))))
            return false;
    return true;
}

static bool has_its_entity(const struct lane_checker *lanes, const struct row *wait) {
    const struct wait_fields *lane = fields_of(wait);
    const struct ref *ref = &lanes->program->lanes.items[index_of(wait)];
    const char *entity = ref->kind == REF_ENTITY ? ref->entity : NULL;
    if (lane->copy_ends) {
        const struct respawn *respawn = respawn_of_lane(lanes->program, index_of(wait));
        const struct row *whole =
            map_get(&lanes->copy_lanes, copy_key(lane->copy_ends, respawn->whole_lane));
        if (!whole)
            return false;
        entity = ref->kind == REF_ROLE ? fields_of(whole)->entity : entity;
    } else if (ref->kind == REF_ROLE) {
        entity = lanes->fields->roles.items[ref->role].entity;
    }
    return text_equal(lane->entity, entity) && check_range(lane->mask, entity != NULL, MASK_WHOLE);
}

/* No other lane of the step may have passed it, or the step would wait for ever. */
static const char *check_next(const struct lane_checker *lanes, const struct row *wait) {
    int64_t next = fields_of(wait)->next;
    if (!is_on_lane(lanes->program, index_of(wait), next) ||
        row_at(lanes, index_of(wait), next) != wait ||
        (next > lanes->program->steps.span) != (lanes->fields->outcome != OUTCOME_NONE))
        return "a lane's next step is not on that lane";
    const struct step *step = lane_step_at(lanes->program, next);
    for (size_t i = 0; i < step->lanes.count; i++) {
        const struct row *other = row_at(lanes, step->lanes.items[i], next);
        if (!other || (!indexes_have(step->renews, step->lanes.items[i]) &&
                       !check_range(fields_of(other)->next, 1, next)))
            return "its lanes disagree about a step";
    }
    return NULL;
}

static bool can_walk(const struct step *step) {
    return step->kind == STEP_ROUTE || step->queues;
}

static const char *check_walk(struct row_checker *checker, const struct wait_fields *lane,
                              const struct step *step) {
    const struct route_fields *route = check_find(checker, TABLE_ROUTES, lane->entity);
    if (!route || !route->speed || route->op != lane->op)
        return NULL;
    struct course course =
        route_course(route, SCRATCH(checker->sim, int64_t, route->course.points.count));
    if (!can_walk(step) || lane->until_us != route->start_us + course_duration_us(&course))
        return "a walk does not match its step";
    map_put_text(&checker->sim->pool, &checker->led, lane->entity, lane);
    return NULL;
}

static const char *check_operation(struct row_checker *checker, const struct row *wait,
                                   const struct step *step) {
    const struct wait_fields *lane = fields_of(wait);
    const struct row *other = map_get(&checker->playing, (uint64_t)lane->op);
    if (other && (other->key.id != wait->key.id || fields_of(other)->step != lane->step))
        return "two steps have one operation";
    map_put(&checker->sim->pool, &checker->playing, (uint64_t)lane->op, wait);
    return check_walk(checker, lane, step);
}

static const char *check_step(const struct lane_checker *lanes, const struct row *wait) {
    const struct wait_fields *lane = fields_of(wait);
    int64_t now_us = lanes->checker->sim->now_us;
    if (!is_on_lane(lanes->program, index_of(wait), lane->step))
        return "a lane's step in progress is not on that lane";
    const struct step *step = lane_step_at(lanes->program, lane->step);
    /* A lane that only mentions a role is held too, until a handler has spawned the role. */
    if (!lane->entity && (lane->op || can_walk(step)))
        return "a step cannot be in progress on its lane";
    if (lane->until_us <= now_us || !check_range(lane->began_us, 0, now_us))
        return "a step's times are out of range";
    return lane->op ? check_operation(lanes->checker, wait, step) : NULL;
}

/* The clips that a reload kept for a `play`, so that it can be stopped. */
static bool has_sound_clips(const struct wait_fields *lane) {
    for (size_t i = 0; i < lane->clips.count; i++) {
        const struct controller *clip = &lane->clips.items[i];
        if (clip->start_us < 0 || controller_span_us(clip) < 0)
            return false;
    }
    for (size_t i = 0; i < lane->events.count; i++)
        if (!check_range(lane->events.items[i].controller, 0, (int64_t)lane->clips.count - 1))
            return false;
    return true;
}

static bool has_sound_journey(const struct program *program, const struct wait_fields *lane) {
    const struct journey *journey = &lane->journey;
    for (size_t i = 0; i < journey->legs.count; i++)
        if (!check_path(journey->legs.items[i].points))
            return false;
    return !journey->legs.count || (lane->step && can_walk(lane_step_at(program, lane->step)) &&
                                    check_range(journey->speed, 1, LIMIT_SPEED) &&
                                    fixed_abs(journey->facing.value) <= LIMIT_ANGLE);
}

static bool has_sound_ticket(const struct row_checker *checker, const struct wait_fields *lane) {
    const struct session_fields *counts = checker->sim->counts;
    if (lane->late && (lane->step || lane->ticket || lane->copy_ends))
        return false;
    return check_range(lane->ticket, -counts->timers, counts->timers) &&
           check_range(lane->behind, 0, lane->ticket > 0 ? counts->interactions : 0);
}

static bool has_sound_pursuit(const struct lane_checker *lanes, const struct row *wait) {
    const struct wait_fields *lane = fields_of(wait);
    const struct pursuit *pursuit = &lane->pursuit;
    int64_t now_us = lanes->checker->sim->now_us;
    bool is_on = pursuit_is_on(pursuit);
    if (!pursuit->step)
        return type_is_default(&type_pursuit, pursuit);
    if (!lane->entity || lane->late || !is_on_lane(lanes->program, index_of(wait), pursuit->step) ||
        lane_step_at(lanes->program, pursuit->step)->kind != STEP_ROUTE ||
        (is_on ? pursuit->step != lane->step : !pursuit->target))
        return false;
    const struct entity_fields *walker = check_find(lanes->checker, TABLE_ENTITIES, lane->entity);
    const struct entity_fields *target =
        pursuit->target ? check_find(lanes->checker, TABLE_ENTITIES, pursuit->target) : NULL;
    if ((is_on && (!walker || walker->unborn)) ||
        (pursuit->target && (is_on || pursuit->awaits) && (!target || target->unborn)))
        return false;
    return check_range(pursuit->planned_us, 0, now_us) &&
           check_range(pursuit->lost_us.value, 0, now_us) &&
           check_range(pursuit->circles, 0, INT32_MAX) && pursuit->gives_up_us >= 0 &&
           (!pursuit->look_us || (pursuit->target && pursuit->look_us > now_us));
}

static const char *check_lane(const struct lane_checker *lanes, const struct row *wait) {
    struct row_checker *checker = lanes->checker;
    const struct wait_fields *lane = fields_of(wait);
    if (!has_its_entity(lanes, wait))
        return "a lane is not on the entity that plays its role";
    if (!check_op_id(checker, lane->op) || !check_op_id(checker, lane->cause) ||
        !check_gate(checker, &lane->gate) || !has_sound_clips(lane) ||
        !has_sound_ticket(checker, lane) || (!lane->step && (lane->op || lane->until_us)))
        return "a lane has a number out of range";
    if (!has_sound_pursuit(lanes, wait))
        return "a lane's pursuit is malformed";
    if (lane->entity && !lane->late)
        map_put_text(&checker->sim->pool, &checker->held, lane->entity, lane);
    const char *problem = lane->next ? check_next(lanes, wait) : NULL;
    if (!problem && lane->step)
        problem = check_step(lanes, wait);
    return problem || has_sound_journey(lanes->program, lane) ? problem
                                                              : "a lane's journey is malformed";
}

static const char *check_lanes(struct lane_checker *lanes, const struct row_group *group) {
    const char *problem = NULL;
    int64_t furthest = 0;
    for (size_t i = 0; !problem && i < group->waits.count; i++) {
        const struct wait_fields *lane = fields_of(group->waits.items[i]);
        furthest = fixed_max(furthest, fixed_max(lane->next, lane->step));
        problem = enlist(lanes, group->waits.items[i]);
    }
    if (!problem && !furthest)
        return "it has no steps left";
    if (!problem && !has_every_lane(lanes, furthest > lanes->program->steps.span))
        return "it lacks a lane that its steps have";
    for (size_t i = 0; !problem && i < group->waits.count; i++)
        problem = check_lane(lanes, group->waits.items[i]);
    return problem;
}

const char *check_interaction(struct row_checker *checker, const struct row_group *group) {
    struct sim *sim = checker->sim;
    const struct interaction_fields *fields = group->interaction->fields;
    const struct program *program =
        map_get(checker->programs, (uint64_t)group->interaction->key.id);
    if (!program)
        return fields->name ? "the scenario has no such interaction" : "its step does not compile";
    if (fields->roles.count != program->role_count || !check_bindings(fields->roles))
        return "its roles are not those of its steps";
    if (fixed_abs(fields->priority) > LIMIT_PRIORITY || !check_vars(fields->satisfies) ||
        !check_range(fields->start_us.value, 0, sim->now_us) ||
        !check_range(fields->turn_us, 0, sim->now_us) || (fields->offerer && !fields->name))
        return "its row is malformed";
    struct lane_checker lanes = {.checker = checker,
                                 .program = program,
                                 .fields = fields,
                                 .lanes = SCRATCH(sim, const struct row *, program->lanes.count)};
    const char *problem = check_lanes(&lanes, group);
    map_release(&sim->pool, &lanes.copy_lanes);
    return problem;
}
