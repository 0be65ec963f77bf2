/* Tests a round body against walls and solids. */
#include "nav/flat/scene.h"

#include "base/sort.h"
#include "nav/flat/corners.h"

#include <string.h>

static bool is_in_the_way(const struct scene *scene, const struct solid *solid) {
    return solid_is_level_with(solid, 0, scene->height_mm);
}

struct passage {
    const struct scene *scene;
    struct point2 a, b;
    int64_t limit_mm;
};

static bool solid_blocks(void *context, const struct solid *solid) {
    const struct passage *passage = context;
    return is_in_the_way(passage->scene, solid) &&
           block_is_near(solid->corners, passage->a, passage->b, passage->limit_mm);
}

static bool corner_blocks(void *context, struct wall_corner corner) {
    const struct passage *passage = context;
    return segment_is_near(passage->a, passage->b, corner.at, passage->limit_mm);
}

static struct passage passage_of(const struct scene *scene, struct point2 a, struct point2 b) {
    return (struct passage){scene, a, b, fixed_max(scene->radius_mm - SCENE_SLACK_MM, 0)};
}

bool scene_misses_solids(const struct scene *scene, struct point2 a, struct point2 b) {
    struct passage passage = passage_of(scene, a, b);
    return !scene->has_solids || !world_solids_along(scene->world, a, b, scene->radius_mm,
                                                     BLOCKS_WALKERS, solid_blocks, &passage);
}

/* Between two points that have room, a segment that crosses no wall is nearest to a corner. */
bool scene_is_clear(const struct scene *scene, struct point2 a, struct point2 b) {
    struct passage passage = passage_of(scene, a, b);
    return (!scene->walls ||
            (obstacles_clear(scene->walls, point2_at(a, 0), point2_at(b, 0)) &&
             !corners_along(scene->walls, a, b, scene->radius_mm, corner_blocks, &passage))) &&
           scene_misses_solids(scene, a, b);
}

/* Returns the squared distance to the nearest wall, or the squared radius if that is less. */
static int64_t squared_to_walls(const struct scene *scene, struct point2 at) {
    int64_t least = (int64_t)scene->radius_mm * scene->radius_mm;
    if (!scene->walls)
        return least;
    const struct bitmap *rows = &scene->walls->rows;
    const int32_t size = scene->walls->cell_mm;
    if (at.x <= 0 || at.z <= 0 || at.x >= rows->places * size || at.z >= rows->lines * size)
        return 0;
    int32_t column = at.x / size;
    int32_t first = at.z < scene->radius_mm ? -1 : (at.z - scene->radius_mm) / size;
    int32_t last = (int32_t)fixed_min((at.z + scene->radius_mm) / size, rows->lines);
    for (int64_t row = first; row <= last; row++) {
        int64_t z = at.z - fixed_clamp(at.z, row * size, (row + 1) * size);
        int64_t left = at.x - (bitmap_previous(rows, (int32_t)row, column) + INT64_C(1)) * size;
        int64_t right = (int64_t)bitmap_next(rows, (int32_t)row, column) * size - at.x;
        int64_t x = fixed_max(fixed_min(left, right), 0);
        least = fixed_min(least, x * x + z * z);
    }
    return least;
}

bool scene_has_room(const struct scene *scene, struct point2 at) {
    int64_t limit_mm = fixed_max(scene->radius_mm - SCENE_SLACK_MM, 0);
    return fixed_abs(at.x) <= POINT_LIMIT_MM && fixed_abs(at.z) <= POINT_LIMIT_MM &&
           squared_to_walls(scene, at) >= limit_mm * limit_mm && scene_misses_solids(scene, at, at);
}

static bool lower_limit(void *context, const struct solid *solid) {
    struct passage *passage = context;
    if (is_in_the_way(passage->scene, solid))
        passage->limit_mm = fixed_min(passage->limit_mm, solid_distance_mm(solid, passage->a));
    return false;
}

int32_t scene_clearance_mm(const struct scene *scene, struct point2 at) {
    struct passage passage = {scene, at, at, fixed_sqrt((uint64_t)squared_to_walls(scene, at))};
    if (scene->has_solids)
        world_solids_along(scene->world, at, at, scene->radius_mm, BLOCKS_WALKERS, lower_limit,
                           &passage);
    return (int32_t)passage.limit_mm;
}

/* ---- Gathering blocks */

struct gathering {
    const struct scene *scene;
    struct pool *pool;
    size_t most;
    struct blocks *blocks;
};

static bool gather_solid(void *context, const struct solid *solid) {
    const struct gathering *gathering = context;
    if (!is_in_the_way(gathering->scene, solid))
        return false;
    struct block block = {.solid = solid};
    memcpy(block.corners, solid->corners, sizeof block.corners);
    VEC_PUSH(gathering->pool, gathering->blocks, block);
    return gathering->blocks->count > gathering->most;
}

static int compare_solids(const void *a, const void *b) {
    return solid_order(((const struct block *)a)->solid, ((const struct block *)b)->solid);
}

/* Adds a run of blocked cells. If a recent block ends just above it and is as wide, that grows. */
static void gather_run(const struct gathering *gathering, struct extent x, struct extent z) {
    enum { RECENT = 8 };
    struct blocks *blocks = gathering->blocks;
    for (size_t i = blocks->count; i-- && i + RECENT >= blocks->count;) {
        struct point2 *corners = blocks->items[i].corners;
        if (!blocks->items[i].solid && corners[2].z == z.least && corners[0].x == x.least &&
            corners[2].x == x.greatest) {
            corners[2].z = corners[3].z = z.greatest;
            return;
        }
    }
    VEC_PUSH(gathering->pool, blocks,
             (struct block){.corners = {{x.least, z.least},
                                        {x.greatest, z.least},
                                        {x.greatest, z.greatest},
                                        {x.least, z.greatest}}});
}

/* Returns the cells that meet a range, with the border of blocked cells round the grid. */
static struct extent cells_in(struct extent range, int32_t size, int32_t count) {
    return (struct extent){range.least <= 0 ? -1 : (range.least - 1) / size,
                           range.greatest < 0 ? -1
                                              : (int32_t)fixed_min(range.greatest / size, count)};
}

int32_t scene_run_end(const struct bitmap *bits, int32_t row, int32_t first, int32_t last) {
    const uint64_t *words = bitmap_line(bits, row);
    uint32_t bit = (uint32_t)(first + 1);
    uint32_t at = bit / 64;
    uint64_t free_cells = ~words[at] & UINT64_MAX << bit % 64;
    while (!free_cells && at < (uint32_t)(last + 1) / 64)
        free_cells = ~words[++at];
    return free_cells
               ? (int32_t)fixed_min((int64_t)at * 64 + __builtin_ctzll(free_cells) - 1, last + 1)
               : last + 1;
}

static bool gather_walls(const struct gathering *gathering, struct rectangle area) {
    const struct bitmap *bits = &gathering->scene->walls->rows;
    const int32_t size = gathering->scene->walls->cell_mm;
    struct extent columns = cells_in(area.x, size, bits->places);
    struct extent rows = cells_in(area.z, size, bits->lines);
    for (int32_t row = rows.least; row <= rows.greatest; row++) {
        for (int32_t column = columns.least;
             column <= columns.greatest && bitmap_any(bits, row, column, columns.greatest);) {
            int32_t first = bitmap_next(bits, row, column);
            column = scene_run_end(bits, row, first, columns.greatest);
            gather_run(gathering, (struct extent){first * size, column * size},
                       (struct extent){row * size, (row + 1) * size});
        }
        if (gathering->blocks->count > gathering->most)
            return false;
    }
    return true;
}

bool scene_gather(const struct scene *scene, struct pool *pool, struct rectangle area, size_t most,
                  struct blocks *blocks) {
    struct gathering gathering = {scene, pool, most, blocks};
    blocks->count = 0;
    if (scene->has_solids &&
        world_solids_in(scene->world, area, BLOCKS_WALKERS, gather_solid, &gathering))
        return false;
    if (blocks->count > 1)
        sort_items(blocks->items, blocks->count, sizeof *blocks->items, compare_solids);
    return !scene->walls || gather_walls(&gathering, area);
}

struct seam {
    const struct scene *scene;
    const struct block *block;
    size_t corner;
};

/* Returns whether a solid, outline included, has both `at` and the start of the line that leads on
 * from there, straight away from `from`. */
static bool continues(const struct solid *solid, struct point2 from, struct point2 at) {
    for (size_t i = 0; i < BLOCK_CORNERS; i++) {
        struct point2 a = solid->corners[i];
        struct point2 b = solid->corners[(i + 1) % BLOCK_CORNERS];
        int64_t side = point2_side(a, b, at);
        if (side < 0 || (!side && point2_side(a, b, from) > 0))
            return false;
    }
    return true;
}

static bool hides_corner(void *context, const struct solid *solid) {
    const struct seam *seam = context;
    const struct block *block = seam->block;
    struct point2 at = block->corners[seam->corner];
    return is_in_the_way(seam->scene, solid) &&
           (continues(solid, block_corner_after(block, seam->corner), at) ||
            continues(solid, block_corner_after(block, seam->corner + BLOCK_CORNERS - 2), at));
}

bool scene_is_seam(const struct scene *scene, const struct block *block, size_t corner) {
    return world_solids_in(scene->world, rectangle_around(&block->corners[corner], 1),
                           BLOCKS_WALKERS, hides_corner, &(struct seam){scene, block, corner});
}

bool scene_is_corner(const struct scene *scene, const struct block *block, size_t corner) {
    if (block->solid)
        return true;
    const struct obstacles *walls = scene->walls;
    int32_t column = block->corners[corner].x / walls->cell_mm;
    int32_t row = block->corners[corner].z / walls->cell_mm;
    return column > 0 && row > 0 && column < walls->rows.places && row < walls->rows.lines &&
           obstacles_at(walls, column, row) + obstacles_at(walls, column - 1, row) +
                   obstacles_at(walls, column, row - 1) +
                   obstacles_at(walls, column - 1, row - 1) ==
               1;
}
