/* Listening at every square of a sound map. */
#include "apps/soundmap/soundmap.h"

#include "audio/gain.h"

/* The most squares that are tested in one search, which bounds its memory. */
enum { BATCH = 1 << 16 };

struct map_survey {
    struct soundmap *map;
    struct hearing_check *checks;
    size_t *squares, count;
};

int64_t soundmap_loudness(const struct map_source *source, int64_t level) {
    return fixed_div_ceil(gain_of_loop(level, source->sound->volume), GAIN_ONE / FULL_LEVEL);
}

static void hear_source(struct map_survey *survey, uint32_t number) {
    struct soundmap *map = survey->map;
    struct map_source *source = &map->sources.items[number - 1];
    struct error error;
    if (hearing_levels(map->hearing, hearing_ear(map->world, source->at), &source->sound->spread,
                       survey->checks, survey->count, &error))
        pool_fail_with(&map->pool, &error);
    for (size_t i = 0; i < survey->count; i++) {
        size_t square = survey->squares[i];
        int64_t loudness = soundmap_loudness(source, survey->checks[i].level);
        source->heard_count += loudness > 0;
        map->levels[square] = (int32_t)fixed_max(map->levels[square], survey->checks[i].level);
        if (loudness > map->loudnesses[square]) {
            map->loudnesses[square] = (int32_t)loudness;
            map->loudest[square] = number;
        }
    }
}

static void hear_noise(struct map_survey *survey) {
    struct soundmap *map = survey->map;
    struct error error;
    if (hearing_answer(map->hearing, map->point, survey->checks, survey->count, &error))
        pool_fail_with(&map->pool, &error);
    for (size_t i = 0; i < survey->count; i++) {
        if (survey->checks[i].heard) {
            map->noise_paths_mm[survey->squares[i]] = (int32_t)survey->checks[i].path_mm;
            map->noise_count++;
        }
    }
}

static void flush(struct map_survey *survey, uint32_t number) {
    if (survey->count && number)
        hear_source(survey, number);
    else if (survey->count)
        hear_noise(survey);
    survey->count = 0;
}

/* Listens at every floor square in range of source `number`, or of the noise if `number` is 0. */
static void listen_around(struct map_survey *survey, uint32_t number, struct point from,
                          int64_t range_mm) {
    const struct plan *plan = &survey->map->plan;
    struct plan_squares near = plan_squares_in(plan, from.x - range_mm, from.z - range_mm,
                                               from.x + range_mm, from.z + range_mm);
    uint64_t reach = (uint64_t)range_mm + 1;
    for (int32_t row = near.low[1]; row < near.high[1]; row++) {
        for (int32_t column = near.low[0]; column < near.high[0]; column++) {
            size_t square = (size_t)row * (size_t)plan->columns + (size_t)column;
            struct point ear = plan_centre(plan, square);
            ear.y += HEARING_EAR_HEIGHT_MM;
            if (plan->ground[square] != PLAN_FLOOR ||
                point_distance_squared(from, ear) > reach * reach)
                continue;
            survey->squares[survey->count] = square;
            survey->checks[survey->count++] =
                (struct hearing_check){.ear = ear, .range_mm = range_mm};
            if (survey->count == BATCH)
                flush(survey, number);
        }
    }
    flush(survey, number);
}

static void find_way(struct soundmap *map, struct map_source *source) {
    struct hearing_check check = {.ear = map->point};
    struct hearing_way way;
    struct error error;
    if (hearing_loudest_way(map->hearing, hearing_ear(map->world, source->at),
                            &source->sound->spread, &check, &way, &error))
        pool_fail_with(&map->pool, &error);
    if (!check.heard)
        return;
    source->level = check.level;
    source->path_mm = check.path_mm;
    source->way = (struct points){
        pool_copy(&map->pool, way.points.items, way.points.count * sizeof *way.points.items),
        way.points.count};
}

void soundmap_survey(struct soundmap *map) {
    size_t squares = plan_square_count(&map->plan);
    struct map_survey survey = {.map = map,
                                .checks = pool_alloc(&map->pool, BATCH, sizeof *survey.checks),
                                .squares = pool_alloc(&map->pool, BATCH, sizeof *survey.squares)};
    map->levels = pool_alloc(&map->pool, squares, sizeof *map->levels);
    map->loudnesses = pool_alloc(&map->pool, squares, sizeof *map->loudnesses);
    map->loudest = pool_alloc(&map->pool, squares, sizeof *map->loudest);
    for (uint32_t i = 0; i < map->sources.count; i++) {
        struct map_source *source = &map->sources.items[i];
        if (map->def.show_progress)
            map->def.show_progress(map->def.progress_context, i, map->sources.count);
        listen_around(&survey, i + 1, hearing_ear(map->world, source->at),
                      source->sound->spread.max_mm);
        if (map->def.mode == SOUNDMAP_PATHS)
            find_way(map, source);
    }
    for (size_t i = 0; i < squares; i++) {
        map->floor_count += map->plan.ground[i] == PLAN_FLOOR;
        if (map->loudest[i])
            map->sources.items[map->loudest[i] - 1].loudest_count++;
        else
            map->silent_count += map->plan.ground[i] == PLAN_FLOOR;
    }
    if (map->def.mode == SOUNDMAP_NOISE) {
        map->noise_paths_mm = pool_alloc(&map->pool, squares, sizeof *map->noise_paths_mm);
        for (size_t i = 0; i < squares; i++)
            map->noise_paths_mm[i] = -1;
        listen_around(&survey, 0, map->point, map->def.noise_mm);
    }
    pool_free(&map->pool, survey.checks);
    pool_free(&map->pool, survey.squares);
}

int64_t soundmap_share(const struct soundmap *map, size_t count) {
    if (!count || count == map->floor_count)
        return count ? FIXED_ONE : 0;
    return fixed_clamp(fixed_scale((int64_t)count, FIXED_ONE, (int64_t)map->floor_count), 1,
                       FIXED_ONE - 1);
}
