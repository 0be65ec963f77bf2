/* Finds the footholds of an end that has no room. */
#include "nav/flat/ends.h"

#include "nav/flat/rounding.h"

enum {
    /* A start that is wedged in may go this far to get out, besides the size of its solid. */
    ESCAPE_MM = 4000,
    ROUNDING_MM = 3,
    PROBE_MM = 20,
};

static bool is_inside(const struct block *block, struct point2 at) {
    return block->solid && solid_distance_mm(block->solid, at) < -SOLID_TOUCH_MM;
}

static struct point2 towards(struct point2 a, struct point2 b, int64_t by_mm) {
    return point2_distance(a, b) > by_mm ? unit_step(a, unit_from_to(a, b), by_mm) : b;
}

/* An end on a solid's surface meets it whichever way it goes, so that tests for going deeper. */
static bool enters_solid(const struct block *block, struct point2 end, struct point2 foothold) {
    if (!block->solid || !block_is_near(block->corners, end, foothold, SCENE_SLACK_MM))
        return false;
    int64_t distance_mm = solid_distance_mm(block->solid, end);
    return distance_mm > SOLID_TOUCH_MM ||
           solid_distance_mm(block->solid, towards(end, foothold, PROBE_MM)) <
               distance_mm - SCENE_SLACK_MM;
}

static bool is_on_left(const struct block *block, struct point2 end, struct point2 foothold) {
    struct point2 near = block_nearest(block, end);
    if (point2_distance(near, end) <= ROUNDING_MM)
        near = (struct point2){block->corners[0].x / 2 + block->corners[2].x / 2,
                               block->corners[0].z / 2 + block->corners[2].z / 2};
    return point2_side(end, foothold, near) > 0;
}

static bool crosses(struct gap gap, struct point2 a, struct point2 b) {
    return (point2_side(a, b, gap.a) > 0) != (point2_side(a, b, gap.b) > 0) &&
           (point2_side(gap.a, gap.b, a) > 0) != (point2_side(gap.a, gap.b, b) > 0);
}

/* An end in a narrow place may be left along it, but not through a place that is narrower still. */
static bool squeezes_through(const struct blocks *near, int32_t radius_mm, struct point2 end,
                             struct point2 foothold) {
    int64_t beside_mm[2] = {INT32_MAX, INT32_MAX};
    for (const struct block *block = near->items; block < near->items + near->count; block++) {
        int64_t *side = &beside_mm[is_on_left(block, end, foothold)];
        *side = fixed_min(*side, point2_distance(end, block_nearest(block, end)));
    }
    int64_t least_mm = fixed_min(beside_mm[0] + beside_mm[1], INT64_C(2) * radius_mm) - ROUNDING_MM;
    for (size_t i = 1; i < near->count; i++) {
        for (size_t k = 0; k < i; k++) {
            struct gap gap = block_gap(&near->items[i], &near->items[k]);
            if (point2_distance(gap.a, gap.b) < least_mm && crosses(gap, end, foothold))
                return true;
        }
    }
    return false;
}

static bool is_foothold(struct spots *spots, struct point2 end, struct point2 at) {
    const struct scene *scene = spots->scene;
    const int32_t width_mm = 2 * scene->radius_mm;
    struct blocks *near = &spots->near;
    if (scene->walls && !obstacles_clear(scene->walls, point2_at(end, 0), point2_at(at, 0)))
        return false;
    scene_gather(scene, spots->pool,
                 rectangle_grown(rectangle_around((struct point2[]){end, at}, 2), width_mm),
                 SIZE_MAX, near);
    size_t kept = 0;
    for (size_t i = 0; i < near->count; i++) {
        const struct block block = near->items[i];
        if (!block_is_near(block.corners, end, at, width_mm) || is_inside(&block, end))
            continue;
        if (enters_solid(&block, end, at))
            return false;
        near->items[kept++] = block;
    }
    near->count = kept;
    return kept < 2 || !squeezes_through(near, scene->radius_mm, end, at);
}

static bool sees_any(const struct scene *scene, const struct trail *points, struct point2 at) {
    for (size_t i = 0; i < points->count; i++)
        if (scene_is_clear(scene, points->items[i], at))
            return true;
    return false;
}

/* A foothold in sight of a nearer one leads nowhere new. */
static void add_footholds(struct trail_end *end, struct spots *spots, int64_t inner_mm,
                          int64_t outer_mm, size_t most) {
    const struct extent all = {-POINT_LIMIT_MM, POINT_LIMIT_MM};
    const struct point2 centre = point2_of(end->floor.at);
    spots_find(spots, &(struct ring){centre, inner_mm, outer_mm, {all, all}});
    for (size_t i = 0; i < spots->found.count && end->footholds.count < most; i++) {
        struct point2 at = spots->found.items[i].at;
        if (!sees_any(spots->scene, &end->footholds, at) && is_foothold(spots, centre, at))
            VEC_PUSH(spots->pool, &end->footholds, at);
    }
}

static int64_t reach_mm(const struct trail_end *end, const struct scene *scene) {
    int64_t width_mm = INT64_C(2) * scene->radius_mm + ROUNDING_MM;
    if (!end->is_start)
        return width_mm;
    return 2 * width_mm + ESCAPE_MM -
           fixed_min(scene_clearance_mm(scene, point2_of(end->floor.at)), 0);
}

void end_begin(struct trail_end *end, struct spots *spots, struct grid_point floor, bool is_start) {
    const struct scene *scene = spots->scene;
    struct point2 at = point2_of(floor.at);
    *end = (struct trail_end){
        floor, is_start, true, {end->footholds.items, 0, end->footholds.capacity}};
    bool is_thin = scene_fits_one_cell(scene);
    struct point2 moved =
        is_thin ? rounding_room_in_cell(scene->walls, floor, scene->radius_mm) : at;
    if (is_thin ? scene_misses_solids(scene, at, moved) : scene_has_room(scene, at)) {
        VEC_PUSH(spots->pool, &end->footholds, moved);
        return;
    }
    if (!is_start && scene_clearance_mm(scene, at) < 0)
        return;
    const int64_t most_mm = reach_mm(end, scene);
    for (int64_t inner_mm = -1; inner_mm < most_mm && !end->footholds.count;) {
        int64_t outer_mm = fixed_min(fixed_max(2 * inner_mm, scene->radius_mm * 3 / 2), most_mm);
        add_footholds(end, spots, inner_mm, outer_mm, 1);
        inner_mm = outer_mm;
    }
    end->is_complete = !end->footholds.count;
}

void end_complete(struct trail_end *end, struct spots *spots) {
    if (!end->is_complete)
        add_footholds(end, spots, -1, reach_mm(end, spots->scene), SIZE_MAX);
    end->is_complete = true;
}

bool end_joins_directly(const struct scene *scene, struct point2 end, struct point2 next) {
    struct scene narrow = *scene;
    struct point2 out = towards(end, next, INT64_C(2) * scene->radius_mm);
    bool is_short = point2_equal(out, next);
    narrow.radius_mm = scene_clearance_mm(scene, end);
    if (is_short)
        narrow.radius_mm = (int32_t)fixed_min(narrow.radius_mm, scene_clearance_mm(scene, next));
    return narrow.radius_mm >= 0 &&
           (is_short || (scene_has_room(scene, out) && scene_has_room(scene, next) &&
                         scene_is_clear(scene, out, next))) &&
           scene_is_clear(&narrow, end, out);
}

struct point2 end_junction(const struct scene *scene, struct point2 end, struct point2 foothold,
                           struct point2 next) {
    struct point2 along = towards(
        foothold, next, fixed_min(scene->radius_mm * 3 / 2, point2_distance(foothold, next) / 2));
    return scene_has_room(scene, along) && end_joins_directly(scene, end, along) ? along : foothold;
}
