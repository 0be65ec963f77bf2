/* The system's clocks, in microseconds. The simulation and the renderer never read them. */
#pragma once

#include <stdint.h>

/* Returns the monotonic time, which starts at an arbitrary value and never goes back. */
int64_t clock_now_us(void);
/* Sleeps until clock_now_us reaches `time_us`. A signal does not end the sleep. */
void clock_sleep_until(int64_t time_us);
/* Returns the processor time that the calling thread has used. */
int64_t clock_thread_cpu_us(void);
/* Returns the time since 1970 in UTC, the clock of files' times. It can jump either way. */
int64_t clock_utc_us(void);

enum { CLOCK_DATE_SIZE = sizeof "2000-01-01T00:00:00Z" };

/* Writes a time from clock_utc_us in ISO 8601, to the second. Writes "" after the year 9999. */
void clock_format_utc(int64_t utc_us, char date[CLOCK_DATE_SIZE]);
