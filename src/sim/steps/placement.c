/* Finds what is in the way of a solid object. */
#include "sim/steps/placement.h"

#include "sim/senses/senses.h"
#include "sim/state/solid.h"
#include "sim/steps/journey.h"
#include "world/solid_fit.h"

#include <stdio.h>
#include <string.h>

static const struct entity *solid_on_its_way(struct sim *sim, const struct solid *box,
                                             const struct entity *own) {
    const struct entity *first = NULL;
    struct entities near = movers_meeting(sim, box->bounds);
    for (size_t i = 0; i < near.count; i++) {
        const struct entity *other = near.items[i];
        if (other == own || !other->route || !other->kind->solid || !entity_is_alive(other) ||
            (first && first->order < other->order))
            continue;
        struct solid resting = solid_at_rest(other);
        if (solids_overlap(box, &resting))
            first = other;
    }
    return first;
}

static struct point position_after(const struct sim *sim, const struct entity *actor,
                                   int64_t after_us) {
    const struct route_fields *route = pose_route(actor);
    return route ? course_position(&route->course, sim->now_us - route->start_us + after_us)
                 : actor->fields->at;
}

static bool would_overlap(const struct sim *sim, const struct solid *box,
                          const struct entity *actor, struct point at) {
    return solid_is_level_with(box, at.y, level_walker_height_mm(sim->content->level)) &&
           solid_distance_mm(box, point2_of(at)) < actor->kind->radius_mm - SOLID_TOUCH_MM;
}

/* An actor on a link cannot stop, so the place where it will land is taken too. */
static const struct entity *actor_landing_in(struct sim *sim, const struct solid *box) {
    const struct entity *first = NULL;
    if (!sim->content->links.count)
        return NULL;
    struct entities near = movers_meeting(sim, box->bounds);
    for (size_t i = 0; i < near.count; i++) {
        const struct entity *actor = near.items[i];
        if (route_is_on_link(actor) && actor->kind->actor &&
            (!first || actor->order < first->order) &&
            would_overlap(sim, box, actor, route_foothold(sim, actor)))
            first = actor;
    }
    return first;
}

static const struct entity *actor_in(struct sim *sim, const struct solid *box,
                                     const struct placement *placement) {
    int32_t height_mm = level_walker_height_mm(sim->content->level);
    int64_t reach_mm =
        point_distance((struct point){0}, box->size) + height_mm + BODY_GREATEST_RADIUS_MM;
    const struct entity *carrier = placement->is_dropped ? pose_carrier(placement->entity) : NULL;
    struct entities near = nearby_actors(sim, box->at, reach_mm);
    for (size_t i = 0; i < near.count; i++) {
        const struct entity *actor = near.items[i];
        if (actor == carrier || actor->parent)
            continue;
        if (would_overlap(sim, box, actor, position_after(sim, actor, placement->after_us)))
            return actor;
    }
    return actor_landing_in(sim, box);
}

const char *placement_obstacle(struct sim *sim, const struct placement *placement) {
    if (!placement->kind->solid)
        return NULL;
    struct solid box = kind_solid_at(placement->kind, placement->pose.at, placement->pose.facing);
    const struct solid *own = solid_of(placement->entity);
    struct solid_obstacle obstacle;
    if (!placement->after_us && solid_is_same(own, &box))
        return NULL;
    if (world_find_obstacle(sim->world, &box, own, &obstacle)) {
        if (obstacle.wall)
            return "a wall";
        return obstacle.door ? sim->content->doors.items[obstacle.door - 1].name
                             : obstacle.solid->name;
    }
    const struct entity *other = solid_on_its_way(sim, &box, placement->entity);
    if (!other && (box.blocks & BLOCKS_WALKERS))
        other = actor_in(sim, &box, placement);
    return other ? other->name : NULL;
}

bool placement_fail(struct attempt *attempt, const char *name, const char *obstacle) {
    size_t size = sizeof "is blocked by " + strlen(obstacle);
    char *why = SCRATCH(attempt->sim, char, size);
    (void)snprintf(why, size, "is blocked by %s", obstacle);
    return attempt_fail(attempt, OUTCOME_BLOCKED, name, why);
}

bool placement_fits(struct attempt *attempt, const struct placement *placement) {
    const char *obstacle = placement_obstacle(attempt->sim, placement);
    return !obstacle || placement_fail(attempt, placement->name, obstacle);
}

bool placement_covers(const struct sim *sim, const struct solid *box, const struct entity *actor) {
    return (box->blocks & BLOCKS_WALKERS) && would_overlap(sim, box, actor, actor->fields->at);
}

bool placement_is_in(struct sim *sim, const struct op *op) {
    if (op->kind != OP_SPAWN && op->kind != OP_PLACE && (op->kind != OP_PARENT || op->parent))
        return false;
    const struct entity *entity = entity_named(sim, op->actor);
    return entity->row && entity->kind->solid;
}

bool placement_of_op_fits(struct attempt *attempt, const struct op *op) {
    struct sim *sim = attempt->sim;
    if (!placement_is_in(sim, op))
        return true;
    const struct entity *entity = entity_named(sim, op->actor);
    bool only_turns = op->kind == OP_PLACE && !op->at.set;
    if (only_turns && (entity->parent || entity->route))
        return true;
    struct placement placement = {entity->name, entity->kind, entity, pose_of(sim, entity),
                                  .is_dropped = op->kind == OP_PARENT};
    if (op->at.set)
        placement.pose.at = op->at.value;
    if (op->facing.set)
        placement.pose.facing = op->facing.value;
    return placement_fits(attempt, &placement);
}
