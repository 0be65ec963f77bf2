/* Tests a straight step across the fringe, where polygons do not say what is in the way. */
#include "world/mesh/collider.h"
#include "world/mesh/navmesh_query.h"
#include "world/mesh/polygon.h"
#include "world/solid.h"

enum {
    PEEL_MM = 8, /* an end that touches a solid is tested this far along the step */
    NECK_SAMPLES = 17,
    NECK_MM = 25, /* a smaller dip in the distance from walls is only their roughness */
};

/* The vertical quadrilateral that a walker's body sweeps. */
struct body_sweep {
    const struct navmesh *navmesh;
    struct point corners[4];
    struct facet halves[2];
};

static bool pierces(const struct body_sweep *sweep, const struct facet *face, struct point a,
                    struct point b, bool of_wall) {
    struct collider collider = {.holes = sweep->navmesh->demolitions};
    return facet_is_crossed(face, (struct point[]){a, b}) &&
           !(of_wall && collider_in_hole(&collider, facet_crossing(face, a, b)));
}

/* Two convex polygons meet only if an edge of one passes through the other. Both directions are
 * tested, because a rail can pass through the swept area without touching its edges. */
static bool meets_sweep(void *context, const struct facet *facet) {
    const struct body_sweep *sweep = context;
    if (facet->door || facet_is_aside(facet, sweep->corners[0], sweep->corners[1]))
        return false;
    for (size_t i = 0; i < 4; i++)
        if (pierces(sweep, facet, sweep->corners[i], sweep->corners[(i + 1) % 4], facet->is_wall))
            return true;
    for (size_t i = 0; i < 6 && !vector_is_zero(sweep->halves[0].normal); i++)
        if (pierces(sweep, &sweep->halves[i / 3], facet->corners[i % 3],
                    facet->corners[(i + 1) % 3], facet->is_wall))
            return true;
    return false;
}

/* A walker inside a door's box can leave it, but not through the door leaf in its middle. */
static bool crosses_leaf(const struct doorway *door, struct point a, struct point b) {
    int64_t reach_mm =
        door->width_mm + fixed_abs((int64_t)b.x - a.x) + fixed_abs((int64_t)b.z - a.z);
    if (fixed_abs((int64_t)door->at.x - a.x) > reach_mm ||
        fixed_abs((int64_t)door->at.z - a.z) > reach_mm)
        return false;
    struct point2 posts[2];
    for (int32_t i = 0; i < 2; i++)
        posts[i] = point2_of(point_offset(
            door->at, door->facing, (struct point){(2 * i - 1) * (door->width_mm + 1) / 2, 0, 0}));
    struct point2 from = point2_of(a);
    struct point2 to = point2_of(b);
    return extent_meets((struct extent){door->at.y, door->at.y + door->height_mm},
                        (struct extent){a.y, a.y}) &&
           (point2_side(posts[0], posts[1], from) < 0) !=
               (point2_side(posts[0], posts[1], to) < 0) &&
           (point2_side(from, to, posts[0]) < 0) != (point2_side(from, to, posts[1]) < 0);
}

bool navpoint_in_sight(const struct navmesh *navmesh, struct point a, struct point b) {
    struct body_sweep sweep = {navmesh, {a, b, b, a}, {{.door = 0}}};
    for (size_t i = 0; i < 4; i++)
        sweep.corners[i].y += i < 2 ? navmesh->climb_mm + 1 : navmesh->walker.height_mm * 3 / 4;
    for (size_t i = 0; i < navmesh->locked_count; i++) {
        const struct doorway *door = navmesh_locked_door(navmesh, i);
        if (crosses_leaf(door, sweep.corners[0], sweep.corners[1]))
            return false;
    }
    const struct point *corners = sweep.corners;
    for (size_t i = 0; i < 2; i++)
        sweep.halves[i] =
            (struct facet){.normal = triangle_normal(corners[0], corners[i + 1], corners[i + 2]),
                           .corners = {corners[0], corners[i + 1], corners[i + 2]}};
    return !facet_tree_within(navmesh->tree, box_around(corners, 4), meets_sweep, &sweep);
}

struct solid_step {
    const struct navmesh *navmesh;
    struct point ends[2];
    enum step_room room;
    bool may_leave;
};

static bool is_in_the_way(void *context, const struct solid *solid) {
    const struct solid_step *step = context;
    const struct point *ends = step->ends;
    struct walker_size walker = step->navmesh->walker;
    if (!solid_is_level_with(solid, (int32_t)fixed_min(ends[0].y, ends[1].y),
                             walker.height_mm + (int32_t)fixed_abs(ends[0].y - ends[1].y)))
        return false;
    int64_t length_mm = point_ground_distance(ends[0], ends[1]);
    int64_t kept_mm = step->room == STEP_KEEPS_ROOM ? walker.radius_mm : 0;
    struct point2 tested[2];
    for (size_t i = 0; i < 2; i++) {
        int64_t distance_mm = solid_distance_mm(solid, point2_of(ends[i]));
        if (distance_mm < 0)
            return i || !step->may_leave;
        kept_mm = fixed_min(kept_mm, distance_mm);
        tested[i] = point2_of(distance_mm <= SOLID_TOUCH_MM && length_mm > PEEL_MM
                                  ? point_between(ends[i], ends[!i], PEEL_MM, length_mm)
                                  : ends[i]);
    }
    return length_mm > PEEL_MM && solid_segment_distance_mm(solid, tested[0], tested[1]) <
                                      fixed_max(kept_mm - NAVMESH_SLACK_MM, 1);
}

static bool clears_solids(struct solid_step step) {
    return !step.navmesh->solids ||
           !world_solids_along(step.navmesh->solids, point2_of(step.ends[0]),
                               point2_of(step.ends[1]), step.navmesh->walker.radius_mm,
                               BLOCKS_WALKERS, is_in_the_way, &step);
}

bool navmesh_step_clears_solids(const struct navmesh *navmesh, struct point a, struct point b,
                                enum step_room room) {
    return clears_solids((struct solid_step){navmesh, {a, b}, room, true});
}

/* The distance from the walls at points along a step, up to the walker's radius. */
struct wall_profile {
    const struct navmesh *navmesh;
    struct extent heights;
    struct rectangle near;
    struct point2 points[NECK_SAMPLES];
    int64_t squares[NECK_SAMPLES];
};

static bool measure_wall(void *context, const struct facet *facet) {
    struct wall_profile *profile = context;
    const struct navmesh *navmesh = profile->navmesh;
    struct collider collider = {.holes = navmesh->demolitions};
    struct polygon part;
    polygon_of_points(facet->corners, 3, &part);
    if (facet->door || !facet->is_wall || !polygon_clip_heights(&part, profile->heights) ||
        !polygon_clip(&part, profile->near))
        return false;
    for (size_t i = 0; i < part.count * NECK_SAMPLES; i++) {
        size_t edge = i / NECK_SAMPLES;
        struct point2 at = profile->points[i % NECK_SAMPLES];
        struct point2 near = point2_nearest(point2_of(part.corners[edge]),
                                            point2_of(part.corners[(edge + 1) % part.count]), at);
        if (point2_dot(at, near, near) < profile->squares[i % NECK_SAMPLES] &&
            !collider_in_hole(&collider, point2_at(near, extent_middle(profile->heights))))
            profile->squares[i % NECK_SAMPLES] = point2_dot(at, near, near);
    }
    return false;
}

bool navmesh_step_has_neck(const struct navmesh *navmesh, struct point a, struct point b) {
    int32_t radius_mm = navmesh->walker.radius_mm;
    if (point_ground_distance(a, b) < radius_mm / 2)
        return false;
    int32_t top = (int32_t)fixed_max(a.y, b.y);
    struct wall_profile profile = {
        .navmesh = navmesh,
        .heights = {top + navmesh->join_mm, top + navmesh->walker.height_mm * 3 / 4},
        .near = rectangle_grown(rectangle_around((struct point2[]){point2_of(a), point2_of(b)}, 2),
                                radius_mm)};
    for (size_t i = 0; i < NECK_SAMPLES; i++) {
        profile.points[i] = point2_of(point_between(a, b, (int64_t)i, NECK_SAMPLES - 1));
        profile.squares[i] = (int64_t)radius_mm * radius_mm;
    }
    facet_tree_within(navmesh->tree, box_over(profile.near, profile.heights), measure_wall,
                      &profile);
    int64_t widest_mm = 0;
    int64_t neck_mm = radius_mm;
    for (size_t i = 0; i < NECK_SAMPLES; i++) {
        int64_t room_mm = fixed_sqrt((uint64_t)profile.squares[i]);
        if (room_mm > neck_mm + NECK_MM)
            return true;
        widest_mm = fixed_max(widest_mm, room_mm);
        if (room_mm < widest_mm - NECK_MM)
            neck_mm = fixed_min(neck_mm, room_mm);
    }
    return false;
}

bool navpoint_can_step(const struct navmesh *navmesh, struct point a, struct point b) {
    return clears_solids((struct solid_step){navmesh, {a, b}, STEP_KEEPS_ROOM, false}) &&
           navpoint_in_sight(navmesh, a, b) &&
           (navmesh_has_level_radius(navmesh) || !navmesh_step_has_neck(navmesh, a, b));
}
