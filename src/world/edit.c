/* Keeps a world's latest edits in a ring. */
#include "world/private.h"

void world_note_edit(struct world *world, struct world_edit edit) {
    world->edits[++world->last_edit % WORLD_EDITS_KEPT] = edit;
}

uint64_t world_last_edit(const struct world *world) {
    return world->last_edit;
}

const struct world_edit *world_edit(const struct world *world, uint64_t id) {
    ENSURE(id >= 1 && id <= world->last_edit);
    return world->last_edit - id < WORLD_EDITS_KEPT ? &world->edits[id % WORLD_EDITS_KEPT] : NULL;
}
