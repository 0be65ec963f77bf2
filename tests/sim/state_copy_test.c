/* A snapshot that is written in stages, while the simulation runs on, has the bytes of one that is
 * written at once. */
#include "base/random.h"
#include "runtime/sessions.h"
#include "sim/stepper.h"

#include <inttypes.h>

enum { OVERLAPPING = 3, MOST_ROWS_A_TICK = 6 };

struct staged {
    struct bytes wanted, written;
    struct state_copy *rest;
    int64_t ticks;
};

static void begin(struct staged *staged, struct stepper *stepper) {
    struct error error;
    staged->ticks = sim_summary(stepper->sim).ticks;
    REQUIRE_OK(sim_save(stepper->sim, &staged->wanted, &error), error);
    REQUIRE_OK(sim_save_begin(stepper->sim, &staged->written, &staged->rest, &error), error);
}

static void require_same(struct staged *staged) {
    ck_assert(!staged->rest && !staged->written.failed);
    REQUIRE(span_equal(bytes_span(&staged->wanted), bytes_span(&staged->written)),
            "the snapshots of %" PRId64 " ticks differ", staged->ticks);
    bytes_release(&staged->wanted);
    bytes_release(&staged->written);
}

/* The last snapshots are still unfinished when the simulation is destroyed. */
static void require_stages_same(const struct content *content, int64_t ticks, uint64_t seed) {
    struct stepper stepper = stepper_start(content, content->seed);
    struct random random = random_stream(seed, NULL, "stages");
    struct staged all[OVERLAPPING] = {0};
    for (int64_t tick = 1; tick <= ticks; tick++) {
        stepper_run_to(&stepper, tick);
        for (struct staged *staged = all; staged < all + OVERLAPPING; staged++) {
            if (!staged->rest && !random_below(&random, 2)) {
                require_same(staged);
                begin(staged, &stepper);
            }
            sim_save_continue(&staged->rest, (size_t)random_below(&random, MOST_ROWS_A_TICK));
        }
    }
    stepper_release(&stepper);
    for (size_t i = 0; i < OVERLAPPING; i++) {
        sim_save_continue(&all[i].rest, 0);
        require_same(&all[i]);
    }
}

TEST_EACH(random_scenarios_may_change_and_remove_rows_that_are_not_written_yet, 30) {
    struct content *content = stepper_load_random((uint64_t)index);
    require_stages_same(content, session_ticks_for(content, content->duration_us).value,
                        (uint64_t)index);
    content_destroy(content);
}

TEST_EACH(so_may_the_examples, 2) {
    struct content *content =
        stepper_load_example(index ? "household/household.yaml" : "stealth/stealth.yaml");
    require_stages_same(content, 20 * content->tick_rate, 1);
    content_destroy(content);
}

TEST(a_reload_completes_the_snapshots_in_progress) {
    struct content *content = sessions_compile(busy_scenario);
    struct stepper stepper = stepper_start(content, content->seed);
    struct staged all[2] = {0};
    struct bytes feed = {0};
    struct error error;
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        stepper_run_to(&stepper, 10 * ((int64_t)i + 1));
        begin(&all[i], &stepper);
        sim_save_continue(&all[i].rest, 1);
        ck_assert(all[i].rest);
    }
    struct sim_tick tick = {.log = &stepper.log, .feed = &feed, .reload = &stepper.def};
    REQUIRE_OK(sim_tick(stepper.sim, &tick, &error), error);
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        sim_save_continue(&all[i].rest, 0);
        require_same(&all[i]);
    }
    stepper_release(&stepper);
    bytes_release(&feed);
    content_destroy(content);
}
