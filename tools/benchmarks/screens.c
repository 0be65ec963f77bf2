/* What solids that block sound cost a noise, and what an edit costs the next noise.
 *
 * Packages: check
 * Libraries: -lcheck_pic -lsubunit
 * Sources: tests/acoustics/rooms.c tests/world/built.c
 */
#include "acoustics/rooms.h"
#include "support/timing.h"
#include "world/solid.h"

#include <stdio.h>

enum { LISTENERS = 32, NOISES = 20, RANGE_MM = 20000, SMALL_CELLS = 256, LARGE_CELLS = 2048 };
enum venue { OPEN, GRID, MESH, VENUES };

static const char *const venue_names[VENUES] = {"open ground", "grid", "mesh"};
static struct error error;

struct stage {
    const struct rooms *rooms;
    struct world *world;
    struct hearing *hearing;
    struct random random;
    struct point sources[NOISES];
    struct hearing_check checks[NOISES][LISTENERS];
};

static struct point middle_of(const struct rooms *rooms) {
    return (struct point){rooms->side * ROOMS_CELL_MM / 2, 0, rooms->side * ROOMS_CELL_MM / 2};
}

static struct point point_near(struct stage *stage, struct point at, int64_t reach_mm) {
    for (;;) {
        struct point near = level_random_around(at, reach_mm, &stage->random);
        near.y = HEARING_EAR_HEIGHT_MM;
        if (!level_in_wall(stage->rooms->grid, near))
            return near;
    }
}

static void open_stage(struct stage *stage, const struct rooms *rooms, const struct level *level) {
    *stage = (struct stage){.rooms = rooms, .random.key = 2};
    bench_require(world_create(level, &stage->world, &error), &error);
    bench_require(hearing_create(stage->world, &stage->hearing, &error), &error);
    for (size_t i = 0; i < NOISES; i++) {
        stage->sources[i] = point_near(stage, middle_of(rooms), RANGE_MM / 2);
        for (size_t k = 0; k < LISTENERS; k++)
            stage->checks[i][k] = (struct hearing_check){
                .ear = point_near(stage, stage->sources[i], RANGE_MM * 2 / 3),
                .range_mm = RANGE_MM};
    }
}

static void close_stage(struct stage *stage) {
    hearing_destroy(stage->hearing);
    world_destroy(stage->world);
}

static void make_noise(struct stage *stage, size_t i) {
    bench_require(
        hearing_answer(stage->hearing, stage->sources[i], stage->checks[i], LISTENERS, &error),
        &error);
}

static void make_noises(void *context) {
    for (size_t i = 0; i < NOISES; i++)
        make_noise(context, i);
}

/* Half of these walls reach the ceiling. */
static const struct solid *add_wall(struct stage *stage, struct point near, int64_t reach_mm) {
    struct solid wall = {
        .at = point_near(stage, near, reach_mm), .size = {3000, 2000, 200}, .blocks = BLOCKS_SOUND};
    wall.at.y = 0;
    wall.size.y += 1000 * (int32_t)random_below(&stage->random, 2);
    wall.facing = random_between(&stage->random, 0, FULL_TURN);
    const struct solid *added = NULL;
    bench_require(world_add_solid(stage->world, &wall, &added, &error), &error);
    return added;
}

static void time_walls(const char *name, const struct rooms *rooms, const struct level *level) {
    static struct stage stage;
    open_stage(&stage, rooms, level);
    printf("%-11s", name);
    for (int walls = 0, wanted = 0; wanted <= 100; wanted = wanted ? 10 * wanted : 10) {
        for (; walls < wanted; walls++)
            add_wall(&stage, middle_of(rooms), RANGE_MM);
        struct timed timed = {.work = make_noises, .context = &stage};
        timing_compare(&timed, 1);
        printf("  %3d walls: %6.0f us", walls, timed.median_seconds * 1e6 / NOISES);
    }
    printf("\n");
    close_stage(&stage);
}

/* Returns the seconds that an edit and the noise beside it take. */
static double time_edits(const struct rooms *rooms, const struct level *level, bool demolishes) {
    static struct stage stage;
    open_stage(&stage, rooms, level);
    make_noises(&stage);
    double start = timing_now();
    for (size_t i = 0; i < NOISES; i++) {
        const struct solid *wall = demolishes ? NULL : add_wall(&stage, stage.sources[i], 3000);
        struct demolition hole = {point_near(&stage, stage.sources[i], 3000), 1500};
        if (demolishes)
            bench_require(world_demolish(stage.world, hole, &error), &error);
        make_noise(&stage, i);
        if (wall)
            world_remove_solid(stage.world, wall);
    }
    double seconds = (timing_now() - start) / NOISES;
    close_stage(&stage);
    return seconds;
}

int main(void) {
    struct random random = {.key = 1};
    struct rooms small = {.side = SMALL_CELLS};
    struct rooms large = {.side = LARGE_CELLS};
    struct level *open = NULL;
    rooms_make(&small, &random);
    rooms_make(&large, &random);
    bench_require(level_open_ground(&open, &error), &error);
    const struct level *smaller[VENUES] = {open, small.grid, small.mesh};
    const struct level *larger[VENUES] = {open, large.grid, large.mesh};
    printf("A noise of %d m with %d listeners, among walls of 3 m within that distance:\n",
           RANGE_MM / 1000, LISTENERS);
    for (int venue = OPEN; venue < VENUES; venue++)
        time_walls(venue_names[venue], &small, smaller[venue]);
    printf("An edit and then such a noise, in rooms of %d and of %d cells a side:\n", SMALL_CELLS,
           LARGE_CELLS);
    bool has_missed = false;
    for (int i = 0; i < 4; i++) {
        int venue = GRID + i / 2;
        double small_seconds = time_edits(&small, smaller[venue], i % 2);
        double large_seconds = time_edits(&large, larger[venue], i % 2);
        printf("%s, %-10s  %6.0f us and %6.0f us: %.1f times (at most 3)\n", venue_names[venue],
               i % 2 ? "demolition" : "solid", small_seconds * 1e6, large_seconds * 1e6,
               large_seconds / small_seconds);
        has_missed |= large_seconds > 3 * small_seconds;
    }
    level_destroy(open);
    rooms_release(&small);
    rooms_release(&large);
    return has_missed;
}
