/* Keeps the world's solids in step with the entities. An object's box is in the world while the
 * object exists and stands: not while it is carried or moving. That follows from the rows, so a
 * snapshot holds nothing more.
 *
 * One step can change a pose several times, so the world follows only between steps. */
#pragma once

#include "sim/state/state.h"

/* Call when an entity appears, goes or is placed, or its route or parent changes. */
static inline void solid_moved(struct sim *sim, struct entity *entity) {
    if (entity->body)
        heap_set(&sim->pool, &sim->moved_solids, &entity->body->moved, entity->order, 0);
}

/* Call when an entity's row is new or restored. */
void solid_adopt(struct sim *sim, struct entity *entity);
/* Returns the entity's box if it is in the world, or else NULL. */
static inline const struct solid *solid_of(const struct entity *entity) {
    return entity && entity->body ? entity->body->solid : NULL;
}

/* Returns the box where a solid that has a route will come to rest. */
struct solid solid_at_rest(const struct entity *entity);

/* Takes the entity's box out of the world until the world next follows, so that the entity can plan
 * a walk without going round itself. */
void solid_lift(struct sim *sim, struct entity *entity);
/* Brings the world up to date. */
void solids_follow(struct sim *sim);
/* Does that for a restored simulation, whose walks already go round its solids. */
void solids_resume(struct sim *sim);
/* Makes the next solids_settle treat the entity's box as newly put down. */
void solid_renew(struct sim *sim, struct entity *entity);
/* Brings the world up to date, and plans again every walk that a newly placed solid blocks. */
void solids_settle(struct sim *sim);

/* Sets the fields that tell hosts the shape of the kind's box. */
static inline void solid_describe(const struct kind *kind, struct entity_fields *fields) {
    fields->solid = kind->solid ? kind->solid->size : (struct point){0};
    fields->solid_at = kind->solid ? kind->solid->at : (struct point){0};
}
