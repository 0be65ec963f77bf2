/* The stages that build a tile's polygons, and their scratch memory. All run inside pool_run.
 *
 * 1. navtile_floors.c gathers the floors; navtile_obstacles.c, their walls, ceilings and drops;
 *    and navtile_holes.c, what demolitions have left.
 * 2. navtile_rows.c finds, on each row, the spans of floor that are clear of those obstacles.
 * 3. navtile_strips.c joins spans into runs along a row, and runs into trapezoids across rows.
 * 4. triangulation.c cuts those into triangles, simplifies their outline, and merges them.
 * 5. navtile.c stores the polygons, each with the surfaces that it lies on.
 *
 * Stages 2 to 5 work on one layer at a time. A layer is a group of floors whose heights are far
 * from those of all other floors.
 *
 * The same stages build a patch, which navtile_splice.c puts into a finished tile. */
#pragma once

#include "base/map.h"
#include "world/mesh/collider.h"
#include "world/mesh/faces.h"
#include "world/mesh/polygon.h"
#include "world/mesh/triangulation.h"
#include "world/solid.h"

/* ---- Finds where floors end (ledges), by probing for floor beside a segment. Used to build the
 * navigation mesh. Call inside pool_run. */

/* Initialise `pool` and `navmesh`; the other members start as zero. */
struct floor_probe {
    struct pool *pool;
    const struct navmesh *navmesh;

    struct point ends[2]; /* the current segment */
    int32_t length_mm;    /* its length in the ground plane */
    /* The ranges of the segment, in mm from its start, with no floor found beside them yet. */
    VEC(struct extent) open;
};

/* Returns whether any floor may be within a step of the polygon. */
bool floor_is_near(const struct navmesh *navmesh, const struct polygon *polygon);
/* Sets `open` to the ranges of the segment from which no floor can be stepped to. `side` is 1 for
 * the left, or -1 for the right. */
void floor_probe_side(struct floor_probe *probe, struct point a, struct point b, int side);
/* Converts such a range to its two end points. */
void floor_probe_stretch(const struct floor_probe *probe, struct extent stretch,
                         struct point ends[2]);

/* Neighbouring floors overlap by this much, so that rounding leaves no crack between them. */
enum { FLOOR_OVERLAP_MM = 4 };
/* What a demolition leaves is within this of its sphere. */
enum { RUBBLE_MM = 40 };

/* A range of the builder's `outlines`. */
struct tile_outline {
    uint32_t first, count;
};

/* The part of a floor that is in the tile. */
struct tile_floor {
    struct surface surface;
    struct tile_outline outline;
    struct rectangle bounds;
    struct extent heights;
    int64_t area_mm2;
    bool faces_up;
    bool is_bridge; /* added across a gap; not one of the level's triangles */
    uint32_t first_obstacle, obstacle_count;
    uint32_t stored; /* its index + 1 in the tile's surfaces, or 0 */
    uint32_t visit;
    /* The unobstructed part that is under the current polygon: */
    struct rectangle clear_bounds;
    int64_t clear_mm2;
};

enum extra_kind {
    EXTRA_DROP,   /* a ledge; it has two corners */
    EXTRA_RUBBLE, /* a piece that a demolition has left of a wall */
    EXTRA_BRIDGE, /* floor across a gap, which hides whatever is in the gap */
};

/* A possible obstacle that is not one of the level's facets. */
struct extra_obstacle {
    struct point corners[3];
    uint32_t count, visit;
    enum extra_kind kind;
};

/* A convex area that is cut out of a floor. */
struct floor_obstacle {
    struct tile_outline outline;
    bool is_kept_off; /* grown by the walker's radius; if false, it is another floor just above */
    /* A solid blocks only where the floor's height is in this range. */
    bool is_solid;
    struct extent feet;
};

/* An unobstructed range of a row, on one floor. */
struct row_span {
    struct extent x;
    uint32_t floor;
    uint32_t next; /* the next span of its list, or 0 */
};

/* A chain of spans that touch along one row. */
struct row_run {
    struct extent x;
    int32_t row;
    uint32_t first_span, last_span; /* from 1 */
    uint32_t first_link[2];         /* to the previous row and to the next; 0 for none */
    int32_t linked_to_x[2];         /* where the latest link to each of those ends */
    uint32_t visit;
};

/* The trapezoid between two runs on neighbouring rows. */
struct run_link {
    uint32_t runs[2];
    struct extent x[2];
    uint32_t next[2]; /* the next link of each of the two runs, or 0 */
    bool is_in_strip;
};

struct tile_builder {
    struct pool *pool;
    const struct navmesh *navmesh;
    struct rectangle bounds;
    int32_t last_row;
    /* Stage 1: */
    struct floor_probe probe;
    VEC(const struct facet *) facets;
    hole_list holes;
    VEC(struct rubble) rubble;
    struct map rims; /* by hole and height */
    struct rim *last_rim;
    VEC(const struct solid *) solids;
    VEC(struct extra_obstacle) extras;
    VEC(struct bin_entry) entries;
    bin_numbers extra_numbers;
    struct map risers; /* by facet: whether a small wall can be stepped over */
    VEC(struct point2) outlines;
    VEC(struct tile_floor) floors;
    VEC(struct floor_obstacle) obstacles;
    /* Stage 2: */
    /* By distance from a walker's centre: half its width there, with the margin. */
    VEC(int32_t) disc;
    struct extent slices[NAVMESH_TILE_ROWS + 1];
    uint32_t floor_spans[NAVMESH_TILE_ROWS + 1], row_spans[NAVMESH_TILE_ROWS + 1];
    VEC(struct row_span) spans;
    /* Stage 3: */
    VEC(struct row_span) sorted;
    VEC(struct row_run) runs;
    VEC(struct run_link) links;
    VEC(struct row_strip) strips;
    VEC(struct strip_end) strip_ends;
    VEC(uint32_t) pending;
    /* Stage 4: */
    struct triangulation triangulation;
    /* Stage 5: */
    uint32_t visit;
    VEC(uint32_t) under; /* the floors under the current polygon */
    VEC(struct navpoly) polygons;
    VEC(struct point2) corners;
    VEC(uint32_t) beyond;
    VEC(struct surface) surfaces;
    VEC(struct rectangle) features;
    bin_numbers bin_numbers;
    /* Splicing: */
    struct faces faces;
    VEC(struct navpoly) originals; /* the polygons that the faces come from */
    VEC(struct seam_edge) seams;
    VEC(uint32_t) surface_visits;
};

/* A patch's sides are at multiples of this from its tile's sides. */
enum { NAVPATCH_STEP_MM = 10 * NAVMESH_ROW_MM };

/* The polygons of a rectangle within a tile. One with no area is unused. */
struct navpatch {
    struct rectangle bounds;
    struct navtile tile;
};

/* Gives `tile` the polygons of `plain`, except where patches replace them. The patches must not
 * overlap. Returns false, and changes nothing, in the rare case that rounding spoils a polygon. */
bool navtile_splice(struct tile_builder *builder, const struct navmesh *navmesh,
                    const struct navtile *plain, const struct navpatch *patches, size_t count,
                    struct navtile *tile);
/* The last step of splicing. The faces must be convex. */
void tile_merge_faces(struct tile_builder *builder);
/* A part is a set of polygons that are connected within their tile. Sets each polygon's part,
 * counting from 0, and returns the number of parts. */
uint32_t navtile_number_parts(struct tile_builder *builder, const struct navtile *tile,
                              uint32_t *parts);
/* Makes each part wholly solid or wholly in air, as most of its area looks. */
void navtile_judge_parts(struct tile_builder *builder, struct navtile *tile);

/* The start and the end of making a tile's polygons, by building or by splicing. */
void tile_begin(struct tile_builder *builder, const struct navmesh *navmesh,
                struct rectangle bounds);
void tile_finish(struct tile_builder *builder, struct navtile *tile);
void tile_add_corner(struct tile_builder *builder, struct point2 at, uint32_t beyond);
/* Sets the corner count, centre and area of a polygon, whose corners are the last ones added. */
void tile_measure_polygon(const struct tile_builder *builder, struct navpoly *polygon);
/* Returns the floor's height on a polygon whose surfaces are still in the builder. */
int32_t tile_height(const struct tile_builder *builder, const struct navpoly *polygon,
                    struct point2 at);

void tile_gather_floors(struct tile_builder *builder);
void tile_find_obstacles(struct tile_builder *builder);
/* Helpers that the stages share: */
struct tile_outline tile_keep_outline(struct tile_builder *builder, const struct polygon *polygon);
void tile_add_extra(struct tile_builder *builder, const struct point *corners, size_t count,
                    enum extra_kind kind);

/* navtile_holes.c: */
void tile_gather_holes(struct tile_builder *builder, struct box near);
/* Adds what the holes leave of a wall as extra obstacles. */
void tile_add_rubble(struct tile_builder *builder, const struct facet *wall);
typedef void rim_visitor(void *context, const struct polygon *segment);
/* A hole in a solid does not make the rest of the solid hollow, so the hole's rim is a wall there.
 * Visits the segments of that wall at a height, within a rectangle. */
void tile_visit_rim(struct tile_builder *builder, size_t hole, int32_t y, struct rectangle near,
                    rim_visitor *visit, void *context);
void tile_forget_rims(struct tile_builder *builder);
bool hole_meets_box(struct demolition hole, struct box box);
bool tile_has_hole_near(const struct tile_builder *builder, const struct point corners[3]);
bool tile_is_solid_at(const struct tile_builder *builder, struct point at);

/* Finds the spans of the floors in [first, end). */
void tile_find_spans(struct tile_builder *builder, size_t first, size_t end);
/* Fills `slices` with the range that a convex outline covers on each row, after growing it by
 * `margin_mm` along both axes. Returns the range of rows. */
struct extent tile_slice(struct tile_builder *builder, const struct point2 *corners, size_t count,
                         int32_t margin_mm);
/* Turns the spans into triangles in `triangulation`. Each vertex is tagged with its run. */
void tile_join_spans(struct tile_builder *builder);

/* Returns how far a walker's centre is kept from an obstacle. */
static inline int32_t tile_clearance_mm(const struct tile_builder *builder) {
    return builder->navmesh->walker.radius_mm + NAVMESH_MARGIN_MM;
}

static inline int32_t tile_row_z(const struct tile_builder *builder, int32_t row) {
    return builder->bounds.z.least + row * NAVMESH_ROW_MM;
}
