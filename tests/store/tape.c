/* Sessions made of hand-built records. */
#include "store/tape.h"

#include "base/random.h"
#include "record/field.h"

#include <sqlite3.h>

static enum status write_frame(void *context, const struct log_frame *frame, struct error *error) {
    struct tape *tape = context;
    bytes_append(&tape->log, frame->bytes.data, frame->bytes.size);
    return tape->writer ? store_writer_append(tape->writer, frame, error) : STATUS_OK;
}

void tape_begin(struct tape *tape, const char *database, int number) {
    struct error error;
    if (database) {
        REQUIRE_OK(store_open(scratch_path(database), STORE_CREATE, &tape->store, &error), error);
        REQUIRE_OK(store_writer_create(tape->store, "the recording", &tape->writer, &error), error);
    }
    struct bytes level = {0};
    struct random random = {0};
    for (size_t i = 0; i <= tape->level_size; i++)
        bytes_append(&level, &(uint8_t){(uint8_t)random_next(&random)}, 1);
    TAPE_PUT(tape, RECORD_HEADER, header, .format = RECORD_FORMAT_VERSION, .version = "1.2.3",
             .seed = tape->seed, .content_hash = 0xc0ffee, .tick_rate = TAPE_TICK_RATE,
             .frame_rate = 60, .realtime = tape->header.realtime, .parent = tape->header.parent,
             .fork_tick = tape->header.fork_tick, .first_tick = tape->header.first_tick,
             .save = tape->header.save);
    field_put_table(&tape->records);
    TAPE_PUT(tape, RECORD_SOURCE, source, "tape.yaml", "troupe: 1\n");
    TAPE_PUT(tape, RECORD_LEVEL, level_record, bytes_span(&level));
    struct log_about about = {scratch_printf("%032d", number),
                              tape->started_at ? tape->started_at : "2025-03-31T12:00:00Z",
                              tape->label, "tape.yaml"};
    REQUIRE_OK(log_writer_create(&about, bytes_span(&tape->records),
                                 (struct log_sink){write_frame, tape}, &tape->log_writer, &error),
               error);
    tape->records.size = 0;
    bytes_release(&level);
}

void tape_append(struct tape *tape) {
    struct error error;
    REQUIRE_OK(log_writer_append(tape->log_writer, bytes_span(&tape->records), &error), error);
    tape->records.size = 0;
}

void tape_mark(struct tape *tape, int64_t tick) {
    TAPE_PUT(tape, RECORD_TICK, mark, tick, 0x1000 + (uint64_t)tick);
    tape_append(tape);
    tape->ticks = tick + 1;
}

void tape_walk(struct tape *tape, int ticks) {
    static const char *const walkers[] = {"ann", "bob", "cat"};
    for (int i = 0; i < ticks; i++) {
        int64_t op = ++tape->ops;
        int64_t now_us = tape->ticks * 100000;
        struct channel channel = {.entity = walkers[op % 3], .mask = MASK_WHOLE};
        struct point points[8];
        struct random random = {.key = (uint64_t)op};
        for (size_t k = 0; k < COUNT_OF(points); k++)
            points[k] = point_make(random_between(&random, 0, 99999), 0, (int64_t)k * 1000);
        TAPE_PUT(tape, RECORD_OP, op, .id = op, .kind = OP_ROUTE, .stamp_us = now_us,
                 .actor = channel.entity, .channels = {&channel, 1},
                 .points = {points, COUNT_OF(points)}, .speed = 1400);
        TAPE_PUT(tape, RECORD_TIMING, timing, .op = op, .start_us = SOME_INT(now_us + 1000));
        TAPE_PUT(tape, RECORD_TIMING, timing, .op = op - 3, .end_us = SOME_INT(now_us));
        if (op % 16 == 0)
            TAPE_PUT(tape, RECORD_DUMP, dump, .at_us = now_us, .reason = "sixteenth");
        tape_mark(tape, tape->ticks);
    }
}

enum status tape_commit(struct tape *tape, struct error *error) {
    enum status status = log_writer_flush(tape->log_writer, error);
    return status || !tape->writer ? status : store_writer_commit(tape->writer, error);
}

void tape_finish(struct tape *tape, const char *failure) {
    struct error error;
    tape_append(tape);
    struct end end = {.ticks = tape->ticks, .ops = tape->ops, .hash = 0xe0d, .error = failure};
    REQUIRE_OK(log_writer_finish(tape->log_writer, &end, &error), error);
    REQUIRE_OK(tape_commit(tape, &error), error);
}

struct span tape_close(struct tape *tape) {
    log_writer_destroy(tape->log_writer);
    store_writer_destroy(tape->writer);
    store_close(tape->store);
    const char *path = scratch_printf("tapes/%p", (void *)tape);
    struct span log = scratch_read_bytes(scratch_write_bytes(path, tape->log.data, tape->log.size));
    bytes_release(&tape->log);
    bytes_release(&tape->records);
    return log;
}

struct span tape_record(const char *database, int number, int ticks) {
    struct tape tape = {0};
    tape_begin(&tape, database, number);
    tape_walk(&tape, ticks);
    tape_finish(&tape, NULL);
    return tape_close(&tape);
}

static void append_rows(sqlite3 *db, const char *sql, struct bytes *text) {
    sqlite3_stmt *rows = NULL;
    REQUIRE(!sqlite3_prepare_v2(db, sql, -1, &rows, NULL), "%s: %s", sql, sqlite3_errmsg(db));
    while (sqlite3_step(rows) == SQLITE_ROW) {
        for (int i = 0; i < sqlite3_column_count(rows); i++) {
            bytes_append_text(text, i ? "|" : text->size ? "; " : "");
            if (sqlite3_column_type(rows, i) == SQLITE_BLOB) {
                const void *blob = sqlite3_column_blob(rows, i);
                bytes_printf(text, "%x",
                             (unsigned)hash_bytes(0, blob, (size_t)sqlite3_column_bytes(rows, i)));
            } else {
                const char *value = (const char *)sqlite3_column_text(rows, i);
                bytes_append_text(text, value ? value : "NULL");
            }
        }
    }
    REQUIRE(!sqlite3_finalize(rows), "%s: %s", sql, sqlite3_errmsg(db));
}

const char *ask(const char *database, const char *sql) {
    sqlite3 *db = NULL;
    struct bytes text = {0};
    REQUIRE(!sqlite3_open(scratch_path(database), &db), "cannot open %s", database);
    sqlite3_busy_timeout(db, 10000);
    append_rows(db, sql, &text);
    sqlite3_close(db);
    const char *rows = scratch_printf("%s", bytes_text(&text));
    bytes_release(&text);
    return rows;
}

const char *ask_everything(const char *database) {
    const char *names = ask(database, "SELECT name FROM sqlite_schema WHERE type = 'table'");
    const char *all = "";
    while (*names) {
        int size = (int)strcspn(names, ";");
        const char *rows = ask(database, scratch_printf("SELECT * FROM %.*s", size, names));
        all = scratch_printf("%s%.*s: %s\n", all, size, names, rows);
        names += size + (int)strspn(names + size, "; ");
    }
    return all;
}

const char *ask_troupe(const char *query, const char *session) {
    struct process sql = session ? TROUPE("sql", query, "--csv", "--session", session)
                                 : TROUPE("sql", query, "--csv");
    REQUIRE_EXIT(sql, 0);
    struct bytes text = {0};
    for (const char *at = strchr(sql.out, '\n') + 1; *at; at++)
        if (*at != '\r')
            bytes_append(&text, at, 1);
    const char *rows = scratch_printf("%s", bytes_text(&text));
    bytes_release(&text);
    return rows;
}
