/* A beam is a wedge of straight lines from one point, which a search follows outwards a slab at a
 * time to find what is in sight. Blocks cast shadows, which split it into narrower beams.
 *
 * A beam runs along one of the four half axes. "Depth" is measured along that axis, and a line is
 * given by its slope: sideways distance over depth, from -1 to 1. */
#pragma once

#include "nav/flat/block.h"

enum { BEAM_AXES = 4, SLOPE_ONE = 1 << 30 };

struct beam {
    struct point2 root;
    struct extent slopes; /* times SLOPE_ONE */
    int32_t near_mm;      /* the depth at which its next slab starts */
    int32_t thickness_mm; /* of that slab */
    uint8_t axis;
};

/* Keeps the lines of a beam that do not point against a direction. */
void beam_keep_towards(struct beam *beam, struct unit direction, int sign);

static inline bool beam_is_empty(const struct beam *beam) {
    return beam->slopes.least >= beam->slopes.greatest;
}

/* Returns how deep the beam can go before it leaves the world. */
int32_t beam_greatest_depth_mm(const struct beam *beam);
/* Returns the width of the slab's far side. */
int64_t beam_width_mm(const struct beam *beam);
/* Returns a rectangle round the slab, with a margin. */
struct rectangle beam_slab_bounds(const struct beam *beam, int32_t margin_mm);
/* Returns whether a point is in the slab, or at most about `margin_mm` outside it. */
bool beam_slab_holds(const struct beam *beam, struct point2 at, int32_t margin_mm);
/* Returns whether a block is wholly to one side of the beam, by more than `margin_mm`. */
bool beam_misses(const struct beam *beam, const struct block *block, int32_t margin_mm);
/* Returns the slopes of some of the lines that come within `radius_mm` of a block before the slab
 * ends: nearly all of them, and no others. The root must be farther than that from the block. */
struct extent beam_shadow(const struct beam *beam, const struct block *block, int32_t radius_mm);
/* Returns the least length of a path from the root to a goal that passes into the slab. */
int64_t beam_least_length_mm(const struct beam *beam, struct point2 goal);
