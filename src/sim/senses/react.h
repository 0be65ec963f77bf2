/* What hearing and sight share: what an entity pays no heed to, and how it starts a reaction. */
#ifndef TROUPE_SIM_SENSES_REACT_H
#define TROUPE_SIM_SENSES_REACT_H

#include "sim/schedule/lane.h"

/* Either of `sound` and `other` may be NULL. */
bool react_ignores(const struct entity *entity, const char *sound, const struct entity *other);
/* Has it begin on the next tick, unless the entity is already at it. */
void react_start(struct sim *sim, struct entity *entity, const struct program *reaction,
                 struct binding other, struct gate gate);
/* It is about to be removed, so the reactions to it that have yet to begin get its place instead.
 */
void react_forget(struct sim *sim, const struct entity *other);

#endif
