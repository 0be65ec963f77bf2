/* Bringing in a recording that was made elsewhere. */
#ifndef TROUPE_STORE_IMPORT_H
#define TROUPE_STORE_IMPORT_H

#include "store/store.h"

enum import_change {
    IMPORT_UNCHANGED, /* the database had all of it already, or is being given it by another */
    IMPORT_EXTENDED,  /* it had a shorter copy */
    IMPORT_ADDED,
};

struct import_result {
    int64_t session; /* 0 if nothing could be used */
    enum import_change change;
};

/* Takes the source over. After STATUS_DAMAGED, all that came before the damage is in the database.
 * The result is set whatever the status. */
enum status import_log(struct store *store, struct log_source source, struct import_result *result,
                       struct error *error);

struct import_copy {
    struct import_result result;
    bool running; /* it is being recorded, so the copy has no end; that is no failure */
    int64_t ticks;
};

/* The same for a session of another database, with what a crash left in its journal, and with its
 * divergences unless the copy has its own. */
enum status import_session(struct store *store, struct store *from, int64_t session,
                           struct import_copy *copy, struct error *error);

#endif
