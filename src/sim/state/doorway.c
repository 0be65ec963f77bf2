/* Finds where an actor entered a doorway, and the way back there. */
#include "sim/state/doorway.h"

#include "sim/state/entity.h"
#include "world/sweep.h"

enum { OUTSIDE_MM = 4 }; /* more than the rounding of a door's edge */

bool doorway_is_shut(const struct world *world, struct point at) {
    uint32_t door = world_door_at(world, at);
    return door && world_door_is_wall(world, door);
}

/* Returns where a straight move out of the door, from inside it, leaves it. */
static struct point edge_towards(const struct world *world, struct point inside,
                                 struct point outside) {
    struct door_crossing crossing;
    int64_t whole = point_distance(inside, outside);
    return world_next_door(world, inside, outside, -1, &crossing)
               ? point_between(inside, outside, fixed_min(crossing.leave_mm + OUTSIDE_MM, whole),
                               whole)
               : inside;
}

struct maybe_point doorway_entry(const struct sim *sim, const struct entity *actor) {
    const struct route_fields *route = pose_route(actor);
    if (!route)
        return actor->fields->entered_at;
    struct point at = pose_position(sim, actor);
    uint32_t door = world_door_at(sim->world, at);
    if (!door)
        return (struct maybe_point){0};
    for (size_t i = course_ahead(&route->course, sim->now_us - route->start_us); i--;) {
        struct point before = route->course.points.items[i];
        if (world_door_at(sim->world, before) != door)
            return SOME_POINT(edge_towards(sim->world, at, before));
        at = before;
    }
    return actor->fields->entered_at;
}

static void remember(struct sim *sim, struct entity *actor, struct maybe_point entry) {
    if (!entry.set && !actor->fields->entered_at.set)
        return;
    journal_set(&sim->journal, actor->row, FIELD_ENTITY_ENTERED_AT, &entry);
    /* It may have to step out now, or may just have done so. */
    heap_set(&sim->pool, &sim->idle, &actor->idle, actor->order, 0);
}

void doorway_forget(struct sim *sim, struct entity *actor) {
    remember(sim, actor, (struct maybe_point){0});
}

void doorway_note_stand(struct sim *sim, struct entity *entity, struct point at) {
    bool may_be_in = world_door_count(sim->world) && entity->kind->actor && !entity->parent &&
                     point_equal(at, pose_position(sim, entity));
    remember(sim, entity, may_be_in ? doorway_entry(sim, entity) : (struct maybe_point){0});
}

/* Returns where a body that is at a door's edge no longer touches the door. */
static struct point clear_of_door(const struct world *world, struct point edge, int32_t radius_mm) {
    struct touch touches[SWEEP_MOST_TOUCHES];
    size_t count = world_touches(world, &(struct sweep){.from = edge}, OUTSIDE_MM, touches);
    struct point by = {0};
    for (size_t i = 0; i < count; i++) {
        int64_t length_mm = fixed_max(radius_mm, SWEEP_LEAST_RADIUS_MM) - touches[i].distance_mm;
        if (i && point2_equal(touches[i].face[0], touches[i].face[1]))
            continue;
        by = point_make(fixed_scale(touches[i].normal.x, length_mm, UNIT_LENGTH), 0,
                        fixed_scale(touches[i].normal.z, length_mm, UNIT_LENGTH));
    }
    struct point to = point_make((int64_t)edge.x + by.x, edge.y, (int64_t)edge.z + by.z);
    return world_sweep(world, &(struct sweep){.from = edge, .to = to, .radius_mm = radius_mm});
}

struct points doorway_way_back(struct sim *sim, const struct entity *actor) {
    if (!world_door_count(sim->world) || actor->parent)
        return (struct points){0};
    struct maybe_point entry = doorway_entry(sim, actor);
    struct point at = pose_position(sim, actor);
    if (!entry.set || !doorway_is_shut(sim->world, at) ||
        !world_on_floor_for(sim->world, entry.value, actor->kind->radius_mm) ||
        world_door_at(sim->world, entry.value) == world_door_at(sim->world, at) ||
        !world_door_leads_straight(sim->world, at, entry.value))
        return (struct points){0};
    struct point *points = SCRATCH(sim, struct point, 3);
    points[0] = at;
    points[1] = entry.value;
    points[2] = clear_of_door(sim->world, entry.value, actor->kind->radius_mm);
    return (struct points){points, point_equal(points[1], points[2]) ? 2 : 3};
}
