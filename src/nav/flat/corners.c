/* Finds convex corners 64 at a time, along the lines between rows or between columns. */
#include "nav/flat/corners.h"

/* Positions along a line are in cells, with this many bits after the point. */
enum { PLACE_BITS = 30 };

struct corner_scan {
    const struct bitmap *blocked;
    bool by_rows;
    int32_t size;
    corner_visitor *visit;
    void *context;
};

static bool visit_corner(const struct corner_scan *scan, int32_t line, int32_t place) {
    const struct bitmap *blocked = scan->blocked;
    bool here = bitmap_get(blocked, line, place);
    struct point2 at = {place * scan->size, line * scan->size};
    struct point2 inwards = {here || bitmap_get(blocked, line - 1, place) ? 1 : -1,
                             here || bitmap_get(blocked, line, place - 1) ? 1 : -1};
    struct wall_corner turned = {{at.z, at.x}, {inwards.z, inwards.x}};
    return scan->visit(scan->context, scan->by_rows ? (struct wall_corner){at, inwards} : turned);
}

/* A corner is convex if exactly one of its four cells is blocked. */
static inline bool scan_line(const struct corner_scan *scan, int32_t line, uint32_t first,
                             uint32_t last) {
    const uint64_t *after = bitmap_line(scan->blocked, line);
    const uint64_t *before = after - scan->blocked->line_words;
    /* Place p is bit p + 1, so bit p is the cell before the corner. */
    for (uint32_t bit = first; bit <= last; bit += 63) {
        uint32_t word = bit / 64;
        uint32_t shift = bit % 64;
        uint32_t count = last - bit < 63 ? last - bit + 1 : 63;
        uint64_t a = before[word] >> shift;
        uint64_t b = after[word] >> shift;
        if (shift + count >= 64) {
            a |= before[word + 1] << (64 - shift);
            b |= after[word + 1] << (64 - shift);
        }
        uint64_t convex = (a ^ a >> 1 ^ b ^ b >> 1) & ~((a & a >> 1) | (b & b >> 1));
        for (convex &= (UINT64_C(1) << count) - 1; convex; convex &= convex - 1)
            if (visit_corner(scan, line, (int32_t)bit + __builtin_ctzll(convex)))
                return true;
    }
    return false;
}

/* Returns the lines between cells that are within a margin of a range, except the grid's edges. */
static struct extent lines_near(int32_t a, int32_t b, int32_t margin_mm, int32_t size,
                                int32_t count) {
    int32_t least = (a < b ? a : b) - margin_mm;
    int32_t greatest = ((a < b ? b : a) + margin_mm) / size;
    return (struct extent){least > 0 ? (least + size - 1) / size : 1,
                           greatest < count ? greatest : count - 1};
}

bool corners_along(const struct obstacles *walls, struct point2 a, struct point2 b,
                   int32_t margin_mm, corner_visitor *visit, void *context) {
    const int64_t whole = INT64_C(1) << PLACE_BITS;
    const int32_t size = walls->cell_mm;
    bool by_rows = fixed_abs(b.x - a.x) >= fixed_abs(b.z - a.z);
    const struct corner_scan scan = {by_rows ? &walls->rows : &walls->columns, by_rows, size, visit,
                                     context};
    if (!by_rows) {
        a = (struct point2){a.z, a.x};
        b = (struct point2){b.z, b.x};
    }
    struct extent lines = lines_near(a.z, b.z, margin_mm, size, scan.blocked->lines);
    struct extent places = lines_near(a.x, b.x, margin_mm, size, scan.blocked->places);
    /* The segment crosses each line at `middle`, and is near to it for `half` on either side. */
    int64_t step = 0;
    int64_t middle = 0;
    int64_t half = scan.blocked->places * whole;
    if (fixed_abs(b.z - a.z) > size) {
        step = (b.x - a.x) * whole / (b.z - a.z);
        middle = (a.x * whole + ((int64_t)lines.least * size - a.z) * step) / size;
        half = (fixed_abs(step) + whole / 2) / size * (margin_mm + 1) + whole / 1024;
    }
    for (int32_t line = lines.least; line <= lines.greatest; line++, middle += step) {
        int64_t first = fixed_max(places.least, (middle - half + whole - 1) / whole);
        int64_t last = fixed_min(places.greatest, (middle + half) / whole);
        if (first <= last && scan_line(&scan, line, (uint32_t)first, (uint32_t)last))
            return true;
    }
    return false;
}
