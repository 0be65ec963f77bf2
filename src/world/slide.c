/* Slides along walls. A grid's walls follow the axes, so the result there is exact. A mesh's walls
 * run in any direction and the edge of its floor is not quite straight, so there the walker keeps a
 * margin, and probes (with "feelers") for the smallest turn that preserves it. */
#include "world/grid.h"
#include "world/mesh/navmesh.h"

enum {
    TOUCH_MM = 5, /* more than the 2 mm by which a point may be off the floor */
    PINCH_MM = 10,
    PROBE_MM = 100,      /* a narrower gap in a wall may be slid past */
    MESH_MARGIN_MM = 50, /* more than a floor's edge can deviate from a straight wall */
    FEELER_MARGINS = 8,
    FAN_STEP = 5000,
    QUARTER_TURN = FULL_TURN / 4,
    PROBES_A_POINT = 3, /* about a stair's tread, so that stairs become a ramp */
};

static struct point moved(struct point at, struct point by) {
    return point_make((int64_t)at.x + by.x, at.y, (int64_t)at.z + by.z);
}

static int64_t length_of(struct point vector) {
    return point_distance((struct point){0}, vector);
}

static struct point resized(struct point vector, int64_t length_mm) {
    int64_t whole = length_of(vector);
    return point_make(fixed_scale(vector.x, length_mm, whole), 0,
                      fixed_scale(vector.z, length_mm, whole));
}

/* Returns whether two wall cells touch here only by their corners. A walker that stopped on such a
 * point could leave on the other side. */
static bool is_pinch(const struct world *world, struct point at) {
    bool floor[4];
    for (int i = 0; i < 4; i++)
        floor[i] = world_on_floor(world, moved(at, (struct point){i & 1 ? PINCH_MM : -PINCH_MM, 0,
                                                                  i & 2 ? PINCH_MM : -PINCH_MM}));
    return floor[0] == floor[3] && floor[1] == floor[2] && floor[0] != floor[1];
}

static struct point advance(const struct world *world, struct point from, struct point by) {
    struct point to = world_walk_towards(world, from, moved(from, by));
    struct point exit;
    /* A move out of a locked door is accepted whole or not at all, so try shorter ones. */
    while (point_equal(to, from) && length_of(by) > TOUCH_MM && world_way_out(world, from, &exit)) {
        by = resized(by, length_of(by) / 2);
        to = world_walk_towards(world, from, moved(from, by));
    }
    int64_t whole = point_distance(from, to);
    for (int64_t part = whole; part > 0 && is_pinch(world, to);) {
        part = fixed_max(part - TOUCH_MM, 0);
        to = world_walk_towards(world, from, moved(from, resized(by, part)));
    }
    return to;
}

static bool is_blocked(const struct world *world, struct point at, struct point push) {
    return length_of(push) && !world_can_walk(world, at, moved(at, resized(push, TOUCH_MM)));
}

/* Returns the first point from `from` to `to` where the wall no longer blocks the push, or `to`. */
static struct point end_of_wall(const struct world *world, struct point from, struct point to,
                                struct point push) {
    int64_t whole = point_distance(from, to);
    int64_t closed = 0;
    int64_t open = 0;
    do {
        if (open == whole)
            return to;
        closed = open;
        open = fixed_min(open + PROBE_MM, whole);
    } while (is_blocked(world, point_between(from, to, open, whole), push));
    while (open - closed > 1) {
        int64_t middle = (open + closed) / 2;
        *(is_blocked(world, point_between(from, to, middle, whole), push) ? &closed : &open) =
            middle;
    }
    return point_between(from, to, open, whole);
}

static struct slide slide_on_grid(const struct world *world, struct point from,
                                  struct point velocity) {
    struct grid_point spot;
    if (grid_find_floor(world_grid(world), from, &spot))
        from = spot.at;
    bool x_leads = fixed_abs(velocity.x) >= fixed_abs(velocity.z);
    struct point parts[2];
    parts[!x_leads] = (struct point){.x = velocity.x};
    parts[x_leads] = (struct point){.z = velocity.z};
    bool blocked[] = {is_blocked(world, from, parts[0]), is_blocked(world, from, parts[1])};
    struct point to = blocked[0] || blocked[1] ? from : advance(world, from, velocity);
    if (!point_equal(to, from))
        return (struct slide){to, length_of(velocity)};
    for (size_t i = 0; i < 2; i++) {
        if (blocked[i] || !length_of(parts[i]))
            continue;
        to = end_of_wall(world, from, advance(world, from, parts[i]), parts[!i]);
        if (!point_equal(to, from) && length_of(parts[!i]))
            return (struct slide){to, length_of(parts[i])};
    }
    return (struct slide){from, 0};
}

static struct point towards(const struct world *world, struct point from, int64_t heading,
                            int64_t length_mm) {
    struct point to = point_offset(from, heading, point_make(0, 0, length_mm));
    return world_walk_towards(world, from, to);
}

struct feeler {
    const struct world *world;
    struct point from;
    int64_t heading, speed;
    int64_t length_mm;
    int64_t room_mm; /* free space straight ahead, which a slide must preserve */
};

static bool feel(const struct feeler *feeler, int64_t turn, struct slide *slide) {
    const struct world *world = feeler->world;
    int64_t heading = fixed_wrap_angle(feeler->heading + turn);
    struct point end = towards(world, feeler->from, heading, feeler->length_mm);
    if (point_ground_distance(feeler->from, end) < feeler->length_mm - 2 ||
        point_ground_distance(end, towards(world, end, feeler->heading, feeler->room_mm)) <
            feeler->room_mm - 2)
        return false;
    int64_t across = 0;
    int64_t along = 0;
    fixed_direction(fixed_wrap_angle(turn), &across, &along);
    slide->speed = fixed_scale(feeler->speed, along, UNIT_LENGTH);
    slide->to = slide->speed < feeler->length_mm
                    ? towards(world, feeler->from, heading, slide->speed)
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

static struct slide slide_on_mesh(const struct world *world, int64_t margin_mm, struct point from,
                                  struct point velocity) {
    int64_t speed = length_of(velocity);
    int64_t heading = fixed_heading(velocity.x, velocity.z);
    int64_t room_mm = point_ground_distance(from, towards(world, from, heading, speed + margin_mm));
    struct slide slide = {from, speed};
    if (room_mm >= speed + margin_mm - 2)
        slide.to = world_walk_towards(world, from, moved(from, velocity));
    else if (room_mm > margin_mm + TOUCH_MM)
        slide.to = towards(world, from, heading, room_mm - margin_mm);
    if (point_ground_distance(from, slide.to) > 0)
        return slide;
    struct feeler feeler = {
        world, from, heading, speed, FEELER_MARGINS * margin_mm, fixed_min(room_mm, margin_mm)};
    for (; feeler.length_mm >= margin_mm; feeler.length_mm /= 2)
        if (fan_out(&feeler, &slide))
            return slide;
    return (struct slide){from, 0};
}

struct slide slide_from(const struct world *world, struct point from, struct point velocity) {
    if (world_grid(world))
        return slide_on_grid(world, from, velocity);
    if (world_navmesh(world))
        return slide_on_mesh(world, MESH_MARGIN_MM, from, velocity);
    struct point to = world_walk_towards(world, from, moved(from, velocity));
    return (struct slide){to, point_equal(to, from) ? 0 : length_of(velocity)};
}

size_t slide_point_limit(struct point from, struct point to) {
    return 2 + (size_t)(point_ground_distance(from, to) / PROBE_MM / PROBES_A_POINT);
}

size_t slide_drape(const struct world *world, struct point from, struct point to,
                   struct point *points) {
    int64_t whole = world_navmesh(world) ? point_ground_distance(from, to) : 0;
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
