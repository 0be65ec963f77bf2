/* The mesh importer that the commands pass to content_load. Only the program links it, so that
 * libtroupe does not need assimp. */
#pragma once

#include "content/level/level_file.h"

/* Reads OBJ, glTF, GLB and FBX. In a build without assimp, it refuses every mesh. It starts a child
 * process, so no other thread may be running. */
extern const struct mesh_reader mesh_importer;
