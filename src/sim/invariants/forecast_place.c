/* Forecasts `in` and `near`, from bounds on where each entity can be along its leg. */
#include "record/course_bounds.h"
#include "sim/invariants/forecast.h"

/* How far the gap between two walkers can stray from its two ends, since four positions are each
 * rounded by up to half a millimetre. */
enum { AXES = 3, AXIS_Y = 1, ROUNDING_MM = 2 };

/* Where a leg is during a stretch of time. */
struct leg_stretch {
    struct hull hull;
    int64_t first[AXES], last[AXES]; /* without any arc */
};

struct leg leg_of(const struct sim *sim, const struct locus *locus) {
    const struct route_fields *route =
        locus->entity ? pose_route(pose_carrier(locus->entity)) : NULL;
    struct leg leg = {.locus = *locus, .end_us = NEVER_US};
    if (!route)
        return leg;
    if (sim->now_us < route->start_us) {
        leg.end_us = route->start_us;
        return leg;
    }
    leg.ahead = course_ahead(&route->course, sim->now_us - route->start_us);
    if (leg.ahead == route->course.points.count)
        return leg;
    leg.route = route;
    leg.end_us = route->start_us + route->course.times_us.items[leg.ahead - 1];
    if (locus->part)
        leg.offset =
            point_offset((struct point){0}, pose_of(sim, locus->entity).facing, locus->part->at);
    return leg;
}

static int64_t in_world(int64_t coordinate) {
    return fixed_clamp(coordinate, -POINT_LIMIT_MM, POINT_LIMIT_MM);
}

static struct leg_stretch stretch_of(const struct leg *leg, int64_t first_us, int64_t last_us) {
    const struct route_fields *route = leg->route;
    struct course_bounds bounds = {.first = leg->locus.at, .last = leg->locus.at};
    if (route)
        bounds = course_bounds(&route->course, leg->ahead, first_us - route->start_us,
                               last_us - route->start_us);
    struct leg_stretch stretch = {.first = {bounds.first.x, bounds.first.y, bounds.first.z},
                                  .last = {bounds.last.x, bounds.last.y, bounds.last.z}};
    const int64_t offset[] = {leg->offset.x, leg->offset.y, leg->offset.z};
    for (size_t axis = 0; axis < AXES; axis++) {
        int64_t low = fixed_min(stretch.first[axis], stretch.last[axis]);
        int64_t high = fixed_max(stretch.first[axis], stretch.last[axis]);
        if (axis == AXIS_Y) {
            low = in_world(low + bounds.least_rise_mm);
            high = in_world(high + bounds.most_rise_mm);
        }
        stretch.hull.low[axis] = in_world(low + offset[axis]);
        stretch.hull.high[axis] = in_world(high + offset[axis]);
        stretch.first[axis] += offset[axis];
        stretch.last[axis] += offset[axis];
    }
    return stretch;
}

/* The whole of the straight line that a moving leg is on. */
static struct passage passage_of(const struct leg *leg) {
    const struct course *course = &leg->route->course;
    const int64_t *times_us = course->times_us.items;
    return (struct passage){course->points.items[leg->ahead - 1], course->points.items[leg->ahead],
                            leg->route->start_us + (leg->ahead > 1 ? times_us[leg->ahead - 2] : 0),
                            leg->route->start_us + times_us[leg->ahead - 1]};
}

struct hull leg_shorten(struct leg *leg, int64_t now_us, int64_t reach_mm) {
    if (!leg->route)
        return stretch_of(leg, now_us, now_us).hull;
    struct passage line = passage_of(leg);
    int64_t length_mm = fixed_max(fixed_abs((int64_t)line.to.x - line.from.x),
                                  fixed_abs((int64_t)line.to.z - line.from.z));
    if (length_mm > reach_mm) {
        int64_t span_us = fixed_scale(line.end_us - line.start_us, reach_mm - 1, length_mm);
        leg->end_us = fixed_min(leg->end_us, now_us + fixed_max(span_us, 1));
    }
    return stretch_of(leg, now_us, leg->end_us - 1).hull;
}

struct zone_test {
    const struct leg *leg;
    const struct zone_box *box;
    bool holds;
};

static bool stays_on_its_side(const void *context, int64_t first_us, int64_t last_us) {
    const struct zone_test *test = context;
    struct hull hull = stretch_of(test->leg, first_us, last_us).hull;
    bool inside = true;
    for (size_t axis = 0; axis < AXES; axis++) {
        if (hull.high[axis] < test->box->low[axis] || hull.low[axis] >= test->box->high[axis])
            return !test->holds;
        inside &= hull.low[axis] >= test->box->low[axis] && hull.high[axis] < test->box->high[axis];
    }
    return inside && test->holds;
}

struct forecast forecast_in(const struct leg *leg, const struct zone *zone, int64_t now_us) {
    struct zone_test test = {leg, &zone->box, locus_is_in(&leg->locus, zone)};
    return (struct forecast){
        test.holds, leg->route ? forecast_until_us(stays_on_its_side, &test, now_us, leg->end_us)
                               : leg->end_us};
}

struct gap_test {
    const struct leg *a, *b;
    uint64_t within_squared;
    bool holds;
};

static bool has_arc(const struct leg *leg) {
    return leg->route && leg->route->course.arc_mm;
}

/* Returns whether the stretch's ends, give or take rounding, bound it along the axis. */
static bool is_straight(const struct leg *leg, const struct leg_stretch *stretch, size_t axis) {
    return (axis != AXIS_Y || !has_arc(leg)) &&
           stretch->first[axis] == in_world(stretch->first[axis]) &&
           stretch->last[axis] == in_world(stretch->last[axis]);
}

/* Sets the least and the most that the squared distance can be. The hulls alone would be far too
 * loose for two who walk side by side, so the gap between them is bounded as well. */
static void bound_gap(const struct gap_test *test, int64_t first_us, int64_t last_us,
                      uint64_t *least, uint64_t *most) {
    struct leg_stretch a = stretch_of(test->a, first_us, last_us);
    struct leg_stretch b = stretch_of(test->b, first_us, last_us);
    *least = *most = 0;
    for (size_t axis = 0; axis < AXES; axis++) {
        int64_t low = a.hull.low[axis] - b.hull.high[axis];
        int64_t high = a.hull.high[axis] - b.hull.low[axis];
        if (is_straight(test->a, &a, axis) && is_straight(test->b, &b, axis)) {
            int64_t first = a.first[axis] - b.first[axis];
            int64_t last = a.last[axis] - b.last[axis];
            low = fixed_max(low, fixed_min(first, last) - ROUNDING_MM);
            high = fixed_min(high, fixed_max(first, last) + ROUNDING_MM);
        }
        int64_t nearest = fixed_clamp(0, low, high);
        int64_t furthest = fixed_max(-low, high);
        *least += (uint64_t)(nearest * nearest);
        *most += (uint64_t)(furthest * furthest);
    }
}

static bool keeps_its_distance(const void *context, int64_t first_us, int64_t last_us) {
    const struct gap_test *test = context;
    uint64_t least = 0;
    uint64_t most = 0;
    bound_gap(test, first_us, last_us, &least, &most);
    return test->holds ? most <= test->within_squared : least > test->within_squared;
}

/* Returns whether the two are rounded alike, so that the gap between them does not change. */
static bool are_in_step(const struct leg *a, const struct leg *b) {
    if (a->route == b->route)
        return true;
    if (!a->route || !b->route || has_arc(a) || has_arc(b))
        return false;
    struct passage one = passage_of(a);
    struct passage two = passage_of(b);
    return one.start_us == two.start_us && one.end_us == two.end_us &&
           one.to.x - one.from.x == two.to.x - two.from.x &&
           one.to.y - one.from.y == two.to.y - two.from.y &&
           one.to.z - one.from.z == two.to.z - two.from.z;
}

static struct point position_on(const struct leg *leg, int64_t now_us) {
    if (!leg->route)
        return leg->locus.at;
    struct point at = course_position(&leg->route->course, now_us - leg->route->start_us);
    return point_make((int64_t)at.x + leg->offset.x, (int64_t)at.y + leg->offset.y,
                      (int64_t)at.z + leg->offset.z);
}

bool legs_are_near(const struct leg *a, const struct leg *b, int64_t within_mm, int64_t now_us) {
    return !locus_is_self(&a->locus, &b->locus) &&
           point_distance_squared(position_on(a, now_us), position_on(b, now_us)) <=
               (uint64_t)(within_mm * within_mm);
}

struct forecast forecast_near(const struct leg *a, const struct leg *b, int64_t within_mm,
                              int64_t now_us, int64_t end_us) {
    struct gap_test test = {a, b, (uint64_t)(within_mm * within_mm),
                            legs_are_near(a, b, within_mm, now_us)};
    if (locus_is_self(&a->locus, &b->locus))
        return (struct forecast){false, NEVER_US};
    end_us = fixed_min(end_us, fixed_min(a->end_us, b->end_us));
    return (struct forecast){
        test.holds,
        are_in_step(a, b) ? end_us : forecast_until_us(keeps_its_distance, &test, now_us, end_us)};
}
