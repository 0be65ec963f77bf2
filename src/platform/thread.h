/* Threads, mutexes and condition variables, for the runtime and the program. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

enum { THREAD_LIMIT = 256 };

/* Room for one of the system's own objects, so that this header needs none of the system's. Do not
 * copy or move a struct that holds one while it is in use. */
union thread_storage {
    unsigned char bytes[64];
    int64_t integer;
    void *pointer;
};

struct thread {
    void (*run)(void *context);
    void *context;
    union thread_storage system;
};

struct mutex {
    union thread_storage system;
};

struct condvar {
    union thread_storage system;
};

/* Starts a thread that calls `run`. It blocks all signals, which stay with the host's threads. */
enum status thread_create(struct thread *thread, void (*run)(void *context), void *context,
                          struct error *error);
/* Waits for the thread to end, and frees what the system held for it. */
void thread_join(struct thread *thread);
/* Returns a value, never NULL, that differs between any two running threads. */
const void *thread_identity(void);
/* Returns how many threads can run at once: the number of processors, from 1 to THREAD_LIMIT. */
int thread_processor_count(void);

/* Calls `work` on up to `count` threads at once, and returns when every call has. One call is
 * always made on the calling thread, with `is_caller` set. There are fewer calls if threads cannot
 * be started, so each call must take jobs from a shared queue until that is empty. */
void thread_run_parallel(int64_t count, void (*work)(void *context, bool is_caller), void *context);

void mutex_init(struct mutex *mutex);
void mutex_destroy(struct mutex *mutex);
void mutex_lock(struct mutex *mutex);
void mutex_unlock(struct mutex *mutex);

void condvar_init(struct condvar *condvar);
void condvar_destroy(struct condvar *condvar);
/* Wakes every thread that is waiting. */
void condvar_wake(struct condvar *condvar);
/* Unlocks `mutex`, waits for condvar_wake, and locks `mutex` again. Returns false if clock_now_us
 * reaches `until_us` first; NEVER_US sets no limit. It may return true without a wake. */
bool condvar_wait(struct condvar *condvar, struct mutex *mutex, int64_t until_us);
