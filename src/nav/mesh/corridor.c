/* A* over the portals of a navigation mesh, using the lengths of taut paths.
 *
 * Measuring between portal midpoints picks the wrong side of obstacles when polygons are large. So
 * a node carries the last corner at which its path bends, and the cone that is visible from there,
 * as in Polyanya (Cui, Harabor and Grastien, 2017). Unlike Polyanya, this never splits a portal. Of
 * the paths through a portal, it keeps the one with the best estimate, and any that is clearly
 * shortest to one end. That is much quicker, but sometimes misses the shortest path by a little. */
#include "nav/mesh/planner.h"

#include <string.h>

enum {
    ROOT_BITS = 10,
    FRACTION_BITS = 14,
    LAST_NODE = (1 << FRONTIER_NODE_BITS) - 1,
    CLEAR_LEAD_MM = 1000, /* a second path through a portal must be shorter by this much */
    TIE_MM = 50,          /* paths that differ by less count as equal */
};

/* A path up to its last bend (the apex), and the two corners between which it can continue
 * straight. */
struct path_cone {
    struct point2 apex, left, right;
    int64_t length_mm; /* to the apex */
};

/* A path through a portal. */
struct corridor_node {
    struct path_cone cone;
    /* The portals crossed since the parent; there is no choice between them. */
    const struct portal *first, *last;
    struct navpoly_id from; /* the polygon that `last` leads out of */
    uint32_t parent;
    bool is_beaten, is_expanded;
};

/* Search state for one portal. A member that equals the current search's number is true. */
struct corridor_mark {
    uint32_t reached, leads_to_goal;
    /* State for the polygon with the same number: the first node expanded in it. */
    uint32_t entered, entry;
    uint32_t node;   /* the node through the portal with the best estimate */
    int64_t cost_mm; /* that estimate */
    /* The shortest paths to the portal's ends; -1 until a second path arrives. */
    int64_t ends_mm[2];
};

/* Approximates a distance to a few parts in a million, several times faster than the exact root. */
static inline int64_t distance_mm(const struct corridor *corridor, struct point2 a,
                                  struct point2 b) {
    uint64_t squared = (uint64_t)point2_dot(a, b, b);
    int zeros = __builtin_clzll(squared | 1) & ~1;
    uint64_t leading = squared << zeros >> (64 - ROOT_BITS - FRACTION_BITS);
    const uint32_t *roots = &corridor->roots[leading >> FRACTION_BITS];
    uint64_t root =
        roots[0] + ((roots[1] - roots[0]) * (leading % (1U << FRACTION_BITS)) >> FRACTION_BITS);
    return (int64_t)(2 * root >> zeros / 2);
}

static void make_marks(struct corridor *corridor, size_t count) {
    if (corridor->mark_count >= count)
        return;
    count += count / (corridor->mark_count ? 2 : 8);
    struct corridor_mark *marks = pool_alloc(corridor->pool, count, sizeof *marks);
    if (corridor->mark_count)
        memcpy(marks, corridor->marks, corridor->mark_count * sizeof *marks);
    pool_free(corridor->pool, corridor->marks);
    corridor->marks = marks;
    corridor->mark_count = count;
}

/* A variant's tile gets its portals, and their numbers, when a search first enters it. */
static inline void enter(struct corridor *corridor, const struct navmesh *navmesh, uint32_t tile) {
    if (!navmesh->variant)
        return;
    if (!navmesh_prepare(navmesh, tile, NAVTILE_LINKED))
        pool_fail_no_memory(corridor->pool);
    make_marks(corridor, navmesh->portal_count);
}

static void prepare(struct corridor *corridor, const struct navmesh *navmesh) {
    for (uint64_t i = 0; !corridor->roots[CORRIDOR_ROOTS]; i++)
        corridor->roots[i] = (uint32_t)fixed_sqrt(i << (62 - ROOT_BITS));
    if (!navmesh->variant)
        make_marks(corridor, (size_t)fixed_max(navmesh->portal_count, navmesh->polygon_count));
    if (!++corridor->search) {
        memset(corridor->marks, 0, corridor->mark_count * sizeof *corridor->marks);
        corridor->search = 1;
    }
    corridor->open.count = corridor->nodes.count = corridor->portals.count = 0;
}

/* Moves a cone's apex to the corner that hides the next portal, on its left or its right. */
static void bend(const struct corridor *corridor, struct path_cone *cone,
                 const struct portal *entry, const struct portal *exit, bool is_left) {
    struct point2 corner = is_left ? cone->left : cone->right;
    struct point2 post = is_left ? entry->left : entry->right;
    *cone = (struct path_cone){corner, entry->left, entry->right,
                               cone->length_mm + distance_mm(corridor, cone->apex, corner)};
    if (point2_equal(corner, post))
        *cone = (struct path_cone){corner, exit->left, exit->right, cone->length_mm};
    else if (is_left ? point2_side(corner, post, exit->right) > 0
                     : point2_side(corner, post, exit->left) < 0)
        *cone = (struct path_cone){post, exit->left, exit->right,
                                   cone->length_mm + distance_mm(corridor, corner, post)};
}

/* Selects without a branch, because `first` is unpredictable. */
static inline struct point2 choose(bool first, struct point2 a, struct point2 b) {
    int32_t mask = -(int32_t)first;
    return (struct point2){b.x ^ ((a.x ^ b.x) & mask), b.z ^ ((a.z ^ b.z) & mask)};
}

/* Narrows a cone from one portal to the next, bending if the next is out of sight. */
static inline void narrow(const struct corridor *corridor, struct path_cone *cone,
                          const struct portal *entry, const struct portal *exit) {
    bool is_left = point2_side(cone->apex, cone->left, exit->right) > 0;
    bool is_right = point2_side(cone->apex, cone->right, exit->left) < 0;
    if (is_left | is_right) {
        if (is_left && is_right)
            is_left = portal_is_left_nearer(entry, exit);
        bend(corridor, cone, entry, exit, is_left);
    }
    cone->left =
        choose(point2_side(cone->apex, cone->left, exit->left) <= 0, exit->left, cone->left);
    cone->right =
        choose(point2_side(cone->apex, cone->right, exit->right) >= 0, exit->right, cone->right);
}

/* Returns the length from a cone's apex around one side, through the portal, and straight to the
 * goal. */
static inline int64_t round_side_mm(const struct corridor *corridor, struct point2 apex,
                                    struct point2 side, struct point2 post, bool passes_post,
                                    struct point2 goal) {
    int64_t length_mm = distance_mm(corridor, apex, side);
    if (passes_post && !point2_equal(side, post))
        return length_mm + distance_mm(corridor, side, post) + distance_mm(corridor, post, goal);
    return length_mm + distance_mm(corridor, side, goal);
}

/* Returns the path's whole length, assuming no obstacle beyond the portal. */
static inline int64_t estimate_mm(const struct corridor *corridor, const struct path_cone *cone,
                                  const struct portal *portal, struct point2 goal) {
    bool is_behind = point2_side(portal->right, portal->left, goal) > 0;
    bool by_left = is_behind || point2_side(cone->apex, cone->left, goal) > 0;
    bool by_right = is_behind || point2_side(cone->apex, cone->right, goal) < 0;
    if (!by_left && !by_right)
        return cone->length_mm + distance_mm(corridor, cone->apex, goal);
    int64_t rest_mm = INT64_MAX;
    if (by_left)
        rest_mm = round_side_mm(corridor, cone->apex, cone->left, portal->left,
                                is_behind || point2_side(cone->left, portal->left, goal) > 0, goal);
    if (by_right)
        rest_mm = fixed_min(
            rest_mm,
            round_side_mm(corridor, cone->apex, cone->right, portal->right,
                          is_behind || point2_side(cone->right, portal->right, goal) < 0, goal));
    return cone->length_mm + rest_mm;
}

static void measure_ends(const struct corridor *corridor, const struct path_cone *cone,
                         const struct portal *portal, int64_t ends_mm[2]) {
    ends_mm[0] = cone->length_mm + distance_mm(corridor, cone->apex, cone->left) +
                 distance_mm(corridor, cone->left, portal->left);
    ends_mm[1] = cone->length_mm + distance_mm(corridor, cone->apex, cone->right) +
                 distance_mm(corridor, cone->right, portal->right);
}

/* Decides which to keep of a new path and those already through a portal. Returns whether the new
 * one is kept. The estimate alone misleads where the path must turn back, as to reach a stair. */
static bool keep_better(struct corridor *corridor, struct corridor_mark *mark,
                        const struct path_cone *cone, int64_t cost_mm) {
    struct corridor_node *other = &corridor->nodes.items[mark->node];
    const struct portal *portal = other->last;
    bool looks_better = cost_mm < mark->cost_mm - (other->is_expanded ? CLEAR_LEAD_MM : 0);
    if (point2_dot(portal->left, portal->right, portal->right) <
        (int64_t)CLEAR_LEAD_MM * CLEAR_LEAD_MM) {
        other->is_beaten |= looks_better;
        return looks_better;
    }
    if (mark->ends_mm[0] < 0)
        measure_ends(corridor, &other->cone, portal, mark->ends_mm);
    int64_t ends_mm[2];
    measure_ends(corridor, cone, portal, ends_mm);
    int64_t leads_mm[] = {mark->ends_mm[0] - ends_mm[0], mark->ends_mm[1] - ends_mm[1]};
    other->is_beaten |= looks_better && fixed_min(leads_mm[0], leads_mm[1]) > -CLEAR_LEAD_MM;
    if (!looks_better && fixed_max(leads_mm[0], leads_mm[1]) < CLEAR_LEAD_MM)
        return false;
    for (size_t i = 0; i < 2; i++)
        mark->ends_mm[i] = fixed_min(mark->ends_mm[i], ends_mm[i]);
    return true;
}

/* If the goal is in a dead end, marks the portals that lead into it, and returns the polygon that
 * the dead end branches from. Otherwise returns the goal's polygon. */
static struct navpoly_id open_dead_end(struct corridor *corridor, const struct navmesh *navmesh,
                                       struct navpoly_id inner) {
    const struct navtile *tile = &navmesh->tiles[inner.tile];
    for (uint32_t outer = 0; (outer = tile->polygons[inner.index].way_out); inner.index = outer - 1)
        for (uint32_t i = tile->portals_before[outer - 1]; i < tile->portals_before[outer]; i++)
            if (navpoly_same(tile->portals[i].to, inner))
                corridor->marks[tile->first_portal + i].leads_to_goal = corridor->search;
    return inner;
}

/* Crosses a portal, and continues while there is no choice, which needs no estimates. */
static inline void advance(struct corridor *corridor, const struct navtile *tile, uint32_t parent,
                           struct navpoly_id from, const struct portal *first) {
    const struct corridor_node *before = &corridor->nodes.items[parent];
    struct path_cone cone = before->cone;
    const struct portal *last = first;
    if (parent)
        narrow(corridor, &cone, before->last, first);
    else
        cone = (struct path_cone){cone.apex, first->left, first->right, 0};
    while (last->onward && !navpoly_same(last->to, corridor->turn_off)) {
        const struct portal *next = &tile->portals[last->onward - 1];
        narrow(corridor, &cone, last, next);
        from = last->to;
        last = next;
    }
    struct corridor_mark *mark =
        &corridor->marks[tile->first_portal + (size_t)(last - tile->portals)];
    int64_t cost_mm = estimate_mm(corridor, &cone, last, corridor->goal);
    if (mark->reached != corridor->search) {
        mark->reached = corridor->search;
        mark->cost_mm = INT64_MAX;
        mark->ends_mm[0] = -1;
    } else if (!keep_better(corridor, mark, &cone, cost_mm)) {
        return;
    }
    uint32_t added = (uint32_t)corridor->nodes.count;
    if (added > LAST_NODE)
        pool_fail_no_memory(corridor->pool);
    if (cost_mm < mark->cost_mm) {
        mark->node = added;
        mark->cost_mm = cost_mm;
    }
    VEC_PUSH(corridor->pool, &corridor->nodes,
             (struct corridor_node){cone, first, last, from, parent, false, false});
    /* Among equal costs the newest node comes first, so a clear line is followed to its end. */
    frontier_push(corridor->pool, &corridor->open, cost_mm, LAST_NODE - added);
}

static void expand(struct corridor *corridor, const struct navmesh *navmesh, uint32_t parent,
                   struct navpoly_id here) {
    const struct navtile *tile = &navmesh->tiles[here.tile];
    struct navpoly_id from = corridor->nodes.items[parent].from;
    for (uint32_t i = tile->portals_before[here.index], end = tile->portals_before[here.index + 1];
         i < end; i++) {
        const struct portal *portal = &tile->portals[i];
        const struct corridor_mark *mark = &corridor->marks[tile->first_portal + i];
        bool is_back = ((portal->to.tile ^ from.tile) | (portal->to.index ^ from.index)) == 0;
        bool is_shut = portal->to_dead_end & (mark->leads_to_goal != corridor->search);
        if (!(is_back | is_shut))
            advance(corridor, tile, parent, here, portal);
    }
}

/* Returns whether an earlier path into the node's polygon is shorter to both ends of the node's
 * portal. */
static bool is_overtaken(struct corridor *corridor, const struct navmesh *navmesh,
                         uint32_t number) {
    const struct corridor_node *node = &corridor->nodes.items[number];
    struct corridor_mark *mark = &corridor->marks[navpoly_number(navmesh, node->last->to)];
    if (mark->entered != corridor->search) {
        mark->entered = corridor->search;
        mark->entry = number;
        return false;
    }
    const struct corridor_node *first = &corridor->nodes.items[mark->entry];
    if (first->last == node->last)
        return false;
    struct portal back = {.left = node->last->right, .right = node->last->left};
    struct path_cone cone = first->cone;
    narrow(corridor, &cone, first->last, &back);
    int64_t theirs_mm[2];
    int64_t own_mm[2];
    measure_ends(corridor, &cone, &back, theirs_mm);
    measure_ends(corridor, &node->cone, node->last, own_mm);
    return theirs_mm[0] <= own_mm[1] + TIE_MM && theirs_mm[1] <= own_mm[0] + TIE_MM;
}

/* Pops the cheapest useful open node. There always is one until the goal is reached. */
static uint32_t take_best(struct corridor *corridor, const struct navmesh *navmesh) {
    for (;;) {
        int64_t cost_mm = 0;
        ENSURE(corridor->open.count);
        uint32_t best = LAST_NODE - frontier_pop(&corridor->open, &cost_mm);
        corridor->nodes.items[best].is_expanded = true;
        enter(corridor, navmesh, corridor->nodes.items[best].last->to.tile);
        if (!corridor->nodes.items[best].is_beaten && !is_overtaken(corridor, navmesh, best))
            return best;
    }
}

static void reverse(const struct portal **portals, size_t first, size_t end) {
    for (; first + 1 < end; first++, end--) {
        const struct portal *portal = portals[first];
        portals[first] = portals[end - 1];
        portals[end - 1] = portal;
    }
}

void corridor_find(struct corridor *corridor, const struct navmesh *navmesh, struct navpoint start,
                   struct navpoint goal) {
    prepare(corridor, navmesh);
    enter(corridor, navmesh, start.polygon.tile);
    enter(corridor, navmesh, goal.polygon.tile);
    corridor->goal = point2_of(goal.at);
    corridor->turn_off = open_dead_end(corridor, navmesh, goal.polygon);
    VEC_PUSH(corridor->pool, &corridor->nodes,
             (struct corridor_node){.cone.apex = point2_of(start.at), .from = start.polygon});
    uint32_t best = 0;
    for (struct navpoly_id here = start.polygon; !navpoly_same(here, goal.polygon);) {
        expand(corridor, navmesh, best, here);
        best = take_best(corridor, navmesh);
        here = corridor->nodes.items[best].last->to;
    }
    portal_list *portals = &corridor->portals;
    for (; best; best = corridor->nodes.items[best].parent) {
        const struct corridor_node *node = &corridor->nodes.items[best];
        size_t first = portals->count;
        VEC_PUSH(corridor->pool, portals, node->first);
        for (const struct portal *portal = node->first; portal != node->last;) {
            portal = &navmesh->tiles[portal->to.tile].portals[portal->onward - 1];
            VEC_PUSH(corridor->pool, portals, portal);
        }
        reverse(portals->items, first, portals->count);
    }
    reverse(portals->items, 0, portals->count);
}
