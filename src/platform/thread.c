/* Threads on POSIX. C11's <threads.h> would crash ThreadSanitizer. */
#include "platform/thread.h"

#include "base/fixed.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define FITS(type)                                                                                 \
    (sizeof(type) <= sizeof(union thread_storage) &&                                               \
     _Alignof(type) <= _Alignof(union thread_storage))
_Static_assert(FITS(pthread_t) && FITS(pthread_mutex_t) && FITS(pthread_cond_t),
               "union thread_storage is too small for this system");

static void *enter(void *context) {
    const struct thread *thread = context;
    thread->run(thread->context);
    return NULL;
}

enum status thread_create(struct thread *thread, void (*run)(void *context), void *context,
                          struct error *error) {
    sigset_t all;
    sigset_t before;
    *thread = (struct thread){.run = run, .context = context};
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = pthread_create((void *)&thread->system, NULL, enter, thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure ? error_set(error, STATUS_FAILED, "cannot start a thread: %s", strerror(failure))
                   : STATUS_OK;
}

void thread_join(struct thread *thread) {
    pthread_t id;
    memcpy(&id, &thread->system, sizeof id);
    pthread_join(id, NULL);
}

const void *thread_identity(void) {
    static _Thread_local char own;
    return &own;
}

int thread_processor_count(void) {
    return (int)fixed_clamp(sysconf(_SC_NPROCESSORS_ONLN), 1, THREAD_LIMIT);
}

struct parallel_work {
    void (*work)(void *context, bool is_caller);
    void *context;
};

static void run_helper(void *context) {
    const struct parallel_work *parallel = context;
    parallel->work(parallel->context, false);
}

void thread_run_parallel(int64_t count, void (*work)(void *context, bool is_caller),
                         void *context) {
    struct parallel_work parallel = {work, context};
    struct thread helpers[THREAD_LIMIT - 1];
    struct error ignored;
    int started = 0;
    while (started + 1 < fixed_min(count, THREAD_LIMIT) &&
           !thread_create(&helpers[started], run_helper, &parallel, &ignored))
        started++;
    work(context, true);
    while (started)
        thread_join(&helpers[--started]);
}

void mutex_init(struct mutex *mutex) {
    pthread_mutex_init((void *)mutex, NULL);
}

void mutex_destroy(struct mutex *mutex) {
    pthread_mutex_destroy((void *)mutex);
}

void mutex_lock(struct mutex *mutex) {
    pthread_mutex_lock((void *)mutex);
}

void mutex_unlock(struct mutex *mutex) {
    pthread_mutex_unlock((void *)mutex);
}

void condvar_init(struct condvar *condvar) {
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init((void *)condvar, &monotonic);
    pthread_condattr_destroy(&monotonic);
}

void condvar_destroy(struct condvar *condvar) {
    pthread_cond_destroy((void *)condvar);
}

void condvar_wake(struct condvar *condvar) {
    pthread_cond_broadcast((void *)condvar);
}

bool condvar_wait(struct condvar *condvar, struct mutex *mutex, int64_t until_us) {
    if (until_us == NEVER_US)
        return !pthread_cond_wait((void *)condvar, (void *)mutex);
    struct timespec until = {(time_t)(until_us / SECOND_US), (long)(until_us % SECOND_US * 1000)};
    return !pthread_cond_timedwait((void *)condvar, (void *)mutex, &until);
}
