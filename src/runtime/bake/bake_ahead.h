/* Baking a level before a real-time session starts, since a real clock cannot wait for a sector. */
#ifndef TROUPE_RUNTIME_BAKE_BAKE_AHEAD_H
#define TROUPE_RUNTIME_BAKE_BAKE_AHEAD_H

#include "runtime/bake/bake.h"
#include "runtime/session.h"

/* Bakes the session's level into `bake.cache`, if the session runs in real time and loads its
 * sectors from a cache. Otherwise only zeroes `result`. `bake.level` need not be set. */
enum status bake_ahead(const struct session_def *session, struct bake_def bake,
                       struct bake_result *result, struct error *error);

#endif
