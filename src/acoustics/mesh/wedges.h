/* The edges of a mesh that sound may bend round. Everything here runs inside pool_run. */
#ifndef TROUPE_ACOUSTICS_MESH_WEDGES_H
#define TROUPE_ACOUSTICS_MESH_WEDGES_H

#include "world/mesh/rays_tree.h"

/* An edge and two faces that meet there, seen from the side on which the angle is over 180°. The
 * vectors have a length of UNIT. */
struct wedge {
    struct point ends[2];
    int64_t length_mm;
    struct vector inwards[2]; /* square to the edge, along each face */
    struct vector normals[2];
    bool is_lone;   /* no other facet has the edge, so the second face is the back of the first */
    bool is_behind; /* both faces are seen from the back, so it is probably inside something */
};

typedef VEC(struct wedge) wedge_list;

/* Those of the facets that meet a box, for the caller to free. The longest come first, and the
 * order depends on those facets alone. */
wedge_list wedges_find(struct pool *pool, const struct facet_tree *tree, struct box box);

/* Gives a wedge another second face, which goes `inwards` from the edge. */
void wedge_set_second_face(struct wedge *wedge, struct vector inwards);

#endif
