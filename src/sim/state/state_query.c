/* The entities and doors as the simulation has them. */
#include "sim/state/state_query.h"

#include "sim/state/door.h"
#include "sim/state/entity.h"
#include "sim/state/variable.h"

static void visit_entity(const struct sim *sim, const struct entity *entity, struct arena *arena,
                         struct state_query_visitor visitor) {
    struct state_query_entity counted = {0};
    if (!entity || !host_entity(sim, entity->name, &counted.is))
        return;
    counted.parent = entity->is->parent;
    counted.socket = entity->is->socket;
    counted.vars =
        entity_vars_into(sim, entity, arena_alloc(arena, entity->vars.count, sizeof(struct var)));
    visitor.entity(visitor.context, &counted);
}

void state_query_visit(const struct sim *sim, const char *name, struct arena *arena,
                       struct state_query_visitor visitor) {
    if (name) {
        visit_entity(sim, map_get_text(&sim->entities, name), arena, visitor);
        return;
    }
    LIST_EACH (entity, &sim->entity_list, struct entity, in_sim) {
        if (entity->door)
            visitor.door(visitor.context,
                         &(struct state_query_door){entity->name, door_state(entity)->open,
                                                    door_state(entity)->locked});
        else
            visit_entity(sim, entity, arena, visitor);
    }
}
