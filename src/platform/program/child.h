/* Running a function in a child process, with limits, so that its crash, hang or greed cannot harm
 * the program. The soak runner and the mesh importer use it.
 *
 * The child starts as a copy of the program. It ignores SIGINT, SIGTERM and SIGHUP, which are the
 * parent's to act on, and dies with the thread that started it. */
#pragma once

#include "base/bytes.h"

#include <stdio.h>

/* All zeroes is no child. */
struct child {
    intptr_t id;
    FILE *pipe;   /* the child writes to it and the parent reads from it, if `has_pipe` */
    void *shared; /* memory that both see, zero at first, if `shared_size` is not 0 */
    /* Private: */
    size_t shared_size;
    FILE *errors;
    bool has_ended;
    int ending;
};

struct child_def {
    void (*run)(void *context, const struct child *self);
    void *context;
    bool has_pipe;
    size_t shared_size;
    bool is_silent; /* drop its standard error, and write no core file */
    /* Limits. 0 is none. */
    uint64_t cpu_s, memory_bytes;
};

/* Returns false, with errno set and `child` all zeroes, on failure. */
bool child_start(const struct child_def *def, struct child *child);
/* Returns whether the child has ended, without waiting. */
bool child_has_ended(struct child *child);
/* Sleeps until any child of the calling thread ends, but for no longer than `most_us`. It may
 * return sooner. Only for a process with one thread. */
void child_await_any(int64_t most_us);
void child_kill(const struct child *child);
/* Appends how an ended child ended: "it died of signal 9 (Killed)" or "it exited with status 1". */
void child_describe_end(const struct child *child, struct bytes *text);
/* Appends up to `limit` bytes of what the child has written to its standard error. */
void child_append_errors(const struct child *child, size_t limit, struct bytes *text);
/* Kills the child if it is running, waits for it, and frees everything. All zeroes is allowed. */
void child_release(struct child *child);

/* Returns the memory that a child has before it allocates any, as `memory_bytes` counts it, or 0 if
 * that is unknown. Under a sanitizer it is terabytes. */
uint64_t child_inherited_bytes(void);
