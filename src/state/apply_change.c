/* Applying the journal's changes to a world state, which gives the world as decided. */
#include "base/text.h"
#include "log/state_replica.h"
#include "state/parts.h"

static const struct member *find_field(const struct type *type, uint64_t id) {
    for (size_t i = 0; i < type->count; i++)
        if (type->members[i].key == id)
            return &type->members[i];
    return NULL;
}

/* Writes a change's cells into its table's *_fields struct, or clears that if the row is gone. */
static void apply_cells(struct world_state *state, const struct change *change, void *fields) {
    const struct type *type = tables[change->table].fields;
    struct span rest = change->cells;
    if (change->gone)
        type_free(state->pool, type, fields);
    if (change->gone || !rest.size)
        return;
    uint64_t id = 0;
    struct span cell;
    enum codec_result result = codec_enter_map(&rest);
    while (!result && !(result = codec_take_entry(&rest, &id, &cell))) {
        const struct member *field = find_field(type, id);
        struct error error;
        void *value = NULL;
        if (!field)
            continue;
        if (codec_get_new(cell, field->type, &state->scratch, &value, &error))
            pool_fail_with(state->pool, &error);
        world_state_set_field(state, fields, field, value);
    }
    if (result != CODEC_END)
        pool_fail(state->pool, STATUS_DAMAGED, "a malformed change is in the recording");
}

static void change_entity(struct world_state *state, const struct change *change) {
    struct entity_state *entity = world_state_entity(state, change->entity);
    apply_cells(state, change, &entity->fields);
    entity->exists = !change->gone && !entity->fields.unborn;
    WORLD_STATE_NOTIFY(state, entity, entity);
}

static void change_var(struct world_state *state, const struct change *change) {
    struct entity_state *entity = world_state_entity(state, change->entity);
    struct var *var = world_state_var(state, entity, change->name);
    struct var_fields fields = {var->value, var->trend};
    apply_cells(state, change, &fields);
    *var = (struct var){var->name, fields.value, fields.trend};
    world_state_commit_var(state, entity, var);
}

static void change_route(struct world_state *state, const struct change *change) {
    struct entity_state *entity = world_state_entity(state, change->entity);
    if (!entity->route)
        entity->route = POOL_NEW(state->pool, struct route_fields);
    struct route_fields *route = entity->route;
    /* A walk's row has no times, so the motion owns the ones that were worked out for it. */
    if (entity->motion.course.times_us.items != route->course.times_us.items)
        pool_free(state->pool, entity->motion.course.times_us.items);
    apply_cells(state, change, route);
    int64_t *times_us = route->speed > 0
                            ? pool_alloc(state->pool, route->course.points.count, sizeof *times_us)
                            : NULL;
    entity->motion = (struct entity_motion){.course = route_course(route, times_us),
                                            .start_us = route->start_us};
    if (!change->gone && !entity->motion.course.points.count)
        pool_fail(state->pool, STATUS_DAMAGED, "the recording has a route that leads nowhere");
    WORLD_STATE_NOTIFY(state, entity, entity);
}

static void change_door(struct world_state *state, const struct change *change) {
    struct door_sample *door = world_state_door(state, change->entity);
    apply_cells(state, change, &door->fields);
    WORLD_STATE_NOTIFY(state, door, door);
}

static void change_claim(struct world_state *state, const struct change *change) {
    struct entity_state *entity = world_state_entity(state, change->entity);
    size_t i = 0;
    while (i < entity->claims.count && (entity->claims.items[i].interaction != change->id ||
                                        !text_equal(entity->claims.items[i].part, change->name)))
        i++;
    if (i == entity->claims.count)
        VEC_PUSH(
            state->pool, &entity->claims,
            (struct claim_sample){pool_copy_text(state->pool, change->name), NULL, change->id});
    struct claim_sample *claim = &entity->claims.items[i];
    struct claim_fields fields = {claim->by};
    apply_cells(state, change, &fields);
    claim->by = fields.by;
    if (change->gone) {
        pool_free(state->pool, claim->part);
        WORLD_STATE_REMOVE(&entity->claims, claim);
    }
}

/* The tables that a world state keeps. */
static void (*const appliers[TABLE_COUNT])(struct world_state *, const struct change *) = {
    [TABLE_ENTITIES] = change_entity, [TABLE_VARS] = change_var,     [TABLE_ROUTES] = change_route,
    [TABLE_DOORS] = change_door,      [TABLE_CLAIMS] = change_claim,
};

static bool is_kept(int64_t table) {
    return table >= 0 && table < TABLE_COUNT && appliers[table];
}

void world_state_apply_change(struct world_state *state, const struct record *record) {
    /* Not decoding the other tables nearly halves the time. */
    if (!is_kept(state_replica_peek_table(record)))
        return;
    struct change change;
    struct error error;
    state->scratch.pool = state->pool;
    arena_reset(&state->scratch);
    if (record_get(record, &state->scratch, &change, &error))
        pool_fail_with(state->pool, &error);
    if (is_kept(change.table))
        appliers[change.table](state, &change);
}
