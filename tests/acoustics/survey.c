/* Asking one question in several ways, and counting the answers that disagree. */
#include "acoustics/survey.h"

#include "support/test.h"
#include "world/mesh.h"
#include "world/mesh/facet.h"
#include "world/world.h"

enum { MOST_EARS = 20000, EARS_A_TRIANGLE = 10, WALK_STEPS = 50, TOLERANCE_MM = 250 };

static void corners_of(const struct mesh *mesh, size_t triangle, struct point corners[3]) {
    for (size_t i = 0; i < 3; i++)
        corners[i] = mesh->vertices.items[mesh->triangles[triangle].corners[i]];
}

/* Twice its area if it faces up, but no more than 50 m2 counts: the top of a sky box is huge. */
static int64_t weight_of(const struct mesh *mesh, size_t triangle) {
    struct point at[3];
    corners_of(mesh, triangle, at);
    struct vector normal = vector_cross(vector_between(at[0], at[1]), vector_between(at[0], at[2]));
    return normal.y > fixed_abs(normal.x) + fixed_abs(normal.z) ? fixed_min(normal.y, 100000000)
                                                                : 0;
}

static void try_ear(struct survey *survey, const struct mesh *mesh, size_t triangle) {
    struct point at[3];
    corners_of(mesh, triangle, at);
    struct point side = point_between(at[1], at[2], random_between(&survey->random, 0, 1000), 1000);
    struct point feet =
        point_between(at[0], side, fixed_sqrt(random_below(&survey->random, 1000000)), 1000);
    struct point ear = point_make(feet.x, feet.y + HEARING_EAR_HEIGHT_MM, feet.z);
    feet.y += 50;
    if (rays_clear(survey->world, feet, ear, RAY_WALLS) && !world_in_wall(survey->world, ear))
        bytes_append(&survey->ears, &ear, sizeof ear);
}

void survey_open(struct survey *survey, const struct world *world, uint64_t seed) {
    const struct mesh *mesh = level_mesh(world_level(world));
    struct error error;
    *survey = (struct survey){.world = world, .random = {.key = seed}};
    REQUIRE_OK(hearing_create(world, &survey->hearing, &error), error);
    int64_t total = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++)
        total += weight_of(mesh, i);
    int64_t count = fixed_clamp(EARS_A_TRIANGLE * (int64_t)mesh->triangle_count, 1, MOST_EARS);
    int64_t share = total / count + 1;
    int64_t owed = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++)
        for (owed += weight_of(mesh, i); owed >= share; owed -= share)
            try_ear(survey, mesh, i);
    REQUIRE(survey->ears.size && !survey->ears.failed, "no surface of the level faces up");
}

void survey_close(struct survey *survey) {
    hearing_destroy(survey->hearing);
    bytes_release(&survey->ears);
}

struct point survey_point(struct survey *survey) {
    struct point at;
    size_t index = random_below(&survey->random, survey->ears.size / sizeof at);
    memcpy(&at, survey->ears.data + index * sizeof at, sizeof at);
    return at;
}

struct point survey_point_near(struct survey *survey, struct point near, int64_t most_mm) {
    struct point at = near;
    for (int i = 0; i < 10000; i++) {
        at = survey_point(survey);
        if (point_distance(near, at) >= 3000 && point_distance(near, at) <= most_mm)
            break;
    }
    return at;
}

/* 0 if it is not heard. */
static int64_t path_mm(const struct survey *survey, struct point source, struct point ear,
                       int64_t range_mm) {
    struct hearing_check check = {.ear = ear, .range_mm = range_mm};
    struct error error;
    REQUIRE_OK(hearing_answer(survey->hearing, source, &check, 1, &error), error);
    return check.path_mm;
}

void survey_pair(struct survey *survey, struct point a, struct point b) {
    int64_t there_mm = path_mm(survey, a, b, SURVEY_RANGE_MM);
    int64_t back_mm = path_mm(survey, b, a, SURVEY_RANGE_MM);
    survey->pairs++;
    survey->by_direction += there_mm != back_mm;
    survey->far_by_direction += fixed_abs(there_mm - back_mm) > TOLERANCE_MM;
    if (!there_mm)
        return;
    survey->heard++;
    survey->length_mm += there_mm;
    struct hearing_check check = {.ear = b, .range_mm = there_mm - 1};
    struct hearing_way way;
    struct error error;
    REQUIRE_OK(hearing_explain(survey->hearing, a, &check, &way, &error), error);
    survey->bent += way.points.count > 2;
    survey->overstated += way.length_mm > points_length(way.points) + 10;
    int64_t between_mm = there_mm + there_mm * (survey->pairs % 50 + 1) / 100;
    survey->by_range += check.heard || way.length_mm != there_mm ||
                        path_mm(survey, a, b, there_mm) != there_mm ||
                        path_mm(survey, a, b, between_mm) != there_mm;
}

void survey_walk(struct survey *survey, struct point source, struct point ear) {
    static const int64_t sizes_mm[] = {100, TOLERANCE_MM, 1000};
    struct hearing_check checks[WALK_STEPS + 1];
    struct error error;
    int64_t facing = random_between(&survey->random, 0, FULL_TURN);
    for (int i = 0; i <= WALK_STEPS; i++)
        checks[i] = (struct hearing_check){
            .ear = point_offset(ear, facing, (struct point){0, 0, i * SURVEY_STEP_MM}),
            .range_mm = SURVEY_RANGE_MM};
    REQUIRE_OK(hearing_answer(survey->hearing, source, checks, COUNT_OF(checks), &error), error);
    for (const struct hearing_check *check = checks; check < checks + WALK_STEPS; check++) {
        /* A ray is not stopped by a surface that it ends on, so it is cast a step further. */
        struct point beyond =
            point_offset(check[1].ear, facing, (struct point){0, 0, SURVEY_STEP_MM});
        if (!rays_clear(survey->world, ear, beyond, RAY_WALLS) ||
            world_in_wall(survey->world, check[1].ear))
            return;
        if (!check[0].heard && !check[1].heard)
            continue;
        /* A way that is not heard is at least as long as the range. */
        int64_t jump_mm = fixed_abs((check[0].heard ? check[0].path_mm : SURVEY_RANGE_MM) -
                                    (check[1].heard ? check[1].path_mm : SURVEY_RANGE_MM));
        survey->steps++;
        survey->largest_jump_mm = fixed_max(survey->largest_jump_mm, jump_mm);
        for (size_t i = 0; i < COUNT_OF(sizes_mm); i++)
            survey->jumps[i] += jump_mm > sizes_mm[i];
    }
}
