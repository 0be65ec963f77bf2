/* A noise with 32 listeners, beside an exact flood of the level's voxels; and how often the
 * acoustic graph agrees with exact shortest ways. The levels are rooms 3 m high, as a grid and as a
 * mesh, and a hall 12 m high with the same walls in it; each mesh square and turned. Last comes a
 * noise in a dense crowd, which has no target.
 *
 * Packages: check
 * Libraries: -lcheck_pic -lsubunit
 * Sources: tests/acoustics/rooms.c tests/world/built.c
 */
#include "acoustics/mesh/cube.h"
#include "acoustics/mesh/waypoint.h"
#include "acoustics/rooms.h"
#include "base/heap.h"
#include "support/timing.h"

#include <stdio.h>

enum { NOISES = 8, LISTENERS = 32, STEPS = 27, SIDE_CELLS = 600, COMPARED_LEVELS = 12 };
enum { VOXEL_MM = 500, MARGIN_VOXELS = 16 };
enum { CROWD = 2000, CROWD_NOISES = 4, CROWD_RANGE_MM = 20000 };

static const struct {
    int64_t range_mm;
    double least_ratio;
} targets[] = {{20000, 15}, {40000, 20}};

static const struct venue {
    const char *name;
    bool is_grid;
    int32_t headroom_mm;
    int64_t facing;
} venues[] = {{"rooms as a grid", true, 0, 0},
              {"rooms as a mesh", false, 0, 0},
              {"the mesh turned", false, 0, 30000},
              {"a hall", false, 9000, 0},
              {"the hall turned", false, 9000, 30000}};

struct voxel {
    struct heap_node queued;
    uint32_t open_steps; /* a bit for each of its 26 neighbours */
    uint32_t flood;
    int32_t length_mm;
    uint8_t blocked; /* a bit for each axis */
};

struct contest {
    const struct venue *venue;
    struct pool pool;
    struct rooms rooms;
    struct hearing *hearing;
    int64_t range_mm;
    struct point sources[NOISES];
    struct hearing_check checks[NOISES][LISTENERS];
    /* The voxels, with a margin: */
    struct cube first;
    ptrdiff_t strides[4], offsets[STEPS];
    int32_t step_mm[STEPS];
    struct voxel *voxels;
    struct heap open;
    uint32_t flood;
    bool has_missed;
};

struct crowd {
    struct world *world;
    struct hearing *hearing;
    size_t listeners; /* how many of each noise's are asked about */
    struct point sources[CROWD_NOISES];
    struct hearing_check checks[CROWD_NOISES][CROWD];
};

static int step_along(int step, int axis) {
    return step / (axis == 0 ? 1 : axis == 1 ? 3 : 9) % 3 - 1;
}

static struct voxel *voxel_at(const struct contest *contest, struct point at) {
    struct cube cube = cube_of(at, VOXEL_MM);
    ptrdiff_t index = 0;
    for (int axis = 0; axis < 3; axis++)
        index += (cube.at[axis] - contest->first.at[axis]) * contest->strides[axis];
    return &contest->voxels[index];
}

/* A step is open if every face in the box that it spans is. */
static bool is_open(const struct contest *contest, const struct voxel *from, int step) {
    for (int corner = 0; corner < 8; corner++) {
        const struct voxel *at = from;
        int faces = 0;
        for (int axis = 0; axis < 3; axis++) {
            int along = step_along(step, axis);
            bool is_far = along && corner >> axis & 1;
            at += (is_far - (along < 0)) * contest->strides[axis];
            faces |= (along && !is_far) << axis;
        }
        if (at->blocked & faces)
            return false;
    }
    return true;
}

/* The face between two voxels is blocked if their centres cannot see each other. */
static void mark_faces(struct contest *contest) {
    struct collider collider = {.tree = level_facets(contest->rooms.mesh)};
    struct sightlines lines = {.collider = &collider};
    for (ptrdiff_t i = 0; i < contest->strides[3]; i++) {
        int64_t centre[3];
        for (int axis = 0; axis < 3; axis++)
            centre[axis] = (contest->first.at[axis] +
                            i % contest->strides[axis + 1] / contest->strides[axis]) *
                               VOXEL_MM +
                           VOXEL_MM / 2;
        struct point from = point_make(centre[0], centre[1], centre[2]);
        for (int axis = 0; axis < 3; axis++) {
            struct point to = {from.x + (axis == 0) * VOXEL_MM, from.y + (axis == 1) * VOXEL_MM,
                               from.z + (axis == 2) * VOXEL_MM};
            if (sightline_between(&lines, from, to) == SIGHTLINE_BLOCKED)
                contest->voxels[i].blocked |= (uint8_t)(1 << axis);
        }
    }
}

static void make_voxels(struct contest *contest) {
    const struct mesh *mesh = level_mesh(contest->rooms.mesh);
    struct cube last = cube_of(mesh->greatest, VOXEL_MM);
    contest->first = cube_of(mesh->least, VOXEL_MM);
    contest->strides[0] = 1;
    for (int axis = 0; axis < 3; axis++) {
        contest->first.at[axis] -= MARGIN_VOXELS;
        contest->strides[axis + 1] =
            contest->strides[axis] * (last.at[axis] + MARGIN_VOXELS - contest->first.at[axis]);
    }
    contest->voxels = pool_alloc(&contest->pool, (size_t)contest->strides[3], sizeof(struct voxel));
    mark_faces(contest);
    for (int step = 0; step < STEPS; step++) {
        uint64_t axes = 0;
        for (int axis = 0; axis < 3; axis++) {
            contest->offsets[step] += step_along(step, axis) * contest->strides[axis];
            axes += step_along(step, axis) != 0;
        }
        contest->step_mm[step] = (int32_t)fixed_sqrt(axes * VOXEL_MM * VOXEL_MM);
    }
}

/* Each voxel's steps are worked out once, while warming up. */
static uint32_t steps_from(const struct contest *contest, struct voxel *voxel) {
    if (!voxel->open_steps)
        for (int step = 0; step < STEPS; step++)
            voxel->open_steps |= (uint32_t)is_open(contest, voxel, step) << step;
    return voxel->open_steps;
}

static void reach(struct contest *contest, struct voxel *voxel, int32_t length_mm) {
    if (length_mm > contest->range_mm ||
        (voxel->flood == contest->flood && voxel->length_mm <= length_mm))
        return;
    voxel->flood = contest->flood;
    voxel->length_mm = length_mm;
    heap_set(&contest->pool, &contest->open, &voxel->queued, length_mm, voxel - contest->voxels);
}

static void flood_voxels(void *context) {
    struct contest *contest = context;
    for (int noise = 0; noise < NOISES; noise++) {
        contest->flood++;
        reach(contest, voxel_at(contest, contest->sources[noise]), 0);
        for (struct heap_node *next = NULL; (next = heap_pop(&contest->open, INT64_MAX));) {
            struct voxel *voxel = OWNER_OF(next, struct voxel, queued);
            for (uint32_t steps = steps_from(contest, voxel); steps; steps &= steps - 1) {
                int step = __builtin_ctz(steps);
                reach(contest, voxel + contest->offsets[step],
                      voxel->length_mm + contest->step_mm[step]);
            }
        }
    }
}

static void ask_troupe(void *context) {
    struct contest *contest = context;
    struct error error;
    for (int noise = 0; noise < NOISES; noise++)
        bench_require(hearing_answer(contest->hearing, contest->sources[noise],
                                     contest->checks[noise], LISTENERS, &error),
                      &error);
}

/* Sources are 0.5 m or more from any wall, so that the flood starts in the right room. */
static void choose_noises(struct contest *contest, struct random *random) {
    const struct rooms *rooms = &contest->rooms;
    struct point middle = {SIDE_CELLS * ROOMS_CELL_MM / 2, 0, SIDE_CELLS * ROOMS_CELL_MM / 2};
    for (int noise = 0; noise < NOISES;) {
        struct point source = rooms_point(rooms, random, middle, 20000);
        contest->sources[noise] = built_point(&rooms->built, source.x, source.y, source.z);
        for (int i = 0; i < LISTENERS; i++) {
            struct point ear = rooms_point(rooms, random, source, contest->range_mm);
            contest->checks[noise][i] =
                (struct hearing_check){.ear = built_point(&rooms->built, ear.x, ear.y, ear.z),
                                       .range_mm = contest->range_mm};
        }
        noise +=
            steps_from(contest, voxel_at(contest, contest->sources[noise])) == (1U << STEPS) - 1;
    }
}

static const struct level *level_of(const struct venue *venue, const struct rooms *rooms) {
    return venue->is_grid ? rooms->grid : rooms->mesh;
}

static void race(void *context) {
    struct contest *contest = context;
    struct random random = {.key = 1};
    struct error error;
    struct world *world = NULL;
    rooms_make(&contest->rooms, &random);
    make_voxels(contest);
    bench_require(world_create(level_of(contest->venue, &contest->rooms), &world, &error), &error);
    bench_require(hearing_create(world, &contest->hearing, &error), &error);
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        contest->range_mm = targets[i].range_mm;
        choose_noises(contest, &random);
        struct timed timings[] = {{.work = ask_troupe, .context = contest},
                                  {.work = flood_voxels, .context = contest}};
        timing_compare(timings, COUNT_OF(timings));
        double ratio = timings[1].median_seconds / timings[0].median_seconds;
        printf("%-15s at %d m: troupe %4.0f us (spread %2.0f%%), flood %6.0f us "
               "(spread %2.0f%%), %4.1f times (at least %.0f)\n",
               contest->venue->name, (int)contest->range_mm / 1000,
               timings[0].median_seconds * 1e6 / NOISES, timings[0].spread * 100,
               timings[1].median_seconds * 1e6 / NOISES, timings[1].spread * 100, ratio,
               targets[i].least_ratio);
        contest->has_missed |= ratio < targets[i].least_ratio;
    }
    hearing_destroy(contest->hearing);
    world_destroy(world);
    rooms_release(&contest->rooms);
}

static void ask_crowd(void *context) {
    struct crowd *crowd = context;
    struct error error;
    for (int noise = 0; noise < CROWD_NOISES; noise++)
        bench_require(hearing_answer(crowd->hearing, crowd->sources[noise], crowd->checks[noise],
                                     crowd->listeners, &error),
                      &error);
}

/* The same places in the rooms each time. */
static void gather_crowd(struct crowd *crowd, const struct rooms *rooms) {
    const struct built *frame = &rooms->built;
    struct random random = {.key = 2};
    struct point middle = {SIDE_CELLS * ROOMS_CELL_MM / 4, 0, SIDE_CELLS * ROOMS_CELL_MM / 4};
    for (int noise = 0; noise < CROWD_NOISES; noise++) {
        struct point source = rooms_point(rooms, &random, middle, CROWD_RANGE_MM / 2);
        crowd->sources[noise] = built_point(frame, source.x, source.y, source.z);
        for (int i = 0; i < CROWD; i++) {
            struct point ear = rooms_point(rooms, &random, source, CROWD_RANGE_MM);
            crowd->checks[noise][i] = (struct hearing_check){
                .ear = built_point(frame, ear.x, ear.y, ear.z), .range_mm = CROWD_RANGE_MM};
        }
    }
}

static void time_crowd(const char *name, const struct rooms *rooms, const struct level *level) {
    static struct crowd crowd;
    struct error error;
    bench_require(world_create(level, &crowd.world, &error), &error);
    bench_require(hearing_create(crowd.world, &crowd.hearing, &error), &error);
    gather_crowd(&crowd, rooms);
    for (crowd.listeners = CROWD / 10; crowd.listeners <= CROWD; crowd.listeners *= 10) {
        struct timed timed = {.work = ask_crowd, .context = &crowd};
        timing_compare(&timed, 1);
        size_t heard = 0;
        for (size_t i = 0; i < CROWD_NOISES * crowd.listeners; i++)
            heard += crowd.checks[i % CROWD_NOISES][i / CROWD_NOISES].heard;
        double noise_us = timed.median_seconds * 1e6 / CROWD_NOISES;
        printf(
            "%s, %4zu listeners within %d m, of whom %4zu hear: %5.0f us (spread %2.0f%%), %.1f us "
            "each\n",
            name, crowd.listeners, CROWD_RANGE_MM / 1000, heard / CROWD_NOISES, noise_us,
            timed.spread * 100, noise_us / (double)crowd.listeners);
    }
    hearing_destroy(crowd.hearing);
    world_destroy(crowd.world);
}

static void time_crowds(void) {
    for (size_t i = 0; i < COUNT_OF(venues) && !venues[i].headroom_mm; i++) {
        struct random random = {.key = 1};
        struct rooms rooms = {.side = SIDE_CELLS / 2, .built.facing = venues[i].facing};
        rooms_make(&rooms, &random);
        time_crowd(venues[i].name, &rooms, level_of(&venues[i], &rooms));
        rooms_release(&rooms);
    }
}

static bool is_accurate(void) {
    struct agreement sum = {0};
    for (int i = 0; i < COMPARED_LEVELS; i++) {
        struct random random = {.key = (uint64_t)i};
        struct rooms rooms = {.side = SIDE_CELLS / 2,
                              .built.facing = i * FULL_TURN / 4 / COMPARED_LEVELS};
        rooms_make(&rooms, &random);
        rooms_compare(&rooms, &random, 50, 20000, &sum);
        rooms_release(&rooms);
    }
    printf(
        "of %d checks at 20 m, %.2f%% agree (at least 97), %.2f%% are wrong by over 15%% (at most "
        "0.3), %d leak; ways are %.0f mm too long on average\n",
        sum.checks, 100 - 100.0 * sum.wrong / sum.checks, 100.0 * sum.far_wrong / sum.checks,
        sum.leaks, (double)sum.excess_mm / sum.heard);
    return sum.wrong * 100 <= 3 * sum.checks && sum.far_wrong * 1000 <= 3 * sum.checks &&
           !sum.leaks;
}

int main(void) {
    bool has_missed = !is_accurate();
    for (size_t i = 0; i < COUNT_OF(venues); i++) {
        struct contest contest = {.venue = &venues[i],
                                  .rooms = {.side = SIDE_CELLS,
                                            .headroom_mm = venues[i].headroom_mm,
                                            .built.facing = venues[i].facing}};
        struct error error;
        bench_require(pool_run(&contest.pool, race, &contest, &error), &error);
        pool_release(&contest.pool);
        has_missed |= contest.has_missed;
    }
    time_crowds();
    return has_missed;
}
