/* libtroupe: run a scenario headless and record it, or verify a recording.
 *
 * Zero a definition, set its `size` to its sizeof, and set only what matters. The library has no
 * global state and prints nothing. */
#ifndef TROUPE_H
#define TROUPE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define TROUPE_API __attribute__((visibility("default")))
#else
#define TROUPE_API
#endif

/* The numbers are the program's exit statuses. */
typedef enum troupe_status {
    TROUPE_OK = 0,
    TROUPE_FAILED = 1, /* the session failed, a replay diverged, or memory ran out */
    TROUPE_BAD_INPUT = 2,
    TROUPE_DAMAGED = 3, /* a recording is truncated or damaged */
    TROUPE_NEWER = 4,   /* a recording or database is from a newer release */
    TROUPE_IO = 5
} troupe_status;

/* How far a call got, and if it failed, why. */
typedef struct troupe_outcome {
    int64_t ticks;
    uint64_t hash; /* of the last of them */
    char message[1024];
} troupe_outcome;

/* Takes x, y and z of each corner, in the file's own units and axes, with any transforms applied.
 * Anything but 0 means that it wants no more. */
typedef int (*troupe_add_triangle)(void *sink, const double corners[9]);
/* Calls `add` with `sink` for each triangle of a mesh file, and returns TROUPE_OK; or else writes a
 * message that names the file, and returns TROUPE_BAD_INPUT or TROUPE_IO. */
typedef int (*troupe_mesh_reader)(void *user, const char *path, troupe_add_triangle add, void *sink,
                                  char *message, size_t message_size);

typedef struct troupe_run_def {
    size_t size;
    const char *scenario; /* its path */
    const char *log;      /* a file to record to, or NULL */
    const char *database; /* likewise */
    int64_t duration_us;  /* 0 for the scenario's own */
    /* For a level whose file is a mesh. A baked level file needs none. */
    troupe_mesh_reader read_mesh;
    void *mesh_user;
} troupe_run_def;

/* The release, such as "1.2.3". */
TROUPE_API const char *troupe_version(void);

/* Runs the scenario headless, and returns when it has ended. */
TROUPE_API troupe_status troupe_run(const troupe_run_def *def, troupe_outcome *outcome);

/* Simulates a log file again. If it diverges, the message names the tick, entity and field. */
TROUPE_API troupe_status troupe_replay(const char *log, troupe_outcome *outcome);

#ifdef __cplusplus
}
#endif

#endif
