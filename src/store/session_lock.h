/* Tells a session that is being recorded from one whose process has died, and cleans up after the
 * dead ones. The writer and store_open use it.
 *
 * A writer holds a lock on the file DATABASE-live-SESSION, which the system releases however the
 * process ends. That is a separate file, because closing any descriptor of the database would drop
 * SQLite's locks. The lock is taken inside the transaction that marks the session `running`, and
 * released only after the transaction that ends that status. So a process that holds SQLite's write
 * lock sees the lock and the status agree. */
#pragma once

#include "platform/file.h"
#include "store/connection.h"

/* A query should not wait long to clean up dead sessions. The next command will try again. */
enum { CLEANUP_LOCK_WAIT_MS = 5000 };

/* All zeroes holds no lock. */
struct session_lock {
    char *path;
    struct file file;
};

/* Returns whether no other process can see the database. Its sessions need no locks. */
bool store_is_temporary(struct store *store);

/* Takes the lock. Call it inside a transaction. A failure is kept in the store. */
void session_lock_take(struct store *store, int64_t session, struct session_lock *lock);
void session_lock_release(struct session_lock *lock);

/* Returns the first session that a running process is recording, or 0. */
int64_t store_first_running(struct store *store);
/* Marks the sessions of dead processes `interrupted`. Does nothing if the database cannot be
 * written at the moment. */
void store_mark_interrupted(struct store *store);
/* Imports and removes the recovery logs that dead processes have left, on the same condition. */
void store_import_recovery_logs(struct store *store);
/* Does the same for one session, but waits for other writers as long as a recording would. A
 * failure, other than damage to the log, is kept in the store. */
void store_import_recovery_log(struct store *store, int64_t session);
/* Removes the recovery logs of processes that died before their sessions were added. */
void store_drop_stray_recovery_logs(struct store *store);
