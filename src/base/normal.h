/* Unicode's composed normal form, NFC. An accented letter can be one character, or a letter and a
 * separate accent. troupe keeps all names and text composed, so that they compare by their bytes.
 */
#ifndef TROUPE_BASE_NORMAL_H
#define TROUPE_BASE_NORMAL_H

#include "base/bytes.h"

/* Putting accents in order takes quadratic time, so text with more than this many on one letter is
 * left as it is. No name is long enough to have so many. */
enum { NORMAL_MOST_ACCENTS = 128 };

/* A quick test. If it is false, the text is composed already. */
bool normal_may_change(const char *text, size_t size);
/* Appends the text composed, or as it is if it is not UTF-8. */
void normal_append(struct bytes *out, const char *text, size_t size);

/* Enough for the longest name, however it is written. */
struct normal_room {
    int32_t characters[1024];
};

/* The name composed, with no allocation: in `room`, or else `name` itself. NULL gives NULL. */
const char *normal_name(const char *name, struct normal_room *room);

#endif
