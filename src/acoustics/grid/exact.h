/* The exact shortest ways through the air of a grid, from one source to many ears. */
#ifndef TROUPE_ACOUSTICS_GRID_EXACT_H
#define TROUPE_ACOUSTICS_GRID_EXACT_H

#include "acoustics/question.h"

/* A check that is still open, and where in the air its ear counts as being. */
struct listener {
    struct hearing_check *check;
    struct point ear;
};

struct exact;

/* Both run inside pool_run. The world must be a grid. */
struct exact *exact_create(struct pool *pool, const struct world *world);
/* Sets `heard` and `path_mm` for those who hear, and the points of the trace. The source must be in
 * free space. */
void exact_search(struct exact *exact, const struct question *question, struct point source,
                  const struct listener *listeners, size_t count);

#endif
