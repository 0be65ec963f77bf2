/* Finds a level's storeys from a histogram of floor heights, and rasterises each one. */
#include "world/plan_view.h"

#include "base/sort.h"
#include "world/grid.h"
#include "world/mesh/collider.h"
#include "world/mesh/navmesh_query.h"

#include <string.h>

enum {
    BAND_MM = 250, /* the height of one band of the histogram */
    LEVEL_MM = 2,
    LEAST_GAP_MM = 2000, /* between storeys */
    SUNKEN_MM = 1000,    /* how far a storey reaches below its main floor */
    WAIST_MM = 1100,     /* where walls are cut */
    SCRAP_MM2 = 16000000,
    /* A smaller floor is a landing or the top of an object, not a storey. */
    LEAST_AREA_MM2 = 4000000,
};

/* The flat floor within one band of heights. */
struct band {
    int64_t area_mm2, largest_mm2;
    int32_t y_mm; /* the height of its largest piece */
};

/* The polygons of the islands that a plan shows. */
struct shown_floors {
    const struct navmesh *navmesh;
    bool *is_shown; /* by island: whether it is shown */
    VEC(struct navpoly_id) polygons;
};

static bool sees_sky(const struct world *world, const struct navmesh *navmesh, struct point at) {
    at.y += navmesh->knee_mm;
    struct point sky = point_make(at.x, fixed_max(navmesh->mesh->greatest.y, at.y) + 1, at.z);
    return rays_clear(world, at, sky, RAY_WALLS);
}

/* A roof is mostly above other floor, and mostly under open sky. */
static bool is_roof(const struct world *world, const struct navmesh *navmesh,
                    const struct island *island) {
    uint64_t open_mm2 = 0;
    if (2 * island->lowest_area_mm2 >= island->area_mm2)
        return false;
    for (uint32_t i = 0; i < island->share_count; i++) {
        const struct navpoly *polygon =
            navpoly_of(navmesh, navmesh->shares[island->first_share + i].polygon);
        open_mm2 += sees_sky(world, navmesh, polygon->centre) ? polygon->area_mm2 : 0;
    }
    return 2 * open_mm2 > island->area_mm2;
}

/* Also marks the islands that are shown even when nobody stands on them. */
static void judge_islands(struct pool *pool, const struct level *level, bool *is_shown) {
    const struct navmesh *navmesh = level_navmesh(level);
    struct world *world = NULL;
    struct error error;
    if (world_create(level, &world, &error))
        pool_fail_with(pool, &error);
    for (uint32_t i = 0; i < navmesh->island_count; i++) {
        const struct island *island = &navmesh->islands[i];
        is_shown[i] =
            is_shown[i] || i == navmesh->main_island ||
            !(island->is_solid || island->area_mm2 < SCRAP_MM2 || is_roof(world, navmesh, island));
    }
    world_destroy(world);
}

static struct shown_floors find_shown(struct pool *pool, struct plan_subject subject) {
    const struct navmesh *navmesh = level_navmesh(subject.level);
    struct shown_floors shown = {navmesh,
                                 .is_shown = pool_alloc(pool, navmesh->island_count, sizeof(bool))};
    struct navpoint location;
    for (size_t i = 0; i < subject.occupied.count; i++)
        if (navpoint_find(navmesh, subject.occupied.items[i], &location))
            shown.is_shown[navpoly_island(navmesh, location.polygon)] = true;
    judge_islands(pool, subject.level, shown.is_shown);
    for (uint32_t i = 0; i < navmesh->polygon_count; i++)
        if (shown.is_shown[navpoly_island(navmesh, navmesh->shares[i].polygon)])
            VEC_PUSH(pool, &shown.polygons, navmesh->shares[i].polygon);
    return shown;
}

/* Adds a polygon's area to the histogram. Slopes and stairs make no storey, so only flat floor
 * counts. */
static void measure_polygon(const struct navmesh *navmesh, struct navpoly_id id, struct band *bands,
                            int64_t band_count) {
    const struct navpoly *polygon = navpoly_of(navmesh, id);
    for (size_t i = 0; i < polygon->corner_count; i++) {
        struct navpoly_sample sample = navpoly_sample(navmesh, id, i);
        struct point inner = point_between(sample.at, polygon->centre, 1, 3);
        int32_t y = sample.at.y;
        int64_t area_mm2 = sample.area_mm2;
        if (fixed_abs(y - navpoly_height(navmesh, id, point2_of(inner))) > LEVEL_MM)
            continue;
        struct band *band =
            &bands[fixed_clamp((y - navmesh->mesh->least.y) / BAND_MM, 0, band_count - 1)];
        band->area_mm2 += area_mm2;
        if (area_mm2 > band->largest_mm2) {
            band->largest_mm2 = area_mm2;
            band->y_mm = y;
        }
    }
}

static int larger_first(const void *a, const void *b) {
    const struct band *first = a;
    const struct band *second = b;
    if (first->area_mm2 != second->area_mm2)
        return first->area_mm2 > second->area_mm2 ? -1 : 1;
    return compare_numbers(first->y_mm, second->y_mm);
}

static int lower_first(const void *a, const void *b) {
    return ((const struct storey *)a)->y_mm - ((const struct storey *)b)->y_mm;
}

static struct storeys mesh_storeys(struct pool *pool, struct plan_subject subject) {
    const struct mesh *mesh = level_mesh(subject.level);
    size_t count = (size_t)(mesh->greatest.y - mesh->least.y) / BAND_MM + 1;
    struct band *bands = pool_alloc(pool, count, sizeof *bands);
    struct shown_floors shown = find_shown(pool, subject);
    for (size_t i = 0; i < shown.polygons.count; i++)
        measure_polygon(shown.navmesh, shown.polygons.items[i], bands, (int64_t)count);
    sort_items(bands, count, sizeof *bands, larger_first);
    struct storeys storeys = {pool_alloc(pool, count, sizeof *storeys.items), 1};
    storeys.items[0].y_mm = bands[0].area_mm2 ? bands[0].y_mm : mesh->least.y;
    for (size_t i = 1; i < count && bands[i].area_mm2 >= LEAST_AREA_MM2; i++) {
        bool apart = true;
        for (size_t j = 0; j < storeys.count; j++)
            apart = apart && fixed_abs(storeys.items[j].y_mm - bands[i].y_mm) >= LEAST_GAP_MM;
        if (apart)
            storeys.items[storeys.count++].y_mm = bands[i].y_mm;
    }
    pool_free(pool, bands);
    sort_items(storeys.items, storeys.count, sizeof *storeys.items, lower_first);
    return storeys;
}

struct storeys plan_storeys(struct pool *pool, struct plan_subject subject) {
    struct storeys storeys = level_mesh(subject.level)
                                 ? mesh_storeys(pool, subject)
                                 : (struct storeys){POOL_NEW(pool, struct storey), 1};
    for (size_t i = 0; i < storeys.count; i++) {
        struct storey *storey = &storeys.items[i];
        storey->low_mm = i ? storey->y_mm - SUNKEN_MM : INT32_MIN;
        storey->high_mm = i + 1 < storeys.count ? storey[1].y_mm - SUNKEN_MM : INT32_MAX;
    }
    return storeys;
}

size_t plan_storey_at(struct storeys storeys, int32_t y_mm) {
    size_t index = 0;
    while (index + 1 < storeys.count && y_mm >= storeys.items[index].high_mm)
        index++;
    return index;
}

bool plan_bounds(const struct level *level, struct plan_box *box) {
    const struct grid *grid = level_grid(level);
    const struct mesh *mesh = level_mesh(level);
    if (grid)
        *box = (struct plan_box){0, 0, grid->columns * grid->cell_mm, grid->rows * grid->cell_mm};
    if (mesh)
        *box = (struct plan_box){mesh->least.x, mesh->least.z, mesh->greatest.x - mesh->least.x,
                                 mesh->greatest.z - mesh->least.z};
    return grid || mesh;
}

struct point plan_centre(const struct plan *plan, size_t square) {
    int64_t column = (int64_t)square % plan->columns;
    int64_t row = (int64_t)square / plan->columns;
    return point_make(plan->box.x_mm + column * plan->step_mm + plan->step_mm / 2,
                      plan->floor_y_mm[square],
                      plan->box.z_mm + row * plan->step_mm + plan->step_mm / 2);
}

static int32_t square_at(int64_t offset_mm, int32_t step_mm, int32_t count) {
    return (int32_t)fixed_clamp(fixed_div_floor(offset_mm, step_mm), 0, count);
}

struct plan_squares plan_squares_in(const struct plan *plan, int64_t low_x, int64_t low_z,
                                    int64_t high_x, int64_t high_z) {
    int32_t step = plan->step_mm;
    return (struct plan_squares){{square_at(low_x - plan->box.x_mm, step, plan->columns),
                                  square_at(low_z - plan->box.z_mm, step, plan->rows)},
                                 {square_at(high_x - plan->box.x_mm + step, step, plan->columns),
                                  square_at(high_z - plan->box.z_mm + step, step, plan->rows)}};
}

static enum terrain terrain_at(const struct grid *grid, int64_t column, int64_t row) {
    bool inside = column >= 0 && column < grid->columns && row >= 0 && row < grid->rows;
    return inside ? grid->terrain[row * grid->columns + column] : TERRAIN_WALL;
}

/* Returns a door that spans its cell, between the two sides that are not open floor. */
static struct plan_door grid_door(const struct grid *grid, int32_t column, int32_t row) {
    int across_x = (terrain_at(grid, column - 1, row) == TERRAIN_FLOOR) +
                   (terrain_at(grid, column + 1, row) == TERRAIN_FLOOR);
    int across_z = (terrain_at(grid, column, row - 1) == TERRAIN_FLOOR) +
                   (terrain_at(grid, column, row + 1) == TERRAIN_FLOOR);
    int32_t half = grid->cell_mm / 2;
    int32_t x = column * grid->cell_mm + half;
    int32_t z = row * grid->cell_mm + half;
    int32_t dx = across_x > across_z ? 0 : half;
    return (struct plan_door){grid_door_at(grid, column, row),
                              {{x - dx, 0, z - half + dx}, {x + dx, 0, z + half - dx}},
                              grid->cell_mm};
}

static void plan_grid(struct pool *pool, const struct grid *grid, struct plan *plan) {
    for (size_t i = 0; i < plan_square_count(plan); i++) {
        struct point at = plan_centre(plan, i);
        enum terrain terrain = terrain_at(grid, fixed_div_floor(at.x, grid->cell_mm),
                                          fixed_div_floor(at.z, grid->cell_mm));
        if (terrain != TERRAIN_GAP)
            plan->ground[i] = terrain == TERRAIN_WALL ? PLAN_WALL : PLAN_FLOOR;
    }
    for (int32_t row = 0; grid->doors && row < grid->rows; row++)
        for (int32_t column = 0; column < grid->columns; column++)
            if (grid_door_at(grid, column, row))
                VEC_PUSH(pool, &plan->doors, grid_door(grid, column, row));
}

static bool is_on(const struct shown_floors *shown, struct point at) {
    struct navpoint location;
    return navpoint_find(shown->navmesh, at, &location) &&
           shown->is_shown[navpoly_island(shown->navmesh, location.polygon)];
}

/* Rasterises a polygon, or its fringe, which is tested square by square. Where floors overlap, the
 * one nearest to the storey's height wins. */
static void lay_polygon(const struct shown_floors *shown, struct navpoly_id id,
                        struct storey storey, bool fringe, struct plan *plan) {
    const struct navmesh *navmesh = shown->navmesh;
    int32_t reach = fringe ? navmesh->reach_mm : 0;
    struct rectangle box = rectangle_grown(
        rectangle_around(navpoly_corners(navmesh, id), navpoly_of(navmesh, id)->corner_count),
        reach);
    struct plan_squares squares =
        plan_squares_in(plan, box.x.least, box.z.least, box.x.greatest, box.z.greatest);
    for (int32_t row = squares.low[1]; row < squares.high[1]; row++) {
        for (int32_t column = squares.low[0]; column < squares.high[0]; column++) {
            size_t i = (size_t)row * (size_t)plan->columns + (size_t)column;
            struct point at = plan_centre(plan, i);
            bool is_laid = plan->ground[i] == PLAN_FLOOR;
            if (fringe ? is_laid : !navpoly_holds(navmesh, id, point2_of(at)))
                continue;
            struct point near = navpoint_nearest(navmesh, id, at).at;
            at.y = near.y;
            if (at.y < storey.low_mm || at.y >= storey.high_mm ||
                (is_laid &&
                 fixed_abs(at.y - storey.y_mm) >= fixed_abs(plan->floor_y_mm[i] - storey.y_mm)) ||
                (fringe && (point_distance(near, at) > reach || !is_on(shown, at))))
                continue;
            plan->ground[i] = PLAN_FLOOR;
            plan->floor_y_mm[i] = at.y;
        }
    }
}

static void cut_walls(struct pool *pool, const struct mesh *mesh, int32_t y_mm, struct plan *plan) {
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        struct plan_wall wall;
        size_t found = 0;
        for (size_t corner = 0; corner < 3; corner++) {
            struct point a = mesh->vertices.items[mesh->triangles[i].corners[corner]];
            struct point b = mesh->vertices.items[mesh->triangles[i].corners[(corner + 1) % 3]];
            if ((a.y <= y_mm) != (b.y <= y_mm) && found < 2)
                wall.ends[found++] =
                    point_between(a, b, fixed_abs(y_mm - a.y), fixed_abs(b.y - a.y));
        }
        if (found == 2 && mesh_is_wall(mesh, i))
            VEC_PUSH(pool, &plan->walls, wall);
    }
}

static struct point waist_at(const struct plan *plan, size_t square, int32_t y_mm) {
    struct point at = plan_centre(plan, square);
    return (struct point){at.x, y_mm, at.z};
}

static void classify_square(const struct level *level, int32_t y_mm, size_t square,
                            struct plan *plan) {
    plan->ground[square] =
        level_in_wall(level, waist_at(plan, square, y_mm)) ? PLAN_WALL : PLAN_NOTHING;
}

/* Fills the squares between two of a row. Testing for a solid takes several long rays, so if both
 * ends are alike and no triangle is between them, the squares between are taken to be alike too. */
static void fill_between(const struct level *level, int32_t y_mm, size_t first, size_t last,
                         struct plan *plan) {
    if (last - first < 2)
        return;
    if (plan->ground[first] == plan->ground[last] &&
        !facet_tree_along(level_facets(level), waist_at(plan, first, y_mm),
                          waist_at(plan, last, y_mm), facet_is_geometry, NULL)) {
        memset(plan->ground + first, plan->ground[first], last - first);
        return;
    }
    size_t middle = first + (last - first) / 2;
    classify_square(level, y_mm, middle, plan);
    fill_between(level, y_mm, first, middle, plan);
    fill_between(level, y_mm, middle, last, plan);
}

static void fill_solids(const struct level *level, int32_t y_mm, struct plan *plan) {
    enum { MOST_ALIKE = 32 };
    size_t columns = (size_t)plan->columns;
    for (size_t first = 0, last = 0; first < plan_square_count(plan); first = ++last) {
        if (plan->ground[first] == PLAN_FLOOR)
            continue;
        while ((last + 1) % columns && last - first < MOST_ALIKE &&
               plan->ground[last + 1] != PLAN_FLOOR)
            last++;
        classify_square(level, y_mm, first, plan);
        classify_square(level, y_mm, last, plan);
        fill_between(level, y_mm, first, last, plan);
    }
}

static void plan_mesh(struct pool *pool, struct plan_subject subject, struct storey storey,
                      struct plan *plan) {
    const struct level *level = subject.level;
    const struct mesh *mesh = level_mesh(level);
    struct shown_floors shown = find_shown(pool, subject);
    for (int fringe = 0; fringe < 2; fringe++)
        for (size_t i = 0; i < shown.polygons.count; i++)
            lay_polygon(&shown, shown.polygons.items[i], storey, fringe, plan);
    fill_solids(level, storey.y_mm + WAIST_MM, plan);
    cut_walls(pool, mesh, storey.y_mm + WAIST_MM, plan);
    for (uint32_t i = 0; i < mesh->door_count; i++) {
        const struct doorway *door = &mesh->doorways[i];
        struct plan_door drawn = {.number = i + 1, .thickness_mm = door->thickness_mm};
        for (int end = 0; end < 2; end++)
            drawn.ends[end] = point_offset(door->at, door->facing,
                                           (struct point){door->width_mm / (end ? 2 : -2), 0, 0});
        if (door->at.y >= storey.low_mm && door->at.y < storey.high_mm)
            VEC_PUSH(pool, &plan->doors, drawn);
    }
}

struct plan plan_make(struct pool *pool, struct plan_subject subject, struct storey storey,
                      struct plan_box box, int32_t step_mm) {
    const struct level *level = subject.level;
    struct plan plan = {.box = box,
                        .step_mm = step_mm,
                        .columns = (box.width_mm - 1) / step_mm + 1,
                        .rows = (box.depth_mm - 1) / step_mm + 1};
    plan.box.width_mm = plan.columns * step_mm;
    plan.box.depth_mm = plan.rows * step_mm;
    plan.ground = pool_alloc(pool, plan_square_count(&plan), 1);
    plan.floor_y_mm = pool_alloc(pool, plan_square_count(&plan), sizeof *plan.floor_y_mm);
    if (level_grid(level))
        plan_grid(pool, level_grid(level), &plan);
    else if (level_mesh(level))
        plan_mesh(pool, subject, storey, &plan);
    else
        for (size_t i = 0; i < plan_square_count(&plan); i++)
            plan.ground[i] = PLAN_FLOOR;
    return plan;
}
