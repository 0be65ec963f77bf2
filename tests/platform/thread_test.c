/* Threads, clocks and the locale. */
#include "base/fixed.h"
#include "platform/clock.h"
#include "platform/system.h"
#include "platform/thread.h"
#include "support/test.h"

#include <locale.h>
#include <stdlib.h>

enum { THREADS = 5 };

struct barrier {
    struct mutex lock;
    struct condvar arrived;
    int count, callers;
    const void *identities[THREADS], *caller;
};

/* Returns only if all the threads run at once. */
static void meet(void *context, bool is_caller) {
    struct barrier *barrier = context;
    mutex_lock(&barrier->lock);
    barrier->identities[barrier->count++] = thread_identity();
    barrier->callers += is_caller;
    if (is_caller)
        barrier->caller = thread_identity();
    condvar_wake(&barrier->arrived);
    while (barrier->count < THREADS)
        condvar_wait(&barrier->arrived, &barrier->lock, NEVER_US);
    mutex_unlock(&barrier->lock);
}

TEST(parallel_work_runs_at_once_on_different_threads) {
    struct barrier barrier = {0};
    mutex_init(&barrier.lock);
    condvar_init(&barrier.arrived);
    thread_run_parallel(THREADS, meet, &barrier);
    ck_assert(barrier.callers == 1 && barrier.caller == thread_identity());
    for (int i = 0; i < THREADS; i++)
        for (int j = 0; j < i; j++)
            ck_assert_ptr_ne(barrier.identities[i], barrier.identities[j]);
    condvar_destroy(&barrier.arrived);
    mutex_destroy(&barrier.lock);
}

TEST(waits_and_sleeps_do_not_end_early) {
    struct mutex lock;
    struct condvar never;
    mutex_init(&lock);
    condvar_init(&never);
    int64_t until_us = clock_now_us() + 20000;
    mutex_lock(&lock);
    while (condvar_wait(&never, &lock, until_us))
        continue;
    mutex_unlock(&lock);
    ck_assert_int_ge(clock_now_us(), until_us);
    clock_sleep_until(until_us + 20000);
    ck_assert_int_ge(clock_now_us(), until_us + 20000);
    condvar_destroy(&never);
    mutex_destroy(&lock);
}

TEST(a_date_is_written_in_utc) {
    char date[CLOCK_DATE_SIZE];
    ck_assert_int_eq(setenv("TZ", "EAST-9", 1), 0);
    clock_format_utc(1000000000 * SECOND_US + 999999, date);
    ck_assert_str_eq(date, "2001-09-09T01:46:40Z");
}

static void measure_characters(void *most_bytes) {
    *(size_t *)most_bytes = MB_CUR_MAX;
}

TEST(the_c_locale_lasts_for_one_call) {
    if (!setlocale(LC_ALL, "C.UTF-8"))
        SKIP("there is no C.UTF-8 locale");
    size_t most_bytes = 0;
    ck_assert(system_run_in_c_locale(measure_characters, &most_bytes));
    ck_assert_uint_eq(most_bytes, 1);
    ck_assert_uint_gt(MB_CUR_MAX, 1);
}
