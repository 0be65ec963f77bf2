/* The funnel algorithm. It compares only the ends of neighbouring portals, so it works on
 * spirals. */
#include "nav/mesh/planner.h"

enum { MOST_ROUNDS = 16, MOST_IN_FAN = 32 };

static void add_corner(struct funnel *funnel, struct funnel_corner corner) {
    struct funnel_corner *last = &funnel->corners.items[funnel->corners.count - 1];
    if (funnel->corners.count > 1 && point2_equal(last->at, corner.at))
        *last = corner;
    else
        VEC_PUSH(funnel->pool, &funnel->corners, corner);
}

/* Returns whether a point of the corridor is on the portal itself, which then constrains
 * nothing. */
static bool is_on(const struct portal *portal, struct point2 at, int64_t inner_side) {
    return point2_side(portal->right, portal->left, at) * inner_side <= 0 &&
           point2_dot(at, portal->left, portal->right) <= 0;
}

/* Finds the first bend of the path from `apex` through portals [first, count). Returns false if it
 * goes straight to the goal. */
static bool find_bend(const struct portal *const *portals, size_t first, size_t count,
                      struct point2 apex, struct point2 goal, struct funnel_corner *bend) {
    const struct portal end = {.left = goal, .right = goal};
    struct funnel_corner left = {portals[first]->left, first + 1, true};
    struct funnel_corner right = {portals[first]->right, first + 1, false};
    for (size_t i = first + 1; i <= count; i++) {
        const struct portal *portal = i < count ? portals[i] : &end;
        bool past_left = point2_side(apex, left.at, portal->right) > 0;
        bool past_right = point2_side(apex, right.at, portal->left) < 0;
        if (past_left || past_right) {
            *bend = (past_left && past_right ? portal_is_left_nearer(portals[i - 1], portal)
                                             : past_left)
                        ? left
                        : right;
            return true;
        }
        if (point2_side(apex, left.at, portal->left) <= 0)
            left = (struct funnel_corner){portal->left, i + 1, true};
        if (point2_side(apex, right.at, portal->right) >= 0)
            right = (struct funnel_corner){portal->right, i + 1, false};
    }
    return false;
}

static void pull(struct funnel *funnel, const portal_list *portals, struct point2 start,
                 struct point2 goal) {
    size_t count = portals->count;
    while (count && is_on(portals->items[count - 1], goal, -1))
        count--;
    struct funnel_corner corner = {.at = start};
    funnel->corners.count = 0;
    VEC_PUSH(funnel->pool, &funnel->corners, corner);
    for (;;) {
        size_t first = corner.passed;
        while (first < count && is_on(portals->items[first], corner.at, 1))
            first++;
        if (first == count || !find_bend(portals->items, first, count, corner.at, goal, &corner))
            break;
        add_corner(funnel, corner);
    }
    VEC_PUSH(funnel->pool, &funnel->corners, (struct funnel_corner){goal, portals->count, false});
}

static struct point2 end_of(const struct portal *portal, bool left) {
    return left ? portal->left : portal->right;
}

/* Appends a portal to `spare`, or removes the last one if this portal only leads back through
 * it. */
static void pass(struct funnel *funnel, struct navpoly_id start, const struct portal *portal) {
    portal_list *way = &funnel->spare;
    if (way->count &&
        navpoly_same(way->count > 1 ? way->items[way->count - 2]->to : start, portal->to))
        way->count--;
    else
        VEC_PUSH(funnel->pool, way, portal);
}

/* Finds the portals that lead from one polygon to another around the other side of a corner.
 * Returns their number, or 0 if a wall is in the way. */
static size_t find_fan(const struct navmesh *navmesh, struct funnel_corner corner,
                       struct navpoly_id from, struct navpoly_id to,
                       const struct portal *fan[MOST_IN_FAN]) {
    for (size_t count = 0; count < MOST_IN_FAN; from = fan[count++]->to) {
        if (navpoly_same(from, to))
            return count;
        fan[count] = NULL;
        PORTAL_EACH (portal, navmesh, from) {
            if (point2_equal(end_of(portal, !corner.is_left), corner.at))
                fan[count] = portal;
        }
        if (!fan[count])
            break;
    }
    return 0;
}

/* Reroutes the corridor at each corner that has floor all around it, which happens only on a tile's
 * border and around a patch. Returns whether there was any. */
static bool reroute(struct funnel *funnel, const struct navmesh *navmesh, portal_list *portals,
                    struct navpoly_id start) {
    size_t copied = 0;
    funnel->spare.count = 0;
    for (size_t i = 1; i + 1 < funnel->corners.count; i++) {
        struct funnel_corner corner = funnel->corners.items[i];
        if (!navmesh->variant && (corner.at.x - navmesh->origin.x) % NAVMESH_TILE_MM &&
            (corner.at.z - navmesh->origin.z) % NAVMESH_TILE_MM)
            continue;
        size_t first = corner.passed;
        size_t end = corner.passed;
        while (first && point2_equal(end_of(portals->items[first - 1], corner.is_left), corner.at))
            first--;
        while (end < portals->count &&
               point2_equal(end_of(portals->items[end], corner.is_left), corner.at))
            end++;
        const struct portal *fan[MOST_IN_FAN];
        size_t count = first < copied ? 0
                                      : find_fan(navmesh, corner,
                                                 first ? portals->items[first - 1]->to : start,
                                                 portals->items[end - 1]->to, fan);
        if (!count)
            continue;
        for (; copied < first; copied++)
            pass(funnel, start, portals->items[copied]);
        for (size_t j = 0; j < count; j++)
            pass(funnel, start, fan[j]);
        copied = end;
    }
    if (!copied)
        return false;
    for (; copied < portals->count; copied++)
        pass(funnel, start, portals->items[copied]);
    portal_list old = *portals;
    *portals = funnel->spare;
    funnel->spare = old;
    return true;
}

void funnel_pull(struct funnel *funnel, const struct navmesh *navmesh, portal_list *portals,
                 struct navpoint start, struct navpoint goal) {
    int rounds = 0;
    do
        pull(funnel, portals, point2_of(start.at), point2_of(goal.at));
    while (++rounds < MOST_ROUNDS && reroute(funnel, navmesh, portals, start.polygon));
}
