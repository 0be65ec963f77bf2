/* A* over the portals of a mesh's floors.
 *
 * An arrival at a portal carries the funnel of its way so far, so its cost is that of the taut line
 * and the shapes of patches hardly matter. Each portal keeps only its most promising arrival, which
 * is why a way may be slightly longer than the shortest. Costs are millimetres along the ground. */
#include "nav/corridor.h"

/* Landmarks measure from the middle of one patch to the next, which is longer than walking. */
enum { LANDMARK_TRUST_PERCENT = 70, NARROWING_PARTS = 16 };

/* What is left beyond this distance counts for more, so that a long search keeps to its way. */
enum { HASTE_FROM_MM = 50000, HASTE_PERCENT = 35 };

/* What can be seen from the last corner, through every opening since. */
struct view {
    struct point corner, left, right;
    int64_t cost; /* to the corner */
};

struct arrival {
    struct view view;
    struct opening opening;
    int64_t estimate;
    uint32_t portal, previous;
    bool expanded;
};

static struct point middle_of(const struct floors *floors, struct patch_id id) {
    struct area cells = floors_patch(floors, id)->cells;
    return (struct point){(cells.low[AXIS_X] + cells.high[AXIS_X]) * floors->cell_mm / 2, 0,
                          (cells.low[AXIS_Z] + cells.high[AXIS_Z]) * floors->cell_mm / 2};
}

void corridor_prepare(struct pool *pool, const struct floors *floors, struct corridor *corridor) {
    *corridor = (struct corridor){.pool = pool, .level = floors};
    struct graph graph = {.node_count = floors->patch_count};
    graph.nodes = pool_alloc(corridor->pool, (size_t)graph.node_count + 1, sizeof *graph.nodes);
    graph.links.items = pool_alloc(corridor->pool, floors->portal_count, sizeof(struct graph_link));
    for (uint32_t tile = 0; tile < floors_tile_count(floors); tile++) {
        for (struct patch_id id = {tile, 0}; id.index < floors->tiles[tile].patch_count;
             id.index++) {
            PORTAL_EACH (portal, floors, id) {
                graph.links.items[graph.links.count++] = (struct graph_link){
                    .node = floors_patch_number(floors, portal->to) & FLOORS_PORTAL_LIMIT,
                    .cost = (uint32_t)point_distance(middle_of(floors, id),
                                                     middle_of(floors, portal->to))};
            }
            graph.nodes[floors_patch_number(floors, id) + 1].first_link =
                (uint32_t)graph.links.count;
        }
    }
    corridor->landmarks = landmarks_measure(corridor->pool, &graph);
    pool_free(corridor->pool, graph.nodes);
    pool_free(corridor->pool, graph.links.items);
}

/* Landmarks are measured with every door open and every wall standing. */
static const struct landmark_costs *landmarks_of(const struct corridor *corridor,
                                                 struct patch_id id) {
    bool valid =
        corridor->landmarks && !corridor->floors->demolitions.count &&
        corridor->floors->tiles[id.tile].patches == corridor->level->tiles[id.tile].patches;
    return valid ? &corridor->landmarks[floors_patch_number(corridor->level, id)] : NULL;
}

static int64_t landmark_estimate(const struct corridor *corridor, struct patch_id id) {
    const struct landmark_costs *here = landmarks_of(corridor, id);
    const struct landmark_costs *goal = landmarks_of(corridor, corridor->goal.patch);
    if (!here || !goal)
        return 0;
    struct area a = floors_patch(corridor->floors, id)->cells;
    struct area b = floors_patch(corridor->floors, corridor->goal.patch)->cells;
    int64_t sides =
        area_side(a, AXIS_X) + area_side(a, AXIS_Z) + area_side(b, AXIS_X) + area_side(b, AXIS_Z);
    return (landmarks_bound(here, goal) - sides * corridor->floors->cell_mm / 2) *
           LANDMARK_TRUST_PERCENT / 100;
}

static struct opening opening_of(const struct floors *floors, struct patch_id from,
                                 const struct portal *portal) {
    size_t axis = portal->axis;
    struct area cells = floors_patch(floors, from)->cells;
    int32_t edge = floors_edge(floors, axis, portal->forwards ? cells.high[axis] : cells.low[axis]);
    int32_t narrowing = floors->cell_mm / NARROWING_PARTS + 1;
    int32_t low = floors_edge(floors, !axis, portal->low) + narrowing;
    int32_t high = floors_edge(floors, !axis, portal->high) - narrowing;
    struct point a = axis == AXIS_X ? (struct point){edge, 0, high} : (struct point){low, 0, edge};
    struct point b = axis == AXIS_X ? (struct point){edge, 0, low} : (struct point){high, 0, edge};
    return portal->forwards ? (struct opening){a, b, from, portal->to}
                            : (struct opening){b, a, from, portal->to};
}

static struct view turned(struct view view, struct point corner, struct opening opening) {
    return (struct view){corner, opening.left, opening.right,
                         view.cost + point_ground_distance(view.corner, corner)};
}

/* Corners before the last opening are not kept, so this is a close guess at the true funnel. */
static struct view look_through(struct view view, struct opening last, struct opening next) {
    for (size_t turns = 0; turns < 2; turns++) {
        bool left = point_side(view.corner, view.left, next.right) > 0;
        bool right = point_side(view.corner, view.right, next.left) < 0;
        if (!left && !right)
            break;
        if (left && right)
            left = point_distance_squared(view.left, next.left) <
                   point_distance_squared(view.right, next.right);
        struct point corner = left ? view.left : view.right;
        bool at_last = point_equal(corner, left ? last.left : last.right);
        view = turned(view, corner, at_last ? next : last);
    }
    if (point_side(view.corner, view.left, next.left) <= 0)
        view.left = next.left;
    if (point_side(view.corner, view.right, next.right) >= 0)
        view.right = next.right;
    return view;
}

/* Where the shortest line from one point to another by way of an opening touches it. */
static struct point touching_point(struct opening opening, struct point from, struct point to) {
    size_t axis = opening.left.x == opening.right.x ? AXIS_X : AXIS_Z;
    int64_t edge = point_along(opening.left, axis);
    int64_t before = fixed_abs(point_along(from, axis) - edge);
    int64_t after = fixed_abs(point_along(to, axis) - edge);
    int64_t along = point_along(from, !axis);
    along += (point_along(to, !axis) - along) * before / fixed_max(before + after, 1);
    int64_t a = point_along(opening.left, !axis);
    int64_t b = point_along(opening.right, !axis);
    along = fixed_clamp(along, fixed_min(a, b), fixed_max(a, b));
    return axis == AXIS_X ? point_make(edge, 0, along) : point_make(along, 0, edge);
}

static int64_t estimate_of(const struct corridor *corridor, const struct arrival *arrival) {
    struct view view = arrival->view;
    struct point goal = corridor->goal.at;
    struct point touch = touching_point(arrival->opening, view.corner, goal);
    bool left = point_side(view.corner, view.left, touch) > 0;
    if (left || point_side(view.corner, view.right, touch) < 0) {
        view = turned(view, left ? view.left : view.right, arrival->opening);
        touch = touching_point(arrival->opening, view.corner, goal);
    }
    int64_t rest = point_ground_distance(touch, goal);
    int64_t estimate = view.cost + point_ground_distance(view.corner, touch) + rest;
    int64_t bound = landmark_estimate(corridor, arrival->opening.to);
    if (bound > 0) {
        view = arrival->view;
        touch = touching_point(arrival->opening, view.corner, view.corner);
        estimate =
            fixed_max(estimate, view.cost + point_ground_distance(view.corner, touch) + bound);
    }
    return estimate + fixed_max(fixed_max(rest, bound) - HASTE_FROM_MM, 0) * HASTE_PERCENT / 100;
}

/* The goal has the number after the last portal's. */
static void offer(struct corridor *corridor, uint32_t previous, uint32_t portal,
                  struct opening opening) {
    uint32_t index = corridor->arrival_at[portal];
    bool known = index && index < corridor->arrivals.count &&
                 corridor->arrivals.items[index].portal == portal;
    if (known && corridor->arrivals.items[index].expanded)
        return;
    const struct arrival *before = &corridor->arrivals.items[previous];
    struct arrival arrival = {look_through(before->view, before->opening, opening), opening,
                              .portal = portal, .previous = previous};
    arrival.estimate = estimate_of(corridor, &arrival);
    if (!known) {
        index = corridor->arrival_at[portal] = (uint32_t)corridor->arrivals.count;
        VEC_PUSH(corridor->pool, &corridor->arrivals, arrival);
    } else if (arrival.estimate < corridor->arrivals.items[index].estimate) {
        corridor->arrivals.items[index] = arrival;
    } else {
        return;
    }
    frontier_push(corridor->pool, &corridor->frontier, arrival.estimate, index);
}

static bool is_same(struct patch_id a, struct patch_id b) {
    return a.tile == b.tile && a.index == b.index;
}

static void expand(struct corridor *corridor, uint32_t index) {
    const struct floors *floors = corridor->floors;
    struct arrival *arrival = &corridor->arrivals.items[index];
    struct patch_id patch = arrival->opening.to;
    struct patch_id behind = arrival->opening.from;
    arrival->expanded = true;
    if (is_same(patch, corridor->goal.patch)) {
        struct point goal = {corridor->goal.at.x, 0, corridor->goal.at.z};
        offer(corridor, index, floors->portal_count, (struct opening){goal, goal, patch, patch});
        return;
    }
    const struct tile *tile = &floors->tiles[patch.tile];
    PORTAL_EACH (portal, floors, patch) {
        if (!is_same(portal->to, behind))
            offer(corridor, index, tile->first_portal + (uint32_t)(portal - tile->portals),
                  opening_of(floors, patch, portal));
    }
}

static void list_openings(struct corridor *corridor, uint32_t last) {
    corridor->openings.count = 0;
    for (uint32_t i = last; i; i = corridor->arrivals.items[i].previous)
        VEC_PUSH(corridor->pool, &corridor->openings, corridor->arrivals.items[i].opening);
    struct opening *openings = corridor->openings.items;
    for (size_t i = 0, j = corridor->openings.count - 1; i < j; i++, j--) {
        struct opening swapped = openings[i];
        openings[i] = openings[j];
        openings[j] = swapped;
    }
}

void corridor_find(struct corridor *corridor, const struct floors *floors, struct stance start,
                   struct stance goal) {
    if (corridor->portal_capacity <= floors->portal_count) {
        uint32_t *larger =
            pool_alloc(corridor->pool, (size_t)floors->portal_count + 1, sizeof *larger);
        pool_free(corridor->pool, corridor->arrival_at);
        corridor->arrival_at = larger;
        corridor->portal_capacity = floors->portal_count + 1;
    }
    corridor->floors = floors;
    corridor->goal = goal;
    corridor->arrivals.count = corridor->frontier.count = 0;
    struct point at = {start.at.x, 0, start.at.z};
    VEC_PUSH(corridor->pool, &corridor->arrivals,
             (struct arrival){{at, at, at, 0}, .opening = {at, at, start.patch, start.patch}});
    uint32_t index = 0;
    while (!index || corridor->arrivals.items[index].portal != floors->portal_count) {
        if (!corridor->arrivals.items[index].expanded)
            expand(corridor, index);
        ENSURE(corridor->frontier.count);
        int64_t estimate = 0;
        index = frontier_pop(&corridor->frontier, &estimate);
    }
    list_openings(corridor, index);
}
