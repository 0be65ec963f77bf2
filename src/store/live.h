/* Telling a session that is being recorded from one whose process died.
 *
 * A writer holds flock(2) on the file DATABASE-live-SESSION, which the kernel releases however the
 * process ends. It is a file of its own because closing any descriptor of the database would drop
 * SQLite's locks. It is taken inside the transaction that makes the session `running` and given up
 * only after the one that ends that, so whoever holds the write lock sees the two agree. */
#ifndef TROUPE_STORE_LIVE_H
#define TROUPE_STORE_LIVE_H

#include "store/connection.h"

/* A query should not wait long while dead sessions are tidied; the next command will try again. */
enum { TIDYING_PATIENCE_MS = 5000 };

/* All zeroes holds nothing. */
struct live_lock {
    char *path;
    int descriptor;
};

/* Inside a transaction. Failure goes to the store. */
void live_take(struct store *store, int64_t session, struct live_lock *lock);
void live_release(struct live_lock *lock);
/* True also when there is no telling. */
bool live_is_held(struct store *store, int64_t session);
/* A session that a live process is recording, or 0. */
int64_t live_first_running(struct store *store);
/* Marks the sessions of dead processes `interrupted`, if the database can be written just now. */
void live_finish_dead(struct store *store);
/* Imports and removes the journals that dead processes have left, on the same terms. */
void live_import_recovery_logs(struct store *store);

#endif
