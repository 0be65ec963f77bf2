/* Loading a level from any kind of file, without a session, for `troupe path`, `hear` and `bake`.
 */
#pragma once

#include "content/content.h"
#include "content/level/level_file.h"

struct probe_level {
    struct content *content; /* set if the file is a scenario */
    struct level *level;     /* set if it is not */
    struct world *world;     /* with its doors as they are at the start */
};

/* Loads a mesh, a text grid, a Moving AI map, a baked level or a scenario. Only a mesh uses the
 * settings. Start with all zeroes, and call probe_level_release after any result. */
enum status probe_level_load(const char *path, struct mesh_settings settings,
                             struct probe_level *level, struct error *error);
void probe_level_release(struct probe_level *level);

enum { PROBE_DOOR_NAME_SIZE = sizeof "door_4294967295" };

/* Returns the scenario's name for the door; or else writes "door_NUMBER" in `room`, and returns it.
 */
const char *probe_level_door_name(const struct probe_level *level, uint32_t number,
                                  char room[PROBE_DOOR_NAME_SIZE]);
