/* The cache of baked acoustic sectors: a folder with a file for each sector, named by a hash of the
 * geometry that touches the sector. Any number of threads and processes may share it. A fault in
 * the cache is never an error and never changes a result; the sector is baked again. */
#pragma once

#include "acoustics/hearing.h"
#include "platform/file.h"

#include <stdatomic.h>

#define BAKE_CACHE_ENDING ".sector"

enum {
    BAKE_CACHE_BLOCK_BYTES = 4096,
    /* A process trims at its first write, and again whenever it has written 1/this of the limit. */
    BAKE_CACHE_TRIM_SHARE = 16,
};

/* All zeroes means no cache. */
struct bake_cache {
    char folder[FILE_PATH_SIZE];
    int64_t limit_bytes;
    int64_t chosen_us; /* when bake_cache_choose was called, by clock_utc_us */
    atomic_size_t written_blocks;
};

struct cached_sector {
    bool was_reused;
    size_t compressed_bytes;
    int failure; /* an errno, if there is a cache and the sector could not be written to it */
};

/* Sets up a cache in `folder`, or for NULL in the default from folder_of_cache. The folder is made
 * at the first write. Returns false if the name is empty or too long. */
bool bake_cache_choose(struct bake_cache *cache, const char *folder, int64_t limit_bytes);
/* Appends a packed sector from the cache. If the cache lacks it, bakes it and stores it. */
struct cached_sector bake_cache_fetch(struct bake_cache *cache, const struct level *level,
                                      const struct cube *cube, struct bytes *packed);
/* Returns a source of sectors for a simulation. The cache must outlive that simulation. */
struct sector_source bake_cache_source(struct bake_cache *cache, size_t budget_bytes);

/* Returns how much of the limit a file of `size` bytes uses. */
static inline int64_t bake_cache_disk_bytes(int64_t size) {
    return fixed_div_ceil(size, BAKE_CACHE_BLOCK_BYTES) * BAKE_CACHE_BLOCK_BYTES;
}

/* Removes sectors that have long been unused, and the temporary files of dead processes. If the
 * cache is still over its limit, removes the least recently used sectors, except those of `level`
 * and those used since bake_cache_choose. Reads the whole folder, and reports no errors. */
void bake_trim(const struct bake_cache *cache, const struct level *level);
