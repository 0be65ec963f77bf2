/* Answers questions about islands. The level's own mesh lists its islands. A variant does not,
 * because an edit may split or join islands of any size. It searches from part to part instead, and
 * remembers what is connected until the next edit. */
#include "world/mesh/navmesh_overlay.h"
#include "world/mesh/navtile_builder.h"

static void find_parts(struct navmesh_variant *variant, uint32_t number) {
    struct pool *pool = &variant->overlay->pool;
    const struct navtile *tile = &variant->navmesh.tiles[number];
    struct tile_state *state = variant->states[number];
    if (state->part_indexes)
        return;
    state->part_indexes = pool_alloc(pool, tile->polygon_count, sizeof *state->part_indexes);
    uint32_t count = navtile_number_parts(variant->overlay->builder, tile, state->part_indexes);
    state->parts.count = 0;
    while (state->parts.count < count)
        VEC_PUSH(pool, &state->parts, (struct navpart){.tile = number});
    for (uint32_t i = 0; i < tile->polygon_count; i++)
        state->parts.items[state->part_indexes[i]].area_mm2 += tile->polygons[i].area_mm2;
}

/* Returns NULL if the tile's parts are not known yet. */
static struct navpart *known_part(const struct navmesh_variant *variant, struct navpoly_id id) {
    const struct tile_state *state = variant->states[id.tile];
    return state->part_indexes ? &state->parts.items[state->part_indexes[id.index]] : NULL;
}

static struct navpart *part_of(struct navmesh_variant *variant, struct navpoly_id id) {
    find_parts(variant, id.tile);
    const struct tile_state *state = variant->states[id.tile];
    return &state->parts.items[state->part_indexes[id.index]];
}

/* Returns a tile's state, with its exits. */
static const struct tile_state *with_exits(struct navmesh_variant *variant, uint32_t number) {
    struct tile_state *state = variant->states[number];
    if (!navmesh_prepare(&variant->navmesh, number, NAVTILE_LINKED))
        pool_fail_no_memory(&variant->overlay->pool);
    if (state->has_exits)
        return state;
    state->exits.count = 0;
    for (struct navpoly_id id = {number, 0};
         id.index < variant->navmesh.tiles[number].polygon_count; id.index++) {
        PORTAL_EACH (portal, &variant->navmesh, id) {
            if (portal->to.tile != number)
                VEC_PUSH(&variant->overlay->pool, &state->exits,
                         (struct part_exit){known_part(variant, id), portal->to});
        }
    }
    state->has_exits = true;
    return state;
}

static struct navpart *set_of(const struct navmesh_variant *variant, struct navpart *part) {
    if (part->generation != variant->generation) {
        part->generation = variant->generation;
        part->parent = part;
        part->size = 1;
        part->is_whole = false;
    }
    for (; part->parent != part; part = part->parent)
        part->parent = part->parent->parent;
    return part;
}

static void join_sets(const struct navmesh_variant *variant, struct navpart *a, struct navpart *b) {
    a = set_of(variant, a);
    b = set_of(variant, b);
    struct navpart *larger = a->size >= b->size ? a : b;
    if (a != b) {
        larger->size = a->size + b->size;
        a->parent = b->parent = larger;
    }
}

static void begin_search(struct navmesh_overlay *overlay) {
    overlay->visit++;
    overlay->visited.count = overlay->open[0].count = overlay->open[1].count = 0;
}

/* Adds a part to `visited`, or returns false if it is there. */
static bool visit(struct navmesh_overlay *overlay, struct navpart *part) {
    if (part->visit == overlay->visit)
        return false;
    part->visit = overlay->visit;
    VEC_PUSH(&overlay->pool, &overlay->visited, part);
    return true;
}

struct connection {
    struct navmesh_variant *variant;
    struct navpoly_id ends[2];
};

/* Queues a part for the search from one end, which prefers tiles near the other end. */
static void reach_part(const struct connection *connection, size_t side, struct navpart *part) {
    struct navmesh_overlay *overlay = connection->variant->overlay;
    const struct navtile *here = &overlay->level->tiles[part->tile];
    const struct navtile *goal = &overlay->level->tiles[connection->ends[!side].tile];
    int64_t columns = here->column - goal->column;
    int64_t rows = here->row - goal->row;
    if (visit(overlay, part))
        frontier_push(&overlay->pool, &overlay->open[side], columns * columns + rows * rows,
                      (uint32_t)overlay->visited.count - 1);
}

static bool is_decided(const struct navmesh_variant *variant, struct navpart *a,
                       struct navpart *b) {
    a = set_of(variant, a);
    b = set_of(variant, b);
    return a == b || a->is_whole || b->is_whole;
}

/* Searches from both ends in turn. If they are not connected, that costs twice the smaller island,
 * however large the other is. */
static void search_between(void *context) {
    const struct connection *connection = context;
    struct navmesh_variant *variant = connection->variant;
    struct navmesh_overlay *overlay = variant->overlay;
    struct navpart *ends[2];
    begin_search(overlay);
    for (size_t side = 0; side < 2; side++)
        reach_part(connection, side, ends[side] = part_of(variant, connection->ends[side]));
    for (size_t side = 0; !is_decided(variant, ends[0], ends[1]); side = !side) {
        int64_t cost = 0;
        struct navpart *part = overlay->visited.items[frontier_pop(&overlay->open[side], &cost)];
        const struct tile_state *state = with_exits(variant, part->tile);
        for (size_t i = 0; i < state->exits.count; i++) {
            if (state->exits.items[i].part != part)
                continue;
            struct navpart *other = part_of(variant, state->exits.items[i].to);
            join_sets(variant, part, other);
            reach_part(connection, side, other);
        }
        if (!overlay->open[side].count && !is_decided(variant, ends[0], ends[1]))
            set_of(variant, part)->is_whole = true;
    }
}

bool navpoly_connects(const struct navmesh *navmesh, struct navpoly_id a, struct navpoly_id b) {
    struct navmesh_variant *variant = navmesh->variant;
    if (!variant)
        return navpoly_island(navmesh, a) == navpoly_island(navmesh, b);
    if (variant->overlay->failed)
        return false;
    if (!known_part(variant, a) || !known_part(variant, b) ||
        !is_decided(variant, known_part(variant, a), known_part(variant, b)))
        overlay_run(variant->overlay, search_between, &(struct connection){variant, {a, b}});
    return !variant->overlay->failed &&
           set_of(variant, known_part(variant, a)) == set_of(variant, known_part(variant, b));
}

struct survey {
    struct navmesh_variant *variant;
    struct navpoly_id start;
    uint64_t enough_mm2, area_mm2;
    struct rectangle tiles;
};

static void survey_island(void *context) {
    struct survey *survey = context;
    struct navmesh_variant *variant = survey->variant;
    struct navmesh_overlay *overlay = variant->overlay;
    begin_search(overlay);
    visit(overlay, part_of(variant, survey->start));
    for (size_t next = 0; next < overlay->visited.count; next++) {
        const struct navpart *part = overlay->visited.items[next];
        extent_include(&survey->tiles.x, overlay->level->tiles[part->tile].column);
        extent_include(&survey->tiles.z, overlay->level->tiles[part->tile].row);
        survey->area_mm2 += part->area_mm2;
        if (survey->area_mm2 >= survey->enough_mm2)
            return;
        const struct tile_state *state = with_exits(variant, part->tile);
        for (size_t i = 0; i < state->exits.count; i++)
            if (state->exits.items[i].part == part)
                visit(overlay, part_of(variant, state->exits.items[i].to));
    }
}

bool navpoly_island_is_below(const struct navmesh *navmesh, struct navpoly_id id, uint64_t area_mm2,
                             struct rectangle *tiles) {
    struct survey survey = {navmesh->variant, id, area_mm2, 0, {EXTENT_EMPTY, EXTENT_EMPTY}};
    if (!navmesh->variant)
        return navmesh->islands[navpoly_island(navmesh, id)].area_mm2 < area_mm2;
    overlay_run(navmesh->variant->overlay, survey_island, &survey);
    if (tiles && survey.area_mm2 < area_mm2)
        *tiles = survey.tiles;
    return survey.area_mm2 < area_mm2;
}
