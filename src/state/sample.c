/* Sampling a world state at a time. Nothing here changes the state. */
#include "base/sort.h"
#include "record/value.h"
#include "state/world_state.h"

#include <stdlib.h>
#include <string.h>

/* Returns how far along its course a motion is. */
static int64_t elapsed_us(const struct entity_motion *motion, int64_t at_us) {
    return motion->paused_us.set ? motion->paused_us.value : at_us - motion->start_us;
}

static bool is_unfinished(const struct entity_motion *motion, int64_t at_us) {
    return motion->course.points.count &&
           elapsed_us(motion, at_us) < course_duration_us(&motion->course);
}

struct point entity_state_position(const struct entity_state *entity, int64_t at_us) {
    const struct entity_motion *motion = &entity->motion;
    return motion->course.points.count ? course_position(&motion->course, elapsed_us(motion, at_us))
                                       : entity->fields.at;
}

int64_t entity_state_facing(const struct entity_state *entity, int64_t at_us) {
    const struct entity_motion *motion = &entity->motion;
    return motion->course.points.count
               ? course_facing(&motion->course, elapsed_us(motion, at_us), entity->fields.facing)
               : entity->fields.facing;
}

/* Returns the top of the entity's chain of parents. Operations that are shown out of order can
 * make a loop of parents for a while. */
static const struct entity_state *carrier_of(const struct world_state *state,
                                             const struct entity_state *entity) {
    for (size_t depth = 0; entity->fields.parent && depth < state->entities_by_name.count;
         depth++) {
        const struct entity_state *parent =
            map_get_text(&state->entities_by_name, entity->fields.parent);
        if (!parent)
            break;
        entity = parent;
    }
    return entity;
}

bool world_state_locate(const struct world_state *state, const char *name, int64_t at_us,
                        struct point *at) {
    const struct entity_state *entity = map_get_text(&state->entities_by_name, name);
    if (!entity || !entity->exists)
        return false;
    *at = entity_state_position(carrier_of(state, entity), at_us);
    return true;
}

int64_t world_state_own_facing(const struct world_state *state, const char *name, int64_t at_us) {
    const struct entity_state *entity = map_get_text(&state->entities_by_name, name);
    return entity ? entity_state_facing(entity, at_us) : 0;
}

bool world_state_is_moving(const struct world_state *state, const char *name, int64_t at_us) {
    const struct entity_state *entity = map_get_text(&state->entities_by_name, name);
    const struct entity_motion *motion = entity ? &carrier_of(state, entity)->motion : NULL;
    return motion && !motion->paused_us.set && is_unfinished(motion, at_us);
}

static struct points remaining_points(const struct entity_motion *motion, int64_t at_us,
                                      struct arena *arena) {
    const struct course *course = &motion->course;
    size_t ahead = course_ahead(course, elapsed_us(motion, at_us));
    size_t count = 1 + course->points.count - ahead;
    struct point *points = arena_alloc(arena, count, sizeof *points);
    points[0] = course_position(course, elapsed_us(motion, at_us));
    memcpy(points + 1, course->points.items + ahead, (count - 1) * sizeof *points);
    return (struct points){points, count};
}

/* Returns a `move` cue for the rest of a walk or flight, or NULL if there is none. */
static const struct cue *sample_move(const struct entity_state *entity, int64_t at_us,
                                     struct arena *arena) {
    const struct entity_motion *motion = &entity->motion;
    if (motion->cue_kind != CUE_MOVE || !is_unfinished(motion, at_us))
        return NULL;
    struct cue *cue = arena_alloc(arena, 1, sizeof *cue);
    *cue = (struct cue){CUE_MOVE, at_us, motion->op, entity->name, .speed = motion->speed};
    bool is_flight = motion->course.steady;
    if (!is_flight) {
        cue->points = remaining_points(motion, at_us, arena);
        return cue;
    }
    cue->points = motion->course.points;
    cue->arc_mm = motion->course.arc_mm;
    cue->link = motion->link;
    cue->duration_us = course_duration_us(&motion->course);
    cue->offset_us = elapsed_us(motion, at_us);
    return cue;
}

/* Returns a `clip` cue for the rest of a clip. */
static struct cue sample_clip(const struct entity_motion *motion, struct cue cue, int64_t at_us,
                              struct arena *arena) {
    bool moves = motion->cue_kind == CUE_CLIP && motion->op == cue.op &&
                 motion->controller == cue.controller && is_unfinished(motion, at_us);
    int64_t since_us = at_us - cue.at_us;
    cue.at_us = at_us;
    cue.offset_us += fixed_scale(since_us, cue.rate, FIXED_ONE);
    cue.blend_us = fixed_max(cue.blend_us - since_us, 0);
    cue.points = moves ? remaining_points(motion, at_us, arena) : (struct points){0};
    cue.duration_us = moves ? course_duration_us(&motion->course) - elapsed_us(motion, at_us) : 0;
    return cue;
}

static int compare_claims(const void *first, const void *second) {
    const struct claim_sample *a = first;
    const struct claim_sample *b = second;
    int order = strcmp(a->part ? a->part : "", b->part ? b->part : "");
    return order ? order : compare_numbers(a->interaction, b->interaction);
}

static struct vars sample_vars(const struct entity_state *entity, int64_t at_us,
                               struct arena *arena) {
    struct var *vars = arena_alloc(arena, entity->vars.count, sizeof *vars);
    size_t count = 0;
    for (size_t i = 0; i < entity->vars.count; i++)
        if (entity->vars.items[i].value.kind != VALUE_NONE)
            vars[count++] = trend_advance(entity->vars.items[i], at_us);
    sort_items(vars, count, sizeof *vars, sort_by_name);
    return (struct vars){vars, count};
}

struct entity_sample entity_state_sample(const struct entity_state *entity,
                                         const struct entity_state *carrier, int64_t at_us,
                                         struct arena *arena) {
    struct claim_sample *claims = NULL;
    if (entity->claims.count) {
        claims = arena_alloc(arena, entity->claims.count, sizeof *claims);
        memcpy(claims, entity->claims.items, entity->claims.count * sizeof *claims);
        sort_items(claims, entity->claims.count, sizeof *claims, compare_claims);
    }
    struct cue *clips = arena_alloc(arena, entity->clips.count, sizeof *clips);
    for (size_t i = 0; i < entity->clips.count; i++)
        clips[i] = sample_clip(&entity->motion, entity->clips.items[i], at_us, arena);
    struct entity_sample sample = {.name = entity->name,
                                   .fields = entity->fields,
                                   .vars = sample_vars(entity, at_us, arena),
                                   .claims = {claims, entity->claims.count},
                                   .clips = {clips, entity->clips.count},
                                   .move = sample_move(entity, at_us, arena)};
    sample.fields.at = entity_state_position(carrier, at_us);
    sample.fields.facing = entity_state_facing(carrier, at_us);
    const struct course *course = &entity->motion.course;
    if (course->points.count)
        sample.destination = SOME_POINT(course->points.items[course->points.count - 1]);
    return sample;
}

bool world_state_sample_entity(const struct world_state *state, const char *name, int64_t at_us,
                               struct arena *arena, struct entity_sample *sample) {
    const struct entity_state *entity = map_get_text(&state->entities_by_name, name);
    if (!entity || !entity->exists)
        return false;
    *sample = entity_state_sample(entity, carrier_of(state, entity), at_us, arena);
    return true;
}

static int compare_wishes(const struct waiter_fields *a, const struct waiter_fields *b) {
    int order = strcmp(a->wants ? a->wants : "", b->wants ? b->wants : "");
    order = order ? order : strcmp(a->part ? a->part : "", b->part ? b->part : "");
    return order ? order : compare_numbers(a->any, b->any);
}

static int compare_waiters(const void *first, const void *second) {
    const struct waiter_sample *a = first;
    const struct waiter_sample *b = second;
    int order = compare_wishes(&a->fields, &b->fields);
    order = order ? order : compare_numbers(a->fields.ticket, b->fields.ticket);
    return order ? order : compare_numbers(a->interaction, b->interaction);
}

static struct waiter_sample *sample_waiters(const struct world_state *state, struct arena *arena) {
    size_t count = state->waiters.count;
    struct waiter_sample *waiters = arena_alloc(arena, count, sizeof *waiters);
    for (size_t i = 0; i < count; i++)
        waiters[i] = *state->waiters.items[i];
    sort_items(waiters, count, sizeof *waiters, compare_waiters);
    for (size_t i = 1; i < count; i++)
        if (!compare_wishes(&waiters[i - 1].fields, &waiters[i].fields))
            waiters[i].ahead = waiters[i - 1].ahead + 1;
    return waiters;
}

/* Sorting these is quicker than sorting the samples, which are large. */
struct named_entity {
    const char *name;
    const struct entity_state *entity;
};

struct world_sample world_state_sample(const struct world_state *state, int64_t at_us,
                                       struct arena *arena) {
    size_t count = state->existing.count;
    struct named_entity *order = arena_alloc(arena, count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = (struct named_entity){state->existing.items[i]->name, state->existing.items[i]};
    qsort(order, count, sizeof *order, sort_by_name);
    struct entity_sample *entities = arena_alloc(arena, count, sizeof *entities);
    for (size_t i = 0; i < count; i++)
        entities[i] =
            entity_state_sample(order[i].entity, carrier_of(state, order[i].entity), at_us, arena);
    struct door_sample *doors = arena_alloc(arena, state->doors.count, sizeof *doors);
    for (size_t i = 0; i < state->doors.count; i++)
        doors[i] = *state->doors.items[i];
    sort_items(doors, state->doors.count, sizeof *doors, sort_by_name);
    const struct entity_state *world = map_get_text(&state->entities_by_name, WORLD_NAME);
    return (struct world_sample){at_us,
                                 {entities, count},
                                 {doors, state->doors.count},
                                 {state->demolitions.items, state->demolitions.count},
                                 {state->ambience.items, state->ambience.count},
                                 world && !world->exists ? sample_vars(world, at_us, arena)
                                                         : (struct vars){0},
                                 {sample_waiters(state, arena), state->waiters.count}};
}
