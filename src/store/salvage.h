/* Opens a database for `troupe import`, even if it is damaged. The file is not changed. */
#ifndef TROUPE_STORE_SALVAGE_H
#define TROUPE_STORE_SALVAGE_H

#include "store/store.h"

struct salvage {
    /* The database itself, if it is undamaged. Otherwise a temporary one, with every readable
     * frame, and a row of `sessions` for each session that was found. */
    struct store *store;
    bool damaged;
    bool list_damaged; /* `sessions` is damaged, so some sessions may not have been found */
};

/* Fails with bad input if the file is not a troupe database and holds no recording. */
enum status salvage_open(const char *path, struct salvage *salvage, struct error *error);

#endif
