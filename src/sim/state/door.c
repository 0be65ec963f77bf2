/* Doors and demolition, with the `door` and `demolish` steps. A door's timers are the walkers who
 * are on their way to it, so locking it finds just the routes that it blocks. */
#include "sim/state/door.h"

#include "sim/emit.h"
#include "sim/schedule/timer.h"
#include "sim/state/entity.h"
#include "sim/steps/effect.h"
#include "sim/steps/steer.h"
#include "world/overlay.h"

void door_adopt(struct sim *sim, struct row *row) {
    const struct door_def *def = map_get_text(&sim->content->door_names, row->key.entity);
    struct entity *door = entity_named(sim, row->key.entity);
    ENSURE(def);
    door->door = row;
    struct door state = def->start;
    state.open = door_state(door)->open;
    state.locked = door_state(door)->locked;
    world_set_door(sim->world, def->number, state);
}

void doors_populate(struct sim *sim) {
    for (size_t i = 0; i < sim->content->doors.count; i++) {
        const struct door_def *def = &sim->content->doors.items[i];
        struct row *row =
            journal_add(&sim->journal, (struct row_key){TABLE_DOORS, def->name, NULL, 0, 0});
        journal_set_all(&sim->journal, row,
                        &(struct door_fields){def->start.open, def->start.locked});
        door_adopt(sim, row);
    }
}

bool door_prepare(struct attempt *attempt, struct timer_fields *effect) {
    const struct step *step = attempt->step;
    effect->op = (struct op){
        .kind = OP_DOOR, .actor = step->door->name, .open = step->open, .locked = step->locked};
    return true;
}

/* The first walker that is on its way to the door and has not been turned back since `newest`. */
static struct entity *next_comer(struct sim *sim, const struct entity *door, int64_t newest) {
    LIST_EACH (timer, &door->timers, struct timer, in_entity) {
        if (timer->is->kind == TIMER_REACH && timer->row->key.id <= newest)
            return entity_named(sim, timer->is->op.source);
    }
    return NULL;
}

static bool is_wall(const struct entity *door) {
    return door_state(door)->locked && !door_state(door)->open;
}

void door_apply(struct sim *sim, struct entity *entity, const struct timer_fields *effect) {
    const struct op *op = &effect->op;
    bool was_wall = is_wall(entity);
    if (op->open.set)
        journal_set_bool(&sim->journal, entity->door, FIELD_DOOR_OPEN, op->open.value != 0);
    if (op->locked.set)
        journal_set_bool(&sim->journal, entity->door, FIELD_DOOR_LOCKED, op->locked.value != 0);
    door_adopt(sim, entity->door);
    if (was_wall != is_wall(entity))
        steer_rethink(sim);
    if (was_wall || !is_wall(entity))
        return;
    /* One who is caught in the doorway has it on the new way too, as the way out. */
    int64_t newest = sim->counts->timers;
    for (struct entity *walker = NULL; (walker = next_comer(sim, entity, newest));)
        route_plan_again(sim, walker);
}

void doors_find(struct sim *sim, const struct course *course, struct op *route) {
    struct door_spans spans =
        world_door_spans(sim->world, course->points, course->times_us.items, &sim->scratch);
    if (!spans.count)
        return;
    struct event *events = SCRATCH(sim, struct event, spans.count);
    for (size_t i = 0; i < spans.count; i++)
        events[i] = (struct event){.name = sim->content->doors.items[spans.items[i].door - 1].name,
                                   .at_us = spans.items[i].enter_us,
                                   .slot = (int64_t)i + 1};
    route->events.count = spans.count;
    route->events.items = events;
}

void doors_expect(struct sim *sim, const struct op *route) {
    for (size_t i = 0; i < route->events.count; i++) {
        const struct event *event = &route->events.items[i];
        struct channel channel = {.op = route->id, .slot = event->slot, .mask = MASK_WHOLE};
        timer_add(sim, entity_named(sim, event->name),
                  &(struct timer_fields){.kind = TIMER_REACH,
                                         .due_us = sim->now_us + event->at_us,
                                         .op = {.kind = OP_DOOR,
                                                .actor = event->name,
                                                .interaction = route->interaction,
                                                .cause = route->id,
                                                .channels = {&channel, 1},
                                                .source = route->actor,
                                                .open = SOME_INT(1),
                                                .line = route->line},
                                         .source = route->id});
    }
}

void doors_forget(struct sim *sim, int64_t route) {
    for (struct timer *timer = NULL; (timer = timer_first_of(sim, route));)
        timer_remove(sim, timer);
}

void door_reach(struct sim *sim, const struct entity *door, struct timer_fields *effect) {
    if (!door_state(door)->open && !door_state(door)->locked)
        effect_emit(sim, effect);
}

bool demolish_prepare(struct attempt *attempt, struct timer_fields *effect) {
    struct spot spot;
    if (!attempt_target(attempt, &attempt->step->to, &spot))
        return false;
    effect->op = (struct op){
        .kind = OP_DEMOLISH, .at = SOME_POINT(spot.at), .radius_mm = attempt->step->radius_mm};
    return true;
}

void demolition_adopt(struct sim *sim, struct row *row) {
    const struct demolition_fields *fields = row->fields;
    struct error error;
    if (world_demolish(sim->world, (struct demolition){fields->at, fields->radius_mm}, &error))
        pool_fail_with(&sim->pool, &error);
}

void demolish_apply(struct sim *sim, struct entity *entity, const struct timer_fields *effect) {
    (void)entity;
    int64_t id = emit_number(sim, FIELD_SESSION_DEMOLITIONS, sim->counts->demolitions);
    struct row *row =
        journal_add(&sim->journal, (struct row_key){TABLE_DEMOLITIONS, NULL, NULL, id, 0});
    journal_set_all(&sim->journal, row,
                    &(struct demolition_fields){effect->op.at.value, effect->op.radius_mm});
    demolition_adopt(sim, row);
    steer_rethink(sim);
}
