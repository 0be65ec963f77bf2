/* The table `changes`: every field's history, worked out from the recordings when it is asked for.
 */
#ifndef TROUPE_STORE_CHANGES_H
#define TROUPE_STORE_CHANGES_H

#include "store/connection.h"

/* Failure, now or in a query, goes to the store. */
void changes_register(struct store *store);

#endif
