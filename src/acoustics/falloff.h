/* Attenuation curves: how loud an ambient sound is at a distance, as a share of FULL_LEVEL. */
#ifndef TROUPE_ACOUSTICS_FALLOFF_H
#define TROUPE_ACOUSTICS_FALLOFF_H

#include "base/spread.h"

/* Returns the level at the end of a path with no closed door. It never rises with the length. With
 * FALLOFF_NONE it is min_mm / path_mm, as in free air. */
int64_t falloff_level(const struct spread *spread, int64_t path_mm);

/* Returns the level of the background ambience (the "bed"): full minus half the loudest
 * source's. */
static inline int64_t falloff_bed_level(int64_t loudest) {
    return FULL_LEVEL - loudest / 2;
}

#endif
