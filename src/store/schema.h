/* The tables of schema/store.sql: making them, checking them, and bringing older ones up to date.
 * Failure goes to the store. */
#ifndef TROUPE_STORE_SCHEMA_H
#define TROUPE_STORE_SCHEMA_H

#include "store/connection.h"

enum { SCHEMA_VERSION = 2, SCHEMA_PAGE_SIZE = 8192 };

/* 0 for a database that holds nothing at all. Fails for another program's, or a newer release's. */
int schema_version(struct store *store);
void schema_create(struct store *store);
/* Fails unless the tables and views are those of that version. A user's own do no harm. */
void schema_check(struct store *store, int version);
/* Inside a transaction: adds what later versions have. No row is rewritten. */
void schema_upgrade(struct store *store, int version);
/* For a database that cannot be upgraded: shows what it lacks as NULL columns and empty tables,
 * on this connection alone. */
void schema_emulate(struct store *store, int version);

#endif
