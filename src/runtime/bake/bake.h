/* Baking all of a level's acoustic graph into a cache, on several threads. */
#ifndef TROUPE_RUNTIME_BAKE_BAKE_H
#define TROUPE_RUNTIME_BAKE_BAKE_H

#include "runtime/bake/bake_cache.h"

enum {
    BAKE_MOST_THREADS = 256,
    /* About 1 km2 of ground. A larger level is left to be baked as noises reach each sector. */
    BAKE_MOST_SECTORS = 1024,
};

struct bake_def {
    const struct level *level;
    struct bake_cache *cache;
    int threads;       /* 0 for one a processor */
    bool is_unlimited; /* bake it even if it has more than BAKE_MOST_SECTORS */
    /* NULL, or called after a sector, on the thread that called in. */
    void (*show)(void *context, int64_t done, int64_t total);
    void *context;
};

/* Sectors of open air are not counted, and a level that is not a mesh has no others. */
struct bake_result {
    bool is_too_large;     /* and so nothing was done */
    int64_t baked, reused; /* sectors */
    int64_t nodes, links;
    int64_t packed_bytes, compressed_bytes, largest_packed_bytes;
    uint64_t hash;     /* of the packed sectors */
    int cache_failure; /* an errno, if any sector could not be kept */
};

enum status bake_level(const struct bake_def *def, struct bake_result *result, struct error *error);

#endif
