/* Slides a body along what it is pushed against. Against a grid's wall, a solid or a door, it
 * follows the exact side, and goes round a corner in short straight moves. The edge of a mesh's
 * floor is not quite straight, so there it keeps a margin, and probes (with "feelers") for the
 * smallest turn that preserves it. */
#include "world/slide.h"

#include "world/barrier.h"
#include "world/mesh.h"

enum {
    TOUCH_MM = 5,        /* more than a sweep's slack and rounding */
    PROBE_MM = 100,      /* a narrower gap in a wall may be slid past */
    MESH_MARGIN_MM = 50, /* more than a floor's edge can deviate from a straight wall */
    FEELER_MARGINS = 8,
    FAN_STEP = 5000,
    QUARTER_TURN = FULL_TURN / 4,
    PROBES_A_POINT = 3, /* about a stair's tread, so that stairs become a ramp */
    /* A move round a corner goes 1/6 of the radius past where it grazes. So it ends 1/72 of the
     * radius away, and the next one turns by 19 degrees. */
    OVERSHOOT_PARTS = 6,
    LEEWAY_PARTS = 2 * OVERSHOOT_PARTS * OVERSHOOT_PARTS,
};

struct slider {
    const struct world *world;
    int32_t radius_mm;
};

static struct point moved(struct point at, struct point by) {
    return point_make((int64_t)at.x + by.x, at.y, (int64_t)at.z + by.z);
}

static int64_t length_of(struct point vector) {
    return point_distance((struct point){0}, vector);
}

static struct point along(struct point2 direction, int64_t length_mm) {
    return point_make(fixed_scale(direction.x, length_mm, UNIT_LENGTH), 0,
                      fixed_scale(direction.z, length_mm, UNIT_LENGTH));
}

static int64_t part_along(struct point vector, struct point2 direction) {
    return direction_reach(direction, (struct point2){0}, point2_of(vector));
}

static struct sweep sweep_by(const struct slider *slider, struct point from, struct point by) {
    return (struct sweep){from, moved(from, by), slider->radius_mm, .opens_doors = true};
}

static struct point advance(const struct slider *slider, struct point from, struct point by) {
    struct sweep sweep = sweep_by(slider, from, by);
    return world_sweep(slider->world, &sweep);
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

/* A body that is wedged may still shift within the rounding, which is no move. */
static bool is_a_move(struct point from, struct slide slide, struct point velocity) {
    struct point2 by = {slide.to.x - from.x, slide.to.z - from.z};
    return slide.speed > 0 && point2_dot((struct point2){0}, by, point2_of(velocity)) > 0 &&
           point_ground_distance(from, slide.to) >= fixed_min(slide.speed - 1, TOUCH_MM - 1);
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

static struct point towards(const struct slider *slider, struct point from, int64_t heading,
                            int64_t length_mm) {
    return advance(slider, from,
                   point_offset((struct point){0}, heading, point_make(0, 0, length_mm)));
}

struct feeler {
    const struct slider *slider;
    struct point from;
    int64_t heading, speed;
    int64_t length_mm;
    int64_t room_mm; /* free space straight ahead, which a slide must preserve */
};

static bool feel(const struct feeler *feeler, int64_t turn, struct slide *slide) {
    const struct slider *slider = feeler->slider;
    int64_t heading = fixed_wrap_angle(feeler->heading + turn);
    struct point end = towards(slider, feeler->from, heading, feeler->length_mm);
    if (point_ground_distance(feeler->from, end) < feeler->length_mm - 2 ||
        point_ground_distance(end, towards(slider, end, feeler->heading, feeler->room_mm)) <
            feeler->room_mm - 2)
        return false;
    int64_t across = 0;
    int64_t ahead = 0;
    fixed_direction(fixed_wrap_angle(turn), &across, &ahead);
    slide->speed = fixed_scale(feeler->speed, ahead, UNIT_LENGTH);
    slide->to = slide->speed < feeler->length_mm
                    ? towards(slider, feeler->from, heading, slide->speed)
                    : end;
    return point_ground_distance(feeler->from, slide->to) > 0;
}

/* Tries ever larger turns, including those that align with an axis, as most walls do. */
static bool fan_out(const struct feeler *feeler, struct slide *slide) {
    int64_t past_axis = feeler->heading % QUARTER_TURN;
    const int64_t to_axes[] = {-past_axis, QUARTER_TURN - past_axis};
    for (int64_t turn = FAN_STEP; turn <= QUARTER_TURN; turn += FAN_STEP) {
        for (size_t i = 0; i < 2; i++) {
            int64_t size = fixed_abs(to_axes[i]);
            if (size > turn - FAN_STEP && size <= turn && size < QUARTER_TURN &&
                feel(feeler, to_axes[i], slide))
                return true;
        }
        if (turn < QUARTER_TURN && (feel(feeler, turn, slide) || feel(feeler, -turn, slide)))
            return true;
    }
    return false;
}

static struct slide slide_on_mesh(const struct slider *slider, int64_t margin_mm, struct point from,
                                  struct point velocity) {
    int64_t speed = length_of(velocity);
    int64_t heading = fixed_heading(velocity.x, velocity.z);
    int64_t room_mm =
        point_ground_distance(from, towards(slider, from, heading, speed + margin_mm));
    struct slide slide = {from, speed};
    if (room_mm >= speed + margin_mm - 2)
        slide.to = advance(slider, from, velocity);
    else if (room_mm > margin_mm + TOUCH_MM)
        slide.to = towards(slider, from, heading, room_mm - margin_mm);
    if (point_ground_distance(from, slide.to) > 0)
        return slide;
    struct feeler feeler = {
        slider, from, heading, speed, FEELER_MARGINS * margin_mm, fixed_min(room_mm, margin_mm)};
    for (; feeler.length_mm >= margin_mm; feeler.length_mm /= 2)
        if (fan_out(&feeler, &slide))
            return slide;
    return (struct slide){from, 0};
}

struct slide slide_from(const struct world *world, struct point from, struct point velocity,
                        int32_t radius_mm) {
    const struct slider slider = {world, (int32_t)fixed_max(radius_mm, SWEEP_LEAST_RADIUS_MM)};
    struct slide straight = {advance(&slider, from, velocity), length_of(velocity)};
    int64_t gone_mm = point_ground_distance(from, straight.to);
    bool stopped = gone_mm < straight.speed - 1;
    struct slide slide;
    if (stopped && gone_mm < slider.radius_mm / 2 + TOUCH_MM &&
        slide_past_barriers(&slider, from, velocity, &slide))
        return slide;
    bool moves = is_a_move(from, straight, velocity);
    struct touch touches[SWEEP_MOST_TOUCHES];
    if (level_mesh(world_level(world)) &&
        !(stopped && moves && find_obstacles(&slider, straight.to, velocity, touches)))
        return slide_on_mesh(&slider, MESH_MARGIN_MM, from, velocity);
    return moves ? straight : (struct slide){from, 0};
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
