/* SQLite's functions of which one call can take hours, such as instr() on two long texts. Nothing
 * can stop a call once it has begun, so its worst case is worked out first. */
#ifndef TROUPE_STORE_COSTLY_H
#define TROUPE_STORE_COSTLY_H

#include "store/connection.h"

/* Makes the connection refuse a call that might take more than a second or two. Other calls give
 * what SQLite's own function gives. Failure goes to the store. */
void costly_guard(struct store *store);

#endif
