/* Creating, naming and removing entities. */
#ifndef TROUPE_SIM_STATE_ENTITY_H
#define TROUPE_SIM_STATE_ENTITY_H

#include "sim/state/state.h"
#include "sim/state/variable.h"

/* Returns the entity of that name, creating an empty one if necessary. Returns NULL for NULL. */
struct entity *entity_named(struct sim *sim, const char *name);

static inline bool entity_is_alive(const struct entity *entity) {
    return entity && entity->row && !entity->is->unborn;
}

/* Returns whether a name can be spawned under: nothing has it, no other interaction is about to
 * spawn under it, and no step is still running on it. */
bool entity_name_is_free(const struct entity *entity, const struct interaction *spawner);
/* Returns `name` if it is free, or else the first free one of name_2, name_3 and so on. */
struct entity *entity_free_name(struct sim *sim, const char *name,
                                const struct interaction *spawner);

/* Returns the entities of a kind, including unborn ones, linked by `in_copies` in no particular
 * order. */
struct list *entity_copies(struct sim *sim, const struct kind *kind);

void entity_create(struct sim *sim, struct entity *entity, const struct entity_fields *fields);
/* The entity must have no route, parent or children. */
void entity_destroy(struct sim *sim, struct entity *entity);
/* Indexes a row that was loaded from a snapshot. */
void entity_adopt(struct sim *sim, struct row *row);
/* Lets entity_free_name try this name again, because whatever held it has gone. */
void entity_offer_name(struct sim *sim, struct entity *entity);

#endif
