/* Entities: their names and existence. */
#ifndef TROUPE_SIM_STATE_ENTITY_H
#define TROUPE_SIM_STATE_ENTITY_H

#include "sim/state/state.h"
#include "sim/state/variable.h"

/* NULL for NULL. */
struct entity *entity_named(struct sim *sim, const char *name);

static inline bool entity_is_alive(const struct entity *entity) {
    return entity && entity->row && !entity->is->unborn;
}

/* Nothing has the name, no other interaction is about to spawn under it, and none has a step still
 * running on it. */
bool entity_name_is_free(const struct entity *entity, const struct interaction *spawner);
/* `name` if it is free; otherwise the first of name_2, name_3, ... that is. */
struct entity *entity_free_name(struct sim *sim, const char *name,
                                const struct interaction *spawner);

/* Those that are like it, born or not, by `in_copies` and in no order. */
struct list *entity_copies(struct sim *sim, const struct kind *kind);

void entity_create(struct sim *sim, struct entity *entity, const struct entity_fields *fields);
/* It must have no route, parent or children. */
void entity_destroy(struct sim *sim, struct entity *entity);
/* Index a row that was loaded from a snapshot. */
void entity_adopt(struct sim *sim, struct row *row);
/* Has entity_free_name try the name again, since what kept it has gone. */
void entity_offer_name(struct sim *sim, struct entity *entity);

#endif
