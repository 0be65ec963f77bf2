/* A* over the portals of a navigation mesh, with the lengths of taut ways.
 *
 * Measuring between the middles of portals picks the wrong side of things when polygons are large.
 * So a node carries the last corner that its way bends at, and the cone of what can be seen from
 * there, as in Polyanya (Cui, Harabor and Grastien, 2017). Unlike Polyanya it keeps one node for
 * each portal. That is much quicker, and now and then misses the very shortest way. */
#include "nav/corridor.h"

#include <string.h>

enum { ROOT_BITS = 10, FRACTION_BITS = 14 };

/* A way as far as its last bend, and the two corners between which it can go on straight. */
struct cone {
    struct point2 apex, left, right;
    int64_t length_mm; /* to the apex */
};

/* A way through a portal. */
struct corridor_node {
    struct cone cone;
    const struct portal *portal;
    struct navpoly_id from;
    uint32_t parent; /* from 1 */
    uint32_t number; /* of the portal */
};

struct corridor_mark {
    uint32_t search;
    uint32_t node; /* the best so far; 0 once it has been expanded */
    int64_t cost_mm;
};

/* Within a few parts in a million, and several times as quick as the exact root. */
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

static void prepare(struct corridor *corridor, const struct navmesh *navmesh) {
    for (uint64_t i = 0; !corridor->roots[CORRIDOR_ROOTS]; i++)
        corridor->roots[i] = (uint32_t)fixed_sqrt(i << (62 - ROOT_BITS));
    if (corridor->mark_count < navmesh->portal_count || !++corridor->search) {
        pool_free(corridor->pool, corridor->marks);
        corridor->marks = NULL;
        corridor->mark_count = 0;
        size_t count = navmesh->portal_count + navmesh->portal_count / 8;
        corridor->marks = pool_alloc(corridor->pool, count, sizeof *corridor->marks);
        corridor->mark_count = count;
        corridor->search = 1;
    }
    corridor->open.count = corridor->nodes.count = corridor->portals.count = 0;
}

/* Narrows a cone that has come through one portal to the next, bending if that is out of sight. */
static inline struct cone narrow(const struct corridor *corridor, struct cone cone,
                                 const struct portal *entry, const struct portal *exit) {
    bool is_left = point2_side(cone.apex, cone.left, exit->right) > 0;
    bool is_right = point2_side(cone.apex, cone.right, exit->left) < 0;
    if (is_left && is_right)
        is_left = point2_dot(exit->right, entry->left, entry->left) <
                  point2_dot(exit->left, entry->right, entry->right);
    if (is_left || is_right) {
        struct point2 bend = is_left ? cone.left : cone.right;
        struct point2 post = is_left ? entry->left : entry->right;
        cone = (struct cone){bend, entry->left, entry->right,
                             cone.length_mm + distance_mm(corridor, cone.apex, bend)};
        if (point2_equal(bend, post))
            return (struct cone){bend, exit->left, exit->right, cone.length_mm};
        if (is_left ? point2_side(bend, post, exit->right) > 0
                    : point2_side(bend, post, exit->left) < 0)
            return (struct cone){post, exit->left, exit->right,
                                 cone.length_mm + distance_mm(corridor, bend, post)};
    }
    if (point2_side(cone.apex, cone.left, exit->left) <= 0)
        cone.left = exit->left;
    if (point2_side(cone.apex, cone.right, exit->right) >= 0)
        cone.right = exit->right;
    return cone;
}

/* From a cone's apex round one of its sides, through the portal, and straight to the goal. */
static inline int64_t round_side_mm(const struct corridor *corridor, struct point2 apex,
                                    struct point2 side, struct point2 post, bool passes_post,
                                    struct point2 goal) {
    int64_t length_mm = distance_mm(corridor, apex, side);
    if (passes_post && !point2_equal(side, post))
        return length_mm + distance_mm(corridor, side, post) + distance_mm(corridor, post, goal);
    return length_mm + distance_mm(corridor, side, goal);
}

/* The length of the way if nothing beyond the portal is in it. */
static inline int64_t estimate_mm(const struct corridor *corridor, const struct cone *cone,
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

static void expand(struct corridor *corridor, const struct navmesh *navmesh, uint32_t parent,
                   struct navpoly_id here, struct stance goal) {
    const struct corridor_node node = corridor->nodes.items[parent];
    const struct navtile *tile = &navmesh->tiles[here.tile];
    for (uint32_t i = tile->portals_before[here.index]; i < tile->portals_before[here.index + 1];
         i++) {
        const struct portal *portal = &tile->portals[i];
        struct corridor_mark *mark = &corridor->marks[tile->first_portal + i];
        bool is_known = mark->search == corridor->search;
        if (navpoly_same(portal->to, node.from) || (is_known && !mark->node))
            continue;
        const uint32_t *exits = &navmesh->tiles[portal->to.tile].portals_before[portal->to.index];
        if (exits[1] - exits[0] == 1 && !navpoly_same(portal->to, goal.polygon))
            continue;
        struct cone cone = node.portal
                               ? narrow(corridor, node.cone, node.portal, portal)
                               : (struct cone){node.cone.apex, portal->left, portal->right, 0};
        int64_t cost_mm = estimate_mm(corridor, &cone, portal, point2_of(goal.at));
        if (is_known && mark->cost_mm <= cost_mm)
            continue;
        uint32_t added = (uint32_t)corridor->nodes.count;
        if (added >> FRONTIER_NODE_BITS)
            pool_fail_no_memory(corridor->pool);
        *mark = (struct corridor_mark){corridor->search, added, cost_mm};
        VEC_PUSH(corridor->pool, &corridor->nodes,
                 (struct corridor_node){cone, portal, here, parent, tile->first_portal + i});
        /* Of equal costs the newest comes first, which goes straight on along a clear line. */
        frontier_push(corridor->pool, &corridor->open, cost_mm,
                      (1U << FRONTIER_NODE_BITS) - 1 - added);
    }
}

void corridor_find(struct corridor *corridor, const struct navmesh *navmesh, struct stance start,
                   struct stance goal) {
    prepare(corridor, navmesh);
    VEC_PUSH(corridor->pool, &corridor->nodes,
             (struct corridor_node){.cone.apex = point2_of(start.at), .from = start.polygon});
    uint32_t last = 0;
    for (struct navpoly_id here = start.polygon; !navpoly_same(here, goal.polygon);) {
        expand(corridor, navmesh, last, here, goal);
        struct corridor_mark *mark = NULL;
        do {
            int64_t cost_mm = 0;
            ENSURE(corridor->open.count);
            last = (1U << FRONTIER_NODE_BITS) - 1 - frontier_pop(&corridor->open, &cost_mm);
            mark = &corridor->marks[corridor->nodes.items[last].number];
        } while (mark->node != last);
        mark->node = 0;
        here = corridor->nodes.items[last].portal->to;
    }
    for (; last; last = corridor->nodes.items[last].parent)
        VEC_PUSH(corridor->pool, &corridor->portals, corridor->nodes.items[last].portal);
    const struct portal **portals = corridor->portals.items;
    for (size_t i = 0, count = corridor->portals.count; i < count / 2; i++) {
        const struct portal *portal = portals[i];
        portals[i] = portals[count - 1 - i];
        portals[count - 1 - i] = portal;
    }
}
