/* The stages that make a tile's polygons, and their working memory. All run inside pool_run.
 *
 * 1. navtile_floors.c gathers the tile's floors, and navtile_obstacles.c what blocks each: walls,
 *    low ceilings and drops.
 * 2. navtile_rows.c finds, on each row, the spans of floor that are clear of all those.
 * 3. navtile_strips.c joins spans into runs along a row, and runs into trapezoids across rows.
 * 4. triangulation.c cuts those into triangles, straightens their outline, and merges them.
 * 5. navtile.c stores the polygons, each with the surfaces that it lies on.
 *
 * Stages 2 to 5 take one layer at a time: floors whose heights are far from all the others'. */
#ifndef TROUPE_WORLD_MESH_NAVTILE_BUILDER_H
#define TROUPE_WORLD_MESH_NAVTILE_BUILDER_H

#include "base/map.h"
#include "world/mesh/ledges.h"
#include "world/mesh/triangulation.h"

/* Neighbouring floors overlap by this much, so that rounding leaves no crack between them. */
enum { FLOOR_OVERLAP_MM = 4 };
/* The size of the pieces that are left of a wall round a hole. */
enum { RUBBLE_MM = 40 };

/* A list of corners in the builder. */
struct outline {
    uint32_t first, count;
};

/* The part of a floor that is in the tile. */
struct tile_floor {
    struct surface surface;
    struct outline outline;
    struct rectangle bounds;
    struct extent heights;
    int64_t area_mm2;
    bool faces_up;
    bool is_bridge; /* across a gap, and so no triangle of the level's */
    uint32_t first_obstacle, obstacle_count;
    uint32_t stored; /* its place among the tile's surfaces, plus 1 */
    uint32_t visit;
    /* Of the part that is clear in the polygon in hand: */
    struct rectangle clear_bounds;
    int64_t clear_mm2;
};

enum extra_kind {
    EXTRA_DROP,   /* with two corners */
    EXTRA_RUBBLE, /* a piece that a demolition has left of a wall */
    EXTRA_BRIDGE, /* across a gap, which hides what is in the gap */
};

/* What may be in the way but is no facet. */
struct extra_obstacle {
    struct point corners[3];
    uint32_t count, visit;
    enum extra_kind kind;
};

/* What takes a convex piece out of a floor. */
struct floor_obstacle {
    struct outline outline;
    bool is_kept_off; /* by the walker's radius; otherwise it is another floor, just above */
};

/* A stretch of a row that is clear, on one floor. */
struct row_span {
    struct extent x;
    uint32_t floor;
    uint32_t next; /* in its list, from 1 */
};

/* Spans that touch, along one row. */
struct row_run {
    struct extent x;
    int32_t row;
    uint32_t first_span, last_span; /* from 1 */
    uint32_t first_link[2];         /* to the row before, and to the row after; from 1 */
    int32_t linked_to_x[2];         /* where the latest such link ends */
    uint32_t visit;
};

/* The trapezoid between two runs on neighbouring rows. */
struct run_link {
    uint32_t runs[2];
    struct extent x[2];
    uint32_t next[2]; /* of the same two runs, from 1 */
    bool is_in_strip;
};

struct tile_builder {
    struct pool *pool;
    const struct navmesh *navmesh;
    struct rectangle bounds;
    /* Stage 1: */
    struct floor_probe probe;
    VEC(const struct facet *) facets;
    VEC(struct demolition) holes;
    VEC(struct extra_obstacle) extras;
    VEC(struct bin_entry) entries;
    bin_numbers extra_numbers;
    struct map risers; /* by facet: whether a small wall can be stepped over */
    VEC(struct point2) outlines;
    VEC(struct tile_floor) floors;
    VEC(struct floor_obstacle) obstacles;
    /* Stage 2: */
    VEC(int32_t) disc; /* half the width of a walker and its margin, by distance from its centre */
    struct extent slices[NAVMESH_TILE_ROWS + 1];
    uint32_t floor_spans[NAVMESH_TILE_ROWS + 1], row_spans[NAVMESH_TILE_ROWS + 1];
    VEC(struct row_span) spans;
    /* Stage 3: */
    VEC(struct row_span) sorted;
    VEC(struct row_run) runs;
    VEC(struct run_link) links;
    VEC(struct strip) strips;
    VEC(struct strip_end) strip_ends;
    VEC(uint32_t) pending;
    /* Stage 4: */
    struct triangulation triangulation;
    /* Stage 5: */
    uint32_t visit;
    VEC(uint32_t) under; /* the floors of the polygon in hand */
    VEC(struct navpoly) polygons;
    VEC(struct point2) corners;
    VEC(uint32_t) beyond;
    VEC(struct surface) surfaces;
    VEC(struct rectangle) features;
    bin_numbers bin_numbers;
};

void tile_gather_floors(struct tile_builder *builder);
void tile_find_obstacles(struct tile_builder *builder);
/* For those two: */
struct outline tile_keep_outline(struct tile_builder *builder, const struct polygon *polygon);
bool hole_meets_box(struct demolition hole, struct box box);
bool tile_has_hole_near(const struct tile_builder *builder, const struct point corners[3]);
/* Of the floors from `first` up to but not including `end`. */
void tile_find_spans(struct tile_builder *builder, size_t first, size_t end);
/* Fills `slices` with what a convex outline covers on each row, once grown by a square of
 * `margin_mm` each way. Returns the rows. */
struct extent tile_slice(struct tile_builder *builder, const struct point2 *corners, size_t count,
                         int32_t margin_mm);
/* Leaves the triangles in `triangulation`. Each corner's tag is the run that it is on. */
void tile_join_spans(struct tile_builder *builder);

/* How far a walker's centre is kept from an obstacle. */
static inline int32_t tile_clearance_mm(const struct tile_builder *builder) {
    return builder->navmesh->walker.radius_mm + NAVMESH_MARGIN_MM;
}

static inline int32_t tile_row_z(const struct tile_builder *builder, int32_t row) {
    return builder->bounds.z.least + row * NAVMESH_ROW_MM;
}

#endif
