/* Brings one tile of a variant up to date: decides where it needs patches, builds those that are
 * stale, and splices them in.
 *
 * A tile is divided into square cells. A cell has at most one patch, which is the bounding
 * rectangle of the floor that edits may affect there. So a lone edit costs its own area, and one
 * among many costs the cells that it touches. */
#include "world/mesh/navmesh_overlay.h"
#include "world/mesh/navtile_builder.h"

enum {
    CELLS_A_SIDE = 8,
    CELLS = CELLS_A_SIDE * CELLS_A_SIDE,
    CELL_MM = NAVMESH_TILE_MM / CELLS_A_SIDE,
    /* How far a patch extends past the clearance around an edit. It covers a hole's rim, and the
     * error of simplified outlines. */
    OVERSHOOT_MM = RUBBLE_MM + 40,
};

/* Returns the distance within which an edit can change a patch, or cause one. */
static int32_t influence_mm(const struct navmesh *navmesh) {
    return navmesh->reach_mm + OVERSHOOT_MM;
}

static struct extent cells_along(struct extent range, int32_t origin) {
    return (struct extent){
        (int32_t)fixed_clamp(fixed_div_floor((int64_t)range.least - origin, CELL_MM), 0,
                             CELLS_A_SIDE),
        (int32_t)fixed_clamp(fixed_div_floor((int64_t)range.greatest - origin, CELL_MM), -1,
                             CELLS_A_SIDE - 1)};
}

static struct rectangle cells_of(struct rectangle tile, struct rectangle area) {
    return (struct rectangle){cells_along(area.x, tile.x.least), cells_along(area.z, tile.z.least)};
}

static void unlink_neighbours(struct navmesh *navmesh, const struct navtile *tile) {
    for (int side = 0; side < RECTANGLE_SIDES; side++) {
        struct navtile *other = &navmesh->tiles[navtile_neighbour(navmesh, tile, side)];
        if (other != navmesh->tiles && other->stage == NAVTILE_LINKED)
            other->stage = NAVTILE_BUILT;
    }
}

void variant_forget(struct navmesh_variant *variant, struct rectangle area) {
    struct navmesh *navmesh = &variant->navmesh;
    area = rectangle_grown(area, influence_mm(navmesh));
    struct rectangle tiles = navmesh_tiles_in(navmesh, area);
    AREA_EACH (column, row, tiles) {
        uint32_t number = navmesh_tile_number(navmesh, column, row);
        struct navtile *tile = &navmesh->tiles[number];
        if (!variant->states[number])
            continue;
        struct rectangle cells = cells_of(navtile_bounds(navmesh, tile), area);
        AREA_EACH (x, z, cells) {
            variant->states[number]->stale_cells |= UINT64_C(1) << (z * CELLS_A_SIDE + x);
        }
        tile->stage = NAVTILE_STALE;
        unlink_neighbours(navmesh, tile);
        variant->generation++;
    }
}

/* The patches that a tile needs. */
struct patch_plan {
    struct rectangle tile;
    int32_t margin_mm;
    uint64_t cells;                 /* a bit for each that has a patch */
    struct rectangle wanted[CELLS]; /* set only for those */
    bool is_mostly_edited;          /* by one edit, so that it is quicker to build the tile whole */
};

/* Rounds a range outwards to where a patch may end, and keeps it within a cell. */
static struct extent patch_range(struct extent range, struct extent cell) {
    range = extent_common(range, cell);
    int64_t least = fixed_div_floor(range.least - cell.least, NAVPATCH_STEP_MM);
    int64_t greatest = fixed_div_ceil(range.greatest - cell.least, NAVPATCH_STEP_MM);
    return (struct extent){cell.least + (int32_t)least * NAVPATCH_STEP_MM,
                           cell.least + (int32_t)greatest * NAVPATCH_STEP_MM};
}

/* Plans patches around a convex outline. */
static void plan_around(struct patch_plan *plan, const struct point2 corners[4]) {
    struct rectangle cells =
        cells_of(plan->tile, rectangle_grown(rectangle_around(corners, 4), plan->margin_mm));
    int64_t area_mm2 = 0;
    AREA_EACH (column, row, cells) {
        int32_t x = plan->tile.x.least + column * CELL_MM;
        int32_t z = plan->tile.z.least + row * CELL_MM;
        struct rectangle cell = {{x, x + CELL_MM}, {z, z + CELL_MM}};
        struct polygon part = {.count = 4};
        for (size_t i = 0; i < part.count; i++)
            part.corners[i] = point2_at(corners[i], 0);
        if (!polygon_clip(&part, rectangle_grown(cell, plan->margin_mm - 1)))
            continue;
        struct rectangle near = rectangle_grown(polygon_bounds(&part), plan->margin_mm);
        near = (struct rectangle){patch_range(near.x, cell.x), patch_range(near.z, cell.z)};
        area_mm2 += rectangle_area(near);
        int32_t index = row * CELLS_A_SIDE + column;
        plan->wanted[index] =
            plan->cells >> index & 1 ? rectangle_union(plan->wanted[index], near) : near;
        plan->cells |= UINT64_C(1) << index;
    }
    plan->is_mostly_edited |= area_mm2 > rectangle_area(plan->tile) / 2;
}

static bool plan_around_solid(void *plan, const struct solid *solid) {
    plan_around(plan, solid->corners);
    return false;
}

static void plan_around_hole(struct patch_plan *plan, struct demolition hole) {
    struct point low = point_make(hole.at.x - hole.radius_mm, 0, hole.at.z - hole.radius_mm);
    struct point high = point_make(hole.at.x + hole.radius_mm, 0, hole.at.z + hole.radius_mm);
    if (rectangle_meets((struct rectangle){{low.x, high.x}, {low.z, high.z}},
                        rectangle_grown(plan->tile, plan->margin_mm)))
        plan_around(plan, (struct point2[]){
                              {low.x, low.z}, {high.x, low.z}, {high.x, high.z}, {low.x, high.z}});
}

static void plan_around_door(struct patch_plan *plan, const struct doorway *door) {
    struct point2 at = point2_of(door->at);
    if (!rectangle_meets(rectangle_grown(rectangle_around(&at, 1),
                                         door->width_mm + door->thickness_mm + plan->margin_mm),
                         plan->tile))
        return;
    struct solid box = {.at = door->at,
                        .size = {door->width_mm, door->height_mm, door->thickness_mm},
                        .facing = door->facing};
    solid_prepare(&box);
    plan_around(plan, box.corners);
}

static void plan_patches(const struct navmesh *navmesh, const struct navtile *tile,
                         struct patch_plan *plan) {
    plan->tile = navtile_bounds(navmesh, tile);
    plan->margin_mm = navmesh->walker.radius_mm + NAVMESH_MARGIN_MM + OVERSHOOT_MM;
    plan->cells = 0;
    plan->is_mostly_edited = false;
    for (size_t i = 0; i < navmesh->demolitions.count; i++)
        plan_around_hole(plan, navmesh->demolitions.items[i]);
    for (size_t i = 0; i < navmesh->locked_count; i++)
        plan_around_door(plan, navmesh_locked_door(navmesh, i));
    if (navmesh->solids)
        world_solids_in(navmesh->solids, rectangle_grown(plan->tile, plan->margin_mm),
                        BLOCKS_WALKERS, plan_around_solid, plan);
}

static void renew_patches(struct navmesh_variant *variant, struct tile_state *state,
                          const struct patch_plan *plan) {
    struct navmesh_overlay *overlay = variant->overlay;
    uint64_t cells = plan->is_mostly_edited ? 0 : plan->cells;
    if (cells && !state->patches)
        state->patches = pool_alloc(&overlay->pool, CELLS, sizeof *state->patches);
    for (size_t i = 0; state->patches && i < CELLS; i++) {
        struct navpatch *patch = &state->patches[i];
        bool is_wanted = cells >> i & 1;
        if (is_wanted && rectangle_area(patch->bounds) && !(state->stale_cells >> i & 1))
            continue;
        navtile_free_polygons(&overlay->pool, &patch->tile);
        *patch = (struct navpatch){0};
        if (is_wanted) {
            patch->bounds = plan->wanted[i];
            navtile_find_polygons(overlay->builder, &variant->navmesh, patch->bounds, &patch->tile);
        }
    }
    state->stale_cells = 0;
    if (!cells) {
        pool_free(&overlay->pool, state->patches);
        state->patches = NULL;
    }
}

static bool is_open_ground(const struct navtile *tile) {
    return tile->polygon_count == 1 &&
           tile->polygons[0].area_mm2 == (uint32_t)NAVMESH_TILE_MM * NAVMESH_TILE_MM;
}

/* Returns whether a tile of the level is so far from any obstacle that it serves every radius. */
static bool suits_all(const struct navmesh *level, const struct navtile *tile) {
    if (!tile->column || !tile->row || tile->column + 1 == level->columns ||
        tile->row + 1 == level->rows)
        return false;
    struct rectangle around = rectangle_grown(
        (struct rectangle){{tile->column, tile->column}, {tile->row, tile->row}}, 1);
    AREA_EACH (column, row, around) {
        if (!is_open_ground(&level->tiles[navmesh_tile_number(level, column, row)]))
            return false;
    }
    return true;
}

static const struct navtile *plain_tile(struct navmesh_variant *variant, uint32_t number) {
    const struct navmesh *level = variant->overlay->level;
    struct navmesh_size *size = variant->size;
    if (navmesh_has_level_radius(&size->plain) || suits_all(level, &level->tiles[number]))
        return &level->tiles[number];
    struct navtile *tile = map_get(&size->plain_tiles, number);
    if (tile)
        return tile;
    tile = POOL_NEW(&variant->overlay->pool, struct navtile);
    tile->column = level->tiles[number].column;
    tile->row = level->tiles[number].row;
    navtile_find_polygons(variant->overlay->builder, &size->plain, navtile_bounds(level, tile),
                          tile);
    navtile_judge_parts(variant->overlay->builder, tile);
    map_put(&variant->overlay->pool, &size->plain_tiles, number, tile);
    return tile;
}

static void free_portals(struct pool *pool, struct tile_state *state, struct navtile *tile) {
    if (state->owns_portals) {
        pool_free(pool, tile->portals);
        pool_free(pool, tile->portals_before);
    }
    tile->portals = NULL;
    tile->portals_before = NULL;
    state->owns_portals = state->has_exits = false;
}

static void build_tile(struct navmesh_variant *variant, uint32_t number) {
    struct navmesh_overlay *overlay = variant->overlay;
    struct navmesh *navmesh = &variant->navmesh;
    struct navtile *tile = &navmesh->tiles[number];
    if (!variant->states[number])
        variant->states[number] = POOL_NEW(&overlay->pool, struct tile_state);
    struct tile_state *state = variant->states[number];
    free_portals(&overlay->pool, state, tile);
    if (state->owns_polygons)
        navtile_free_polygons(&overlay->pool, tile);
    pool_free(&overlay->pool, state->part_indexes);
    state->part_indexes = NULL;
    const struct navtile *place = &overlay->level->tiles[number];
    *tile = (struct navtile){.column = place->column, .row = place->row};
    struct patch_plan plan;
    plan_patches(navmesh, tile, &plan);
    renew_patches(variant, state, &plan);
    state->owns_polygons = plan.cells;
    if (!plan.cells) {
        *tile = *plain_tile(variant, number);
    } else {
        if (!state->patches ||
            !navtile_splice(overlay->builder, navmesh, plain_tile(variant, number), state->patches,
                            CELLS, tile))
            navtile_find_polygons(overlay->builder, navmesh, plan.tile, tile);
        navtile_judge_parts(overlay->builder, tile);
    }
    tile->stage = NAVTILE_BUILT;
}

static bool is_as_in_level(const struct navmesh *navmesh, uint32_t number) {
    return navmesh->tiles[number].polygons == navmesh->level->tiles[number].polygons;
}

/* A tile keeps its numbers while they are enough. Its range grows geometrically, so endless edits
 * use a bounded amount of them. */
static void number_tile(struct navmesh_variant *variant, struct tile_state *state,
                        struct navtile *tile) {
    struct navmesh *navmesh = &variant->navmesh;
    uint32_t count = tile->polygon_count;
    if (tile->portals_before)
        count = (uint32_t)fixed_max(count, tile->portals_before[count]);
    if (count > state->number_count) {
        state->number_count = count + state->number_count / 2;
        state->first_number = navmesh->portal_count;
        if (state->number_count > UINT32_MAX / 2 - navmesh->portal_count)
            navmesh_fail_as_too_large(&variant->overlay->pool);
        navmesh->portal_count += state->number_count;
    }
    tile->first_polygon = tile->first_portal = state->first_number;
}

static void link_tile(struct navmesh_variant *variant, uint32_t number) {
    struct navmesh *navmesh = &variant->navmesh;
    struct navtile *tile = &navmesh->tiles[number];
    struct tile_state *state = variant->states[number];
    bool is_shared = is_as_in_level(navmesh, number);
    for (int side = 0; side < RECTANGLE_SIDES && tile->polygon_count; side++) {
        uint32_t other = navtile_neighbour(navmesh, tile, side);
        if (navmesh->tiles[other].stage == NAVTILE_STALE)
            build_tile(variant, other);
        is_shared &= is_as_in_level(navmesh, other);
    }
    free_portals(&variant->overlay->pool, state, tile);
    if (is_shared) {
        tile->portals = navmesh->level->tiles[number].portals;
        tile->portals_before = navmesh->level->tiles[number].portals_before;
    } else {
        navtile_find_portals(&variant->overlay->pool, navmesh, number);
    }
    state->owns_portals = !is_shared;
    number_tile(variant, state, tile);
    tile->stage = NAVTILE_LINKED;
}

struct renewal {
    struct navmesh_variant *variant;
    uint32_t tile;
    enum navtile_stage stage;
};

static void renew(void *context) {
    const struct renewal *renewal = context;
    if (renewal->variant->navmesh.tiles[renewal->tile].stage == NAVTILE_STALE)
        build_tile(renewal->variant, renewal->tile);
    if (renewal->stage == NAVTILE_LINKED)
        link_tile(renewal->variant, renewal->tile);
}

bool navmesh_renew(const struct navmesh *navmesh, uint32_t tile, enum navtile_stage stage) {
    overlay_run(navmesh->variant->overlay, renew, &(struct renewal){navmesh->variant, tile, stage});
    return !navmesh->variant->overlay->failed;
}
