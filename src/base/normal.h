/* Unicode normalisation to the composed form (NFC), through utf8proc.
 *
 * "é" can be one character, or "e" followed by a combining accent. Every reader of names and text
 * composes them with this module, so that the rest of troupe can compare them byte by byte. */
#pragma once

#include "base/bytes.h"

/* Text with more accents than this on one letter is left unchanged, because utf8proc sorts them in
 * quadratic time. A name is too short to reach this limit. */
enum { NORMAL_MOST_ACCENTS = 128 };

/* Tests quickly whether composing could change the text. False means that it cannot. */
bool normal_may_change(const char *text, size_t size);
/* Appends the composed text. Text that is not valid UTF-8 is appended unchanged. */
void normal_append(struct bytes *out, const char *text, size_t size);

/* Scratch memory for normal_name, large enough for the longest name in any form. */
struct normal_room {
    int32_t characters[1024];
};

/* Composes a name without allocating. Returns a pointer into `room`, or `name` itself (which may
 * be NULL) if there is nothing to do. */
const char *normal_name(const char *name, struct normal_room *room);
