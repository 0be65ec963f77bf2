/* Reading sessions' coverage from their logs, or working it out by replaying them. */
#include "apps/coverage/gather.h"

#include "log/file.h"
#include "platform/file.h"
#include "record/coverage.h"
#include "record/reload.h"
#include "runtime/recording.h"
#include "runtime/replay/replay.h"

#include <inttypes.h>
#include <string.h>

/* What one log has. */
struct log_coverage {
    struct log_reader *reader;
    struct bytes records;
    bool is_whole;      /* it has the records from the session's end */
    bool lacks_rules;   /* at some time they were too busy to count */
    bool has_revisions; /* those are not of the preamble's content from the first tick on */
    struct error damage;
    struct map sources; /* a struct source with its path, by key_of */
    struct pool pool;
    struct arena arena;
};

static uint64_t key_of(const char *name, uint64_t version) {
    return hash_text(version, name);
}

/* A source's name is relative to the folder of the scenario. */
static void note_sources(struct log_coverage *log, const char *scenario,
                         const struct source *sources, size_t count) {
    size_t folder = scenario ? (size_t)(file_name(scenario) - scenario) : 0;
    for (size_t i = 0; i < count; i++) {
        const char *name = sources[i].name ? sources[i].name : "";
        const char *text = sources[i].text ? sources[i].text : "";
        uint64_t key = key_of(name, coverage_version(text));
        if (map_get(&log->sources, key))
            continue;
        size_t before = path_is_absolute(name) ? 0 : folder;
        size_t size = before + strlen(name) + 1;
        char *path = pool_alloc(&log->pool, size, 1);
        (void)snprintf(path, size, "%.*s%s", (int)before, before ? scenario : "", name);
        struct source source = {path, pool_copy_text(&log->pool, text)};
        map_put(&log->pool, &log->sources, key, pool_copy(&log->pool, &source, sizeof source));
    }
}

static bool find_source(void *context, const struct covered_file *file, struct source *found) {
    const struct log_coverage *log = context;
    const struct source *source = map_get(&log->sources, key_of(file->name, file->version));
    if (source)
        *found = *source;
    return source;
}

static void take_coverage(struct log_coverage *log, const struct record *record, bool is_last) {
    struct covered_file file;
    struct source source;
    struct error error;
    if (record_get(record, &log->arena, &file, &error))
        pool_fail_with(&log->pool, &error);
    bytes_append(&log->records, record->whole.data, record->whole.size);
    log->lacks_rules |= coverage_is_uncounted(&file);
    log->is_whole |= is_last;
    log->has_revisions |= file.first_tick > log_reader_preamble(log->reader)->header.first_tick ||
                          !find_source(log, &file, &source);
    arena_reset(&log->arena);
}

static void take_batch(struct log_coverage *log, const struct log_batch *batch) {
    for (size_t i = 0; i < batch->records.count; i++) {
        const struct record *record = &batch->records.items[i];
        struct reloaded_content content;
        struct error error;
        if (record->kind == RECORD_COVERAGE)
            take_coverage(log, record, batch->end);
        if (record->kind != RECORD_RELOAD)
            continue;
        if (reload_get(record, batch->records.count - i, &log->arena, &content, &error))
            pool_fail_with(&log->pool, &error);
        note_sources(log, content.about.scenario, content.sources.items, content.sources.count);
        arena_reset(&log->arena);
    }
}

static void read_to_end(struct log_coverage *log) {
    log->records.size = 0;
    for (struct log_batch batch = {0};
         !batch.end && !log_reader_next(log->reader, &batch, &log->damage);)
        take_batch(log, &batch);
}

/* Most sessions have all their coverage at their end, just after their last checkpoint. */
static void read_log(void *context) {
    struct log_coverage *log = context;
    const struct log_preamble *preamble = log_reader_preamble(log->reader);
    note_sources(log, preamble->about.scenario, preamble->sources.items, preamble->sources.count);
    struct bytes state = {0};
    int64_t ticks = 0;
    struct error error;
    enum status status = log_reader_seek_checkpoint(log->reader, INT64_MAX, &ticks, &state, &error);
    bytes_release(&state);
    if (!status)
        read_to_end(log);
    if (status || (ticks && (!log->is_whole || log->has_revisions))) {
        if (log_reader_rewind(log->reader, &error))
            pool_fail_with(&log->pool, &error);
        read_to_end(log);
    }
    if (log->records.failed)
        pool_fail_no_memory(&log->pool);
}

static const char *name_of(const struct log_coverage *log) {
    return log_reader_name(log->reader);
}

/* Works out the coverage that a log lacks: all of it, if the log is from an older release or was
 * cut short, or else that of its rules. */
static enum status replay_log(struct gathering *gathering, struct log_coverage *log,
                              struct error *error) {
    struct replay_result result;
    struct bytes records = {0};
    struct replay_def def = {.reader = log->reader,
                             .sectors = gathering->sectors,
                             .ticks = SOME_INT(INT64_MAX),
                             .coverage = &records};
    if (log_reader_rewind(log->reader, error))
        return error->status;
    enum status status = replay_run(&def, &result, error);
    bool differs = result.divergence || result.outdated;
    int64_t ticks = result.ticks;
    replay_release(&result);
    progress_clear(gathering->progress);
    if (records.failed || (status && error_is_no_memory(error))) {
        status = error_no_memory(error);
    } else if (log->is_whole && (differs || !records.size)) {
        terminal_report("%s has no coverage of its rules, and does not replay the same, so they "
                        "are left out",
                        name_of(log));
        gathering->partial++;
        status = STATUS_OK;
    } else if (records.size) {
        if (differs)
            terminal_report("%s has no coverage, and replays differently from tick %" PRId64
                            ", so it counts only up to there",
                            name_of(log), ticks);
        gathering->replayed++;
        gathering->partial += differs || status;
        bytes_release(&log->records);
        log->records = records;
        return STATUS_OK;
    } else if (!status) {
        status =
            error_set(error, STATUS_OUTDATED,
                      "%s has no coverage, and this release cannot run its scenario", name_of(log));
    }
    bytes_release(&records);
    return status;
}

struct uid_note {
    struct gathering *gathering;
    uint64_t uid;
};

static void note_uid(void *context) {
    const struct uid_note *note = context;
    map_put(&note->gathering->pool, &note->gathering->uids, note->uid, note->gathering);
}

static enum status add_log(struct gathering *gathering, struct log_reader *reader,
                           struct error *error) {
    const struct log_preamble *preamble = log_reader_preamble(reader);
    struct uid_note note = {gathering, hash_text(0, preamble->about.uid)};
    if (preamble->header.save)
        return error_set(error, STATUS_BAD_INPUT, "%s is a save, not a session",
                         log_reader_name(reader));
    if (map_get(&gathering->uids, note.uid))
        return STATUS_OK;
    struct log_coverage log = {.reader = reader, .arena.pool = &log.pool};
    enum status status = pool_run(&log.pool, read_log, &log, error);
    if (!status && (!log.is_whole || log.lacks_rules))
        status = replay_log(gathering, &log, error);
    if (!status)
        status = tally_add_records(gathering->tally, bytes_span(&log.records), 1,
                                   (struct tally_sources){find_source, &log}, error);
    if (!status)
        status = pool_run(&gathering->pool, note_uid, &note, error);
    if (!status && !log.is_whole && log.damage.status) {
        progress_clear(gathering->progress);
        terminal_report("%s ends early, so it counts as far as it goes", name_of(&log));
    }
    bytes_release(&log.records);
    pool_release(&log.pool);
    progress_show(gathering->progress, "reading: %" PRId64 " sessions", gathering->tally->sessions);
    return status;
}

/* One bad recording among many is reported, and the rest still count. */
static void note_failure(struct gathering *gathering, const struct error *error) {
    progress_clear(gathering->progress);
    terminal_report("%s", error->message);
    gathering->left_out++;
    if (error->status > gathering->worst)
        gathering->worst = error->status;
}

static enum status add_file(struct gathering *gathering, const char *path, bool skips_save,
                            struct error *error) {
    struct recording recording;
    if (recording_open(gathering->database, path, RECORDING_LOG, &recording, error))
        return error->status;
    bool is_skipped = skips_save && log_reader_preamble(recording.reader)->header.save;
    enum status status = is_skipped ? STATUS_OK : add_log(gathering, recording.reader, error);
    return recording_close(&recording, status, error);
}

static void visit_file(void *gathering, const char *path) {
    struct error error = {0};
    if (add_file(gathering, path, true, &error))
        note_failure(gathering, &error);
}

static enum status add_session(struct gathering *gathering, int64_t session, struct error *error) {
    struct log_reader *reader = NULL;
    if (store_open_log(gathering->store, session, &reader, error))
        return error->status;
    enum status status = add_log(gathering, reader, error);
    log_reader_destroy(reader);
    return status;
}

static enum status open_store(struct gathering *gathering, struct error *error) {
    return gathering->store ? STATUS_OK
                            : store_open(gathering->database, STORE_READ, &gathering->store, error);
}

enum status gather_labelled(struct gathering *gathering, const char *label, struct error *error) {
    int64_t session = 0;
    if (open_store(gathering, error) ||
        store_next_labelled(gathering->store, label, &session, error))
        return error->status;
    if (!session && label)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s has no session with the label \"%s\"; `troupe list` shows them all",
                         gathering->database, label);
    if (!session) /* this fails, and says what to do */
        return store_find_session(gathering->store, "last", &session, error);
    while (session) {
        struct error failure = {0};
        if (add_session(gathering, session, &failure))
            note_failure(gathering, &failure);
        if (store_next_labelled(gathering->store, label, &session, error))
            return error->status;
    }
    return STATUS_OK;
}

/* A soak keeps a result for every seed, but with --only-failures not every log. */
static void warn_of_missing_logs(const char *folder) {
    struct pool pool = {0};
    int64_t missing = 0;
    for (const char **path = folder_list(&pool, folder); path && *path; path++) {
        const char *ending = strrchr(*path, '.');
        if (!strncmp(file_name(*path), "seed-", strlen("seed-")))
            missing += text_equal(ending, ".json") - text_equal(ending, ".trp");
    }
    pool_release(&pool);
    if (missing > 0)
        terminal_report("%s has no log for %" PRId64 " of its seeds; for all of them, run the soak "
                        "again with --lcov",
                        folder, missing);
}

enum status gather_named(struct gathering *gathering, const char *name, struct error *error) {
    int64_t session = 0;
    if (recording_is_session(name))
        return open_store(gathering, error) ||
                       store_find_session(gathering->store, name, &session, error)
                   ? error->status
                   : add_session(gathering, session, error);
    if (recording_is_folder(name)) {
        warn_of_missing_logs(name);
        return recording_visit_logs(name, gathering->database, visit_file, gathering, error);
    }
    bool may_be_label = !file_exists(name) && file_exists(gathering->database);
    if (may_be_label && (open_store(gathering, error) ||
                         store_next_labelled(gathering->store, name, &session, error)))
        return error->status;
    if (session)
        return gather_labelled(gathering, name, error);
    if (may_be_label)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s: there is no such file or folder, and no session of %s has that label",
                         name, gathering->database);
    return add_file(gathering, name, false, error);
}

void gather_release(struct gathering *gathering) {
    store_close(gathering->store);
    pool_release(&gathering->pool);
}
