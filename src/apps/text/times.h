/* Parsing and printing times in the form that people use, such as 12:40.5, for the apps. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { TIMES_TEXT_SIZE = 32, TIMES_LIMIT_S = 1000000000 };

/* Parses seconds, m:ss or h:mm:ss, each with an optional fraction. Returns false for any other
 * text, or for a time that is not from 0 to TIMES_LIMIT_S. */
bool times_parse(const char *text, int64_t *time_us);
/* Writes m:ss.mmm, to the nearest millisecond. Returns `text`. */
const char *times_format(int64_t time_us, char text[TIMES_TEXT_SIZE]);
