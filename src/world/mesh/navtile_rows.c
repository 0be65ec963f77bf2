/* Finds the unobstructed spans of each row: a floor's slice minus the slices of its obstacles. On a
 * row, everything is a range of whole millimetres, so rounding cannot make the result
 * inconsistent. */
#include "world/mesh/navtile_builder.h"

#include <string.h>

enum { FRACTION = 1 << 20 };

static struct extent rows_of(const struct tile_builder *builder, struct extent z) {
    int32_t start = builder->bounds.z.least;
    return extent_common(
        (struct extent){(int32_t)fixed_div_ceil(z.least - start, NAVMESH_ROW_MM),
                        (int32_t)fixed_div_floor(z.greatest - start, NAVMESH_ROW_MM)},
        (struct extent){0, builder->last_row});
}

static void slice_line(struct tile_builder *builder, struct extent within, struct point2 a,
                       struct point2 b) {
    struct point2 low = a.z < b.z ? a : b;
    struct point2 high = a.z < b.z ? b : a;
    struct extent rows = extent_common(rows_of(builder, (struct extent){low.z, high.z}), within);
    if (a.z == b.z || rows.least > rows.greatest)
        return;
    /* The offset keeps x positive, so that the division rounds down. */
    int64_t slope = (int64_t)(high.x - low.x) * FRACTION / (high.z - low.z);
    int64_t offset = (int64_t)POINT_LIMIT_MM + 1;
    int64_t x = (low.x + offset) * FRACTION + FRACTION / 2 +
                slope * (tile_row_z(builder, rows.least) - low.z);
    for (int32_t row = rows.least; row <= rows.greatest; row++, x += slope * NAVMESH_ROW_MM)
        extent_include(&builder->slices[row],
                       (int32_t)((int64_t)((uint64_t)x / FRACTION) - offset));
}

/* Slices a convex outline grown by a disc, which is bounded by the discs at its corners and by its
 * edges moved outwards. If `disc` is NULL, corners grow by a square instead. */
static struct extent slice(struct tile_builder *builder, const struct point2 *corners, size_t count,
                           int32_t margin_mm, const int32_t *disc, struct extent within) {
    struct extent z = extent_grown(rectangle_around(corners, count).z, margin_mm);
    within = extent_common(rows_of(builder, z), within);
    for (int32_t row = within.least; row <= within.greatest; row++)
        builder->slices[row] = EXTENT_EMPTY;
    for (size_t i = 0; i < count && within.least <= within.greatest; i++) {
        struct point2 a = corners[i];
        struct point2 b = corners[i + 1 < count ? i + 1 : 0];
        struct extent rows = extent_common(
            rows_of(builder, extent_grown((struct extent){a.z, a.z}, margin_mm)), within);
        for (int32_t row = rows.least; row <= rows.greatest; row++) {
            int32_t half = disc ? disc[fixed_abs(tile_row_z(builder, row) - a.z)] : margin_mm;
            extent_include(&builder->slices[row], a.x - half);
            extent_include(&builder->slices[row], a.x + half);
        }
        if (a.z == b.z || (count == 2 && i))
            continue;
        struct point2 out = point2_leftwards(a, b, margin_mm);
        struct point2 in = {-out.x, -out.z};
        slice_line(builder, within, point2_moved(a, out), point2_moved(b, out));
        if (margin_mm)
            slice_line(builder, within, point2_moved(a, in), point2_moved(b, in));
    }
    return within;
}

struct extent tile_slice(struct tile_builder *builder, const struct point2 *corners, size_t count,
                         int32_t margin_mm) {
    return slice(builder, corners, count, margin_mm, NULL, (struct extent){0, builder->last_row});
}

static uint32_t add_span(struct tile_builder *builder, struct row_span span) {
    VEC_PUSH(builder->pool, &builder->spans, span);
    return (uint32_t)builder->spans.count - 1;
}

/* Removes a range from a row of the current floor. The range's own ends stay clear. */
static void take_out(struct tile_builder *builder, int32_t row, struct extent taken) {
    for (uint32_t before = 0, next = builder->floor_spans[row]; next;) {
        struct row_span span = builder->spans.items[next];
        bool is_left = span.x.least <= taken.least;
        bool is_right = span.x.greatest >= taken.greatest;
        if (span.x.least >= taken.greatest)
            return;
        if (!is_left && !is_right) {
            *(before ? &builder->spans.items[before].next : &builder->floor_spans[row]) = span.next;
            next = span.next;
            continue;
        }
        if (span.x.greatest > taken.least) {
            struct row_span right = {{taken.greatest, span.x.greatest}, span.floor, span.next};
            struct row_span left = {{span.x.least, taken.least}, span.floor, span.next};
            if (is_left && is_right)
                left.next = add_span(builder, right);
            builder->spans.items[next] = is_left ? left : right;
        }
        before = next;
        next = span.next;
    }
}

/* Returns the range of a row in which a floor's plane is within a range of heights. */
static struct extent row_between(const struct tile_builder *builder, const struct tile_floor *floor,
                                 int32_t row, struct extent heights) {
    struct extent all = extent_grown(builder->bounds.x, 1);
    int32_t x = floor->bounds.x.least;
    int64_t y = surface_height(&floor->surface, (struct point2){x, tile_row_z(builder, row)});
    int64_t slope = floor->surface.slope_x;
    if (!slope)
        return y >= heights.least && y <= heights.greatest ? all : EXTENT_EMPTY;
    int64_t low = x + (heights.least - 1 - y) * SURFACE_SLOPE_ONE / slope;
    int64_t high = x + (heights.greatest + 1 - y) * SURFACE_SLOPE_ONE / slope;
    return (struct extent){(int32_t)fixed_clamp(fixed_min(low, high), all.least, all.greatest),
                           (int32_t)fixed_clamp(fixed_max(low, high), all.least, all.greatest)};
}

static void take_out_obstacle(struct tile_builder *builder, const struct tile_floor *floor,
                              struct floor_obstacle obstacle, struct extent floor_rows) {
    /* Grow a floor above slightly, so that no sliver of this floor shows at its seams. */
    int32_t margin_mm =
        obstacle.is_kept_off ? (int32_t)builder->disc.count - 1 : FLOOR_OVERLAP_MM / 2;
    struct extent rows =
        slice(builder, builder->outlines.items + obstacle.outline.first, obstacle.outline.count,
              margin_mm, obstacle.is_kept_off ? builder->disc.items : NULL, floor_rows);
    if (obstacle.is_solid && (floor->heights.least < obstacle.feet.least ||
                              floor->heights.greatest > obstacle.feet.greatest))
        for (int32_t row = rows.least; row <= rows.greatest; row++)
            builder->slices[row] = extent_common(builder->slices[row],
                                                 row_between(builder, floor, row, obstacle.feet));
    for (int32_t row = rows.least; row <= rows.greatest; row++)
        if (builder->slices[row].least < builder->slices[row].greatest)
            take_out(builder, row, builder->slices[row]);
}

static void find_floor_spans(struct tile_builder *builder, uint32_t number) {
    const struct tile_floor *floor = &builder->floors.items[number];
    struct extent rows = tile_slice(builder, builder->outlines.items + floor->outline.first,
                                    floor->outline.count, FLOOR_OVERLAP_MM);
    for (int32_t row = rows.least; row <= rows.greatest; row++) {
        struct extent x = extent_common(builder->slices[row], builder->bounds.x);
        builder->floor_spans[row] =
            x.least <= x.greatest ? add_span(builder, (struct row_span){x, number, 0}) : 0;
    }
    for (uint32_t i = 0; i < floor->obstacle_count && rows.least <= rows.greatest; i++) {
        take_out_obstacle(builder, floor, builder->obstacles.items[floor->first_obstacle + i],
                          rows);
        while (rows.least <= rows.greatest && !builder->floor_spans[rows.least])
            rows.least++;
        while (rows.least <= rows.greatest && !builder->floor_spans[rows.greatest])
            rows.greatest--;
    }
    for (int32_t row = rows.least; row <= rows.greatest; row++) {
        for (uint32_t next = builder->floor_spans[row], span = 0; (span = next);) {
            next = builder->spans.items[span].next;
            builder->spans.items[span].next = builder->row_spans[row];
            builder->row_spans[row] = span;
        }
    }
}

void tile_find_spans(struct tile_builder *builder, size_t first, size_t end) {
    int64_t radius_mm = tile_clearance_mm(builder);
    if ((int64_t)builder->disc.count != radius_mm + 1)
        builder->disc.count = 0;
    for (int64_t off = (int64_t)builder->disc.count; off <= radius_mm; off++)
        VEC_PUSH(builder->pool, &builder->disc,
                 (int32_t)fixed_sqrt((uint64_t)(radius_mm * radius_mm - off * off)));
    memset(builder->row_spans, 0, ((size_t)builder->last_row + 1) * sizeof *builder->row_spans);
    builder->spans.count = 0;
    add_span(builder, (struct row_span){0});
    for (size_t i = first; i < end; i++)
        find_floor_spans(builder, (uint32_t)i);
}
