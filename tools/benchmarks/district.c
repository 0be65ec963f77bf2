/* A district of 1 km2, of buildings of several storeys at all angles: the size and baking time of
 * its sectors, and the memory that hearing takes as one listener crosses it.
 *
 * Packages: check
 * Libraries: -lcheck_pic -lsubunit
 * Sources: tests/world/built.c
 */
#include "acoustics/hearing.h"
#include "acoustics/mesh/cube.h"
#include "support/timing.h"
#include "world/built.h"

#include <math.h>
#include <stdio.h>

enum {
    SIDE_MM = 1000000,
    LOT_MM = 40000,
    LOTS = SIDE_MM / LOT_MM,
    ROOM_MM = 7000,
    ROOMS = 3, /* a side */
    MOST_STOREYS = 5,
    NOISES = 4000,
    RANGE_MM = 40000,
    MOST_SECTOR_BYTES = 256000,
    MOST_RESIDENT_BYTES = 20000000,
};

static const double most_sector_seconds = 0.05;

/* Every wall has a doorway, so that sound gets in from the street. */
static void add_storey(struct built *built, int32_t y) {
    int32_t half = ROOMS * ROOM_MM / 2;
    for (int32_t i = 0; i < ROOMS * (ROOMS + 1); i++) {
        int32_t along = i % ROOMS * ROOM_MM - half;
        int32_t across = i / ROOMS * ROOM_MM - half;
        built_wall(built, (struct point){along, y, across},
                   (struct point){along + ROOM_MM, y, across}, 1500);
        built_wall(built, (struct point){across, y, along},
                   (struct point){across, y, along + ROOM_MM}, 3000);
    }
    built_box(built, (struct point){-half, y + BUILT_STOREY_MM - BUILT_SLAB_MM, -half},
              (struct point){half, y + BUILT_STOREY_MM, half});
}

static struct level *make_district(struct random *random) {
    struct built built = {0};
    built_box(&built, (struct point){0, -BUILT_SLAB_MM, 0}, (struct point){SIDE_MM, 0, SIDE_MM});
    for (int32_t lot = 0; lot < LOTS * LOTS; lot++) {
        built.origin =
            (struct point){lot % LOTS * LOT_MM + LOT_MM / 2, 0, lot / LOTS * LOT_MM + LOT_MM / 2};
        built.facing = random_between(random, 0, FULL_TURN);
        for (int64_t storey = random_between(random, 1, MOST_STOREYS); storey--;)
            add_storey(&built, (int32_t)storey * BUILT_STOREY_MM);
    }
    struct mesh mesh = built_mesh(&built);
    struct level *level = NULL;
    struct error error;
    bench_require(level_make_mesh(&mesh, &level, &error), &error);
    built_release(&built);
    return level;
}

static bool bakes_within_limits(const struct level *level) {
    enum { SIDE = SIDE_MM / SECTOR_MM + 1 };
    struct bytes packed = {0};
    double most_seconds = 0;
    size_t most_bytes = 0;
    double first = timing_now();
    for (int32_t i = 0; i < SIDE * SIDE; i++) {
        double start = timing_now();
        packed.size = 0;
        sector_bake(level, (struct cube){{i % SIDE, 0, i / SIDE}}, &packed);
        most_seconds = fmax(most_seconds, timing_now() - start);
        most_bytes = packed.size > most_bytes ? packed.size : most_bytes;
    }
    printf(
        "%zu triangles: a sector bakes in %.1f ms on average and %.1f ms at worst (at most 50), to "
        "%zu KB or less before compression (at most 256)\n",
        level_mesh(level)->triangle_count, (timing_now() - first) * 1e3 / (SIDE * SIDE),
        most_seconds * 1e3, most_bytes / 1000);
    bytes_release(&packed);
    return most_seconds <= most_sector_seconds && most_bytes <= MOST_SECTOR_BYTES;
}

struct crossing {
    size_t most_bytes;
    uint64_t hash;
    int heard;
};

/* The listener goes to and fro across the district, with noises all round. */
static struct crossing cross(const struct world *world, size_t budget_bytes) {
    enum { LANES = 5, NEAR_MM = 25000 };
    struct crossing crossing = {0};
    struct random random = {.key = 2};
    struct hearing *hearing = NULL;
    struct error error;
    bench_require(hearing_create(world, &hearing, &error), &error);
    hearing_stream_from(hearing, (struct sector_source){.budget_bytes = budget_bytes});
    for (int64_t i = 0; i < NOISES; i++) {
        int64_t walked_mm = i * LANES * SIDE_MM / NOISES;
        struct point ear = point_make(walked_mm % SIDE_MM, HEARING_EAR_HEIGHT_MM,
                                      (walked_mm / SIDE_MM * 2 + 1) * SIDE_MM / LANES / 2);
        struct point source = ear;
        source.x += (int32_t)random_between(&random, -NEAR_MM, NEAR_MM);
        source.z += (int32_t)random_between(&random, -NEAR_MM, NEAR_MM);
        struct hearing_check check = {.ear = ear, .range_mm = RANGE_MM};
        bench_require(hearing_answer(hearing, source, &check, 1, &error), &error);
        crossing.hash = hash_number(crossing.hash, (uint64_t)check.path_mm);
        crossing.heard += check.heard;
        if (hearing_resident_bytes(hearing) > crossing.most_bytes)
            crossing.most_bytes = hearing_resident_bytes(hearing);
    }
    hearing_destroy(hearing);
    return crossing;
}

int main(void) {
    struct random random = {.key = 1};
    struct level *level = make_district(&random);
    struct world *world = NULL;
    struct error error;
    bench_require(world_create(level, &world, &error), &error);
    bool bakes_well = bakes_within_limits(level);
    struct crossing streamed = cross(world, 0);
    struct crossing kept = cross(world, SIZE_MAX);
    printf(
        "%d of %d noises heard: %.1f MB resident (at most 20), against %.1f MB with no budget; the "
        "answers %s\n",
        streamed.heard, NOISES, (double)streamed.most_bytes / 1e6, (double)kept.most_bytes / 1e6,
        streamed.hash == kept.hash ? "are the same" : "DIFFER");
    world_destroy(world);
    level_destroy(level);
    return !bakes_well || streamed.most_bytes > MOST_RESIDENT_BYTES || streamed.hash != kept.hash;
}
