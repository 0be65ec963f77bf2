/* Frees the entities that have no row and that nothing waits for, so that a session may use any
 * number of names. They are freed together and between ticks, because code within a tick keeps
 * pointers to an entity that it has just removed. */
#include "sim/state/forget.h"

#include "sim/senses/senses.h"

enum { LEAST_NEW_NAMES = 256 };

/* Every row that has an entity's name is in one of its lists, and so is whatever points to it. */
static bool is_in_use(const struct entity *entity) {
    const struct list *lists[] = {&entity->lanes,     &entity->claims,        &entity->queues,
                                  &entity->followers, &entity->follows,       &entity->interactions,
                                  &entity->timers,    &entity->taken_offers,  &entity->holders,
                                  &entity->children,  &entity->lineup.cohorts};
    const struct heap_node *nodes[] = {&entity->arrival.node,  &entity->footstep.node,
                                       &entity->crossing.node, &entity->look.node,
                                       &entity->idle,          &entity->stale};
    if (entity->row || entity->door || entity->is_world || entity->reserved || entity->listing ||
        tree_first(&entity->lineup.by_interaction) ||
        (entity->body && (entity->body->solid || entity->body->moved.place)))
        return true;
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (lists[i]->first)
            return true;
    for (size_t i = 0; i < COUNT_OF(nodes); i++)
        if (nodes[i]->place)
            return true;
    return false;
}

/* The search for a free NAME_n starts afresh, as it does after a restore. */
static void forget_numbering(struct sim *sim, struct entity *entity) {
    VEC_RELEASE(&sim->pool, &entity->spares.entries);
    entity->in_spares = (struct heap_node){0};
    entity->base_name = NULL;
    entity->free_copy = entity->number = 0;
}

static void free_entity(struct sim *sim, struct entity *entity) {
    struct pool *pool = &sim->pool;
    destinations_forget(sim, entity);
    movers_forget(sim, entity);
    map_put_text(pool, &sim->entities, entity->name, NULL);
    list_remove(&sim->entity_list, &entity->in_sim);
    pool_free(pool, entity->body);
    pool_free(pool, entity->times_us);
    pool_free(pool, (void *)entity->zones.items);
    pool_free(pool, entity->sightings.items);
    pool_free(pool, entity->name);
    pool_free(pool, entity);
}

void forget_names(struct sim *sim) {
    /* Waiting for a share of new names makes the cost a constant for each of them. */
    if (sim->entities.count < sim->names_kept + sim->names_kept / 2 + LEAST_NEW_NAMES)
        return;
    for (struct link *link = sim->entity_list.first; link;) {
        struct entity *entity = OWNER_OF(link, struct entity, in_sim);
        link = link->next;
        forget_numbering(sim, entity);
        if (!is_in_use(entity))
            free_entity(sim, entity);
    }
    sim->names_kept = sim->entities.count;
}
