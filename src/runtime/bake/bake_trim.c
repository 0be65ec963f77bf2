/* Trimming the cache. It takes no lock: a sector that goes from under another process is only baked
 * again. A file's modification time is that of its last use. */
#include "runtime/bake/bake_trim.h"

#include "base/fixed.h"
#include "base/sort.h"
#include "runtime/bake/bake_sites.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    KEY_SIZE = HASH_TEXT_SIZE - 1,
    HOUR_S = 3600,
    UNUSED_S = 30 * 24 * HOUR_S, /* after which a sector goes, even below the limit */
    ABANDONED_S = HOUR_S,        /* likewise for a temporary file */
    MOST_SPARED_SITES = 1 << 16, /* about 80 km2 of ground */
};

struct cached_file {
    char name[sizeof "0123456789abcdef" BAKE_CACHE_ENDING];
    uint64_t key;
    int64_t used_us; /* 0 if it is stale */
    int64_t bytes;
};

struct trimming {
    const struct bake_cache *cache;
    const struct level *level;
    DIR *folder;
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
    bool is_from_mkstemp = *rest == '.' && strlen(rest) == strlen(".XXXXXX") &&
                           strspn(rest + 1, random) == strlen("XXXXXX");
    return is_from_mkstemp ? NAME_TEMPORARY : NAME_FOREIGN;
}

/* A file with a sector's name is ours if it begins as a zstd frame, or if a crash left it empty. */
static bool is_ours(const struct trimming *trimming, const char *name) {
    static const uint8_t magic[] = {0x28, 0xb5, 0x2f, 0xfd};
    uint8_t start[sizeof magic];
    int file =
        openat(dirfd(trimming->folder), name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0)
        return false;
    ssize_t size = read(file, start, sizeof start);
    (void)close(file);
    return size >= 0 && !memcmp(start, magic, (size_t)size);
}

static void remove_file(const struct trimming *trimming, const char *name) {
    (void)unlinkat(dirfd(trimming->folder), name, 0);
}

static void visit(struct trimming *trimming, const char *name) {
    enum name_kind kind = kind_of(name);
    struct stat about;
    if (kind == NAME_FOREIGN ||
        fstatat(dirfd(trimming->folder), name, &about, AT_SYMLINK_NOFOLLOW) != 0 ||
        !S_ISREG(about.st_mode))
        return;
    /* A time well in the future is from a wrong clock, and would otherwise never grow old. */
    int64_t now_s = trimming->now_us / SECOND_US;
    bool is_stale = about.st_mtim.tv_sec > now_s + UNUSED_S ||
                    about.st_mtim.tv_sec < now_s - (kind == NAME_SECTOR ? UNUSED_S : ABANDONED_S);
    struct cached_file file = {.key = strtoull(name, NULL, 16),
                               .used_us = is_stale ? 0 : bake_cache_time_us(about.st_mtim),
                               .bytes = bake_cache_disk_bytes(about.st_size)};
    if (kind == NAME_SECTOR) {
        memcpy(file.name, name, sizeof file.name);
        VEC_PUSH(&trimming->pool, &trimming->sectors, file);
        trimming->bytes += file.bytes;
    } else if (is_stale && is_ours(trimming, name)) {
        remove_file(trimming, name);
    }
}

static int compare_keys(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static int compare_uses(const void *a, const void *b) {
    const struct cached_file *first = a;
    const struct cached_file *second = b;
    return (first->used_us > second->used_us) - (first->used_us < second->used_us);
}

/* By age alone, a level larger than the limit would lose each sector just before it is needed. */
static void list_level_keys(struct trimming *trimming) {
    struct bake_sites sites = {0};
    bake_sites_list(&trimming->pool, trimming->level, MOST_SPARED_SITES, &sites);
    for (size_t i = 0; i < sites.list.count; i++)
        VEC_PUSH(&trimming->pool, &trimming->level_keys,
                 sector_key(trimming->level, sites.list.items[i]));
    sort_items(trimming->level_keys.items, trimming->level_keys.count, sizeof(uint64_t),
               compare_keys);
}

static bool is_in_use(const struct trimming *trimming, const struct cached_file *file) {
    return (file->used_us >= trimming->cache->chosen_us && file->used_us <= trimming->now_us) ||
           (trimming->level_keys.count &&
            bsearch(&file->key, trimming->level_keys.items, trimming->level_keys.count,
                    sizeof(uint64_t), compare_keys));
}

/* Opening every file is left until something has to go. */
static void forget_foreign_files(struct trimming *trimming) {
    size_t kept = 0;
    for (size_t i = 0; i < trimming->sectors.count; i++) {
        struct cached_file file = trimming->sectors.items[i];
        if (is_ours(trimming, file.name))
            trimming->sectors.items[kept++] = file;
        else
            trimming->bytes -= file.bytes;
    }
    trimming->sectors.count = kept;
}

static void trim(void *context) {
    struct trimming *trimming = context;
    int64_t limit = trimming->cache->limit_bytes;
    /* NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has this listing */
    for (const struct dirent *entry = NULL; (entry = readdir(trimming->folder));)
        visit(trimming, entry->d_name);
    trimming->now_us = bake_cache_now_us();
    sort_items(trimming->sectors.items, trimming->sectors.count, sizeof(struct cached_file),
               compare_uses);
    /* What is left is the room for what may be written before the next trim. */
    int64_t full = limit - limit / BAKE_CACHE_TRIM_SHARE;
    if (!trimming->sectors.count || (trimming->bytes <= full && trimming->sectors.items[0].used_us))
        return;
    forget_foreign_files(trimming);
    list_level_keys(trimming);
    /* Going lower still spares the next few runs all this. */
    int64_t target = trimming->bytes > full ? full - limit / BAKE_CACHE_TRIM_SHARE : full;
    for (size_t i = 0; i < trimming->sectors.count; i++) {
        const struct cached_file *file = &trimming->sectors.items[i];
        if ((trimming->bytes > target || !file->used_us) && !is_in_use(trimming, file)) {
            remove_file(trimming, file->name);
            trimming->bytes -= file->bytes;
        }
    }
}

void bake_trim(const struct bake_cache *cache, const struct level *level) {
    struct trimming trimming = {.cache = cache,
                                .level = level,
                                .folder = opendir(cache->folder),
                                .now_us = bake_cache_now_us()};
    struct error ignored;
    if (!trimming.folder)
        return;
    pool_run(&trimming.pool, trim, &trimming, &ignored);
    pool_release(&trimming.pool);
    (void)closedir(trimming.folder);
}
