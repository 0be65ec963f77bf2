/* Handing a world on from one state of a session to another, so that what is cached from it is
 * kept. Call world_begin_reuse, set every door, add the new state's solids, and call
 * world_end_reuse before any query. Only the solids that differ then count as edits. */
#pragma once

#include "world/world.h"

/* Makes every solid a spare, which its owner must forget. Adding the same box again takes the
 * spare. Returns false, and changes nothing, if the world has a demolition, which cannot be undone.
 */
bool world_begin_reuse(struct world *world);
/* Removes the spares that are left. It does nothing to any other world. */
void world_end_reuse(struct world *world);
