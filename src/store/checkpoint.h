/* Moving what is in the write-ahead log into the database file, without SQLite's WAL-reset race.
 *
 * Before 3.51.3, a checkpoint does not notice if another connection starts the log afresh just as
 * it begins. It then marks the new log's frames as copied, and they are lost. So every checkpoint
 * here runs while a second connection is reading. If that reader uses the log, nobody can start the
 * log afresh; if it does not, the checkpoint copies and marks nothing. No writer has to wait.
 * The checkpoint on closing needs no such care, since it has the database to itself. */
#ifndef TROUPE_STORE_CHECKPOINT_H
#define TROUPE_STORE_CHECKPOINT_H

#include <sqlite3.h>

/* Takes the place of SQLite's automatic checkpoints. */
void checkpoint_when_due(sqlite3 *db);
/* Copies what no reader forbids. Gives SQLite's code; being kept from copying is no failure. */
int checkpoint_now(sqlite3 *db);

#endif
