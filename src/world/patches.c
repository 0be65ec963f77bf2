/* Merging a tile's footings into patches, and finding the portals between patches. */
#include "world/footing.h"

struct tile_workspace *tile_workspace_create(struct pool *pool) {
    struct tile_workspace *work = POOL_NEW(pool, struct tile_workspace);
    work->pool = pool;
    return work;
}

void tile_workspace_destroy(struct tile_workspace *work) {
    struct pool *pool = work->pool;
    pool_free(pool, work->holes.items);
    pool_free(pool, work->solids.items);
    pool_free(pool, work->footings.items);
    pool_free(pool, work->patches.items);
    pool_free(pool, work);
}

static struct footing **member(struct tile_workspace *work, const int32_t cell[2]) {
    return &work->members[cell[AXIS_Z] % TILE_CELLS][cell[AXIS_X] % TILE_CELLS];
}

/* Adds a line of cells to one side of a patch, if every one of them can be walked to. */
static bool grow(struct tile_workspace *work, struct patch *patch, size_t axis) {
    struct area *cells = &patch->cells;
    if (cells->high[axis] == work->core.high[axis])
        return false;
    const struct footing *previous = NULL;
    int32_t cell[2];
    for (cell[!axis] = cells->low[!axis]; cell[!axis] < cells->high[!axis]; cell[!axis]++) {
        cell[axis] = cells->high[axis] - 1;
        int32_t y = (*member(work, cell))->y;
        cell[axis]++;
        struct footing *next =
            footing_near(work, footing_cell(work, cell[AXIS_X], cell[AXIS_Z]), y);
        if (!next || next->lost || fixed_abs(next->y - patch->y) > INT16_MAX ||
            (previous && fixed_abs(next->y - previous->y) > work->floors->climb_mm))
            return false;
        previous = *member(work, cell) = next;
    }
    cells->high[axis]++;
    return true;
}

/* It grows both ways by turns, since a search does better with squares than with strips. */
static struct patch take_patch(struct tile_workspace *work, int32_t x, int32_t z,
                               struct footing *first) {
    struct patch patch = {{{x, z}, {x + 1, z + 1}}, .y = first->y};
    *member(work, patch.cells.low) = first;
    for (bool wider = true, deeper = true; wider || deeper;) {
        wider = wider && grow(work, &patch, AXIS_X);
        deeper = deeper && grow(work, &patch, AXIS_Z);
    }
    int16_t rises[TILE_CELLS * TILE_CELLS];
    size_t count = 0;
    bool flat = true;
    AREA_EACH (column, row, patch.cells) {
        struct footing *footing = *member(work, (int32_t[]){column, row});
        footing->lost = true;
        patch.lowest_count += footing->lowest;
        flat &= footing->y == patch.y;
        rises[count++] = (int16_t)(footing->y - patch.y);
    }
    patch.rises = flat ? NULL : pool_copy(work->pool, rises, count * sizeof *rises);
    return patch;
}

void tile_find_patches(struct tile_workspace *work, struct floors *floors, uint32_t tile) {
    work->patches.count = 0;
    if (floors->triangles_before[tile] < floors->triangles_before[tile + 1]) {
        footings_find(work, floors, tile);
        AREA_EACH (x, z, work->core) {
            const uint32_t *before = &work->footings_before[footing_cell(work, x, z)];
            for (uint32_t i = before[0]; i < before[1]; i++)
                if (!work->footings.items[i].lost)
                    VEC_PUSH(work->pool, &work->patches,
                             take_patch(work, x, z, &work->footings.items[i]));
        }
    }
    size_t count = work->patches.count;
    floors->tiles[tile].patch_count = (uint32_t)count;
    floors->tiles[tile].patches =
        count ? pool_copy(work->pool, work->patches.items, count * sizeof(struct patch)) : NULL;
}

struct joining {
    struct pool *pool;
    const struct floors *floors;
    VEC(struct portal) portals;
};

/* `portal` is all of the edge that two patches share, seen from above. Floors in neighbouring cells
 * that have both outlasted wear are joined whenever they are within a climb. */
static void join(struct joining *joining, const struct patch *from, struct portal portal) {
    const struct patch *to = floors_patch(joining->floors, portal.to);
    size_t axis = portal.axis;
    int32_t here[2];
    int32_t there[2];
    here[axis] = portal.forwards ? from->cells.high[axis] - 1 : from->cells.low[axis];
    there[axis] = here[axis] + (portal.forwards ? 1 : -1);
    for (int32_t cell = portal.low, end = portal.high; cell <= end; cell++) {
        here[!axis] = there[!axis] = cell;
        if (cell < end &&
            fixed_abs(patch_height(from, here[AXIS_X], here[AXIS_Z]) -
                      patch_height(to, there[AXIS_X], there[AXIS_Z])) <= joining->floors->climb_mm)
            continue;
        portal.high = cell;
        if (portal.low < portal.high)
            VEC_PUSH(joining->pool, &joining->portals, portal);
        portal.low = cell + 1;
    }
}

static void join_side(struct joining *joining, struct patch_id id, size_t axis, bool forwards) {
    const struct floors *floors = joining->floors;
    const struct patch *from = floors_patch(floors, id);
    int32_t edge = forwards ? from->cells.high[axis] : from->cells.low[axis];
    int32_t beyond = forwards ? edge : edge - 1;
    if (beyond < 0 || beyond >= floors->tile_counts[axis] * TILE_CELLS)
        return;
    int32_t place[2];
    place[axis] = beyond / TILE_CELLS;
    place[!axis] = from->cells.low[!axis] / TILE_CELLS;
    uint32_t tile = floors_tile_at(floors, place[AXIS_X], place[AXIS_Z]);
    for (uint32_t i = 0; i < floors->tiles[tile].patch_count; i++) {
        const struct area *cells = &floors->tiles[tile].patches[i].cells;
        if ((forwards ? cells->low[axis] : cells->high[axis]) == edge)
            join(joining, from,
                 (struct portal){{tile, i},
                                 (int32_t)fixed_max(from->cells.low[!axis], cells->low[!axis]),
                                 (int32_t)fixed_min(from->cells.high[!axis], cells->high[!axis]),
                                 (uint8_t)axis,
                                 forwards});
    }
}

void tile_find_portals(struct pool *pool, struct floors *floors, uint32_t tile) {
    struct tile *own = &floors->tiles[tile];
    own->portals = NULL;
    own->portals_before = NULL;
    if (!own->patch_count)
        return;
    struct joining joining = {.pool = pool, .floors = floors};
    uint32_t *before = pool_alloc(pool, (size_t)own->patch_count + 1, sizeof *before);
    for (uint32_t i = 0; i < own->patch_count; i++) {
        for (size_t side = 0; side < 4; side++)
            join_side(&joining, (struct patch_id){tile, i}, side % 2, side < 2);
        before[i + 1] = (uint32_t)joining.portals.count;
    }
    size_t count = joining.portals.count;
    own->portals = count ? pool_copy(pool, joining.portals.items, count * sizeof(struct portal))
                         : pool_alloc(pool, 0, sizeof(struct portal));
    own->portals_before = before;
    pool_free(pool, joining.portals.items);
}
