/* Bakes all of a level's acoustic graph into the cache, on several threads, for `troupe bake` and
 * before a real-time session. */
#pragma once

#include "platform/thread.h"
#include "runtime/bake/bake_cache.h"
#include "runtime/session.h"

enum {
    BAKE_MOST_THREADS = THREAD_LIMIT,
    /* About 1 km2 of ground. A larger level is left to be baked as noises reach each sector. */
    BAKE_MOST_SECTORS = 1024,
};

struct bake_def {
    const struct level *level;
    struct bake_cache *cache;
    int threads;             /* 0 for one per processor */
    bool is_unlimited;       /* bake even a level with more than BAKE_MOST_SECTORS */
    const atomic_bool *stop; /* setting it leaves the remaining sectors unbaked; may be NULL */
    /* Reports progress, on the thread that called bake_level. May be NULL. */
    void (*show)(void *context, int64_t done, int64_t total);
    void *context;
};

/* Sectors of open air are not counted. Only a mesh level has any other sectors. */
struct bake_result {
    bool is_too_large;     /* if so, nothing was baked */
    int64_t baked, reused; /* sectors */
    int64_t nodes, links;
    int64_t packed_bytes, compressed_bytes, largest_packed_bytes;
    uint64_t hash;     /* of the packed sectors */
    int cache_failure; /* an errno, if any sector could not be written to the cache */
};

enum status bake_level(const struct bake_def *def, struct bake_result *result, struct error *error);

/* ---- Baking a level before a real-time session starts, since a real clock cannot wait for a
 * sector. */

/* Bakes the session's level into `bake.cache`, if the session runs in real time and loads its
 * sectors from a cache. Otherwise only zeroes `result`. `bake.level` need not be set. */
enum status bake_ahead(const struct session_def *session, struct bake_def bake,
                       struct bake_result *result, struct error *error);
