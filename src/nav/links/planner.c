/* The link planner's life, and its cache of the lengths of walks. */
#include "nav/links/planner.h"

#include "base/hash.h"
#include "world/edit.h"

#include <stdlib.h>

enum { KNOWN_WALKS_AN_END = 64 };

/* A slot of the cache. A newer walk with the same hash replaces it. */
struct known_walk {
    struct point from, to;
    int32_t radius_mm;
    bool used;
    uint64_t edit;
    int64_t length_mm;
};

static void allocate(void *context) {
    struct link_planner *planner = context;
    struct pool *pool = &planner->pool;
    size_t ends = planner->end_count;
    planner->islands.of_end = pool_alloc(pool, ends, sizeof(uint32_t));
    planner->regions.of_end = pool_alloc(pool, ends, sizeof(uint32_t));
    planner->island_labels = pool_alloc(pool, ends + 1, sizeof(uint32_t));
    planner->neighbours = pool_alloc(pool, ends, sizeof *planner->neighbours);
    planner->known_count = ends * KNOWN_WALKS_AN_END;
    planner->known = pool_alloc(pool, planner->known_count, sizeof *planner->known);
}

static int64_t least_rate_of(struct nav_links links) {
    int64_t rate = FIXED_ONE;
    for (size_t i = 0; i < links.count; i++) {
        const struct nav_link *link = &links.items[i];
        int64_t length_mm = fixed_max(point_distance(link->from, link->to), 1);
        rate = fixed_min(rate, link->cost_mm * FIXED_ONE / length_mm);
    }
    return rate;
}

struct link_planner *link_planner_create(const struct world *world, struct nav *nav,
                                         struct nav_links links) {
    struct link_planner *planner = malloc(sizeof *planner);
    struct error error;
    if (!planner)
        return NULL;
    *planner = (struct link_planner){.scratch.pool = &planner->pool,
                                     .roadmap.pool = &planner->pool,
                                     .least_rate = least_rate_of(links),
                                     .world = world,
                                     .nav = nav,
                                     .links = links,
                                     .end_count = 2 * links.count};
    link_planner_set_radius(planner, level_walker_radius_mm(world_level(world)));
    if (!links.count || pool_run(&planner->pool, allocate, planner, &error) == STATUS_OK)
        return planner;
    link_planner_destroy(planner);
    return NULL;
}

void link_planner_destroy(struct link_planner *planner) {
    if (planner)
        pool_release(&planner->pool);
    free(planner);
}

void link_planner_set_radius(struct link_planner *planner, int32_t radius_mm) {
    if (radius_mm != planner->radius_mm)
        planner->islands.fresh = planner->regions.fresh = false;
    planner->radius_mm = radius_mm;
    nav_set_radius(planner->nav, radius_mm);
}

int64_t link_planner_walks_planned(const struct link_planner *planner) {
    return planner->walks_planned;
}

void links_begin_query(struct link_planner *planner) {
    struct error error;
    arena_reset(&planner->scratch);
    if (nav_refresh(planner->nav, &error))
        pool_fail_with(&planner->pool, &error);
    if (planner->edit != world_last_edit(planner->world))
        planner->islands.fresh = planner->regions.fresh = false;
    planner->edit = world_last_edit(planner->world);
    links_find_islands(planner);
}

struct nav_path links_plan_walk(struct link_planner *planner, struct point from, struct point to) {
    struct nav_path path;
    struct error error;
    planner->walks_planned++;
    if (nav_plan(planner->nav, from, to, &path, &error))
        pool_fail_with(&planner->pool, &error);
    return path;
}

static uint64_t hash_point(uint64_t hash, struct point at) {
    return hash_number(hash_number(hash, (uint64_t)(uint32_t)at.x << 32 | (uint32_t)at.z),
                       (uint32_t)at.y);
}

int64_t links_walk_mm(struct link_planner *planner, struct point from, struct point to) {
    uint64_t hash = hash_point(hash_point((uint64_t)planner->radius_mm, from), to);
    struct known_walk *known = &planner->known[hash % planner->known_count];
    if (known->used && known->edit == planner->edit && known->radius_mm == planner->radius_mm &&
        point_equal(known->from, from) && point_equal(known->to, to))
        return known->length_mm;
    struct nav_path path = links_plan_walk(planner, from, to);
    *known = (struct known_walk){.from = from,
                                 .to = to,
                                 .radius_mm = planner->radius_mm,
                                 .used = true,
                                 .edit = planner->edit,
                                 .length_mm = path.found ? path.length_mm : NO_WAY_MM};
    return known->length_mm;
}
