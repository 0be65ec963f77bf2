/* A door's timers are the walkers who are on their way to it, so locking a door finds exactly the
 * routes that it blocks. */
#include "sim/state/door.h"

#include "sim/schedule/timer.h"
#include "sim/steps/effect.h"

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

void demolition_adopt(struct sim *sim, struct row *row) {
    const struct demolition_fields *fields = row->fields;
    struct error error;
    if (world_demolish(sim->world, (struct demolition){fields->at, fields->radius_mm}, &error))
        pool_fail_with(&sim->pool, &error);
}
