/* Slides a body along a mesh's walls and drops. The edge of the floor is not quite straight, so the
 * body takes the smallest turn along which a ray (a "feeler") is clear. It stops short of where
 * that ray ends, and so meets each bump at a shallow angle. */
#include "world/slider.h"

enum {
    FEELER_MM = 400,
    LEAST_FEELER_MM = 50,
    HUGGING_MM = 25, /* with less room ahead than this, a body is against a mesh's wall */
    FAN_STEP = 4000,
    FAN_PRECISION = 100,
    AXIS_SNAP = 500,
    EASING = 2000, /* a slide turns this much further, if it can then go on for longer */
    STEEP_TURN = 60000,
    GREATEST_TURN = 84000,
    QUARTER_TURN = FULL_TURN / 4,
};

static struct point towards(const struct slider *slider, struct point from, int64_t heading,
                            int64_t length_mm) {
    return advance(slider, from,
                   point_offset((struct point){0}, heading, point_make(0, 0, length_mm)));
}

static int64_t room_mm(const struct slider *slider, struct point from, int64_t heading,
                       int64_t most_mm) {
    int64_t gone_mm = point_ground_distance(from, towards(slider, from, heading, most_mm));
    return gone_mm < most_mm - SWEEP_SLACK_MM ? gone_mm : most_mm;
}

struct feeler {
    const struct slider *slider;
    struct point from;
    int64_t heading; /* of the velocity */
    int64_t length_mm;
};

static bool is_clear(const struct feeler *feeler, int64_t turn) {
    return room_mm(feeler->slider, feeler->from, feeler->heading + turn, feeler->length_mm) ==
           feeler->length_mm;
}

static int64_t least_turn_between(const struct feeler *feeler, int64_t blocked, int64_t clear) {
    while (fixed_abs(clear - blocked) > FAN_PRECISION) {
        int64_t middle = (blocked + clear) / 2;
        *(is_clear(feeler, middle) ? &clear : &blocked) = middle;
    }
    return clear;
}

/* The least turn leans into the wall by a ray's rounding, so this adds a little. Most walls follow
 * an axis, so a turn that nearly does is made to. */
static int64_t eased(const struct feeler *feeler, int64_t turn, int64_t speed) {
    int64_t side = turn < 0 ? -1 : 1;
    int64_t better = turn + side * AXIS_SNAP;
    struct feeler longer = *feeler;
    for (longer.length_mm += speed; longer.length_mm >= 2 * feeler->length_mm;
         longer.length_mm /= 2) {
        if (is_clear(&longer, turn + side * EASING)) {
            better = least_turn_between(&longer, turn, turn + side * EASING) + side * FAN_PRECISION;
            break;
        }
    }
    int64_t to_axis =
        fixed_scale(feeler->heading + better, 1, QUARTER_TURN) * QUARTER_TURN - feeler->heading;
    if (fixed_abs(to_axis - better) <= AXIS_SNAP && is_clear(feeler, to_axis))
        return to_axis;
    return is_clear(feeler, better) ? better : turn;
}

/* Finds the smallest turn, either way, at which the feeler is clear. */
static bool fan_out(const struct feeler *feeler, int64_t *turn) {
    for (int64_t size = FAN_STEP; size <= GREATEST_TURN; size += FAN_STEP) {
        for (int64_t side = 1; side >= -1; side -= 2) {
            if (!is_clear(feeler, side * size))
                continue;
            *turn = least_turn_between(feeler, side * (size - FAN_STEP), side * size);
            return true;
        }
    }
    return false;
}

static int64_t speed_after(int64_t turn, int64_t speed) {
    return point_offset((struct point){0}, turn, point_make(0, 0, speed)).z;
}

/* Goes on for as long as the wall still blocks the push. */
static struct slide follow_feeler(const struct feeler *feeler, int64_t turn, int64_t speed) {
    const struct slider *slider = feeler->slider;
    turn = eased(feeler, turn, speed_after(turn, speed));
    speed = speed_after(turn, speed);
    int64_t heading = feeler->heading + turn;
    int64_t spare_mm = feeler->length_mm / 2;
    int64_t most_mm = fixed_min(
        speed,
        fixed_max(room_mm(slider, feeler->from, heading, speed + spare_mm) - spare_mm, spare_mm));
    struct point to = feeler->from;
    for (int64_t gone_mm = 0; gone_mm < most_mm;) {
        gone_mm = fixed_min(gone_mm + PROBE_MM, most_mm);
        to = towards(slider, feeler->from, heading, gone_mm);
        if (room_mm(slider, to, feeler->heading, FEELER_MM) == FEELER_MM)
            break;
    }
    return (struct slide){to, speed};
}

static bool is_beside_mesh_wall(const struct slider *slider, struct point at, int64_t heading) {
    return room_mm(slider, at, heading + QUARTER_TURN, HUGGING_MM) < HUGGING_MM ||
           room_mm(slider, at, heading - QUARTER_TURN, HUGGING_MM) < HUGGING_MM;
}

bool slide_on_mesh(const struct slider *slider, struct point from, struct point velocity,
                   int64_t ahead_mm, struct slide *slide) {
    struct feeler feeler = {slider, from, fixed_heading(velocity.x, velocity.z), FEELER_MM};
    if (ahead_mm >= FEELER_MM / 2 ||
        (ahead_mm >= HUGGING_MM && !is_beside_mesh_wall(slider, from, feeler.heading)))
        return false;
    for (int64_t turn = 0; feeler.length_mm >= LEAST_FEELER_MM; feeler.length_mm /= 2) {
        /* Before a steep turn it goes right up to the wall, which may be square to it after all. */
        if (!fan_out(&feeler, &turn) || (ahead_mm >= TOUCH_MM && fixed_abs(turn) > STEEP_TURN))
            continue;
        *slide = follow_feeler(&feeler, turn, length_of(velocity));
        if (is_a_move(from, *slide, velocity))
            return true;
    }
    return false;
}
