/* Finds a grid's corners, and the lines between them on demand. */
#include "acoustics/grid/corners.h"

#include "acoustics/grid/solver.h"
#include "base/sort.h"
#include "world/grid.h"

/* Beyond this, new lines are not cached, and the cache is emptied before the next search. */
enum { MOST_KEPT_SIGHTLINES = 1 << 19 };
/* Each cached line is checked against each later breach, so the cache is emptied after this many.
 */
enum { MOST_BREACHES = 256 };

static const struct grid_vector diagonals[] = {{-1, -1}, {1, -1}, {-1, 1}, {1, 1}};

struct corner_scan {
    struct corners *corners;
    struct point from;
    struct grid_vector quadrant; /* zero for all directions */
    int64_t reach_mm;
};

static bool is_wall_corner(const struct obstacles *walls, struct cell cell, struct grid_vector to) {
    int32_t column = cell.column + (int32_t)to.x;
    int32_t row = cell.row + (int32_t)to.z;
    return obstacles_at(walls, column, row) && !obstacles_at(walls, column, cell.row) &&
           !obstacles_at(walls, cell.column, row);
}

static bool is_door_corner(const struct grid *grid, struct cell cell, struct grid_vector to) {
    int32_t column = cell.column + (int32_t)to.x;
    int32_t row = cell.row + (int32_t)to.z;
    return grid_door_at(grid, column, row) && !grid_door_at(grid, column, cell.row) &&
           !grid_door_at(grid, cell.column, row) && !grid_door_at(grid, cell.column, cell.row);
}

static bool has_corner(const struct grid *grid, struct cell cell) {
    for (size_t i = 0; i < COUNT_OF(diagonals); i++)
        if (is_wall_corner(&grid->to_sound, cell, diagonals[i]) ||
            is_door_corner(grid, cell, diagonals[i]))
            return true;
    return false;
}

/* Returns the cells that touch a rectangle, and those next to them. */
static struct cell_box cells_around(const struct grid *grid, struct rectangle area) {
    int32_t size = grid->cell_mm;
    return (struct cell_box){{(int32_t)fixed_max(area.x.least / size - 1, 0),
                              (int32_t)fixed_max(area.z.least / size - 1, 0)},
                             {(int32_t)fixed_min(area.x.greatest / size + 1, grid->columns - 1),
                              (int32_t)fixed_min(area.z.greatest / size + 1, grid->rows - 1)}};
}

static void mark_corners(struct corners *corners, struct cell_box box) {
    const struct grid *grid = world_grid(corners->world);
    for (struct cell cell = box.low; cell.row <= box.high.row; cell.row++)
        for (cell.column = box.low.column; cell.column <= box.high.column; cell.column++)
            if (bitmap_get(&corners->marks, cell.row, cell.column) !=
                (!obstacles_at(&grid->to_sound, cell.column, cell.row) && has_corner(grid, cell)))
                bitmap_flip(&corners->marks, cell.row, cell.column);
}

static void empty_cache(struct corners *corners) {
    map_release(corners->arena.pool, &corners->by_cell);
    arena_release(&corners->arena);
    corners->kept_count = corners->breaches.count = 0;
}

/* Returns false if some edits are too old to be known. */
static bool heed_edits(struct corners *corners) {
    const struct grid *grid = world_grid(corners->world);
    while (corners->last_edit < world_last_edit(corners->world)) {
        const struct world_edit *edit = world_edit(corners->world, ++corners->last_edit);
        if (!edit)
            return false;
        if (edit->kind != EDIT_DEMOLISHES)
            continue;
        mark_corners(corners, cells_around(grid, edit->area));
        VEC_PUSH(corners->arena.pool, &corners->breaches, edit->area);
    }
    return true;
}

void corners_refresh(struct corners *corners) {
    const struct grid *grid = world_grid(corners->world);
    bool is_new = !corners->marks.words;
    if (is_new)
        corners->marks = bitmap_create(corners->arena.pool, grid->rows, grid->columns);
    if (is_new || !heed_edits(corners)) {
        mark_corners(corners, (struct cell_box){.high = {grid->columns - 1, grid->rows - 1}});
        corners->last_edit = world_last_edit(corners->world);
        empty_cache(corners);
    }
    if (corners->kept_count >= MOST_KEPT_SIGHTLINES || corners->breaches.count > MOST_BREACHES)
        empty_cache(corners);
}

/* Forgets a corner's cached lines if a wall has gone within their reach. */
static void heed_breaches(const struct corners *corners, struct point at,
                          struct corner_lines *kept) {
    for (; kept->breaches_heeded < corners->breaches.count; kept->breaches_heeded++) {
        struct rectangle area = corners->breaches.items[kept->breaches_heeded];
        if (fixed_abs(at.x - fixed_clamp(at.x, area.x.least, area.x.greatest)) <=
                kept->reach_mm + 2 &&
            fixed_abs(at.z - fixed_clamp(at.z, area.z.least, area.z.greatest)) <=
                kept->reach_mm + 2) {
            *kept = (struct corner_lines){.breaches_heeded = corners->breaches.count};
            return;
        }
    }
}

static struct point corner_of(const struct grid *grid, struct cell cell, struct grid_vector to) {
    return point_make((cell.column + (to.x > 0)) * (int64_t)grid->cell_mm, 0,
                      (cell.row + (to.z > 0)) * (int64_t)grid->cell_mm);
}

void corners_visit(const struct corners *corners, struct rectangle area,
                   void (*visit)(void *context, struct point at), void *context) {
    const struct grid *grid = world_grid(corners->world);
    struct cell_box box = cells_around(grid, area);
    for (struct cell cell = box.low; cell.row <= box.high.row; cell.row++) {
        for (cell.column = box.low.column;
             cell.column <= box.high.column &&
             bitmap_any(&corners->marks, cell.row, cell.column, box.high.column);
             cell.column++) {
            cell.column = bitmap_next(&corners->marks, cell.row, cell.column);
            for (size_t i = 0; i < COUNT_OF(diagonals); i++)
                if (is_wall_corner(&grid->to_sound, cell, diagonals[i]))
                    visit(context, corner_of(grid, cell, diagonals[i]));
        }
    }
}

bool corners_is_in_the_way(const struct corners *corners, const struct grid_corner *corner) {
    return corner->is_wall ||
           doors_closed_at(corners->world, corner->cell.column + (int32_t)corner->diagonal.x,
                           corner->cell.row + (int32_t)corner->diagonal.z);
}

static struct grid_corner *find_corner(struct corners *corners, const struct grid_corner *like,
                                       size_t which) {
    uint64_t key = ((uint64_t)like->cell.row * GRID_SIDE_LIMIT + (uint64_t)like->cell.column) *
                       COUNT_OF(diagonals) +
                   which;
    struct grid_corner *corner = map_get(&corners->by_cell, key);
    if (!corner) {
        corner = arena_alloc(&corners->arena, 1, sizeof *corner);
        *corner = *like;
        map_put(corners->arena.pool, &corners->by_cell, key, corner);
    }
    return corner;
}

static void scan_cell(void *context, struct cell cell) {
    const struct corner_scan *scan = context;
    struct corners *corners = scan->corners;
    const struct grid *grid = world_grid(corners->world);
    for (size_t i = 0; i < COUNT_OF(diagonals); i++) {
        struct grid_vector to = diagonals[i];
        bool is_wall = is_wall_corner(&grid->to_sound, cell, to);
        if (!is_wall && !is_door_corner(grid, cell, to))
            continue;
        struct point at = corner_of(grid, cell, to);
        at = point_make(at.x - to.x * !is_wall, 0, at.z - to.z * !is_wall);
        struct grid_vector line = {at.x - scan->from.x, at.z - scan->from.z};
        if ((!line.x && !line.z) || (is_wall && line.x * to.x * line.z * to.z > 0) ||
            line.x * scan->quadrant.x < 0 || line.z * scan->quadrant.z < 0)
            continue;
        int64_t length = fine_root(flat_squared(scan->from, at));
        if (length / FINE_PER_MM > scan->reach_mm ||
            !obstacles_clear(&grid->to_sound, scan->from, at))
            continue;
        struct grid_corner like = {.at = at, .cell = cell, .diagonal = to, .is_wall = is_wall};
        VEC_PUSH(corners->arena.pool, &corners->found,
                 (struct corner_line){find_corner(corners, &like, i), length});
    }
}

static int by_length(const void *first, const void *second) {
    const struct corner_line *a = first;
    const struct corner_line *b = second;
    if (a->length != b->length)
        return a->length < b->length ? -1 : 1;
    return a->to->at.x != b->to->at.x ? a->to->at.x - b->to->at.x : a->to->at.z - b->to->at.z;
}

static struct corner_lines find_lines(struct corner_scan scan) {
    struct corners *corners = scan.corners;
    struct grid_vector quadrant = scan.quadrant;
    struct sweep *sweep = &corners->sweep;
    *sweep = (struct sweep){corners->arena.pool,
                            &world_grid(corners->world)->to_sound,
                            &corners->marks,
                            scan_cell,
                            &scan,
                            sweep->beams};
    corners->found.count = 0;
    for (int32_t side = -1; side <= 1; side += 2) {
        struct sweep_cone_ cone = {{-1, 0}, {1, 0}, side};
        if (quadrant.z == -side) /* this still finds the corners that have the same z */
            cone = (struct sweep_cone_){cone.high, cone.low, side};
        else if (quadrant.x)
            *(quadrant.x > 0 ? &cone.low : &cone.high) = (struct slope){0, 1};
        sweep_cast(sweep, scan.from, cone, scan.reach_mm + 1);
    }
    sweep->context = NULL;
    sort_items(corners->found.items, corners->found.count, sizeof(struct corner_line), by_length);
    return (struct corner_lines){corners->found.items, corners->found.count, scan.reach_mm,
                                 corners->breaches.count};
}

struct corner_lines corners_around(struct corners *corners, struct point at, int64_t reach_mm) {
    return find_lines((struct corner_scan){corners, at, {0, 0}, reach_mm});
}

/* After a wall's corner, a taut path continues somewhere between straight on and the wall's next
 * face. */
struct corner_lines corners_beyond(struct corners *corners, struct grid_corner *corner,
                                   struct grid_vector heading, int64_t reach_mm) {
    struct grid_vector wall = corner->diagonal;
    bool face_along_x = corner->is_wall && (heading.x * wall.x > 0 || heading.z * wall.z < 0);
    struct corner_lines *kept = &corner->onward[face_along_x];
    heed_breaches(corners, corner->at, kept);
    if (kept->reach_mm >= reach_mm)
        return *kept;
    int64_t way = !corner->is_wall ? 0 : face_along_x ? 1 : -1;
    struct corner_scan scan = {corners, corner->at, {way * wall.x, -way * wall.z}, reach_mm};
    if (corners->kept_count >= MOST_KEPT_SIGHTLINES)
        return find_lines(scan);
    scan.reach_mm = fixed_max(reach_mm, 2 * kept->reach_mm);
    struct corner_lines lines = find_lines(scan);
    struct corner_line *copy = arena_alloc(&corners->arena, lines.count, sizeof *copy);
    for (size_t i = 0; i < lines.count; i++)
        copy[i] = lines.items[i];
    corners->kept_count += lines.count;
    *kept = lines;
    kept->items = copy;
    return *kept;
}
