/* Tracks which zones each actor is in. At the end of an instant those follow from the actor's pose,
 * so they need no rows. An actor is next examined when it crosses a zone's face or its route
 * turns. */
#include "sim/senses/senses.h"

#include "base/sort.h"
#include "sim/coverage.h"
#include "sim/schedule/timer.h"
#include "sim/state/carried.h"
#include "sim/state/entity.h"

#include <string.h>

/* A flight's arc is approximated by this many straight pieces. */
enum { ARC_PIECES = 64 };

static struct passage passage_of(const struct sim *sim, const struct entity *actor) {
    const struct route_fields *route = pose_route(pose_carrier(actor));
    int64_t time_us = route ? sim->now_us - route->start_us : 0;
    int64_t whole_us = route ? course_duration_us(&route->course) : 0;
    if (time_us >= whole_us) {
        struct point at = pose_position(sim, actor);
        return (struct passage){at, at, sim->now_us, NEVER_US};
    }
    const struct course *course = &route->course;
    if (course->arc_mm) {
        int64_t piece_us = fixed_div_ceil(whole_us, ARC_PIECES);
        int64_t from_us = time_us - time_us % piece_us;
        int64_t to_us = fixed_min(from_us + piece_us, whole_us);
        return (struct passage){course_position(course, from_us), course_position(course, to_us),
                                route->start_us + from_us, route->start_us + to_us};
    }
    size_t ahead = course_ahead(course, time_us);
    return (struct passage){course->points.items[ahead - 1], course->points.items[ahead],
                            route->start_us + (ahead > 1 ? course->times_us.items[ahead - 2] : 0),
                            route->start_us + course->times_us.items[ahead - 1]};
}

struct zone_finder {
    struct pool *pool;
    struct zone_set zones;
};

static void gather(void *context, const struct zone *zone) {
    struct zone_finder *finder = context;
    VEC_PUSH(finder->pool, &finder->zones, zone);
}

static int as_written(const void *first, const void *second) {
    const struct zone *a = *(const struct zone *const *)first;
    const struct zone *b = *(const struct zone *const *)second;
    return (a > b) - (a < b);
}

/* Updates the actor's zones, and returns the previous set, which the caller frees. */
static struct zone_set update_zones(struct sim *sim, struct entity *actor) {
    struct zone_set before = actor->zones;
    struct zone_finder found = {.pool = &sim->pool};
    struct passage passage = passage_of(sim, actor);
    int64_t due_us = zones_along(&sim->content->zones, &passage, sim->now_us, gather, &found);
    if (found.zones.count)
        sort_items(found.zones.items, found.zones.count, sizeof(struct zone *), as_written);
    actor->zones = found.zones;
    if (due_us == NEVER_US)
        heap_remove(&sim->alarms, &actor->crossing.node);
    else
        alarm_set_on_way(sim, &actor->crossing, due_us, WAY_CROSSING, actor);
    return before;
}

static bool is_for(const struct zone *zone, const struct entity *actor) {
    return zone->for_all || map_get_text(&zone->only, actor->name) ||
           map_get_text(&zone->only, actor->kind->name);
}

static struct op announce(struct sim *sim, const struct entity *actor, const struct zone *zone,
                          enum op_kind kind) {
    struct op op = {.kind = kind,
                    .actor = actor->name,
                    .zone = zone->name,
                    .line = recorded_line(sim, zone->line)};
    pose_mark_way(sim, actor, &op);
    emit_op(sim, &op);
    return op;
}

static void cross(struct sim *sim, struct entity *actor, const struct zone *zone,
                  enum op_kind kind) {
    struct op op = announce(sim, actor, zone, kind);
    const struct program *program = kind == OP_ENTER ? zone->on_enter : zone->on_leave;
    struct binding role = {.entity = actor->name};
    hook_raise(sim, &(struct hook_call){.kind = kind == OP_ENTER ? HOOK_ENTER : HOOK_LEAVE,
                                        .actor = actor->name,
                                        .name = zone->name,
                                        .gate = op.channels.items[0],
                                        .cause = op.id});
    if (!program || !is_for(zone, actor))
        return;
    cover(sim, kind == OP_ENTER ? zone->enter_site : zone->leave_site);
    timer_add(sim, actor,
              &(struct timer_fields){.kind = TIMER_REACT,
                                     .due_us = next_tick_us(sim, sim->now_us),
                                     .request = {program->name, {&role, program->declared_roles}},
                                     .gate = op.channels.items[0],
                                     .cause = op.id});
}

/* Enters or leaves each of `zones` that is not in `others`. */
static void cross_all_but(struct sim *sim, struct entity *actor, struct zone_set zones,
                          struct zone_set others, enum op_kind kind) {
    size_t other = 0;
    for (size_t i = 0; i < zones.count; i++) {
        while (other < others.count && others.items[other] < zones.items[i])
            other++;
        if (other == others.count || others.items[other] != zones.items[i])
            cross(sim, actor, zones.items[i], kind);
    }
}

static void fire(struct sim *sim, struct alarm *alarm) {
    struct entity *actor = OWNER_OF(alarm, struct entity, crossing);
    struct zone_set before = update_zones(sim, actor);
    cross_all_but(sim, actor, before, actor->zones, OP_LEAVE);
    cross_all_but(sim, actor, actor->zones, before, OP_ENTER);
    pool_free(&sim->pool, before.items);
}

static bool can_visit(const struct sim *sim, const struct entity *entity) {
    return sim->content->zones.count && entity_is_alive(entity) && entity->kind->actor;
}

void visits_moved(struct sim *sim, struct entity *entity) {
    if (!sim->content->zones.count)
        return;
    for (struct entity *moved = entity; moved; moved = carried_next(entity, moved)) {
        moved->crossing.fire = fire;
        moved->moved_by = sim->journal.op;
        if (can_visit(sim, moved))
            alarm_set_on_way(sim, &moved->crossing, sim->now_us, WAY_CROSSING, moved);
    }
}

void visits_end(struct sim *sim, struct entity *entity) {
    heap_remove(&sim->alarms, &entity->crossing.node);
    for (size_t i = 0; i < entity->zones.count; i++)
        announce(sim, entity, entity->zones.items[i], OP_LEAVE);
    entity->zones.count = 0;
}

void visits_leave(struct sim *sim, struct entity *entity, size_t index) {
    const struct zone **zone = &entity->zones.items[index];
    cross(sim, entity, *zone, OP_LEAVE);
    memmove((void *)zone, (void *)(zone + 1),
            (--entity->zones.count - index) * sizeof(struct zone *));
}

void visits_resume(struct sim *sim, struct entity *entity) {
    entity->crossing.fire = fire;
    if (can_visit(sim, entity))
        update_zones(sim, entity);
}

void visits_set(struct sim *sim, struct entity *entity, struct zone_set zones) {
    size_t size = zones.count * sizeof(struct zone *);
    if (zones.count)
        sort_items(zones.items, zones.count, sizeof(struct zone *), as_written);
    bool same = zones.count == entity->zones.count &&
                (!size || memcmp((void *)zones.items, (void *)entity->zones.items, size) == 0);
    pool_free(&sim->pool, (void *)entity->zones.items);
    entity->zones = zones;
    if (!same && can_visit(sim, entity))
        alarm_set_on_way(sim, &entity->crossing, sim->now_us, WAY_CROSSING, entity);
}
