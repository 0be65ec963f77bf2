/* A built mesh with a world and a planner on it. */
#include "site.h"

#include "support/test.h"

struct site site_at(int index) {
    struct random random = {(uint64_t)index, 0};
    struct site site = {.built.facing = index < 3 ? index * 45000 : index * 15731};
    site.built.origin.x = (int32_t)random_between(&random, -900000000, 900000000);
    site.built.origin.y = (int32_t)random_between(&random, -900000000, 900000000);
    site.built.origin.z = (int32_t)random_between(&random, -900000000, 900000000);
    return site;
}

void open_site(struct site *site) {
    struct error error;
    site->level = built_level(&site->built);
    REQUIRE_OK(world_create(site->level, &site->world, &error), error);
    REQUIRE_OK(nav_create(site->world, &site->nav, &error), error);
}

void close_site(struct site *site) {
    nav_destroy(site->nav);
    world_destroy(site->world);
    level_destroy(site->level);
}

struct point at(const struct site *site, int64_t x, int64_t y, int64_t z) {
    return built_point(&site->built, x, y, z);
}

struct point in_plan(const struct site *site, struct point point) {
    struct point origin = site->built.origin;
    return point_offset((struct point){0}, FULL_TURN - site->built.facing,
                        (struct point){point.x - origin.x, point.y - origin.y, point.z - origin.z});
}

struct nav_path plan(struct site *site, struct point from, struct point to) {
    struct nav_path path;
    struct error error;
    REQUIRE_OK(nav_plan(site->nav, from, to, &path, &error), error);
    for (size_t i = 1; i < path.points.count; i++)
        REQUIRE(world_can_walk(site->world, path.points.items[i - 1], path.points.items[i]),
                "leg %zu of %zu cannot be walked", i, path.points.count - 1);
    return path;
}
