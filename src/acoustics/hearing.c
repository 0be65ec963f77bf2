/* Passes queries on to the grid or mesh solver and then to the search for detours, explains their
 * answers, and places ears. */
#include "acoustics/hearing.h"

#include "acoustics/grid/solver.h"
#include "acoustics/mesh/solver.h"
#include "world/mesh.h"

#include <stdlib.h>

/* To explain why a noise is not heard, the search goes this far beyond its range. */
enum { EXPLAINED_EXTRA_MM = 100000 };
/* The distance kept from the surface under an entity, and from a ceiling above it. */
enum { EAR_CLEARANCE_MM = 10 };
enum { STAIR_MM = 1000 }; /* more than any step rises, and less than any storey */

struct hearing {
    struct pool pool;
    const struct world *world;
    struct sector_source source;
    /* Made when they are first needed: */
    struct mesh_solver *mesh;
    struct grid_solver *grid;
    struct detours *detours;
    struct hearing_query query;
    bool is_explained;
    VEC(struct hearing_trace) traces; /* by check, and never shrinking */
};

enum status hearing_create(const struct world *world, struct hearing **hearing,
                           struct error *error) {
    *hearing = calloc(1, sizeof **hearing);
    if (!*hearing)
        return error_no_memory(error);
    (*hearing)->world = world;
    return STATUS_OK;
}

void hearing_stream_from(struct hearing *hearing, struct sector_source source) {
    hearing->source = source;
}

static void release_caches(struct hearing *hearing) {
    mesh_solver_release(hearing->mesh);
    pool_release(&hearing->pool);
    *hearing = (struct hearing){.world = hearing->world, .source = hearing->source};
}

void hearing_destroy(struct hearing *hearing) {
    if (hearing)
        release_caches(hearing);
    free(hearing);
}

size_t hearing_resident_bytes(const struct hearing *hearing) {
    return hearing->pool.live_bytes;
}

static bool is_uneven(const struct world *world, struct point floor) {
    for (int64_t facing = 0; facing < FULL_TURN; facing += FULL_TURN / 4) {
        struct point beside = point_offset(floor, facing, (struct point){0, 0, STAIR_MM / 2});
        int64_t rise_mm = fixed_abs((int64_t)world_floor_below(world, beside).y - floor.y);
        if (rise_mm > EAR_CLEARANCE_MM && rise_mm < STAIR_MM)
            return true;
    }
    return false;
}

/* Returns whether the feet are on a floor. They may be up to a step below it, but only on stairs or
 * by a kerb. An entity that far below an even floor, with air beneath it, is hanging from the
 * ceiling. */
static bool is_standing(const struct world *world, struct point feet) {
    if (!world_on_floor(world, feet))
        return false;
    struct point floor = world_floor_below(world, feet);
    return floor.y - feet.y <= EAR_CLEARANCE_MM || is_uneven(world, floor) ||
           !rays_clear(world, feet, point_make(feet.x, feet.y - STAIR_MM, feet.z), RAY_WALLS);
}

struct point hearing_ear(const struct world *world, struct point feet) {
    struct point ear = point_make(feet.x, (int64_t)feet.y + HEARING_EAR_HEIGHT_MM, feet.z);
    struct point from = point_make(feet.x, (int64_t)feet.y + EAR_CLEARANCE_MM, feet.z);
    struct point to = point_make(feet.x, (int64_t)ear.y + EAR_CLEARANCE_MM, feet.z);
    int64_t free_mm = 0;
    if (is_standing(world, feet))
        return ear;
    if (rays_first_hit(world, from, to, RAY_WALLS, &free_mm) && !world_in_wall(world, from))
        ear.y = feet.y + (int32_t)free_mm;
    struct screens screens = {world, {from, from}, true};
    if (screens_first_hit(&screens, from, to, &free_mm))
        ear.y = (int32_t)fixed_min(ear.y, feet.y + free_mm);
    return ear;
}

static void answer_in_the_open(struct hearing *hearing) {
    const struct hearing_query *query = &hearing->query;
    for (size_t i = 0; i < query->count; i++) {
        struct hearing_check *check = &query->checks[i];
        if (check->direct_mm <= check->range_mm &&
            rays_clear(hearing->world, query->source, check->ear, RAY_WALLS))
            query_offer_line(&hearing->pool, query, check, query->source, check->ear, FULL_GAIN);
    }
}

static void answer_without_solids(struct hearing *hearing) {
    if (world_grid(hearing->world)) {
        if (!hearing->grid)
            hearing->grid = grid_solver_create(&hearing->pool, hearing->world);
        grid_solver_answer(hearing->grid, &hearing->query);
    } else if (level_mesh(world_level(hearing->world))) {
        if (!hearing->mesh)
            hearing->mesh = mesh_solver_create(&hearing->pool, hearing->world, hearing->source);
        mesh_solver_answer(hearing->mesh, &hearing->query);
    } else {
        answer_in_the_open(hearing);
    }
}

static void take_detours(struct hearing *hearing) {
    if (!hearing->detours)
        hearing->detours = detours_create(&hearing->pool, hearing->world,
                                          hearing->grid   ? grid_detour_level(hearing->grid)
                                          : hearing->mesh ? mesh_solver_detour_level(hearing->mesh)
                                                          : open_detour_level());
    detours_take(hearing->detours, &hearing->query);
}

static void start_traces(struct hearing *hearing) {
    while (hearing->traces.count < hearing->query.count)
        VEC_PUSH(&hearing->pool, &hearing->traces, (struct hearing_trace){0});
    hearing->query.traces = hearing->traces.items;
    for (size_t i = 0; i < hearing->query.count; i++)
        hearing->traces.items[i].points.count = hearing->traces.items[i].doors.count = 0;
}

static void answer(void *context) {
    struct hearing *hearing = context;
    bool has_screens = world_has_solids(hearing->world, BLOCKS_SOUND);
    if (has_screens || hearing->is_explained)
        start_traces(hearing);
    answer_without_solids(hearing);
    if (has_screens)
        take_detours(hearing);
    if (hearing->mesh)
        mesh_solver_trim(hearing->mesh);
}

static enum status run_query(struct hearing *hearing, struct hearing_query query, bool is_explained,
                             struct error *error) {
    for (size_t i = 0; i < query.count; i++) {
        struct hearing_check *check = &query.checks[i];
        check->heard = false;
        check->path_mm = check->level = check->gain = 0;
        if (query.spread)
            check->range_mm = query.spread->max_mm;
        check->direct_mm = point_distance(query.source, check->ear);
    }
    hearing->query = query;
    hearing->is_explained = is_explained;
    enum status status = pool_run(&hearing->pool, answer, hearing, error);
    if (status != STATUS_OK)
        release_caches(hearing);
    return status;
}

enum status hearing_answer(struct hearing *hearing, struct point source,
                           struct hearing_check *checks, size_t count, struct error *error) {
    return run_query(hearing,
                     (struct hearing_query){.source = source, .checks = checks, .count = count},
                     false, error);
}

/* `found` is the check for which `way` was found, perhaps with a longer range. */
static enum hearing_verdict verdict_on(const struct world *world, struct point source,
                                       const struct hearing_check *check,
                                       const struct hearing_check *found,
                                       const struct hearing_way *way) {
    if (check->heard)
        return way->points.count > 2 ? HEARING_WAY_ROUND : HEARING_CLEAR_LINE;
    if (world_in_wall(world, source))
        return HEARING_SOURCE_IN_WALL;
    if (world_in_wall(world, check->ear))
        return HEARING_EAR_IN_WALL;
    if (check->direct_mm > check->range_mm)
        return HEARING_OUT_OF_RANGE;
    if (!found->heard)
        return HEARING_NO_WAY;
    return found->path_mm <= check->range_mm && way->gain < FIXED_ONE ? HEARING_DOORS_IN_THE_WAY
                                                                      : HEARING_WAY_TOO_LONG;
}

static struct hearing_way traced_way(const struct hearing *hearing, int64_t length_mm) {
    const struct hearing_trace *trace = hearing->traces.items;
    int64_t gain = FULL_GAIN;
    for (size_t i = 0; i < trace->doors.count; i++)
        gain = doors_through(hearing->world, trace->doors.items[i].number, gain);
    return (struct hearing_way){.points = {trace->points.items, trace->points.count},
                                .length_mm = length_mm,
                                .doors = trace->doors.items,
                                .door_count = trace->doors.count,
                                .gain = (int32_t)fixed_scale(gain, FIXED_ONE, FULL_GAIN)};
}

enum status hearing_explain(struct hearing *hearing, struct point source,
                            struct hearing_check *check, struct hearing_way *way,
                            struct error *error) {
    if (run_query(hearing, (struct hearing_query){source, check, 1, false, NULL, NULL}, true,
                  error))
        return error->status;
    struct hearing_check found = *check;
    if (!check->heard) {
        found.range_mm = fixed_clamp(check->range_mm, 0, UINT32_MAX) + EXPLAINED_EXTRA_MM;
        if (run_query(hearing, (struct hearing_query){source, &found, 1, true, NULL, NULL}, true,
                      error))
            return error->status;
    }
    *way = traced_way(hearing, found.path_mm);
    /* On a mesh, a closed door may block the graph route even though the taut path misses it. */
    if (!check->heard && found.heard && found.path_mm <= check->range_mm &&
        way->gain == FIXED_ONE) {
        if (run_query(hearing, (struct hearing_query){source, &found, 1, false, NULL, NULL}, true,
                      error))
            return error->status;
        *way = traced_way(hearing, found.path_mm);
    }
    way->verdict = verdict_on(hearing->world, source, check, &found, way);
    return STATUS_OK;
}

enum status hearing_levels(struct hearing *hearing, struct point source,
                           const struct spread *spread, struct hearing_check *checks, size_t count,
                           struct error *error) {
    return run_query(hearing, (struct hearing_query){source, checks, count, false, NULL, spread},
                     false, error);
}

enum status hearing_loudest_way(struct hearing *hearing, struct point source,
                                const struct spread *spread, struct hearing_check *check,
                                struct hearing_way *way, struct error *error) {
    if (run_query(hearing, (struct hearing_query){source, check, 1, false, NULL, spread}, true,
                  error))
        return error->status;
    *way = traced_way(hearing, check->path_mm);
    way->verdict = verdict_on(hearing->world, source, check, check, way);
    return STATUS_OK;
}

/* Casts rays across the sky and counts those that escape. No ray is low, so a street counts as
 * outdoors, and a room with a window hardly at all. */
int32_t hearing_outdoorness_by(const struct sound_rays *rays, struct point at) {
    enum { RINGS = 3, SPOKES = 8, SKY_MM = 200000 };
    static const int32_t spreads_mm[RINGS] = {SKY_MM / 6, SKY_MM / 2, SKY_MM};
    if (world_grid(rays->screens.world) || world_in_wall(rays->screens.world, at))
        return 0;
    int32_t free_rays = 0;
    for (int i = 0; i < RINGS * SPOKES; i++) {
        struct point sky = point_offset(at, (int64_t)i * FULL_TURN / RINGS / SPOKES,
                                        (struct point){0, SKY_MM, spreads_mm[i % RINGS]});
        free_rays += sound_rays_clear(rays, at, sky);
    }
    return free_rays * FIXED_ONE / (RINGS * SPOKES);
}

int32_t hearing_outdoorness(struct hearing *hearing, struct point at) {
    struct sound_rays rays = {.screens = screens_between(hearing->world, at, at)};
    return hearing_outdoorness_by(&rays, rays.screens.ends[0]);
}
