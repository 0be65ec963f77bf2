/* The faces of a scene that assimp reads. */
#ifndef TROUPE_APPS_IMPORT_SCENE_H
#define TROUPE_APPS_IMPORT_SCENE_H

#include "apps/import/source.h"

/* Offers its faces, with every node's transform applied, until one is refused. A damaged file can
 * make it crash. */
enum status scene_read(const struct mesh_source *source, const struct mesh_sink *sink,
                       struct error *error);

#endif
