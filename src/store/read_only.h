/* Reading a database that this process may not write, while its owner comes and goes.
 *
 * SQLite's readers and writers meet in the files DATABASE-wal and DATABASE-shm, which exist only
 * while it is in use. This reader must not make them, because the owner could not write to its
 * files. While they are missing, it shows SQLite an empty log and shared memory that nobody keeps
 * up. SQLite then looks again before each transaction, and moves to the real files once they exist.
 *
 * That leaves a transaction that began without them. It reads the database file alone, so no
 * checkpoint may write to that file until it ends:
 * - SQLite's shared lock on the file stops the checkpoint that an owner makes on closing.
 * - A lock on the file's folder stops troupe's other checkpoints.
 * - SQLite's own read lock stops any program's, from the first read after the files appear.
 * If a checkpoint gets past all three, the next read fails with READ_ONLY_OVERTAKEN. */
#ifndef TROUPE_STORE_READ_ONLY_H
#define TROUPE_STORE_READ_ONLY_H

#include "store/shim.h"

#include <stdbool.h>

enum { READ_ONLY_OVERTAKEN = SQLITE_IOERR_VNODE };

/* For a connection opened with "mode=ro&readonly_shm=1". NULL if memory ran out. */
struct shim *read_only_create_shim(void);
/* Whether another process is in such a transaction. `path` is absolute. */
bool read_only_forbids_checkpoint(const char *path);

#endif
