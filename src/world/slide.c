/* Slides a body along what it is pushed against. Against a grid's wall, a solid or a door, it
 * follows the exact side, and goes round a corner in short straight moves. slide_mesh.c handles a
 * mesh's walls. */
#include "world/barrier.h"
#include "world/mesh.h"
#include "world/slider.h"

enum {
    PROBES_A_POINT = 3, /* about a stair's tread, so that stairs become a ramp */
    /* A move round a corner goes 1/6 of the radius past where it grazes. So it ends 1/72 of the
     * radius away, and the next one turns by 19 degrees. */
    OVERSHOOT_PARTS = 6,
    LEEWAY_PARTS = 2 * OVERSHOOT_PARTS * OVERSHOOT_PARTS,
};

static struct point along(struct point2 direction, int64_t length_mm) {
    return point_make(fixed_scale(direction.x, length_mm, UNIT_LENGTH), 0,
                      fixed_scale(direction.z, length_mm, UNIT_LENGTH));
}

static int64_t part_along(struct point vector, struct point2 direction) {
    return direction_reach(direction, (struct point2){0}, point2_of(vector));
}

static int32_t leeway_mm(const struct slider *slider) {
    return slider->radius_mm / LEEWAY_PARTS + TOUCH_MM;
}

static bool touch_is_corner(const struct touch *touch) {
    return point2_equal(touch->face[0], touch->face[1]);
}

static bool touch_precedes(const struct touch *a, const struct touch *b) {
    return a->distance_mm != b->distance_mm ? a->distance_mm < b->distance_mm
                                            : !touch_is_corner(a) && touch_is_corner(b);
}

/* Finds what the velocity pushes the body against, nearest first. Returns the count. */
static size_t find_obstacles(const struct slider *slider, struct point at, struct point velocity,
                             struct touch *found) {
    struct sweep sweep = sweep_by(slider, at, velocity);
    size_t all = world_touches(slider->world, &sweep, leeway_mm(slider), found);
    size_t count = 0;
    for (size_t i = 0; i < all; i++) {
        struct touch touch = found[i];
        if (part_along(velocity, touch.normal) >= 0)
            continue;
        size_t place = count++;
        for (; place && touch_precedes(&touch, &found[place - 1]); place--)
            found[place] = found[place - 1];
        found[place] = touch;
    }
    return count;
}

/* One wall may be several barriers, so the side that was touched does not say where it ends. */
static bool is_beside_side(const struct slider *slider, struct point at, struct point2 normal) {
    struct touch touches[SWEEP_MOST_TOUCHES];
    struct sweep sweep = sweep_by(slider, at, (struct point){0});
    size_t count = world_touches(slider->world, &sweep, leeway_mm(slider), touches);
    for (size_t i = 0; i < count; i++)
        if (!touch_is_corner(&touches[i]) &&
            point2_distance(touches[i].normal, normal) < UNIT_LENGTH / 16)
            return true;
    return false;
}

/* Returns how far the side goes on, from `from` towards `to`. */
static int64_t side_length_mm(const struct slider *slider, struct point from, struct point to,
                              struct point2 normal) {
    int64_t whole = point_ground_distance(from, to);
    int64_t beside = 0;
    int64_t past = 0;
    do {
        if (past == whole)
            return whole;
        beside = past;
        past = fixed_min(past + PROBE_MM, whole);
    } while (is_beside_side(slider, point_between(from, to, past, whole), normal));
    while (past - beside > 1) {
        int64_t middle = (past + beside) / 2;
        *(is_beside_side(slider, point_between(from, to, middle, whole), normal) ? &beside
                                                                                 : &past) = middle;
    }
    return beside;
}

/* Returns the tangent that the velocity leans towards. */
static struct point2 tangent_of(struct point2 normal, struct point velocity) {
    struct point2 left = {-normal.z, normal.x};
    return part_along(velocity, left) >= 0 ? left : (struct point2){normal.z, -normal.x};
}

static int64_t speed_along(struct point velocity, struct point2 direction) {
    return fixed_scale(part_along(velocity, direction), 1, FINE);
}

static struct slide round_corner(const struct slider *slider, struct point from,
                                 struct point velocity, const struct touch *corner) {
    struct point2 direction = tangent_of(corner->normal, velocity);
    if (!speed_along(velocity, direction))
        return (struct slide){from, 0};
    int64_t distance_mm = fixed_max(corner->distance_mm, 1);
    int64_t radius_mm = fixed_clamp(slider->radius_mm + 1, 1, distance_mm);
    int64_t graze_mm = fixed_sqrt((uint64_t)(distance_mm * distance_mm - radius_mm * radius_mm));
    direction = (struct point2){
        (int32_t)((direction.x * radius_mm - corner->normal.x * graze_mm) / distance_mm),
        (int32_t)((direction.z * radius_mm - corner->normal.z * graze_mm) / distance_mm)};
    int64_t speed = speed_along(velocity, direction);
    int64_t length_mm = graze_mm + fixed_max(radius_mm / OVERSHOOT_PARTS, TOUCH_MM);
    return (struct slide){advance(slider, from, along(direction, fixed_min(speed, length_mm))),
                          speed};
}

static struct slide follow_side(const struct slider *slider, struct point from,
                                struct point velocity, const struct touch *side) {
    struct point2 direction = tangent_of(side->normal, velocity);
    int64_t speed = speed_along(velocity, direction);
    struct point to = advance(slider, from, along(direction, speed));
    /* Boxes that are flush may still stick out by the rounding of their corners. */
    if (point_ground_distance(from, to) < fixed_min(speed - 1, TOUCH_MM))
        return (struct slide){advance(slider, from,
                                      moved(along(direction, fixed_min(speed, PROBE_MM)),
                                            along(side->normal, SOLID_TOUCH_MM))),
                              speed};
    int64_t length_mm = side_length_mm(slider, from, to, side->normal);
    if (length_mm == point_ground_distance(from, to))
        return (struct slide){to, speed};
    if (length_mm < TOUCH_MM) /* it is at the side's end */
        return round_corner(slider, from, velocity, side);
    return (struct slide){advance(slider, from, along(direction, length_mm)), speed};
}

static bool slide_past_barriers(const struct slider *slider, struct point from,
                                struct point velocity, struct slide *slide) {
    struct touch touches[SWEEP_MOST_TOUCHES];
    size_t count = find_obstacles(slider, from, velocity, touches);
    for (size_t i = 0; i < count; i++) {
        *slide = touch_is_corner(&touches[i]) ? round_corner(slider, from, velocity, &touches[i])
                                              : follow_side(slider, from, velocity, &touches[i]);
        if (is_a_move(from, *slide, velocity))
            return true;
        /* Any other is a corner of the same wall, or else it forms a wedge with this side. */
        if (!touch_is_corner(&touches[i]) && !slide->speed)
            return false;
    }
    return false;
}

static struct slide slide_with(const struct slider *slider, struct point from,
                               struct point velocity) {
    struct slide straight = {advance(slider, from, velocity), length_of(velocity)};
    int64_t gone_mm = point_ground_distance(from, straight.to);
    bool moves = is_a_move(from, straight, velocity);
    struct slide slide;
    if (gone_mm >= straight.speed - 1 && moves)
        return straight;
    if (gone_mm < slider->radius_mm / 2 + TOUCH_MM &&
        slide_past_barriers(slider, from, velocity, &slide))
        return slide;
    if (level_mesh(world_level(slider->world)) &&
        slide_on_mesh(slider, from, velocity, gone_mm, &slide))
        return slide;
    return moves ? straight : (struct slide){from, 0};
}

static bool leads_away(const struct touch *touches, size_t count, struct point2 direction) {
    for (size_t i = 0; i < count; i++)
        if (point2_dot((struct point2){0}, direction, touches[i].normal) < 0)
            return false;
    return true;
}

/* If every move would take a body nearer to something, returns a radius with which it can work its
 * way out. Otherwise returns 0. */
static int32_t radius_to_escape_mm(const struct slider *slider, struct point at) {
    struct touch touches[SWEEP_MOST_TOUCHES];
    struct sweep sweep = sweep_by(slider, at, (struct point){0});
    size_t count = world_touches(slider->world, &sweep, TOUCH_MM, touches);
    int64_t least_mm = slider->radius_mm;
    for (size_t i = 0; i < count; i++) {
        struct point2 normal = touches[i].normal;
        if (leads_away(touches, count, (struct point2){-normal.z, normal.x}))
            return 0;
        least_mm = fixed_min(least_mm, touches[i].distance_mm);
    }
    return least_mm < slider->radius_mm - TOUCH_MM
               ? (int32_t)fixed_max(least_mm / 2, SWEEP_LEAST_RADIUS_MM)
               : 0;
}

struct slide slide_from(const struct world *world, struct point from, struct point velocity,
                        int32_t radius_mm) {
    struct slider slider = {world, (int32_t)fixed_max(radius_mm, SWEEP_LEAST_RADIUS_MM)};
    struct slide slide = slide_with(&slider, from, velocity);
    if (slide.speed)
        return slide;
    slider.radius_mm = radius_to_escape_mm(&slider, from);
    if (!slider.radius_mm)
        return slide;
    slide = slide_with(&slider, from, velocity);
    int64_t whole = point_ground_distance(from, slide.to);
    if (whole > radius_mm)
        slide.to = world_walk_towards(world, from, point_between(from, slide.to, radius_mm, whole));
    return slide;
}

size_t slide_point_limit(struct point from, struct point to) {
    return 2 + (size_t)(point_ground_distance(from, to) / PROBE_MM / PROBES_A_POINT);
}

size_t slide_drape(const struct world *world, struct point from, struct point to,
                   struct point *points) {
    int64_t whole = level_mesh(world_level(world)) ? point_ground_distance(from, to) : 0;
    size_t count = 0;
    points[count++] = from;
    int32_t y = from.y;
    for (int64_t probe = 1;; probe++) {
        bool last = probe * PROBE_MM >= whole;
        struct point at = last ? to : point_between(from, to, probe * PROBE_MM, whole);
        if (!last)
            at.y = y = world_floor_below(world, (struct point){at.x, y, at.z}).y;
        if (!last && probe % PROBES_A_POINT)
            continue;
        bool level = count > 1 && points[count - 2].y == at.y && points[count - 1].y == at.y;
        count -= level;
        points[count++] = at;
        if (last)
            return count;
    }
}
