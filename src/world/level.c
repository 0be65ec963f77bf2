/* Creates and encodes levels, and passes each query on to the grid or mesh code.
 *
 * An encoding starts with one byte for the kind. A grid then has its columns, rows, cell size and
 * height, each as 4 bytes, little-endian, and then one terrain byte for each cell. For a mesh, see
 * mesh/codec.c. */
#include "world/level.h"

#include "world/grid.h"
#include "world/mesh/collider.h"
#include "world/mesh/navmesh_query.h"

#include <stdlib.h>

/* Logs store these numbers: never renumber them. */
enum level_kind { LEVEL_OPEN_GROUND, LEVEL_GRID, LEVEL_MESH };

enum { NUMBER_SIZE = 4, GRID_NUMBERS = 4, GRID_HEADER_SIZE = 1 + GRID_NUMBERS * NUMBER_SIZE };

struct level {
    struct pool pool;
    enum level_kind kind;
    struct grid grid;
    struct mesh mesh;
    struct facet_tree facets;
    struct navmesh navmesh;
};

struct level_input {
    struct level *level;
    const struct grid_source *source;
    const struct mesh *mesh;
    struct span encoded;
};

static enum status make(void (*work)(void *input), struct level_input input, struct level **level,
                        struct error *error) {
    *level = NULL;
    enum status status = level_open_ground(&input.level, error);
    if (status == STATUS_OK)
        status = pool_run(&input.level->pool, work, &input, error);
    if (status == STATUS_OK)
        *level = input.level;
    else
        level_destroy(input.level);
    return status;
}

enum status level_open_ground(struct level **level, struct error *error) {
    *level = calloc(1, sizeof **level);
    return *level ? STATUS_OK : error_no_memory(error);
}

void level_destroy(struct level *level) {
    if (level)
        pool_release(&level->pool);
    free(level);
}

static void read_grid(void *context) {
    const struct level_input *input = context;
    struct level *level = input->level;
    level->kind = LEVEL_GRID;
    grid_parse(&level->pool, input->source, &level->grid);
    grid_prepare(&level->pool, &level->grid);
}

enum status level_read_grid(const struct grid_source *source, struct level **level,
                            struct error *error) {
    return make(read_grid, (struct level_input){.source = source}, level, error);
}

const struct grid *level_grid(const struct level *level) {
    return level->kind == LEVEL_GRID ? &level->grid : NULL;
}

static void prepare_mesh(struct level *level) {
    facet_tree_build(&level->pool, &level->mesh, &level->facets);
    navmesh_build(&level->pool, &level->mesh, &level->facets, level->mesh.walker, &level->navmesh);
}

static void make_mesh(void *context) {
    const struct level_input *input = context;
    struct level *level = input->level;
    level->kind = LEVEL_MESH;
    mesh_copy(&level->pool, input->mesh, &level->mesh);
    prepare_mesh(level);
}

enum status level_make_mesh(const struct mesh *mesh, struct level **level, struct error *error) {
    return make(make_mesh, (struct level_input){.mesh = mesh}, level, error);
}

const struct mesh *level_mesh(const struct level *level) {
    return level->kind == LEVEL_MESH ? &level->mesh : NULL;
}

const struct facet_tree *level_facets(const struct level *level) {
    return level->kind == LEVEL_MESH ? &level->facets : NULL;
}

const struct navmesh *level_navmesh(const struct level *level) {
    return level->kind == LEVEL_MESH ? &level->navmesh : NULL;
}

void level_encode(const struct level *level, struct bytes *out) {
    bytes_append(out, &(uint8_t){(uint8_t)level->kind}, 1);
    if (level->kind == LEVEL_MESH)
        mesh_encode(&level->mesh, out);
    const struct grid *grid = level_grid(level);
    if (!grid)
        return;
    int32_t numbers[GRID_NUMBERS] = {grid->columns, grid->rows, grid->cell_mm, grid->height_mm};
    for (size_t i = 0; i < GRID_NUMBERS; i++)
        for (size_t byte = 0; byte < NUMBER_SIZE; byte++)
            bytes_append(out, &(uint8_t){(uint8_t)(numbers[i] >> 8 * byte)}, 1);
    bytes_append(out, grid->terrain, grid_cell_count(grid));
}

static bool decode_grid(struct pool *pool, struct span encoded, struct grid *grid) {
    if (encoded.size < GRID_HEADER_SIZE)
        return false;
    int64_t numbers[GRID_NUMBERS] = {0};
    for (size_t i = 0; i < GRID_HEADER_SIZE - 1; i++)
        numbers[i / NUMBER_SIZE] |= (int64_t)encoded.data[1 + i] << 8 * (i % NUMBER_SIZE);
    if (!grid_fits(numbers[0], numbers[1], numbers[2], numbers[3]))
        return false;
    *grid = (struct grid){.columns = (int32_t)numbers[0],
                          .rows = (int32_t)numbers[1],
                          .cell_mm = (int32_t)numbers[2],
                          .height_mm = (int32_t)numbers[3]};
    if (encoded.size - GRID_HEADER_SIZE != grid_cell_count(grid))
        return false;
    for (size_t i = GRID_HEADER_SIZE; i < encoded.size; i++)
        if (encoded.data[i] >= TERRAIN_COUNT)
            return false;
    grid->terrain = pool_copy(pool, encoded.data + GRID_HEADER_SIZE, grid_cell_count(grid));
    grid_prepare(pool, grid);
    return true;
}

bool level_encodes_mesh(struct span encoded) {
    return encoded.size && encoded.data[0] == LEVEL_MESH;
}

static void decode(void *context) {
    const struct level_input *input = context;
    struct level *level = input->level;
    struct span encoded = input->encoded;
    if (encoded.size == 1 && encoded.data[0] == LEVEL_OPEN_GROUND)
        return;
    if (level_encodes_mesh(encoded)) {
        level->kind = LEVEL_MESH;
        mesh_decode(&level->pool, (struct span){encoded.data + 1, encoded.size - 1}, &level->mesh);
        prepare_mesh(level);
        return;
    }
    if (!encoded.size || encoded.data[0] != LEVEL_GRID ||
        !decode_grid(&level->pool, encoded, &level->grid))
        pool_fail(&level->pool, STATUS_DAMAGED, "the recorded level is damaged");
    level->kind = LEVEL_GRID;
}

enum status level_decode(struct span encoded, struct level **level, struct error *error) {
    return make(decode, (struct level_input){.encoded = encoded}, level, error);
}

int32_t level_walker_radius_mm(const struct level *level) {
    int32_t radius_mm = (level_mesh(level) ? level->mesh.walker : WALKER_DEFAULT_SIZE).radius_mm;
    return level_grid(level) ? (int32_t)fixed_min(radius_mm, level->grid.cell_mm * 45 / 100)
                             : radius_mm;
}

int32_t level_walker_height_mm(const struct level *level) {
    return (level_mesh(level) ? level->mesh.walker : WALKER_DEFAULT_SIZE).height_mm;
}

struct point level_floor_at(const struct level *level, int32_t x, int32_t z) {
    return navmesh_lowest_floor(level_navmesh(level), (struct point){x, 0, z});
}

struct point level_settle(const struct level *level, struct point at) {
    const struct navmesh *navmesh = level_navmesh(level);
    if (!navmesh)
        return at;
    struct point below = navmesh_floor_below(navmesh, at);
    return at.y - below.y <= level->mesh.walker.height_mm ? below : at;
}

bool level_on_floor(const struct level *level, struct point at) {
    if (level->kind == LEVEL_MESH)
        return navmesh_on_floor(&level->navmesh, at);
    struct grid_point spot;
    return level->kind == LEVEL_GRID ? grid_find_floor(&level->grid, at, &spot)
                                     : fixed_abs(at.y) <= OBSTACLES_TOLERANCE_MM;
}

bool level_in_wall(const struct level *level, struct point at) {
    if (level->kind == LEVEL_MESH)
        return !collider_find_air(
            &(struct collider){.tree = &level->facets, .navmesh = &level->navmesh}, at, &at);
    struct grid_point spot;
    return level->kind == LEVEL_GRID ? !grid_find_air(&level->grid, at, &spot)
                                     : at.y < -OBSTACLES_TOLERANCE_MM;
}

bool level_random_floor(const struct level *level, struct random *random, struct point *at) {
    if (level->kind == LEVEL_GRID)
        return grid_random_floor(&level->grid, random, at);
    if (level->kind == LEVEL_MESH)
        return navmesh_random_start(&level->navmesh, random, at);
    *at = level_random_around((struct point){0}, LEVEL_OPEN_GROUND_REACH_MM, random);
    return true;
}

struct point level_random_around(struct point centre, int64_t reach_mm, struct random *random) {
    int64_t reach = fixed_clamp(reach_mm, 0, POINT_LIMIT_MM);
    for (;;) {
        int64_t x = random_between(random, -reach, reach);
        int64_t z = random_between(random, -reach, reach);
        if (x * x + z * z <= reach * reach)
            return point_make(centre.x + x, 0, centre.z + z);
    }
}

bool level_equal(const struct level *a, const struct level *b, bool *failed) {
    struct bytes encoded[2] = {{0}};
    if (a == b)
        return true;
    level_encode(a, &encoded[0]);
    level_encode(b, &encoded[1]);
    *failed |= encoded[0].failed || encoded[1].failed;
    bool same = !*failed && span_equal(bytes_span(&encoded[0]), bytes_span(&encoded[1]));
    bytes_release(&encoded[0]);
    bytes_release(&encoded[1]);
    return same;
}
