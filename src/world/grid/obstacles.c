/* Snaps points to free space, and tests segments a whole run of cells at a time. */
#include "world/grid/obstacles.h"

#include <string.h>

static size_t size_of(const struct bitmap *bitmap) {
    return (size_t)(bitmap->lines + 2) * bitmap->line_words * sizeof(uint64_t);
}

struct bitmap bitmap_create(struct pool *pool, int32_t lines, int32_t places) {
    struct bitmap bitmap = {
        .line_words = (size_t)(places + 1) / 64 + 1, .lines = lines, .places = places};
    bitmap.words = pool_alloc(pool, 1, size_of(&bitmap));
    memset(bitmap_line(&bitmap, -1), 0xff, bitmap.line_words * sizeof(uint64_t));
    memset(bitmap_line(&bitmap, lines), 0xff, bitmap.line_words * sizeof(uint64_t));
    for (int32_t line = 0; line < lines; line++) {
        bitmap_set(&bitmap, line, -1);
        bitmap_set(&bitmap, line, places);
    }
    return bitmap;
}

static struct bitmap bitmap_copy(struct pool *pool, const struct bitmap *bitmap) {
    struct bitmap copy = *bitmap;
    copy.words = pool_copy(pool, bitmap->words, size_of(bitmap));
    return copy;
}

struct obstacles obstacles_create(struct pool *pool, int32_t columns, int32_t rows,
                                  int32_t cell_mm) {
    struct obstacles obstacles = {.cell_mm = cell_mm};
    obstacles.rows = bitmap_create(pool, rows, columns);
    obstacles.columns = bitmap_create(pool, columns, rows);
    return obstacles;
}

struct obstacles obstacles_copy(struct pool *pool, const struct obstacles *obstacles) {
    struct obstacles copy = {.cell_mm = obstacles->cell_mm};
    copy.rows = bitmap_copy(pool, &obstacles->rows);
    copy.columns = bitmap_copy(pool, &obstacles->columns);
    return copy;
}

void obstacles_put(struct obstacles *obstacles, struct cell cell, bool blocked) {
    if (blocked == obstacles_at(obstacles, cell.column, cell.row))
        return;
    bitmap_flip(&obstacles->rows, cell.row, cell.column);
    bitmap_flip(&obstacles->columns, cell.column, cell.row);
}

struct cell_box obstacles_box_around(const struct obstacles *obstacles, struct cell_box box,
                                     int32_t margin) {
    struct cell last = obstacles_box(obstacles).high;
    return (struct cell_box){{(int32_t)fixed_max(box.low.column - margin, 0),
                              (int32_t)fixed_max(box.low.row - margin, 0)},
                             {(int32_t)fixed_min(box.high.column + margin, last.column),
                              (int32_t)fixed_min(box.high.row + margin, last.row)}};
}

static bool is_free(const struct obstacles *obstacles, struct cell cell) {
    return cell.column >= 0 && cell.column < obstacles->rows.places && cell.row >= 0 &&
           cell.row < obstacles->rows.lines && !obstacles_at(obstacles, cell.column, cell.row);
}

bool obstacles_snap(const struct obstacles *obstacles, struct point at, struct grid_point *spot) {
    int64_t size = obstacles->cell_mm;
    struct cell own = {at.x / obstacles->cell_mm, at.z / obstacles->cell_mm};
    *spot = (struct grid_point){at, own};
    if (at.x >= 0 && at.z >= 0 && is_free(obstacles, own))
        return true;
    uint64_t too_far = OBSTACLES_TOLERANCE_MM * OBSTACLES_TOLERANCE_MM + 1;
    uint64_t least = too_far;
    /* Try later rows first, because pinches belong to them. */
    for (int32_t i = 0; i < 9; i++) {
        struct cell cell = {own.column + 1 - i % 3, own.row + 1 - i / 3};
        if (!is_free(obstacles, cell))
            continue;
        struct point near =
            point_make(fixed_clamp(at.x, cell.column * size, (cell.column + 1) * size), at.y,
                       fixed_clamp(at.z, cell.row * size, (cell.row + 1) * size));
        if (point_distance_squared(at, near) < least) {
            least = point_distance_squared(at, near);
            *spot = (struct grid_point){near, cell};
        }
    }
    return least < too_far;
}

/* Returns whether the corner at the start of this line and place is a pinch. */
static bool is_pinch(const struct bitmap *blocked, int32_t line, int32_t place) {
    bool here = bitmap_get(blocked, line, place);
    return here == bitmap_get(blocked, line - 1, place - 1) &&
           here != bitmap_get(blocked, line, place - 1) &&
           here != bitmap_get(blocked, line - 1, place);
}

static bool leaves_pinch_backwards(const struct obstacles *obstacles, struct point from,
                                   struct point to) {
    int32_t size = obstacles->cell_mm;
    if (from.x % size || from.z % size || !is_pinch(&obstacles->rows, from.z / size, from.x / size))
        return false;
    bool owned_by_left = obstacles_at(obstacles, from.x / size, from.z / size);
    return to.z < from.z || (owned_by_left ? to.x > from.x : to.x < from.x);
}

/* A point in a bitmap's axes, in millimetres. */
struct bitmap_point {
    int32_t along, across;
};

static bool parallel_is_clear(const struct bitmap *blocked, int32_t size, struct bitmap_point a,
                              struct bitmap_point b) {
    int32_t line = a.across / size;
    int32_t first = (int32_t)fixed_min(a.along, b.along) / size;
    int32_t last = ((int32_t)fixed_max(a.along, b.along) - 1) / size;
    if (!bitmap_any(blocked, line, first, last))
        return true;
    if (a.across % size)
        return false;
    /* The segment runs on the boundary of two lines, so either side may be the free one. */
    for (int32_t place = first; place <= last; place++)
        if ((bitmap_get(blocked, line, place) && bitmap_get(blocked, line - 1, place)) ||
            (place > first && is_pinch(blocked, line, place)))
            return false;
    return true;
}

/* Tests the run of cells that the segment crosses in each line. Requires a.along <= b.along. The
 * position where it leaves a line is kept exactly, as place + part / whole. */
static bool slant_is_clear(const struct bitmap *blocked, int32_t size, struct bitmap_point a,
                           struct bitmap_point b) {
    bool rises = b.across > a.across;
    int32_t step = rises ? 1 : -1;
    int32_t line = (a.across - !rises) / size;
    int32_t last_line = (b.across - rises) / size;
    int32_t first = a.along / size;
    if (line != last_line) {
        int64_t run = b.along - a.along;
        int64_t rise = fixed_abs(b.across - a.across);
        int64_t whole = rise * size;
        int64_t leaves = a.along * rise + run * fixed_abs((line + rises) * size - a.across);
        int32_t place = (int32_t)(leaves / whole);
        int64_t part = leaves % whole;
        int32_t place_step = (int32_t)run / (int32_t)rise;
        int64_t part_step = (run - place_step * rise) * size;
        for (; line != last_line; line += step) {
            if (bitmap_any(blocked, line, first, place - !part) ||
                (!part && is_pinch(blocked, line + rises, place)))
                return false;
            first = place;
            part += part_step;
            bool carries = part >= whole;
            place += place_step + carries;
            part -= carries ? whole : 0;
        }
    }
    return !bitmap_any(blocked, line, first, (b.along - 1) / size);
}

bool obstacles_clear(const struct obstacles *obstacles, struct point a, struct point b) {
    if (a.x == b.x && a.z == b.z)
        return true;
    bool by_rows = fixed_abs(b.x - a.x) >= fixed_abs(b.z - a.z);
    const struct bitmap *blocked = by_rows ? &obstacles->rows : &obstacles->columns;
    struct bitmap_point ends[2] = {
        by_rows ? (struct bitmap_point){a.x, a.z} : (struct bitmap_point){a.z, a.x},
        by_rows ? (struct bitmap_point){b.x, b.z} : (struct bitmap_point){b.z, b.x}};
    bool swap = ends[0].along > ends[1].along;
    bool clear = ends[0].across == ends[1].across
                     ? parallel_is_clear(blocked, obstacles->cell_mm, ends[0], ends[1])
                     : slant_is_clear(blocked, obstacles->cell_mm, ends[swap], ends[!swap]);
    return clear && !leaves_pinch_backwards(obstacles, a, b) &&
           !leaves_pinch_backwards(obstacles, b, a);
}
