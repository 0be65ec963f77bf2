/* Times as people type and read them. */
#ifndef TROUPE_APPS_TEXT_TIMES_H
#define TROUPE_APPS_TEXT_TIMES_H

#include <stdbool.h>
#include <stdint.h>

enum { TIMES_TEXT_SIZE = 32, TIMES_LIMIT_S = 1000000000 };

/* Seconds, m:ss or h:mm:ss, each with an optional fraction, from 0 to the limit. */
bool times_parse(const char *text, int64_t *time_us);
/* m:ss.mmm, to the nearest millisecond. Returns `text`. */
const char *times_format(int64_t time_us, char text[TIMES_TEXT_SIZE]);

#endif
