/* Emits the noise of footsteps. Their times follow from the route and from the distance walked
 * before it, so a footstep with nobody in range leaves no trace in the state or the log. */
#include "sim/senses/senses.h"
#include "sim/steps/effect.h"

/* Returns the entity's route if it is walking and its character makes noise, or else NULL. */
static const struct route_fields *audible_route(const struct entity *entity) {
    const struct route_fields *route = pose_route(entity);
    const struct character *character = route ? entity->kind->character : NULL;
    return character && character->noisy && route->speed ? route : NULL;
}

static int64_t step_noise_mm(const struct entity *walker) {
    const struct character *character = walker->kind->character;
    return character->step_noise_mm[character_gait(character, walker->route_copy.speed)];
}

/* Returns the time of the walk's footstep number `step`, counting from 1. */
static int64_t step_due_us(const struct entity *walker, int64_t step) {
    int64_t along_mm = step * walker->kind->character->stride_mm - walker->fields->walked_mm;
    return walker->route_copy.start_us + fixed_scale(along_mm, SECOND_US, walker->route_copy.speed);
}

/* Returns the distance walked, rounded so that it includes exactly the footsteps that have
 * happened. */
static int64_t walked_mm(const struct sim *sim, const struct entity *walker) {
    int64_t stride_mm = walker->kind->character->stride_mm;
    int64_t length_mm =
        walker->fields->walked_mm +
        fixed_scale(sim->now_us - walker->route_copy.start_us, walker->route_copy.speed, SECOND_US);
    int64_t step = length_mm / stride_mm;
    if (step_due_us(walker, step + 1) <= sim->now_us)
        return (step + 1) * stride_mm;
    return step_due_us(walker, step) > sim->now_us ? step * stride_mm - 1 : length_mm;
}

static int64_t steps_made(const struct sim *sim, const struct entity *walker) {
    return walked_mm(sim, walker) / walker->kind->character->stride_mm;
}

static bool has_listener(struct sim *sim, const struct entity *walker, struct point at,
                         int64_t noise_mm) {
    struct entities near =
        nearby_actors(sim, at, fixed_scale(noise_mm, sim->content->keenest_hearing, FIXED_ONE) + 1);
    for (size_t i = 0; i < near.count; i++) {
        const struct entity *actor = near.items[i];
        int64_t range_mm = fixed_scale(noise_mm, actor->kind->hearing, FIXED_ONE);
        if (actor != walker && range_mm &&
            point_distance(at, pose_position(sim, actor)) <= range_mm)
            return true;
    }
    return false;
}

static void tread(struct sim *sim, struct alarm *alarm) {
    struct entity *walker = OWNER_OF(alarm, struct entity, footstep);
    struct point at = pose_position(sim, walker);
    const struct material *floor = zones_footing(&sim->content->zones, at).material;
    int64_t noise_mm =
        fixed_scale(step_noise_mm(walker), floor ? floor->noise : FIXED_ONE, FIXED_ONE);
    footsteps_resume(sim, walker);
    if (!noise_mm || !has_listener(sim, walker, at, noise_mm))
        return;
    struct timer_fields effect = {.op = {.kind = OP_SOUND,
                                         .actor = walker->name,
                                         .sound = FOOTSTEP_SOUND,
                                         .socket = steps_made(sim, walker) % 2 ? "right" : "left",
                                         .radius_mm = noise_mm}};
    pose_mark_way(sim, walker, &effect.op);
    effect_emit(sim, &effect);
}

void footsteps_resume(struct sim *sim, struct entity *entity) {
    const struct route_fields *route = audible_route(entity);
    if (!route || !step_noise_mm(entity))
        return;
    int64_t due_us = step_due_us(entity, steps_made(sim, entity) + 1);
    entity->footstep.fire = tread;
    if (due_us <= route->start_us + course_duration_us(&route->course))
        alarm_set_on_way(sim, &entity->footstep, due_us, WAY_FOOTSTEP, entity);
}

void footsteps_begin(struct sim *sim, struct entity *entity) {
    if (!audible_route(entity))
        return;
    if (entity->fields->walked_until_us != sim->now_us)
        journal_set_int(&sim->journal, entity->row, FIELD_ENTITY_WALKED, 0);
    footsteps_resume(sim, entity);
}

void footsteps_end(struct sim *sim, struct entity *entity) {
    if (!audible_route(entity))
        return;
    heap_remove(&sim->alarms, &entity->footstep.node);
    journal_set_int(&sim->journal, entity->row, FIELD_ENTITY_WALKED, walked_mm(sim, entity));
    journal_set_int(&sim->journal, entity->row, FIELD_ENTITY_WALKED_UNTIL, sim->now_us);
}
