/* Finding, adding and editing the entities, doors and variables of a world state. */
#include "state/parts.h"

#include "record/trend.h"

static const char *copy_name(struct world_state *state, const char *name, const char *what) {
    if (!name)
        pool_fail(state->pool, STATUS_DAMAGED, "the recording speaks of %s with no name", what);
    return pool_copy_text(state->pool, name);
}

struct entity_state *world_state_entity(struct world_state *state, const char *name) {
    struct entity_state *entity = name ? map_get_text(&state->entities_by_name, name) : NULL;
    if (entity)
        return entity;
    entity = POOL_NEW(state->pool, struct entity_state);
    entity->name = copy_name(state, name, "an entity");
    map_put_text(state->pool, &state->entities_by_name, entity->name, entity);
    VEC_PUSH(state->pool, &state->entities, entity);
    return entity;
}

struct door_sample *world_state_door(struct world_state *state, const char *name) {
    struct door_sample *door = name ? map_get_text(&state->doors_by_name, name) : NULL;
    if (door)
        return door;
    door = POOL_NEW(state->pool, struct door_sample);
    door->name = copy_name(state, name, "a door");
    map_put_text(state->pool, &state->doors_by_name, door->name, door);
    VEC_PUSH(state->pool, &state->doors, door);
    return door;
}

struct var *world_state_var(struct world_state *state, struct entity_state *entity,
                            const char *name) {
    size_t low = 0;
    for (size_t high = entity->vars.count; name && low < high;) {
        size_t middle = (low + high) / 2;
        int order = strcmp(entity->vars.items[middle].name, name);
        if (!order)
            return &entity->vars.items[middle];
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    struct var added = {.name = copy_name(state, name, "a variable")};
    VEC_PUSH(state->pool, &entity->vars, added);
    struct var *var = &entity->vars.items[low];
    memmove(var + 1, var, (entity->vars.count - 1 - low) * sizeof *var);
    *var = added;
    return var;
}

void world_state_commit_var(struct world_state *state, struct entity_state *entity,
                            struct var *var) {
    WORLD_STATE_NOTIFY(state, var, entity, var);
    if (var->value.kind != VALUE_NONE || !type_is_default(&type_trend, &var->trend))
        return;
    type_free(state->pool, type_vars.item, var);
    WORLD_STATE_REMOVE(&entity->vars, var);
}

void world_state_set_field(struct world_state *state, void *fields, const struct member *field,
                           const void *value) {
    type_free(state->pool, field->type, (char *)fields + field->offset);
    type_copy(state->pool, field->type, (char *)fields + field->offset, value);
}

uint64_t record_filter_next(struct record_filter *filter, uint64_t kind) {
    filter->keyframes += kind == RECORD_KEYFRAME;
    filter->scenes += kind == RECORD_SCENE;
    if (kind == RECORD_SAVED && filter->keyframes == 1)
        return RECORD_CHANGE;
    return kind == RECORD_RECAP && filter->scenes == 1 ? RECORD_CUE : kind;
}
