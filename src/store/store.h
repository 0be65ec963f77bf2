/* The SQLite database: each session's recording, and the tables derived from it. */
#ifndef TROUPE_STORE_STORE_H
#define TROUPE_STORE_STORE_H

#include "log/log.h"

/* One thread at a time may use a store and what it has handed out. */
struct store;
struct store_writer;
struct sqlite3;

/* STORE_SALVAGE reads the recordings of a database whose other tables may not be as they should,
 * and changes nothing. */
enum store_mode { STORE_SALVAGE, STORE_READ, STORE_WRITE, STORE_CREATE };

/* Only STORE_CREATE makes a file that is missing. Opening finishes the sessions of dead processes,
 * and upgrades an older release's tables. */
enum status store_open(const char *path, enum store_mode mode, struct store **store,
                       struct error *error);
/* An empty database that no other process sees, and that goes when it is closed. */
enum status store_open_temporary(struct store **store, struct error *error);
void store_close(struct store *store);

/* For commands that query. It belongs to the store. */
struct sqlite3 *store_connection(struct store *store);
/* Turns the connection's last failure into an error. */
enum status store_explain(struct store *store, struct error *error);

/* A session being recorded. It is fed the frames of a log, and derives its rows from them alone.
 * Appending only buffers: the database is locked during a commit and at no other time. If the log's
 * uid is already in the database, frames that are there are checked and not stored again. */
enum status store_writer_create(struct store *store, struct store_writer **writer,
                                struct error *error);
enum status store_writer_append(struct store_writer *writer, const struct log_frame *frame,
                                struct error *error);
/* Commits what has been appended. The first commit numbers the session. At a damaged frame it
 * commits all that came before and gives STATUS_DAMAGED. Every call after a failure fails too. */
enum status store_writer_commit(struct store_writer *writer, struct error *error);
/* 0 before the first commit. */
int64_t store_writer_session(const struct store_writer *writer);
/* Drops what is not committed. A session without its end record is left `interrupted`. */
void store_writer_destroy(struct store_writer *writer);

/* Appends the name of the log in which a live session keeps what the database may not have yet.
 * False for a temporary database. */
bool store_recovery_log_path(struct store *store, const char *uid, struct bytes *path);
/* Removes one whose frames are all committed, once they are on disk. */
void store_drop_recovery_log(struct store *store, const char *path);

/* `last` is the highest number. One that is not there is bad input. */
enum status store_find_session(struct store *store, const char *number_or_last, int64_t *session,
                               struct error *error);
/* The store must outlive the reader. */
enum status store_open_log(struct store *store, int64_t session, struct log_reader **reader,
                           struct error *error);
/* The bytes of the session's log, as far as they are committed. The same holds for the source. */
enum status store_open_source(struct store *store, int64_t session, struct log_source *source,
                              struct error *error);

/* A field that a replay found to differ. Any member may be NULL. */
struct store_divergence {
    const char *entity, *field, *recorded, *replayed;
};

/* Replaces the session's divergences; a count of 0 clears them. */
enum status store_put_divergences(struct store *store, int64_t session, int64_t tick,
                                  const struct store_divergence *rows, size_t count,
                                  struct error *error);

/* Each moves `*session` on to the next higher number, or to 0 after the last. Begin with 0. */
enum status store_next_session(struct store *store, int64_t *session, struct error *error);
/* Passes over the `keep` that started last, and any that did not start before the date, if there is
 * one. */
enum status store_next_old_session(struct store *store, int64_t keep, const char *before,
                                   int64_t *session, struct error *error);
enum status store_check_date(struct store *store, const char *date, struct error *error);
/* Whether a live process is recording it. */
bool store_is_running(struct store *store, int64_t session);

/* Removes the session, and its level if no other has it. A running one is bad input. */
enum status store_delete_session(struct store *store, int64_t session, struct error *error);
/* Gives free pages back to the file system. */
enum status store_shrink(struct store *store, struct error *error);

#endif
