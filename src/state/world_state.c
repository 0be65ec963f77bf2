/* Applying changes and cues to a world state. */
#include "state/world_state.h"

#include "base/name_index.h"
#include "base/sort.h"
#include "log/state_replica.h"

#include <string.h>

enum { LEAST_TO_FORGET = 256 };

#define NOTIFY(state, callback, ...)                                                               \
    ((state)->observer && (state)->observer->callback                                              \
         ? (state)->observer->callback((state)->observer->context, __VA_ARGS__)                    \
         : (void)0)

/* Removes an item from a VEC, keeping the order of the rest. */
#define REMOVE_ITEM(vec, item)                                                                     \
    memmove(item, (item) + 1, (size_t)((vec)->items + --(vec)->count - (item)) * sizeof *(item))

static const char *copy_name(struct world_state *state, const char *name, const char *what) {
    if (!name)
        pool_fail(state->pool, STATUS_DAMAGED, "the recording speaks of %s with no name", what);
    return pool_copy_text(state->pool, name);
}

/* Each of the next three returns the one of that name, adding it if it is new. */
static struct entity_state *entity_named(struct world_state *state, const char *name) {
    struct entity_state *entity = name ? map_get_text(&state->entities_by_name, name) : NULL;
    if (entity)
        return entity;
    entity = POOL_NEW(state->pool, struct entity_state);
    entity->name = copy_name(state, name, "an entity");
    map_put_text(state->pool, &state->entities_by_name, entity->name, entity);
    list_append(&state->absent, &entity->in_absent);
    return entity;
}

static struct door_sample *door_named(struct world_state *state, const char *name) {
    struct door_sample *door = name ? map_get_text(&state->doors_by_name, name) : NULL;
    if (door)
        return door;
    door = POOL_NEW(state->pool, struct door_sample);
    door->name = copy_name(state, name, "a door");
    map_put_text(state->pool, &state->doors_by_name, door->name, door);
    VEC_PUSH(state->pool, &state->doors, door);
    return door;
}

static void drop_door(struct world_state *state, struct door_sample *door) {
    door->fields.open = true;
    door->fields.locked = false;
    NOTIFY(state, door, door);
    size_t i = 0;
    while (state->doors.items[i] != door)
        i++;
    state->doors.items[i] = state->doors.items[--state->doors.count];
    /* The memory stays, since an observer may keep the name. */
    map_put_text(state->pool, &state->doors_by_name, door->name, NULL);
}

static struct var *var_named(struct world_state *state, struct entity_state *entity,
                             const char *name) {
    struct var *var =
        name ? name_index_find(&entity->var_index, NAMED_ITEMS(&entity->vars), name) : NULL;
    if (var)
        return var;
    struct var added = {.name = copy_name(state, name, "a variable")};
    VEC_PUSH(state->pool, &entity->vars, added);
    size_t place = entity->vars.count - 1;
    name_index_put(state->pool, &entity->var_index, NAMED_ITEMS(&entity->vars), place);
    return &entity->vars.items[place];
}

static void drop_vars_and_clips(struct world_state *state, struct entity_state *entity) {
    while (entity->vars.count)
        type_free(state->pool, type_vars.item, &entity->vars.items[--entity->vars.count]);
    while (entity->clips.count)
        type_free(state->pool, &type_cue, &entity->clips.items[--entity->clips.count]);
    VEC_RELEASE(state->pool, &entity->vars);
    map_release(state->pool, &entity->var_index);
    VEC_RELEASE(state->pool, &entity->clips);
}

static void free_entity(struct world_state *state, struct entity_state *entity) {
    map_put_text(state->pool, &state->entities_by_name, entity->name, NULL);
    list_remove(&state->absent, &entity->in_absent);
    drop_vars_and_clips(state, entity);
    VEC_RELEASE(state->pool, &entity->claims);
    pool_free(state->pool, entity->route);
    pool_free(state->pool, entity->motion.course.points.items);
    pool_free(state->pool, entity->motion.course.times_us.items);
    pool_free(state->pool, entity->motion.link);
    type_free(state->pool, tables[TABLE_ENTITIES].fields, &entity->fields);
    pool_free(state->pool, entity->name);
    pool_free(state->pool, entity);
}

/* The changes that remove an entity's rows come one at a time. */
static bool has_rows(const struct entity_state *entity) {
    return entity->vars.count || entity->claims.count || entity->fields.unborn ||
           (entity->route && !type_is_default(tables[TABLE_ROUTES].fields, entity->route));
}

/* Frees the entities that have gone, once they outnumber the rest. What one of them carried stays
 * where it was until a cue of its own comes, so a carrier is kept. */
static void forget_absent(struct world_state *state) {
    if (state->observer ||
        state->entities_by_name.count < 2 * state->entities_kept + LEAST_TO_FORGET)
        return;
    for (size_t i = 0; i < state->existing.count; i++) {
        const char *parent = state->existing.items[i]->fields.parent;
        struct entity_state *carrier =
            parent ? map_get_text(&state->entities_by_name, parent) : NULL;
        if (carrier && !carrier->exists)
            carrier->is_carrier = true;
    }
    for (struct link *link = state->absent.first; link;) {
        struct entity_state *entity = OWNER_OF(link, struct entity_state, in_absent);
        link = link->next;
        if (!entity->is_carrier && !has_rows(entity))
            free_entity(state, entity);
        else
            entity->is_carrier = false;
    }
    state->entities_kept = state->entities_by_name.count;
}

static void set_exists(struct world_state *state, struct entity_state *entity, bool exists) {
    if (exists && !entity->exists) {
        entity->place = (uint32_t)state->existing.count;
        VEC_PUSH(state->pool, &state->existing, entity);
        list_remove(&state->absent, &entity->in_absent);
    } else if (!exists && entity->exists) {
        struct entity_state *last = state->existing.items[--state->existing.count];
        last->place = entity->place;
        state->existing.items[last->place] = last;
        list_append(&state->absent, &entity->in_absent);
    }
    entity->exists = exists;
}

/* Tells the observer of an edited variable, and removes the variable if it is empty. */
static void commit_var(struct world_state *state, struct entity_state *entity, struct var *var) {
    NOTIFY(state, var, entity, var);
    if (var->value.kind != VALUE_NONE || !type_is_default(&type_trend, &var->trend))
        return;
    size_t place = (size_t)(var - entity->vars.items);
    map_put_text(state->pool, &entity->var_index, var->name, NULL);
    type_free(state->pool, type_vars.item, var);
    *var = entity->vars.items[--entity->vars.count];
    if (place < entity->vars.count)
        name_index_put(state->pool, &entity->var_index, NAMED_ITEMS(&entity->vars), place);
}

/* Replaces a field of a *_fields struct with a deep copy of `value`. */
static void set_field(struct world_state *state, void *fields, const struct member *field,
                      const void *value) {
    type_free(state->pool, field->type, (char *)fields + field->offset);
    type_copy(state->pool, field->type, (char *)fields + field->offset, value);
}

/* ---- Changes, which give the world as decided */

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
        for (size_t table = 0; !field && table < TABLE_COUNT; table++)
            if (find_field(tables[table].fields, id))
                pool_fail(state->pool, STATUS_DAMAGED, "a change has a field of another table");
        if (!field)
            continue;
        if (codec_get_new(cell, field->type, &state->scratch, &value, &error))
            pool_fail_with(state->pool, &error);
        set_field(state, fields, field, value);
    }
    if (result != CODEC_END)
        pool_fail(state->pool, STATUS_DAMAGED, "a malformed change is in the recording");
}

static void change_entity(struct world_state *state, const struct change *change) {
    struct entity_state *entity = entity_named(state, change->entity);
    apply_cells(state, change, &entity->fields);
    set_exists(state, entity, !change->gone && !entity->fields.unborn);
    NOTIFY(state, entity, entity);
}

static void change_var(struct world_state *state, const struct change *change) {
    struct entity_state *entity = entity_named(state, change->entity);
    struct var *var = var_named(state, entity, change->name);
    struct var_fields fields = {var->value, var->trend};
    apply_cells(state, change, &fields);
    *var = (struct var){var->name, fields.value, fields.trend};
    commit_var(state, entity, var);
}

static void change_route(struct world_state *state, const struct change *change) {
    struct entity_state *entity = entity_named(state, change->entity);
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
    NOTIFY(state, entity, entity);
}

static void change_door(struct world_state *state, const struct change *change) {
    struct door_sample *door = door_named(state, change->entity);
    apply_cells(state, change, &door->fields);
    if (change->gone)
        drop_door(state, door);
    else
        NOTIFY(state, door, door);
}

static void change_claim(struct world_state *state, const struct change *change) {
    struct entity_state *entity = entity_named(state, change->entity);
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
        REMOVE_ITEM(&entity->claims, claim);
    }
}

static void change_waiter(struct world_state *state, const struct change *change) {
    struct waiter_sample *waiter = map_get(&state->waiters_by_interaction, (uint64_t)change->id);
    if (!waiter) {
        waiter = POOL_NEW(state->pool, struct waiter_sample);
        waiter->entity = pool_copy_text(state->pool, change->entity);
        waiter->interaction = change->id;
        waiter->place = state->waiters.count;
        VEC_PUSH(state->pool, &state->waiters, waiter);
        map_put(state->pool, &state->waiters_by_interaction, (uint64_t)change->id, waiter);
    }
    apply_cells(state, change, &waiter->fields);
    if (!change->gone)
        return;
    struct waiter_sample *last = state->waiters.items[--state->waiters.count];
    last->place = waiter->place;
    state->waiters.items[last->place] = last;
    map_put(state->pool, &state->waiters_by_interaction, (uint64_t)change->id, NULL);
    pool_free(state->pool, waiter->entity);
    pool_free(state->pool, waiter);
}

/* The tables that a world state keeps. */
static void (*const appliers[TABLE_COUNT])(struct world_state *, const struct change *) = {
    [TABLE_ENTITIES] = change_entity, [TABLE_VARS] = change_var,
    [TABLE_ROUTES] = change_route,    [TABLE_DOORS] = change_door,
    [TABLE_CLAIMS] = change_claim,    [TABLE_WAITERS] = change_waiter,
};

static bool is_kept(int64_t table) {
    return table >= 0 && table < TABLE_COUNT && appliers[table];
}

bool world_state_keeps(const struct record *change) {
    return is_kept(state_replica_peek_table(change));
}

static void apply_kept(struct world_state *state, const struct change *change) {
    forget_absent(state);
    if (is_kept(change->table))
        appliers[change->table](state, change);
}

void world_state_apply_decoded(struct world_state *state, const struct change *change) {
    state->scratch.pool = state->pool;
    arena_reset(&state->scratch);
    apply_kept(state, change);
}

void world_state_apply_change(struct world_state *state, const struct record *record) {
    /* Not decoding the other tables nearly halves the time. */
    if (!world_state_keeps(record))
        return;
    struct change change;
    struct error error;
    state->scratch.pool = state->pool;
    arena_reset(&state->scratch);
    if (record_get(record, &state->scratch, &change, &error))
        pool_fail_with(state->pool, &error);
    apply_kept(state, &change);
}

/* ---- Cues, which give the world as shown. A cue sets fields by name. */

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
            set_field(state, fields, &link->field, value);
        else if (link->field.type->form == FORM_POINT)
            *(struct point *)field = ((const struct maybe_point *)value)->value;
        else if (link->field.type->form == FORM_BOOL)
            *(bool *)field = ((const struct maybe_int *)value)->value != 0;
        else
            *(int64_t *)field = ((const struct maybe_int *)value)->value;
    }
}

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
    pool_free(pool, entity->motion.link);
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
    entity->motion.link = pool_copy_text(pool, cue->link);
}

/* A `clip` cue replaces any earlier one of the same operation and controller. */
static void set_clip(struct world_state *state, struct entity_state *entity,
                     const struct cue *cue) {
    for (size_t i = 0; i < entity->clips.count; i++) {
        struct cue *clip = &entity->clips.items[i];
        if (clip->op == cue->op && clip->controller == cue->controller) {
            type_free(state->pool, &type_cue, clip);
            REMOVE_ITEM(&entity->clips, clip);
            break;
        }
    }
    if (cue->kind != CUE_CLIP || !cue->clip)
        return;
    struct cue copy;
    type_copy(state->pool, &type_cue, &copy, cue);
    VEC_PUSH(state->pool, &entity->clips, copy);
}

/* A spawn starts afresh. The renderer follows it with a `clip` cue for any clip that still plays.
 */
static void spawn_or_remove(struct world_state *state, struct entity_state *entity, bool spawn) {
    drop_vars_and_clips(state, entity);
    if (spawn && entity->fields.like) /* the name has been used before */
        type_free(state->pool, tables[TABLE_ENTITIES].fields, &entity->fields);
    set_exists(state, entity, spawn);
    NOTIFY(state, var, entity, &(struct var){0});
}

static void set_vars(struct world_state *state, struct entity_state *entity, struct vars vars) {
    for (size_t i = 0; i < vars.count; i++) {
        struct var *var = var_named(state, entity, vars.items[i].name);
        type_free(state->pool, &type_value, &var->value);
        type_free(state->pool, &type_trend, &var->trend);
        type_copy(state->pool, &type_value, &var->value, &vars.items[i].value);
        type_copy(state->pool, &type_trend, &var->trend, &vars.items[i].trend);
        commit_var(state, entity, var);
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
    default:
        break;
    }
    NOTIFY(state, entity, entity);
}

const struct entity_state *world_state_find(const struct world_state *state, const char *name) {
    const struct entity_state *entity = map_get_text(&state->entities_by_name, name);
    return entity && entity->exists ? entity : NULL;
}

static int compare_entities(const void *first, const void *second) {
    return strcmp((*(const struct entity_state *const *)first)->name,
                  (*(const struct entity_state *const *)second)->name);
}

struct entity_list world_state_entities(const struct world_state *state, struct arena *arena) {
    size_t size = sizeof(const struct entity_state *);
    struct entity_list list = {
        (const struct entity_state **)arena_alloc(arena, state->existing.count, size),
        state->existing.count};
    for (size_t i = 0; i < list.count; i++)
        list.items[i] = state->existing.items[i];
    sort_items((void *)list.items, list.count, size, compare_entities);
    return list;
}

void world_state_forget(struct world_state *state, const char *name) {
    struct entity_state *entity = map_get_text(&state->entities_by_name, name);
    ENSURE(state->poses_only && entity && !entity->exists);
    free_entity(state, entity);
}

/* Returns the door that a cue removes, or NULL. A reload may give a new door the name of an entity
 * that has yet to leave, and then the cue is the entity's. */
static struct door_sample *door_removed_by(const struct world_state *state, const struct cue *cue) {
    if (cue->kind != CUE_REMOVE || !cue->actor || world_state_find(state, cue->actor))
        return NULL;
    return map_get_text(&state->doors_by_name, cue->actor);
}

const struct entity_state *world_state_apply_cue(struct world_state *state, const struct cue *cue) {
    struct door_sample *gone = door_removed_by(state, cue);
    if (gone) {
        drop_door(state, gone);
        return NULL;
    }
    if (cue->actor && cue_has(cue, CUE_CHANGES_ENTITY)) {
        forget_absent(state);
        struct entity_state *entity = entity_named(state, cue->actor);
        apply_to_entity(state, entity, cue);
        return entity;
    }
    if (cue->kind == CUE_DOOR) {
        struct door_sample *door = door_named(state, cue->door);
        set_fields(state, TABLE_DOORS, &door->fields, cue);
        NOTIFY(state, door, door);
    } else if (cue->kind == CUE_DEMOLISH) {
        struct cue copy;
        type_copy(state->pool, &type_cue, &copy, cue);
        VEC_PUSH(state->pool, &state->demolitions, copy);
        NOTIFY(state, demolition, cue);
    } else if (cue_has(cue, CUE_CHANGES_SCENERY)) {
        pool_fail(
            state->pool, STATUS_FAILED,
            "the world state cannot keep a `%s` cue, which changes the scenery: add a case to "
            "src/state/world_state.c",
            cue_traits[cue->kind].name);
    }
    return NULL;
}

/* The recaps start every entity afresh, and set every door. */
void world_state_begin_scene(struct world_state *state) {
    while (state->demolitions.count)
        type_free(state->pool, &type_cue, &state->demolitions.items[--state->demolitions.count]);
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

uint64_t record_filter_next(struct record_filter *filter, uint64_t kind) {
    filter->keyframes += kind == RECORD_KEYFRAME;
    filter->scenes += kind == RECORD_SCENE;
    if (kind == RECORD_SAVED && filter->keyframes == 1)
        return RECORD_CHANGE;
    if (kind == RECORD_AUDIO_RECAP)
        return RECORD_AUDIO;
    return kind == RECORD_RECAP && filter->scenes == 1 ? RECORD_CUE : kind;
}
