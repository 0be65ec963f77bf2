/* Spotting an ear in a sealed room, for which a flood would search all the air within range in
 * vain. It runs inside pool_run. */
#ifndef TROUPE_ACOUSTICS_MESH_SEALED_H
#define TROUPE_ACOUSTICS_MESH_SEALED_H

#include "acoustics/mesh/flood.h"

/* True only if the flood can never reach its ear. It gives up on a large room, and says false. */
bool sealed_off(struct flood *flood);

#endif
