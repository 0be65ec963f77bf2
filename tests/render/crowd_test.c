/* Avoidance, judged as a game would see it: from the cues alone, in floating point. */
#include "render/reel.h"
#include "render/throng.h"
#include "runtime/sessions.h"
#include "support/scratch.h"
#include "world/built.h"

#include <math.h>

static struct tally tally;

/* `built` is the level, or NULL if the scenario has its own. The session itself fails unless every
 * walk ends where the simulation's does. */
static void judge(const char *scenario, struct built *built, throng_watcher *watch, void *context) {
    struct bytes encoded = {0};
    struct content *content = NULL;
    struct error error;
    if (built) {
        struct level *level = built_level(built);
        level_encode(level, &encoded);
        level_destroy(level);
    }
    const char *text = scratch_printf(
        "troupe: 1\n%s%s%s\n", strstr(scenario, "avoidance: true") ? "" : "avoidance: true\n",
        built ? "level: {file: built.obj}\n" : "", scenario);
    REQUIRE_OK(content_restore_sources(&(struct source){"crowd.yaml", text}, 1,
                                       bytes_span(&encoded), &content, &error),
               error);
    REQUIRE_OK(tally_session(&tally, content, watch, context, &error), error);
    REQUIRE(tally.longest_jump_m < 0.015, "someone jumps %g m", tally.longest_jump_m);
    content_destroy(content);
    bytes_release(&encoded);
}

static const char *scenario_of(const struct throng *throng) {
    struct bytes text = {0};
    throng_write(throng, &text);
    const char *scenario = scratch_printf("%s", bytes_text(&text));
    bytes_release(&text);
    return scenario;
}

static double distance_from_box(struct spot at, double x, double z, double width, double depth) {
    return hypot(fmax(fmax(x - at.x, at.x - x - width), 0),
                 fmax(fmax(z - at.z, at.z - z - depth), 0));
}

static void watch_wall(void *throng, int64_t now_us, const struct spot *spots, int count) {
    for (int i = 0; i < count; i++)
        for (int row = (int)spots[i].z - 1; row <= (int)spots[i].z + 1; row++)
            REQUIRE(throng_is_floor(throng, THRONG_WALL, row) ||
                        distance_from_box(spots[i], THRONG_WALL, row, 1, 1) > 0.29,
                    "w%d is in the wall at %g s", i, (double)now_us / 1e6);
}

/* Returns the time that it took, against a straight walk alone. */
static double judge_throng(struct throng throng) {
    judge(scenario_of(&throng), NULL, throng.doorway_m ? watch_wall : NULL, &throng);
    for (int i = 0; i < throng.count; i++) {
        REQUIRE(spot_distance(tally.end[i], throng.to[i]) < 0.001, "w%d did not arrive", i);
        for (int k = 0; k < i; k++)
            REQUIRE(tally.recorded[i][k] ? tally.nearest_m[i][k] < 0.5
                                         : tally.nearest_m[i][k] > 0.4,
                    "w%d and w%d came within %g m", i, k, tally.nearest_m[i][k]);
    }
    return tally.last_arrival_s * 1.4 / spot_distance(throng.from[0], throng.to[0]);
}

TEST_EACH(forty_swap_places_across_a_ring, 3) {
    ck_assert_double_le(judge_throng(throng_ring(40, 5 + 3.5 * index)), 2.5);
    ck_assert_double_ge(tally_nearest_m(&tally), 0.45);
    ck_assert_int_eq(tally.overlaps, 0);
    ck_assert_int_lt(tally.about_turns, 80);
}

TEST_EACH(two_blocks_cross, 4) {
    ck_assert_double_le(judge_throng(throng_blocks(index < 2 ? 1 : 1.5, index % 2)), 2);
    ck_assert_double_ge(tally_nearest_m(&tally), 0.45);
    ck_assert_int_eq(tally.overlaps, 0);
}

TEST_EACH(twenty_five_each_way_share_a_wide_doorway, 2) {
    ck_assert_double_le(judge_throng(throng_doorway(2, 1 + index)), 4);
    ck_assert_int_le(tally_pairs_within(&tally, 0.3), 12); /* 1% of the pairs */
}

TEST(twenty_five_each_way_get_through_a_narrow_one) {
    ck_assert_double_le(judge_throng(throng_doorway(1, 1)), 8);
    ck_assert_int_gt(tally.overlaps, 0);
}

/* The other comes from each of these angles, and up to 0.4 m early or late at the middle. */
TEST_EACH(two_who_meet_in_the_open_clear_each_other, 11) {
    double x = cos((index + 1) * M_PI / 6);
    double z = sin((index + 1) * M_PI / 6);
    for (int early = -2; early <= 2; early++) {
        double back = 7 - 0.2 * early;
        judge_throng((struct throng){.count = 2,
                                     .from = {{.x = -7}, {.x = -x * back, .z = -z * back}},
                                     .to = {{.x = 7}, {.x = x * 7, .z = z * 7}}});
        ck_assert_double_ge(tally_nearest_m(&tally), 0.58);
        ck_assert_double_lt(tally.last_arrival_s, 10.5);
        ck_assert_int_eq(tally.about_turns, 0);
        ck_assert_int_le(tally.moves, 16);
    }
}

#define HEAD_ON(a, b, metres)                                                                      \
    "actors: {a: {at: [0, 0], " a "}, b: {at: [" metres ", 0], " b "}}\n"                          \
    "script: [{route: a, to: [" metres ", 0]}, {route: b, to: [0, 0]}]\n"
#define PAST(b) "actors: {a: {at: [0, 0]}, b: {" b "}}\nscript: [{route: a, to: [10, 0]}]\n"

/* The first two actors keep `apart_m`, and the first arrives within `arrives_s`. */
static const struct {
    const char *says, *scenario;
    double apart_m, arrives_s;
    int overlaps;
} meetings[] = {
    {"a runner overtakes",
     "actors: {a: {at: [0, 0], speed: 3}, b: {at: [3, 0], speed: 0.5}}\n"
     "script: [{route: a, to: [30, 0]}, {route: b, to: [12, 0]}]",
     0.59, 10.2, 0},
    {"so does one who is only a little faster",
     "actors: {a: {at: [0, 0], speed: 1.6}, b: {at: [1, 0]}}\n"
     "script: [{route: a, to: [40, 0]}, {route: b, to: [36, 0]}]",
     0.59, 25.2, 0},
    {"a walker goes round one who stands", PAST("at: [5, 0]"), 0.59, 7.3, 0},
    {"or a giant", PAST("at: [5, 0], radius: 3"), 3.29, 9, 0},
    {"or one just before its goal", PAST("at: [9.5, 0]"), 0.48, 8, 0},
    {"but walks into one who is on it", PAST("at: [10, 0]"), 0, 7.2, 1},
    {"slow walkers", HEAD_ON("speed: 0.1", "speed: 0.1", "4"), 0.59, 41, 0},
    {"crawlers", "tick_rate: 1\n" HEAD_ON("speed: 0.01", "speed: 0.01", "2"), 0.59, 210, 0},
    {"racers", HEAD_ON("speed: 30", "speed: 30", "200"), 0.59, 6.8, 0},
    {"a racer and a dawdler", HEAD_ON("speed: 12", "speed: 0.5", "24"), 0.59, 2.1, 0},
    {"mice", HEAD_ON("radius: 0.02, speed: 0.2", "radius: 0.02, speed: 0.2", "2"), 0.039, 10.2, 0},
    {"giants", HEAD_ON("radius: 3", "radius: 3", "40"), 5.9, 30, 0},
    {"one who does not avoid", HEAD_ON("", "avoidance: false, speed: 4", "20"), 0.59, 14.5, 0},
    {"those who cannot catch up", "catch_up: false\n" HEAD_ON("", "", "10"), 0.59, 7.4, 0},
    {"those who are catching up",
     "stalls: [{at: 1, for: 4, thread: render}]\ncatch_up: {route_rate: 6}\n" HEAD_ON("", "", "14"),
     0.59, 10.1, 0},
    {"two ticks a second", "tick_rate: 2\n" HEAD_ON("", "", "10"), 0.59, 7.3, 0},
    {"a steered walker goes round one who stands at the end of a leg",
     "actors: {a: {at: [0, 0]}, b: {at: [4.2, 0]}}\n"
     "script: [{steer: a, velocity: [1.4, 0]}, {at: 7, steer: a, velocity: [0, 0]}]",
     0.5, 7.1, 0},
    {"two steered walkers",
     "actors: {a: {at: [0, 0]}, b: {at: [10, 0]}}\n"
     "script: [{steer: a, velocity: [1.4, 0]}, {steer: b, velocity: [-1.4, 0]},\n"
     "  {at: 7, steer: a, velocity: [0, 0]}, {at: 7, steer: b, velocity: [0, 0]}]",
     0.59, 7.1, 0},
    {"one who is moved by a clip",
     "clips: {charge: {length: 4, moves: [0, 8]}}\n"
     "actors: {a: {at: [0, 0]}, b: {at: [10, 0], facing: 270}}\n"
     "script: [{route: a, to: [10, 0]}, {play: {b: charge}}]",
     0.59, 7.3, 0},
    {"one who is put in the way",
     "actors: {a: {at: [0, 0]}, b: {at: [0, 9]}}\n"
     "script: [{route: a, to: [10, 0]}, {at: 2, place: b, to: [5, 0]}]",
     0.59, 7.3, 0},
    {"one who blocks the only doorway is passed through, with no long wait",
     "level: {text: \"....#....\\n.........\\n....#....\"}\n"
     "actors: {a: {at: [1.5, 1.5]}, b: {at: [4.5, 1.5]}}\nscript: [{route: a, to: [7.5, 1.5]}]",
     0, 6, 1},
    {"but not if there is another",
     "level: {text: \"....#....\\n.........\\n....#....\\n.........\"}\n"
     "actors: {a: {at: [1.5, 1.5]}, b: {at: [4.5, 1.5]}}\nscript: [{route: a, to: [7.5, 1.5]}]",
     0.59, 8, 0},
};

TEST_EACH(two_meet, COUNT_OF(meetings)) {
    judge(meetings[index].scenario, NULL, NULL, NULL);
    REQUIRE(tally.nearest_m[1][0] >= meetings[index].apart_m && tally.arrival_s[0] > 0 &&
                tally.arrival_s[0] <= meetings[index].arrives_s &&
                tally.overlaps == meetings[index].overlaps,
            "%s: %g m apart, arrived at %g s, with %d overlaps", meetings[index].says,
            tally.nearest_m[1][0], tally.arrival_s[0], tally.overlaps);
}

/* One stands from 5 to 65 cm from the goal, before it, beside it or beyond it. */
TEST_EACH(a_walker_takes_the_last_step_past_one_who_stands_by_its_goal, 5) {
    for (int cm = 5; cm <= 65; cm += 6) {
        double angle = index * M_PI / 4;
        judge(scratch_printf(PAST("at: [%.3f, %.3f]"), 10 - cm * cos(angle) / 100,
                             cm * sin(angle) / 100),
              NULL, NULL, NULL);
        REQUIRE(tally.last_arrival_s < 8 && tally.moves <= 10 &&
                    tally.nearest_m[1][0] > cm * (cm > 46 ? 0.009 : 0.006),
                "%d cm: %g s, %d moves, %g m", cm, tally.last_arrival_s, tally.moves,
                tally.nearest_m[1][0]);
    }
}

TEST(one_who_is_carried_or_removed_is_not_in_the_way) {
    judge("actors: {a: {at: [0, 0]}, b: {at: [4, 0]}, c: {at: [7, 0]}}\n"
          "script: [{parent: b, to: a}, {remove: c}, {route: a, to: [10, 0]}]",
          NULL, NULL, NULL);
    ck_assert_int_eq(tally.moves, 1);
    ck_assert_int_eq(tally.overlaps, 0);
}

TEST_EACH(two_pass_on_short_legs, 4) {
    struct bytes text = {0};
    double leg_m = 2.0 / (1 << index);
    bytes_append_text(&text, "actors: {a: {at: [0, 0]}, b: {at: [10, 0]}}\nscript:\n");
    for (int i = 1; i * leg_m <= 10; i++)
        bytes_printf(&text, "  - {route: a, to: [%g, 0]}\n  - {route: b, to: [%g, 0]}\n", i * leg_m,
                     10 - i * leg_m);
    judge(bytes_text(&text), NULL, NULL, NULL);
    /* Each must touch points that are a leg apart, on the other's line. */
    ck_assert_double_ge(tally_nearest_m(&tally), index ? 0.47 : 0.59);
    ck_assert_double_lt(tally.last_arrival_s, index ? 10 : 7.3);
    bytes_release(&text);
}

TEST(six_who_are_sent_near_one_well_keep_apart) {
    judge("actors: {w0: {at: [0, 0]}, w1: {at: [0, 1]}, w2: {at: [0, 2]}, w3: {at: [0, 3]},\n"
          "  w4: {at: [0, 4]}, w5: {at: [0, 5]}}\nobjects: {well: {at: [10, 2.5]}}\n"
          "script: [{route: w0, to: well, near: 1.5}, {route: w1, to: well, near: 1.5},\n"
          "  {route: w2, to: well, near: 1.5}, {route: w3, to: well, near: 1.5},\n"
          "  {route: w4, to: well, near: 1.5}, {route: w5, to: well, near: 1.5}]",
          NULL, NULL, NULL);
    ck_assert_double_ge(tally_nearest_m(&tally), 0.55);
}

/* Shoulder to shoulder: a short row, a long one, and a cup that opens towards the walker. */
TEST_EACH(a_walker_goes_round_a_row_of_people, 3) {
    struct bytes text = {0};
    int half = index == 1 ? 15 : 6;
    bytes_append_text(&text, "script: [{route: a, to: [10, 0]}]\nactors:\n  a: {at: [0, 0]}\n");
    for (int i = -half; i <= half; i++)
        bytes_printf(&text, "  s%d: {at: [%.3f, %.3f]}\n", i + half,
                     index == 2 ? 4 + 2 * cos(i * 0.31) : 5,
                     index == 2 ? 2 * sin(i * 0.31) : i * 0.6);
    judge(bytes_text(&text), NULL, NULL, NULL);
    ck_assert_double_ge(tally_nearest_m(&tally), 0.58);
    ck_assert_double_lt(tally.longest_wait_s, 0.5);
    ck_assert_double_lt(tally.last_arrival_s, index == 1 ? 15 : 9);
    bytes_release(&text);
}

TEST(a_hundred_who_start_on_one_point_spread_out) {
    judge("actors: {w: {at: [0, 0], count: 100, does: go}}\nduration: 4\n"
          "interactions: {go: {roles: [self], steps: [{route: self, to: random, within: 5},\n"
          "  {wait: self, for: 60}]}}",
          NULL, NULL, NULL);
    /* Many goals are within a body's width of one another. */
    ck_assert_double_lt(tally.last_arrival_s, 20);
}

/* ---- Levels */

static void watch_slope(void *rise, int64_t now_us, const struct spot *spots, int count) {
    for (int i = 0; i < count; i++)
        REQUIRE(fabs(spots[i].y - (spots[i].x + 5) * *(const double *)rise / 20) < 0.3,
                "walker %d is off the floor at %g s", i, (double)now_us / 1e6);
}

/* A ramp of 5 degrees, one of 30, and stairs. */
TEST_EACH(two_pass_on_a_slope, 3) {
    struct built built = {0};
    struct point least = {-5000, 0, -2000};
    struct point greatest = {15000, index ? 11500 : 1750, 2000};
    double rise_m = greatest.y / 1e3;
    if (index == 2)
        built_stairs(&built, least, greatest, 64);
    else
        built_ramp(&built, least, greatest);
    judge(scratch_printf("actors: {a: {at: [0, %.3f, 0]}, b: {at: [10, %.3f, 0]}}\n"
                         "script: [{route: a, to: [10, %.3f, 0]}, {route: b, to: [0, %.3f, 0]}]",
                         rise_m / 4, rise_m * 3 / 4, rise_m * 3 / 4, rise_m / 4),
          &built, watch_slope, &rise_m);
    ck_assert_double_ge(tally_nearest_m(&tally), 0.59);
    ck_assert_double_lt(tally.last_arrival_s, hypot(10, rise_m / 2) / 1.4 + 0.5);
    ck_assert(tally.longest_wait_s == 0);
}

TEST(nobody_heeds_another_storey) {
    struct built built = {0};
    built_tower(&built, 2);
    judge("actors: {a: {at: [1, 0, 4]}, b: {at: [11, 3, 4]}, c: {at: [6, 3, 4.7]}}\n"
          "script: [{route: a, to: [11, 0, 4.7]}, {route: b, to: [1, 3, 4]}]",
          &built, NULL, NULL);
    ck_assert_int_eq(tally.moves, 2);
}

static void watch_corridor(void *context, int64_t now_us, const struct spot *spots, int count) {
    (void)context;
    for (int i = 0; i < count; i++)
        REQUIRE(fabs(spots[i].z - 1.5) < 0.205, "walker %d is at %g at %g s", i, spots[i].z,
                (double)now_us / 1e6);
}

TEST(nobody_steps_into_a_closed_door) {
    judge("level: {text: \"#############\\n#...........#\\n#####+++#####\\n#...........#\"}\n"
          "actors: {a: {at: [1.5, 1.7]}, b: {at: [11.5, 1.7]}}\n"
          "script: [{route: a, to: [11.5, 1.7]}, {route: b, to: [1.5, 1.7]}]",
          NULL, watch_corridor, NULL);
    ck_assert_double_ge(tally_nearest_m(&tally), 0.32);
    ck_assert_double_lt(tally.last_arrival_s, 8);
    ck_assert_int_eq(tally.overlaps, 1);
}

static void watch_crate(void *context, int64_t now_us, const struct spot *spots, int count) {
    (void)context, (void)count;
    REQUIRE(distance_from_box(spots[0], 10.5, -0.5, 1, 1) > 0.29, "in the crate at %g s",
            (double)now_us / 1e6);
}

/* The simulation has the walker past the crate's place, and the crate does not wait so long. */
TEST(a_late_walker_goes_round_a_solid_that_was_put_behind_it) {
    judge("catch_up: false\nstalls: [{at: 0.5, for: 9, thread: render}]\n"
          "actors: {a: {at: [0, 0]}}\nobjects: {crate: {count: 0, solid: [1, 1, 1]}}\n"
          "script: [{route: a, to: [14, 0]}, {at: 9, spawn: box, like: crate, to: [11, 0]}]",
          NULL, watch_crate, NULL);
    ck_assert_int_gt(tally.moves, 3);
}

/* ---- Random crowds, in two rooms with a doorway, a door, a pillar and a table */

enum { MIXED = 24 };

static double radius_of(int walker) {
    return 0.2 + walker % 4 * 0.07;
}

static const char *mixed_scenario(uint64_t seed) {
    struct random random = random_stream(seed, "crowd", "mixed");
    struct bytes text = {0};
    bytes_append_text(
        &text,
        "avoidance: true\nduration: 25\ntick_rate: 10\n"
        "level: {text: \".......#.......\\n...............\\n...............\\n.......#.......\\n"
        "...#...#.......\\n.......+.......\\n.......#.......\\n.......#.......\"}\n"
        "objects: {table: {at: [11, 4], solid: [2, 1, 1]}}\n"
        "clips: {rest: {length: 2}}\nstalls: [{at: 6, for: 1}, {at: 12, for: 1, thread: render}]\n"
        "interactions: {roam: {roles: [self], steps: [{route: self, to: random, within: 12}, "
        "{play: {self: rest}}]}}\n"
        "actors:\n");
    for (int i = 0; i < MIXED; i++)
        bytes_printf(&text, "  w%d: {at: [%g, %g], radius: %g, speed: %g%s}\n", i,
                     0.5 + i % 12 * 1.1 + (i % 12 > 5) * 1.8, i < 12 ? 0.5 : 7.5, radius_of(i),
                     (double)random_between(&random, 5, 30) / 10, i < 2 ? "" : ", does: roam");
    bytes_append_text(&text, "script:\n");
    for (int i = 0; i < 40; i++) {
        int64_t x = random_between(&random, -20, 20);
        bytes_printf(&text, "  - {at: %g, steer: w%d, velocity: [%g, %g]}\n", i * 0.5, i % 2,
                     (double)x / 10, (double)random_between(&random, -20, 20) / 10);
    }
    const char *scenario = scratch_printf("%s", bytes_text(&text));
    bytes_release(&text);
    return scenario;
}

static void watch_rooms(void *context, int64_t now_us, const struct spot *spots, int count) {
    static const double boxes[][4] = {{7, 0, 1, 1},  {7, 3, 1, 2},    {7, 6, 1, 2},
                                      {3, 4, 1, 1},  {10, 3.5, 2, 1}, {-1, 0, 1, 8},
                                      {15, 0, 1, 8}, {0, -1, 15, 1},  {0, 8, 15, 1}};
    (void)context;
    for (int i = 0; i < count && i < MIXED; i++)
        for (size_t k = 0; k < COUNT_OF(boxes); k++)
            REQUIRE(distance_from_box(spots[i], boxes[k][0], boxes[k][1], boxes[k][2],
                                      boxes[k][3]) > radius_of(i) - 0.02,
                    "w%d is at %g, %g at %g s", i, spots[i].x, spots[i].z, (double)now_us / 1e6);
}

TEST_EACH(a_mixed_crowd_keeps_out_of_walls_and_has_its_overlaps_recorded, 16) {
    judge(mixed_scenario((uint64_t)index), NULL, watch_rooms, NULL);
    for (int i = 0; i < MIXED; i++)
        for (int k = 0; k < i; k++)
            REQUIRE(tally.recorded[i][k] ||
                        tally.nearest_m[i][k] > (radius_of(i) + radius_of(k)) * 0.6,
                    "w%d and w%d came within %g m", i, k, tally.nearest_m[i][k]);
}

/* A restore loses the index of bodies, so this also shows that no decision depends on its past. */
TEST_EACH(a_crowd_goes_on_exactly_after_any_restore_and_at_any_frame_rate, 4) {
    struct throng throng = throng_doorway(1, 1);
    const char *scenario = index ? mixed_scenario((uint64_t)index) : scenario_of(&throng);
    struct content *content = sessions_compile(scratch_printf("troupe: 1\n%s", scenario));
    struct random random = random_stream((uint64_t)index, "crowd", "restores");
    struct reel reel = reel_record(content, 400);
    struct deck plain = {.reel = &reel};
    struct deck rough = {.reel = &reel};
    deck_start(&plain);
    deck_start(&rough);
    for (int64_t now_us = 0; now_us < reel.ticks[reel.count].at_us;
         now_us += random_between(&random, 1, 400000)) {
        REQUIRE(deck_play(&rough, now_us), "%s", rough.error.message);
        deck_round_trip(&rough);
    }
    REQUIRE(deck_finish(&plain), "%s", plain.error.message);
    REQUIRE(deck_finish(&rough), "%s", rough.error.message);
    deck_require_same_output(&plain, &rough);
    deck_release(&plain);
    deck_release(&rough);
    reel_release(&reel);
    content_destroy(content);
}

TEST(an_overlap_has_a_row_that_survives_an_import) {
    scratch_write("s.yaml", "troupe: 1\navoidance: true\n" PAST("at: [10, 0]"));
    REQUIRE_EXIT(program_shell("troupe run s.yaml --log s.trp --no-db && troupe import s.trp"), 0);
    /* The step that takes it to within 0.45 m begins at 6.8 s, 9.52 m along. */
    ck_assert_str_eq(sessions_sql("SELECT at_ms, op, actor, other, x, y, z FROM overlaps"),
                     "6800,1,a,b,9.52,0,0");
}
