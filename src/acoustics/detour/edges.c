/* Finds the uncovered parts of an edge, by cutting out each part that is inside a screen. */
#include "acoustics/detour/edges.h"

#include "base/sort.h"
#include "world/edit.h"

enum {
    TRIMMED_MM = 2,          /* off each end of a covered part, for rounding */
    MOST_KEPT_SOLIDS = 4096, /* beyond this, the cache is emptied before the next search */
};

const uint8_t box_edge_corners[BOX_EDGES][2] = {{0, 1}, {2, 3}, {4, 5}, {6, 7}, {0, 2}, {1, 3},
                                                {4, 6}, {5, 7}, {0, 4}, {1, 5}, {2, 6}, {3, 7}};

struct kept_edges {
    struct sound_edge *first;
};

/* Sound can go round an edge only if both faces are exposed there. So the edge is tested together
 * with a line beside each face. */
struct edge_cut {
    struct sound_edges *edges;
    const struct solid *owner;
    struct point lines[3][2];
    size_t line_count;
};

static bool add_cover(void *context, const struct solid *solid) {
    const struct edge_cut *cut = context;
    struct sound_edges *edges = cut->edges;
    for (size_t i = 0; i < cut->line_count && solid != cut->owner; i++) {
        struct screen_span inside;
        if (screen_clip(solid, cut->lines[i][0], cut->lines[i][1], &inside) &&
            screens_include(&edges->screens, solid))
            VEC_PUSH(edges->arena.pool, &edges->covered, inside);
    }
    return false;
}

static void add_part(struct sound_edge **list, const struct sound_edge *whole, int64_t from_mm,
                     int64_t to_mm, struct arena *arena) {
    if (to_mm <= from_mm)
        return;
    struct sound_edge *part = arena_alloc(arena, 1, sizeof *part);
    *part = *whole;
    part->ends[0] = sound_edge_point(whole, from_mm);
    part->ends[1] = sound_edge_point(whole, to_mm);
    part->length_mm = to_mm - from_mm;
    part->next = *list;
    *list = part;
}

/* Adds the uncovered parts of an edge, of which only the ends and normals are set, to a list. */
static void add_uncovered(struct sound_edges *edges, const struct solid *owner,
                          struct sound_edge whole, struct sound_edge **list, struct arena *arena) {
    struct point a = whole.ends[0];
    struct point b = whole.ends[1];
    whole.length_mm = point_distance(a, b);
    whole.direction = unit_along(vector_between(a, b));
    struct edge_cut cut = {edges, owner, {{a, b}}, 1};
    for (size_t face = 0; face < 2 && owner; face++, cut.line_count++)
        for (size_t end = 0; end < 2; end++)
            cut.lines[cut.line_count][end] =
                moved(whole.ends[end], whole.normals[face], -EDGE_PROBE_MM);
    edges->covered.count = 0;
    world_solids_along(edges->screens.world, point2_of(a), point2_of(b), 2 * EDGE_PROBE_MM,
                       BLOCKS_SOUND, add_cover, &cut);
    sort_items(edges->covered.items, edges->covered.count, sizeof(struct screen_span),
               sort_by_number);
    int64_t from_mm = 0;
    for (size_t i = 0; i < edges->covered.count; i++) {
        struct screen_span span = edges->covered.items[i];
        add_part(list, &whole, from_mm,
                 fixed_scale(whole.length_mm, span.from, SCREEN_WHOLE) - TRIMMED_MM, arena);
        from_mm =
            fixed_max(from_mm, fixed_scale(whole.length_mm, span.to, SCREEN_WHOLE) + TRIMMED_MM);
    }
    add_part(list, &whole, from_mm, whole.length_mm, arena);
}

/* Returns the normal of the face that a corner is on, across one of the solid's own axes. */
static struct vector normal_at(const struct solid *solid, unsigned corner, unsigned axis) {
    int32_t out = corner >> axis & 1 ? UNIT : -UNIT;
    struct point local = {axis == 0 ? out : 0, axis == 1 ? out : 0, axis == 2 ? out : 0};
    return vector_between((struct point){0}, point_offset((struct point){0}, solid->facing, local));
}

const struct sound_edge *sound_edges_of(struct sound_edges *edges, const struct solid *solid) {
    struct kept_edges *kept = map_get(&edges->by_solid, (uintptr_t)solid);
    if (kept)
        return kept->first;
    kept = arena_alloc(&edges->arena, 1, sizeof *kept);
    for (unsigned i = 0; i < BOX_EDGES; i++) {
        const uint8_t *corners = box_edge_corners[i];
        unsigned axis = i / 4;
        struct sound_edge whole = {.ends = {screen_corner(solid, corners[0], EDGE_LIFT_MM),
                                            screen_corner(solid, corners[1], EDGE_LIFT_MM)},
                                   .normals = {normal_at(solid, corners[0], (axis + 1) % 3),
                                               normal_at(solid, corners[0], (axis + 2) % 3)}};
        add_uncovered(edges, solid, whole, &kept->first, &edges->arena);
    }
    map_put(edges->arena.pool, &edges->by_solid, (uintptr_t)solid, kept);
    return kept->first;
}

const struct sound_edge *sound_edges_along(struct sound_edges *edges, struct point a,
                                           struct point b, struct arena *arena) {
    struct sound_edge *list = NULL;
    add_uncovered(edges, NULL, (struct sound_edge){.ends = {a, b}}, &list, arena);
    return list;
}

static bool have_screens_changed(struct sound_edges *edges) {
    const struct world *world = edges->screens.world;
    while (edges->last_edit < world_last_edit(world)) {
        const struct world_edit *edit = world_edit(world, ++edges->last_edit);
        if (!edit || (edit_is_of_solid(edit) && (edit->blocks & BLOCKS_SOUND))) {
            edges->last_edit = world_last_edit(world);
            return true;
        }
    }
    return false;
}

void sound_edges_refresh(struct sound_edges *edges, const struct screens *screens) {
    const struct screens all = {.world = screens->world};
    bool left_some_out = edges->leaves_some_out;
    edges->screens = *screens;
    edges->leaves_some_out = screens_stop(&all, screens->ends[0], screens->ends[0]) ||
                             screens_stop(&all, screens->ends[1], screens->ends[1]);
    if (have_screens_changed(edges) || left_some_out || edges->leaves_some_out ||
        edges->by_solid.count > MOST_KEPT_SOLIDS) {
        map_release(edges->arena.pool, &edges->by_solid);
        arena_reset(&edges->arena);
    }
}

struct edge_view sound_edge_view(const struct sound_edge *edge, struct point at) {
    int64_t along_mm = along(edge->direction, edge->ends[0], at);
    return (struct edge_view){along_mm, point_distance(sound_edge_point(edge, along_mm), at)};
}

/* Unfolded about the edge, the path is straight. */
int64_t sound_edge_best_mm(const struct sound_edge *edge, struct edge_view a, struct edge_view b) {
    return fixed_clamp(a.along_mm + fixed_scale(b.along_mm - a.along_mm, a.across_mm,
                                                fixed_max(a.across_mm + b.across_mm, 1)),
                       0, edge->length_mm);
}
