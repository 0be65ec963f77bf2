/* Pulling a way through a mesh taut, as if it were a string. It runs inside pool_run. */
#ifndef TROUPE_ACOUSTICS_MESH_PULL_H
#define TROUPE_ACOUSTICS_MESH_PULL_H

#include "world/mesh/rays_scenery.h"

struct bend {
    struct point at;
    struct point edge[2]; /* that it was last seen to rest on; the same point twice if none */
};

typedef VEC(struct bend) bend_list;

/* Set the first four, and zero the rest. */
struct pull {
    struct pool *pool;
    const struct scenery *scenery;
    /* Whether the way must keep out of a door. */
    bool (*avoids)(const void *context, uint32_t door);
    const void *context;
    bend_list way, spare;
    bend_list snags, slid;
    VEC(const struct facet *) nearby; /* the triangle that was last swept */
};

bool pull_is_clear(const struct pull *pull, struct point a, struct point b);
/* Shortens `way`, whose ends stay. Each line that it adds is one that it has seen to be clear. */
void pull_taut(struct pull *pull);
/* About how long `way` will be once it is taut. It casts no rays, and leaves `way` alone. */
int64_t pull_estimate_mm(struct pull *pull);
int64_t bends_length_mm(const bend_list *way);

#endif
