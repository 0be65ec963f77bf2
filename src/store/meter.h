/* Limits the steps, time, memory and temporary files that untrusted SQL may use. expect.c runs each
 * expectation under it.
 *
 * The meter covers what one thread does in SQLite between meter_start and meter_stop. SQLite's own
 * memory limit is not used, because it covers the whole process, including other threads and a
 * host's databases. */
#pragma once

#include "store/shim.h"

#include <stdbool.h>
#include <stdint.h>

enum { METER_MEMORY_MIB = 256, METER_FILES_MIB = 1024 };

enum excess { EXCESS_NONE, EXCESS_STEPS, EXCESS_TIME, EXCESS_MEMORY, EXCESS_FILES };

/* Routes SQLite's allocations through the meter, which can then refuse one. Only the program calls
 * this, before it first uses SQLite. The library leaves its host's allocator alone; there the meter
 * reads SQLite's total for the process between steps. */
void meter_install_allocator(void);
/* Creates a VFS that counts a connection's temporary files. Returns NULL if memory runs out. */
struct shim *meter_create_shim(void);

/* Starts the meter. `most_us` is this thread's processor time. */
void meter_start(sqlite3 *db, int64_t most_steps, int64_t most_us);
/* Stops the meter, and returns the limit that was exceeded, if any. Any error that SQLite has
 * reported since then is only a result of that. */
enum excess meter_stop(sqlite3 *db);

/* For long work inside one of SQLite's steps: one returns whether a limit is exceeded, and the
 * other counts memory that SQLite did not allocate. They have no effect unless the meter is
 * running. */
bool meter_is_spent(void);
void meter_count_memory(int64_t bytes);
