/* Entities: their names and existence. */
#include "sim/entity.h"

#include "base/decimal.h"
#include "sim/autonomy.h"
#include "sim/claim.h"
#include "sim/hook_timer.h"
#include "sim/nearby.h"
#include "sim/steer.h"

#include <string.h>

struct entity *entity_named(struct sim *sim, const char *name) {
    if (!name)
        return NULL;
    struct entity *entity = map_get_text(&sim->entities, name);
    if (entity)
        return entity;
    entity = POOL_NEW(&sim->pool, struct entity);
    entity->name = pool_copy_text(&sim->pool, name);
    map_put_text(&sim->pool, &sim->entities, entity->name, entity);
    list_append(&sim->entity_list, &entity->in_sim);
    return entity;
}

static bool is_for_a_spawn(const struct lane *lane) {
    const struct program *program = lane->interaction->program;
    const struct ref *ref = &program->lanes.items[lane->row->key.index];
    return ref->kind == REF_ROLE && ref->role >= program->declared_roles;
}

bool entity_name_is_free(const struct entity *entity, const struct interaction *spawner) {
    if (entity->row)
        return false;
    LIST_EACH (lane, &entity->queued, struct lane, in_queued) {
        if (lane->interaction != spawner && is_for_a_spawn(lane))
            return false;
    }
    /* A former bearer may have been removed in the middle of what cannot be stopped. */
    LIST_EACH (lane, &entity->busy, struct lane, in_busy) {
        if (lane->interaction != spawner)
            return false;
    }
    return true;
}

struct entity *entity_free_name(struct sim *sim, const char *name,
                                const struct interaction *spawner) {
    struct entity *first = entity_named(sim, name);
    if (entity_name_is_free(first, spawner))
        return first;
    if (!first->free_copy || first->free_copy_removals != sim->removals)
        first->free_copy = 2;
    first->free_copy_removals = sim->removals;
    size_t length = strlen(name);
    char *numbered = SCRATCH(sim, char, length + 1 + DECIMAL_TEXT_SIZE);
    memcpy(numbered, name, length + 1);
    numbered[length] = '_';
    for (int64_t number = first->free_copy;; number++) {
        decimal_format(number, 0, numbered + length + 1);
        struct entity *copy = entity_named(sim, numbered);
        if (entity_name_is_free(copy, spawner))
            return copy;
        first->free_copy += copy->row && number == first->free_copy;
    }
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
    entity->is = row->fields;
    entity->kind = map_get_text(&content->kinds, entity->is->like);
    ENSURE(entity->kind);
    list_append(entity_copies(sim, entity->kind), &entity->in_copies);
    if (entity->is->born) {
        entity->order = (int64_t)content->cast.count + entity->is->born;
    } else {
        const struct cast_member *member = map_get_text(&content->members, entity->name);
        ENSURE(member);
        entity->order = member - content->cast.items;
    }
    autonomy_admit(sim, entity);
    entity->parent = entity_named(sim, entity->is->parent);
    if (entity->parent)
        list_append(&entity->parent->children, &entity->in_parent);
    nearby_moved(sim, entity);
    steer_adopt(sim, entity);
}

void entity_create(struct sim *sim, struct entity *entity, const struct entity_fields *fields) {
    struct row *row =
        journal_add(&sim->journal, (struct row_key){TABLE_ENTITIES, entity->name, NULL, 0, 0});
    journal_set_all(&sim->journal, row, fields);
    entity_adopt(sim, row);
}

void entity_destroy(struct sim *sim, struct entity *entity) {
    ENSURE(!entity->route && !entity->parent && !entity->children.first);
    claims_drop_on(sim, entity);
    list_remove(entity_copies(sim, entity->kind), &entity->in_copies);
    entity_drop_vars(sim, entity);
    autonomy_forget(sim, entity);
    nearby_forget(sim, entity);
    hook_forget_entity(sim, entity);
    heap_remove(&sim->idle, &entity->idle);
    journal_remove(&sim->journal, entity->row);
    entity->row = NULL;
    entity->is = NULL;
    entity->kind = NULL;
    sim->removals++;
}
