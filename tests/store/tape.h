/* Sessions made of hand-built records, and questions put to a database by plain SQLite. */
#pragma once

#include "store/store.h"
#include "support/program.h"
#include "support/test.h"

enum { TAPE_TICK_RATE = 10 };

/* Set any of the first members, and zero the rest. It must not move. */
struct tape {
    const char *label, *started_at;
    uint64_t seed;
    size_t level_size;
    struct header header; /* only its `realtime`, `parent`, `fork_tick`, `first_tick` and `save` */

    struct store *store; /* NULL if it makes only a log */
    struct store_writer *writer;
    struct log_writer *log_writer;
    struct bytes log, records;
    int64_t ticks, ops;
};

/* `database` is a name in the scratch folder, or NULL. `number` makes the uid. */
void tape_begin(struct tape *tape, const char *database, int number);
#define TAPE_PUT(tape, kind, tag, ...)                                                             \
    record_put(&(tape)->records, kind, &(struct tag){__VA_ARGS__})
/* Passes the records so far to the log, as is needed before a keyframe. */
void tape_append(struct tape *tape);
/* Ends a tick, whose hash is 0x1000 plus its number. */
void tape_mark(struct tape *tape, int64_t tick);
/* That many more ticks, in each of which someone walks a route, a millisecond late. */
void tape_walk(struct tape *tape, int ticks);
enum status tape_commit(struct tape *tape, struct error *error);
/* Writes the end record, whose hash is 0xe0d, and commits. */
void tape_finish(struct tape *tape, const char *failure);
/* Returns the log, which lasts until the test ends. */
struct span tape_close(struct tape *tape);
/* A whole session of tape_walk. */
struct span tape_record(const char *database, int number, int ticks);

/* The rows, as "1|ann|NULL; 2|bob|0.5". */
const char *ask(const char *database, const char *sql);
/* Every row of every table. */
const char *ask_everything(const char *database);
/* What `troupe sql --csv` says of troupe.db, less the header. `session` may be NULL. */
const char *ask_troupe(const char *query, const char *session);

#define REQUIRE_ROWS(database, sql, expected) ck_assert_str_eq(ask(database, sql), expected)
