/* Clocks on POSIX. */
#include "platform/clock.h"

#include "base/fixed.h"

#include <errno.h>
#include <time.h>

static int64_t read_us(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return now.tv_sec * SECOND_US + now.tv_nsec / 1000;
}

int64_t clock_now_us(void) {
    return read_us(CLOCK_MONOTONIC);
}

void clock_sleep_until(int64_t time_us) {
    struct timespec until = {(time_t)(time_us / SECOND_US), (long)(time_us % SECOND_US * 1000)};
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
        continue;
}

int64_t clock_thread_cpu_us(void) {
    return read_us(CLOCK_THREAD_CPUTIME_ID);
}

int64_t clock_utc_us(void) {
    return read_us(CLOCK_REALTIME);
}

void clock_format_utc(int64_t utc_us, char date[CLOCK_DATE_SIZE]) {
    struct tm utc;
    if (!gmtime_r(&(time_t){(time_t)(utc_us / SECOND_US)}, &utc) ||
        !strftime(date, CLOCK_DATE_SIZE, "%Y-%m-%dT%H:%M:%SZ", &utc))
        date[0] = '\0';
}
