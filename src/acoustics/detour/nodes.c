/* Places a search's nodes on the edges of screens. Each edge gets one at its best point, and more
 * to each side of that, in case the best is hidden. */
#include "acoustics/detour/search.h"

enum {
    SPACING_MM = 700,  /* less than a doorway, which may be all that is exposed of an edge */
    SPACING_PARTS = 8, /* far from the best point, the spacing is this part of the distance */
};

struct band {
    struct detour_search *search;
    int64_t above_mm, most_mm;
};

struct detour_node detour_node_at(const struct detour_search *search, struct point at) {
    return (struct detour_node){
        .at = at, .to_goal_mm = point_distance(at, search->goal.at), .lossless_mm = INT64_MAX};
}

static int64_t best_mm(const struct detour_search *search, const struct sound_edge *edge) {
    return sound_edge_best_mm(edge, sound_edge_view(edge, search->start.at),
                              sound_edge_view(edge, search->goal.at));
}

static struct detour_node node_along(const struct detour_search *search,
                                     const struct sound_edge *edge, int64_t along_mm) {
    struct detour_node node = detour_node_at(search, sound_edge_point(edge, along_mm));
    node.edge = edge;
    return node;
}

struct detour_nodes detour_nodes_along(struct detour_search *search, struct point a, struct point b,
                                       void *owner, size_t index) {
    const struct sound_edge *parts = sound_edges_along(search->edges, a, b, &search->arena);
    struct detour_nodes nodes = {0};
    for (const struct sound_edge *part = parts; part; part = part->next)
        nodes.count++;
    nodes.items = arena_alloc(&search->arena, nodes.count, sizeof *nodes.items);
    for (struct detour_node *node = nodes.items; parts; parts = parts->next, node++) {
        *node = node_along(search, parts, best_mm(search, parts));
        node->owner = owner;
        node->index = index;
    }
    return nodes;
}

/* Most edges are not exposed: they rest on a floor, or against a wall or a ceiling. */
static bool is_exposed(const struct detour_level *level, const struct detour_node *node) {
    for (size_t face = 0; face < 2; face++)
        if (level->cross(level->context, node->at,
                         moved(node->at, node->edge->normals[face], -EDGE_PROBE_MM),
                         0) == DETOUR_BLOCKED)
            return false;
    return true;
}

/* Returns false if the point is beyond the band. */
static bool try_node(const struct band *band, const struct sound_edge *edge, int64_t along_mm) {
    struct detour_search *search = band->search;
    struct detour_node node = node_along(search, edge, along_mm);
    int64_t least_mm = point_distance(search->start.at, node.at) + node.to_goal_mm;
    if (least_mm > band->above_mm && least_mm <= band->most_mm &&
        is_exposed(search->level, &node)) {
        struct detour_node *kept = arena_alloc(&search->arena, 1, sizeof *kept);
        *kept = node;
        VEC_PUSH(search->arena.pool, &search->on_screens, kept);
    }
    return least_mm <= band->most_mm;
}

/* Goes from the best point towards one end of the edge, which is `room_mm` away. */
static void follow_edge(const struct band *band, const struct sound_edge *edge, int64_t from_mm,
                        int64_t sign, int64_t room_mm) {
    for (int64_t gone_mm = 0; room_mm - gone_mm > SPACING_MM / 2;) {
        gone_mm = fixed_min(gone_mm + fixed_max(SPACING_MM, gone_mm / SPACING_PARTS), room_mm);
        if (!try_node(band, edge, from_mm + sign * gone_mm))
            return;
    }
}

static bool add_nodes(void *context, const struct solid *solid) {
    const struct band *band = context;
    struct detour_search *search = band->search;
    const struct detour_level *level = search->level;
    if (!screens_include(&search->edges->screens, solid))
        return false;
    for (const struct sound_edge *edge = sound_edges_of(search->edges, solid); edge;
         edge = edge->next) {
        if (!extent_meets(level->air, (struct extent){edge->ends[0].y, edge->ends[1].y}))
            continue;
        int64_t from_mm = best_mm(search, edge);
        if (!try_node(band, edge, from_mm) || (edge->direction.y && !level->has_storeys))
            continue;
        follow_edge(band, edge, from_mm, -1, from_mm);
        follow_edge(band, edge, from_mm, 1, edge->length_mm - from_mm);
    }
    return false;
}

void detour_add_screen_nodes(struct detour_search *search, int64_t above_mm, int64_t most_mm) {
    int64_t direct_mm = search->start.to_goal_mm;
    int64_t half_width_mm =
        fixed_sqrt((uint64_t)fixed_max((most_mm - direct_mm + 2) * (most_mm + direct_mm), 0)) / 2;
    world_solids_along(search->edges->screens.world, point2_of(search->start.at),
                       point2_of(search->goal.at), (int32_t)half_width_mm + EDGE_PROBE_MM,
                       BLOCKS_SOUND, add_nodes, &(struct band){search, above_mm, most_mm});
}
