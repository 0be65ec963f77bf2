/* Hearing on a mesh. Everything here runs inside pool_run. */
#ifndef TROUPE_ACOUSTICS_MESH_AIRWAYS_H
#define TROUPE_ACOUSTICS_MESH_AIRWAYS_H

#include "acoustics/question.h"

struct airways;

struct airways *airways_create(struct pool *pool, const struct world *world,
                               struct sector_source source);
/* What is not the pool's. This needs no pool_run, and takes NULL. */
void airways_release(struct airways *airways);
void airways_answer(struct airways *airways, const struct question *question);

#endif
