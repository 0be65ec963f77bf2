/* The cache of baked sectors.
 *
 * A file is one zstd frame, with a checksum, of the sector's key in hex and then its packed bytes.
 * It is written under another name and renamed, so a reader sees all of it or none. */
#include "runtime/bake/bake_cache.h"

#include "acoustics/sector.h"
#include "platform/clock.h"
#include "platform/system.h"

#include <errno.h>
#include <string.h>
#include <zstd.h>

enum { COMPRESSION_LEVEL = 5, KEY_SIZE = HASH_TEXT_SIZE - 1, PATH_SIZE = FILE_PATH_SIZE + 64 };

bool bake_cache_choose(struct bake_cache *cache, const char *folder, int64_t limit_bytes) {
    *cache = (struct bake_cache){.limit_bytes = limit_bytes, .chosen_us = clock_utc_us()};
    if (!folder) {
        folder_of_cache(cache->folder);
        return true;
    }
    int length = snprintf(cache->folder, sizeof cache->folder, "%s", folder);
    return length > 0 && (size_t)length < sizeof cache->folder;
}

static bool expand(struct span frame, const char *key, struct bytes *content) {
    unsigned long long size = ZSTD_getFrameContentSize(frame.data, frame.size);
    uint8_t *data = size >= KEY_SIZE && size <= SECTOR_PACKED_LIMIT
                        ? bytes_reserve(content, (size_t)size)
                        : NULL;
    if (!data || ZSTD_decompress(data, (size_t)size, frame.data, frame.size) != size ||
        memcmp(data, key, KEY_SIZE) != 0)
        return false;
    content->size = (size_t)size;
    return true;
}

static bool read_frame(const char *path, struct bytes *frame) {

    struct error ignored;
    return file_inspect(path).kind == FILE_PLAIN &&
           file_read(path, SECTOR_PACKED_LIMIT, frame, &ignored) == STATUS_OK;
}

static bool compress(const struct bytes *content, struct bytes *frame) {
    ZSTD_CCtx *zstd = content->failed ? NULL : ZSTD_createCCtx();
    size_t room = ZSTD_compressBound(content->size);
    uint8_t *data = bytes_reserve(frame, room);
    size_t size = 0;
    if (zstd && data && !ZSTD_isError(ZSTD_CCtx_setParameter(zstd, ZSTD_c_checksumFlag, 1)) &&
        !ZSTD_isError(ZSTD_CCtx_setParameter(zstd, ZSTD_c_compressionLevel, COMPRESSION_LEVEL)))
        size = ZSTD_compress2(zstd, data, room, content->data, content->size);
    ZSTD_freeCCtx(zstd);
    frame->size = ZSTD_isError(size) ? 0 : size;
    return frame->size;
}

/* Returns an errno, or 0. The file is public because a team may share the folder. */
static int write_frame(const char *folder, const char *path, struct span frame) {
    char draft[PATH_SIZE + sizeof ".XXXXXX"];
    unsigned suffix = 0;
    struct error ignored; /* a failure shows when the file is made */
    if (!system_entropy(&suffix, sizeof suffix))
        return errno;
    (void)snprintf(draft, sizeof draft, "%s.%06x", path, suffix & 0xffffff);
    folder_make(folder, &ignored);
    return file_replace(path, draft, frame, FILE_WRITE_PUBLIC) ? 0 : errno;
}

/* Only writing makes the cache grow, so a run that bakes nothing never reads the folder. */
static void trim_if_due(struct bake_cache *cache, const struct level *level, size_t written_bytes) {
    size_t every =
        (size_t)fixed_max(cache->limit_bytes / BAKE_CACHE_TRIM_SHARE / BAKE_CACHE_BLOCK_BYTES, 1);
    size_t blocks = (size_t)fixed_div_ceil((int64_t)written_bytes, BAKE_CACHE_BLOCK_BYTES);
    size_t before = atomic_fetch_add(&cache->written_blocks, blocks);
    if (!before || (before + blocks) / every != before / every)
        bake_trim(cache, level);
}

struct cached_sector bake_cache_fetch(struct bake_cache *cache, const struct level *level,
                                      const struct cube *cube, struct bytes *packed) {
    char key[HASH_TEXT_SIZE];
    char path[PATH_SIZE];
    hash_format(sector_key(level, *cube), key);
    (void)snprintf(path, sizeof path, "%s/%s" BAKE_CACHE_ENDING, cache->folder, key);
    struct bytes frame = {0};
    struct bytes content = {0};
    struct cached_sector sector = {.was_reused = cache->folder[0] && read_frame(path, &frame) &&
                                                 expand(bytes_span(&frame), key, &content)};
    if (sector.was_reused) {
        file_touch(path); /* so that trimming sees the use */
    } else {
        frame.size = 0;
        bytes_append(&content, key, KEY_SIZE);
        sector_bake(level, *cube, &content);
        bool is_compressed = compress(&content, &frame);
        if (cache->folder[0]) {
            trim_if_due(cache, level, frame.size);
            sector.failure =
                is_compressed ? write_frame(cache->folder, path, bytes_span(&frame)) : ENOMEM;
        }
    }
    sector.compressed_bytes = frame.size;
    if (content.failed)
        packed->failed = true;
    else
        bytes_append(packed, content.data + KEY_SIZE, content.size - KEY_SIZE);
    bytes_release(&frame);
    bytes_release(&content);
    return sector;
}

static bool load(void *context, const struct level *level, const struct cube *cube,
                 struct bytes *packed) {
    bake_cache_fetch(context, level, cube, packed);
    return true;
}

struct sector_source bake_cache_source(struct bake_cache *cache, size_t budget_bytes) {
    return (struct sector_source){cache->folder[0] ? load : NULL, cache, budget_bytes};
}
