/* Limits on what other people's SQL may take of steps, time, memory and temporary files.
 *
 * A meter covers what its thread does in SQLite between meter_start and meter_stop. SQLite's own
 * limit on memory is for a whole process, so it would hit other threads and a host's databases. */
#ifndef TROUPE_STORE_METER_H
#define TROUPE_STORE_METER_H

#include "store/shim.h"

#include <stdbool.h>
#include <stdint.h>

enum { METER_MEMORY_MIB = 256, METER_FILES_MIB = 1024 };

enum excess { EXCESS_NONE, EXCESS_STEPS, EXCESS_TIME, EXCESS_MEMORY, EXCESS_FILES };

/* For the program, before it first uses SQLite: every allocation then passes the meter, which can
 * refuse it. The library leaves its host's allocator alone. There a meter reads SQLite's total for
 * the process, between one step and the next. */
void meter_install_allocator(void);
/* For the connection whose temporary files are to count. NULL if memory ran out. */
struct shim *meter_create_shim(void);

/* The time is this thread's on the processor. */
void meter_start(sqlite3 *db, int64_t most_steps, int64_t most_us);
/* Gives the limit that was passed, if one was. Whatever SQLite reported since then is its echo. */
enum excess meter_stop(sqlite3 *db);
int64_t meter_now_us(void);

/* For long work outside SQLite's steps. Both do nothing without a meter. */
bool meter_is_spent(void);
void meter_count_memory(int64_t bytes);

#endif
