/* The timing of breaths, against the formula in floating point and values worked out by hand. */
#include "audio/breath.h"
#include "base/fixed.h"
#include "support/test.h"

#include <math.h>

static const struct voice voice = {
    .shortest_us = 3 * SECOND_US,
    .longest_us = 5 * SECOND_US,
    .quickest_us = SECOND_US,
    .inhale_share = 400,
    .snatch_us = 150000,
    .hold_us = 10 * SECOND_US,
    .rhythm = {GAIT_JOG, 2, 500, 2000, 1000, 500},
};

static struct breath begin(const struct voice *own, int seed) {
    return breath_begin(own, random_stream((uint64_t)seed, "boy", "breath"), 0);
}

static struct half_breath next_half(struct breath *breath, int64_t intensity) {
    struct half_breath half;
    REQUIRE(breath_advance(breath, NEVER_US, intensity, &half), "it stopped breathing");
    return half;
}

static int pass(struct breath *breath, int64_t until_us) {
    int count = 0;
    for (struct half_breath half; breath_advance(breath, until_us, 0, &half);)
        count++;
    return count;
}

static double turns(int64_t phase) {
    return (double)phase / (double)BREATH_TURN;
}

TEST_EACH(free_breaths_are_uneven_and_quicker_with_intensity, 3) {
    /* At 1/4 Hz, at 1 Hz, and half way between. */
    static const double scale[] = {1, 0.4, 0.25};
    struct breath breath = begin(&voice, index);
    int64_t intensity = INT64_C(500) * index;
    double least = 99;
    double most = 0;
    struct half_breath in = next_half(&breath, intensity);
    for (int i = 0; i < 300; i++) {
        struct half_breath out = next_half(&breath, intensity);
        struct half_breath again = next_half(&breath, intensity);
        double seconds = (double)(again.at_us - in.at_us) / 1e6;
        REQUIRE(in.half == BREATH_INHALE && out.half == BREATH_EXHALE, "out of turn");
        REQUIRE(out.at_us == in.at_us + in.expected_us, "an inhale's length was not as said");
        REQUIRE(again.at_us == out.at_us + out.expected_us, "an exhale's length was not as said");
        REQUIRE(fabs((double)in.expected_us / 1e6 - 0.4 * seconds) < 1e-4, "wrong share");
        least = fmin(least, seconds);
        most = fmax(most, seconds);
        in = again;
    }
    ck_assert_double_eq_tol(least / scale[index], 3.03, 0.031);
    ck_assert_double_eq_tol(most / scale[index], 4.97, 0.031);
}

TEST(a_jump_finishes_the_inhale_and_holds_it_until_the_landing) {
    struct breath breath = begin(&voice, 1);
    int64_t at_us = next_half(&breath, 0).at_us;
    pass(&breath, at_us + 100000);
    breath_jump(&breath);
    ck_assert_int_eq(pass(&breath, at_us + 7 * SECOND_US), 0);
    breath_land(&breath);
    struct half_breath out = next_half(&breath, 0);
    ck_assert(out.half == BREATH_EXHALE && out.at_us == at_us + 7 * SECOND_US);
    ck_assert_int_eq(next_half(&breath, 0).at_us, out.at_us + out.expected_us);
}

TEST(a_jump_while_exhaling_snatches_a_breath_which_is_not_held_for_ever) {
    struct breath breath = begin(&voice, 1);
    next_half(&breath, 0);
    int64_t at_us = next_half(&breath, 0).at_us + 100000;
    pass(&breath, at_us);
    breath_jump(&breath);
    struct half_breath in = next_half(&breath, 0);
    ck_assert(in.half == BREATH_INHALE && in.at_us == at_us && in.expected_us == 150000);
    struct half_breath out = next_half(&breath, 0);
    ck_assert(out.half == BREATH_EXHALE && out.at_us == at_us + 10 * SECOND_US);
}

struct runner {
    struct breath breath;
    int64_t stepped_us;
    bool right;
    double phase, frequency, feet; /* the model's */
};

enum { SAMPLE_US = 10000 };

/* The model takes one sample, with the feet at `wanted`. */
static void follow_formula(struct runner *runner, double wanted) {
    runner->phase += runner->frequency * 0.01;
    double target = runner->feet + 0.5 * remainder(wanted - runner->phase, 1);
    runner->frequency += (target - runner->frequency) * (target > runner->frequency ? 2 : 1) * 0.01;
    /* Half a cycle out, either way round is the shortest. */
    if (fabs(remainder(wanted - runner->phase, 1)) > 0.4999)
        runner->frequency = (double)runner->breath.frequency / 1e6;
}

static void take_step(struct runner *runner, int64_t step_us) {
    struct breath *breath = &runner->breath;
    bool was_rhythmic = breath->rhythmic;
    runner->right = !runner->right;
    runner->stepped_us = breath->now_us;
    breath_step(breath, breath->now_us, runner->right);
    breath_set_gait(breath, GAIT_RUN);
    double measured = 0.5e6 / (double)step_us;
    runner->feet = was_rhythmic ? (runner->feet + measured) / 2 : measured;
    if (!was_rhythmic) {
        runner->phase = turns(breath->phase);
        runner->frequency = (double)breath->frequency / 1e6;
    }
}

/* Seconds until breath stays within a tenth of a cycle of the feet. */
static double run(struct runner *runner, int64_t step_us) {
    struct breath *breath = &runner->breath;
    int64_t start_us = breath->now_us;
    int64_t astray_us = start_us;
    double error = 0;
    while (breath->now_us < start_us + 16 * SECOND_US || breath->now_us != runner->stepped_us) {
        int64_t before = breath->phase;
        pass(breath, breath->now_us + SAMPLE_US);
        double gained = remainder(turns(breath->phase - before), 1);
        REQUIRE(gained > 0 && gained < 0.03, "the phase jumped by %f", gained);
        double since = (double)(breath->now_us - runner->stepped_us);
        double foot = runner->right ? 0 : 0.5;
        if (breath->rhythmic) {
            follow_formula(runner, foot + since / 1e6 * runner->feet);
            REQUIRE(fabs(remainder(turns(breath->phase) - runner->phase, 1)) < 0.002,
                    "at %f s it has %f Hz, and the formula %f Hz", (double)breath->now_us / 1e6,
                    (double)breath->frequency / 1e6, runner->frequency);
        }
        error = fabs(remainder(foot + since / 2 / (double)step_us - turns(breath->phase), 1));
        if (error > 0.1)
            astray_us = breath->now_us;
        if (breath->now_us == runner->stepped_us + step_us)
            take_step(runner, step_us);
    }
    REQUIRE(error < 0.005, "it ends %f of a cycle out", error);
    return (double)(astray_us - start_us) / 1e6;
}

TEST(breath_locks_to_the_feet_from_any_phase_and_again_at_another_pace) {
    enum { RUNS = 400 };
    double sum[2] = {0};
    double worst[2] = {0};
    int slow[2] = {0};
    for (int seed = 0; seed < RUNS; seed++) {
        struct random random = random_stream((uint64_t)seed, "test", "pace");
        struct runner runner = {.breath = begin(&voice, seed)};
        pass(&runner.breath, random_between(&random, 1000, 2000) * SAMPLE_US);
        take_step(&runner, SECOND_US);
        for (int leg = 0; leg < 2; leg++) {
            double seconds = run(&runner, random_between(&random, 20, 40) * SAMPLE_US);
            sum[leg] += seconds;
            worst[leg] = fmax(worst[leg], seconds);
            slow[leg] += seconds > 6;
        }
    }
    for (int leg = 0; leg < 2; leg++)
        REQUIRE(sum[leg] / RUNS < 5 && worst[leg] < 8 && slow[leg] < RUNS / 10,
                "leg %d: mean %f s, worst %f s, %d slow", leg, sum[leg] / RUNS, worst[leg],
                slow[leg]);
}

TEST(rhythm_begins_from_the_last_two_breaths_and_only_from_a_jog) {
    struct breath breath = begin(&voice, 3);
    int64_t first_us = next_half(&breath, 0).at_us;
    next_half(&breath, 0);
    int64_t second_us = next_half(&breath, 0).at_us;
    pass(&breath, second_us + 400000);
    int64_t phase = breath.phase;
    breath_step(&breath, second_us, true);
    breath_step(&breath, second_us + 400000, false);
    breath_set_gait(&breath, GAIT_WALK);
    ck_assert(!breath.rhythmic);
    breath_set_gait(&breath, GAIT_JOG);
    ck_assert(breath.rhythmic && breath.phase == phase);
    ck_assert_double_eq_tol((double)breath.frequency, 1e12 / (double)(second_us - first_us), 1);
}

TEST(a_breath_may_span_four_steps) {
    struct voice slow = voice;
    slow.rhythm.steps = 4;
    struct breath breath = begin(&slow, 1);
    for (int64_t step = 0; step <= 100; step++) {
        pass(&breath, step * 250000);
        breath_step(&breath, step * 250000, step % 2 == 0);
        breath_set_gait(&breath, GAIT_RUN);
    }
    ck_assert_double_eq_tol((double)breath.frequency, 1e6, 1000);
    ck_assert_double_eq_tol(remainder(turns(breath.phase), 0.5), 0, 0.001);
}
