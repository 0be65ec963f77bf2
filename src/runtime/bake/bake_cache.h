/* A folder of baked sectors, each named by the hash of what touches it. Any number of threads and
 * processes may share one. Nothing that is wrong with it is an error, or changes an answer. */
#ifndef TROUPE_RUNTIME_BAKE_BAKE_CACHE_H
#define TROUPE_RUNTIME_BAKE_BAKE_CACHE_H

#include "acoustics/hearing.h"
#include "base/fixed.h"

#include <limits.h>
#include <stdatomic.h>
#include <time.h>

#define BAKE_CACHE_ENDING ".sector"

enum {
    BAKE_CACHE_BLOCK_BYTES = 4096,
    /* A process trims at its first write, and again whenever it has written 1/this of the limit. */
    BAKE_CACHE_TRIM_SHARE = 16,
};

/* All zeroes is no cache. */
struct bake_cache {
    char folder[PATH_MAX];
    int64_t limit_bytes;
    int64_t chosen_us; /* on the clock of files' times */
    atomic_size_t written_blocks;
};

struct cached_sector {
    bool was_reused;
    size_t compressed_bytes;
    int failure; /* an errno, if there is a cache and the sector could not be kept in it */
};

/* NULL means $XDG_CACHE_HOME/troupe, or else ~/.cache/troupe, or else none. The folder is made when
 * something is first put in it. False if the name is empty or too long. */
bool bake_cache_choose(struct bake_cache *cache, const char *folder, int64_t limit_bytes);
/* Appends a packed sector: the cache's, or else one that it bakes and keeps. */
struct cached_sector bake_cache_fetch(struct bake_cache *cache, const struct level *level,
                                      const struct site *site, struct bytes *packed);
/* The cache must outlive whatever is given this. */
struct sector_source bake_cache_source(struct bake_cache *cache, size_t budget_bytes);

static inline int64_t bake_cache_time_us(struct timespec time) {
    return (int64_t)time.tv_sec * SECOND_US + time.tv_nsec / 1000;
}

int64_t bake_cache_now_us(void);

/* What a file of that size counts for. */
static inline int64_t bake_cache_disk_bytes(int64_t size) {
    return fixed_div_ceil(size, BAKE_CACHE_BLOCK_BYTES) * BAKE_CACHE_BLOCK_BYTES;
}

#endif
