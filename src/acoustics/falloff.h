/* How loud an ambient sound is, of FULL_LEVEL. */
#ifndef TROUPE_ACOUSTICS_FALLOFF_H
#define TROUPE_ACOUSTICS_FALLOFF_H

#include "base/spread.h"

/* At the end of a way of that length with no closed door on it. It never rises with the length.
 * With no curve chosen it falls as in free air, by min_mm / path_mm. */
int64_t falloff_level(const struct spread *spread, int64_t path_mm);

/* The bed gives way by half the level of the loudest source. */
static inline int64_t falloff_bed_level(int64_t loudest) {
    return FULL_LEVEL - loudest / 2;
}

#endif
