/* Line-of-sight tests for the acoustic graph. The answer is the same from either end. */
#ifndef TROUPE_ACOUSTICS_MESH_SIGHTLINE_H
#define TROUPE_ACOUSTICS_MESH_SIGHTLINE_H

#include "world/mesh/collider.h"

enum { SIGHTLINE_DIRECTIONS = 48 };

enum sightline { SIGHTLINE_BLOCKED, SIGHTLINE_CLEAR, SIGHTLINE_THROUGH_DOOR /* open or closed */ };

/* Initialise `collider`; the other member starts as zero. */
struct sightlines {
    const struct collider *collider;
    /* The last two facets that blocked a line in each direction. They are tried first, which only
     * saves time: most lines from one point are blocked by the same few walls. */
    const struct facet *blockers[SIGHTLINE_DIRECTIONS][2];
};

enum sightline sightline_between(struct sightlines *lines, struct point from, struct point to);

#endif
