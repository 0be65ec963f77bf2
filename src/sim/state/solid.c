/* Adds and removes the boxes of solid objects, and finds the walks that a new one blocks. */
#include "sim/state/solid.h"

#include "sim/senses/senses.h"
#include "sim/steps/journey.h"
#include "sim/steps/root_motion.h"
#include "world/reuse.h"

void solid_adopt(struct sim *sim, struct entity *entity) {
    if (entity->kind->solid && !entity->body) {
        entity->body = POOL_NEW(&sim->pool, struct solid_body);
        entity->body->entity = entity;
    }
    solid_moved(sim, entity);
}

void solid_renew(struct sim *sim, struct entity *entity) {
    if (solid_of(entity) && (entity->body->solid->blocks & BLOCKS_WALKERS) &&
        !list_has(&sim->new_solids, &entity->body->in_new))
        list_append(&sim->new_solids, &entity->body->in_new);
}

struct solid solid_at_rest(const struct entity *entity) {
    const struct route_fields *route = pose_route(entity);
    int64_t facing = route->facing.set
                         ? route->facing.value
                         : course_facing(&route->course, NEVER_US, entity->fields->facing);
    return kind_solid_at(entity->kind, course_position(&route->course, NEVER_US), facing);
}

static void take_out(struct sim *sim, struct solid_body *body) {
    if (!body->solid)
        return;
    if (body->solid->blocks & BLOCKS_WALKERS)
        steer_meet_edit(sim, body->solid->bounds);
    world_remove_solid(sim->world, body->solid);
    body->solid = NULL;
    list_remove(&sim->new_solids, &body->in_new);
}

void solid_lift(struct sim *sim, struct entity *entity) {
    if (entity->body)
        take_out(sim, entity->body);
    solid_moved(sim, entity);
}

static void follow(struct sim *sim, struct solid_body *body) {
    struct entity *entity = body->entity;
    bool is_solid = entity_is_alive(entity) && entity->kind->solid;
    bool stands = is_solid && !entity->parent && !entity->route && !journey_lane(entity);
    struct solid box = {0};
    if (stands)
        box = kind_solid_at(entity->kind, entity->fields->at, entity->fields->facing);
    if (solid_is_same(body->solid, stands ? &box : NULL))
        return;
    take_out(sim, body);
    box.name = entity->name;
    struct error error;
    if (stands && world_add_solid(sim->world, &box, &body->solid, &error))
        pool_fail_with(&sim->pool, &error);
    solid_renew(sim, entity);
}

void solids_follow(struct sim *sim) {
    for (struct heap_node *node = NULL; (node = heap_pop(&sim->moved_solids, INT64_MAX));)
        follow(sim, OWNER_OF(node, struct solid_body, moved));
    world_end_reuse(sim->world);
}

static void forget_new(struct sim *sim) {
    while (sim->new_solids.first)
        list_remove(&sim->new_solids, sim->new_solids.first);
}

void solids_resume(struct sim *sim) {
    solids_follow(sim);

    forget_new(sim);
}

static bool meets_new_solid(const struct sim *sim, const struct entity *mover, struct point a,
                            struct point b) {
    int32_t height_mm = level_walker_height_mm(sim->content->level);
    LIST_EACH (body, &sim->new_solids, struct solid_body, in_new) {
        if (solid_blocks_leg(body->solid, a, b, mover->kind->radius_mm, height_mm))
            return true;
    }
    return false;
}

static bool is_blocked(const struct sim *sim, const struct entity *mover) {
    const struct route_fields *route = pose_route(mover);
    const struct points points = route->course.points;
    struct point from = pose_position(sim, mover);
    for (size_t i = course_ahead(&route->course, sim->now_us - route->start_us); i < points.count;
         from = points.items[i++])
        if (meets_new_solid(sim, mover, from, points.items[i]))
            return true;
    return false;
}

static void plan_blocked_again(struct sim *sim) {
    VEC(struct entity *) blocked = {0};
    struct rectangle area = {EXTENT_EMPTY, EXTENT_EMPTY};
    LIST_EACH (body, &sim->new_solids, struct solid_body, in_new) {
        area = rectangle_union(area, body->solid->bounds);
    }
    journeys_review(sim, area, meets_new_solid);
    struct entities near = movers_meeting(sim, area);
    for (size_t i = 0; i < near.count; i++) {
        struct entity *mover = near.items[i];
        if (mover->route && is_blocked(sim, mover))
            VEC_PUSH(&sim->pool, &blocked, mover);
    }
    forget_new(sim);
    entities_sort((struct entities){blocked.items, blocked.count});
    for (size_t i = 0; i < blocked.count; i++) {
        /* Planning again may fail an interaction, and so stop another walker. */
        const struct route_fields *route = pose_route(blocked.items[i]);
        if (route && route->speed)
            route_plan_again(sim, blocked.items[i]);
        else
            play_meet_edit(sim, blocked.items[i]);
    }
    pool_free(&sim->pool, (void *)blocked.items);
}

void solids_settle(struct sim *sim) {
    for (solids_follow(sim); sim->new_solids.first; solids_follow(sim)) {
        plan_blocked_again(sim);
    }
}
