/* Tells a tool which entities exist between two ticks, and where. It changes nothing. Before the
 * first tick there are none. */
#pragma once

#include "sim/sim.h"

/* `order` is unique among the entities that exist, and a snapshot keeps it. The name is valid until
 * the next tick. */
typedef void census_visit_fn(void *context, struct cast_member entity, int64_t order);

/* Visits the entities of a kind, or all of them for NULL, in no particular order. */
void census_visit(const struct sim *sim, const struct kind *kind, census_visit_fn *visit,
                  void *context);
/* Returns false if no such entity exists. */
bool census_locate(const struct sim *sim, const char *name, struct point *at);
