/* Whether two points of a mesh's air see each other. The answer is the same from either end. */
#ifndef TROUPE_ACOUSTICS_MESH_SIGHTLINE_H
#define TROUPE_ACOUSTICS_MESH_SIGHTLINE_H

#include "world/mesh/rays_scenery.h"

enum { SIGHTLINE_DIRECTIONS = 48 };

enum sightline { SIGHTLINE_BLOCKED, SIGHTLINE_CLEAR, SIGHTLINE_THROUGH_DOOR /* open or closed */ };

/* Set `scenery`, and zero the rest. */
struct sightlines {
    const struct scenery *scenery;
    /* The last two facets that blocked a line in each direction. They are tried first, which only
     * saves time: most lines from one point are blocked by the same few walls. */
    const struct facet *blockers[SIGHTLINE_DIRECTIONS][2];
};

enum sightline sightline_between(struct sightlines *lines, struct point from, struct point to);

#endif
