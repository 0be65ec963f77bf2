/* Opening a database in order to import it, whatever state it is in. The file is not changed. */
#ifndef TROUPE_STORE_SALVAGE_H
#define TROUPE_STORE_SALVAGE_H

#include "store/store.h"

struct salvage {
    /* The database if it is sound. If not, a temporary one with every piece of a recording that
     * could be read, and a row of `sessions` for each session that is known of. */
    struct store *store;
    bool damaged;
    bool list_damaged; /* so there may have been sessions that are not known of */
};

/* A file that is no database of troupe's, and has no recording in it, is bad input. */
enum status salvage_open(const char *path, struct salvage *salvage, struct error *error);

#endif
