/* Running assimp in a process of its own. */
#ifndef TROUPE_APPS_IMPORT_APART_H
#define TROUPE_APPS_IMPORT_APART_H

#include "apps/import/source.h"

/* As scene_read, but a file on which assimp crashes or cannot finish is only bad input. */
enum status scene_read_apart(const struct mesh_source *source, const struct mesh_sink *sink,
                             struct error *error);

#endif
