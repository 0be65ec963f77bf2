/* Applying cues to a world state, which gives the world as shown. */
#include "base/fixed.h"
#include "base/text.h"
#include "state/parts.h"

/* ---- Fields, which a cue sets by name */

/* Returns whether a cue's member can set a field: they have one type, or the member is the optional
 * form of the field's. */
static bool can_set(const struct type *member, const struct type *field) {
    if (member->form == FORM_MAYBE_INT && (field->form == FORM_INT || field->form == FORM_BOOL))
        return member->places == field->places;
    return member == field || (member->form == FORM_MAYBE_POINT && field->form == FORM_POINT);
}

static void link_fields(struct world_state *state, enum table table) {
    const struct type *fields = tables[table].fields;
    for (size_t i = 0; i < fields->count; i++) {
        for (size_t k = 0; k < type_cue.count; k++) {
            struct field_link link = {type_cue.members[k], fields->members[i]};
            if (text_equal(link.cue.name, link.field.name) &&
                can_set(link.cue.type, link.field.type))
                VEC_PUSH(state->pool, &state->links[table], link);
        }
    }
}

static void set_fields(struct world_state *state, enum table table, void *fields,
                       const struct cue *cue) {
    if (!state->links[table].count)
        link_fields(state, table);
    for (size_t i = 0; i < state->links[table].count; i++) {
        const struct field_link *link = &state->links[table].items[i];
        const void *value = (const char *)cue + link->cue.offset;
        void *field = (char *)fields + link->field.offset;
        if (type_is_default(link->cue.type, value))
            continue;
        if (link->cue.type == link->field.type)
            world_state_set_field(state, fields, &link->field, value);
        else if (link->field.type->form == FORM_POINT)
            *(struct point *)field = ((const struct maybe_point *)value)->value;
        else if (link->field.type->form == FORM_BOOL)
            *(bool *)field = ((const struct maybe_int *)value)->value != 0;
        else
            *(int64_t *)field = ((const struct maybe_int *)value)->value;
    }
}

/* A kind of cue with no case in apply_to_entity can set only fields and variables. Anything else
 * that it carries would be lost to a client that joins late. */
static void require_all_kept(struct world_state *state, const struct cue *cue) {
    for (size_t i = 0; i < type_cue.count; i++) {
        const struct member *member = &type_cue.members[i];
        bool kept = member->key < CUE_FIRST_PAYLOAD_KEY || member->type == &type_vars ||
                    type_is_default(member->type, (const char *)cue + member->offset);
        for (size_t k = 0; k < state->links[TABLE_ENTITIES].count; k++)
            kept |= state->links[TABLE_ENTITIES].items[k].cue.key == member->key;
        if (!kept)
            pool_fail(state->pool, STATUS_FAILED,
                      "the world state cannot keep `%s` of a cue that changes an entity: add an "
                      "entity field of that name, or a case to src/state/apply_cue.c",
                      member->name);
    }
}

/* ---- Entities */

/* Ends the motion, leaving the entity where it is at the cue's time. */
static void stop_motion(struct pool *pool, struct entity_state *entity, const struct cue *cue) {
    if (!entity->motion.course.points.count)
        return;
    /* Most often the cue is a `stop`, which gives both. */
    if (!cue->at.set)
        entity->fields.at = entity_state_position(entity, cue->at_us);
    if (!cue->facing.set)
        entity->fields.facing = entity_state_facing(entity, cue->at_us);
    pool_free(pool, entity->motion.course.points.items);
    pool_free(pool, entity->motion.course.times_us.items);
    entity->motion = (struct entity_motion){0};
}

/* A walk goes at its speed. A flight, or a clip's root motion, takes its duration. */
static void start_motion(struct pool *pool, struct entity_state *entity, const struct cue *cue) {
    struct points points = cue->points;
    bool is_move = cue->kind == CUE_MOVE;
    bool timed = !is_move || cue->duration_us;
    if (!points.count || cue->speed < 0 || (timed && points.count != 2))
        return;
    stop_motion(pool, entity, cue);
    int64_t *times_us = pool_alloc(pool, points.count, sizeof *times_us);
    if (timed)
        times_us[0] = fixed_max(cue->duration_us, 0);
    else
        course_time(points, fixed_max(cue->speed, 1), times_us);
    points.items = pool_copy(pool, points.items, points.count * sizeof *points.items);
    int64_t offset_us = is_move ? cue->offset_us : 0;
    entity->motion = (struct entity_motion){
        .course = {.points = points,
                   .times_us = {times_us, points.count - 1},
                   .arc_mm = fixed_clamp(cue->arc_mm, -POINT_LIMIT_MM, POINT_LIMIT_MM),
                   .steady = timed},
        .start_us = cue->at_us - offset_us,
        .paused_us = {is_move && !cue->speed, offset_us},
        .cue_kind = cue->kind,
        .op = cue->op,
        .controller = cue->controller,
        .speed = cue->speed};
}

/* A `clip` cue replaces any earlier one of the same operation and controller. */
static void set_clip(struct world_state *state, struct entity_state *entity,
                     const struct cue *cue) {
    for (size_t i = 0; i < entity->clips.count; i++) {
        struct cue *clip = &entity->clips.items[i];
        if (clip->op == cue->op && clip->controller == cue->controller) {
            type_free(state->pool, &type_cue, clip);
            WORLD_STATE_REMOVE(&entity->clips, clip);
            break;
        }
    }
    if (cue->kind != CUE_CLIP || !cue->clip)
        return;
    struct cue copy;
    type_copy(state->pool, &type_cue, &copy, cue);
    VEC_PUSH(state->pool, &entity->clips, copy);
}

/* A spawn starts afresh. The renderer follows it with a `clip` cue for any clip that still plays. */
static void spawn_or_remove(struct world_state *state, struct entity_state *entity, bool spawn) {
    while (entity->vars.count)
        type_free(state->pool, type_vars.item, &entity->vars.items[--entity->vars.count]);
    while (entity->clips.count)
        type_free(state->pool, &type_cue, &entity->clips.items[--entity->clips.count]);
    if (spawn && entity->fields.like) /* the name has been used before */
        type_free(state->pool, tables[TABLE_ENTITIES].fields, &entity->fields);
    entity->exists = spawn;
    WORLD_STATE_NOTIFY(state, var, entity, &(struct var){0});
}

static void set_vars(struct world_state *state, struct entity_state *entity, struct vars vars) {
    for (size_t i = 0; i < vars.count; i++) {
        struct var *var = world_state_var(state, entity, vars.items[i].name);
        type_free(state->pool, &type_value, &var->value);
        type_free(state->pool, &type_trend, &var->trend);
        type_copy(state->pool, &type_value, &var->value, &vars.items[i].value);
        type_copy(state->pool, &type_trend, &var->trend, &vars.items[i].trend);
        world_state_commit_var(state, entity, var);
    }
}

static void apply_to_entity(struct world_state *state, struct entity_state *entity,
                            const struct cue *cue) {
    /* A new place or parent ends both the motion and being carried. */
    if (cue->at.set || cue->parent) {
        stop_motion(state->pool, entity, cue);
        pool_free(state->pool, entity->fields.parent);
        pool_free(state->pool, entity->fields.socket);
        entity->fields.parent = entity->fields.socket = NULL;
    }
    if (cue->kind == CUE_SPAWN || cue->kind == CUE_REMOVE)
        spawn_or_remove(state, entity, cue->kind == CUE_SPAWN);
    set_fields(state, TABLE_ENTITIES, &entity->fields, cue);
    if (!state->poses_only)
        set_vars(state, entity, cue->vars);
    switch (cue->kind) {
    case CUE_CLIP:
    case CUE_CLIP_END:
        if (!state->poses_only)
            set_clip(state, entity, cue);
        if (!cue->points.count)
            return;
        start_motion(state->pool, entity, cue);
        break;
    case CUE_MOVE:
        start_motion(state->pool, entity, cue);
        break;
    case CUE_VARS:
        return;
    case CUE_SPAWN:
    case CUE_REMOVE:
    case CUE_STOP:
    case CUE_PLACE:
    case CUE_PARENT:
        break;
    default:
        require_all_kept(state, cue);
    }
    WORLD_STATE_NOTIFY(state, entity, entity);
}

const struct entity_state *world_state_apply_cue(struct world_state *state, const struct cue *cue) {
    if (cue->actor && cue_has(cue, CUE_CHANGES_ENTITY)) {
        struct entity_state *entity = world_state_entity(state, cue->actor);
        apply_to_entity(state, entity, cue);
        return entity;
    }
    if (cue->kind == CUE_DOOR) {
        struct door_sample *door = world_state_door(state, cue->door);
        set_fields(state, TABLE_DOORS, &door->fields, cue);
        WORLD_STATE_NOTIFY(state, door, door);
    } else if (cue->kind == CUE_DEMOLISH) {
        struct cue copy;
        type_copy(state->pool, &type_cue, &copy, cue);
        VEC_PUSH(state->pool, &state->demolitions, copy);
        WORLD_STATE_NOTIFY(state, demolition, cue);
    } else if (cue_has(cue, CUE_CHANGES_SCENERY)) {
        pool_fail(
            state->pool, STATUS_FAILED,
            "the world state cannot keep a `%s` cue, which changes the scenery: add a case to "
            "src/state/apply_cue.c",
            cue_traits[cue->kind].name);
    }
    return NULL;
}

void world_state_apply_audio(struct world_state *state, const struct audio_cue *cue) {
    if (cue->kind != AUDIO_AMBIENCE)
        return;
    struct audio_cue *loops = state->ambience.items;
    for (size_t i = 0; i < state->ambience.count; i++) {
        if (text_equal(loops[i].source, cue->source) && text_equal(loops[i].sound, cue->sound)) {
            type_free(state->pool, &type_audio_cue, &loops[i]);
            loops[i] = loops[--state->ambience.count];
            break;
        }
    }
    if (!cue->level.value)
        return;
    struct audio_cue copy;
    type_copy(state->pool, &type_audio_cue, &copy, cue);
    copy.steady = false; /* a client that joins late has not heard this level before */
    VEC_PUSH(state->pool, &state->ambience, copy);
}
