/* Finds the barriers near a straight move, and measures a circle against one. */
#include "world/barrier.h"

#include "world/private.h"

enum { CORNERS = 4, FEW_ROWS = 4 };

struct point2 direction_of(struct point2 vector) {
    if (!vector.x || !vector.z)
        return (struct point2){((vector.x > 0) - (vector.x < 0)) * UNIT_LENGTH,
                               ((vector.z > 0) - (vector.z < 0)) * UNIT_LENGTH};
    /* Stretch it to 31 bits first, so that rounding its length loses nothing. */
    int spare_bits = __builtin_clzll((uint64_t)(fixed_abs(vector.x) | fixed_abs(vector.z))) - 33;
    int64_t x = vector.x * (INT64_C(1) << spare_bits);
    int64_t z = vector.z * (INT64_C(1) << spare_bits);
    int64_t length = fixed_sqrt((uint64_t)(x * x) + (uint64_t)(z * z));
    return (struct point2){(int32_t)(x * UNIT_LENGTH / length),
                           (int32_t)(z * UNIT_LENGTH / length)};
}

static struct point2 outwards(struct point2 a, struct point2 b) {
    return (struct point2){b.z - a.z, a.x - b.x};
}

static struct nearness nearness_of(struct point2 a, struct point2 b, struct point2 away,
                                   struct point2 to) {
    return (struct nearness){direction_reach(direction_of(away), a, to), away, {a, b}};
}

/* At a corner the normal is halfway between the sides'. Either side's own would open the seam
 * between two barriers that touch. */
static struct nearness nearness_inside(const struct point2 *corners, struct point2 to) {
    struct nearness sides[CORNERS];
    size_t best = 0;
    for (size_t i = 0; i < CORNERS; i++) {
        struct point2 b = corners[(i + 1) % CORNERS];
        sides[i] = nearness_of(corners[i], b, outwards(corners[i], b), to);
        best = sides[i].distance > sides[best].distance ? i : best;
    }
    for (size_t i = 0; i < CORNERS; i++) {
        const struct nearness *before = &sides[(i + CORNERS - 1) % CORNERS];
        if (fixed_min(before->distance, sides[i].distance) < -SOLID_TOUCH_MM * FINE)
            continue;
        struct point2 a = direction_of(before->away);
        struct point2 b = direction_of(sides[i].away);
        return (struct nearness){
            sides[best].distance, {a.x / 2 + b.x / 2, a.z / 2 + b.z / 2}, {corners[i], corners[i]}};
    }
    return sides[best];
}

struct nearness barrier_nearness(const struct solid *barrier, struct point2 to) {
    const struct point2 *corners = barrier->corners;
    struct point2 corner = corners[0];
    bool outside = false;
    for (size_t i = 0; i < CORNERS; i++) {
        struct point2 a = corners[i];
        struct point2 b = corners[(i + 1) % CORNERS];
        bool beyond = point2_side(a, b, to) < 0;
        if (beyond && point2_dot(a, b, to) >= 0 && point2_dot(b, a, to) >= 0)
            return nearness_of(a, b, outwards(a, b), to);
        outside |= beyond;
        if (point2_dot(to, a, a) < point2_dot(to, corner, corner))
            corner = a;
    }
    if (outside)
        return nearness_of(corner, corner, (struct point2){to.x - corner.x, to.z - corner.z}, to);
    return nearness_inside(corners, to);
}

/* The circle touches when its centre enters the barrier grown by the radius, whose outline is an
 * arc round each corner and each side moved outwards. */
int64_t barrier_entry(const struct solid *barrier, struct point2 from, struct point2 direction,
                      int64_t radius) {
    int64_t ahead[CORNERS];
    int64_t left[CORNERS];
    int64_t entry = INT64_MAX;
    for (size_t i = 0; i < CORNERS; i++) {
        ahead[i] = direction_reach(direction, from, barrier->corners[i]);
        left[i] =
            direction_reach((struct point2){-direction.z, direction.x}, from, barrier->corners[i]);
        if (fixed_abs(left[i]) < radius)
            entry = fixed_min(
                entry, ahead[i] - fixed_sqrt((uint64_t)(radius * radius - left[i] * left[i])));
    }
    for (size_t i = 0; i < CORNERS; i++) {
        size_t next = (i + 1) % CORNERS;
        int64_t across = left[i] - left[next]; /* positive if this side faces the circle */
        if (across <= 0 || left[i] < -radius || left[next] > radius)
            continue;
        struct point2 out = direction_of(outwards(barrier->corners[i], barrier->corners[next]));
        int64_t out_ahead = point2_dot((struct point2){0}, direction, out) / UNIT_LENGTH;
        int64_t out_left = point2_side((struct point2){0}, direction, out) / UNIT_LENGTH;
        int64_t part = left[i] + out_left * radius / UNIT_LENGTH;
        if (part >= 0 && part <= across)
            entry = fixed_min(entry, ahead[i] + out_ahead * radius / UNIT_LENGTH +
                                         fixed_scale(ahead[next] - ahead[i], part, across));
    }
    return entry;
}

struct barrier_search {
    const struct world *world;
    const struct sweep *sweep;
    int32_t reach_mm;
    solid_visitor *visit;
    void *context;
    const struct obstacles *walls;
    uint32_t own_door; /* the closed door of a grid that the body starts in, or 0 */
};

static bool door_stops(const struct barrier_search *search, uint32_t number) {
    const struct door *door = &search->world->doors[number];
    return !door->open && (door->locked || !search->sweep->opens_doors);
}

/* Returns the cell that holds a coordinate. All that is outside the grid counts as its border. */
static int32_t cell_at(int32_t mm, int32_t size, int32_t count) {
    return mm < 0 ? -1 : (int32_t)fixed_min(mm / size, count);
}

static struct extent cells_of(struct extent mm, int32_t size, int32_t count) {
    return (struct extent){cell_at(mm.least, size, count), cell_at(mm.greatest, size, count)};
}

static bool cell_stops(const struct barrier_search *search, int32_t column, int32_t row) {
    const struct grid *grid = search->world->grid;
    uint32_t door = grid_door_at(grid, column, row);
    return door ? door != search->own_door && door_stops(search, door)
                : obstacles_at(search->walls, column, row);
}

/* A body at a door's very edge is outside it. */
static uint32_t own_door_of(const struct barrier_search *search) {
    const struct grid *grid = search->world->grid;
    struct point at = search->sweep->from;
    uint32_t door = grid_door_at(grid, at.x / grid->cell_mm, at.z / grid->cell_mm);
    for (int i = 0; door && i < CORNERS; i++) {
        int32_t x = at.x + (i & 1 ? SOLID_TOUCH_MM : -SOLID_TOUCH_MM);
        int32_t z = at.z + (i & 2 ? SOLID_TOUCH_MM : -SOLID_TOUCH_MM);
        if (!cell_stops(search, cell_at(x, grid->cell_mm, grid->columns),
                        cell_at(z, grid->cell_mm, grid->rows)))
            return 0;
    }
    return door;
}

/* Returns the values of x that the move has while it is within reach of a row. */
static struct extent beside_row(const struct barrier_search *search, int64_t row) {
    bool rises = search->sweep->from.z < search->sweep->to.z;
    struct point a = rises ? search->sweep->from : search->sweep->to;
    struct point b = rises ? search->sweep->to : search->sweep->from;
    int64_t size = search->world->grid->cell_mm;
    const int64_t ends[] = {row * size - search->reach_mm, (row + 1) * size + search->reach_mm};
    struct extent x = EXTENT_EMPTY;
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        extent_include(&x, (int32_t)(a.x + fixed_scale(fixed_clamp(ends[i], a.z, b.z) - a.z,
                                                       (int64_t)b.x - a.x, (int64_t)b.z - a.z)));
    return extent_grown(x, search->reach_mm + 1);
}

/* Each run of blocked cells is one barrier. */
static void search_row(const struct barrier_search *search, int32_t row, struct extent columns) {
    int32_t size = search->world->grid->cell_mm;
    int32_t top = search->sweep->in_air ? search->world->grid->height_mm : POINT_LIMIT_MM;
    for (int32_t column = columns.least; column <= columns.greatest; column++) {
        int32_t first = column;
        while (column <= columns.greatest && cell_stops(search, column, row))
            column++;
        if (column > first)
            search->visit(search->context,
                          &(struct solid){.corners = {{first * size, row * size},
                                                      {column * size, row * size},
                                                      {column * size, (row + 1) * size},
                                                      {first * size, (row + 1) * size}},
                                          .y = {-POINT_LIMIT_MM, top}});
    }
}

static void search_grid(struct barrier_search *search, struct rectangle area) {
    const struct grid *grid = search->world->grid;
    struct extent rows = cells_of(area.z, grid->cell_mm, grid->rows);
    struct extent columns = cells_of(area.x, grid->cell_mm, grid->columns);
    bool slants =
        rows.greatest - rows.least >= FEW_ROWS && search->sweep->from.z != search->sweep->to.z;
    /* The only doors in a bitmap are the locked ones in the walkers'. */
    bool needs_doors = grid->door_count && (!search->sweep->opens_doors || search->sweep->in_air);
    search->walls = search->sweep->in_air ? &grid->to_sound : &grid->to_walkers;
    if (grid->door_count)
        search->own_door = own_door_of(search);
    for (int32_t row = rows.least; row <= rows.greatest; row++) {
        if (slants)
            columns = cells_of(beside_row(search, row), grid->cell_mm, grid->columns);
        if (needs_doors || bitmap_any(&search->walls->rows, row, columns.least, columns.greatest))
            search_row(search, row, columns);
    }
}

static void search_doorways(const struct barrier_search *search, struct rectangle area) {
    const struct doorway *doorways = level_mesh(search->world->level)->doorways;
    for (uint32_t i = 0; i < search->world->door_count; i++) {
        const struct doorway *door = &doorways[i];
        int32_t half_mm = (door->width_mm + door->thickness_mm) / 2 + 1;
        if (!extent_holds(extent_grown(area.x, half_mm), door->at.x) ||
            !extent_holds(extent_grown(area.z, half_mm), door->at.z) || !door_stops(search, i + 1))
            continue;
        struct solid box = {.at = door->at,
                            .size = {(int32_t)fixed_max(door->width_mm, SOLID_LEAST_SIZE_MM),
                                     door->height_mm,
                                     (int32_t)fixed_max(door->thickness_mm, SOLID_LEAST_SIZE_MM)},
                            .facing = door->facing};
        solid_prepare(&box);
        search->visit(search->context, &box);
    }
}

static bool offer_solid(void *context, const struct solid *solid) {
    const struct barrier_search *search = context;
    const struct sweep *sweep = search->sweep;
    return !(sweep->passes && sweep->passes(sweep->context, solid)) &&
           search->visit(search->context, solid);
}

void barriers_along(const struct world *world, const struct sweep *sweep, int32_t reach_mm,
                    solid_visitor *visit, void *context) {
    const struct point2 ends[] = {point2_of(sweep->from), point2_of(sweep->to)};
    struct rectangle area = rectangle_grown(rectangle_around(ends, 2), reach_mm);
    struct barrier_search search = {world, sweep, reach_mm, visit, context, NULL, 0};
    if (world->grid)
        search_grid(&search, area);
    else if (world->door_count)
        search_doorways(&search, area);
    world_solids_along(world, ends[0], ends[1], reach_mm, BLOCKS_WALKERS, offer_solid, &search);
}
