/* The cache of baked sectors.
 *
 * A file is one zstd frame, with a checksum, of the sector's key in hex and then its packed bytes.
 * It is written under another name and renamed, so a reader sees all of it or none. */
#include "runtime/bake/bake_cache.h"

#include "acoustics/mesh/sector.h"
#include "platform/file.h"
#include "runtime/bake/bake_trim.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

enum { COMPRESSION_LEVEL = 5, KEY_SIZE = HASH_TEXT_SIZE - 1, PATH_SIZE = PATH_MAX + 64 };

int64_t bake_cache_now_us(void) {
    struct timespec now = {0};
    (void)timespec_get(&now, TIME_UTC);
    return bake_cache_time_us(now);
}

bool bake_cache_choose(struct bake_cache *cache, const char *folder, int64_t limit_bytes) {
    *cache = (struct bake_cache){.limit_bytes = limit_bytes, .chosen_us = bake_cache_now_us()};
    if (folder) {
        int length = snprintf(cache->folder, sizeof cache->folder, "%s", folder);
        return length > 0 && (size_t)length < sizeof cache->folder;
    }
    /* NOLINTBEGIN(concurrency-mt-unsafe): nothing in the program sets the environment */
    const char *caches = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    /* NOLINTEND(concurrency-mt-unsafe) */
    int length = -1;
    if (caches && caches[0] == '/')
        length = snprintf(cache->folder, sizeof cache->folder, "%s/troupe", caches);
    else if (home && home[0])
        length = snprintf(cache->folder, sizeof cache->folder, "%s/.cache/troupe", home);
    if (length < 0 || (size_t)length >= sizeof cache->folder)
        cache->folder[0] = '\0';
    return true;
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
    struct stat about;
    struct error ignored;
    return stat(path, &about) == 0 && S_ISREG(about.st_mode) &&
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

static void make_folders(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        (void)mkdir(path, S_IRWXU | S_IRWXG | S_IRWXO); /* a failure shows when the file is made */
        *slash = '/';
    }
}

/* Returns an errno, or 0. */
static int write_frame(const char *path, struct span frame) {
    char temporary[PATH_SIZE + sizeof ".XXXXXX"];
    (void)snprintf(temporary, sizeof temporary, "%s.XXXXXX", path);
    make_folders(temporary);
    int file = mkstemp(temporary);
    if (file < 0)
        return errno;
    (void)fchmod(file, S_IRUSR | S_IWUSR | S_IRGRP | S_IROTH); /* a team may share the folder */
    ssize_t written = write(file, frame.data, frame.size);
    int failure = written < 0 ? errno : (size_t)written < frame.size ? ENOSPC : 0;
    if (close(file) != 0 && !failure)
        failure = errno;
    if (!failure && rename(temporary, path) != 0)
        failure = errno;
    if (failure)
        (void)unlink(temporary);
    return failure;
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
                                      const struct site *site, struct bytes *packed) {
    char key[HASH_TEXT_SIZE];
    char path[PATH_SIZE];
    hash_format(sector_key(level, *site), key);
    (void)snprintf(path, sizeof path, "%s/%s" BAKE_CACHE_ENDING, cache->folder, key);
    struct bytes frame = {0};
    struct bytes content = {0};
    struct cached_sector sector = {.was_reused = cache->folder[0] && read_frame(path, &frame) &&
                                                 expand(bytes_span(&frame), key, &content)};
    if (sector.was_reused) {
        (void)utimensat(AT_FDCWD, path, NULL, 0); /* it marks the use, if the file is this user's */
    } else {
        frame.size = 0;
        bytes_append(&content, key, KEY_SIZE);
        sector_bake(level, *site, &content);
        bool is_compressed = compress(&content, &frame);
        if (cache->folder[0]) {
            trim_if_due(cache, level, frame.size);
            sector.failure = is_compressed ? write_frame(path, bytes_span(&frame)) : ENOMEM;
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

static bool load(void *context, const struct level *level, const struct site *site,
                 struct bytes *packed) {
    bake_cache_fetch(context, level, site, packed);
    return true;
}

struct sector_source bake_cache_source(struct bake_cache *cache, size_t budget_bytes) {
    return (struct sector_source){cache->folder[0] ? load : NULL, cache, budget_bytes};
}
