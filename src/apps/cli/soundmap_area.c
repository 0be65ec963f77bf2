/* Choosing a sound map's bounds and the size of its squares. */
#include "apps/cli/soundmap_area.h"

#include "base/decimal.h"
#include "base/fixed.h"
#include "world/grid/grid.h"
#include "world/mesh/mesh.h"

#include <inttypes.h>
#include <string.h>

enum {
    USUAL_SQUARES = 1 << 18,
    SQUARE_LIMIT = 1 << 24,
    FINEST_USUAL_STEP_MM = 100,
    STEP_LIMIT_MM = 10000000,
    OPEN_GROUND_MARGIN_MM = 5000,
};

/* Corners are x and z, then x and z. */
static void widen(int64_t corners[4], struct point at, int64_t reach_mm) {
    corners[0] = fixed_min(corners[0], at.x - reach_mm);
    corners[1] = fixed_min(corners[1], at.z - reach_mm);
    corners[2] = fixed_max(corners[2], at.x + reach_mm);
    corners[3] = fixed_max(corners[3], at.z + reach_mm);
}

static void read_area(const struct cli *cli, const struct soundmap *map, int64_t corners[4]) {
    const char *text = cli_text(cli, "--area");
    int64_t numbers[4] = {0};
    bool good = true;
    for (size_t i = 0; good && i < COUNT_OF(numbers); i++) {
        text += strspn(text, " ");
        size_t size = strcspn(text, ",");
        good = decimal_parse(text, size, 3, &numbers[i]) <= DECIMAL_ROUNDED &&
               fixed_abs(numbers[i]) <= POINT_LIMIT_MM && (text[size] == ',') == (i < 3);
        text += size + 1;
    }
    if (!good || numbers[0] == numbers[2] || numbers[1] == numbers[3])
        pool_fail(map->pool, STATUS_BAD_INPUT,
                  "--area needs two opposite corners in metres, as X,Z,X,Z, not '%s'",
                  cli_text(cli, "--area"));
    widen(corners, point_make(numbers[0], 0, numbers[1]), 0);
    widen(corners, point_make(numbers[2], 0, numbers[3]), 0);
}

/* Open ground has no edge, so its map holds the cast and all that can be heard. */
static struct plan_box choose_box(const struct cli *cli, struct plan_subject subject,
                                  const struct soundmap *map) {
    int64_t corners[4] = {INT32_MAX, INT32_MAX, INT32_MIN, INT32_MIN};
    struct plan_box box;
    if (cli_has(cli, "--area")) {
        read_area(cli, map, corners);
    } else if (plan_bounds(map->content->level, &box)) {
        return box;
    } else {
        for (size_t i = 0; i < map->content->cast.count; i++) {
            const struct cast_member *member = &map->content->cast.items[i];
            const struct sound *hum = member->kind->hum;
            widen(corners, subject.occupied.items[i],
                  hum ? fixed_max(hum->spread.max_mm, FIXED_ONE) : OPEN_GROUND_MARGIN_MM);
        }
        if (map->mode >= SOUNDMAP_PATHS || !map->content->cast.count)
            widen(corners, map->point, fixed_max(map->noise_mm, OPEN_GROUND_MARGIN_MM));
    }
    struct point least = point_make(corners[0], 0, corners[1]);
    struct point greatest = point_make(corners[2], 0, corners[3]);
    return (struct plan_box){least.x, least.z, greatest.x - least.x, greatest.z - least.z};
}

static int64_t square_count(struct plan_box box, int64_t step_mm) {
    return ((box.width_mm - 1) / step_mm + 1) * ((box.depth_mm - 1) / step_mm + 1);
}

/* On a grid, a whole part of a cell, so that no wall is missed and areas are exact. */
static int64_t usual_step_mm(const struct grid *grid, struct plan_box box) {
    if (!grid) {
        int64_t step = FINEST_USUAL_STEP_MM;
        for (int i = 0; square_count(box, step) > USUAL_SQUARES; i++)
            step = i % 3 == 1 ? step * 5 / 2 : step * 2;
        return step;
    }
    for (int64_t parts = grid->cell_mm / FINEST_USUAL_STEP_MM; parts > 1; parts--)
        if (grid->cell_mm % parts == 0 && square_count(box, grid->cell_mm / parts) <= USUAL_SQUARES)
            return grid->cell_mm / parts;
    return grid->cell_mm;
}

/* Under a stair the floor goes on where no head fits, and that is no gap in the sound. */
static void drop_headless_floor(const struct level *level, struct plan *plan) {
    for (size_t i = 0; i < plan_square_count(plan); i++) {
        struct point ear = plan_centre(plan, i);
        ear.y += HEARING_EAR_HEIGHT_MM;
        if (plan->ground[i] == PLAN_FLOOR && level_in_wall(level, ear))
            plan->ground[i] = PLAN_NOTHING;
    }
}

void soundmap_make_plan(const struct cli *cli, struct plan_subject subject, struct soundmap *map) {
    struct plan_box box = choose_box(cli, subject, map);
    box.width_mm = (int32_t)fixed_max(box.width_mm, 1);
    box.depth_mm = (int32_t)fixed_max(box.depth_mm, 1);
    int64_t step_mm = usual_step_mm(world_grid(map->world), box);
    struct error error;
    if (cli_length(cli, "--step", &step_mm, &error))
        pool_fail_with(map->pool, &error);
    if (step_mm < 1 || step_mm > STEP_LIMIT_MM)
        pool_fail(map->pool, STATUS_BAD_INPUT, "--step needs from 0.001 to %d metres",
                  STEP_LIMIT_MM / FIXED_ONE);
    if (square_count(box, step_mm) > SQUARE_LIMIT)
        pool_fail(map->pool, STATUS_BAD_INPUT,
                  "the map would have %" PRId64 " squares, and the limit is %d; give a longer "
                  "--step or a smaller --area",
                  square_count(box, step_mm), SQUARE_LIMIT);
    map->plan =
        plan_make(map->pool, subject, map->storeys.items[map->storey], box, (int32_t)step_mm);
    if (level_mesh(subject.level))
        drop_headless_floor(subject.level, &map->plan);
    if (!memchr(map->plan.ground, PLAN_FLOOR, plan_square_count(&map->plan)))
        pool_fail(map->pool, STATUS_BAD_INPUT,
                  "there is no floor to map; try another --area or --storey, or a shorter --step");
}
