/* Trimming the cache. This takes no lock: if another process loses a sector, it bakes the sector
 * again. A file's modification time is the time of its last use. */
#include "runtime/bake/bake_cache.h"

#include "acoustics/sector.h"
#include "base/sort.h"
#include "platform/clock.h"

#include <stdlib.h>
#include <string.h>

enum {
    KEY_SIZE = HASH_TEXT_SIZE - 1,
    HOUR_S = 3600,
    UNUSED_S = 30 * 24 * HOUR_S,   /* a sector this old is removed even below the limit */
    ABANDONED_S = HOUR_S,          /* likewise for a temporary file */
    MOST_SPARED_SECTORS = 1 << 16, /* about 80 km2 of ground */
};

struct cached_file {
    const char *path;
    uint64_t key;
    int64_t used_us; /* 0 if it is stale */
    int64_t bytes;
};

struct trimming {
    const struct bake_cache *cache;
    const struct level *level;

    struct pool pool;
    int64_t now_us, bytes;
    VEC(struct cached_file) sectors;
    VEC(uint64_t) level_keys;
};

enum name_kind { NAME_FOREIGN, NAME_SECTOR, NAME_TEMPORARY };

static enum name_kind kind_of(const char *name) {
    static const char random[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    if (strspn(name, "0123456789abcdef") != KEY_SIZE ||
        strncmp(name + KEY_SIZE, BAKE_CACHE_ENDING, strlen(BAKE_CACHE_ENDING)) != 0)
        return NAME_FOREIGN;
    const char *rest = name + KEY_SIZE + strlen(BAKE_CACHE_ENDING);
    if (!*rest)
        return NAME_SECTOR;
    bool is_draft = *rest == '.' && strlen(rest) == strlen(".XXXXXX") &&
                    strspn(rest + 1, random) == strlen("XXXXXX");
    return is_draft ? NAME_TEMPORARY : NAME_FOREIGN;
}

/* A file with a sector's name is ours if it begins as a zstd frame, or if a crash left it empty. */
static bool is_ours(const char *path) {
    static const uint8_t magic[] = {0x28, 0xb5, 0x2f, 0xfd};
    uint8_t start[sizeof magic];
    int size = file_read_start(path, start, sizeof start);
    return size >= 0 && !memcmp(start, magic, (size_t)size);
}

static void visit(struct trimming *trimming, const char *path) {
    const char *name = file_name(path);
    enum name_kind kind = kind_of(name);
    struct file_info info = kind == NAME_FOREIGN ? (struct file_info){0} : file_inspect_link(path);
    if (info.kind != FILE_PLAIN)
        return;
    /* A time well in the future is from a wrong clock, and would otherwise never grow old. */
    int64_t now_s = trimming->now_us / SECOND_US;
    bool is_stale = info.modified.tv_sec > now_s + UNUSED_S ||
                    info.modified.tv_sec < now_s - (kind == NAME_SECTOR ? UNUSED_S : ABANDONED_S);
    struct cached_file file = {
        .path = path,
        .key = strtoull(name, NULL, 16),
        .used_us = is_stale ? 0 : info.modified.tv_sec * SECOND_US + info.modified.tv_nsec / 1000,
        .bytes = bake_cache_disk_bytes(info.size)};
    if (kind == NAME_SECTOR) {

        VEC_PUSH(&trimming->pool, &trimming->sectors, file);
        trimming->bytes += file.bytes;
    } else if (is_stale && is_ours(path)) {
        file_remove(path);
    }
}

static int compare_keys(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static int compare_uses(const void *a, const void *b) {
    const struct cached_file *first = a;
    const struct cached_file *second = b;
    return compare_numbers(first->used_us, second->used_us);
}

/* Lists the sectors to spare. If only age counted, a level larger than the limit would lose each
 * sector just before needing it. */
static void list_level_keys(struct trimming *trimming) {
    sector_list cubes = {0};
    sectors_find(&trimming->pool, trimming->level, MOST_SPARED_SECTORS, &cubes);
    for (size_t i = 0; i < cubes.count; i++)
        VEC_PUSH(&trimming->pool, &trimming->level_keys,
                 sector_key(trimming->level, cubes.items[i]));
    sort_items(trimming->level_keys.items, trimming->level_keys.count, sizeof(uint64_t),
               compare_keys);
}

static bool is_in_use(const struct trimming *trimming, const struct cached_file *file) {
    return (file->used_us >= trimming->cache->chosen_us && file->used_us <= trimming->now_us) ||
           (trimming->level_keys.count &&
            bsearch(&file->key, trimming->level_keys.items, trimming->level_keys.count,
                    sizeof(uint64_t), compare_keys));
}

/* Drops other programs' files from the list. This opens every file, so it waits until something
 * must be removed. */
static void forget_foreign_files(struct trimming *trimming) {
    size_t kept = 0;
    for (size_t i = 0; i < trimming->sectors.count; i++) {
        struct cached_file file = trimming->sectors.items[i];
        if (is_ours(file.path))
            trimming->sectors.items[kept++] = file;
        else
            trimming->bytes -= file.bytes;
    }
    trimming->sectors.count = kept;
}

static void trim(void *context) {
    struct trimming *trimming = context;
    int64_t limit = trimming->cache->limit_bytes;
    for (const char **path = folder_list(&trimming->pool, trimming->cache->folder); path && *path;
         path++)
        visit(trimming, *path);
    trimming->now_us = clock_utc_us();
    sort_items(trimming->sectors.items, trimming->sectors.count, sizeof(struct cached_file),
               compare_uses);
    /* The rest of the limit is room for what may be written before the next trim. */
    int64_t full = limit - limit / BAKE_CACHE_TRIM_SHARE;
    if (!trimming->sectors.count || (trimming->bytes <= full && trimming->sectors.items[0].used_us))
        return;
    forget_foreign_files(trimming);
    list_level_keys(trimming);
    /* Trimming a little further saves the next few runs from trimming. */
    int64_t target = trimming->bytes > full ? full - limit / BAKE_CACHE_TRIM_SHARE : full;
    for (size_t i = 0; i < trimming->sectors.count; i++) {
        const struct cached_file *file = &trimming->sectors.items[i];
        if ((trimming->bytes > target || !file->used_us) && !is_in_use(trimming, file)) {
            file_remove(file->path);
            trimming->bytes -= file->bytes;
        }
    }
}

void bake_trim(const struct bake_cache *cache, const struct level *level) {
    struct trimming trimming = {.cache = cache,
                                .level = level,

                                .now_us = clock_utc_us()};
    struct error ignored;

    pool_run(&trimming.pool, trim, &trimming, &ignored);
    pool_release(&trimming.pool);
}
