/* Moves entities from an older release's floors to this one's. Only a mesh's floors have changed:
 * some were inside solids, and some reached nearer to a drop. */
#include "base/hash.h"
#include "sim/reload/reload.h"
#include "sim/snapshot/misfits.h"
#include "sim/steps/refit.h"
#include "world/mesh.h"

static uint64_t point_key(struct point at) {
    return hash_number(hash_number((uint32_t)at.x, (uint32_t)at.y), (uint32_t)at.z);
}

/* A seat is a part that is entered from somewhere else, so it need not be on the floor. */
static void find_seats(struct sim *sim, const struct entity *entity, struct map *seats) {
    for (size_t i = 0; i < entity->kind->parts.count; i++) {
        const struct part *part = &entity->kind->parts.items[i];
        if (!part->approach.set)
            continue;
        struct pose pose = pose_of(sim, entity);
        map_put(&sim->pool, seats, point_key(point_offset(pose.at, pose.facing, part->at)), part);
    }
}

/* An operation that was emitted early for this instant has a lower id than any new one, so the
 * renderer and the simulation would disagree about which came last. */
static bool may_move(const struct sim *sim, const struct entity *entity) {
    LIST_EACH (timer, &entity->timers, struct timer, in_entity) {
        if (timer->fields->kind == TIMER_APPLY && timer->fields->due_us == sim->now_us &&
            op_has(&timer->fields->op, OP_MOVES_AT_ONCE))
            return false;
    }
    return entity_is_alive(entity) && !entity->parent;
}

/* An object that was declared without a height stood on the older floor. */
static void mend_object(struct sim *sim, struct entity *entity) {
    struct point at = entity->fields->at;
    struct point declared = entity->kind->at;
    if (!entity->route && at.x == declared.x && at.z == declared.z && at.y < declared.y &&
        !world_on_floor(sim->world, at) && world_on_floor(sim->world, declared))
        reload_put_on_floor(sim, entity, declared);
}

static void mend_standing_actor(struct sim *sim, struct entity *actor, const struct map *seats) {
    const struct route_fields *route = pose_route(actor);
    if (route && route->course.points.count == 2)
        return; /* a flight, which may end anywhere */
    /* Root motion may leave the floor, so what counts is where it began. */
    struct point base = route ? route->course.points.items[0] : actor->fields->at;
    if (!world_on_floor(sim->world, base) && !map_get(seats, point_key(base)))
        reload_put_on_floor(sim, actor, pose_position(sim, actor));
}

static bool keeps_to_floor(const struct sim *sim, const struct route_fields *route) {
    const struct points points = route->course.points;
    for (size_t i = course_ahead(&route->course, sim->now_us - route->start_us); i < points.count;
         i++)
        if (!world_on_floor(sim->world, points.items[i]))
            return false;
    return true;
}

static void mend_walker(struct sim *sim, struct entity *walker) {
    struct point at = pose_position(sim, walker);
    if (!world_on_floor(sim->world, at)) {
        reload_put_on_floor(sim, walker, at);
    } else if (!keeps_to_floor(sim, pose_route(walker))) {
        const struct interaction *interaction = route_interaction(walker);
        bool arrives = route_refit(sim, walker, (struct maybe_point){0});
        adjustment_put(sim, arrives ? "rerouted" : "unreachable", walker->name,
                       interaction ? interaction->id : 0,
                       "%s's walk left this release's floor, and %s", walker->name,
                       arrives ? "was planned again" : "cannot arrive");
    }
}

static bool is_walking(const struct entity *entity) {
    return entity->route && pose_route(entity)->speed;
}

/* Those who stand still are moved first, since a walk may lead to one of them. */
void mend_floors(struct sim *sim) {
    if (!level_mesh(sim->content->level))
        return;
    struct entities all = reload_entities(sim);
    struct map seats = {0};
    for (size_t i = 0; i < all.count; i++)
        find_seats(sim, all.items[i], &seats);
    for (size_t i = 0; i < all.count; i++) {
        struct entity *entity = all.items[i];
        if (!may_move(sim, entity) || is_walking(entity))
            continue;
        if (entity->kind->actor)
            mend_standing_actor(sim, entity, &seats);
        else
            mend_object(sim, entity);
    }
    for (size_t i = 0; i < all.count; i++)
        if (may_move(sim, all.items[i]) && is_walking(all.items[i]))
            mend_walker(sim, all.items[i]);
    map_release(&sim->pool, &seats);
    arena_reset(&sim->scratch);
}
