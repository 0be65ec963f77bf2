/* Obstruction comes from rays, and occlusion from the shape of the way through the air. */
#include "audio/soundscape.h"

#include "world/screen.h"

enum { SPREAD_MM = 500, MOST_HALVINGS = 20 };

/* Offsets of the four extra rays around a blocked one: left, right, below and above. */
static const struct point beside[] = {
    {-SPREAD_MM, 0, 0}, {SPREAD_MM, 0, 0}, {0, -SPREAD_MM, 0}, {0, SPREAD_MM, 0}};

/* An extra ray counts as clear only if both ends can reach it. Otherwise it might pass outside a
 * sealed room. */
static int64_t obstruction_between(const struct world *world, struct point source,
                                   struct point ear) {
    const struct sound_rays rays = {.screens = screens_between(world, source, ear)};
    source = rays.screens.ends[0];
    ear = rays.screens.ends[1];
    if (sound_rays_clear(&rays, source, ear))
        return 0;
    int64_t heading = point_heading(source, ear, 0);
    int64_t blocked = 1;
    for (size_t i = 0; i < COUNT_OF(beside); i++) {
        struct point a = point_offset(source, heading, beside[i]);
        struct point b = point_offset(ear, heading, beside[i]);
        blocked += !sound_rays_clear(&rays, a, b) || !sound_rays_clear(&rays, source, a) ||
                   !sound_rays_clear(&rays, b, ear);
    }
    return blocked * FIXED_ONE / (int64_t)(1 + COUNT_OF(beside));
}

/* Returns the distance of `at` from the line through a and b, which are `length_mm` apart. */
static int64_t distance_from_line(struct point at, struct point a, struct point b,
                                  int64_t length_mm) {
    int64_t to_at[] = {(int64_t)at.x - a.x, (int64_t)at.y - a.y, (int64_t)at.z - a.z};
    int64_t to_b[] = {(int64_t)b.x - a.x, (int64_t)b.y - a.y, (int64_t)b.z - a.z};
    uint64_t squared = 0;
    for (size_t i = 0; i < COUNT_OF(to_b); i++) {
        size_t next = (i + 1) % COUNT_OF(to_b);
        int64_t part = fixed_scale(to_at[i] * to_b[next] - to_at[next] * to_b[i], 1, length_mm);
        squared += (uint64_t)(part * part);
    }
    return fixed_sqrt(squared);
}

/* 1 - (1 - min(1, deviation / distance)) / 2^doorways */
static int64_t occlusion_of(const struct hearing_way *way, int64_t direct_mm) {
    const struct point *points = way->points.items;
    size_t last = way->points.count - 1;
    int64_t distance = fixed_max(direct_mm, 1);
    int64_t deviation = 0;
    for (size_t i = 1; i < last; i++)
        deviation =
            fixed_max(deviation, distance_from_line(points[i], points[0], points[last], distance));
    int64_t halvings = fixed_min((int64_t)way->door_count, MOST_HALVINGS);
    return FIXED_ONE -
           fixed_scale(FIXED_ONE, fixed_max(distance - deviation, 0), distance << halvings);
}

struct maybe_int muffling_direction(struct points points) {
    struct point ear = points.items[points.count - 1];
    int64_t heading = -1;
    for (size_t i = points.count - 1; i > 0 && heading < 0; i--)
        heading = point_heading(ear, points.items[i - 1], -1);
    return heading < 0 ? (struct maybe_int){0} : SOME_INT(heading);
}

static void set_muffling(struct audio_cue *cue, int64_t obstruction, int64_t occlusion) {
    cue->obstruction = SOME_INT(obstruction);
    cue->occlusion = SOME_INT(occlusion);
    cue->muffling = SOME_INT(fixed_min(obstruction, occlusion));
}

void muffling_along(const struct world *world, const struct hearing_way *way,
                    struct audio_cue *cue) {
    struct point source = way->points.items[0];
    struct point ear = way->points.items[way->points.count - 1];
    set_muffling(cue, obstruction_between(world, source, ear),
                 occlusion_of(way, point_distance(source, ear)));
}

static void take_way(struct audio_cue *cue, const struct hearing_way *way) {
    set_muffling(cue, cue->obstruction.value, occlusion_of(way, cue->direct_mm.value));
    cue->path_mm = SOME_INT(way->length_mm);
    cue->doorways = (int64_t)way->door_count;
    cue->transmission = SOME_INT(way->gain);
    cue->direction = muffling_direction(way->points);
}

/* The ear takes its direction from what arrives first, so the shortest way that carries well is
 * preferred. Only if that is missing or too faint does the loudest way count, however long. */
enum status muffling_measure(const struct world *world, struct hearing *hearing,
                             struct point source, struct one_off played, struct audio_cue *cue,
                             struct hearing_way *way, struct error *error) {
    int64_t obstruction = obstruction_between(world, source, cue->at);
    int64_t direct_mm = point_distance(source, cue->at);
    cue->kind = AUDIO_MUFFLING;
    cue->direct_mm = SOME_INT(direct_mm);
    set_muffling(cue, obstruction, FIXED_ONE);

    int64_t nearby_mm = obstruction ? gain_nearby_mm(played) : direct_mm;
    struct hearing_check check = {.ear = cue->at, .range_mm = nearby_mm};
    *way = (struct hearing_way){0};
    if (direct_mm <= nearby_mm && hearing_explain(hearing, source, &check, way, error))
        return error->status;
    if (way->points.count && way->gain && way->length_mm <= nearby_mm)
        take_way(cue, way);
    struct spread spread = gain_spread(played);
    if (!obstruction || direct_mm >= spread.max_mm || gain_stays_nearby(played) ||
        (check.heard && gain_of_one_off(played, cue)))
        return STATUS_OK;
    if (hearing_loudest_way(hearing, source, &spread, &check, way, error))
        return error->status;
    if (check.heard && way->gain) {
        take_way(cue, way);
    } else if (gain_of_one_off(played, cue)) { /* by rounding alone; `way` must be the cue's */
        check.range_mm = nearby_mm;
        return hearing_explain(hearing, source, &check, way, error);
    }
    return STATUS_OK;
}
