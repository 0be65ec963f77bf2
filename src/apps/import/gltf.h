/* Making a glTF or GLB file ready for assimp. */
#ifndef TROUPE_APPS_IMPORT_GLTF_H
#define TROUPE_APPS_IMPORT_GLTF_H

#include "apps/import/source.h"

/* Each refuses what assimp would misread, and adds the file's buffers to the source. */
enum status gltf_prepare_text(struct mesh_source *source, struct error *error);
enum status gltf_prepare_binary(struct mesh_source *source, struct error *error);

#endif
