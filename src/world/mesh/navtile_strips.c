/* Turns the spans of rows into triangles.
 *
 * Spans that touch at about the same height form a run. Two runs that overlap on neighbouring rows
 * are joined by a trapezoid, called a link. Consecutive links whose sides continue straight form a
 * strip, which is also a trapezoid. Every corner is on a row and every link has a minimum width, so
 * strips cannot cross. */
#include "world/mesh/navtile_builder.h"

#include "base/sort.h"

#include <stdlib.h>

enum {
    LEAST_LINK_MM = 10,
    /* A link's side that would slant further than this along x may hide a corner, so it is made
     * perpendicular to the rows. */
    LONGEST_SIDE_MM = 100,
    STRAIGHT_MM = 1, /* how far a strip's side may be from its links' corners */
    FEW_SPANS = 24,
};

struct row_strip {
    uint32_t runs[2];
    struct extent x[2];
};

/* A strip's corner, on a run. */
struct strip_end {
    uint32_t run;
    int32_t x;
};

static int leftmost_first(const void *a, const void *b) {
    const struct row_span *first = a;
    const struct row_span *second = b;
    if (first->x.least != second->x.least)
        return first->x.least < second->x.least ? -1 : 1;
    return first->next < second->next ? -1 : 1;
}

/* Fills `sorted` with a row's spans, left to right. In these copies, `next` is the span's own
 * index. */
static void sort_row(struct tile_builder *builder, int32_t row) {
    builder->sorted.count = 0;
    for (uint32_t next = builder->row_spans[row]; next; next = builder->spans.items[next].next) {
        struct row_span span = builder->spans.items[next];
        span.next = next;
        VEC_PUSH(builder->pool, &builder->sorted, span);
    }
    struct row_span *spans = builder->sorted.items;
    if (builder->sorted.count > FEW_SPANS)
        sort_items(spans, builder->sorted.count, sizeof *spans, leftmost_first);
    for (size_t i = 1; i < builder->sorted.count; i++) {
        struct row_span span = spans[i];
        size_t place = i;
        for (; place && spans[place - 1].x.least > span.x.least; place--)
            spans[place] = spans[place - 1];
        spans[place] = span;
    }
}

static int32_t span_height(const struct tile_builder *builder, uint32_t span, int32_t x,
                           int32_t row) {
    return surface_height(&builder->floors.items[builder->spans.items[span].floor].surface,
                          (struct point2){x, tile_row_z(builder, row)});
}

static bool is_one_floor(const struct tile_builder *builder, int32_t y, int32_t other_y) {
    return fixed_abs((int64_t)y - other_y) <= builder->navmesh->join_mm;
}

/* Adds a span to the run that it touches, or returns false. `pending` has the runs that may reach
 * it. */
static bool extend_run(struct tile_builder *builder, struct row_span span, int32_t row) {
    for (size_t i = builder->pending.count; i--;) {
        struct row_run *run = &builder->runs.items[builder->pending.items[i]];
        if (run->x.greatest + 1 < span.x.least) {
            builder->pending.items[i] = builder->pending.items[--builder->pending.count];
        } else if (is_one_floor(builder, span_height(builder, run->last_span, span.x.least, row),
                                span_height(builder, span.next, span.x.least, row))) {
            builder->spans.items[span.next].next = run->first_span;
            run->first_span = span.next;
            run->last_span = span.x.greatest > run->x.greatest ? span.next : run->last_span;
            extent_include(&run->x, span.x.greatest);
            return true;
        }
    }
    return false;
}

static void find_runs(struct tile_builder *builder, int32_t row) {
    sort_row(builder, row);
    builder->pending.count = 0;
    for (size_t i = 0; i < builder->sorted.count; i++) {
        struct row_span span = builder->sorted.items[i];
        if (extend_run(builder, span, row))
            continue;
        builder->spans.items[span.next].next = 0;
        VEC_PUSH(builder->pool, &builder->pending, (uint32_t)builder->runs.count);
        VEC_PUSH(builder->pool, &builder->runs,
                 (struct row_run){span.x, row, span.next, span.next,
                                  .linked_to_x = {INT32_MIN, INT32_MIN}});
    }
}

/* Returns the height at (x, row) of the surface that the run has at x. `row` is the run's own or
 * the next. */
static int32_t run_height(const struct tile_builder *builder, const struct row_run *run, int32_t x,
                          int32_t row) {
    uint32_t span = run->first_span;
    while (builder->spans.items[span].next &&
           !extent_meets(extent_grown(builder->spans.items[span].x, 1), (struct extent){x, x}))
        span = builder->spans.items[span].next;
    return span_height(builder, span, x, row);
}

static void link_runs(struct tile_builder *builder, uint32_t before, uint32_t after) {
    struct row_run *a = &builder->runs.items[before];
    struct row_run *b = &builder->runs.items[after];
    struct extent common = extent_common(a->x, b->x);
    common.least =
        (int32_t)fixed_max(common.least, fixed_max(a->linked_to_x[1], b->linked_to_x[0]));
    if (common.greatest - common.least < LEAST_LINK_MM ||
        !is_one_floor(builder, run_height(builder, a, extent_middle(common), b->row),
                      run_height(builder, b, extent_middle(common), b->row)))
        return;
    int64_t longest_mm = fixed_min(LONGEST_SIDE_MM, (int64_t)builder->disc.count / 4);
    struct run_link link = {
        {before, after}, {common, common}, {a->first_link[1], b->first_link[0]}, false};
    if (!link.next[0] && !link.next[1] && fixed_abs(a->x.least - b->x.least) <= longest_mm) {
        link.x[0].least = a->x.least;
        link.x[1].least = b->x.least;
    }
    if (fixed_abs(a->x.greatest - b->x.greatest) <= longest_mm) {
        link.x[0].greatest = a->x.greatest;
        link.x[1].greatest = b->x.greatest;
    }
    a->linked_to_x[1] = link.x[0].greatest;
    b->linked_to_x[0] = link.x[1].greatest;
    a->first_link[1] = b->first_link[0] = (uint32_t)builder->links.count;
    VEC_PUSH(builder->pool, &builder->links, link);
}

/* A row's runs are ordered by their left ends, so each run's links are made left to right. */
static void link_rows(struct tile_builder *builder, uint32_t first, uint32_t middle) {
    const struct row_run *runs = builder->runs.items;
    for (uint32_t a = first, start = middle; a < middle; a++) {
        while (start < builder->runs.count && runs[start].x.greatest <= runs[a].x.least)
            start++;
        for (uint32_t b = start; b < builder->runs.count && runs[b].x.least < runs[a].x.greatest;
             b++)
            if (runs[b].x.greatest > runs[a].x.least)
                link_runs(builder, a, b);
    }
}

/* The range of slopes that a strip's side can still have, each as a distance in x over a number of
 * rows. */
struct slopes {
    int64_t least_x, least_rows, greatest_x, greatest_rows;
};

/* Returns whether a side can end at this offset from its start. If so, narrows the slopes so that
 * any longer side passes near that point. */
static bool narrow_slopes(struct slopes *slopes, int64_t x, int64_t rows) {
    if (x * slopes->least_rows < slopes->least_x * rows ||
        x * slopes->greatest_rows > slopes->greatest_x * rows)
        return false;
    int64_t slack = STRAIGHT_MM + STRAIGHT_MM * fixed_abs(x) / (rows * NAVMESH_ROW_MM);
    if ((x - slack) * slopes->least_rows > slopes->least_x * rows)
        *slopes = (struct slopes){x - slack, rows, slopes->greatest_x, slopes->greatest_rows};
    if ((x + slack) * slopes->greatest_rows < slopes->greatest_x * rows)
        *slopes = (struct slopes){slopes->least_x, slopes->least_rows, x + slack, rows};
    return true;
}

/* A side that is on the tile's border must stay exactly on it. */
static bool crosses_border(int32_t border, int32_t start, int32_t middle, int32_t end) {
    return middle == border && (start != border || end != border);
}

static void add_strip(struct tile_builder *builder, struct run_link *link) {
    struct row_strip strip = {{link->runs[0], link->runs[1]}, {link->x[0], link->x[1]}};
    struct slopes left = {-NAVMESH_TILE_MM, 1, NAVMESH_TILE_MM, 1};
    struct slopes right = left;
    struct extent border = builder->bounds.x;
    for (int64_t rows = 1;; rows++) {
        if (!narrow_slopes(&left, link->x[1].least - strip.x[0].least, rows) ||
            !narrow_slopes(&right, link->x[1].greatest - strip.x[0].greatest, rows))
            break;
        link->is_in_strip = true;
        strip.runs[1] = link->runs[1];
        strip.x[1] = link->x[1];
        uint32_t next = builder->runs.items[link->runs[1]].first_link[1];
        link = &builder->links.items[next];
        if (!next || link->x[0].least != strip.x[1].least ||
            link->x[0].greatest != strip.x[1].greatest ||
            crosses_border(border.least, strip.x[0].least, strip.x[1].least, link->x[1].least) ||
            crosses_border(border.greatest, strip.x[0].greatest, strip.x[1].greatest,
                           link->x[1].greatest))
            break;
    }
    VEC_PUSH(builder->pool, &builder->strips, strip);
    for (size_t i = 0; i < 2; i++) {
        VEC_PUSH(builder->pool, &builder->strip_ends,
                 (struct strip_end){strip.runs[i], strip.x[i].least});
        VEC_PUSH(builder->pool, &builder->strip_ends,
                 (struct strip_end){strip.runs[i], strip.x[i].greatest});
    }
}

static int compare_ends(const void *a, const void *b) {
    const struct strip_end *first = a;
    const struct strip_end *second = b;
    if (first->run != second->run)
        return first->run < second->run ? -1 : 1;
    return compare_numbers(first->x, second->x);
}

static void sort_ends(struct tile_builder *builder) {
    struct strip_end *ends = builder->strip_ends.items;
    sort_items(ends, builder->strip_ends.count, sizeof *ends, compare_ends);
    size_t kept = 0;
    for (size_t i = 0; i < builder->strip_ends.count; i++)
        if (!kept || compare_ends(&ends[kept - 1], &ends[i]))
            ends[kept++] = ends[i];
    builder->strip_ends.count = kept;
}

static uint32_t find_end(const struct tile_builder *builder, uint32_t run, int32_t x) {
    const struct strip_end *end = bsearch(&(struct strip_end){run, x}, builder->strip_ends.items,
                                          builder->strip_ends.count, sizeof *end, compare_ends);
    ENSURE(end);
    return (uint32_t)(end - builder->strip_ends.items);
}

/* Triangulates a strip. Its top and bottom get a vertex wherever a neighbouring strip has a
 * corner. */
static void cut_strip(struct tile_builder *builder, struct row_strip strip) {
    uint32_t at[2];
    uint32_t last[2];
    for (size_t i = 0; i < 2; i++) {
        at[i] = find_end(builder, strip.runs[i], strip.x[i].least);
        last[i] = find_end(builder, strip.runs[i], strip.x[i].greatest);
    }
    const struct strip_end *ends = builder->strip_ends.items;
    while (at[0] < last[0] || at[1] < last[1]) {
        size_t side =
            at[0] == last[0] || (at[1] < last[1] && ends[at[1] + 1].x < ends[at[0] + 1].x);
        triangulation_add(&builder->triangulation, (uint32_t[]){at[0], at[side] + 1, at[1]});
        at[side]++;
    }
}

void tile_join_spans(struct tile_builder *builder) {
    builder->runs.count = builder->links.count = 0;
    builder->strips.count = builder->strip_ends.count = 0;
    VEC_PUSH(builder->pool, &builder->links, (struct run_link){0});
    for (uint32_t row = 0, before = 0; row <= (uint32_t)builder->last_row; row++) {
        uint32_t first = (uint32_t)builder->runs.count;
        find_runs(builder, (int32_t)row);
        link_rows(builder, before, first);
        before = first;
    }
    for (size_t i = 1; i < builder->links.count; i++)
        if (!builder->links.items[i].is_in_strip)
            add_strip(builder, &builder->links.items[i]);
    sort_ends(builder);
    triangulation_clear(&builder->triangulation);
    for (size_t i = 0; i < builder->strip_ends.count; i++) {
        struct strip_end end = builder->strip_ends.items[i];
        struct point2 at = {end.x, tile_row_z(builder, builder->runs.items[end.run].row)};
        VEC_PUSH(builder->pool, &builder->triangulation.vertices,
                 (struct tagged_point){at, end.run, false});
    }
    for (size_t i = 0; i < builder->strips.count; i++)
        cut_strip(builder, builder->strips.items[i]);
}
