/* Finds where floors end.
 *
 * Levels are not watertight, so shared edges prove little. Instead, each floor edge is moved
 * outwards, first a little and then further, and each time clipped against the floors nearby. A
 * part that finds floor at the first probe is not a ledge. A part that finds floor at a later probe
 * is a gap to step across. The rest is a drop. */
#include "world/mesh/navtile_builder.h"

enum {
    CRACK_MM = 3, /* a floor that starts within this is the same floor */
    GAP_PROBES = 4,
    MOST_WALLS = 64,
    LEAST_STRETCH_MM = 8,
};

struct ledge_finder {
    struct floor_probe probe;
    struct point ends[2]; /* the current edge; its floor is on the left */
    VEC(struct extent) exposed;
    VEC(struct ledge) ledges;
};

/* A segment that has been moved sideways, and the relative heights at which a floor counts. */
struct side_probe {
    struct floor_probe *probe;
    struct point2 a, b;
    struct extent rises;
    int64_t taken_mm;
};

/* Also stops after many walls, since probing is then quicker than looking at them all. */
static bool stop_at_floor(void *walls_left, const struct facet *facet) {
    return facet_is_floor(facet) || !--*(int *)walls_left;
}

bool floor_is_near(const struct navmesh *navmesh, const struct polygon *polygon) {
    return facet_tree_within(navmesh->tree,
                             box_over(rectangle_grown(polygon_bounds(polygon), navmesh->gap_mm),
                                      extent_grown(polygon_heights(polygon), navmesh->climb_mm)),
                             stop_at_floor, &(int){MOST_WALLS});
}

/* Narrows a range to where a linear function is not negative, given its values at the segment's
 * ends. */
static void keep_positive(struct extent *stretch, int64_t length_mm, int64_t first, int64_t last) {
    if (first < 0 && last < 0)
        *stretch = EXTENT_EMPTY;
    else if (first < 0)
        stretch->least =
            (int32_t)fixed_max(stretch->least, fixed_scale(length_mm, -first, last - first));
    else if (last < 0)
        stretch->greatest =
            (int32_t)fixed_min(stretch->greatest, fixed_scale(length_mm, first, first - last));
}

/* Removes a range from `open`, and returns the length removed. */
static int64_t close_stretch(struct floor_probe *probe, struct extent closed) {
    int64_t taken_mm = 0;
    for (size_t i = probe->open.count; i--;) {
        struct extent open = probe->open.items[i];
        struct extent common = extent_common(open, closed);
        if (common.least >= common.greatest)
            continue;
        taken_mm += common.greatest - common.least;
        probe->open.items[i] = probe->open.items[--probe->open.count];
        if (open.least < closed.least)
            VEC_PUSH(probe->pool, &probe->open, (struct extent){open.least, closed.least});
        if (open.greatest > closed.greatest)
            VEC_PUSH(probe->pool, &probe->open, (struct extent){closed.greatest, open.greatest});
    }
    return taken_mm;
}

static bool close_by_facet(void *context, const struct facet *facet) {
    struct side_probe *offset_line = context;
    struct floor_probe *probe = offset_line->probe;
    int32_t length_mm = probe->length_mm;
    struct extent over = {0, length_mm};
    if (!facet_is_floor(facet))
        return false;
    bool up = facet->normal.y > 0;
    for (size_t corner = 0; corner < 3 && over.least < over.greatest; corner++) {
        struct point2 from = point2_of(facet->corners[(corner + up) % 3]);
        struct point2 to = point2_of(facet->corners[(corner + !up) % 3]);
        keep_positive(&over, length_mm, point2_side(from, to, offset_line->a),
                      point2_side(from, to, offset_line->b));
    }
    if (over.least >= over.greatest)
        return false;
    struct surface floor = surface_of_facet(facet);
    int64_t first = (int64_t)surface_height(&floor, offset_line->a) - probe->ends[0].y;
    int64_t last = (int64_t)surface_height(&floor, offset_line->b) - probe->ends[1].y;
    keep_positive(&over, length_mm, first - offset_line->rises.least,
                  last - offset_line->rises.least);
    keep_positive(&over, length_mm, offset_line->rises.greatest - first,
                  offset_line->rises.greatest - last);
    if (over.least < over.greatest)
        offset_line->taken_mm += close_stretch(probe, extent_grown(over, CRACK_MM));
    return !probe->open.count;
}

/* Closes the ranges that have a floor `left_mm` to their left, at most a step below and at most
 * `above_mm` above. Returns their total length. */
static int64_t probe_at(struct floor_probe *probe, int32_t left_mm, int32_t above_mm) {
    const struct point *ends = probe->ends;
    struct point2 offset = point2_leftwards(point2_of(ends[0]), point2_of(ends[1]), left_mm);
    /* On a slope, the floor beside a line is not quite at its height. */
    struct side_probe offset_line = {probe,
                                     point2_moved(point2_of(ends[0]), offset),
                                     point2_moved(point2_of(ends[1]), offset),
                                     {-probe->navmesh->climb_mm - 2 * CRACK_MM, above_mm},
                                     0};
    struct extent heights = {(int32_t)fixed_min(ends[0].y, ends[1].y) + offset_line.rises.least,
                             (int32_t)fixed_max(ends[0].y, ends[1].y) + above_mm};
    facet_tree_within(
        probe->navmesh->tree,
        box_over(rectangle_around((struct point2[]){offset_line.a, offset_line.b}, 2), heights),
        close_by_facet, &offset_line);
    return offset_line.taken_mm;
}

/* Returns the widest gap with a floor beyond it, or 0. Then discards open ranges that are a small
 * part of the segment and too short to fall through, as where two cracks meet. */
static int32_t probe_gaps(struct floor_probe *probe, int side) {
    const struct navmesh *navmesh = probe->navmesh;
    int32_t widest_mm = 0;
    for (int32_t i = 1; i <= GAP_PROBES && probe->open.count; i++) {
        int32_t gap_mm = navmesh->gap_mm * i * i / (GAP_PROBES * GAP_PROBES);
        if (probe_at(probe, side * gap_mm, navmesh->climb_mm + 2 * CRACK_MM) >
            fixed_min(LEAST_STRETCH_MM, probe->length_mm / 2))
            widest_mm = gap_mm;
    }
    for (size_t i = probe->open.count; i--;) {
        struct extent open = probe->open.items[i];
        if (open.greatest - open.least < fixed_min(navmesh->gap_mm, probe->length_mm) / 2)
            probe->open.items[i] = probe->open.items[--probe->open.count];
    }
    return widest_mm;
}

/* Makes the segment the current one. Returns false if it is vertical. */
static bool set_segment(struct floor_probe *probe, struct point a, struct point b) {
    probe->ends[0] = a;
    probe->ends[1] = b;
    probe->length_mm = (int32_t)point_ground_distance(a, b);
    probe->open.count = 0;
    if (probe->length_mm)
        VEC_PUSH(probe->pool, &probe->open, (struct extent){0, probe->length_mm});
    return probe->length_mm;
}

void floor_probe_side(struct floor_probe *probe, struct point a, struct point b, int side) {
    if (!set_segment(probe, a, b))
        return;
    probe_at(probe, side * CRACK_MM, probe->navmesh->climb_mm + 2 * CRACK_MM);
    probe_gaps(probe, side);
}

void floor_probe_stretch(const struct floor_probe *probe, struct extent stretch,
                         struct point ends[2]) {
    ends[0] = point_between(probe->ends[0], probe->ends[1], stretch.least, probe->length_mm);
    ends[1] = point_between(probe->ends[0], probe->ends[1], stretch.greatest, probe->length_mm);
}

static void add_ledge(struct ledge_finder *finder, struct extent stretch, int32_t gap_mm) {
    struct ledge ledge = {.gap_mm = gap_mm};
    floor_probe_stretch(&finder->probe, stretch, ledge.ends);
    VEC_PUSH(finder->probe.pool, &finder->ledges, ledge);
}

/* Returns whether the facet is a floor that shares the current edge and lies on its other side. */
static bool continues_edge(void *context, const struct facet *facet) {
    const struct point *ends = ((const struct ledge_finder *)context)->ends;
    int shared = 0;
    bool is_beyond = false;
    for (size_t i = 0; i < 3; i++) {
        struct point corner = facet->corners[i];
        shared += point_equal(corner, ends[0]) || point_equal(corner, ends[1]);
        is_beyond |= point2_side(point2_of(ends[0]), point2_of(ends[1]), point2_of(corner)) < 0;
    }
    return shared == 2 && is_beyond && facet_is_floor(facet);
}

static void find_on_edge(struct ledge_finder *finder) {
    struct floor_probe *probe = &finder->probe;
    const struct navmesh *navmesh = probe->navmesh;
    if (facet_tree_within(navmesh->tree, box_around(finder->ends, 1), continues_edge, finder) ||
        !set_segment(probe, finder->ends[0], finder->ends[1]))
        return;
    /* An edge that is buried under a ramp or a stair must not keep walkers off that. */
    int32_t buried_mm = navmesh->knee_mm + navmesh->climb_mm;
    probe_at(probe, -CRACK_MM, buried_mm);
    finder->exposed.count = 0;
    for (size_t i = 0; i < probe->open.count; i++)
        VEC_PUSH(probe->pool, &finder->exposed, probe->open.items[i]);
    for (size_t i = 0; i < finder->exposed.count; i++) {
        probe->open.count = 1;
        probe->open.items[0] = finder->exposed.items[i];
        int32_t gap_mm = probe_gaps(probe, -1);
        if (gap_mm)
            add_ledge(finder, finder->exposed.items[i], gap_mm);
        for (size_t j = 0; j < probe->open.count; j++)
            add_ledge(finder, probe->open.items[j], 0);
    }
}

void ledges_find(struct pool *pool, struct navmesh *navmesh) {
    struct ledge_finder finder = {.probe = {.pool = pool, .navmesh = navmesh}};
    uint32_t facet_count = navmesh->tree->facet_count;
    uint32_t *before = pool_alloc(pool, (size_t)facet_count + 1, sizeof *before);
    for (uint32_t i = 0; i < facet_count; i++) {
        const struct facet *facet = &navmesh->tree->facets[i];
        bool up = facet->normal.y > 0;
        for (size_t corner = 0; corner < 3 && facet_is_floor(facet); corner++) {
            finder.ends[up] = facet->corners[corner];
            finder.ends[!up] = facet->corners[(corner + 1) % 3];
            find_on_edge(&finder);
        }
        before[i + 1] = (uint32_t)finder.ledges.count;
    }
    navmesh->ledges = finder.ledges.items;
    navmesh->ledges_before = before;

    pool_free(pool, finder.probe.open.items);
    pool_free(pool, finder.exposed.items);
}
