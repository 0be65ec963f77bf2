/* Places the waypoints of a block, mostly along the edges that sound bends around. Call inside
 * pool_run. */
#ifndef TROUPE_ACOUSTICS_MESH_PLACEMENT_H
#define TROUPE_ACOUSTICS_MESH_PLACEMENT_H

#include "acoustics/mesh/cube.h"
#include "acoustics/mesh/sightline.h"
#include "acoustics/mesh/waypoint.h"
#include "world/mesh/bvh.h"

enum {
    PLACEMENT_MOST = 1024,     /* the most waypoints in a block, however detailed the mesh is */
    PLACEMENT_MARGIN_MM = 500, /* nothing further outside a block affects its waypoints */
};

/* Initialise `pool` and `lines`; the other members start as zero. */
struct placement {
    struct pool *pool;
    struct sightlines *lines;
    struct box box;
    VEC(struct waypoint) found;
};

/* Fills in `found` with the block's waypoints. */
void placement_run(struct placement *placement, struct cube block);

/* Wedges are the edges of a mesh that sound may diffract around (wedges.c). */

/* An edge and two faces that meet there, seen from the side where the angle exceeds 180 degrees.
 * The vectors have a length of UNIT. */
struct wedge {
    struct point ends[2];
    int64_t length_mm;
    struct vector inwards[2]; /* along each face, perpendicular to the edge */
    struct vector normals[2];
    bool is_lone;   /* no other facet has the edge, so the second face is the back of the first */
    bool is_behind; /* both faces are seen from the back, so it is probably inside a solid */
};

typedef VEC(struct wedge) wedge_list;

/* Returns the wedges of the facets that meet a box; the caller frees them. The longest come first,
 * and the order depends only on those facets. */
wedge_list wedges_find(struct pool *pool, const struct facet_tree *tree, struct box box);

/* Replaces a wedge's second face by one that extends from the edge in the direction `inwards`. */
void wedge_set_second_face(struct wedge *wedge, struct vector inwards);

#endif
