/* Finds which links can be used, and which of their ends a walk can join. */
#include "base/map.h"
#include "base/sort.h"
#include "nav/links/planner.h"
#include "world/solid.h"

static uint32_t island_label(const struct link_planner *planner, size_t end) {
    struct point at = link_end_at(planner, end);
    return world_on_floor(planner->world, at) && !world_solid_around(planner->world, at, 0)
               ? nav_island(planner->nav, at)
               : 0;
}

static uint32_t number_island(struct link_planner *planner, struct map *known, uint32_t label) {
    uint32_t *entry = map_get(known, label);
    if (!entry) {
        entry = &planner->island_labels[planner->islands.count++];
        *entry = label;
        map_put(&planner->pool, known, label, entry);
    }
    return (uint32_t)(entry - planner->island_labels);
}

void links_find_islands(struct link_planner *planner) {
    struct link_areas *islands = &planner->islands;
    struct map known = {0};
    if (islands->fresh)
        return;
    islands->count = 1;
    for (size_t end = 0; end < planner->end_count; end += 2) {
        uint32_t labels[] = {island_label(planner, end), island_label(planner, end + 1)};
        for (size_t i = 0; i < 2; i++)
            islands->of_end[end + i] =
                labels[0] && labels[1] ? number_island(planner, &known, labels[i]) : 0;
    }
    map_release(&planner->pool, &known);
    islands->fresh = true;
}

const bool *links_islands_at(struct link_planner *planner, struct point at) {
    bool *joined = LINKS_SCRATCH(planner, bool, planner->islands.count);
    uint32_t label = nav_island(planner->nav, at);
    for (uint32_t i = 1; i < planner->islands.count; i++)
        joined[i] = planner->island_labels[i] == label;
    return joined;
}

/* A region's end that is nearest to some point. The walk to it is the quickest to plan. */
struct nearest_end {
    uint64_t distance_squared;
    size_t end;
    bool set;
};

static int by_distance(const void *first, const void *second) {
    const struct nearest_end *a = first;
    const struct nearest_end *b = second;
    if (a->distance_squared != b->distance_squared)
        return a->distance_squared < b->distance_squared ? -1 : 1;
    return compare_numbers((int64_t)a->end, (int64_t)b->end);
}

/* Lists one end for each region with this island label, of the ends below `ends`, nearest first.
 * `nearest` has room for every region. Returns how many it has listed. */
static size_t list_regions(const struct link_planner *planner, size_t ends, uint32_t label,
                           struct point at, struct nearest_end *nearest) {
    const struct link_areas *regions = &planner->regions;
    for (uint32_t i = 0; i < regions->count; i++)
        nearest[i].set = false;
    for (size_t end = 0; end < ends; end++) {
        if (!regions->of_end[end] || planner->island_labels[planner->islands.of_end[end]] != label)
            continue;
        struct nearest_end *best = &nearest[regions->of_end[end]];
        uint64_t distance_squared = point_distance_squared(at, link_end_at(planner, end));
        if (!best->set || distance_squared < best->distance_squared)
            *best = (struct nearest_end){distance_squared, end, true};
    }
    size_t count = 0;
    for (uint32_t i = 0; i < regions->count; i++)
        if (nearest[i].set)
            nearest[count++] = nearest[i];
    sort_items(nearest, count, sizeof *nearest, by_distance);
    return count;
}

static uint32_t region_of_end(struct link_planner *planner, size_t end,
                              struct nearest_end *nearest) {
    struct point at = link_end_at(planner, end);
    uint32_t label = planner->island_labels[planner->islands.of_end[end]];
    size_t count = list_regions(planner, end, label, at, nearest);
    for (size_t i = 0; i < count; i++)
        if (links_walk_mm(planner, at, link_end_at(planner, nearest[i].end)) < NO_WAY_MM)
            return planner->regions.of_end[nearest[i].end];
    return planner->regions.count++;
}

void links_find_regions(struct link_planner *planner) {
    struct link_areas *regions = &planner->regions;
    if (regions->fresh)
        return;
    struct nearest_end *nearest =
        LINKS_SCRATCH(planner, struct nearest_end, planner->end_count + 1);
    regions->count = 1;
    arena_reset(&planner->roadmap);
    for (size_t end = 0; end < planner->end_count; end++) {
        planner->neighbours[end] = (struct link_ends){0};
        regions->of_end[end] =
            planner->islands.of_end[end] ? region_of_end(planner, end, nearest) : 0;
    }
    regions->fresh = true;
}

const bool *links_regions_at(struct link_planner *planner, struct point at, bool leaves) {
    const struct link_areas *regions = &planner->regions;
    bool *joined = LINKS_SCRATCH(planner, bool, regions->count);
    struct nearest_end *nearest = LINKS_SCRATCH(planner, struct nearest_end, regions->count);
    size_t count =
        list_regions(planner, planner->end_count, nav_island(planner->nav, at), at, nearest);
    for (size_t i = 0; i < count; i++) {
        struct point end = link_end_at(planner, nearest[i].end);
        joined[regions->of_end[nearest[i].end]] =
            links_walk_mm(planner, leaves ? at : end, leaves ? end : at) < NO_WAY_MM;
    }
    return joined;
}
