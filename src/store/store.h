/* The SQLite database, which holds each session's log and the tables derived from it. The recorder
 * writes to it, and most commands read from it. schema/store.sql defines the tables. */
#pragma once

#include "log/log.h"

/* Only one thread at a time may use a store, or the writers and readers made from it. */
struct store;
struct store_writer;
struct difference;
struct sqlite3;

/* STORE_SALVAGE changes nothing, and reads the logs even if the other tables are wrong. */
enum store_mode { STORE_SALVAGE, STORE_READ, STORE_WRITE, STORE_CREATE };

/* Opens a database. Only STORE_CREATE makes a missing file. Opening also finishes the sessions of
 * dead processes, and upgrades an older release's tables. */
enum status store_open(const char *path, enum store_mode mode, struct store **store,
                       struct error *error);
/* Opens an empty database that no other process sees, and that is deleted on closing. */
enum status store_open_temporary(struct store **store, struct error *error);
void store_close(struct store *store);

/* Returns the SQLite connection, for commands that run queries. The store still owns it. */
struct sqlite3 *store_connection(struct store *store);
/* Turns the connection's last failure into an error. */
enum status store_explain(struct store *store, struct error *error);

/* Creates a writer, which records one session. It takes the frames of a log, and derives all rows
 * from them. Appending only buffers: the database is locked only during a commit. If the log's uid
 * is already in the database, the frames already stored are compared, and not stored again. `name`
 * is the log's name, for messages. */
enum status store_writer_create(struct store *store, const char *name, struct store_writer **writer,
                                struct error *error);
enum status store_writer_append(struct store_writer *writer, const struct log_frame *frame,
                                struct error *error);
/* Commits what has been appended. The session is added, and gets its number, by the first commit
 * that has the preamble and any opening. At a damaged frame, commits all that came before and
 * returns STATUS_DAMAGED. After a failure, every call fails. */
enum status store_writer_commit(struct store_writer *writer, struct error *error);
/* Returns the session's number, or 0 until it has been added. */
int64_t store_writer_session(const struct store_writer *writer);
/* Drops what is not committed. A session without its end record is left `interrupted`. */
void store_writer_destroy(struct store_writer *writer);

/* Appends the path of a live session's recovery log: a file with every frame, including those that
 * the database does not have yet. Returns false for a temporary database. */
bool store_recovery_log_path(struct store *store, const char *uid, struct bytes *path);
/* Removes a recovery log whose frames are all committed, after syncing the commits to disk. */
void store_drop_recovery_log(struct store *store, const char *path);

/* Finds a session by its number, or the highest number for "last". A missing session is bad
 * input. */
enum status store_find_session(struct store *store, const char *number_or_last, int64_t *session,
                               struct error *error);
/* Finds a session to resume in the same way, with all that a crash left in its recovery log. "last"
 * passes over a fork that stopped before it had copied its parent, if the parent is still there. */
enum status store_find_resumable(struct store *store, const char *number_or_last, int64_t *session,
                                 struct error *error);
/* Opens a reader on a session's log. The store must outlive the reader. */
enum status store_open_log(struct store *store, int64_t session, struct log_reader **reader,
                           struct error *error);
/* Opens the committed bytes of a session's log. The store must outlive the source. */
enum status store_open_source(struct store *store, int64_t session, struct log_source *source,
                              struct error *error);

/* Replaces the session's divergences; a count of 0 clears them. Any text in a row may be NULL. */
enum status store_put_divergences(struct store *store, int64_t session, int64_t tick,
                                  const struct difference *rows, size_t count, struct error *error);

/* Moves `*session` to the next higher session number, or to 0 after the last. Begin with 0. */
enum status store_next_session(struct store *store, int64_t *session, struct error *error);
/* Does the same among the sessions with the label, or all of them if it is NULL. */
enum status store_next_labelled(struct store *store, const char *label, int64_t *session,
                                struct error *error);
/* Moves on likewise, but skips the `keep` sessions that started last. If `before` is not NULL, also
 * skips sessions that started on or after that date. */
enum status store_next_old_session(struct store *store, int64_t keep, const char *before,
                                   int64_t *session, struct error *error);
/* Fails with bad input unless `date` is valid for `before`. */
enum status store_check_date(struct store *store, const char *date, struct error *error);
/* Returns whether a running process is recording the session, or true if that cannot be found
 * out. */
bool store_is_running(struct store *store, int64_t session);

/* Removes the session, and its level unless another session uses it. A running session is bad
 * input. */
enum status store_delete_session(struct store *store, int64_t session, struct error *error);
/* Gives free pages back to the file system. */
enum status store_shrink(struct store *store, struct error *error);
