/* The database's side of a live recording, on a thread of its own, so that nothing waits for
 * SQLite. Frames go first to a journal beside the database; if the process dies, the next one to
 * open the database takes the rest from there. */
#ifndef TROUPE_RUNTIME_RECORDER_DATABASE_THREAD_H
#define TROUPE_RUNTIME_RECORDER_DATABASE_THREAD_H

#include "store/store.h"

struct database_thread;

/* It has the store and the writer to itself, and appends on the caller's thread until it is begun.
 */
enum status database_thread_create(struct store *store, struct store_writer *rows, const char *uid,
                                   struct database_thread **archive, struct error *error);
/* After the first commit. */
enum status database_thread_begin(struct database_thread *archive, struct error *error);
/* It waits only if the database is hundreds of megabytes behind. */
enum status database_thread_append(struct database_thread *archive, const struct log_frame *frame,
                                   struct error *error);
/* Makes the frames so far durable. */
enum status database_thread_sync(struct database_thread *archive, struct error *error);
/* Waits for the database, and frees it. The journal stays if the database lacks any of it. */
enum status database_thread_finish(struct database_thread *archive, struct error *error);

#endif
