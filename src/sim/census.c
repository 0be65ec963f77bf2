/* Listing the entities that exist. */
#include "sim/census.h"

#include "sim/state/entity.h"

static void offer(const struct entity *entity, census_visit_fn *visit, void *context) {
    if (entity_is_alive(entity))
        visit(context, (struct cast_member){entity->name, entity->kind}, entity->order);
}

void census_visit(const struct sim *sim, const struct kind *kind, census_visit_fn *visit,
                  void *context) {
    const struct list *copies = kind ? map_get_text(&sim->copies, kind->name) : NULL;
    if (copies)
        LIST_EACH (entity, copies, const struct entity, in_copies)
            offer(entity, visit, context);
    if (!kind)
        LIST_EACH (entity, &sim->entity_list, const struct entity, in_sim)
            offer(entity, visit, context);
}

bool census_locate(const struct sim *sim, const char *name, struct point *at) {
    const struct entity *entity = map_get_text(&sim->entities, name);
    if (entity_is_alive(entity))
        *at = pose_position(sim, entity);
    return entity_is_alive(entity);
}
