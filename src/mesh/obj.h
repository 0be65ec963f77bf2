/* Reading a Wavefront OBJ file. */
#ifndef TROUPE_MESH_OBJ_H
#define TROUPE_MESH_OBJ_H

#include "mesh/source.h"

/* Offers its faces until one is refused. It changes the source's content. */
enum status obj_read(struct mesh_source *source, const struct mesh_sink *sink, struct error *error);

#endif
