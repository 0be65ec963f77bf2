/* The two moves that pull a way taut, in turn: letting bends go, and sliding them along edges. Each
 * builds the new way in `spare`, and only proposes: a move stands if rays find its lines clear. */
#ifndef TROUPE_ACOUSTICS_PULL_MOVES_H
#define TROUPE_ACOUSTICS_PULL_MOVES_H

#include "acoustics/pull.h"

enum {
    HALVINGS = 4, /* of a move that is blocked */
    UNIT = 1 << 24,
};

/* As far towards `to` as a clear line goes. */
struct point pull_stop_short(const struct pull *pull, struct point from, struct point to);
/* Whether the lines of `spare` are clear, from the one into `first` to one on to the end. */
bool pull_is_clear_on(const struct pull *pull, size_t first, struct point end);
/* Appends to `spare` what becomes of a bend. Returns whether that is anything else. */
bool pull_let_go(struct pull *pull, struct bend bend, struct point next);
/* Returns whether the way has changed. */
bool pull_slide_all(struct pull *pull);

static inline struct vector unit_along(struct vector vector) {
    vector = vector_shortened(vector);
    int64_t length = fixed_max(fixed_sqrt((uint64_t)vector_dot(vector, vector)), 1);
    return (struct vector){vector.x * UNIT / length, vector.y * UNIT / length,
                           vector.z * UNIT / length};
}

static inline struct point moved(struct point at, struct vector unit, int64_t by_mm) {
    return point_make(at.x + fixed_div_floor(unit.x * by_mm + UNIT / 2, UNIT),
                      at.y + fixed_div_floor(unit.y * by_mm + UNIT / 2, UNIT),
                      at.z + fixed_div_floor(unit.z * by_mm + UNIT / 2, UNIT));
}

static inline int64_t along(struct vector unit, struct point from, struct point to) {
    return vector_dot(unit, vector_between(from, to)) / UNIT;
}

static inline int64_t across(struct vector unit, struct point from, struct point to) {
    return point_distance(moved(from, unit, along(unit, from, to)), to);
}

#endif
