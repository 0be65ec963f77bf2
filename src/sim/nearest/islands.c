/* Looks at the island of each cell round a thing. A mesh has no such labels once it is edited. */
#include "sim/nearest/islands.h"

#include "sim/state/solid.h"
#include "world/grid.h"
#include "world/sweep.h"

/* Past these, a proof costs more than it saves. */
enum { MOST_CELLS = 4096, MOST_LINKS = 256 };

static struct nav *labeller(const struct sim *sim) {
    bool is_own = sim->paths.context == &sim->planners;
    return is_own && world_grid(sim->world) ? sim->planners.nav : NULL;
}

bool islands_are_same(struct sim *sim, struct point a, struct point b) {
    struct nav *nav = labeller(sim);
    uint32_t label = nav ? nav_island(nav, a) : 0;
    return label && label == nav_island(nav, b);
}

static bool has_link(const struct sim *sim, uint32_t label) {
    const struct nav_links links = sim->content->links;
    for (size_t i = 0; i < links.count; i++)
        if (nav_island(sim->planners.nav, links.items[i].from) == label ||
            nav_island(sim->planners.nav, links.items[i].to) == label)
            return true;
    return false;
}

static struct rectangle with_solid(struct rectangle area, const struct solid *solid) {
    return solid ? rectangle_union(area, solid->bounds) : area;
}

static struct extent cells_in(struct extent range, int64_t margin_mm, int64_t cell_mm,
                              int64_t count) {
    return (struct extent){
        (int32_t)fixed_clamp(fixed_div_floor(range.least - margin_mm, cell_mm), 0, count - 1),
        (int32_t)fixed_clamp(fixed_div_floor(range.greatest + margin_mm, cell_mm), 0, count - 1)};
}

bool islands_keep_apart(struct sim *sim, struct point from, const struct entity *entity,
                        struct point to, int64_t reach_mm) {
    struct nav *nav = labeller(sim);
    uint32_t own = nav && sim->content->links.count <= MOST_LINKS ? nav_island(nav, from) : 0;
    if (!own)
        return false;
    const struct grid *grid = world_grid(sim->world);
    const int64_t size = grid->cell_mm;
    struct point2 ground = point2_of(to);
    struct rectangle area = with_solid(rectangle_around(&ground, 1), solid_of(entity));
    area = with_solid(area, world_solid_around(sim->world, world_floor_below(sim->world, to), 1));
    struct extent columns = cells_in(area.x, reach_mm, size, grid->columns);
    struct extent rows = cells_in(area.z, reach_mm, size, grid->rows);
    if ((int64_t)(columns.greatest - columns.least + 1) * (rows.greatest - rows.least + 1) >
        MOST_CELLS)
        return false;
    bool may_leave = has_link(sim, own);
    uint32_t cleared = 0;
    for (int64_t row = rows.least; row <= rows.greatest; row++) {
        for (int64_t column = columns.least; column <= columns.greatest; column++) {
            uint32_t label =
                nav_island(nav, point_make(column * size + size / 2, 0, row * size + size / 2));
            if (!label || label == cleared)
                continue;
            if (label == own || (may_leave && has_link(sim, label)))
                return false;
            cleared = label;
        }
    }
    return true;
}
