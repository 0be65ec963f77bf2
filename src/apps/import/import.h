/* Reading mesh files. Only the program links this, so that the library needs no assimp. */
#ifndef TROUPE_APPS_IMPORT_IMPORT_H
#define TROUPE_APPS_IMPORT_IMPORT_H

#include "content/level/level_file.h"

/* It reads OBJ, glTF, GLB and FBX, or in a build without assimp says that it cannot. It forks, so
 * no other thread may be running. */
extern const struct mesh_reader mesh_importer;

#endif
