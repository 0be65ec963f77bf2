/* The only way that assimp reaches files. It can open a source's content and its buffers, and
 * nothing else, whatever the mesh names. */
#ifndef TROUPE_APPS_IMPORT_OPENER_H
#define TROUPE_APPS_IMPORT_OPENER_H

#include "apps/import/source.h"

#include <assimp/cfileio.h>

/* The content is the file of this name, followed by the format. */
#define OPENER_MESH_NAME "troupe-imported-mesh."

/* The source must outlive it. */
struct aiFileIO opener_of(const struct mesh_source *source);

#endif
