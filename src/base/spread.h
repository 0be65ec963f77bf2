/* How an ambient sound fades with distance. It is in base/ because both acoustics/ and record/ use
 * it. */
#pragma once

#include <stdint.h>

/* Levels and volumes are in thousandths of a percent. */
enum { FULL_LEVEL = 100000, VOLUME_LIMIT = 4 * FULL_LEVEL };

/* Logs store these numbers: never renumber them. */
enum falloff {
    FALLOFF_NONE,
    FALLOFF_LINEAR,
    FALLOFF_LOG,
    FALLOFF_REVERSE_LOG,
    FALLOFF_INVERSE,
    FALLOFF_COUNT,
};

/* A sound has its full level up to a path length of `min_mm`, and is silent beyond `max_mm`. */
struct spread {
    int64_t min_mm, max_mm;
    int64_t falloff; /* enum falloff */
};
