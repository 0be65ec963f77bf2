/* The mesh importer that the commands pass to content_load. Only the program links it, so that
 * libtroupe does not need assimp. */
#pragma once

#include "content/level/level_file.h"

/* Reads OBJ, glTF, GLB and FBX. In a build without assimp, it refuses every mesh. It forks a child
 * process. If other threads are running, that relies on the C library to keep malloc, stdio and
 * dlopen usable in the child, as glibc and musl do. */
extern const struct mesh_reader mesh_importer;
