/* Solids: upright boxes that are put into a world and taken out again, such as furniture and walls
 * built in play. They work alike on every kind of level. A solid is never a floor: walkers go round
 * it however low it is, and pass beneath it only if it is above their heads. */
#pragma once

#include "world/plane.h"
#include "world/world.h"

/* Recordings store these bits: never renumber them. */
enum solid_blocks { BLOCKS_WALKERS = 1, BLOCKS_SIGHT = 2, BLOCKS_SOUND = 4, BLOCKS_ANY = 7 };

enum {
    SOLID_LEAST_SIZE_MM = 10,
    SOLID_GREATEST_SIZE_MM = 1000000,
    /* Corners are rounded to millimetres, so boxes that overlap by no more than this only touch. */
    SOLID_TOUCH_MM = 3,
};

struct solid {
    struct point at;   /* the middle of its base */
    struct point size; /* width, height and depth: along its own X, Y and Z */
    int64_t facing;
    unsigned blocks;
    const char *name; /* of its owner, for messages; no answer may depend on it */
    /* Derived by solid_prepare: */
    struct point2 corners[4]; /* the inside is left of each edge */
    struct rectangle bounds;
    struct extent y;
};

void solid_prepare(struct solid *solid);
/* Returns the point of the footprint, inside included, that is nearest to `to`. */
struct point2 solid_nearest(const struct solid *solid, struct point2 to);
/* Returns how far a point is outside the footprint, or minus how far it is inside. */
int64_t solid_distance_mm(const struct solid *solid, struct point2 at);
/* Returns the distance between the footprint and a segment, or 0 if they meet. */
int64_t solid_segment_distance_mm(const struct solid *solid, struct point2 a, struct point2 b);
/* Returns whether the solid is at the height of a body whose feet are at `feet_y`. */
bool solid_is_level_with(const struct solid *solid, int32_t feet_y, int32_t height_mm);
/* Returns whether a body that walks from a to b would overlap the solid, and not only touch it. */
bool solid_blocks_leg(const struct solid *solid, struct point a, struct point b, int32_t radius_mm,
                      int32_t height_mm);
/* Returns whether a segment passes through the box or runs along a side, so that none slips between
 * two solids that touch. It may start or end on the surface. If so, and `enter_mm` is not NULL,
 * sets that to the distance from a to where the segment enters. */
bool solid_stops(const struct solid *solid, struct point a, struct point b, int64_t *enter_mm);
/* Returns whether two boxes overlap by more than SOLID_TOUCH_MM. */
bool solids_overlap(const struct solid *a, const struct solid *b);

/* ---- A world's solids. Adding and removing one are edits (world/edit.h). */

/* Adds a prepared copy, and sets `added` to it. The copy stays at that address until it is removed.
 * The world keeps the pointer to the name. */
enum status world_add_solid(struct world *world, const struct solid *solid,
                            const struct solid **added, struct error *error);
void world_remove_solid(struct world *world, const struct solid *added);
/* Returns whether any solid blocks one of these things. */
bool world_has_solids(const struct world *world, unsigned blocks);

/* Returns true to end the search. */
typedef bool solid_visitor(void *context, const struct solid *solid);

/* These visit, once each, the solids that block one of `blocks` and whose bounds meet a rectangle,
 * or may be within `margin_mm` of a segment. They return whether a visitor ended the search. The
 * order depends on the world's history, so no answer may depend on it. */
bool world_solids_in(const struct world *world, struct rectangle area, unsigned blocks,
                     solid_visitor *visit, void *context);
bool world_solids_along(const struct world *world, struct point2 a, struct point2 b,
                        int32_t margin_mm, unsigned blocks, solid_visitor *visit, void *context);

/* Returns the solid that a walker at `feet` is deepest in, of those that block walkers and are less
 * than `radius_mm` away; or NULL. */
const struct solid *world_solid_around(const struct world *world, struct point feet,
                                       int32_t radius_mm);
/* Orders solids by their boxes alone, to break ties. Returns -1, 0 or 1. */
int solid_order(const struct solid *a, const struct solid *b);
/* Returns whether two solids, either of which may be NULL, are the same to every query. */
bool solid_is_same(const struct solid *a, const struct solid *b);
