/* A mesh, as a search for detours sees it. Its nodes are the waypoints of the acoustic graph, and
 * its hops are tested against screens as they are used. */
#include "acoustics/mesh/solver.h"

#include "acoustics/detour/search.h"
#include "acoustics/mesh/doors.h"
#include "acoustics/mesh/flood.h"

enum {
    STRETCH_MM = 1400, /* how much of its edge a waypoint stands for, to each side */
    NEAR_MM = 800,     /* a screen this near may hide it */
};

struct waypoint_nodes {
    struct detour_node own;
    struct detour_nodes parts;
};

struct mesh_detours {
    struct sound_graph *graph;
    struct mesh_doors *doors;
};

static int64_t cross(void *context, struct point a, struct point b, int64_t loss) {
    const struct mesh_detours *detours = context;
    enum sightline line = sightline_between(&detours->graph->lines, a, b);
    if (line == SIGHTLINE_BLOCKED)
        return DETOUR_BLOCKED;
    return line == SIGHTLINE_CLEAR || detours->doors->are_ignored
               ? loss
               : fixed_min(loss + loss_along(detours->doors->world, a, b), LOSS_TOTAL);
}

static int64_t most_gain(int64_t loss) {
    return loss_most_gain((int32_t)loss);
}

struct waypoint_search {
    const struct screens *screens;
    struct point at;
};

static bool is_near(void *context, const struct solid *solid) {
    const struct waypoint_search *search = context;
    return extent_holds(extent_grown(solid->y, NEAR_MM), search->at.y) &&
           solid_distance_mm(solid, point2_of(search->at)) <= NEAR_MM &&
           screens_include(search->screens, solid);
}

/* A screen may hide a waypoint and not the rest of its edge. So near one, each uncovered part of
 * the edge gets a node too. */
static void add_parts(struct detour_search *search, const struct waypoint *waypoint,
                      struct waypoint_nodes *nodes) {
    struct screens *screens = &search->edges->screens;
    struct point2 at = point2_of(waypoint->at);
    if (vector_is_zero(waypoint_edge(waypoint)) ||
        !world_solids_along(screens->world, at, at, NEAR_MM, BLOCKS_SOUND, is_near,
                            &(struct waypoint_search){screens, waypoint->at}))
        return;
    struct vector direction = unit_along(waypoint_edge(waypoint));
    nodes->parts = detour_nodes_along(search, moved(waypoint->at, direction, -STRETCH_MM),
                                      moved(waypoint->at, direction, STRETCH_MM), nodes->own.owner,
                                      nodes->own.index);
}

/* No route needs the waypoints far outside the mesh, so they get a length that nothing beats. */
static struct waypoint_nodes *nodes_of(const struct mesh_detours *detours,
                                       struct detour_search *search, struct graph_block *block) {
    struct waypoint_nodes *nodes = map_get(&search->of_level, (uintptr_t)block);
    if (nodes)
        return nodes;
    struct box air = flood_air(detours->graph);
    nodes = arena_alloc(&search->arena, block->count, sizeof *nodes);
    for (size_t i = 0; i < block->count; i++) {
        struct detour_node *own = &nodes[i].own;
        *own = detour_node_at(search, block->waypoints[i].at);
        own->owner = block;
        own->index = i;
        if (box_distance_squared(&air, own->at))
            own->lossless_mm = -1;
        else
            add_parts(search, &block->waypoints[i], &nodes[i]);
    }
    map_put(search->arena.pool, &search->of_level, (uintptr_t)block, nodes);
    return nodes;
}

static void offer(struct detour_search *search, struct waypoint_nodes *nodes, bool is_open) {
    detour_offer(search, &nodes->own, is_open);
    for (size_t i = 0; i < nodes->parts.count; i++)
        detour_offer(search, &nodes->parts.items[i], false);
}

static void offer_hops(const struct mesh_detours *detours, struct detour_search *search,
                       const struct detour_node *from) {
    const struct hops *hops = sound_graph_hops(detours->graph, from->owner, from->index);
    for (const struct hop *hop = hops->items, *end = hop + hops->count; hop < end;) {
        int side = hop->side;
        struct waypoint_nodes *nodes =
            nodes_of(detours, search, sound_graph_beside(detours->graph, from->owner, side));
        for (; hop < end && hop->side == side; hop++)
            offer(search, &nodes[hop->waypoint], !hop->meets_door && !from->edge);
    }
}

static void spread(void *context, struct detour_search *search, const struct detour_node *from,
                   int64_t reach_mm) {
    const struct mesh_detours *detours = context;
    if (from->owner) {
        offer_hops(detours, search, from);
        return;
    }
    struct point entry = flood_entry(detours->graph, from->at);
    for (int side = 0; side < CUBE_PARTS; side++) {
        struct cube cube = cube_beside(cube_of(entry, BLOCK_MM), side);
        struct box box = cube_box(cube, BLOCK_MM, 0);
        if (!sound_graph_is_near(cube, entry) ||
            fixed_sqrt(box_distance_squared(&box, from->at)) +
                    fixed_sqrt(box_distance_squared(&box, search->goal.at)) >
                reach_mm)
            continue;
        struct graph_block *block = sound_graph_block(detours->graph, cube);
        struct waypoint_nodes *nodes = nodes_of(detours, search, block);
        for (size_t i = 0; i < block->count; i++)
            if (waypoint_reaches(&block->waypoints[i], entry))
                offer(search, &nodes[i], false);
    }
}

static void take_route(void *context, struct pull *pull) {
    const struct mesh_detours *detours = context;
    mesh_doors_take_route(detours->doors, &pull->way);
    pull->collider = &detours->graph->collider;
    pull->avoids = mesh_doors_avoids;
    pull->context = detours->doors;
}

static int64_t pass_doors(void *context, const bend_list *way, struct hearing_trace *trace) {
    const struct mesh_detours *detours = context;
    int64_t gain = mesh_doors_pass(detours->doors, way);
    mesh_doors_trace(detours->doors, false, trace);
    return gain;
}

struct detour_level mesh_detour_level(struct sound_graph *graph, struct mesh_doors *doors) {
    struct mesh_detours *detours = POOL_NEW(graph->pool, struct mesh_detours);
    *detours = (struct mesh_detours){graph, doors};
    return (struct detour_level){.context = detours,
                                 .air = {-POINT_LIMIT_MM, POINT_LIMIT_MM},
                                 .has_storeys = true,
                                 .cross = cross,
                                 .most_gain = most_gain,
                                 .spread = spread,
                                 .take_route = take_route,
                                 .pass_doors = pass_doors};
}
