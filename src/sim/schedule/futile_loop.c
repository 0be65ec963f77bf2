/* A step of `on_cancel` that fails is skipped, and takes no time. So once a role is removed, a loop
 * that this role paced would go round for ever at one instant. This file finds such a loop: its
 * last lap took no time, had a failed step, and changed nothing that its condition reads.
 *
 * What it remembers is about one instant, so a snapshot needs none of it. */
#include "sim/schedule/interaction.h"

/* The last test of one condition. All of a loop's tests share their condition. */
struct watched_test {
    const struct condition *condition;
    uint64_t values;
    int64_t failures;
};

struct loop_watch {
    int64_t at_us;
    int64_t failures;
    VEC(struct watched_test) tests;
};

static struct loop_watch *watch_now(struct sim *sim, struct interaction *interaction) {
    if (!interaction->loop_watch)
        interaction->loop_watch = POOL_NEW(&sim->pool, struct loop_watch);
    struct loop_watch *watch = interaction->loop_watch;
    if (watch->at_us != sim->now_us) {
        watch->at_us = sim->now_us;
        watch->failures = 0;
        watch->tests.count = 0;
    }
    return watch;
}

void futile_loop_note_failure(struct sim *sim, struct interaction *interaction) {
    watch_now(sim, interaction)->failures++;
}

bool futile_loop_has_failures(const struct sim *sim, const struct interaction *interaction) {
    const struct loop_watch *watch = interaction->loop_watch;
    return watch && watch->at_us == sim->now_us && watch->failures;
}

bool futile_loop_ends_at(struct sim *sim, struct interaction *interaction,
                         const struct step *step) {
    if (step->kind != STEP_IF || !step->condition)
        return false;
    struct loop_watch *watch = watch_now(sim, interaction);
    struct watched_test test = {
        step->condition,
        condition_hash_values(sim, step->condition, role_bindings(sim, interaction)),
        watch->failures};
    for (size_t i = watch->tests.count; i-- > 0;) {
        struct watched_test last = watch->tests.items[i];
        if (last.condition != test.condition)
            continue;
        watch->tests.items[i] = test;
        return step->leaves_loop && test.values == last.values && test.failures > last.failures;
    }
    VEC_PUSH(&sim->pool, &watch->tests, test);
    return false;
}

void futile_loop_release(struct sim *sim, struct interaction *interaction) {
    if (interaction->loop_watch)
        VEC_RELEASE(&sim->pool, &interaction->loop_watch->tests);
    pool_free(&sim->pool, interaction->loop_watch);
}
