/* A grid, as a search for detours sees it. Each corner is an upright edge, with a node for each
 * part of it that no screen covers. A loss is FULL_GAIN minus the gain. */
#include "acoustics/grid/solver.h"

#include "acoustics/detour/search.h"
#include "world/grid.h"

struct grid_detours {
    struct grid_solver *solver;
    const struct grid *grid;
    bool ignores_doors;
};

static void start(void *context, const struct hearing_query *query) {
    struct grid_detours *detours = context;
    detours->ignores_doors = query->ignores_doors;
    corners_refresh(&detours->solver->corners);
}

static int64_t most_gain(int64_t loss) {
    return FULL_GAIN - loss;
}

static int64_t loss_at(void *context, struct point at) {
    const struct grid_detours *detours = context;
    return detours->ignores_doors ? 0 : FULL_GAIN - doors_gain_at(detours->solver->world, at);
}

static int64_t loss_along(const struct grid_detours *detours, struct point a, struct point b,
                          int64_t loss) {
    return detours->ignores_doors
               ? loss
               : FULL_GAIN - doors_gain_along(detours->solver->world, a, b, most_gain(loss));
}

static bool is_air(const struct grid *grid, struct point at) {
    struct grid_point spot;
    return grid_find_air(grid, at, &spot) && point_equal(spot.at, at);
}

static int64_t cross(void *context, struct point a, struct point b, int64_t loss) {
    const struct grid_detours *detours = context;
    const struct grid *grid = detours->grid;
    return is_air(grid, a) && is_air(grid, b) && obstacles_clear(&grid->to_sound, a, b)
               ? loss_along(detours, a, b, loss)
               : DETOUR_BLOCKED;
}

static const struct detour_nodes *nodes_of(const struct grid_detours *detours,
                                           struct detour_search *search,
                                           struct grid_corner *corner) {
    struct detour_nodes *nodes = map_get(&search->of_level, (uintptr_t)corner);
    if (nodes)
        return nodes;
    struct point top = {corner->at.x, detours->grid->height_mm, corner->at.z};
    nodes = arena_alloc(&search->arena, 1, sizeof *nodes);
    *nodes = detour_nodes_along(search, corner->at, top, corner, 0);
    map_put(search->arena.pool, &search->of_level, (uintptr_t)corner, nodes);
    return nodes;
}

static void offer_lines(const struct grid_detours *detours, struct detour_search *search,
                        struct corner_lines lines, int64_t reach_mm) {
    for (size_t i = 0; i < lines.count && lines.items[i].length / FINE_PER_MM <= reach_mm; i++) {
        struct grid_corner *corner = lines.items[i].to;
        if (!corners_is_in_the_way(&detours->solver->corners, corner))
            continue;
        const struct detour_nodes *nodes = nodes_of(detours, search, corner);
        for (size_t j = 0; j < nodes->count; j++)
            detour_offer(search, &nodes->items[j], !detours->grid->door_count);
    }
}

/* The bend before a corner may yet slide, so the lines both ways round the corner are offered. */
static void spread(void *context, struct detour_search *search, const struct detour_node *from,
                   int64_t reach_mm) {
    const struct grid_detours *detours = context;
    struct corners *corners = &detours->solver->corners;
    struct grid_corner *corner = from->owner;
    if (!corner) {
        offer_lines(detours, search, corners_around(corners, from->at, reach_mm), reach_mm);
        return;
    }
    for (int64_t way = 0; way <= corner->is_wall; way++) {
        struct grid_vector heading = {way * corner->diagonal.x, 0};
        offer_lines(detours, search, corners_beyond(corners, corner, heading, reach_mm), reach_mm);
    }
}

struct corner_snags {
    struct pull *pull;
    const struct facet *swept;
    int32_t height_mm;
};

static void snag_on_corner(void *context, struct point at) {
    const struct corner_snags *snags = context;
    pull_snag_on(snags->pull, snags->swept, (struct point){at.x, -SCREEN_SKIN_MM, at.z},
                 (struct point){at.x, snags->height_mm + SCREEN_SKIN_MM, at.z});
}

static void add_snags(void *context, struct pull *pull, const struct facet *swept) {
    const struct grid_detours *detours = context;
    struct box box = box_around(swept->corners, 3);
    corners_visit(&detours->solver->corners,
                  (struct rectangle){{box.low[0], box.high[0]}, {box.low[2], box.high[2]}},
                  snag_on_corner, &(struct corner_snags){pull, swept, detours->grid->height_mm});
}

static int64_t pass_doors(void *context, const bend_list *way, struct hearing_trace *trace) {
    const struct grid_detours *detours = context;
    doors_trace(detours->solver->pool, detours->solver->world, trace);
    int64_t loss = loss_at(context, way->items[0].at);
    for (size_t i = 1; i < way->count; i++)
        loss = loss_along(detours, way->items[i - 1].at, way->items[i].at, loss);
    return most_gain(loss);
}

struct detour_level grid_detour_level(struct grid_solver *solver) {
    struct grid_detours *detours = POOL_NEW(solver->pool, struct grid_detours);
    *detours = (struct grid_detours){.solver = solver, .grid = world_grid(solver->world)};
    return (struct detour_level){.context = detours,
                                 .air = {0, detours->grid->height_mm},
                                 .start = start,
                                 .loss_at = loss_at,
                                 .cross = cross,
                                 .most_gain = most_gain,
                                 .spread = spread,
                                 .add_snags = add_snags,
                                 .pass_doors = pass_doors};
}
