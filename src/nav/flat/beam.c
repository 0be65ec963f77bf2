/* The geometry of beams. */
#include "nav/flat/beam.h"

#include "nav/flat/scene.h"

/* A vector in a beam's axes. */
struct offset {
    int64_t depth, side;
};

static struct offset turned(const struct beam *beam, int64_t x, int64_t z) {
    int64_t sign = beam->axis & 1 ? -1 : 1;
    return beam->axis & 2 ? (struct offset){sign * z, x} : (struct offset){sign * x, z};
}

static struct offset offset_to(const struct beam *beam, struct point2 at) {
    return turned(beam, (int64_t)at.x - beam->root.x, (int64_t)at.z - beam->root.z);
}

static int64_t far_mm(const struct beam *beam) {
    return (int64_t)beam->near_mm + beam->thickness_mm;
}

static int64_t side_at(int64_t slope, int64_t depth) {
    return slope * depth / SLOPE_ONE;
}

void beam_keep_towards(struct beam *beam, struct unit direction, int sign) {
    struct offset towards = turned(beam, (int64_t)sign * direction.x, (int64_t)sign * direction.z);
    if (!towards.side) {
        if (towards.depth < 0)
            beam->slopes = EXTENT_EMPTY;
        return;
    }
    int32_t edge =
        (int32_t)fixed_clamp(-towards.depth * SLOPE_ONE / towards.side, -SLOPE_ONE, SLOPE_ONE);
    beam->slopes =
        extent_common(beam->slopes, towards.side > 0 ? (struct extent){edge, SLOPE_ONE}
                                                     : (struct extent){-SLOPE_ONE, edge});
}

int32_t beam_greatest_depth_mm(const struct beam *beam) {
    return (int32_t)(POINT_LIMIT_MM - turned(beam, beam->root.x, beam->root.z).depth);
}

int64_t beam_width_mm(const struct beam *beam) {
    return side_at((int64_t)beam->slopes.greatest - beam->slopes.least, far_mm(beam));
}

static struct extent range_from(int32_t origin, int64_t least, int64_t greatest, int64_t margin) {
    return (struct extent){
        (int32_t)fixed_clamp(origin + least - margin, -SCENE_LIMIT_MM, SCENE_LIMIT_MM),
        (int32_t)fixed_clamp(origin + greatest + margin, -SCENE_LIMIT_MM, SCENE_LIMIT_MM)};
}

struct rectangle beam_slab_bounds(const struct beam *beam, int32_t margin_mm) {
    const struct extent slopes = beam->slopes;
    const int64_t near = beam->near_mm;
    const int64_t far = far_mm(beam);
    bool along_z = beam->axis & 2;
    struct extent sides = range_from(
        along_z ? beam->root.x : beam->root.z, side_at(slopes.least, slopes.least < 0 ? far : near),
        side_at(slopes.greatest, slopes.greatest > 0 ? far : near), margin_mm);
    struct extent depths =
        range_from(along_z ? beam->root.z : beam->root.x, beam->axis & 1 ? -far : near,
                   beam->axis & 1 ? -near : far, margin_mm);
    return along_z ? (struct rectangle){sides, depths} : (struct rectangle){depths, sides};
}

/* Sideways distances are at most 1.5 times those straight to the beam's edge. */
static int side_of(const struct beam *beam, struct offset offset, int32_t margin_mm) {
    int64_t beside_mm = margin_mm + margin_mm / 2 + 1;
    if (offset.side < side_at(beam->slopes.least, offset.depth) - beside_mm)
        return -1;
    return offset.side > side_at(beam->slopes.greatest, offset.depth) + beside_mm;
}

bool beam_misses(const struct beam *beam, const struct block *block, int32_t margin_mm) {
    int side = side_of(beam, offset_to(beam, block->corners[0]), margin_mm);
    for (size_t i = 1; side && i < BLOCK_CORNERS; i++)
        if (side_of(beam, offset_to(beam, block->corners[i]), margin_mm) != side)
            return false;
    return side;
}

bool beam_slab_holds(const struct beam *beam, struct point2 at, int32_t margin_mm) {
    struct offset offset = offset_to(beam, at);
    return offset.depth >= beam->near_mm - margin_mm && offset.depth <= far_mm(beam) + margin_mm &&
           !side_of(beam, offset, margin_mm);
}

/* ---- Shadows */

enum { RIM_STEPS = 4, RIM_POINTS = RIM_STEPS * BLOCK_CORNERS };

/* Lists the points of a polygon inside the block's rim: the line at `radius_mm` from it. */
static void trace_rim(const struct beam *beam, const struct block *block, int64_t radius_mm,
                      struct offset rim[RIM_POINTS]) {
    /* Of 0, 30, 60 and 90 degrees, in 1024ths and rounded down. */
    static const int64_t cosines[RIM_STEPS] = {1024, 886, 512, 0};
    struct unit normal = block_normal(block, BLOCK_CORNERS - 1);
    struct offset out = turned(beam, normal.x * radius_mm / UNIT, normal.z * radius_mm / UNIT);
    struct offset next = turned(beam, -normal.z * radius_mm / UNIT, normal.x * radius_mm / UNIT);
    for (size_t i = 0; i < BLOCK_CORNERS; i++) {
        struct offset corner = offset_to(beam, block->corners[i]);
        for (size_t k = 0; k < RIM_STEPS; k++) {
            int64_t sine = cosines[RIM_STEPS - 1 - k];
            *rim++ =
                (struct offset){corner.depth + (out.depth * cosines[k] + next.depth * sine) / 1024,
                                corner.side + (out.side * cosines[k] + next.side * sine) / 1024};
        }
        struct offset opposite = {-out.depth, -out.side};
        out = next;
        next = opposite;
    }
}

static void shade(struct extent *shadow, int64_t side, int64_t depth) {
    if (fixed_abs(side) > depth)
        extent_include(shadow, side < 0 ? -SLOPE_ONE - 1 : SLOPE_ONE + 1);
    else
        extent_include(shadow, (int32_t)(side * SLOPE_ONE / depth));
}

static void shade_crossing(struct extent *shadow, struct offset a, struct offset b, int64_t depth) {
    if ((a.depth < depth) != (b.depth < depth))
        shade(shadow, a.side + (b.side - a.side) * (depth - a.depth) / (b.depth - a.depth), depth);
}

struct extent beam_shadow(const struct beam *beam, const struct block *block, int32_t radius_mm) {
    struct offset rim[RIM_POINTS];
    struct extent shadow = EXTENT_EMPTY;
    const int64_t far = far_mm(beam);
    trace_rim(beam, block, radius_mm, rim);
    for (size_t i = 0; i < RIM_POINTS; i++) {
        struct offset next = rim[(i + 1) % RIM_POINTS];
        if (rim[i].depth >= 1 && rim[i].depth <= far)
            shade(&shadow, rim[i].side, rim[i].depth);
        shade_crossing(&shadow, rim[i], next, 1);
        shade_crossing(&shadow, rim[i], next, far);
    }
    return shadow;
}

static int64_t length_of(int64_t depth, int64_t side) {
    return fixed_sqrt((uint64_t)(depth * depth) + (uint64_t)(side * side));
}

int64_t beam_least_length_mm(const struct beam *beam, struct point2 goal) {
    const int64_t near = beam->near_mm;
    struct offset offset = offset_to(beam, goal);
    /* A goal on the root's side of the slab is as far away as its mirror image. */
    int64_t beyond = fixed_abs(offset.depth - near);
    int64_t side =
        fixed_clamp(near ? offset.side * near / (near + beyond) : 0,
                    side_at(beam->slopes.least, near), side_at(beam->slopes.greatest, near));
    return length_of(near, side) +
           length_of(beyond, fixed_min(fixed_abs(offset.side - side), INT32_MAX));
}
