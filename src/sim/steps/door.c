/* The `door` and `demolish` steps. */
#include "sim/state/door.h"

#include "content/compile/compiler.h"
#include "sim/senses/senses.h"
#include "sim/state/doorway.h"
#include "sim/steps/effect.h"
#include "sim/steps/journey.h"
#include "sim/steps/refit.h"
#include "sim/steps/root_motion.h"
#include "world/edit.h"

enum { DEFAULT_MESH_RADIUS_MM = 1000 };

static struct maybe_int read_switch(struct reader *in, const struct node *map, const char *key) {
    return node_get(map, key) ? SOME_INT(node_boolean_or(in, map, key, false))
                              : (struct maybe_int){0};
}

void door_compile(struct scope *scope, struct node *map, struct step *step) {
    const struct node *name = step_value(scope, map, step);
    if (map_get_text(&scope->role_names, node_name(scope->in, name, "door")) &&
        !map_get_text(&scope->compiler->content->door_names, name->text))
        reader_fail(scope->in, name->at, "a door step takes a door's own name, not a role");
    step->door = names_door(scope->compiler, name);
    if (!node_get(map, "open") && !node_get(map, "locked"))
        reader_fail(scope->in, map->at, "a door step needs \"open\" or \"locked\"");
    step->open = read_switch(scope->in, map, "open");
    step->locked = read_switch(scope->in, map, "locked");
    step->subject = (struct ref){.kind = REF_ENTITY, .entity = step->door->name};
    lanes_take(scope, step->subject);
}

bool door_prepare(struct attempt *attempt, struct timer_fields *effect) {
    const struct step *step = attempt->step;
    effect->op = (struct op){
        .kind = OP_DOOR, .actor = step->door->name, .open = step->open, .locked = step->locked};
    return true;
}

/* Returns the first walker on its way to the door whose timer is no newer than `newest`. */
static struct entity *next_walker(struct sim *sim, const struct entity *door, int64_t newest) {
    LIST_EACH (timer, &door->timers, struct timer, in_entity) {
        if (timer->fields->kind == TIMER_REACH && timer->row->key.id <= newest)
            return entity_named(sim, timer->fields->op.source);
    }
    return NULL;
}

static bool is_wall(const struct entity *door) {
    return door_state(door)->locked && !door_state(door)->open;
}

static bool meets_locked_door(const struct sim *sim, const struct entity *walker, struct point a,
                              struct point b) {
    struct door_crossing crossing = {.leave_mm = -1};
    (void)walker;
    while (world_next_door(sim->world, a, b, crossing.leave_mm, &crossing))
        if (world_door_is_wall(sim->world, crossing.door))
            return true;
    return !world_on_floor(sim->world, a); /* a walk of no length, inside the door */
}

/* Returns whether a walker is in a door, or is on its edge and about to be. */
static bool is_passing(const struct sim *sim, const struct entity *walker, uint32_t door) {
    const struct route_fields *route = pose_route(walker);
    struct point at = pose_position(sim, walker);
    size_t ahead = course_ahead(&route->course, sim->now_us - route->start_us);
    struct door_crossing next;
    return world_door_at(sim->world, at) == door ||
           (ahead < route->course.points.count &&
            world_next_door(sim->world, at, route->course.points.items[ahead], 0, &next) &&
            next.door == door && next.enter_mm <= SOLID_TOUCH_MM);
}

/* Someone who only stands in the door keeps no side to go back to. */
static void catch_in_door(struct sim *sim, struct entity *actor, uint32_t door) {
    const struct route_fields *route = pose_route(actor);
    if (!route && !steer_is_on(actor) && !actor->queued.first &&
        world_door_at(sim->world, pose_position(sim, actor)) == door)
        doorway_forget(sim, actor);
    if (!route || !route->speed || !is_passing(sim, actor, door))
        return;
    struct maybe_point entry = doorway_entry(sim, actor);
    /* In a door with a bend, there may be no straight way back. */
    entry.set &= world_on_floor(sim->world, entry.value) && !doorway_way_back(sim, actor).count;
    if (entry.set)
        route_refit(sim, actor, entry);
    else
        route_plan_again(sim, actor);
}

static void turn_walkers_back(struct sim *sim, const struct entity *door, uint32_t number) {
    /* A walker caught in the doorway has this door on its new route too, so newer timers are
     * skipped. */
    int64_t newest = sim->counts->timers;
    struct rectangle box = world_door_bounds(sim->world, number);
    struct point middle = {extent_middle(box.x), world_door_place(sim->world, number).y,
                           extent_middle(box.z)};
    struct entities near =
        nearby_actors(sim, middle,
                      point_distance(middle, (struct point){box.x.least, middle.y, box.z.least}) +
                          level_walker_height_mm(sim->content->level));
    for (size_t i = 0; i < near.count; i++)
        if (entity_is_alive(near.items[i]))
            catch_in_door(sim, near.items[i], number);
    for (struct entity *walker = NULL; (walker = next_walker(sim, door, newest));)
        route_plan_again(sim, walker);
    journeys_review(sim, box, meets_locked_door);
}

void door_apply(struct sim *sim, struct entity *entity, const struct timer_fields *effect) {
    const struct op *op = &effect->op;
    const struct door_def *def = map_get_text(&sim->content->door_names, entity->name);
    struct rectangle bounds = world_door_bounds(sim->world, def->number);
    bool was_open = door_state(entity)->open;
    bool was_wall = is_wall(entity);
    if (op->open.set)
        journal_set_bool(&sim->journal, entity->door, FIELD_DOOR_OPEN, op->open.value != 0);
    if (op->locked.set)
        journal_set_bool(&sim->journal, entity->door, FIELD_DOOR_LOCKED, op->locked.value != 0);
    door_adopt(sim, entity->door);
    if (was_wall != is_wall(entity))
        steer_meet_edit(sim, bounds);
    bool locks = !was_wall && is_wall(entity);
    if (locks || (was_open && !door_state(entity)->open))
        plays_meet_edit(sim, bounds);
    if (locks)
        turn_walkers_back(sim, entity, def->number);
}

/* On a grid, radius 0 removes one cell. A mesh has no cells, so it needs a radius. */
void demolish_compile(struct scope *scope, struct node *map, struct step *step) {
    step->to = names_ref(scope, step_value(scope, map, step), "demolish", ALLOW_PLACE);
    step->radius_mm =
        level_mesh(scope->compiler->content->level)
            ? node_number_or(scope->in, map, "radius", &range_reach, DEFAULT_MESH_RADIUS_MM)
            : node_number_or(scope->in, map, "radius", &range_length, 0);
}

bool demolish_prepare(struct attempt *attempt, struct timer_fields *effect) {
    struct spot spot;
    if (!attempt_target(attempt, &attempt->step->to, &spot))
        return false;
    effect->op = (struct op){
        .kind = OP_DEMOLISH, .at = SOME_POINT(spot.at), .radius_mm = attempt->step->radius_mm};
    return true;
}

void demolish_apply(struct sim *sim, struct entity *entity, const struct timer_fields *effect) {
    (void)entity;
    int64_t id = emit_number(sim, FIELD_SESSION_DEMOLITIONS, sim->counts->demolitions);
    struct row *row =
        journal_add(&sim->journal, (struct row_key){TABLE_DEMOLITIONS, NULL, NULL, id, 0});
    journal_set_all(&sim->journal, row,
                    &(struct demolition_fields){effect->op.at.value, effect->op.radius_mm});
    uint64_t before = world_last_edit(sim->world);
    demolition_adopt(sim, row);
    if (world_last_edit(sim->world) != before)
        steer_meet_edit(sim, world_edit(sim->world, before + 1)->area);
}
