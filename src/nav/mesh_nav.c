/* A path on a mesh: a corridor is pulled taut, seen from above, and then laid on the floor. */
#include "nav/mesh_nav.h"

enum {
    SAG_PARTS = 18,     /* a path keeps within this part of the walker's height of the profile */
    SMOOTHED_CELLS = 2, /* on each side, over which the profile is averaged */
};

/* A point on each side of the edge, of which nearly always one is needless. */
static void add_corner(struct mesh_nav *nav, const struct opening *opening, struct point at) {
    VEC_PUSH(nav->pool, &nav->corners, stance_nearest(nav->floors, opening->from, at));
    VEC_PUSH(nav->pool, &nav->corners, stance_nearest(nav->floors, opening->to, at));
}

/* The funnel algorithm. It compares only neighbouring openings' sides, so it holds on a spiral.
 * Openings in one line each get a corner, since the way may change sides of that line. */
static void pull_taut(struct mesh_nav *nav) {
    const struct opening *openings = nav->corridor.openings.items;
    struct point corner = nav->start.at;
    size_t left = 0;
    size_t right = 0;
    for (size_t i = 1; i < nav->corridor.openings.count; i++) {
        bool past_left = point_side(corner, openings[left].left, openings[i].right) >= 0;
        bool past_right = point_side(corner, openings[right].right, openings[i].left) <= 0;
        if (past_left && past_right)
            past_left = point_ground_distance(openings[left].left, openings[i].left) <
                        point_ground_distance(openings[right].right, openings[i].right);
        if (past_left || past_right) {
            size_t turn = past_left ? left : right;
            corner = past_left ? openings[turn].left : openings[turn].right;
            add_corner(nav, &openings[turn], corner);
            i = left = right = turn + 1;
            continue;
        }
        if (point_side(corner, openings[left].left, openings[i].left) <= 0)
            left = i;
        if (point_side(corner, openings[right].right, openings[i].right) >= 0)
            right = i;
    }
}

/* The corridor can turn where two patches meet and nothing is in the way. */
static void drop_needless_corners(struct mesh_nav *nav) {
    struct stance *corners = nav->corners.items;
    size_t kept = 1;
    for (size_t i = 1; i < nav->corners.count; i++) {
        while (kept > 1 && stride_reaches(nav->floors, corners[kept - 2], corners[i], 0))
            kept--;
        corners[kept++] = corners[i];
    }
    nav->corners.count = kept;
}

/* The furthest point from one stance towards another that a third sees, to within a cell. */
static struct stance slide(const struct floors *floors, struct stance from, struct stance towards,
                           struct stance seen_by) {
    struct stance best = from;
    int64_t whole = point_ground_distance(from.at, towards.at);
    for (int64_t good = 0, bad = whole; bad - good > floors->cell_mm;) {
        /* Most corners are tight, which one short try shows. */
        int64_t gone = good ? (good + bad) / 2 : floors->cell_mm;
        struct stride stride = {
            .floors = floors, .here = from, .to = point_between(from.at, towards.at, gone, whole)};
        while (stride_on(&stride))
            continue;
        if (stride_reaches(floors, seen_by, stride.here, 0) &&
            stride_reaches(floors, stride.here, towards, 0)) {
            best = stride.here;
            good = gone;
        } else {
            bad = gone;
        }
    }
    return best;
}

/* Moves a loose corner up against whatever is in the way. Returns whether any has moved. */
static bool tighten_corners(struct mesh_nav *nav) {
    struct stance *corners = nav->corners.items;
    bool moved = false;
    for (size_t i = 1; i + 1 < nav->corners.count; i++) {
        struct point before = corners[i].at;
        corners[i] = slide(nav->floors, corners[i], corners[i + 1], corners[i - 1]);
        corners[i] = slide(nav->floors, corners[i], corners[i - 1], corners[i + 1]);
        moved |= !point_equal(before, corners[i].at);
    }
    return moved;
}

static bool is_level(const struct floors *floors, struct stance from, struct stance to) {
    struct stride stride = {.floors = floors, .here = from, .to = to.at, .slack_mm = 1};
    do {
        const struct patch *patch = floors_patch(floors, stride.here.patch);
        if (patch->rises || patch->y != to.at.y)
            return false;
    } while (stride_on(&stride));
    return true;
}

/* A point for every cell's length, from one end to the other. */
static void measure_profile(struct mesh_nav *nav, struct stance from, struct stance to) {
    const struct floors *floors = nav->floors;
    struct stride stride = {.floors = floors, .here = from, .to = to.at, .slack_mm = 1};
    int64_t whole = point_ground_distance(from.at, to.at);
    int64_t gone = floors->cell_mm;
    nav->profile.count = 0;
    VEC_PUSH(nav->pool, &nav->profile, from.at);
    for (bool more = true; more;) {
        struct patch_id patch = stride.here.patch;
        more = stride_on(&stride);
        for (int64_t end = fixed_min(point_ground_distance(from.at, stride.here.at), whole);
             gone < end; gone += floors->cell_mm)
            VEC_PUSH(nav->pool, &nav->profile,
                     stance_nearest(floors, patch, point_between(from.at, to.at, gone, whole)).at);
    }
    VEC_PUSH(nav->pool, &nav->profile, to.at);
}

/* Turns stairs into a slope. The ends stay. */
static void smooth_profile(struct mesh_nav *nav) {
    struct point *profile = nav->profile.items;
    int32_t before[SMOOTHED_CELLS + 1] = {profile[0].y}; /* the latest heights as they were */
    int64_t most = nav->floors->climb_mm / 2;
    for (size_t i = 1, last = nav->profile.count - 1; i < last; i++) {
        int64_t sum = 0;
        size_t side = 0;
        for (; side < SMOOTHED_CELLS && side < i && i + side < last; side++)
            sum += (int64_t)before[(i - side - 1) % COUNT_OF(before)] + profile[i + side + 1].y -
                   2 * (int64_t)profile[i].y;
        before[i % COUNT_OF(before)] = profile[i].y;
        profile[i].y += (int32_t)fixed_clamp(sum / (int64_t)(2 * side + 1), -most, most);
    }
}

/* The point between two of the profile that is furthest from their line, if too far; or `last`. */
static size_t worst_between(const struct mesh_nav *nav, size_t first, size_t last) {
    const struct point *profile = nav->profile.items;
    struct point a = profile[first];
    struct point b = profile[last];
    size_t axis = fixed_abs(b.x - a.x) > fixed_abs(b.z - a.z) ? AXIS_X : AXIS_Z;
    int64_t run = point_along(b, axis) - point_along(a, axis);
    int64_t most = fixed_abs(run) * (nav->floors->mesh->walker.height_mm / SAG_PARTS);
    size_t worst = last;
    for (size_t i = first + 1; run && i < last; i++) {
        int64_t gone = point_along(profile[i], axis) - point_along(a, axis);
        int64_t off = fixed_abs((profile[i].y - a.y) * run - (b.y - a.y) * gone);
        if (off > most) {
            most = off;
            worst = i;
        }
    }
    return worst;
}

static void add_point(struct mesh_nav *nav, struct point at) {
    if (!point_equal(nav->points.items[nav->points.count - 1], at))
        VEC_PUSH(nav->pool, &nav->points, at);
}

/* Rounding moves a point off its line, which matters where that grazes an edge. So it is nudged
 * until it can be walked to and on from, and is left out rather than spoil the leg. */
static void add_point_on_way(struct mesh_nav *nav, struct point at, struct point end) {
    static const int32_t nudges_mm[][2] = {{0, 0}, {1, 0},  {-1, 0}, {0, 1},  {0, -1},
                                           {2, 2}, {-2, 2}, {2, -2}, {-2, -2}};
    struct point before = nav->points.items[nav->points.count - 1];
    for (size_t i = 0; i < COUNT_OF(nudges_mm); i++) {
        struct point near = {at.x + nudges_mm[i][AXIS_X], at.y, at.z + nudges_mm[i][AXIS_Z]};
        if (floors_can_walk(nav->floors, before, near) && floors_can_walk(nav->floors, near, end)) {
            add_point(nav, near);
            return;
        }
    }
}

/* Adds the points between two corners where the slope changes (Douglas and Peucker, 1973). `end` is
 * the path's next point: the second corner, or the fringe beyond it. */
static void follow_floor(struct mesh_nav *nav, struct stance from, struct stance to,
                         struct point end) {
    if (is_level(nav->floors, from, to))
        return;
    measure_profile(nav, from, to);
    smooth_profile(nav);
    nav->pending.count = 0;
    VEC_PUSH(nav->pool, &nav->pending, nav->profile.count - 1);
    for (size_t first = 0; nav->pending.count;) {
        size_t last = nav->pending.items[nav->pending.count - 1];
        size_t worst = worst_between(nav, first, last);
        if (worst != last) {
            VEC_PUSH(nav->pool, &nav->pending, worst);
            continue;
        }
        first = last;
        if (--nav->pending.count)
            add_point_on_way(nav, nav->profile.items[last], end);
    }
}

/* For an end on the fringe: whether it can be walked to straight from the corner beyond its own,
 * which then moves onto that line. */
static bool cut_across_fringe(const struct mesh_nav *nav, struct point end, struct stance *own,
                              struct stance beyond) {
    struct stance entry;
    if (stance_is_at(*own, end))
        return true;
    if (!stance_towards(nav->floors, end, beyond.at, &entry) ||
        !stride_reaches(nav->floors, entry, beyond, 0))
        return false;
    *own = entry;
    return true;
}

static void find_corners(struct mesh_nav *nav) {
    nav->corners.count = 0;
    VEC_PUSH(nav->pool, &nav->corners, nav->start);
    if (!stride_reaches(nav->floors, nav->start, nav->goal, 0)) {
        corridor_find(&nav->corridor, nav->floors, nav->start, nav->goal);
        pull_taut(nav);
    }
    VEC_PUSH(nav->pool, &nav->corners, nav->goal);
    drop_needless_corners(nav);
    if (tighten_corners(nav))
        drop_needless_corners(nav);
}

static void lay_corners(struct mesh_nav *nav) {
    struct stance *corners = nav->corners.items;
    size_t last = nav->corners.count - 1;
    if (!cut_across_fringe(nav, nav->from, &corners[0], corners[1]))
        add_point(nav, corners[0].at);
    bool straight_to_end = cut_across_fringe(nav, nav->to, &corners[last], corners[last - 1]);
    for (size_t i = 1; i <= last; i++) {
        bool turns = i < last || !straight_to_end;
        follow_floor(nav, corners[i - 1], corners[i], turns ? corners[i].at : nav->to);
        if (turns)
            add_point(nav, corners[i].at);
    }
}

static void plan(void *context) {
    struct mesh_nav *nav = context;
    const struct floors *floors = nav->floors;
    struct stance from;
    struct stance to;
    nav->points.count = 0;
    VEC_PUSH(nav->pool, &nav->points, nav->from);
    bool on_fringe = !stance_is_at(nav->start, nav->from) || !stance_is_at(nav->goal, nav->to);
    if (!on_fringe || !floors_can_walk(floors, nav->from, nav->to)) {
        find_corners(nav);
        lay_corners(nav);
    } else if (point_ground_distance(nav->from, nav->to) > floors->reach_mm) {
        bool entered = stance_towards(floors, nav->from, nav->to, &from);
        bool left = stance_towards(floors, nav->to, nav->from, &to);
        follow_floor(nav, entered ? from : nav->start, left ? to : nav->goal, nav->to);
    }
    VEC_PUSH(nav->pool, &nav->points, nav->to);
}

enum status mesh_nav_plan(struct mesh_nav *nav, struct point from, struct point to,
                          struct nav_path *path, struct error *error) {
    const struct floors *floors = nav->floors = world_floors(nav->world);
    if (!floors)
        return error_no_memory(error);
    if (!stance_find(floors, from, &nav->start) || !stance_find_goal(floors, to, &nav->goal) ||
        floors_island(floors, nav->start.patch) != floors_island(floors, nav->goal.patch))
        return STATUS_OK;
    nav->from = floors_below(floors, from);
    nav->to = floors_below(floors, to);
    if (pool_run(nav->pool, plan, nav, error) != STATUS_OK)
        return error->status;
    path->found = true;
    path->points = (struct points){nav->points.items, nav->points.count};
    path->grid_length_mm = path->length_mm = points_length(path->points);
    return STATUS_OK;
}
