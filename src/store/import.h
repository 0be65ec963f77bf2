/* Imports a recording from a log or from another database, for `troupe import` and for recovery
 * after a crash. */
#pragma once

#include "store/store.h"

enum import_change {
    IMPORT_UNCHANGED, /* the database had all of it, or another process is adding it */
    IMPORT_EXTENDED,  /* the database had a shorter copy */
    IMPORT_ADDED,
};

struct import_result {
    int64_t session; /* 0 if nothing could be used */
    enum import_change change;
};

/* Imports a log, and closes `source`. After STATUS_DAMAGED, all that came before the damage is in
 * the database. Sets `result` even if it fails. */
enum status import_log(struct store *store, struct log_source source, struct import_result *result,
                       struct error *error);

/* Does the same for a recovery log, whose start is known to be the session's stored log. It reads
 * only from the last stored checkpoint on, so the cost does not grow with the session. */
enum status import_recovery_log(struct store *store, struct log_source source,
                                struct import_result *result, struct error *error);
/* Fails with bad input if the log is a save. import_log does so too, unless the database is
 * temporary. */
enum status import_refuse_save(const struct header *header, const char *name, struct error *error);

struct import_copy {
    struct import_result result;
    bool running; /* still being recorded, so the copy has no end; this is not a failure */
    int64_t ticks;
};

/* Imports a session of another database in the same way. Adds any frames that a crash left in its
 * recovery log, and its divergences unless the copy has its own. */
enum status import_session(struct store *store, struct store *from, int64_t session,
                           struct import_copy *copy, struct error *error);

/* ---- The rest is what import.c needs of writer.c. */

/* Call it after a commit. Passes over stored frames without comparing them, as far as the last
 * checkpoint allows, and returns the offset to append from. Returns 0 if it passed over none. */
uint64_t store_writer_skip_stored(struct store_writer *writer);
/* Checks the end of the log, after the last commit. `rest` is the bytes after its last whole frame,
 * which are not stored. Returns STATUS_DAMAGED unless the log was whole. */
enum status store_writer_finish(struct store_writer *writer, struct span rest, struct error *error);
/* Returns what the commits so far have changed. */
struct import_result store_writer_result(const struct store_writer *writer);
