/* The SQLite database: each session's recording, and the tables derived from it. */
#ifndef TROUPE_STORE_STORE_H
#define TROUPE_STORE_STORE_H

#include "log/log.h"

/* One thread at a time may use a store and what it has handed out. */
struct store;
struct store_writer;

enum store_mode { STORE_READ, STORE_WRITE, STORE_CREATE };

/* Only STORE_CREATE makes a file that is missing. Opening finishes the sessions of dead processes.
 */
enum status store_open(const char *path, enum store_mode mode, struct store **store,
                       struct error *error);
void store_close(struct store *store);

/* A session being recorded. It is fed the frames of a log, and derives its rows from them alone. */
enum status store_writer_create(struct store *store, struct store_writer **writer,
                                struct error *error);
enum status store_writer_append(struct store_writer *writer, const struct log_frame *frame,
                                struct error *error);
/* Commits what has been appended. The first commit numbers the session. */
enum status store_writer_commit(struct store_writer *writer, struct error *error);
/* 0 before the first commit. */
int64_t store_writer_session(const struct store_writer *writer);
/* Drops what is not committed. A session without its end record is left `interrupted`. */
void store_writer_destroy(struct store_writer *writer);

/* `last` is the highest number. One that is not there is bad input. */
enum status store_find_session(struct store *store, const char *number_or_last, int64_t *session,
                               struct error *error);
/* The store must outlive the reader. */
enum status store_open_log(struct store *store, int64_t session, struct log_reader **reader,
                           struct error *error);

#endif
