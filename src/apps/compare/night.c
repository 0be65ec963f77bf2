/* Finding a night's sessions: those with a label in the database, or those in a folder. */
#include "apps/compare/compare.h"
#include "apps/testing/campaign.h"
#include "apps/testing/soak.h"
#include "base/hash.h"
#include "store/connection.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_LABELS_LISTED = 20 };

static struct night_session *add_session(struct night_comparison *comparison, struct night *night,
                                         struct night_session session) {
    struct night_session *kept = arena_alloc(&comparison->arena, 1, sizeof *kept);
    *kept = session;
    VEC_PUSH(&comparison->pool, &night->sessions, kept);
    return kept;
}

static void set_span(struct night_session *session, int64_t first_tick, int64_t ticks,
                     int64_t tick_rate) {
    const int64_t most_ticks = INT64_MAX / SECOND_US / 2;
    tick_rate = fixed_max(tick_rate, 1);
    first_tick = fixed_clamp(first_tick, 0, most_ticks);
    session->start_us = tick_start_us(first_tick, tick_rate);
    session->length_us =
        tick_start_us(fixed_clamp(ticks, first_tick, most_ticks) - first_tick, tick_rate);
}

/* ---- The database */

static bool open_database(struct night_comparison *comparison) {
    struct error error;
    if (!comparison->store && (comparison->names_database || file_exists(comparison->database)) &&
        store_open(comparison->database, STORE_READ, &comparison->store, &error))
        pool_fail_with(&comparison->pool, &error);
    return comparison->store;
}

static void read_label(struct night_comparison *comparison, struct night *night) {
    struct store *store = comparison->store;
    sqlite3_stmt *row = STORE_BIND(store,
                                   "SELECT session, scenario, version, content_hash, hash, seed, "
                                   "first_tick, ticks, tick_rate, "
                                   "status = 'complete', status = 'failed', realtime FROM sessions "
                                   "WHERE label = ?1 AND status <> 'running' ORDER BY session",
                                   cell_text(night->name));
    while (store_step(store, row)) {
        const char *seed = store_column_text(row, 5);
        struct night_session session = {
            .number = sqlite3_column_int64(row, 0),
            .scenario = nights_keep(comparison, store_column_text(row, 1)),
            .version = nights_keep(comparison, store_column_text(row, 2)),
            .content_hash = nights_keep(comparison, store_column_text(row, 3)),
            .hash = nights_keep(comparison, store_column_text(row, 4)),
            .seed = seed ? strtoull(seed, NULL, 10) : 0,
            .ending = sqlite3_column_int(row, 10) ? ENDING_FAILED : ENDING_LOST,
            .is_realtime = sqlite3_column_int(row, 11)};
        if (sqlite3_column_int(row, 9))
            session.ending = ENDING_COMPLETE;
        set_span(&session, sqlite3_column_int64(row, 6), sqlite3_column_int64(row, 7),
                 sqlite3_column_int64(row, 8));
        add_session(comparison, night, session);
    }
    nights_check(comparison, store);
}

/* ---- Folders */

/* The value lasts until the next call. */
static json_t *load_json(struct night_comparison *comparison, const char *path) {
    json_decref(comparison->json);
    comparison->json =
        file_inspect(path).kind == FILE_PLAIN ? campaign_load_json(path, NULL) : NULL;
    return comparison->json;
}

static const json_t *soak_setting(struct night_comparison *comparison, const char *folder,
                                  const char *key) {
    return json_object_get(load_json(comparison, nights_printf(comparison, "%s/soak.json", folder)),
                           key);
}

/* Returns NULL, with a note, for a log that cannot be read at all. */
static struct night_session *read_log(struct night_comparison *comparison, struct night *night,
                                      const char *path) {
    struct error error;
    struct log_extent extent = {0};
    char hash[HASH_TEXT_SIZE];
    if (log_reader_open_file(path, &comparison->reader, &error)) {
        nights_note(comparison, "Left out: %s", error.message);
        return NULL;
    }
    (void)log_reader_extent(comparison->reader, &extent, &error);
    const struct log_preamble *preamble = log_reader_preamble(comparison->reader);
    const struct header *header = &preamble->header;
    struct night_session session = {
        .log = path,
        .scenario = nights_keep(comparison, preamble->about.scenario),
        .version = nights_keep(comparison, header->version),
        .content_hash = nights_keep(comparison, hash_format(header->content_hash, hash)),
        .hash = extent.end ? nights_keep(comparison, hash_format(extent.end->hash, hash)) : "",
        .seed = header->seed,
        .ending = ENDING_LOST,
        .is_realtime = header->realtime};
    if (extent.end)
        session.ending = extent.end->error ? ENDING_FAILED : ENDING_COMPLETE;
    set_span(&session, header->first_tick, extent.ticks, header->tick_rate);
    bool is_save = header->save;
    log_reader_destroy(comparison->reader);
    comparison->reader = NULL;
    return is_save ? NULL : add_session(comparison, night, session);
}

/* A soak's result has what no log can show: a seed that passed and kept no log, and why a process
 * died. */
static void read_result(struct night_comparison *comparison, struct night *night, const char *path,
                        const struct map *by_seed) {
    struct soak_result *result = POOL_NEW(&comparison->pool, struct soak_result);
    bool is_result = soak_parse_result(load_json(comparison, path), result);
    soak_result_release(result);
    struct night_session *session = is_result ? map_get(by_seed, result->seed) : NULL;
    if (is_result && !session)
        session = add_session(
            comparison, night,
            (struct night_session){.seed = result->seed,
                                   .hash = "",
                                   .ending = result->ok ? ENDING_COMPLETE : ENDING_LOST});
    for (size_t i = 0; session && i < result->causes.count; i++) {
        const struct cause *cause = &result->causes.items[i];
        if (cause->kind == CAUSE_CRASH || cause->kind == CAUSE_TIMEOUT ||
            cause->kind == CAUSE_DIVERGENCE)
            session->death = pool_copy(&comparison->pool, cause, sizeof *cause);
    }
    pool_free(&comparison->pool, result);
}

static bool is_result_name(const char *name) {
    const char *ending = strrchr(name, '.');
    return !strncmp(name, "seed-", strlen("seed-")) && ending && !strcmp(ending, ".json");
}

static void read_folder(struct night_comparison *comparison, struct night *night,
                        const char *folder) {
    const char **paths = folder_list(&comparison->pool, folder);
    if (!paths)
        pool_fail(&comparison->pool, STATUS_BAD_INPUT, "%s: cannot read the folder", folder);
    struct map by_seed = {0};
    size_t first = night->sessions.count;
    for (const char **path = paths; *path; path++) {
        if (*file_name(*path) == '.' || file_inspect(*path).kind != FILE_PLAIN ||
            recording_file_is_part_of(*path, comparison->database) || !recording_file_is_log(*path))
            continue;
        progress_show(&comparison->progress, "reading %s", night->name);
        const struct night_session *session = read_log(comparison, night, *path);
        if (session && !map_get(&by_seed, session->seed))
            map_put(&comparison->pool, &by_seed, session->seed, session);
    }
    for (const char **path = paths; *path; path++)
        if (is_result_name(file_name(*path)))
            read_result(comparison, night, *path, &by_seed);
    map_release(&comparison->pool, &by_seed);

    /* A seed without a log has the folder's content, and the scenario of any that has one. */
    const char *content =
        nights_keep(comparison, json_string_value(soak_setting(comparison, folder, "scenario")));
    for (size_t i = first; i < night->sessions.count; i++) {
        struct night_session *session = night->sessions.items[i];
        const struct night_session *model = night->sessions.items[first];
        if (session->log)
            continue;
        session->scenario = model->log ? model->scenario : "";
        session->version = model->log ? model->version : "";
        session->content_hash = content;
    }
    night->has_only_failures |= json_is_true(soak_setting(comparison, folder, "--only-failures"));
    if (!night->folder)
        night->folder = folder;
}

/* Returns the label of the soak in a folder, or NULL. */
static const char *label_of_folder(struct night_comparison *comparison, const char *path) {
    if (file_inspect(path).kind != FILE_FOLDER)
        return NULL;
    return json_string_value(soak_setting(comparison, path, "--label"));
}

/* Reads the soaks in the current folder's folders that have the night's name as their label. */
static void read_labelled_folders(struct night_comparison *comparison, struct night *night) {
    for (const char **path = folder_list(&comparison->pool, "."); path && *path; path++) {
        const char *label = label_of_folder(comparison, *path);
        if (label && !strcmp(label, night->name))
            read_folder(comparison, night, file_name(*path));
    }
}

/* ---- Choosing */

static const char *known_labels(struct night_comparison *comparison) {
    const char *list = "";
    int count = 0;
    struct store *store = comparison->store;
    sqlite3_stmt *row = !store ? NULL
                               : STORE_BIND(store,
                                            "SELECT label FROM sessions WHERE label IS NOT NULL "
                                            "GROUP BY label ORDER BY max(session) DESC LIMIT ?1",
                                            cell_integer(MOST_LABELS_LISTED));
    while (store && store_step(store, row))
        list = nights_printf(comparison, "%s%s%.60s", list, count++ ? ", " : "",
                             store_column_text(row, 0));
    return list;
}

static const char *known_folders(struct night_comparison *comparison) {
    const char *list = "";
    int count = 0;
    for (const char **path = folder_list(&comparison->pool, "."); path && *path; path++)
        if (count < MOST_LABELS_LISTED &&
            file_exists(nights_printf(comparison, "%s/soak.json", *path)))
            list = nights_printf(comparison, "%s%s%s", list, count++ ? ", " : "", file_name(*path));
    return list;
}

static _Noreturn void fail_unknown(struct night_comparison *comparison, const char *name) {
    const char *labels = known_labels(comparison);
    const char *folders = known_folders(comparison);
    const char *database = comparison->database;
    const char *known = nights_printf(comparison, "there is no %s", database);
    if (*labels)
        known = nights_printf(comparison, "the latest labels in %s are: %s", database, labels);
    else if (comparison->store)
        known = nights_printf(comparison, "no session in %s has a label", database);
    pool_fail(&comparison->pool, STATUS_BAD_INPUT,
              "\"%s\" is neither a label of finished sessions nor a folder of logs; %s; %s%s", name,
              known,
              *folders ? "the soaks here are in: "
                       : "make a night with `troupe soak SCENARIO --logs FOLDER`",
              folders);
}

static size_t count_logs(struct night_comparison *comparison, const char *folder) {
    size_t count = 0;
    for (const char **path = folder_list(&comparison->pool, folder); path && *path; path++) {
        const char *ending = strrchr(*path, '.');
        count += ending && !strcmp(ending, ".trp");
    }
    return count;
}

/* The database is quicker to read. But if the folder has more logs, the database is behind. */
void night_find(struct night_comparison *comparison, struct night *night) {
    if (open_database(comparison))
        read_label(comparison, night);
    size_t labelled = night->sessions.count;
    if (file_inspect(night->name).kind == FILE_FOLDER &&
        (!labelled || (!comparison->names_database &&
                       (count_logs(comparison, night->name) > labelled ||
                        json_is_true(soak_setting(comparison, night->name, "--only-failures")))))) {
        night->sessions.count = 0;
        read_folder(comparison, night, night->name);
    }
    if (!night->sessions.count)
        read_labelled_folders(comparison, night);
    if (!night->sessions.count)
        fail_unknown(comparison, night->name);
}
