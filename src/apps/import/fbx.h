/* The unit and axes that an FBX file declares. */
#ifndef TROUPE_APPS_IMPORT_FBX_H
#define TROUPE_APPS_IMPORT_FBX_H

#include "content/level/level_file.h"

struct aiMetadata;

/* `settings` is the metadata of the scene that assimp made of the file, or NULL. */
struct mesh_frame fbx_frame(struct span file, const struct aiMetadata *settings);

#endif
