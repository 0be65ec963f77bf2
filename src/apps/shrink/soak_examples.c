/* Choosing what to spend on shrinking each of a soak's failures. */
#include "apps/shrink/example.h"
#include "apps/testing/soak.h"
#include "content/inputs.h"

#include <string.h>

enum {
    MOST_SHRUNK_CAUSES = 20,
    /* A quick soak should stay quick, so each cause gets a second's worth of trials for each seed.
     */
    LEAST_WORTH_S = 20,
    MOST_WORTH_S = 300,
    MOST_SHRINK_S = 600, /* for each cause; the budget of trials usually ends it long before */
    MOST_HANGING_S = 60, /* for a timeout, since every trial that succeeds takes that long */
    LEAST_USEFUL_TRIALS = 6,
};

/* Signal 9 comes from outside, as when the machine runs out of memory. No inputs repeat that. */
static bool was_killed(const struct cause *cause) {
    return cause->kind == CAUSE_CRASH && strstr(cause->key, "signal 9 ");
}

static void set_budget(struct example_def *def, const struct cause *cause) {
    struct shrink_def *shrink = &def->shrink;
    if (cause->kind == CAUSE_TIMEOUT) {
        int64_t trials =
            MOST_HANGING_S * SECOND_US / fixed_max(shrink->trial.timeout_us, SECOND_US);
        shrink->most_trials = shrink->most_trials ? fixed_min(trials, shrink->most_trials) : trials;
        def->keeps_whole |= trials < LEAST_USEFUL_TRIALS;
    }
    def->keeps_whole |= !shrink->trial.inputs.count || *shrink->stop;
}

static enum status make_example(const struct soak *soak, struct example_def def,
                                struct failure_group *group, struct error *error) {
    struct soak_result result;
    if (!soak_read_result(soak, group->seed, &result))
        return STATUS_OK;
    struct pool pool = {0};
    struct inputs inputs;
    def.shrink.trial.session.seed = group->seed;
    enum status status = inputs_read(soak->def.content, "the seed's inputs",
                                     bytes_text(&result.inputs), &pool, &inputs, error);
    if (!status)
        status = trial_inputs_merge(inputs.commands, inputs.stalls.items, inputs.stalls.count,
                                    &pool, &def.shrink.trial.inputs, error);
    set_budget(&def, &group->cause);
    if (!status)
        status = example_make(&def, group, error);
    if (status == STATUS_BAD_INPUT) {
        group->state = EXAMPLE_UNREPEATED;
        *error = (struct error){0};
        status = STATUS_OK;
    }
    pool_release(&pool);
    soak_result_release(&result);
    return status;
}

enum status soak_make_examples(const struct soak *soak, struct failures *failures,
                               struct maybe_int most_trials, const atomic_bool *stop,
                               struct error *error) {
    int64_t worth_s = fixed_clamp((int64_t)soak->seeds.count, LEAST_WORTH_S, MOST_WORTH_S);
    struct campaign folder = {0};
    struct example_def def = {.shrink = {.trial = {.session = soak->def,
                                                   .timeout_us = soak->timeout_us,
                                                   .memory_mb = soak->memory_mb},
                                         .jobs = soak->jobs,
                                         .most_trials = most_trials.set ? most_trials.value : 0,
                                         .worth_us = worth_s * SECOND_US,
                                         .most_us = MOST_SHRINK_S * SECOND_US,
                                         .stop = stop},
                              .campaign = &folder};
    for (size_t i = 0; i < failures->groups.count; i++) {
        struct failure_group *group = failures->groups.items[i];
        if (was_killed(&group->cause))
            continue;
        def.keeps_whole = i >= MOST_SHRUNK_CAUSES || (most_trials.set && !most_trials.value);
        if ((!*folder.folder && example_open_folder(&soak->campaign, &folder, error)) ||
            make_example(soak, def, group, error))
            return error->status;
    }
    return STATUS_OK;
}
