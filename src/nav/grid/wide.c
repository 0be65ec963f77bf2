/* Keeps a cell planner of sites for each width of walker, and joins a query's ends to its sites. */
#include "nav/grid/wide.h"

#include "nav/grid/clearance.h"
#include "nav/grid/funnel.h"
#include "nav/grid/necks.h"

#include <stdlib.h>
#include <string.h>

/* Beyond this, making a planner drops those that have gone unused for longest. */
#define PLANNERS_BUDGET_BYTES ((size_t)512 << 20)

struct width {
    int64_t squared;
    struct cell_planner *planner;
};

/* A free site that one end of a query can go straight to. */
struct entrance {
    struct cell site;
    uint32_t island;
    uint64_t distance_squared;
};

struct entrances {
    struct entrance *items;
    size_t count, capacity;
};

struct wide_planner {
    struct pool pool;
    const struct world *world;
    const struct grid *grid;
    VEC(struct width) widths; /* the latest used first */
    struct necks necks;
    struct grid_funnel funnel;
    /* The latest query: */
    struct wide_query query;
    struct entrances near_from, near_to;
    enum { WIDE_NO_PATH, WIDE_STRAIGHT, WIDE_BY_SITES } verdict;
    struct cell start, goal;
    VEC(struct point) guide;
};

struct wide_planner *wide_planner_create(const struct world *world) {
    struct wide_planner *wide = calloc(1, sizeof *wide);
    if (!wide)
        return NULL;
    wide->world = world;
    wide->grid = world_grid(world);
    wide->necks = (struct necks){.pool = &wide->pool, .walls = &wide->grid->to_walkers};
    wide->funnel.pool = &wide->pool;
    return wide;
}

void wide_planner_destroy(struct wide_planner *wide) {
    if (!wide)
        return;
    for (size_t i = 0; i < wide->widths.count; i++)
        cell_planner_destroy(wide->widths.items[i].planner);
    pool_release(&wide->pool);
    free(wide);
}

static void keep_to_budget(struct wide_planner *wide) {
    size_t kept = 0;
    for (size_t bytes = 0; kept < wide->widths.count && bytes < PLANNERS_BUDGET_BYTES; kept++)
        bytes += cell_planner_bytes(wide->widths.items[kept].planner);
    while (wide->widths.count > kept)
        cell_planner_destroy(wide->widths.items[--wide->widths.count].planner);
}

static void add_width(struct wide_planner *wide, int64_t squared) {
    keep_to_budget(wide);
    VEC_PUSH(&wide->pool, &wide->widths, (struct width){squared, NULL});
    struct width *width = &wide->widths.items[wide->widths.count - 1];
    width->planner = cell_planner_create_wide(wide->world, squared);
    if (!width->planner) {
        wide->widths.count--;
        pool_fail_no_memory(&wide->pool);
    }
}

/* Puts the query's width first, with its planner up to date. */
static void choose_width(struct wide_planner *wide) {
    int64_t squared = clearance_width_squared(wide->query.radius_mm, wide->grid->cell_mm);
    ENSURE(squared > 1);
    size_t place = 0;
    while (place < wide->widths.count && wide->widths.items[place].squared != squared)
        place++;
    if (place == wide->widths.count) {
        add_width(wide, squared);
        place = wide->widths.count - 1;
    }
    struct width width = wide->widths.items[place];
    memmove(wide->widths.items + 1, wide->widths.items, place * sizeof width);
    wide->widths.items[0] = width;
    struct error error;
    if (cell_planner_refresh(width.planner, &error) != STATUS_OK)
        pool_fail_with(&wide->pool, &error);
}

static struct cell_planner *chosen(const struct wide_planner *wide) {
    return wide->widths.items[0].planner;
}

/* ---- Joining the ends to sites. */

static struct cell site_nearest(const struct wide_planner *wide, struct point at) {
    int64_t size = wide->grid->cell_mm;
    return (struct cell){(int32_t)((INT64_C(4) * at.x + size) / (2 * size)),
                         (int32_t)((INT64_C(4) * at.z + size) / (2 * size))};
}

static bool is_free(const struct wide_planner *wide, struct cell site) {
    return !obstacles_at(cell_planner_obstacles(chosen(wide)), site.column, site.row);
}

/* Sites are for the widest walker that passes the same gaps, of radius R. A place where radius r
 * fits is within sqrt(R^2 - r^2) of one where R does, or else in a pocket of that radius with no
 * way out. Returns twice that, and a cell more. */
static int64_t reach_mm(const struct wide_planner *wide) {
    int64_t size = wide->grid->cell_mm;
    int64_t width_mm = INT64_C(2) * wide->query.radius_mm;
    return fixed_sqrt(
               (uint64_t)(wide->widths.items[0].squared * size * size - width_mm * width_mm)) +
           size;
}

/* Keeps the nearest entrance to each island. */
static void offer(struct wide_planner *wide, struct entrances *entrances, struct cell site) {
    int64_t twice_x = (int64_t)site.column * wide->grid->cell_mm;
    int64_t twice_z = (int64_t)site.row * wide->grid->cell_mm;
    struct entrance entrance = {
        site, islands_at(cell_planner_islands(chosen(wide)), site),
        point_distance_squared(wide->necks.centre, point_make(twice_x / 2, 0, twice_z / 2))};
    size_t place = 0;
    while (place < entrances->count && entrances->items[place].island != entrance.island)
        place++;
    int64_t reach = reach_mm(wide);
    uint64_t to_beat = place < entrances->count ? entrances->items[place].distance_squared
                                                : (uint64_t)(reach * reach);
    if (entrance.distance_squared >= to_beat || necks_part(&wide->necks, twice_x, twice_z))
        return;
    if (place == entrances->count)
        VEC_PUSH(&wide->pool, entrances, entrance);
    entrances->items[place] = entrance;
}

/* Returns false if the end is much too near to a wall. */
static bool find_entrances(struct wide_planner *wide, struct point end,
                           struct entrances *entrances) {
    int64_t reach = reach_mm(wide);
    struct cell nearest = site_nearest(wide, end);
    struct cell_box box = obstacles_box_around(cell_planner_obstacles(chosen(wide)),
                                               (struct cell_box){nearest, nearest},
                                               (int32_t)(2 * reach / wide->grid->cell_mm) + 1);
    if (!necks_find(&wide->necks, end, wide->query.radius_mm, reach))
        return false;
    entrances->count = 0;
    for (struct cell site = box.low; site.row <= box.high.row; site.row++)
        for (site.column = box.low.column; site.column <= box.high.column; site.column++)
            if (is_free(wide, site))
                offer(wide, entrances, site);
    return true;
}

static void pair_entrances(struct wide_planner *wide) {
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; i < wide->near_from.count; i++) {
        for (size_t k = 0; k < wide->near_to.count; k++) {
            struct entrance from = wide->near_from.items[i];
            struct entrance to = wide->near_to.items[k];
            if (from.island != to.island || from.distance_squared + to.distance_squared >= least)
                continue;
            least = from.distance_squared + to.distance_squared;
            wide->start = from.site;
            wide->goal = to.site;
            wide->verdict = WIDE_BY_SITES;
        }
    }
}

static void join_ends(void *context) {
    struct wide_planner *wide = context;
    struct wide_query query = wide->query;
    choose_width(wide);
    wide->start = site_nearest(wide, query.from);
    wide->goal = site_nearest(wide, query.to);
    wide->verdict = WIDE_BY_SITES;
    if (is_free(wide, wide->start) && is_free(wide, wide->goal) &&
        cell_planner_connects(chosen(wide), wide->start, wide->goal))
        return;
    wide->verdict = WIDE_NO_PATH;
    if (!find_entrances(wide, query.to, &wide->near_to) ||
        !find_entrances(wide, query.from, &wide->near_from))
        return;
    if (point_distance(query.from, query.to) <= reach_mm(wide) &&
        !necks_part(&wide->necks, INT64_C(2) * query.to.x, INT64_C(2) * query.to.z))
        wide->verdict = WIDE_STRAIGHT;
    else
        pair_entrances(wide);
}

enum status wide_planner_connects(struct wide_planner *wide, struct wide_query query,
                                  bool *connects, struct error *error) {
    wide->query = query;
    enum status status = pool_run(&wide->pool, join_ends, wide, error);
    *connects = status == STATUS_OK && wide->verdict != WIDE_NO_PATH;
    return status;
}

/* ---- The guide. In the sites' own grid, a site is the middle of a square of SITE_SIZE. */

static int64_t within_site(const struct wide_planner *wide, int32_t mm, int32_t site) {
    int64_t low = (int64_t)site * SITE_SIZE;
    int64_t units = fixed_scale(mm, INT64_C(2) * SITE_SIZE, wide->grid->cell_mm) + SITE_SIZE / 2;
    return fixed_clamp(units, low + 1, low + SITE_SIZE - 1);
}

static struct point nearest_in_site(const struct wide_planner *wide, struct point at,
                                    struct cell site) {
    return point_make(within_site(wide, at.x, site.column), 0, within_site(wide, at.z, site.row));
}

static struct point in_millimetres(const struct wide_planner *wide, struct point at) {
    int64_t size = wide->grid->cell_mm;
    return point_make(fixed_scale(at.x - SITE_SIZE / 2, size, INT64_C(2) * SITE_SIZE), 0,
                      fixed_scale(at.z - SITE_SIZE / 2, size, INT64_C(2) * SITE_SIZE));
}

/* The line's own ends are kept only where the query's could not see past them. */
static void add_bends(struct wide_planner *wide) {
    struct grid_path path;
    struct error error;
    if (cell_planner_path(chosen(wide), wide->start, wide->goal, &path, &error) != STATUS_OK)
        pool_fail_with(&wide->pool, &error);
    wide->funnel.obstacles = cell_planner_obstacles(chosen(wide));
    grid_funnel_pull(&wide->funnel, &path, nearest_in_site(wide, wide->query.from, wide->start),
                     nearest_in_site(wide, wide->query.to, wide->goal));
    const struct point *points = wide->funnel.points.items;
    size_t last = wide->funnel.points.count - 1;
    for (size_t i = 0; i <= last; i++) {
        struct point next = i < last ? in_millimetres(wide, points[i + 1]) : wide->query.to;
        if ((i && i < last) || !obstacles_clear(&wide->grid->to_walkers,
                                                wide->guide.items[wide->guide.count - 1], next))
            VEC_PUSH(&wide->pool, &wide->guide, in_millimetres(wide, points[i]));
    }
}

static void find_guide(void *context) {
    struct wide_planner *wide = context;
    wide->guide.count = 0;
    join_ends(wide);
    if (wide->verdict == WIDE_NO_PATH)
        return;
    VEC_PUSH(&wide->pool, &wide->guide, wide->query.from);
    if (wide->verdict == WIDE_BY_SITES)
        add_bends(wide);
    VEC_PUSH(&wide->pool, &wide->guide, wide->query.to);
}

enum status wide_planner_guide(struct wide_planner *wide, struct wide_query query,
                               struct points *guide, struct error *error) {
    wide->query = query;
    enum status status = pool_run(&wide->pool, find_guide, wide, error);
    *guide = (struct points){wide->guide.items, wide->guide.count};
    return status;
}
