/* Finds free names, and keeps the indexes of entities. */
#include "sim/state/entity.h"

#include "base/decimal.h"
#include "record/value.h"
#include "sim/autonomy/autonomy.h"
#include "sim/hooks/hook_names.h"
#include "sim/nearest/vacancies.h"
#include "sim/schedule/timer.h"
#include "sim/senses/senses.h"
#include "sim/state/holders.h"
#include "sim/state/solid.h"
#include "sim/steps/step.h"

#include <string.h>

/* After every entity, and low enough to make an alarm's id from. */
#define WORLD_ORDER ((INT64_C(1) << 36) - 1)

struct entity *entity_named(struct sim *sim, const char *name) {
    if (!name)
        return NULL;
    struct entity *entity = map_get_text(&sim->entities, name);
    if (entity)
        return entity;
    entity = POOL_NEW(&sim->pool, struct entity);
    entity->name = pool_copy_text(&sim->pool, name);
    entity->is_world = sim->content->world && strcmp(name, WORLD_NAME) == 0;
    entity->order = entity->is_world ? WORLD_ORDER : 0;
    map_put_text(&sim->pool, &sim->entities, entity->name, entity);
    list_append(&sim->entity_list, &entity->in_sim);
    return entity;
}

static bool is_for_a_spawn(const struct lane *lane) {
    const struct program *program = lane->interaction->program;
    const struct ref *ref = &program->lanes.items[lane_index(lane)];
    return ref->kind == REF_ROLE && ref->role >= program->declared_roles;
}

/* The name of a loop's earlier copy is not free while the copy has steps left. */
static bool is_an_earlier_copy(const struct entity *entity) {
    LIST_EACH (lane, &entity->lanes, struct lane, in_lanes) {
        if (lane->copy)
            return true;
    }
    return false;
}

bool entity_name_is_free(const struct entity *entity, const struct interaction *spawner) {
    if (entity->row || entity->is_world || entity->reserved || is_an_earlier_copy(entity))
        return false;
    LIST_EACH (lane, &entity->queued, struct lane, in_queued) {
        if (lane->interaction != spawner && is_for_a_spawn(lane))
            return false;
    }
    /* The name's previous entity may have been removed during a step that cannot be stopped. */
    LIST_EACH (lane, &entity->busy, struct lane, in_busy) {
        if (lane->interaction != spawner || respawn_of_lane(spawner->program, lane_index(lane)))
            return false;
    }
    return true;
}

void entity_offer_name(struct sim *sim, struct entity *entity) {
    if (entity->base_name && !entity->row)
        heap_set(&sim->pool, &entity->base_name->spares, &entity->in_spares, entity->number, 0);
}

/* Returns the entity NAME_n for the next n that has not been tried. */
static struct entity *number_copy(struct sim *sim, struct entity *base_name) {
    size_t length = strlen(base_name->name);
    char *numbered = SCRATCH(sim, char, length + 1 + DECIMAL_TEXT_SIZE);
    int64_t number = fixed_max(base_name->free_copy, 2);
    memcpy(numbered, base_name->name, length + 1);
    numbered[length] = '_';
    decimal_format(number, 0, numbered + length + 1);
    struct entity *copy = entity_named(sim, numbered);
    copy->base_name = base_name;
    copy->number = number;
    base_name->free_copy = number + 1;
    return copy;
}

struct entity *entity_free_name(struct sim *sim, const char *name,
                                const struct interaction *spawner) {
    struct entity *base_name = entity_named(sim, name);
    struct entity *copy = base_name;
    VEC(struct entity *) tried = {0};
    while (!entity_name_is_free(copy, spawner)) {
        struct heap_node *spare = heap_pop(&base_name->spares, INT64_MAX);
        copy = spare ? OWNER_OF(spare, struct entity, in_spares) : number_copy(sim, base_name);
        /* The other names are offered again when their entity or copy is removed, or their
         * reservation ends. */
        if (!copy->row && !copy->reserved && !is_an_earlier_copy(copy))
            VEC_PUSH(&sim->pool, &tried, copy);
    }
    for (size_t i = 0; i < tried.count; i++)
        entity_offer_name(sim, tried.items[i]);
    pool_free(&sim->pool, (void *)tried.items);
    return copy;
}

struct list *entity_copies(struct sim *sim, const struct kind *kind) {
    struct list *copies = map_get_text(&sim->copies, kind->name);
    if (!copies) {
        copies = POOL_NEW(&sim->pool, struct list);
        map_put_text(&sim->pool, &sim->copies, kind->name, copies);
    }
    return copies;
}

void entity_adopt(struct sim *sim, struct row *row) {
    const struct content *content = sim->content;
    struct entity *entity = entity_named(sim, row->key.entity);
    entity->row = row;
    entity->fields = row->fields;
    entity->kind = map_get_text(&content->kinds, entity->fields->like);
    ENSURE(entity->kind);
    list_append(entity_copies(sim, entity->kind), &entity->in_copies);
    if (entity->fields->born) {
        entity->order = (int64_t)content->cast.count + entity->fields->born;
    } else {
        const struct cast_member *member = map_get_text(&content->members, entity->name);
        ENSURE(member);
        entity->order = member - content->cast.items;
    }
    autonomy_admit(entity);
    entity->parent = entity_named(sim, entity->fields->parent);
    if (entity->parent)
        list_append(&entity->parent->children, &entity->in_parent);
    nearby_moved(sim, entity);
    solid_adopt(sim, entity);
}

void entity_create(struct sim *sim, struct entity *entity, const struct entity_fields *fields) {
    hook_names_meet_namesake(sim, entity);
    struct row *row =
        journal_add(&sim->journal, (struct row_key){TABLE_ENTITIES, entity->name, NULL, 0, 0});
    struct entity_fields whole = *fields;
    solid_describe(map_get_text(&sim->content->kinds, fields->like), &whole);
    journal_set_all(&sim->journal, row, &whole);
    entity_adopt(sim, row);
}

void entity_destroy(struct sim *sim, struct entity *entity) {
    ENSURE(!entity->route && !entity->parent && !entity->children.first);
    claims_drop_on(sim, entity);
    list_remove(entity_copies(sim, entity->kind), &entity->in_copies);
    entity_drop_vars(sim, entity);
    autonomy_forget(sim, entity);
    nearby_forget(sim, entity);
    vacancies_forget(sim, entity);
    destinations_moved(sim, entity);
    movers_note(sim, entity);
    solid_moved(sim, entity);
    hook_forget_entity(sim, entity);
    heap_remove(&sim->idle, &entity->idle);
    journal_remove(&sim->journal, entity->row);
    entity->row = NULL;
    entity->fields = NULL;
    entity->kind = NULL;
    holders_clear(sim, entity);
    entity_offer_name(sim, entity);
    sim->removals++;
}
