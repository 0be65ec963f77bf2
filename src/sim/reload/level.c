/* Moves entities out of new walls, and plans walks again. */
#include "base/decimal.h"
#include "sim/reload/reload.h"
#include "sim/steps/effect.h"
#include "sim/steps/follow.h"
#include "sim/steps/journey.h"
#include "sim/steps/refit.h"
#include "world/nearest_floor.h"

static bool is_over_floor(const struct world *world, struct point at) {
    return world_on_floor(world, world_floor_below(world, at));
}

/* Returns whether the edit has made the point worse to be at. One that was never on the floor, such
 * as a seat or a shelf, is no worse for still being off it. */
static bool is_spoilt(const struct edit *edit, struct point at) {
    const struct world *before = edit->old_world;
    const struct world *after = edit->sim->world;
    if (!edit->moves_walls || world_on_floor(after, at))
        return false;
    return world_on_floor(before, at) || (is_over_floor(before, at) && !is_over_floor(after, at)) ||
           (!world_in_wall(before, at) && world_in_wall(after, at));
}

static bool is_declared_off_floor(const struct edit *edit, const struct entity *entity) {
    const struct kind *former = cast_former_kind(edit, entity);
    struct point at = entity->fields->at;
    return !entity->kind->actor && !world_on_floor(edit->old_world, at) &&
           (point_equal(at, entity->kind->at) || (former && point_equal(at, former->at)));
}

static bool is_stranded(const struct edit *edit, const struct entity *entity) {
    const struct world *world = edit->sim->world;
    const struct kind *former = cast_former_kind(edit, entity);
    struct point at = pose_position(edit->sim, entity);
    if (entity->kind->actor && former && !former->actor && !is_over_floor(world, at))
        return true;
    return is_spoilt(edit, at) && (entity->route || !is_declared_off_floor(edit, entity));
}

static void note_move(struct sim *sim, const char *name, struct point to) {
    char digits[3][DECIMAL_TEXT_SIZE];
    adjustment_put(sim, "moved", name, 0, "%s was put on the nearest floor, at [%s, %s, %s]", name,
                   decimal_format(to.x, 3, digits[0]), decimal_format(to.y, 3, digits[1]),
                   decimal_format(to.z, 3, digits[2]));
}

static void plan_again(struct sim *sim, struct entity *walker, struct maybe_point from) {
    const struct interaction *interaction = route_interaction(walker);
    bool arrives = route_refit(sim, walker, from);
    if (interaction)
        adjustment_put(sim, arrives ? "rerouted" : "unreachable", walker->name, interaction->id,
                       arrives ? "%s's walk was planned again" : "%s's walk can no longer arrive",
                       walker->name);
}

static bool is_walking(const struct entity *entity) {
    return entity->route && pose_route(entity)->speed;
}

void reload_put_on_floor(struct sim *sim, struct entity *entity, struct point near) {
    struct maybe_point floor = {0};
    floor.set = world_nearest_floor(sim->world, near, &floor.value);
    if (floor.set)
        note_move(sim, entity->name, floor.value);
    if (is_walking(entity))
        plan_again(sim, entity, floor);
    else
        route_put(sim, entity, floor);
}

/* A flight may pass over a wall, but root motion may not pass through one. */
static void repair_motion(const struct edit *edit, struct entity *entity) {
    struct sim *sim = edit->sim;
    const struct route_fields *route = pose_route(entity);
    struct point at = pose_position(sim, entity);
    struct point end = course_position(&route->course, NEVER_US);
    bool on_ground = route->course.points.count > 2; /* a flight has only its two ends */
    if (on_ground && edit->moves_walls && world_can_walk(edit->old_world, at, end) &&
        !world_can_walk(sim->world, at, end))
        reload_put_on_floor(sim, entity, at);
    else if (is_spoilt(edit, end))
        reload_put_on_floor(sim, entity, end);
}

/* A clip event may be about to put or spawn the entity in a new wall. */
static void repair_pending(const struct edit *edit, const struct entity *entity) {
    struct sim *sim = edit->sim;
    int64_t newest = sim->counts->timers;
    LIST_EACH (timer, &entity->timers, struct timer, in_entity) {
        const struct op *op = &timer->fields->op;
        struct point floor;
        if (timer->row->key.id > newest || (op->kind != OP_PLACE && op->kind != OP_SPAWN) ||
            !op->at.set || !is_spoilt(edit, op->at.value) ||
            !world_nearest_floor(sim->world, op->at.value, &floor))
            continue;
        note_move(sim, entity->name, floor);
        timer_follow_with(sim, timer, (struct op){.kind = OP_PLACE, .at = SOME_POINT(floor)});
    }
}

static bool has_another_radius(const struct edit *edit, const struct entity *entity) {
    const struct kind *former = cast_former_kind(edit, entity);
    return former && former->radius_mm != entity->kind->radius_mm;
}

static bool changes_links(const struct edit *edit) {
    struct nav_links before = edit->before->links;
    struct nav_links after = edit->after->links;
    bool same = before.count == after.count;
    for (size_t i = 0; same && i < after.count; i++) {
        const struct nav_link *a = &before.items[i];
        const struct nav_link *b = &after.items[i];
        same = text_equal(a->name, b->name) && point_equal(a->from, b->from) &&
               point_equal(a->to, b->to) && a->cost_mm == b->cost_mm && a->one_way == b->one_way;
    }
    return !same;
}

static bool has_stale_journey(const struct entity *walker) {
    const struct lane *lane = journey_lane(walker);
    return lane && lane->fields->journey.stale;
}

static void repair(const struct edit *edit, struct entity *entity) {
    struct sim *sim = edit->sim;
    repair_pending(edit, entity);
    if (!entity_is_alive(entity) || entity->parent)
        return;
    if (entity->route && !is_walking(entity))
        repair_motion(edit, entity);
    else if (is_stranded(edit, entity))
        reload_put_on_floor(sim, entity, pose_position(sim, entity));
    else if (is_walking(entity) &&
             (edit->moves_walls || has_stale_journey(entity) || cast_is_recast(edit, entity) ||
              has_another_radius(edit, entity)))
        plan_again(sim, entity, (struct maybe_point){0});
}

/* Those who stand still are moved first, since a walk may lead to one of them. A newly placed
 * object may have been declared in a wall on purpose. */
void level_repair(const struct edit *edit) {
    struct sim *sim = edit->sim;
    struct entities all = reload_entities(sim);
    size_t walkers = 0;
    bool spoils_journeys = edit->moves_walls || changes_links(edit);
    for (size_t i = 0; i < all.count; i++) {
        struct entity *entity = all.items[i];
        if (spoils_journeys || (journey_lane(entity) && has_another_radius(edit, entity)))
            journey_spoil(sim, entity);
        follow_refit(sim, entity);
        if (is_walking(entity))
            all.items[walkers++] = entity;
        else if (entity->row && !cast_is_newly_placed(edit, entity))
            repair(edit, entity);
    }
    for (size_t i = 0; i < walkers; i++)
        repair(edit, all.items[i]);
    if (edit->moves_walls)
        steer_plan_again(sim);
}
