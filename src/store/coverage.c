/* Deriving the tables behind the view `coverage`. Sessions of the same files share one list of
 * sites, and each has only a row of counts for it. So a session adds a few bytes for each site. */
#include "store/coverage.h"

#include "record/coverage.h"

#include <inttypes.h>
#include <stdlib.h>

/* Returns a hash of all but the counts. */
static int64_t list_of(const struct covered_file *file) {
    uint64_t hash = hash_text(file->version, file->name);
    for (size_t i = 0; i < file->sites.count; i++) {
        const struct covered_site *site = &file->sites.items[i];
        const int64_t numbers[] = {site->line, site->column, site->kind};
        for (size_t k = 0; k < COUNT_OF(numbers); k++)
            hash = hash_number(hash, (uint64_t)numbers[k]);
        hash = hash_text(hash_text(hash, site->name), site->within);
    }
    return (int64_t)(hash >> 1);
}

static void add_sites(struct store *store, int64_t list, const struct covered_file *file) {
    char version[HASH_TEXT_SIZE];
    hash_format(file->version, version);
    if (STORE_NUMBER(store, "SELECT 1 FROM coverage_sites WHERE list = ?", cell_integer(list)))
        return;
    for (size_t i = 0; i < file->sites.count; i++) {
        const struct covered_site *site = &file->sites.items[i];
        bool is_known = site->kind >= 0 && (uint64_t)site->kind < type_site_kind.count;
        STORE_RUN(store, "INSERT INTO coverage_sites VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                  cell_integer(list), cell_integer((int64_t)i), cell_text(file->name),
                  cell_text(version), cell_integer(site->line), cell_id(site->column),
                  cell_text(is_known ? type_site_kind.names[site->kind] : NULL),
                  cell_text(site->name), cell_text(site->within));
    }
}

/* Takes the next number of a JSON array, or gives 0 after the last. */
static int64_t take_count(const char **text) {
    char *end = NULL;
    if (!*text || (**text != '[' && **text != ','))
        return 0;
    int64_t count = strtoll(*text + 1, &end, 10);
    *text = end;
    return count;
}

/* Appends a JSON array with an item for each site: its hits, or [hits, failures]. `earlier` is such
 * an array to add, or NULL. */
static void put_counts(struct bytes *json, struct covered_sites sites, const char *earlier) {
    bytes_append_text(json, "[");
    for (size_t i = 0; i < sites.count; i++) {
        bool has_pair = earlier && *earlier && earlier[1] == '[';
        if (has_pair)
            earlier++;
        int64_t hits = coverage_sum(take_count(&earlier), sites.items[i].hits);
        int64_t failures =
            coverage_sum(has_pair ? take_count(&earlier) : 0, sites.items[i].failures);
        if (has_pair && *earlier)
            earlier++;
        bytes_append_text(json, i ? "," : "");
        if (failures)
            bytes_printf(json, "[%" PRId64 ",%" PRId64 "]", hits, failures);
        else
            bytes_printf(json, "%" PRId64, hits);
    }
    bytes_append_text(json, "]");
}

/* A file that a reload leaves as it was has a record for each stretch, and those are added up.
 * A scenario with no sites has a row too, which shows that its session was counted. Rules that were
 * not have a row for list 0. */
void coverage_derive(struct deriver *deriver, const void *record) {
    const struct covered_file *file = record;
    struct store *store = deriver->stage.store;
    struct sql_value session = cell_integer(deriver->stage.session);
    int64_t list = coverage_is_uncounted(file) ? 0 : list_of(file);
    add_sites(store, list, file);
    struct bytes json = {0};
    sqlite3_stmt *row =
        STORE_BIND(store, "SELECT counts FROM coverage_counts WHERE session = ? AND list = ?",
                   session, cell_integer(list));
    put_counts(&json, file->sites, store_step(store, row) ? store_column_text(row, 0) : NULL);
    sqlite3_reset(row);
    const char *counts = bytes_text(&json);
    if (json.failed)
        store_fail_no_memory(store);
    STORE_RUN(store, "INSERT OR REPLACE INTO coverage_counts VALUES (?, ?, ?)", session,
              cell_integer(list), cell_text(counts));
    bytes_release(&json);
}
