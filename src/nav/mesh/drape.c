/* Gives a path its heights. The floor's profile under a leg is traced one triangle at a time. Steps
 * in the profile become slopes, and the result is simplified (Douglas and Peucker, 1973). */
#include "nav/mesh/planner.h"

enum {
    PACE_ONE = 1 << 14,
    UNIT_BITS = 24, /* fraction bits of the leg's direction */
    BEYOND_MM = 8,  /* the next triangle is looked for this far past an edge */
    LEAST_PIECE_MM = 24,
    PROBE_MM = 120,     /* the sampling distance on a floor that others may hide */
    LEAST_STEP_MM = 30, /* a smaller jump in the profile is ignored */
    TREAD_MM = 600,     /* anything longer is a landing, and is walked level */
    SHOULDER_MM = 200,  /* how far the slope of a step reaches onto a landing */
};

struct profile_point {
    int32_t along_mm, y;
    bool is_step; /* a vertical jump: `along_mm` is the same as the previous point's */
    bool is_kept;
};

struct leg_trace {
    struct drape *drape;
    const struct navmesh *navmesh;
    const struct path_leg *leg;
    int32_t length_mm;
    int64_t unit_x, unit_z;
    int64_t pace_x, pace_z; /* leg length for each mm along an axis, in units of PACE_ONE */
};

static inline struct point2 point_along(const struct leg_trace *trace, int64_t along_mm) {
    const int64_t one = INT64_C(1) << UNIT_BITS;
    int64_t x = trace->unit_x * along_mm;
    int64_t z = trace->unit_z * along_mm;
    return point2_moved(trace->leg->from,
                        (struct point2){(int32_t)((x + (x < 0 ? -one : one) / 2) / one),
                                        (int32_t)((z + (z < 0 ? -one : one) / 2) / one)});
}

/* Returns the distance along the leg at which it crosses a line, or its length if they are
 * parallel. */
static inline int32_t crossing_mm(const struct leg_trace *trace, struct point2 a, struct point2 b) {
    int64_t rate = (int64_t)(b.z - a.z) * trace->unit_x - (int64_t)(b.x - a.x) * trace->unit_z;
    int64_t start = point2_side(a, b, trace->leg->from);
    if (!rate)
        return trace->length_mm;
    int64_t along_mm =
        fixed_abs(start) >> (62 - UNIT_BITS)
            ? start / fixed_max(fixed_abs(rate) >> UNIT_BITS, 1) * (rate < 0 ? -1 : 1)
            : start * (INT64_C(1) << UNIT_BITS) / rate;
    return (int32_t)fixed_clamp(along_mm, 0, trace->length_mm);
}

/* Adds a straight piece, which starts where the last one ends. */
static inline void add_piece(struct drape *drape, int32_t first_y, int32_t end_mm, int32_t last_y) {
    profile *floor = &drape->floor;
    struct profile_point last = floor->items[floor->count - 1];
    if (fixed_abs(first_y - last.y) >= LEAST_STEP_MM)
        VEC_PUSH(drape->pool, floor, (struct profile_point){last.along_mm, first_y, true, false});
    else if (floor->count > 1 && !last.is_step && last.y == last_y &&
             floor->items[floor->count - 2].y == last_y)
        floor->count--;
    VEC_PUSH(drape->pool, floor, (struct profile_point){end_mm, last_y, false, false});
}

/* Returns the range of the leg in which one coordinate is within `range`. */
static inline struct extent stretch_within(const struct leg_trace *trace, struct extent range,
                                           int32_t from, int64_t pace) {
    int64_t a = fixed_clamp((range.least - from) * pace / PACE_ONE, -1, trace->length_mm + 1);
    int64_t b = fixed_clamp((range.greatest - from) * pace / PACE_ONE, -1, trace->length_mm + 1);
    return (struct extent){(int32_t)fixed_min(a, b), (int32_t)fixed_max(a, b)};
}

static inline struct extent stretch_over(const struct leg_trace *trace, struct rectangle box) {
    return extent_common(stretch_within(trace, box.x, trace->leg->from.x, trace->pace_x),
                         stretch_within(trace, box.z, trace->leg->from.z, trace->pace_z));
}

/* Returns the edge through which the leg leaves a surface, or 3 for none. That edge runs from the
 * leg's right to its left. */
static inline size_t exit_edge(const struct leg_trace *trace, const struct surface *surface) {
    const struct path_leg *leg = trace->leg;
    bool first = point2_side(leg->from, leg->to, surface->corners[0]) >= 0;
    bool second = point2_side(leg->from, leg->to, surface->corners[1]) >= 0;
    bool third = point2_side(leg->from, leg->to, surface->corners[2]) >= 0;
    return (size_t)(!second & third) + (size_t)(!third & first) * 2 +
           (size_t)(first == second && second == third) * 3;
}

static inline int32_t reached_mm(const struct drape *drape) {
    return drape->floor.items[drape->floor.count - 1].along_mm;
}

/* Follows a polygon's floor up to `end_mm`, from one surface to the next. */
static void cross_surfaces(const struct leg_trace *trace, const struct navtile *tile,
                           const struct navpoly *polygon, int32_t end_mm) {
    struct drape *drape = trace->drape;
    const struct surface *surface = NULL;
    int32_t y = 0;
    for (int32_t at_mm = reached_mm(drape), next_mm = 0; at_mm < end_mm; at_mm = next_mm) {
        if (!surface || surface->hidden) {
            struct point2 start = point_along(trace, fixed_min(at_mm + BEYOND_MM, end_mm));
            surface = navpoly_surface(tile, polygon, start);
            y = surface_height(surface, start);
        }
        const struct surface *here = surface;
        size_t edge = exit_edge(trace, here);
        next_mm = edge < 3 ? crossing_mm(trace, here->corners[edge], here->corners[(edge + 1) % 3])
                           : at_mm;
        surface = NULL;
        if (next_mm <= at_mm)
            next_mm = at_mm + LEAST_PIECE_MM;
        else if (here->hidden)
            next_mm = (int32_t)fixed_min(next_mm, at_mm + PROBE_MM);
        else if (here->beyond[edge])
            surface = &tile->surfaces[here->beyond[edge] - 1];
        next_mm = (int32_t)fixed_min(next_mm, end_mm);
        int32_t last_y = surface_height(here, point_along(trace, next_mm));
        add_piece(drape, y, next_mm, last_y);
        y = last_y;
    }
}

/* Like cross_surfaces, but outside the polygon's features the floor is a single plane. */
static void cross_plain(const struct leg_trace *trace, const struct navtile *tile,
                        const struct navpoly *polygon, int32_t end_mm) {
    struct extent features[NAVMESH_FEATURE_LIMIT + 1];
    size_t count = 0;
    for (uint32_t i = 0; i < polygon->feature_count; i++) {
        struct extent over = stretch_over(trace, tile->features[polygon->first_feature + i]);
        if (over.least > over.greatest || over.least >= end_mm ||
            over.greatest <= reached_mm(trace->drape))
            continue;
        size_t place = count++;
        for (; place && features[place - 1].least > over.least; place--)
            features[place] = features[place - 1];
        features[place] = over;
    }
    features[count] = (struct extent){end_mm, end_mm};
    const struct surface *plain = &tile->surfaces[polygon->plain - 1];
    for (size_t i = 0; i <= count; i++) {
        int32_t at_mm = reached_mm(trace->drape);
        /* A shorter stretch is only rounding error between two features. */
        if (features[i].least > at_mm + LEAST_PIECE_MM)
            add_piece(trace->drape, surface_height(plain, point_along(trace, at_mm)),
                      features[i].least,
                      surface_height(plain, point_along(trace, features[i].least)));
        cross_surfaces(trace, tile, polygon, (int32_t)fixed_min(features[i].greatest, end_mm));
    }
}

/* Follows one polygon's floor. The leg leaves it at `end_mm`. */
static void cross_polygon(const struct leg_trace *trace, struct navpoly_id id, int32_t end_mm) {
    const struct navtile *tile = &trace->navmesh->tiles[id.tile];
    const struct navpoly *polygon = &tile->polygons[id.index];
    if (end_mm <= reached_mm(trace->drape))
        return;
    if (polygon->is_flat)
        add_piece(trace->drape, polygon->centre.y, end_mm, polygon->centre.y);
    else if (polygon->plain)
        cross_plain(trace, tile, polygon, end_mm);
    else
        cross_surfaces(trace, tile, polygon, end_mm);
}

static struct profile_point between(struct profile_point a, struct profile_point b,
                                    int32_t along_mm) {
    int64_t rise = (int64_t)(b.y - a.y) * (along_mm - a.along_mm) / (b.along_mm - a.along_mm);
    return (struct profile_point){along_mm, a.y + (int32_t)rise, false, true};
}

/* A flight of stairs becomes the line through the middles of its risers. */
static void smooth_steps(struct drape *drape) {
    const struct profile_point *floor = drape->floor.items;
    size_t last = drape->floor.count - 1;
    profile *smoothed = &drape->smoothed;
    smoothed->count = 0;
    VEC_PUSH(drape->pool, smoothed, floor[0]);
    for (size_t i = 1; i < last; i++) {
        struct profile_point at = floor[i];
        if (!at.is_step && !floor[i + 1].is_step)
            VEC_PUSH(drape->pool, smoothed, at);
        if (!at.is_step)
            continue;
        if (i > 1 && at.along_mm - floor[i - 2].along_mm > TREAD_MM)
            VEC_PUSH(drape->pool, smoothed,
                     between(floor[i - 2], floor[i - 1], at.along_mm - SHOULDER_MM));
        if (at.along_mm)
            VEC_PUSH(drape->pool, smoothed,
                     (struct profile_point){at.along_mm, at.y + (floor[i - 1].y - at.y) / 2, false,
                                            false});
        if (floor[i + 1].along_mm - at.along_mm > TREAD_MM)
            VEC_PUSH(drape->pool, smoothed, between(at, floor[i + 1], at.along_mm + SHOULDER_MM));
    }
    VEC_PUSH(drape->pool, smoothed, floor[last]);
    smoothed->items[smoothed->count - 1].is_kept = true;
}

/* Keeps and returns the point furthest from the line between `first` and `last`, if it is more than
 * `sag_mm` away. Otherwise returns `last`. */
static size_t keep_worst(struct profile_point *points, size_t first, size_t last, int64_t sag_mm) {
    struct profile_point a = points[first];
    int64_t run = points[last].along_mm - a.along_mm;
    int64_t rise = points[last].y - a.y;
    int64_t most = run * sag_mm;
    size_t worst = last;
    for (size_t i = first + 1; i < last; i++) {
        int64_t off =
            fixed_abs((points[i].y - a.y) * run - rise * (points[i].along_mm - a.along_mm));
        worst = off > most ? i : worst;
        most = fixed_max(most, off);
    }
    points[worst].is_kept = true;
    return worst;
}

static bool is_level(const struct navmesh *navmesh, const struct path_leg *leg, int32_t y) {
    for (size_t i = 0; i <= leg->portal_count; i++) {
        const struct navpoly *polygon =
            navpoly_of(navmesh, i ? leg->portals[i - 1]->to : leg->first);
        if (!polygon->is_flat || polygon->centre.y != y)
            return false;
    }
    return true;
}

void drape_leg(struct drape *drape, const struct navmesh *navmesh, const struct path_leg *leg,
               point_list *points) {
    int32_t y = points->items[points->count - 1].y;
    if (point2_equal(leg->from, leg->to) || is_level(navmesh, leg, y)) {
        VEC_PUSH(drape->pool, points, point2_at(leg->to, y));
        return;
    }
    int64_t length_mm = point2_distance(leg->from, leg->to);
    int64_t x = leg->to.x - leg->from.x;
    int64_t z = leg->to.z - leg->from.z;
    struct leg_trace trace = {drape,
                              navmesh,
                              leg,
                              (int32_t)length_mm,
                              x * (INT64_C(1) << UNIT_BITS) / length_mm,
                              z * (INT64_C(1) << UNIT_BITS) / length_mm,
                              length_mm * PACE_ONE / (x ? x : 1),
                              length_mm * PACE_ONE / (z ? z : 1)};
    drape->floor.count = 0;
    VEC_PUSH(drape->pool, &drape->floor, (struct profile_point){0, y, false, true});
    struct navpoly_id here = leg->first;
    for (size_t i = 0; i < leg->portal_count; here = leg->portals[i++]->to) {
        const struct portal *portal = leg->portals[i];
        if (!point2_equal(portal->left, leg->from) && !point2_equal(portal->right, leg->from))
            cross_polygon(&trace, here, crossing_mm(&trace, portal->right, portal->left));
    }
    cross_polygon(&trace, here, trace.length_mm);
    smooth_steps(drape);
    struct profile_point *smoothed = drape->smoothed.items;
    size_t end = drape->smoothed.count - 1;
    for (size_t first = 0, last = 1; first < end; first = last++) {
        while (!smoothed[last].is_kept)
            last++;
        for (size_t before = 0; last != before;)
            last = keep_worst(smoothed, first, before = last, drape_sag_mm(navmesh));
        struct point2 at = last < end ? point_along(&trace, smoothed[last].along_mm) : leg->to;
        VEC_PUSH(drape->pool, points, point2_at(at, smoothed[last].y));
    }
}
