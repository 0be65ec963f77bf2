/* Creates, checks and upgrades the tables of schema/store.sql, for store_open. Every function keeps
 * its failure in the store. */
#ifndef TROUPE_STORE_SCHEMA_H
#define TROUPE_STORE_SCHEMA_H

#include "store/connection.h"

enum { SCHEMA_VERSION = 2, SCHEMA_PAGE_SIZE = 8192 };

/* Returns the version of the tables, or 0 for an empty database. Fails for another program's
 * database, or a newer release's. */
int schema_version(struct store *store);
void schema_create(struct store *store);
/* Fails unless the tables and views are those of `version`. A user's own are allowed. */
void schema_check(struct store *store, int version);
/* Adds what versions after `version` have, without rewriting any row. Call it inside a
 * transaction. */
void schema_upgrade(struct store *store, int version);
/* Makes a database that cannot be upgraded look current, on this connection only: missing columns
 * read as NULL, and missing tables as empty. */
void schema_emulate(struct store *store, int version);

#endif
