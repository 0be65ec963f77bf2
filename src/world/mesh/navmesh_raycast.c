/* Walks a straight line across a navigation mesh (a navmesh ray cast).
 *
 * A line that crosses a portal well inside its ends has one polygon to continue in. A line that
 * passes within rounding of a corner may have several, some of them dead ends, so each is tried in
 * turn. */
#include "world/mesh/navmesh_query.h"

enum { MOST_CHOICES = 64 };

struct navmesh_ray {
    const struct navmesh *navmesh;
    struct point2 from, to;
    int64_t length_mm;
    int64_t passed_mm; /* portals wholly before this distance are behind the walker */
    struct navpoly_id choices[MOST_CHOICES], recent[MOST_CHOICES];
    size_t choice_count, recent_count;
    struct navpoint furthest;
    int64_t furthest_mm;
};

static void choose(struct navmesh_ray *ray, struct navpoly_id id) {
    for (size_t i = 0; i < ray->recent_count && i < MOST_CHOICES; i++)
        if (navpoly_same(ray->recent[i], id))
            return;
    if (ray->choice_count == MOST_CHOICES)
        return;
    ray->recent[ray->recent_count++ % MOST_CHOICES] = id;
    ray->choices[ray->choice_count++] = id;
}

/* If the line touches the portal, queues the polygon beyond. Returns true if that is the only way
 * on. */
static bool try_portal(struct navmesh_ray *ray, struct navpoly_id here,
                       const struct portal *portal) {
    int64_t slack = NAVMESH_SLACK_MM * ray->length_mm;
    int64_t left = point2_side(ray->from, ray->to, portal->left);
    int64_t right = point2_side(ray->from, ray->to, portal->right);
    if (fixed_min(left, right) > slack || fixed_max(left, right) < -slack ||
        (left < -slack && right > slack))
        return false;
    int64_t left_mm = point2_dot(ray->from, ray->to, portal->left) / ray->length_mm;
    int64_t right_mm = point2_dot(ray->from, ray->to, portal->right) / ray->length_mm;
    struct extent touched = EXTENT_EMPTY;
    if ((left < 0) != (right < 0))
        extent_include(&touched,
                       (int32_t)(left_mm + fixed_scale(right_mm - left_mm, fixed_abs(left),
                                                       fixed_abs(left - right))));
    if (fixed_abs(left) <= slack)
        extent_include(&touched, (int32_t)left_mm);
    if (fixed_abs(right) <= slack)
        extent_include(&touched, (int32_t)right_mm);
    if (touched.least > ray->length_mm + NAVMESH_SLACK_MM)
        return false;
    bool is_clean = left > slack && right < -slack;
    if (is_clean) {
        ray->choice_count = 0;
        ray->recent_count = 1;
        ray->recent[0] = here;
    } else if (touched.greatest < ray->passed_mm - NAVMESH_SLACK_MM) {
        return false;
    }
    ray->passed_mm = fixed_max(ray->passed_mm, touched.least - 2 * NAVMESH_SLACK_MM);
    choose(ray, portal->to);
    return is_clean;
}

/* Records where the line leaves a polygon, or ends in it. The line may run along an edge. */
static void record_exit(struct navmesh_ray *ray, struct navpoly_id id) {
    const struct point2 *corners = navpoly_corners(ray->navmesh, id);
    size_t count = navpoly_of(ray->navmesh, id)->corner_count;
    int64_t exit_mm = ray->length_mm;
    for (size_t i = 0, before = count - 1; i < count; before = i++) {
        int64_t last = point2_side(corners[before], corners[i], ray->to);
        int64_t first = point2_side(corners[before], corners[i], ray->from);
        if (last >= 0 || first <= last)
            continue;
        int64_t slack = NAVMESH_SLACK_MM * point2_distance(corners[before], corners[i]);
        if (last < -slack)
            exit_mm = fixed_min(exit_mm, fixed_scale(ray->length_mm, fixed_max(first, 0),
                                                     fixed_max(first, 0) - last));
    }
    if (exit_mm <= ray->furthest_mm)
        return;
    struct point exit =
        point_between(point2_at(ray->from, 0), point2_at(ray->to, 0), exit_mm, ray->length_mm);
    struct navpoint near = navpoint_nearest(ray->navmesh, id, exit);
    if (point_ground_distance(near.at, exit) <= INT64_C(2) * NAVMESH_SLACK_MM) {
        ray->furthest = near;
        ray->furthest_mm = exit_mm;
    }
}

/* Walks towards `to`. Returns the location where the walk ends or meets the floor's edge. */
static struct navpoint walk(const struct navmesh *navmesh, struct navpoint from, struct point to) {
    struct navmesh_ray ray = {.navmesh = navmesh,
                              .from = point2_of(from.at),
                              .to = point2_of(to),
                              .length_mm = point_ground_distance(from.at, to),
                              .furthest = from};
    choose(&ray, from.polygon);
    for (int64_t left = INT64_C(2) * navmesh->polygon_count + ray.length_mm + MOST_CHOICES;
         ray.choice_count && ray.furthest_mm < ray.length_mm && left > 0; left--) {
        struct navpoly_id here = ray.choices[--ray.choice_count];
        bool goes_on = false;
        PORTAL_EACH (portal, navmesh, here) {
            goes_on = goes_on || try_portal(&ray, here, portal);
        }
        if (!goes_on)
            record_exit(&ray, here);
    }
    return ray.furthest;
}

static bool reaches(const struct navmesh *navmesh, struct navpoint from, struct navpoint to) {
    struct navpoint end = walk(navmesh, from, to.at);
    return point_ground_distance(end.at, to.at) <= INT64_C(2) * NAVMESH_SLACK_MM &&
           fixed_abs(end.at.y - to.at.y) <= navmesh->knee_mm;
}

static bool is_one_step(const struct navmesh *navmesh, struct point a, struct point b) {
    if (point_ground_distance(a, b) > navmesh->reach_mm + NAVMESH_SLACK_MM)
        return false;
    a = navmesh_floor_below(navmesh, a);
    b = navmesh_floor_below(navmesh, b);
    return fixed_abs(a.y - b.y) <= navmesh->knee_mm && navpoint_can_step(navmesh, a, b);
}

static bool is_straight_walk(const struct navmesh *navmesh, struct point a, struct navpoint from,
                             struct point b, struct navpoint to) {
    if (navpoint_is_near(from, a) && navpoint_is_near(to, b))
        return reaches(navmesh, from, to);
    if (navmesh_in_locked_door(navmesh, b) && !navmesh_in_locked_door(navmesh, a))
        return false;
    return is_one_step(navmesh, a, b) ||
           (navpoint_towards(navmesh, a, b, &from) && navpoint_towards(navmesh, b, a, &to) &&
            reaches(navmesh, from, to));
}

bool navmesh_can_walk(const struct navmesh *navmesh, struct point a, struct point b) {
    struct navpoint from;
    struct navpoint to;
    if (!navmesh || !navpoint_find(navmesh, a, &from) || !navpoint_find(navmesh, b, &to))
        return false;
    /* A variant has to search for an island, so ask that last. */
    return is_straight_walk(navmesh, a, from, b, to) &&
           navpoly_connects(navmesh, from.polygon, to.polygon);
}

struct point navmesh_walk_towards(const struct navmesh *navmesh, struct point a, struct point b) {
    if (!navmesh_on_floor(navmesh, a))
        return a;
    /* No floor is further away than this, and the products in a walk need a bound. */
    struct point to = b;
    int64_t whole = point_ground_distance(a, b);
    if (whole > INT64_C(2) * MESH_WIDTH_LIMIT_MM)
        to = point_between(a, b, INT64_C(2) * MESH_WIDTH_LIMIT_MM, whole);
    struct navpoint from;
    if (!navpoint_towards(navmesh, a, to, &from)) {
        b.y = a.y;
        return navmesh_can_walk(navmesh, a, b) ? navmesh_floor_below(navmesh, b) : a;
    }
    struct point end = walk(navmesh, from, to).at;
    return point_ground_distance(end, to) <= NAVMESH_SLACK_MM ? (struct point){to.x, end.y, to.z}
                                                              : end;
}
