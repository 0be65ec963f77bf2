/* On a grid, tests the cells under the solid. On a mesh, clips the nearby walls to its box. */
#include "world/solid_fit.h"

#include "world/grid.h"
#include "world/mesh/collider.h"
#include "world/mesh/polygon.h"

#include <string.h>

struct fitting {
    const struct world *world;
    const struct solid *solid, *ignore;
    struct solid_obstacle *obstacle;
    struct extent heights; /* where a mesh's walls count */
};

static void note_door(const struct fitting *fitting, uint32_t door) {
    if (!fitting->obstacle->door || door < fitting->obstacle->door)
        fitting->obstacle->door = door;
}

static void fit_cell(const struct fitting *fitting, const struct grid *grid, struct cell cell) {
    uint32_t door = grid_door_at(grid, cell.column, cell.row);
    if (door ? world_door(fitting->world, door)->open
             : !obstacles_at(&grid->to_sound, cell.column, cell.row))
        return;
    int32_t size = grid->cell_mm;
    struct solid block = {.at = {cell.column * size + size / 2, 0, cell.row * size + size / 2},
                          .size = {size, grid->height_mm, size}};
    solid_prepare(&block);
    if (!solids_overlap(fitting->solid, &block))
        return;
    if (door)
        note_door(fitting, door);
    else
        fitting->obstacle->wall = true;
}

/* Returns the values of x that the footprint covers in a band of z. */
static struct extent covered_in(const struct solid *solid, struct extent z) {
    struct point corners[COUNT_OF(solid->corners)];
    for (size_t i = 0; i < COUNT_OF(corners); i++)
        corners[i] = point2_at(solid->corners[i], 0);
    struct polygon footprint;
    polygon_of_points(corners, COUNT_OF(corners), &footprint);
    return polygon_clip(&footprint, (struct rectangle){solid->bounds.x, z})
               ? polygon_bounds(&footprint).x
               : EXTENT_EMPTY;
}

static void fit_on_grid(const struct fitting *fitting, const struct grid *grid) {
    int32_t size = grid->cell_mm;
    struct rectangle box = rectangle_grown(fitting->solid->bounds, -SOLID_TOUCH_MM);
    fitting->obstacle->wall = box.x.least < 0 || box.z.least < 0 ||
                              box.x.greatest > grid->columns * size ||
                              box.z.greatest > grid->rows * size;
    for (int32_t row = box.z.least / size; !fitting->obstacle->wall && row * size < box.z.greatest;
         row++) {
        struct extent x = extent_common(
            box.x, covered_in(fitting->solid, (struct extent){row * size, (row + 1) * size}));
        for (int32_t column = x.least / size; column * size < x.greatest; column++)
            fit_cell(fitting, grid, (struct cell){column, row});
    }
}

/* Converts a point to the frame in which the solid stands at the origin, facing +Z. */
static struct point to_local(const struct solid *solid, struct point at) {
    return point_offset((struct point){0}, fixed_wrap_angle(-solid->facing),
                        point_make((int64_t)at.x - solid->at.x, (int64_t)at.y - solid->at.y,
                                   (int64_t)at.z - solid->at.z));
}

static bool is_demolished(const struct fitting *fitting, const struct polygon *piece) {
    struct collider collider = collider_of(fitting->world);
    for (size_t i = 0; i < piece->count; i++) {
        struct point next = piece->corners[(i + 1) % piece->count];
        for (int64_t part = 0; part < 2; part++)
            if (!collider_in_hole(&collider,
                                  point_offset(fitting->solid->at, fitting->solid->facing,
                                               point_between(piece->corners[i], next, part, 2))))
                return false;
    }
    return true;
}

static bool fit_facet(void *context, const struct facet *facet) {
    const struct fitting *fitting = context;
    if (facet->door ? world_door(fitting->world, facet->door)->open : !facet->is_wall)
        return false;
    struct point corners[COUNT_OF(facet->corners)];
    for (size_t i = 0; i < COUNT_OF(corners); i++)
        corners[i] = to_local(fitting->solid, facet->corners[i]);
    int32_t x = fitting->solid->size.x / 2 - SOLID_TOUCH_MM - 1;
    int32_t z = fitting->solid->size.z / 2 - SOLID_TOUCH_MM - 1;
    struct polygon piece;
    polygon_of_points(corners, COUNT_OF(corners), &piece);
    if (!polygon_clip(&piece, (struct rectangle){{-x, x}, {-z, z}}) ||
        !polygon_clip_heights(&piece, fitting->heights))
        return false;
    if (facet->door)
        note_door(fitting, facet->door);
    else
        fitting->obstacle->wall = !is_demolished(fitting, &piece);
    return fitting->obstacle->wall;
}

/* What a walker can step over is part of the ground, and a solid may be sunk into it. */
static void fit_on_mesh(struct fitting *fitting, const struct mesh *mesh) {
    const struct solid *solid = fitting->solid;
    int32_t top = solid->size.y - SOLID_TOUCH_MM - 1;
    fitting->heights =
        (struct extent){(int32_t)fixed_min(mesh->walker.step_mm + SOLID_TOUCH_MM, top), top};
    struct point middle =
        point_make(solid->at.x, solid->at.y + fitting->heights.least, solid->at.z);
    fitting->obstacle->wall =
        world_in_wall(fitting->world, middle) ||
        facet_tree_within(level_facets(world_level(fitting->world)),
                          box_over(solid->bounds, solid->y), fit_facet, fitting);
}

/* The name breaks a tie only for the message. */
static bool comes_before(const struct solid *a, const struct solid *b) {
    int order = solid_order(a, b);
    return order ? order < 0 : a->name && b->name && strcmp(a->name, b->name) < 0;
}

static bool fit_solid(void *context, const struct solid *other) {
    const struct fitting *fitting = context;
    const struct solid **first = &fitting->obstacle->solid;
    if (other != fitting->ignore && solids_overlap(fitting->solid, other) &&
        (!*first || comes_before(other, *first)))
        *first = other;
    return false;
}

bool world_find_obstacle(const struct world *world, const struct solid *solid,
                         const struct solid *ignore, struct solid_obstacle *obstacle) {
    *obstacle = (struct solid_obstacle){0};
    struct fitting fitting = {world, solid, ignore, obstacle, EXTENT_EMPTY};
    if (world_grid(world))
        fit_on_grid(&fitting, world_grid(world));
    else if (level_mesh(world_level(world)))
        fit_on_mesh(&fitting, level_mesh(world_level(world)));
    if (obstacle->wall)
        obstacle->door = 0;
    else if (!obstacle->door)
        world_solids_in(world, solid->bounds, BLOCKS_ANY, fit_solid, &fitting);
    return obstacle->wall || obstacle->door || obstacle->solid;
}

bool world_has_room(const struct world *world, struct point feet, int32_t radius_mm) {
    enum { PROBES = 16 };
    int32_t reach_mm = (int32_t)fixed_max(radius_mm - SOLID_TOUCH_MM, 0);
    int32_t chest_mm = level_walker_height_mm(world_level(world)) / 2;
    struct point chest = point_make(feet.x, (int64_t)feet.y + chest_mm, feet.z);
    for (int64_t i = 0; reach_mm && i < PROBES; i++) {
        struct point edge =
            point_offset(chest, i * FULL_TURN / PROBES, (struct point){.z = reach_mm});
        if (!rays_clear(world, chest, edge, RAY_WALLS_AND_CLOSED_DOORS) ||
            (world_grid(world) &&
             !world_can_walk(world, feet, (struct point){edge.x, feet.y, edge.z})))
            return false;
    }
    return !world_solid_around(world, feet, reach_mm);
}
