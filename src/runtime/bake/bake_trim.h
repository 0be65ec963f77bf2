/* Keeping the cache of baked sectors within its limit. */
#ifndef TROUPE_RUNTIME_BAKE_BAKE_TRIM_H
#define TROUPE_RUNTIME_BAKE_BAKE_TRIM_H

#include "runtime/bake/bake_cache.h"

/* Removes the sectors that have long been unused and the temporary files of dead processes. Over
 * the limit, it then removes the sectors least recently used, but none of `level` and none used
 * since the cache was chosen. It reads the whole folder, and is silent about what it cannot do. */
void bake_trim(const struct bake_cache *cache, const struct level *level);

#endif
