/* Random invariants on random scenarios, against dense samples of the world that state/ rebuilds
 * from the log. TROUPE_TEST_SEED=N moves on to other seeds. */
#include "sim/random_invariant.h"
#include "state/timing.h"
#include "support/scratch.h"
#include "support/take.h"
#include "support/test.h"

#include <inttypes.h>
#include <stdlib.h>

/* The stride is odd, so that samples fall all over the ticks. */
enum { BATCHES = 4, SEEDS_A_BATCH = 6, FORMULAS = 40, STRIDE_US = 3701 };

struct survey {
    uint64_t seed;
    struct bytes scenario;
    const struct formula *formulas[FORMULAS];
    struct take *take;
    struct pool pool;
    struct arena scratch;
    struct world_state state;
    int64_t sampled_us; /* all earlier times have been dealt with */
    size_t between_ticks;
};

static void sample(struct survey *survey, int64_t at_us) {
    arena_reset(&survey->scratch);
    struct world_sample world = world_state_sample(&survey->state, at_us, &survey->scratch);
    for (size_t i = 0; i < FORMULAS; i++) {
        struct maybe_int first = survey->take->result.held.at_us[i];
        bool is_first = first.set && first.value == at_us;
        if (first.set && first.value < at_us)
            continue;
        REQUIRE(formula_holds(survey->formulas[i], &world) == is_first,
                "seed %" PRIu64 ": f%zu %s at %" PRId64 ", and was reported at %" PRId64 ": %.600s",
                survey->seed, i, is_first ? "does not hold" : "holds", at_us,
                first.set ? first.value : -1,
                strstr(bytes_text(&survey->scenario), scratch_printf(" f%zu: ", i)));
    }
}

/* No row changes before `end_us`. Samples both ends, a lattice, each reported time, and the
 * microsecond before that. */
static void sample_until(struct survey *survey, int64_t end_us) {
    while (survey->sampled_us < end_us) {
        int64_t at_us = survey->sampled_us;
        int64_t next_us = at_us + 1 == end_us ? end_us : fixed_min(at_us + STRIDE_US, end_us - 1);
        sample(survey, at_us);
        for (size_t i = 0; i < FORMULAS; i++) {
            int64_t first_us = survey->take->result.held.at_us[i].value;
            if (first_us > at_us)
                next_us = fixed_min(next_us, fixed_max(first_us - 1, at_us + 1));
        }
        survey->sampled_us = next_us;
    }
}

static void compare_with_samples(struct survey *survey) {
    int64_t rate = survey->take->content->tick_rate;
    struct log_reader *reader = take_open_log(survey->take);
    struct change_clock clock = {.state = &survey->state, .tick_rate = rate};
    struct error error;
    for (struct log_batch batch = {0};;) {
        REQUIRE_OK(log_reader_next(reader, &batch, &error), error);
        if (batch.end)
            break;
        struct timed_changes changes = change_clock_time(&clock, &batch);
        for (size_t i = 0; i < changes.count; i++) {
            sample_until(survey, changes.items[i].at_us);
            world_state_apply_decoded(&survey->state, &changes.items[i].change);
        }
    }
    sample_until(survey, tick_start_us(survey->take->result.ticks, rate));
    log_reader_destroy(reader);
    for (size_t i = 0; i < FORMULAS; i++) {
        int64_t at_us = survey->take->result.held.at_us[i].value;
        survey->between_ticks += at_us != tick_start_us(tick_containing(at_us, rate), rate);
    }
}

static void require_same_reports(struct survey *survey, const struct bytes *held) {
    struct bytes again = {0};
    struct take *restored =
        take_try(bytes_text(&survey->scenario),
                 (struct session_def){.mode = SESSION_SINGLE, .held = &again, .restore_every = 7});
    REQUIRE(span_equal(bytes_span(held), bytes_span(&again)),
            "seed %" PRIu64 ": restoring changes the records", survey->seed);
    bytes_release(&again);
    take_destroy(restored);
}

static void run_survey(void *context) {
    struct survey *survey = context;
    struct random random = random_stream(survey->seed, NULL, "invariants");
    struct arena arena = {.pool = &survey->pool};
    struct bytes held = {0};
    random_watched_scenario(survey->seed, &survey->scenario);
    struct take *plain =
        take_try(bytes_text(&survey->scenario), (struct session_def){.mode = SESSION_SINGLE});
    if (!plain->content) { /* it has a parenting cycle */
        take_destroy(plain);
        return;
    }
    bytes_append_text(&survey->scenario, "sometimes:\n");
    for (size_t i = 0; i < FORMULAS; i++) {
        bytes_printf(&survey->scenario, "  f%zu: ", i);
        survey->formulas[i] = formula_draw(&random, &arena, &survey->scenario);
        bytes_append_text(&survey->scenario, "\n");
    }
    survey->take = take_try(bytes_text(&survey->scenario),
                            (struct session_def){.mode = SESSION_SINGLE, .held = &held});
    REQUIRE(survey->take->content, "seed %" PRIu64 ": %s", survey->seed,
            survey->take->error.message);
    REQUIRE(survey->take->result.hash == plain->result.hash &&
                survey->take->result.ticks == plain->result.ticks,
            "seed %" PRIu64 ": invariants change the hash", survey->seed);
    compare_with_samples(survey);
    require_same_reports(survey, &held);
    bytes_release(&held);
    take_destroy(survey->take);
    take_destroy(plain);
}

TEST_EACH(invariants_are_exact_and_change_no_hash, BATCHES) {
    const char *first = getenv("TROUPE_TEST_SEED");
    size_t between_ticks = 0;
    for (size_t i = 0; i < SEEDS_A_BATCH; i++) {
        struct survey survey = {.seed = (first ? strtoull(first, NULL, 10) : 0) +
                                        (uint64_t)index * SEEDS_A_BATCH + i};
        struct error error;
        survey.scratch.pool = survey.state.pool = &survey.pool;
        REQUIRE_OK(pool_run(&survey.pool, run_survey, &survey, &error), error);
        between_ticks += survey.between_ticks;
        bytes_release(&survey.scenario);
        pool_release(&survey.pool);
    }
    ck_assert_uint_gt(between_ticks, FORMULAS);
}
