/* Picks the nearest or a random point among all the regions that links lead to. */
#include "nav/links/planner.h"
#include "world/plane.h"

/* A region's size is estimated from the rectangle around this many random points. */
enum { SAMPLES = 8, UNIT_MM = 100, WIDEST_MM = 10000000 };

struct spot_query {
    struct link_planner *planner;
    struct point from, to;
    int64_t within_mm;
    struct random *random;
    struct point at;
    bool found;
};

/* Returns a point in each region that only links lead to. */
static struct points find_landings(struct link_planner *planner, struct point from) {
    links_begin_query(planner);
    links_find_regions(planner);
    const uint32_t *region_of = planner->regions.of_end;
    const bool *starts_in = links_regions_at(planner, from, true);
    bool *reached = LINKS_SCRATCH(planner, bool, planner->regions.count);
    uint32_t *queue = LINKS_SCRATCH(planner, uint32_t, planner->regions.count);
    struct point *landings = LINKS_SCRATCH(planner, struct point, planner->regions.count);
    size_t queued = 0;
    size_t count = 0;
    for (uint32_t region = 1; region < planner->regions.count; region++) {
        reached[region] = starts_in[region];
        if (reached[region])
            queue[queued++] = region;
    }
    for (size_t next = 0; next < queued; next++) {
        for (size_t arc = 0; arc < planner->end_count; arc++) {
            uint32_t beyond = region_of[arc ^ 1];
            if (region_of[arc] != queue[next] || reached[beyond] || !link_arc_is_open(planner, arc))
                continue;
            reached[beyond] = true;
            queue[queued++] = beyond;
            landings[count++] = link_end_at(planner, arc ^ 1);
        }
    }
    return (struct points){landings, count};
}

static void find_nearer(void *context) {
    struct spot_query *query = context;
    struct point floor = world_floor_below(query->planner->world, query->to);
    int64_t least_mm = query->found ? point_distance(query->at, floor) : NO_WAY_MM;
    if (!least_mm)
        return;
    struct points landings = find_landings(query->planner, query->from);
    for (size_t i = 0; i < landings.count; i++) {
        struct point at;
        if (!nav_nearest_reachable(query->planner->nav, landings.items[i], query->to,
                                   query->within_mm, &at) ||
            point_distance(at, floor) >= least_mm)
            continue;
        least_mm = point_distance(at, floor);
        query->at = at;
        query->found = true;
    }
}

/* Draws a point within the query's reach from the region that holds `centre`. Returns roughly how
 * much of the region is within that reach, or 0 if it drew no point. */
static int64_t sample_region(const struct spot_query *query, struct point centre,
                             struct point *chosen) {
    int64_t within_mm = query->within_mm;
    int64_t around_mm = within_mm ? within_mm + point_distance(centre, query->from) : 0;
    struct point2 samples[SAMPLES];
    int64_t accepted = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        struct point at;
        if (!nav_random_reachable(query->planner->nav, centre, around_mm, query->random, &at))
            return 0;
        samples[i] = point2_of(at);
        if (within_mm && point_distance(at, query->from) > within_mm)
            continue;
        *chosen = at;
        accepted++;
    }
    struct rectangle box = rectangle_around(samples, SAMPLES);
    int64_t width_mm = fixed_min((int64_t)box.x.greatest - box.x.least, WIDEST_MM);
    int64_t depth_mm = fixed_min((int64_t)box.z.greatest - box.z.least, WIDEST_MM);
    return accepted * (width_mm / UNIT_MM + 1) * (depth_mm / UNIT_MM + 1);
}

/* Each region replaces the choice so far, with its share of the sizes so far. */
static void choose_region(void *context) {
    struct spot_query *query = context;
    struct points landings = find_landings(query->planner, query->from);
    struct point at;
    int64_t total = landings.count ? sample_region(query, query->from, &at) : 0;
    for (size_t i = 0; i < landings.count; i++) {
        struct point centre = landings.items[i];
        if (query->within_mm && !nav_nearest_reachable(query->planner->nav, centre, query->from,
                                                       query->within_mm, &centre))
            continue;
        int64_t size = sample_region(query, centre, &at);
        total += size;
        if (size && random_between(query->random, 1, total) <= size)
            query->at = at;
    }
}

enum status links_nearest_reachable(struct link_planner *planner, struct point from,
                                    struct point to, int64_t within_mm, struct point *at,
                                    bool *found, struct error *error) {
    struct spot_query query = {.planner = planner, .from = from, .to = to, .within_mm = within_mm};
    query.found = nav_nearest_reachable(planner->nav, from, to, within_mm, &query.at);
    if (planner->links.count && pool_run(&planner->pool, find_nearer, &query, error))
        return error->status;
    *at = query.at;
    *found = query.found;
    return STATUS_OK;
}

enum status links_random_reachable(struct link_planner *planner, struct point from,
                                   int64_t within_mm, struct random *random, struct point *at,
                                   bool *found, struct error *error) {
    struct spot_query query = {
        .planner = planner, .from = from, .within_mm = within_mm, .random = random};
    *found = nav_random_reachable(planner->nav, from, within_mm, random, &query.at);
    if (*found && planner->links.count && pool_run(&planner->pool, choose_region, &query, error))
        return error->status;
    *at = query.at;
    return STATUS_OK;
}
