/* What the shrinker makes of each kind of input. The results are worked out by hand, or by trying
 * every subset. */
#include "apps/shrink/shrinking.h"
#include "base/random.h"

#include <inttypes.h>
#include <stdlib.h>

#define ANN "troupe: 1\nduration: 60\nactors: {ann: {at: [0, 0], speed: 1, vars: {n: 0}}}\n"

TEST(options_go_and_numbers_and_times_become_round) {
    const char *shrunk = shrink_inputs(
        ANN "zones: {pit: {box: [[4, -1], [6, 1]]}}\nnever: {fell: {who: ann, in: pit}}\n",
        "{\"at\": 3.3, \"route\": \"ann\", \"to\": [-1, 0]}\n"
        "{\"at\": 17.137, \"route\": \"ann\", \"to\": [5.731, 0, 0.218], \"speed\": 2.37, "
        "\"face\": 12}\n",
        "fell: broken");
    ck_assert_str_eq(shrunk, "{\"at\":0,\"route\":\"ann\",\"to\":[4,0]}\n");
}

TEST(a_failure_that_needs_no_input_gives_an_empty_file) {
    ck_assert_str_eq(shrink_inputs(ANN "script: [{at: 40, set: ann, vars: {n: 1}}]\n"
                                       "never: {set: {var: ann.n}}\n",
                                   "{\"at\": 1, \"set\": \"ann\", \"vars\": {\"n\": 1}}\n",
                                   "set: broken"),
                     "");
}

TEST(it_never_slips_into_another_bug) {
    scratch_write("r.lua", "function on_done(name, outcome, actor)\n"
                           "  if name == 'wait' then actor.vars.n = 1 end\n"
                           "  if name == 'route' and actor.vars.n == 0 then error('easy') end\n"
                           "  if name == 'route' then error('hard') end\n"
                           "end\n");
    const char *shrunk = shrink_inputs(ANN "rules: r.lua\n",
                                       "{\"at\": 2, \"wait\": \"ann\", \"for\": 1}\n"
                                       "{\"at\": 9, \"route\": \"ann\", \"to\": [1, 0]}\n",
                                       "r.lua:4: hard");
    ck_assert_uint_eq(count_lines(shrunk), 2);
}

TEST(a_query_that_was_false_does_not_slip_into_having_no_rows) {
    ck_assert_str_eq(shrink_inputs(ANN "expect: {short: SELECT length_m < 6.5 FROM routes}\n",
                                   "{\"at\": 1, \"route\": \"ann\", \"to\": [1, 0]}\n"
                                   "{\"at\": 5, \"route\": \"ann\", \"to\": [19.5, 0]}\n",
                                   "short: it gave 0"),
                     "{\"at\":0,\"route\":\"ann\",\"to\":[7,0]}\n");
}

/* Fourteen counted commands lie between the two, and the alarm needs the door as it began. */
TEST(commands_that_cancel_each_other_out_go_together) {
    struct bytes inputs = {0};
    bytes_append_text(&inputs, "{\"at\": 1, \"set\": \"world\", \"add\": {\"door\": 1}}\n");
    for (int i = 0; i < 14; i++)
        bytes_printf(&inputs, "{\"at\": %d, \"do\": \"count\"}\n", 2 + i);
    bytes_append_text(&inputs, "{\"at\": 14.5, \"set\": \"world\", \"add\": {\"door\": -1}}\n");
    const char *shrunk = shrink_inputs(
        ANN "vars: {door: 0}\ninteractions: {count: {steps: [{set: ann, add: {n: 1}}]}}\n"
            "never: {alarm: [{var: ann.n, is: 14}, {var: world.door, is: 0}]}\n",
        bytes_text(&inputs), "alarm: broken");
    REQUIRE(count_lines(shrunk) == 14 && !strstr(shrunk, "door"), "%s", shrunk);
    bytes_release(&inputs);
}

#define CLOCK "vars: {clock: {value: 0, rate: 1}}\n"

TEST(a_command_that_only_passes_time_goes) {
    ck_assert_str_eq(
        shrink_inputs(
            ANN CLOCK "interactions: {look: {steps: [{wait: ann, for: 0.1}, {set: ann, vars: {n: "
                      "1}, if: {var: world.clock, above: 12.5, below: 13.5}}]}}\n"
                      "never: {seen: {var: ann.n}}\n",
            "{\"at\": 0, \"wait\": \"ann\", \"for\": 13}\n{\"at\": 1, \"do\": \"look\"}\n",
            "seen: broken"),
        "{\"at\":13,\"do\":\"look\"}\n");
}

TEST(a_spawn_that_only_shifts_a_number_goes) {
    const char *shrunk = shrink_inputs(
        "troupe: 1\nduration: 20\nactors: {rat: {count: 0, vars: {fed: 0}}}\n"
        "interactions: {breed: {steps: [{spawn: rat, like: rat}]}}\n"
        "never: {fed: {var: rat.fed}}\n",
        "{\"at\": 1, \"do\": \"breed\"}\n{\"at\": 2, \"do\": \"breed\"}\n"
        "{\"at\": 3, \"do\": \"breed\"}\n{\"at\": 4, \"set\": \"rat_3\", \"vars\": {\"fed\": 1}}\n",
        "fed: broken");
    ck_assert_str_eq(shrunk, "{\"at\":0,\"do\":\"breed\"}\n"
                             "{\"at\":0,\"set\":\"rat\",\"vars\":{\"fed\":1}}\n");
}

/* The zone is a small box round the place that the third draw gives. */
TEST(a_route_that_only_uses_up_a_random_number_goes) {
    const char *walk = "\"route\": \"ann\", \"to\": \"random\", \"within\": 9, \"speed\": 9}\n";
    const char *inputs =
        scratch_printf("{\"at\": 1, %s{\"at\": 5, %s{\"at\": 9, %s", walk, walk, walk);
    TROUPE("run", scratch_write("s.yaml", ANN), "--inputs", scratch_write("in.jsonl", inputs));
    const char *row = strchr(TROUPE("sql", "--csv", "SELECT x, z FROM state_at(30000)").out, '\n');
    char *rest = NULL;
    double x = strtod(row, &rest);
    double z = strtod(rest + 1, NULL);
    const char *scenario = scratch_printf(ANN "zones: {pit: {box: [[%.3f, %.3f], [%.3f, %.3f]]}}\n"
                                              "never: {fell: {who: ann, in: pit}}\n",
                                          x - 0.01, z - 0.01, x + 0.01, z + 0.01);
    ck_assert_uint_eq(count_lines(shrink_inputs(scenario, inputs, "fell: broken")), 1);
}

/* The second command must come 1.23 to 1.27 s after the first: only 37 or 38 ticks will do. */
TEST(a_race_keeps_its_gap_as_it_moves_earlier) {
    ck_assert_str_eq(
        shrink_inputs(ANN "vars: {t: {value: 0, rate: 0}}\ninteractions:\n"
                          "  arm: {steps: [{set: world, vars: {t: {value: 0, rate: 1}}}]}\n"
                          "  fire: {steps: [{set: ann, vars: {n: 1}, if: {var: world.t, above: "
                          "1.23, below: 1.27}}]}\n"
                          "never: {raced: {var: ann.n}}\n",
                      "{\"at\": 47.1, \"do\": \"arm\"}\n{\"at\": 48.33, \"do\": \"fire\"}\n",
                      "raced: broken"),
        "{\"at\":0,\"do\":\"arm\"}\n{\"at\":1.23,\"do\":\"fire\"}\n");
}

TEST(a_players_steering_becomes_one_straight_walk) {
    struct random random = random_stream(1, "ann", "test");
    struct bytes inputs = {0};
    for (int i = 0; i < 1500; i++) {
        int64_t x = random_between(&random, -1500, 2500);
        int64_t z = random_between(&random, -2000, 2000);
        bytes_printf(&inputs,
                     "{\"at\": %de-3, \"steer\": \"ann\", \"velocity\": [%" PRId64 "e-3, %" PRId64
                     "e-3]}\n",
                     i * 39, x, z);
    }
    const char *shrunk = shrink_inputs(
        ANN "zones: {pit: {box: [[25, -4], [26, 4]]}}\nnever: {fell: {who: ann, in: pit}}\n",
        bytes_text(&inputs), "fell: broken");
    ck_assert_str_eq(shrunk, "{\"at\":0,\"steer\":\"ann\",\"velocity\":[2,0]}\n");
    bytes_release(&inputs);
}

TEST(stalls_shrink_in_number_and_length) {
    const char *shrunk = shrink_inputs(
        ANN "script: [{at: 5, route: ann, to: [9, 0]}]\n"
            "expect: {smooth: 'SELECT max(lag_ms) < 750 FROM ops'}\n",
        "{\"at\": 1, \"stall\": 0.3, \"thread\": \"render\"}\n{\"at\": 4.9, \"stall\": 3.71}\n"
        "{\"at\": 30, \"stall\": 0.2}\n",
        "smooth: it gave");
    ck_assert_str_eq(shrunk, "{\"at\":5,\"stall\":0.8}\n");
}

TEST(a_shrunk_command_is_one_that_the_player_could_give) {
    const char *shrunk =
        shrink_inputs(ANN "player: [{set: ann, add: {n: {one_of: [3.5, 7.25]}}}]\n"
                          "never: {rich: {var: ann.n, above: 5}}\n",
                      "{\"at\": 4, \"set\": \"ann\", \"add\": {\"n\": 7.25}}\n", "rich: broken");
    ck_assert_str_eq(shrunk, "{\"at\":0,\"set\":\"ann\",\"add\":{\"n\":7.25}}\n");
}

/* ---- Against brute force. Each command maps a counter to another value by a random table, so no
 * rule of thumb finds the fewest. */

enum { STATES = 7, MOVES = 4, GIVEN = 10 };

static int follow(int table[MOVES][STATES], const int *moves, unsigned subset) {
    int state = 0;
    for (int i = 0; i < GIVEN && state != STATES - 1; i++)
        state = subset >> i & 1 ? table[moves[i]][state] : state;
    return state;
}

static const char *make_machine(int table[MOVES][STATES]) {
    struct bytes text = {0};
    bytes_printf(&text,
                 "troupe: 1\nduration: 12\ntick_rate: 5\nvars: {s: 0}\n"
                 "never: {reached: {var: world.s, is: %d}}\ninteractions:\n",
                 STATES - 1);
    for (int move = 0; move < MOVES; move++) {
        bytes_printf(&text, "  m%d: {steps: [", move);
        for (int state = 0; state < STATES - 1; state++)
            bytes_printf(&text,
                         "{if: {var: world.s, is: %d}, steps: [{set: world, vars: {s: %d}}], "
                         "else: [",
                         state, table[move][state]);
        for (int state = 0; state < STATES; state++)
            bytes_append_text(&text, "]}");
        bytes_append_text(&text, "\n");
    }
    const char *scenario = scratch_printf("%s", bytes_text(&text));
    bytes_release(&text);
    return scenario;
}

TEST_EACH(no_subset_of_the_inputs_is_smaller, 8) {
    struct random random = random_stream((uint64_t)index, "machine", "test");
    int table[MOVES][STATES];
    int moves[GIVEN];
    size_t fewest = 0;
    while (fewest < 3 || follow(table, moves, (1U << GIVEN) - 1) != STATES - 1) {
        for (int i = 0; i < MOVES * STATES; i++)
            table[i / STATES][i % STATES] = (int)random_below(&random, STATES);
        for (int i = 0; i < GIVEN; i++)
            moves[i] = (int)random_below(&random, MOVES);
        fewest = GIVEN;
        for (unsigned subset = 0; subset < 1U << GIVEN; subset++)
            if (follow(table, moves, subset) == STATES - 1 &&
                (size_t)__builtin_popcount(subset) < fewest)
                fewest = (size_t)__builtin_popcount(subset);
    }
    const char *inputs = "";
    for (int i = 0; i < GIVEN; i++)
        inputs = scratch_printf("%s{\"at\": %d, \"do\": \"m%d\"}\n", inputs, i + 1, moves[i]);
    ck_assert_uint_le(count_lines(shrink_inputs(make_machine(table), inputs, "reached: broken")),
                      fewest);
}
