/* The meter stops SQLite in three places: between steps, in its allocator, and in its files. */
#include "store/meter.h"

#include "platform/clock.h"

enum { STEPS_A_CALL = 100, MIB = 1 << 20, ALLOCATION_OVERHEAD = 16 };

static _Thread_local struct meter {
    bool running;
    enum excess excess;
    int64_t steps_left;
    int64_t until_us;      /* by clock_thread_cpu_us, which takes a system call */
    int64_t next_check_us; /* by clock_now_us: the earliest that `until_us` can be reached */
    int64_t memory, files; /* bytes */
    int64_t total_before;  /* sqlite3_memory_used */
} meter;

/* Set before there are threads. */
static sqlite3_mem_methods real;

static bool check(enum excess excess, bool passed) {
    if (passed && !meter.excess)
        meter.excess = excess;
    return meter.excess;
}

static bool is_late(void) {
    int64_t wall_us = clock_now_us();
    if (wall_us < meter.next_check_us)
        return false;
    int64_t left_us = meter.until_us - clock_thread_cpu_us();
    meter.next_check_us = wall_us + left_us;
    return left_us <= 0;
}

static bool is_spent_with(int64_t more_memory) {
    return meter.running &&
           (check(EXCESS_MEMORY, meter.memory + more_memory > (int64_t)METER_MEMORY_MIB * MIB) ||
            check(EXCESS_TIME, is_late()));
}

bool meter_is_spent(void) {
    bool uses_total = meter.running && !real.xMalloc;
    return is_spent_with(uses_total ? sqlite3_memory_used() - meter.total_before : 0);
}

void meter_count_memory(int64_t bytes) {
    meter.memory += bytes;
}

static int count_steps(void *context) {
    (void)context;
    meter.steps_left -= STEPS_A_CALL;
    return check(EXCESS_STEPS, meter.steps_left < 0) || meter_is_spent();
}

void meter_start(sqlite3 *db, int64_t most_steps, int64_t most_us) {
    meter = (struct meter){.running = true,
                           .steps_left = most_steps,
                           .until_us = clock_thread_cpu_us() + most_us,
                           .total_before = sqlite3_memory_used()};
    sqlite3_progress_handler(db, STEPS_A_CALL, count_steps, NULL);
}

enum excess meter_stop(sqlite3 *db) {
    sqlite3_progress_handler(db, 0, NULL, NULL);
    meter.running = false;
    return meter.excess;
}

static int64_t counted_size(void *block) {
    return block && meter.running ? real.xSize(block) + ALLOCATION_OVERHEAD : 0;
}

static void *allocate(int size) {
    void *block = is_spent_with(size) ? NULL : real.xMalloc(size);
    meter.memory += counted_size(block);
    return block;
}

static void *reallocate(void *block, int size) {
    int64_t before = counted_size(block);
    void *moved = is_spent_with(size - before) ? NULL : real.xRealloc(block, size);
    if (moved)
        meter.memory += counted_size(moved) - before;
    return moved;
}

static void release(void *block) {
    meter.memory -= counted_size(block);
    real.xFree(block);
}

void meter_install_allocator(void) {
    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &real);
    sqlite3_mem_methods metered = real;
    metered.xMalloc = allocate;
    metered.xRealloc = reallocate;
    metered.xFree = release;
    sqlite3_config(SQLITE_CONFIG_MALLOC, &metered);
    /* SQLite's own total is then not needed, and it costs a lock for each allocation. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

/* A sort merges its files within a single step. */
static int write_file(sqlite3_file *file, const void *data, int size, sqlite3_int64 offset) {
    struct shim_file *own = shim_file_of(file);
    if (offset + size > own->size) {
        meter.files += offset + size - own->size;
        own->size = offset + size;
    }
    if (check(EXCESS_FILES, meter.files > (int64_t)METER_FILES_MIB * MIB) || is_spent_with(0))
        return SQLITE_FULL;
    return own->real->xWrite(file, data, size, offset);
}

static int close_file(sqlite3_file *file) {
    meter.files -= shim_file_of(file)->size;
    return shim_file_of(file)->real->xClose(file);
}

/* The database itself, which holds the session's rows, does not count. */
static int open_file(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
                     int *granted) {
    struct shim *shim = (struct shim *)vfs;
    int result = shim->real->xOpen(shim->real, name, file, flags, granted);
    if (result || !meter.running || (flags & (SQLITE_OPEN_MAIN_DB | SQLITE_OPEN_TEMP_DB)))
        return result;
    struct shim_file *own = shim_take_over(shim, file);
    own->methods.iVersion = 1; /* or a sort would map its files into memory */
    own->methods.xWrite = write_file;
    own->methods.xClose = close_file;
    return SQLITE_OK;
}

struct shim *meter_create_shim(void) {
    struct shim *shim = shim_create(sizeof *shim);
    if (shim)
        shim->vfs.xOpen = open_file;
    return shim;
}
