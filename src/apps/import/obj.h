/* Reading a Wavefront OBJ file. */
#ifndef TROUPE_APPS_IMPORT_OBJ_H
#define TROUPE_APPS_IMPORT_OBJ_H

#include "apps/import/source.h"

/* Offers its faces until one is refused. It changes the source's content. */
enum status obj_read(struct mesh_source *source, const struct mesh_sink *sink, struct error *error);

#endif
