/* Traverses the BVH, testing four children at a time. */
#include "world/mesh/bvh.h"

enum { SLENDER_MM = 500 }; /* a segment with a narrower box gains nothing from half-spaces */

/* Products wrap around in these lanes. Only a difference that is known to fit is used. */
typedef uint32_t wrapping_lanes __attribute__((vector_size(sizeof(facet_lanes))));

/* A search for the leaves that meet a volume. It may use some of the half-spaces, or none. */
struct bvh_search {
    const struct facet_tree *tree;
    struct volume volume;
    size_t waiting_count;
    int32_t waiting[FACET_LANES * FACET_TREE_DEPTH];
    int32_t firsts[2 * FACET_LANES], counts[2 * FACET_LANES]; /* the leaves just found */
};

static inline void start(struct bvh_search *search, const struct facet_tree *tree, struct box box) {
    search->tree = tree;
    search->volume.box = box;
    search->waiting[0] = 0;
    search->waiting_count = tree->nodes != NULL;
}

static inline int64_t span_of(const struct box *a, const struct box *b, int axis) {
    return fixed_max(a->high[axis], b->high[axis]) - fixed_min(a->low[axis], b->low[axis]);
}

static inline int bits_of(int64_t magnitude) {
    return 64 - __builtin_clzll((uint64_t)magnitude | 1);
}

/* Returns how many bits a direction may have for its product with a coordinate difference to fit a
 * lane. */
static inline int spare_bits_of(const struct facet_tree *tree, const struct box *box) {
    return 30 - bits_of(span_of(&tree->box, box, 0) | span_of(&tree->box, box, 2));
}

/* Returns a half-space that contains all the corners. Its normal is (x, z) cut to `spare_bits`, so
 * only approximately that direction. */
static inline struct half_space half_space_around(int spare_bits, int64_t x, int64_t z,
                                                  const struct point *corners, size_t count) {
    int excess = bits_of(fixed_abs(x) | fixed_abs(z)) - spare_bits;
    excess = excess > 0 ? excess : 0;
    struct half_space plane = {(fixed_abs(x) >> excess) * (x < 0 ? -1 : 1),
                               (fixed_abs(z) >> excess) * (z < 0 ? -1 : 1), INT64_MAX};
    for (size_t i = 0; i < count; i++)
        plane.least = fixed_min(plane.least, plane.x * corners[i].x + plane.z * corners[i].z);
    return plane;
}

/* Finds the next few leaves, and returns their number. Which children are hit is unpredictable, so
 * instead of branching, each child is written to both lists and counted in at most one. */
static inline __attribute__((always_inline)) size_t next_leaves(struct bvh_search *search,
                                                                size_t plane_count) {
    const struct box box = search->volume.box;
    size_t waiting = search->waiting_count;
    size_t found = 0;
    while (waiting && found < FACET_LANES) {
        const struct facet_node *node = &search->tree->nodes[search->waiting[--waiting]];
        facet_lanes missed = (node->low[0] > box.high[0]) | (node->high[0] < box.low[0]) |
                             (node->low[1] > box.high[1]) | (node->high[1] < box.low[1]) |
                             (node->low[2] > box.high[2]) | (node->high[2] < box.low[2]);
#pragma GCC unroll 3
        for (size_t i = 0; i < plane_count; i++) {
            const struct half_space *plane = &search->volume.planes[i];
            wrapping_lanes x = (wrapping_lanes)(plane->x > 0 ? node->high : node->low)[0];
            wrapping_lanes z = (wrapping_lanes)(plane->z > 0 ? node->high : node->low)[2];
            missed |= (facet_lanes)(x * (uint32_t)plane->x + z * (uint32_t)plane->z -
                                    (uint32_t)plane->least);
        }
        wrapping_lanes met = ~(wrapping_lanes)missed >> 31;
        wrapping_lanes nodes_met = met & (wrapping_lanes)(node->count == 0);
        wrapping_lanes leaves_met = met - nodes_met;
#pragma GCC unroll 4
        for (size_t lane = 0; lane < FACET_LANES; lane++) {
            search->waiting[waiting] = search->firsts[found] = node->first[lane];
            search->counts[found] = node->count[lane];
            waiting += nodes_met[lane];
            found += leaves_met[lane];
        }
    }
    search->waiting_count = waiting;
    return found;
}

static inline __attribute__((always_inline)) bool
visit_near(struct bvh_search *search, size_t plane_count, facet_visitor *visit, void *context) {
    for (size_t count = 0; (count = next_leaves(search, plane_count));)
        while (count) {
            int32_t first = search->firsts[--count];
            for (int32_t i = first; i < first + search->counts[count]; i++) {
                const struct facet *facet = &search->tree->facets[i];
                struct box bounds =
                    plane_count ? search->volume.box : box_around(facet->corners, 3);
                if (box_meets(&bounds, &search->volume.box) && visit(context, facet))
                    return true;
            }
        }
    return false;
}

bool facet_tree_within(const struct facet_tree *tree, struct box box, facet_visitor *visit,
                       void *context) {
    struct bvh_search search;
    start(&search, tree, box);
    return visit_near(&search, 0, visit, context);
}

struct volume volume_around(const struct facet_tree *tree, const struct facet *triangle,
                            int32_t margin_mm) {
    struct volume volume = {.box = box_around(triangle->corners, 3)};
    for (int axis = 0; axis < 3; axis++) {
        volume.box.low[axis] -= margin_mm;
        volume.box.high[axis] += margin_mm;
    }
    int spare_bits = spare_bits_of(tree, &volume.box);
    int64_t inwards = triangle->normal.y > 0 ? 1 : -1;
    for (size_t i = 0; i < 3; i++) {
        struct vector edge = vector_between(triangle->corners[i], triangle->corners[(i + 1) % 3]);
        struct half_space *plane = &volume.planes[i];
        *plane = half_space_around(spare_bits, inwards * edge.z, -inwards * edge.x,
                                   triangle->corners, 3);
        plane->least -= (fixed_abs(plane->x) + fixed_abs(plane->z)) * margin_mm;
    }
    return volume;
}

bool volume_holds(const struct volume *volume, struct point at) {
    struct box box = box_around(&at, 1);
    bool holds = box_meets(&box, &volume->box);
    for (size_t i = 0; i < 3; i++)
        holds &= volume->planes[i].x * at.x + volume->planes[i].z * at.z >= volume->planes[i].least;
    return holds;
}

bool volume_excludes(const struct volume *volume, const struct facet *facet) {
    int64_t beyond_any = 0;
#pragma GCC unroll 3
    for (size_t i = 0; i < 3; i++) {
        const struct half_space *plane = &volume->planes[i];
        int64_t all_beyond = -1;
#pragma GCC unroll 3
        for (size_t corner = 0; corner < 3; corner++)
            all_beyond &= plane->x * facet->corners[corner].x +
                          plane->z * facet->corners[corner].z - plane->least;
        beyond_any |= all_beyond;
    }
    return beyond_any < 0;
}

bool facet_tree_near(const struct facet_tree *tree, const struct volume *volume,
                     facet_visitor *visit, void *context) {
    struct bvh_search search;
    start(&search, tree, volume->box);
    search.volume = *volume;
    return visit_near(&search, 3, visit, context);
}

static inline __attribute__((always_inline)) bool
visit_crossed(struct bvh_search *search, size_t plane_count, const struct point ends[2],
              facet_visitor *visit, void *context) {
    const struct facet *facets = search->tree->facets;
    for (size_t count = 0; (count = next_leaves(search, plane_count));)
        while (count) {
            int32_t first = search->firsts[--count];
            for (int32_t i = first; i < first + search->counts[count]; i++)
                if (facet_is_crossed(&facets[i], ends) && visit(context, &facets[i]))
                    return true;
        }
    return false;
}

bool facet_tree_along(const struct facet_tree *tree, struct point a, struct point b,
                      facet_visitor *visit, void *context) {
    const struct point ends[] = {a, b};
    struct vector line = vector_between(a, b);
    struct bvh_search search;
    start(&search, tree, box_around(ends, 2));
    if (fixed_min(fixed_abs(line.x), fixed_abs(line.z)) < SLENDER_MM)
        return visit_crossed(&search, 0, ends, visit, context);
    int spare_bits = spare_bits_of(tree, &search.volume.box);
    search.volume.planes[0] = half_space_around(spare_bits, line.z, -line.x, ends, 2);
    search.volume.planes[1] = half_space_around(spare_bits, -line.z, line.x, ends, 2);
    return visit_crossed(&search, 2, ends, visit, context);
}
