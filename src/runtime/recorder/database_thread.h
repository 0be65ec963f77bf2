/* Writes a live recording to the database on a thread of its own, so that the recorder never waits
 * for SQLite.
 *
 * Each frame goes first to a recovery log beside the database. If the process dies, the next
 * process to open the database imports the missing frames from there. */
#pragma once

#include "store/store.h"

struct database_thread;

/* Opens the recovery log. Nothing else may use `store` or `rows` once the thread has begun. Until
 * then, frames are appended on the caller's thread. */
enum status database_thread_create(struct store *store, struct store_writer *rows, const char *uid,
                                   struct database_thread **self, struct error *error);
/* Starts the thread. Call it after the first commit of `rows`. */
enum status database_thread_begin(struct database_thread *self, struct error *error);
/* Appends a frame. Waits only if the database is hundreds of megabytes behind. */
enum status database_thread_append(struct database_thread *self, const struct log_frame *frame,
                                   struct error *error);
/* Waits until the frames so far are on disk, in the recovery log. */
enum status database_thread_sync(struct database_thread *self, struct error *error);
/* Waits for the last commit, and frees `self`, which may be NULL. The recovery log is removed only
 * if the database has every frame. */
enum status database_thread_finish(struct database_thread *self, struct error *error);
