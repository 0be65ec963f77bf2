/* Summing coverage records by file and version. */
#include "apps/coverage/tally.h"

#include "base/sort.h"
#include "content/limits.h"
#include "content/parse/sources.h"
#include "platform/file.h"
#include "record/coverage.h"

#include <stdlib.h>
#include <string.h>

struct tally_addition {
    struct coverage_tally *tally;
    struct span records;
    int64_t sessions;
    struct tally_sources sources;
    struct arena arena;
};

static bool has_on_disk(const char *path, const char *text) {
    struct bytes found = {0};
    struct error ignored;
    bool same = file_inspect(path).kind == FILE_PLAIN &&
                !file_read_text(path, LIMIT_FILE_BYTES, &found, &ignored) &&
                text_equal(bytes_text(&found), text);
    bytes_release(&found);
    return same;
}

static const char *keep_real_path(struct pool *pool, const char *path) {
    char copy[FILE_PATH_SIZE];
    char *real = path_real(path);
    (void)snprintf(copy, sizeof copy, "%s", real ? real : path);
    free(real);
    return pool_copy_text(pool, copy);
}

/* Sessions that were run from different folders name one file in different ways. So a name and a
 * text identify a file, unless two such files are both on disk. */
static struct tally_file *file_for(struct coverage_tally *tally, struct source source,
                                   uint64_t version) {
    struct pool *pool = &tally->pool;
    struct tally_file *file = map_get(&tally->by_path, hash_text(version, source.name));
    if (file)
        return file;
    bool is_on_disk = has_on_disk(source.name, source.text);
    const char *real = keep_real_path(pool, source.name);
    uint64_t key = hash_text(version, file_name(source.name));
    for (file = map_get(&tally->by_text, key);
         file && is_on_disk && file->is_on_disk && !text_equal(file->real, real);)
        file = file->same_text;
    if (!file) {
        file = POOL_NEW(pool, struct tally_file);
        *file = (struct tally_file){.text = pool_copy_text(pool, source.text),
                                    .version = version,
                                    .same_text = map_get(&tally->by_text, key)};
        map_put(pool, &tally->by_text, key, file);
        VEC_PUSH(pool, &tally->files, file);
    }
    if (!file->path || (is_on_disk && !file->is_on_disk)) {
        file->path = pool_copy_text(pool, source.name);
        file->real = real;
        file->is_on_disk = is_on_disk;
    }
    map_put(pool, &tally->by_path, hash_text(version, source.name), file);
    return file;
}

/* A later release may have other kinds of site, and a damaged record any numbers. */
static bool is_sound(const struct covered_site *site) {
    const int64_t numbers[] = {site->line, site->column, site->more_lines, site->last_column};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (numbers[i] < 0 || numbers[i] > LIMIT_FILE_BYTES)
            return false;
    return site->line && site->kind > SITE_NONE && site->kind <= SITE_LINE && site->arm >= 0 &&
           site->arm < 16;
}

static void add_site(struct pool *pool, struct tally_file *file, struct covered_site site) {
    uint64_t key = site_key((enum site_kind)site.kind, (uint8_t)site.arm,
                            (struct position){(uint32_t)site.line, (uint32_t)site.column});
    size_t *index = map_get(&file->places, key);
    if (!index) {
        struct covered_site kept = site;
        kept.name = pool_copy_text(pool, site.name);
        kept.within = pool_copy_text(pool, site.within);
        kept.hits = kept.failures = 0;
        index = pool_copy(pool, &file->sites.count, sizeof *index);
        map_put(pool, &file->places, key, index);
        VEC_PUSH(pool, &file->sites, kept);
    }
    ENSURE(file->sites.items);
    struct covered_site *total = &file->sites.items[*index];
    total->hits = coverage_sum(total->hits, site.hits);
    total->failures = coverage_sum(total->failures, site.failures);
}

static void add_records(void *context) {
    struct tally_addition *addition = context;
    struct coverage_tally *tally = addition->tally;
    tally->sessions += addition->sessions;
    for (struct record record; !record_take(&addition->records, &record);) {
        struct covered_file covered;
        struct source source;
        struct error error;
        if (record.kind != RECORD_COVERAGE)
            continue;
        arena_reset(&addition->arena);
        if (record_get(&record, &addition->arena, &covered, &error))
            pool_fail_with(&tally->pool, &error);
        if (!covered.sites.count ||
            !addition->sources.find(addition->sources.context, &covered, &source))
            continue;
        struct tally_file *file = file_for(tally, source, covered.version);
        if (file->last_session != tally->sessions)
            file->sessions += addition->sessions;
        file->last_session = tally->sessions;
        file->last_record = ++tally->records;
        for (size_t i = 0; i < covered.sites.count; i++)
            if (is_sound(&covered.sites.items[i]))
                add_site(&tally->pool, file, covered.sites.items[i]);
    }
}

enum status tally_add_records(struct coverage_tally *tally, struct span records, int64_t sessions,
                              struct tally_sources sources, struct error *error) {
    struct tally_addition addition = {tally, records, sessions, sources, {.pool = &tally->pool}};
    enum status status = pool_run(&tally->pool, add_records, &addition, error);
    arena_release(&addition.arena);
    return status;
}

static bool find_in_content(void *files, const struct covered_file *file, struct source *found) {
    const struct sources *sources = files;
    for (size_t i = 0; i < sources->files.count; i++) {
        const struct source_file *source = sources->files.items[i];
        *found = (struct source){source->path, source->text};
        if (text_equal(source->name, file->name) && coverage_version(source->text) == file->version)
            return true;
    }
    return false;
}

enum status tally_add_counts(struct coverage_tally *tally, const struct coverage_counts *counts,
                             const struct content *content, struct error *error) {
    struct bytes records = {0};
    struct sources sources = *content->files;
    enum status status = counts->sessions
                             ? coverage_counts_put_records(counts, content, &records, error)
                             : STATUS_OK;
    if (!status && records.size)
        status = tally_add_records(tally, bytes_span(&records), counts->sessions,
                                   (struct tally_sources){find_in_content, &sources}, error);
    bytes_release(&records);
    return status;
}

/* Each file's current version comes first, and then the others from the newest. */
static int by_path(const void *first, const void *second) {
    const struct tally_file *a = *(struct tally_file *const *)first;
    const struct tally_file *b = *(struct tally_file *const *)second;
    int order = strcmp(a->real, b->real);
    if (order || a->is_on_disk != b->is_on_disk)
        return order ? order : b->is_on_disk - a->is_on_disk;
    return compare_numbers(b->last_record, a->last_record);
}

void tally_finish(struct coverage_tally *tally) {
    sort_items((void *)tally->files.items, tally->files.count, sizeof(struct tally_file *),
               by_path);
    for (size_t i = 0; i < tally->files.count; i++) {
        struct tally_file *file = tally->files.items[i];
        file->is_current = !i || !text_equal(file->real, tally->files.items[i - 1]->real);
        sort_items(file->sites.items, file->sites.count, sizeof *file->sites.items,
                   coverage_compare_sites);
    }
}

void tally_release(struct coverage_tally *tally) {
    pool_release(&tally->pool);
    *tally = (struct coverage_tally){0};
}

static void add_totals(struct tally_totals *totals, const struct tally_file *file) {
    static const enum tally_group groups[] = {
        [SITE_INTERACTION] = TALLY_INTERACTIONS,
        [SITE_HANDLER] = TALLY_HANDLERS,
        [SITE_STEP] = TALLY_STEPS,
        [SITE_BRANCH] = TALLY_BRANCHES,
        [SITE_HOOK] = TALLY_HANDLERS,
        [SITE_FUNCTION] = TALLY_FUNCTIONS,
        [SITE_LINE] = TALLY_LINES,
    };
    for (size_t i = 0; i < file->sites.count; i++) {
        const struct covered_site *site = &file->sites.items[i];
        totals->sites[groups[site->kind]]++;
        totals->sites[TALLY_ALL]++;
        totals->ran[groups[site->kind]] += site->hits > 0;
        totals->ran[TALLY_ALL] += site->hits > 0;
    }
}

struct tally_totals tally_totals(const struct coverage_tally *tally,
                                 const struct tally_file *file) {
    struct tally_totals totals = {0};
    if (file)
        add_totals(&totals, file);
    for (size_t i = 0; !file && i < tally->files.count; i++)
        if (tally->files.items[i]->is_current)
            add_totals(&totals, tally->files.items[i]);
    return totals;
}

bool tally_site_holds(const struct covered_site *outer, const struct covered_site *inner) {
    int64_t last_line = outer->line + outer->more_lines;
    return outer->kind != SITE_BRANCH &&
           (inner->line != last_line ? inner->line < last_line
                                     : inner->column <= outer->last_column);
}
