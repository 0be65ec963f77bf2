/* Finds wedges by sorting the facets' edges, which brings those with the same ends together. */
#include "acoustics/mesh/waypoint.h"

#include "acoustics/mesh/unit.h"
#include "base/sort.h"

enum {
    MOST_FACES = 6,                         /* the most faces considered around one edge */
    FLAT = -(int32_t)(UNIT - (UNIT >> 11)), /* the cosine of 178° */
};

/* One edge of one facet. */
struct facet_edge {
    uint64_t length_squared;
    struct point ends[2]; /* sorted by point_order */
    struct point apex;
    bool is_reversed; /* the facet goes from the second end to the first */
};

struct wedge_finder {
    struct pool *pool;
    struct box box;
    VEC(struct facet_edge) halves;
    wedge_list found;
};

static bool add_halves(void *context, const struct facet *facet) {
    struct wedge_finder *finder = context;
    for (size_t i = 0; i < 3; i++) {
        struct point ends[2] = {facet->corners[i], facet->corners[(i + 1) % 3]};
        struct box bounds = box_around(ends, 2);
        bool is_reversed = point_order(ends[0], ends[1]) > 0;
        if (box_meets(&bounds, &finder->box))
            VEC_PUSH(finder->pool, &finder->halves,
                     (struct facet_edge){point_distance_squared(ends[0], ends[1]),
                                         {ends[is_reversed], ends[!is_reversed]},
                                         facet->corners[(i + 2) % 3],
                                         is_reversed});
    }
    return false;
}

static int compare_edges(const struct facet_edge *a, const struct facet_edge *b) {
    if (a->length_squared != b->length_squared)
        return a->length_squared > b->length_squared ? -1 : 1;
    int order = point_order(a->ends[0], b->ends[0]);
    return order ? order : point_order(a->ends[1], b->ends[1]);
}

static int compare_halves(const void *first, const void *second) {
    const struct facet_edge *a = first;
    const struct facet_edge *b = second;
    int order = compare_edges(a, b);
    order = order ? order : point_order(a->apex, b->apex);
    return order ? order : a->is_reversed - b->is_reversed;
}

static struct vector direction_of(const struct point ends[2]) {
    return unit_along(vector_between(ends[0], ends[1]));
}

static struct vector normal_of(const struct facet_edge *half) {
    return unit_along(triangle_normal(half->ends[0], half->ends[1], half->apex));
}

static struct vector inwards_of(const struct facet_edge *half) {
    return unit_along(vector_cross(normal_of(half), direction_of(half->ends)));
}

void wedge_set_second_face(struct wedge *wedge, struct vector inwards) {
    struct vector edge = direction_of(wedge->ends);
    struct vector first = unit_along(vector_cross(edge, wedge->inwards[0]));
    struct vector second = unit_along(vector_cross(edge, inwards));
    bool is_towards = vector_dot(first, inwards) > 0;
    wedge->inwards[1] = inwards;
    wedge->normals[0] = is_towards ? unit_reversed(first) : first;
    wedge->normals[1] = is_towards ? second : unit_reversed(second);
}

static bool is_seen_from_behind(const struct facet_edge *half, struct vector normal) {
    return (vector_dot(normal_of(half), normal) < 0) != half->is_reversed;
}

static void add_wedge(struct wedge_finder *finder, const struct facet_edge *a,
                      const struct facet_edge *b) {
    struct wedge wedge = {.ends = {a->ends[0], a->ends[1]},
                          .length_mm = fixed_sqrt(a->length_squared),
                          .inwards = {inwards_of(a), inwards_of(b)},
                          .is_lone = a == b};
    if (vector_dot(wedge.inwards[0], wedge.inwards[1]) / UNIT < FLAT)
        return;
    wedge_set_second_face(&wedge, wedge.inwards[1]);
    wedge.is_behind =
        is_seen_from_behind(a, wedge.normals[0]) && is_seen_from_behind(b, wedge.normals[1]);
    VEC_PUSH(finder->pool, &finder->found, wedge);
}

wedge_list wedges_find(struct pool *pool, const struct facet_tree *tree, struct box box) {
    struct wedge_finder finder = {.pool = pool, .box = box};
    facet_tree_within(tree, box, add_halves, &finder);
    struct facet_edge *halves = finder.halves.items;
    size_t count = finder.halves.count;
    sort_items(halves, count, sizeof *halves, compare_halves);
    for (size_t first = 0, end = 0; first < count; first = end) {
        bool is_lone = true; /* a double-sided facet is one face */
        for (end = first + 1; end < count && !compare_edges(&halves[first], &halves[end]); end++)
            is_lone &= point_equal(halves[first].apex, halves[end].apex);
        if (is_lone)
            add_wedge(&finder, &halves[first], &halves[first]);
        for (size_t a = first; a < end && !is_lone; a++)
            for (size_t b = a + 1; b < end && b < first + MOST_FACES; b++)
                add_wedge(&finder, &halves[a], &halves[b]);
    }
    pool_free(pool, halves);
    return finder.found;
}
