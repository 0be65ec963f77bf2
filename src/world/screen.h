/* Screens: the solids that block sound, as sound meets them.
 *
 * A screen is its solid's box plus a thin skin. So screens overlap whatever their solids touch, and
 * no sound slips through a seam. A screen is not there for a sound whose source or ear is inside
 * it: a generator's box does not muffle its own hum, nor a sofa the ears of someone lying in it. */
#pragma once

#include "world/solid.h"

enum { SCREEN_SKIN_MM = SOLID_TOUCH_MM + 1, SCREEN_WHOLE = 1 << 30 };

/* A part of a segment, in units of 1 / SCREEN_WHOLE of its length. */
struct screen_span {
    int64_t from, to;
};

/* Returns whether a segment touches a solid's screen, and if so sets the part of it that does. */
bool screen_clip(const struct solid *solid, struct point a, struct point b,
                 struct screen_span *inside);
/* Returns a corner of a solid's box, grown by a margin. Bits 0, 1 and 2 of `which` choose the
 * greater side along the solid's own X, Y and Z. */
struct point screen_corner(const struct solid *solid, unsigned which, int32_t margin_mm);

/* The screens that are in the way of one sound. {.world = world} is all of them. */
struct screens {
    const struct world *world;
    struct point ends[2]; /* the source and the ear */
    bool has_ends;
};

/* An end that rests against the side of a solid is moved out of the skin, so that it is not taken
 * to be inside. Rays for the sound must start from the `ends` of the result. */
struct screens screens_between(const struct world *world, struct point source, struct point ear);
/* Returns false for a solid that holds one of the ends. */
bool screens_include(const struct screens *screens, const struct solid *solid);
/* Returns a screen that the segment touches, or NULL. Which one depends on the world's history. */
const struct solid *screens_stop(const struct screens *screens, struct point a, struct point b);
/* Sets `distance_mm` to the distance from a to the first screen. Returns false if there is none. */
bool screens_first_hit(const struct screens *screens, struct point a, struct point b,
                       int64_t *distance_mm);

/* ---- Rays for sound (rays.c), which stop at walls, closed doors and screens. */

struct sound_rays {
    struct screens screens;
    bool shuts_doors; /* open doors stop them too */
};

/* Like rays_clear and rays_first_hit. */
bool sound_rays_clear(const struct sound_rays *rays, struct point a, struct point b);
bool sound_rays_first_hit(const struct sound_rays *rays, struct point a, struct point b,
                          int64_t *distance_mm);
/* Like sound_rays_first_hit, but passes through screens: a solid is never a floor. */
bool sound_rays_first_hit_level(const struct sound_rays *rays, struct point a, struct point b,
                                int64_t *distance_mm);
