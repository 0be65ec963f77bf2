/* Walking straight on a navigation mesh.
 *
 * A line that crosses a portal well inside its ends has one way on. One that passes within rounding
 * of a corner may have several, of which some are dead ends, so each of those is tried in turn. */
#include "world/mesh/stride.h"

enum { MOST_CHOICES = 64 };

struct stride {
    const struct navmesh *navmesh;
    struct point2 from, to;
    int64_t length_mm;
    int64_t passed_mm; /* portals that are wholly before this are behind the walker */
    struct navpoly_id choices[MOST_CHOICES], recent[MOST_CHOICES];
    size_t choice_count, recent_count;
    struct stance furthest;
    int64_t furthest_mm;
};

static void choose(struct stride *stride, struct navpoly_id id) {
    for (size_t i = 0; i < stride->recent_count && i < MOST_CHOICES; i++)
        if (navpoly_same(stride->recent[i], id))
            return;
    if (stride->choice_count == MOST_CHOICES)
        return;
    stride->recent[stride->recent_count++ % MOST_CHOICES] = id;
    stride->choices[stride->choice_count++] = id;
}

/* Adds the polygon beyond a portal that the line touches. True if that is the only way on. */
static bool try_portal(struct stride *stride, struct navpoly_id here, const struct portal *portal) {
    int64_t slack = STRIDE_SLACK_MM * stride->length_mm;
    int64_t left = point2_side(stride->from, stride->to, portal->left);
    int64_t right = point2_side(stride->from, stride->to, portal->right);
    if (fixed_min(left, right) > slack || fixed_max(left, right) < -slack ||
        (left < -slack && right > slack))
        return false;
    int64_t left_mm = point2_dot(stride->from, stride->to, portal->left) / stride->length_mm;
    int64_t right_mm = point2_dot(stride->from, stride->to, portal->right) / stride->length_mm;
    struct extent touched = EXTENT_EMPTY;
    if ((left < 0) != (right < 0))
        extent_include(&touched,
                       (int32_t)(left_mm + fixed_scale(right_mm - left_mm, fixed_abs(left),
                                                       fixed_abs(left - right))));
    if (fixed_abs(left) <= slack)
        extent_include(&touched, (int32_t)left_mm);
    if (fixed_abs(right) <= slack)
        extent_include(&touched, (int32_t)right_mm);
    if (touched.least > stride->length_mm + STRIDE_SLACK_MM)
        return false;
    bool is_clean = left > slack && right < -slack;
    if (is_clean) {
        stride->choice_count = 0;
        stride->recent_count = 1;
        stride->recent[0] = here;
    } else if (touched.greatest < stride->passed_mm - STRIDE_SLACK_MM) {
        return false;
    }
    stride->passed_mm = fixed_max(stride->passed_mm, touched.least - 2 * STRIDE_SLACK_MM);
    choose(stride, portal->to);
    return is_clean;
}

/* Notes where the line leaves a polygon, or ends in it. It may run along an edge. */
static void note_exit(struct stride *stride, struct navpoly_id id) {
    const struct point2 *corners = navpoly_corners(stride->navmesh, id);
    size_t count = navpoly_of(stride->navmesh, id)->corner_count;
    int64_t exit_mm = stride->length_mm;
    for (size_t i = 0, before = count - 1; i < count; before = i++) {
        int64_t last = point2_side(corners[before], corners[i], stride->to);
        int64_t first = point2_side(corners[before], corners[i], stride->from);
        if (last >= 0 || first <= last)
            continue;
        int64_t slack = STRIDE_SLACK_MM * point2_distance(corners[before], corners[i]);
        if (last < -slack)
            exit_mm = fixed_min(exit_mm, fixed_scale(stride->length_mm, fixed_max(first, 0),
                                                     fixed_max(first, 0) - last));
    }
    if (exit_mm <= stride->furthest_mm)
        return;
    struct point exit = point_between(point2_at(stride->from, 0), point2_at(stride->to, 0), exit_mm,
                                      stride->length_mm);
    struct stance near = stance_nearest(stride->navmesh, id, exit);
    if (point_ground_distance(near.at, exit) <= INT64_C(2) * STRIDE_SLACK_MM) {
        stride->furthest = near;
        stride->furthest_mm = exit_mm;
    }
}

/* Walks from a stance towards a point, and returns where it ends or meets the floor's edge. */
static struct stance walk(const struct navmesh *navmesh, struct stance from, struct point to) {
    struct stride stride = {.navmesh = navmesh,
                            .from = point2_of(from.at),
                            .to = point2_of(to),
                            .length_mm = point_ground_distance(from.at, to),
                            .furthest = from};
    choose(&stride, from.polygon);
    for (int64_t left = INT64_C(2) * navmesh->polygon_count;
         stride.choice_count && stride.furthest_mm < stride.length_mm && left > 0; left--) {
        struct navpoly_id here = stride.choices[--stride.choice_count];
        bool goes_on = false;
        PORTAL_EACH (portal, navmesh, here) {
            goes_on = goes_on || try_portal(&stride, here, portal);
        }
        if (!goes_on)
            note_exit(&stride, here);
    }
    return stride.furthest;
}

static bool reaches(const struct navmesh *navmesh, struct stance from, struct stance to) {
    struct stance end = walk(navmesh, from, to.at);
    return point_ground_distance(end.at, to.at) <= INT64_C(2) * STRIDE_SLACK_MM &&
           fixed_abs(end.at.y - to.at.y) <= navmesh->knee_mm;
}

static bool is_one_step(const struct navmesh *navmesh, struct point a, struct point b) {
    if (point_ground_distance(a, b) > navmesh->reach_mm + STRIDE_SLACK_MM)
        return false;
    a = navmesh_floor_below(navmesh, a);
    b = navmesh_floor_below(navmesh, b);
    return fixed_abs(a.y - b.y) <= navmesh->knee_mm && stance_in_sight(navmesh, a, b);
}

bool navmesh_can_walk(const struct navmesh *navmesh, struct point a, struct point b) {
    struct stance from;
    struct stance to;
    if (!navmesh || !stance_find(navmesh, a, &from) || !stance_find(navmesh, b, &to) ||
        navpoly_island(navmesh, from.polygon) != navpoly_island(navmesh, to.polygon))
        return false;
    if (stance_is_near(from, a) && stance_is_near(to, b))
        return reaches(navmesh, from, to);
    if (navmesh_in_locked_door(navmesh, b) && !navmesh_in_locked_door(navmesh, a))
        return false;
    return is_one_step(navmesh, a, b) ||
           (stance_towards(navmesh, a, b, &from) && stance_towards(navmesh, b, a, &to) &&
            reaches(navmesh, from, to));
}

struct point navmesh_walk_towards(const struct navmesh *navmesh, struct point a, struct point b) {
    if (!navmesh_hold(navmesh, a))
        return a;
    /* No floor is further off, and the products of a stride need a bound. */
    struct point to = b;
    int64_t whole = point_ground_distance(a, b);
    if (whole > INT64_C(2) * MESH_WIDTH_LIMIT_MM)
        to = point_between(a, b, INT64_C(2) * MESH_WIDTH_LIMIT_MM, whole);
    struct stance from;
    if (!stance_towards(navmesh, a, to, &from)) {
        b.y = a.y;
        return navmesh_can_walk(navmesh, a, b) ? navmesh_floor_below(navmesh, b) : a;
    }
    struct point end = walk(navmesh, from, to).at;
    return point_ground_distance(end, to) <= STRIDE_SLACK_MM ? (struct point){to.x, end.y, to.z}
                                                             : end;
}
