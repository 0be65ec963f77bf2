/* Walking straight on a mesh's floors.
 *
 * A point is taken to be in the middle of its square millimetre, so that no line runs along the
 * edge of a cell. Coordinates are doubled to keep that exact. */
#include "world/stride.h"

/* For points that have been rounded to millimetres on a route that touches a corner. */
enum { ROUNDING_SLACK_MM = 3 };

static int64_t span_along(const struct stride *stride, size_t axis) {
    return (int64_t)point_along(stride->to, axis) - point_along(stride->from, axis);
}

/* The doubled distance along an axis from the start to where a cell begins. */
static int64_t gap_to(const struct stride *stride, size_t axis, int32_t cell) {
    return 2 * ((int64_t)floors_edge(stride->floors, axis, cell) -
                point_along(stride->from, axis)) -
           1;
}

/* The doubled distance to the side of an area that the line leaves by along an axis. */
static int64_t gap_to_leave(const struct stride *stride, struct area cells, size_t axis) {
    return span_along(stride, axis) > 0 ? gap_to(stride, axis, cells.high[axis])
                                        : -gap_to(stride, axis, cells.low[axis]);
}

/* The portal that the line goes through, or else the nearest that it misses by the slack. */
static const struct portal *find_portal(const struct stride *stride, struct area cells) {
    const struct portal *missed = NULL;
    int64_t least =
        2 * stride->slack_mm *
        fixed_max(fixed_abs(span_along(stride, AXIS_X)), fixed_abs(span_along(stride, AXIS_Z)));
    PORTAL_EACH (portal, stride->floors, stride->here.patch) {
        size_t axis = portal->axis;
        int64_t span = span_along(stride, axis);
        int64_t gap = gap_to_leave(stride, cells, axis);
        if (!span || (span > 0) != portal->forwards || gap > 2 * fixed_abs(span))
            continue;
        int64_t crossing = gap * span_along(stride, !axis);
        int64_t miss = fixed_max(gap_to(stride, !axis, portal->low) * fixed_abs(span) - crossing,
                                 crossing - gap_to(stride, !axis, portal->high) * fixed_abs(span));
        if (miss <= 0)
            return portal;
        if (miss <= least) {
            least = miss;
            missed = portal;
        }
    }
    return missed;
}

static struct point leaving_point(const struct stride *stride, struct area cells) {
    int64_t part = 1;
    int64_t whole = 1;
    for (size_t axis = 0; axis < 2; axis++) {
        int64_t span = 2 * fixed_abs(span_along(stride, axis));
        int64_t gap = fixed_max(gap_to_leave(stride, cells, axis), 0);
        if (span && gap * whole < part * span) {
            part = gap;
            whole = span;
        }
    }
    return point_between(stride->from, stride->to, part, whole);
}

bool stride_on(struct stride *stride) {
    const struct floors *floors = stride->floors;
    if (!stride->patches_left) {
        stride->from = stride->here.at;
        stride->to.y = stride->from.y;
        /* Only slack could take it through more patches than the cells that it crosses. */
        stride->patches_left =
            4 + 2 * point_distance(stride->from, stride->to) / floors->cell_mm + 1;
    }
    struct area cells = floors_patch(floors, stride->here.patch)->cells;
    const struct portal *portal = --stride->patches_left ? find_portal(stride, cells) : NULL;
    stride->here = stance_nearest(floors, portal ? portal->to : stride->here.patch,
                                  leaving_point(stride, cells));
    return portal;
}

bool stride_reaches(const struct floors *floors, struct stance from, struct stance to,
                    int64_t slack_mm) {
    struct stride stride = {.floors = floors, .here = from, .to = to.at, .slack_mm = slack_mm};
    while (stride_on(&stride))
        continue;
    return point_ground_distance(stride.here.at, to.at) <= slack_mm &&
           fixed_abs(stride.here.at.y - to.at.y) <= floors->climb_mm;
}

static bool is_one_step(const struct floors *floors, struct point a, struct point b) {
    if (point_ground_distance(a, b) > floors->reach_mm)
        return false;
    a = floors_below(floors, a);
    b = floors_below(floors, b);
    return fixed_abs(a.y - b.y) <= floors->knee_mm && stance_in_sight(floors, a, b);
}

bool floors_can_walk(const struct floors *floors, struct point a, struct point b) {
    struct stance from;
    struct stance to;
    if (!floors || !stance_find(floors, a, &from) || !stance_find(floors, b, &to))
        return false;
    if (stance_is_at(from, a) && stance_is_at(to, b))
        return stride_reaches(floors, from, to, ROUNDING_SLACK_MM);
    if (floors_island(floors, from.patch) != floors_island(floors, to.patch) ||
        (floors_in_locked_door(floors, b) && !floors_in_locked_door(floors, a)))
        return false;
    if (is_one_step(floors, a, b))
        return true;
    bool from_ready = point_ground_distance(from.at, a) <= ROUNDING_SLACK_MM;
    bool to_ready = point_ground_distance(to.at, b) <= ROUNDING_SLACK_MM;
    return (from_ready || stance_towards(floors, a, b, &from)) &&
           (to_ready || stance_towards(floors, b, a, &to)) &&
           stride_reaches(floors, from, to, ROUNDING_SLACK_MM);
}

struct point floors_walk_towards(const struct floors *floors, struct point a, struct point b) {
    struct stride stride = {.floors = floors, .to = b, .slack_mm = ROUNDING_SLACK_MM};
    if (!floors_hold(floors, a))
        return a;
    /* No floor is further off, and the products of a stride need a bound. */
    int64_t whole = point_ground_distance(a, b);
    if (whole > INT64_C(2) * MESH_WIDTH_LIMIT_MM)
        stride.to = point_between(a, b, INT64_C(2) * MESH_WIDTH_LIMIT_MM, whole);
    if (!stance_towards(floors, a, stride.to, &stride.here)) {
        b.y = a.y;
        return floors_can_walk(floors, a, b) ? floors_below(floors, b) : a;
    }
    while (stride_on(&stride))
        continue;
    return floors_below(floors, stride.here.at);
}
