/* Makes the fans of waypoints as a search meets their corners. */
#include "nav/flat/waypoints.h"

enum {
    MOST_WAYPOINTS = 64,
    ROUNDING_MM = 2, /* of two waypoints together */
};

/* Probes with discs that cover all the ground within two coarse polygons of the corner. */
static bool is_crowded(const struct scene *scene, struct point2 corner,
                       const struct unit normals[3]) {
    struct scene probe = *scene;
    probe.radius_mm += scene->radius_mm / 5 + ROUNDING_MM;
    for (size_t i = 0; i < 3; i++)
        if (!scene_has_room(&probe, unit_step(corner, normals[i], probe.radius_mm + 1)))
            return true;
    return false;
}

/* A fan of n stands out from its arc by 0.31 r / n^2. This keeps that within 2.5 mm, so that two
 * fans leave open a gap that is 1 cm wider than the body. */
static size_t fine_count(int32_t radius_mm) {
    size_t count = 2;
    while (count < MOST_WAYPOINTS && 8 * count * count < (size_t)radius_mm)
        count *= 2;
    return count;
}

static struct fan *make_fan(struct fans *fans, const struct block *block, size_t corner) {
    const struct scene *scene = fans->scene;
    const struct point2 centre = block->corners[corner];
    struct unit first = block_normal(block, corner + BLOCK_CORNERS - 1);
    struct unit last = block_normal(block, corner);
    const struct unit coarse[] = {first, unit_halfway(first, last), last};
    bool is_fine = point2_distance(centre, fans->ends[0]) < fans_reach_mm(scene) ||
                   point2_distance(centre, fans->ends[1]) < fans_reach_mm(scene) ||
                   is_crowded(scene, centre, coarse);
    size_t count = is_fine ? fine_count(scene->radius_mm) : 2;
    struct unit normals[MOST_WAYPOINTS + 1];
    normals[0] = first;
    normals[count / 2] = coarse[1];
    normals[count] = last;
    for (size_t step = count / 4; step; step /= 2)
        for (size_t i = step; i < count; i += 2 * step)
            normals[i] = unit_halfway(normals[i - step], normals[i + step]);
    struct point2 points[MOST_WAYPOINTS];
    size_t edges[MOST_WAYPOINTS];
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        points[kept] = unit_mitre(centre, scene->radius_mm, normals[i], normals[i + 1]);
        edges[kept] = i;
        kept += scene_has_room(scene, points[kept]);
    }
    struct fan *fan = arena_alloc(&fans->arena, 1, sizeof *fan + kept * sizeof *fan->items);
    fan->count = kept;
    for (size_t i = 0; i < kept; i++) {
        fan->items[i].at = points[i];
        fan->items[i].before = normals[edges[i]];
        fan->items[i].after = normals[edges[i] + 1];
    }
    return fan;
}

/* A solid's address is aligned, and leaves the top bit clear. It only finds the fan again. */
static uint64_t key_of(const struct block *block, size_t corner) {
    if (block->solid)
        return (uint64_t)(uintptr_t)block->solid + corner;
    return UINT64_C(1) << 63 | (uint64_t)block->corners[corner].x << 32 |
           (uint64_t)block->corners[corner].z;
}

struct fan *fans_at(struct fans *fans, const struct block *block, size_t corner) {
    struct fan *fan = map_get(&fans->by_corner, key_of(block, corner));
    if (!fan) {
        /* Otherwise a wall of n pieces has n fans, each of which looks along all of it. */
        fan = scene_is_seam(fans->scene, block, corner) ? arena_alloc(&fans->arena, 1, sizeof *fan)
                                                        : make_fan(fans, block, corner);
        map_put(fans->arena.pool, &fans->by_corner, key_of(block, corner), fan);
    }
    return fan;
}

void fans_forget(struct fans *fans) {
    map_release(fans->arena.pool, &fans->by_corner);
    arena_reset(&fans->arena);
}

bool waypoint_is_tangent(const struct waypoint *waypoint, enum hand hand, struct point2 a,
                         struct point2 b) {
    const int64_t slack = (int64_t)ROUNDING_MM * UNIT;
    int64_t sign = hand == HAND_LEFT ? 1 : -1;
    return sign * unit_ahead(waypoint->before, a, b) <= slack &&
           sign * unit_ahead(waypoint->after, a, b) >= -slack;
}
