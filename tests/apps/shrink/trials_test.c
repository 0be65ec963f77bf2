/* Causes and trials, and shrinking what kills a trial's process. */
#include "apps/shrink/shrink.h"
#include "support/scratch.h"
#include "support/test.h"

#include <poll.h>
#include <signal.h>
#include <unistd.h>

enum { WAITS = 20 };

static struct content *load(void) {
    const char *path = scratch_write("s.yaml", "troupe: 1\nduration: 600\n"
                                               "actors: {ann: {vars: {n: 0}}, bob: {}}\n"
                                               "never: {set: {var: ann.n}}\n");
    struct content *content = NULL;
    struct error error;
    REQUIRE_OK(content_load(path, NULL, &content, &error), error);
    return content;
}

static struct session_def session_of(const struct content *content) {
    return (struct session_def){.content = content,
                                .ticks = session_ticks_for(content, content->duration_us)};
}

TEST(errors_are_the_same_if_only_folders_names_and_numbers_differ) {
    static const struct {
        const char *file, *message, *key;
    } errors[] = {
        {"game/s.yaml", "game/s.yaml:7: at 3 s: cannot add to ann.n", "s.yaml:7"},
        {NULL, "/old/s.yaml:7: recorded by the first release", "s.yaml:7"},
        {"in.jsonl", "in.jsonl:7: at 3.5 s: cannot add to ann.n, which is text",
         "cannot add to n which is text"},
        {NULL, "at 41 s: cannot add to bob_2.n, which is text", "cannot add to n which is text"},
        {NULL, "200000 operations are waiting", "operations are waiting"},
    };
    struct content *content = load();
    for (size_t i = 0; i < COUNT_OF(errors); i++) {
        struct cause cause = cause_of_error(content, errors[i].file, 7, errors[i].message);
        ck_assert_str_eq(cause.key, errors[i].key);
    }
    content_destroy(content);
}

TEST(a_full_list_of_causes_keeps_the_earliest) {
    static struct causes causes;
    for (int64_t i = 2 * (int64_t)CAUSES_MOST; i >= 0; i--) {
        struct cause cause =
            cause_of_name(CAUSE_NEVER, scratch_printf("%d", (int)i / 2), SOME_INT(i / 2));
        causes_add(&causes, &cause);
    }
    ck_assert_uint_eq(causes.count, CAUSES_MOST);
    for (size_t i = 0; i < causes.count; i++)
        ck_assert_int_eq(causes.items[i].at_us.value, (int64_t)i);
}

TEST(a_trial_ends_as_soon_as_its_result_is_known) {
    static struct trial_result result;
    struct content *content = load();
    struct trial_input input = {.at_us = SECOND_US,
                                .command = "{\"set\":\"ann\",\"add\":{\"n\":1}}"};
    struct trial_def def = {.session = session_of(content), .inputs = {&input, 1}};
    struct error error;
    REQUIRE_OK(trial_run(&def, NULL, &result, &error), error);
    ck_assert(result.ticks == 18000 && result.causes.count == 1);
    def.goal = result.causes.items[0];
    REQUIRE_OK(trial_run(&def, NULL, &result, &error), error);
    ck_assert(result.ticks < 40 && result.goal.at_us.value == SECOND_US);
    input.command = "{\"wait\":\"ann\",\"for\":1}";
    def.last_tick = 9000;
    REQUIRE_OK(trial_run(&def, NULL, &result, &error), error);
    ck_assert(result.ticks < 70 && !result.goal.kind);
    content_destroy(content);
}

/* Ann's second wait kills the process, and Bob's first does so with another signal. */
static enum status die(void *context, struct host_hooks *hooks, const struct hook_call *call,
                       struct error *error) {
    static int waits;
    (void)hooks;
    (void)error;
    waits = call->kind == HOOK_START ? 0 : waits + text_equal(call->actor, "ann");
    if (waits == 2 && *(const bool *)context)
        pause();
    if (waits == 2 || (text_equal(call->actor, "bob") && !waits))
        (void)raise(waits ? SIGKILL : SIGUSR1);
    return STATUS_OK;
}

static struct shrink_def waits_of(const struct content *content, const bool *hangs) {
    static struct trial_input inputs[WAITS];
    for (int64_t i = 0; i < WAITS; i++)
        inputs[i] = (struct trial_input){.at_us = i * SECOND_US,
                                         .command = i % 9 ? "{\"wait\":\"bob\",\"for\":1}"
                                                          : "{\"wait\":\"ann\",\"for\":1}"};
    struct shrink_def def = {.trial = {.session = session_of(content), .inputs = {inputs, WAITS}},
                             .jobs = 2};
    def.trial.session.ticks = SOME_INT(900);
    def.trial.session.hooks =
        (struct host_hooks_table){1U << HOOK_START | 1U << HOOK_DONE, die, (void *)hangs};
    return def;
}

TEST_EACH(a_crash_or_a_hang_shrinks_past_other_crashes, 2) {
    static struct trial_result first;
    struct content *content = load();
    bool hangs = index;
    struct shrink_def def = waits_of(content, &hangs);
    struct shrink_result result;
    struct error error;
    def.trial.timeout_us = hangs ? SECOND_US : 0;
    def.most_trials = hangs ? 3 : 0;
    REQUIRE_OK(trial_run(&def.trial, NULL, &first, &error), error);
    def.trial.goal = first.causes.items[0];
    REQUIRE_CONTAINS(def.trial.goal.what, hangs ? "ran out of time" : "signal 9");
    REQUIRE_OK(shrink_run(&def, &result, &error), error);
    ck_assert(result.repeats);
    ck_assert(hangs ? result.end == SHRINK_EXHAUSTED : result.inputs.count == 2);
    pool_release(&result.pool);
    content_destroy(content);
}

static enum status dawdle(void *context, struct host_hooks *hooks, const struct hook_call *call,
                          struct error *error) {
    (void)context;
    (void)hooks;
    (void)call;
    (void)error;
    (void)poll(NULL, 0, 2000 / WAITS);
    return STATUS_OK;
}

TEST_EACH(a_session_that_is_only_long_is_no_hang_if_its_ticks_are_timed, 2) {
    static struct trial_result result;
    struct content *content = load();
    struct trial_def def = waits_of(content, NULL).trial;
    struct error error;
    def.session.hooks = (struct host_hooks_table){1U << HOOK_DONE, dawdle, NULL};
    def.goal.kind = CAUSE_TIMEOUT;
    def.timeout_us = SECOND_US;
    def.times_ticks = index;
    REQUIRE_OK(trial_run(&def, NULL, &result, &error), error);
    ck_assert_int_eq(result.goal.kind, index ? CAUSE_UNSET : CAUSE_TIMEOUT);
    content_destroy(content);
}

static void stop_once_smaller(void *stop, struct shrink_progress progress) {
    *(atomic_bool *)stop |= progress.inputs < WAITS;
}

TEST(a_stop_gives_the_best_so_far) {
    static struct trial_result trial;
    struct content *content = load();
    atomic_bool stop = false;
    bool hangs = false;
    struct shrink_def def = waits_of(content, &hangs);
    struct shrink_result result;
    struct error error;
    REQUIRE_OK(trial_run(&def.trial, NULL, &trial, &error), error);
    def.trial.goal = trial.causes.items[0];
    def.stop = def.context = &stop;
    def.progress = stop_once_smaller;
    REQUIRE_OK(shrink_run(&def, &result, &error), error);
    ck_assert(result.end == SHRINK_STOPPED && result.inputs.count < WAITS);
    def.trial.inputs = result.inputs;
    REQUIRE_OK(trial_run(&def.trial, NULL, &trial, &error), error);
    ck_assert(trial.goal.kind == CAUSE_CRASH);
    pool_release(&result.pool);
    content_destroy(content);
}
