/* Checkpoints, which copy the write-ahead log (WAL) into the database file. Every connection uses
 * these in place of SQLite's own, to avoid SQLite's WAL-reset race.
 *
 * Before SQLite 3.51.3, a checkpoint does not notice if another connection restarts the WAL just as
 * the checkpoint begins. It then marks the new WAL's frames as copied, and they are lost. So every
 * checkpoint here runs while a second connection is reading. If that reader uses the WAL, nobody
 * can restart the WAL. If it does not, the checkpoint copies and marks nothing. No writer has to
 * wait. The checkpoint on closing needs no guard, since no other connection is open. */
#ifndef TROUPE_STORE_CHECKPOINT_H
#define TROUPE_STORE_CHECKPOINT_H

#include <sqlite3.h>

/* Replaces SQLite's automatic checkpoints on this connection. */
void checkpoint_when_due(sqlite3 *db);
/* Copies as much as the readers allow, and returns SQLite's result code. Being blocked is not a
 * failure. */
int checkpoint_now(sqlite3 *db);

#endif
