/* Steering by velocity, and stepping back out of a locked door: the walks that no step leads. */
#include "sim/schedule/timer.h"
#include "sim/senses/senses.h"
#include "sim/state/doorway.h"
#include "sim/steps/step.h"
#include "world/slide.h"

/* How far beyond its radius something can be and still shape an actor's slide. */
enum { INFLUENCE_MM = 1000 };

static bool is_taken(const struct entity *entity) {
    return entity->lanes.first || entity->parent;
}

static void look_again(struct sim *sim, struct entity *entity) {
    entity->steer_stale = true;
    heap_set(&sim->pool, &sim->idle, &entity->idle, entity->order, 0);
}

void steer_yield(struct sim *sim, struct entity *entity) {
    if (!steer_is_on(entity) && !(entity->row && entity->fields->entered_at.set))
        return;
    route_end_steered(sim, entity);
    look_again(sim, entity);
}

void steer_set(struct sim *sim, struct entity *actor, struct point velocity,
               const struct gate *gate) {
    if (!entity_is_alive(actor) || !actor->kind->actor || is_taken(actor))
        return;
    actor->steered_by_client = sim->asker.kind == ASKER_CLIENT;
    if (point_equal(velocity, actor->fields->velocity))
        return;
    route_end_steered(sim, actor);
    journal_set(&sim->journal, actor->row, FIELD_ENTITY_VELOCITY, &velocity);
    actor->steer_gate = gate ? *gate : (struct gate){0};
    hook_note_busy(sim, actor);
    movers_note(sim, actor);
    look_again(sim, actor);
}

static bool is_near(const struct sim *sim, const struct entity *actor, struct rectangle area) {
    struct point at = pose_position(sim, actor);
    const struct point2 ends[] = {
        point2_of(at),
        point2_of(actor->route ? course_position(&pose_route(actor)->course, NEVER_US) : at)};
    return rectangle_meets(
        area, rectangle_grown(rectangle_around(ends, 2), actor->kind->radius_mm + INFLUENCE_MM));
}

void steer_meet_edit(struct sim *sim, struct rectangle area) {
    struct entities near = movers_meeting(sim, rectangle_grown(area, INFLUENCE_MM));
    for (size_t i = 0; i < near.count; i++)
        if (steer_is_on(near.items[i]) && is_near(sim, near.items[i], area))
            look_again(sim, near.items[i]);
}

void steer_plan_again(struct sim *sim) {
    const struct extent all = {-POINT_LIMIT_MM, POINT_LIMIT_MM};
    steer_meet_edit(sim, (struct rectangle){all, all});
}

/* Returns whether the entity is on its way back out of a locked door, whatever its velocity. */
static bool step_back(struct sim *sim, struct entity *entity, struct gate gate) {
    if (!entity->row || !entity->fields->entered_at.set || is_taken(entity))
        return false;
    struct points back = entity->route ? (struct points){0} : doorway_way_back(sim, entity);
    if (back.count)
        route_start_steered(sim, entity, back, entity->kind->speed, gate);
    return entity->route && pose_route(entity)->speed;
}

bool steer_continue(struct sim *sim, struct entity *entity) {
    bool stale = entity->steer_stale;
    struct gate gate = entity->steer_gate;
    entity->steer_stale = false;
    entity->steer_gate = (struct gate){0};
    if (steer_is_on(entity) && is_taken(entity))
        journal_set(&sim->journal, entity->row, FIELD_ENTITY_VELOCITY, &(struct point){0});
    if (!steer_is_on(entity) || !stale)
        return steer_is_on(entity) || step_back(sim, entity, gate);
    route_end_steered(sim, entity);
    if (step_back(sim, entity, gate))
        return true;
    struct point from = pose_position(sim, entity);
    struct slide slide =
        slide_from(sim->world, from, entity->fields->velocity, entity->kind->radius_mm);
    if (!slide.speed || point_equal(slide.to, from))
        return true;
    struct point *points = SCRATCH(sim, struct point, slide_point_limit(from, slide.to));
    route_start_steered(sim, entity,
                        (struct points){points, slide_drape(sim->world, from, slide.to, points)},
                        slide.speed, gate);
    return true;
}

void sim_visit_steered(const struct sim *sim, void (*visit)(void *context, const char *name),
                       void *context) {
    LIST_EACH (row, &sim->journal.rows[TABLE_ENTITIES], struct row, in_table) {
        const struct entity *entity = map_get_text(&sim->entities, row->key.entity);
        if (entity->steered_by_client && steer_is_on(entity))
            visit(context, entity->name);
    }
}
