/* A VFS for reading a database that this process may not write, while the database's owner opens
 * and closes it. store_open uses it.
 *
 * SQLite's readers and writers coordinate through DATABASE-wal and DATABASE-shm, which exist only
 * while the database is in use. This reader must not create them, because the owner could not write
 * to them. While they are missing, the VFS shows SQLite an empty log, and shared memory that no
 * writer maintains. SQLite then looks again before each transaction, and moves to the real files
 * once they exist.
 *
 * A transaction that began without those files reads only the database file, so no checkpoint may
 * write to that file until the transaction ends:
 * - SQLite's shared lock on the file stops the checkpoint that an owner makes on closing.
 * - A mark from file_mark_reading stops troupe's other checkpoints.
 * - SQLite's own read lock stops any program's, from the first read after the files appear.
 * If a checkpoint gets past all three, the next read fails with READ_ONLY_OVERTAKEN. */
#pragma once

#include "store/shim.h"

enum { READ_ONLY_OVERTAKEN = SQLITE_IOERR_VNODE };

/* Creates the VFS, for a connection opened with "mode=ro&readonly_shm=1". Returns NULL if memory
 * runs out. */
struct shim *read_only_create_shim(void);
