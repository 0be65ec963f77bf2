/* What closed doors take from a sound on a grid. A way passes a door if it so much as touches it.
 */
#ifndef TROUPE_ACOUSTICS_DOORS_H
#define TROUPE_ACOUSTICS_DOORS_H

#include "world/world.h"

/* A gain is the product of the transmissions on a way. */
enum { FULL_GAIN = 1 << 30 };

bool doors_closed_at(const struct world *world, int32_t column, int32_t row);
/* Of a sound that starts at this point of the air. */
int64_t doors_gain_at(const struct world *world, struct point at);
/* What is left at b of the gain at a. A door that a touches has been counted already. */
int64_t doors_gain_along(const struct world *world, struct point a, struct point b, int64_t gain);

#endif
