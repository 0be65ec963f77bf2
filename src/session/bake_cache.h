/* A folder of baked sectors, each named by the hash of what touches it. Any number of threads and
 * processes may share one. Nothing that is wrong with it is an error, or changes an answer. */
#ifndef TROUPE_SESSION_BAKE_CACHE_H
#define TROUPE_SESSION_BAKE_CACHE_H

#include "acoustics/hearing.h"

#include <limits.h>

/* All zeroes is no cache. */
struct bake_cache {
    char folder[PATH_MAX];
};

struct cached_sector {
    bool was_reused;
    size_t compressed_bytes;
    int failure; /* an errno, if there is a cache and the sector could not be kept in it */
};

/* NULL means $XDG_CACHE_HOME/troupe, or else ~/.cache/troupe, or else none. The folder is made when
 * something is first put in it. False if the name is empty or too long. */
bool bake_cache_choose(struct bake_cache *cache, const char *folder);
/* Appends a packed sector: the cache's, or else one that it bakes and keeps. */
struct cached_sector bake_cache_fetch(const struct bake_cache *cache, const struct level *level,
                                      const struct site *site, struct bytes *packed);
/* The cache must outlive whatever is given this. */
struct sector_source bake_cache_source(struct bake_cache *cache, size_t budget_bytes);

#endif
