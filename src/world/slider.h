/* What slide.c and slide_mesh.c share. Private to src/world/. */
#pragma once

#include "world/slide.h"
#include "world/sweep.h"

enum {
    TOUCH_MM = 5,   /* more than a sweep's slack and rounding */
    PROBE_MM = 100, /* a narrower gap in a wall may be slid past */
};

struct slider {
    const struct world *world;
    int32_t radius_mm;
};

static inline struct point moved(struct point at, struct point by) {
    return point_make((int64_t)at.x + by.x, at.y, (int64_t)at.z + by.z);
}

static inline int64_t length_of(struct point vector) {
    return point_distance((struct point){0}, vector);
}

static inline struct sweep sweep_by(const struct slider *slider, struct point from,
                                    struct point by) {
    return (struct sweep){from, moved(from, by), slider->radius_mm, .opens_doors = true};
}

static inline struct point advance(const struct slider *slider, struct point from,
                                   struct point by) {
    struct sweep sweep = sweep_by(slider, from, by);
    return world_sweep(slider->world, &sweep);
}

/* A body that is wedged may still shift within the rounding, which is no move. */
static inline bool is_a_move(struct point from, struct slide slide, struct point velocity) {
    struct point2 by = {slide.to.x - from.x, slide.to.z - from.z};
    return slide.speed > 0 && point2_dot((struct point2){0}, by, point2_of(velocity)) > 0 &&
           point_ground_distance(from, slide.to) >= fixed_min(slide.speed - 1, TOUCH_MM - 1);
}

/* Finds the move along a mesh's wall, for a body that can go only `ahead_mm` straight on. Returns
 * false if it should not slide. */
bool slide_on_mesh(const struct slider *slider, struct point from, struct point velocity,
                   int64_t ahead_mm, struct slide *slide);
