/* A take: one session of a scenario given as text, run in this process and kept in memory. */
#include "support/take.h"

#include "support/scratch.h"
#include "support/test.h"

#include <sqlite3.h>
#include <stdlib.h>

static enum status keep_frame(void *context, const struct log_frame *frame, struct error *error) {
    struct take *take = context;
    bytes_append(&take->log, frame->bytes.data, frame->bytes.size);
    return take->log.failed ? error_no_memory(error) : STATUS_OK;
}

struct log_reader *take_open_log(const struct take *take) {
    struct bytes copy = {0};
    struct log_reader *reader = NULL;
    struct error error;
    bytes_append(&copy, take->log.data, take->log.size);
    REQUIRE_OK(log_reader_open_memory("take", &copy, &reader, &error), error);
    return reader;
}

static void decode(void *context) {
    struct take *take = context;
    struct arena arena = {.pool = &take->pool};
    struct log_reader *reader = take_open_log(take);
    struct error error;
    for (struct log_batch batch = {0}; !batch.end;) {
        REQUIRE_OK(log_reader_next(reader, &batch, &error), error);
        for (size_t i = 0; i < batch.records.count; i++)
            bytes_append(&take->plain, batch.records.items[i].whole.data,
                         batch.records.items[i].whole.size);
    }
    log_reader_destroy(reader);
    struct span rest = bytes_span(&take->plain);
    for (struct record record; !record_take(&rest, &record);) {
        if (record.kind == RECORD_CHANGE || record.kind == RECORD_SAVED)
            continue;
        struct taken *taken = arena_alloc(&arena, 1, sizeof *taken);
        taken->kind = record.kind;
        REQUIRE_OK(record_get(&record, &arena, &taken->is, &error), error);
        VEC_PUSH(&take->pool, &take->records, taken);
    }
}

static struct take *try_on(const char *scenario, struct span level, struct session_def def) {
    struct take *take = calloc(1, sizeof *take);
    struct bytes text = {0};
    struct error error;
    ENSURE(take);
    bytes_printf(&text, "%s\ntroupe: 1\n", scenario);
    content_restore_sources(&(struct source){"take.yaml", bytes_text(&text)}, 1, level,
                            &take->content, &take->error);
    bytes_release(&text);
    if (take->error.status)
        return take;
    def.content = take->content;
    def.seed = take->content->seed;
    def.ticks = session_ticks_for(take->content, take->content->duration_us);
    def.scenario = "take.yaml";
    def.sink = (struct log_sink){keep_frame, take};
    take->store = def.store;
    take->error.status = session_run(&def, &take->result, &take->error);
    if (take->result.failure.place == FAILED_IN_STEP)
        take->error.status = STATUS_OK;
    if (take->result.began)
        REQUIRE_OK(pool_run(&take->pool, decode, take, &error), error);
    return take;
}

struct take *take_try(const char *scenario, struct session_def def) {
    return try_on(scenario, (struct span){0}, def);
}

struct take *take_run(const char *scenario) {
    return take_run_on(scenario, (struct span){0});
}

struct take *take_run_on(const char *scenario, struct span level) {
    struct take *take = try_on(scenario, level, (struct session_def){.mode = SESSION_SINGLE});
    REQUIRE(!take->error.status, "%s", take->error.message);
    return take;
}

void take_destroy(struct take *take) {
    if (take->store)
        store_close(take->store);
    if (take->content)
        content_destroy(take->content);
    bytes_release(&take->log);
    bytes_release(&take->plain);
    bytes_release(&take->answer);
    pool_release(&take->pool);
    free(take);
}

static void put_row(struct bytes *out, sqlite3_stmt *statement) {
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        const char *gap = i ? " " : "";
        if (sqlite3_column_type(statement, i) == SQLITE_FLOAT)
            bytes_printf(out, "%s%.10g", gap, sqlite3_column_double(statement, i));
        else if (sqlite3_column_type(statement, i) == SQLITE_NULL)
            bytes_printf(out, "%snull", gap);
        else
            bytes_printf(out, "%s%s", gap, (const char *)sqlite3_column_text(statement, i));
    }
}

/* The database has no table of cues. Here `x` and `z` are the cue's point or the last of its
 * points, and `speed` is a clip's rate, all in thousandths; `n` is its first variable. */
static void add_cues(struct take *take) {
    struct bytes sql = {0};
    bytes_append_text(&sql, "CREATE TEMP TABLE cues (at_ms, cue, actor, x, z, facing, speed, n);");
    for (size_t i = 0; i < take->records.count; i++) {
        const struct cue *cue = &take->records.items[i]->is.cue;
        if (take->records.items[i]->kind != RECORD_CUE)
            continue;
        struct point at =
            cue->points.count ? cue->points.items[cue->points.count - 1] : cue->at.value;
        bytes_printf(&sql, "INSERT INTO cues VALUES (%d / 1e3, '%s', '%s', %d, %d, %d, %d, %d);",
                     (int)cue->at_us, type_cue_kind.names[cue->kind], cue->actor ? cue->actor : "",
                     at.x, at.z, (int)(cue->facing.value / 1000), (int)(cue->speed + cue->rate),
                     cue->vars.count ? (int)(cue->vars.items[0].value.number / 1000) : 0);
    }
    REQUIRE(!sqlite3_exec(store_connection(take->store), bytes_text(&sql), NULL, NULL, NULL),
            "the cues were not stored");
    bytes_release(&sql);
}

const char *take_query(struct take *take, const char *sql) {
    sqlite3 *connection = store_connection(take->store);
    sqlite3_stmt *statement = NULL;
    REQUIRE(!sqlite3_prepare_v2(connection, sql, -1, &statement, NULL), "%s: %s", sql,
            sqlite3_errmsg(connection));
    take->answer.size = 0;
    int step = 0;
    while ((step = sqlite3_step(statement)) == SQLITE_ROW) {
        bytes_append_text(&take->answer, take->answer.size ? "; " : "");
        put_row(&take->answer, statement);
    }
    REQUIRE(step == SQLITE_DONE, "%s: %s", sql, sqlite3_errmsg(connection));
    sqlite3_finalize(statement);
    return bytes_text(&take->answer);
}

void take_check_rule(const char *setting, const struct rule *rule) {
    struct bytes text = {0};
    struct error error;
    struct session_def def = {.mode = SESSION_SINGLE};
    bytes_printf(&text, "%s%s", setting, rule->scenario);
    REQUIRE_OK(store_open_temporary(&def.store, &error), error);
    struct take *take = take_try(bytes_text(&text), def);
    REQUIRE(!take->error.status, "%s: %s", rule->says, take->error.message);
    add_cues(take);
    for (size_t i = 0; i < COUNT_OF(rule->checks) && rule->checks[i]; i += 2) {
        const char *answer = take_query(take, rule->checks[i]);
        REQUIRE(strcmp(answer, rule->checks[i + 1]) == 0, "%s: %s\n gives %s\n   not %s",
                rule->says, rule->checks[i], answer, rule->checks[i + 1]);
    }
    take_destroy(take);
    bytes_release(&text);
}

void take_check_restores(const char *setting, const struct rule *rule) {
    const char *scenario = scratch_printf("%s%s", setting, rule->scenario);
    struct take *plain = take_run(scenario);
    struct take *restored =
        take_try(scenario, (struct session_def){.mode = SESSION_SINGLE, .restore_every = 1});
    REQUIRE_OK(restored->error.status, restored->error);
    ck_assert_uint_eq(plain->result.hash, restored->result.hash);
    take_destroy(plain);
    take_destroy(restored);
}
