/* Shares the time between searching and shrinking, and gathers the result. */
#include "apps/explore/explore.h"

#include "apps/shrink/example.h"
#include "platform/clock.h"

enum {
    MOST_ATTEMPTS = 3,               /* at an example, each from another history */
    LEAST_SHRINK_US = 2 * SECOND_US, /* for a failure, even if the time is up */
    LEAST_LATE_SHRINK_US = SECOND_US / 4,
    LATE_PERCENT = 80, /* of the time: when the findings that are not urgent get their examples */
    LONG_SEARCH_US = 60 * SECOND_US,
    SHRINK_WORTH_US = 60 * SECOND_US,
    TIMEOUT_TRIALS = 12,
    TRIAL_TIMEOUTS = 60, /* the queries or a replay may take this many times as long as a tick */
};

enum status explore_open(struct explore *explore, const struct explore_def *def,
                         struct error *error) {
    *explore = (struct explore){
        .def = *def, .failures.unit = "run", .sometimes.unit = "run", .began_us = clock_now_us()};
    struct runner *runner = &explore->runner;
    if (runner_start(runner, &explore->def, &explore->ledger, error) ||
        ledger_init(&explore->ledger, &runner->rewinder.run.sim_driver.coverage.counts, error) ||
        explore_load(explore, error))
        return error->status;
    explore->resumed_runs = explore->ledger.tally.runs + explore->ledger.others_tally.runs;
    explore->next_save_us = clock_now_us() + SECOND_US / 2;
    return STATUS_OK;
}

void explore_close(struct explore *explore) {
    failures_release(&explore->failures);
    failures_release(&explore->sometimes);
    coverage_counts_release(&explore->coverage);
    runner_release(&explore->runner);
    ledger_release(&explore->ledger);
}

static struct failure_group *group_of(struct explore *explore, const struct cause *cause) {
    return failures_group(cause->kind == CAUSE_SOMETIMES ? &explore->sometimes : &explore->failures,
                          cause);
}

/* ---- Examples */

static enum status need_folder(struct explore *explore, struct error *error) {
    struct campaign none = {.temporary = true, .tag = (uint64_t)clock_utc_us()};
    return *explore->campaign.folder ? STATUS_OK
                                     : example_open_folder(&none, &explore->campaign, error);
}

/* Returns 0 for the shrinker's own limit. With no trials to spend, or after Ctrl-C, there is still
 * the one that proves the example. */
static int64_t most_trials(const struct explore_def *def, bool is_timeout) {
    struct maybe_int asked = def->shrink_trials;
    if (*def->stop || (asked.set && !asked.value))
        return 1;
    if (is_timeout)
        return asked.set ? fixed_min(asked.value, TIMEOUT_TRIALS) : TIMEOUT_TRIALS;
    return asked.value;
}

/* A trial that has not met the finding by this tick is given up, since the session may last for
 * days. */
static int64_t horizon_of(const struct explore *explore, const struct finding *finding) {
    return 2 * finding->history.ticks + explore->def.session.content->tick_rate;
}

static struct example_def define_example(struct explore *explore, const struct finding *finding,
                                         int64_t most_us) {
    const struct explore_def *def = &explore->def;
    bool is_timeout = finding->cause.kind == CAUSE_TIMEOUT;
    struct example_def example = {
        .shrink = {.trial = {.session = def->session,
                             .last_tick = is_timeout ? horizon_of(explore, finding) : 0,
                             .timeout_us = def->timeout_us * (is_timeout ? 1 : TRIAL_TIMEOUTS),
                             .times_ticks = true},
                   .jobs = def->jobs,
                   .most_trials = most_trials(def, is_timeout),
                   .worth_us = SHRINK_WORTH_US,
                   .most_us = most_us,
                   .stop = *def->stop ? NULL : def->stop},
        .campaign = &explore->campaign};
    example.shrink.trial.session.seed = finding->history.seed;
    return example;
}

/* A failure that needs no particular seed is easier to report with the scenario's own. */
static enum status try_own_seed(struct explore *explore, struct finding *finding,
                                struct shrink_def *shrink, struct error *error) {
    struct trial_def trial = shrink->trial;
    if (finding->is_kept || shrink->most_trials == 1 || finding->cause.kind == CAUSE_TIMEOUT ||
        finding->history.seed == explore->def.session.seed)
        return STATUS_OK;
    struct trial_result *result = pool_try_alloc(&explore->ledger.pool, sizeof *result);
    if (!result)
        return error_no_memory(error);
    trial.goal = finding->cause;
    trial.last_tick = finding->cause.at_us.set ? horizon_of(explore, finding) : 0;
    trial.session.seed = explore->def.session.seed;
    enum status status = trial_run(&trial, shrink->stop, result, error);
    if (!status && result->goal.kind)
        finding->history.seed = shrink->trial.session.seed = trial.session.seed;
    pool_free(&explore->ledger.pool, result);
    return status;
}

static enum status make_example(struct explore *explore, struct finding *finding,
                                struct failure_group *group, int64_t most_us, struct error *error) {
    struct example_def def = define_example(explore, finding, most_us);
    struct pool pool = {0};
    struct inputs inputs;
    group->cause = finding->cause;
    group->seed = finding->history.seed;
    bool failed = need_folder(explore, error) ||
                  inputs_read(explore->def.session.content, "a history", finding->history.inputs,
                              &pool, &inputs, error) ||
                  trial_inputs_merge(inputs.commands, inputs.stalls.items, inputs.stalls.count,
                                     &pool, &def.shrink.trial.inputs, error) ||
                  try_own_seed(explore, finding, &def.shrink, error) ||
                  example_make(&def, group, error);
    pool_release(&pool);
    return failed ? error->status : STATUS_OK;
}

/* Someone may want to start on a failure long before the report. */
static void announce(const struct explore *explore, struct failure_group *group) {
    const struct explore_def *def = &explore->def;
    if (!def->runs.set && !def->fails_fast && !*def->stop &&
        explore->began_us + def->time_us - clock_now_us() > LONG_SEARCH_US)
        terminal_report("found %s; %s", group->cause.what, bytes_text(&group->command));
}

static enum status settle(struct explore *explore, struct finding *finding, int64_t most_us,
                          struct error *error) {
    struct failure_group *group = group_of(explore, &finding->cause);
    if (!group)
        return error_no_memory(error);
    if (make_example(explore, finding, group, most_us, error))
        return error->status;
    if (!finding->is_kept && group->inputs.size)
        announce(explore, group);
    finding->is_kept = group->inputs.size > 0;
    finding->is_settled = true;
    if (!finding->is_kept)
        finding->history.cost = ++finding->attempts < MOST_ATTEMPTS ? INT64_MAX : 0;
    return STATUS_OK;
}

static int64_t count_unsettled(const struct explore *explore, bool urgent) {
    int64_t count = 0;
    for (size_t i = 0; i < explore->ledger.findings.count; i++) {
        const struct finding *finding = explore->ledger.findings.items[i];
        count += !finding->is_settled && finding_is_urgent(finding) == urgent;
    }
    return count;
}

static int64_t deadline_us(const struct explore *explore) {
    return explore->def.runs.set ? NEVER_US : explore->began_us + explore->def.time_us;
}

/* Urgent findings leave half of the time that is left to the search. */
static int64_t shrink_budget_us(const struct explore *explore, bool urgent) {
    if (explore->def.runs.set)
        return 0;
    int64_t count = fixed_max(count_unsettled(explore, urgent), 1);
    int64_t share_us = (deadline_us(explore) - clock_now_us()) / count;
    if (!urgent)
        return fixed_max(share_us, LEAST_LATE_SHRINK_US);
    int64_t least_us = LEAST_SHRINK_US / (1 + count / 4);
    return fixed_max(explore->def.fails_fast ? share_us : share_us / 2, least_us);
}

/* The ledger is saved first, so that a finding outlives a kill during its shrinking. */
static enum status settle_all(struct explore *explore, bool urgent, struct error *error) {
    if (count_unsettled(explore, urgent) && explore_save(explore, error))
        return error->status;
    for (size_t i = 0; i < explore->ledger.findings.count; i++) {
        struct finding *finding = explore->ledger.findings.items[i];
        if (!finding->is_settled && finding_is_urgent(finding) == urgent &&
            settle(explore, finding, shrink_budget_us(explore, urgent), error))
            return error->status;
    }
    return STATUS_OK;
}

/* ---- The result */

/* One that does not repeat came from a busy machine. */
static bool is_false_alarm(const struct finding *finding) {
    return finding->cause.kind == CAUSE_TIMEOUT && !finding->is_kept;
}

static enum status list_sometimes(struct explore *explore, struct error *error) {
    const struct invariant_defs invariants = explore->def.session.content->invariants;
    for (size_t i = 0; i < invariants.count; i++) {
        struct cause cause =
            cause_of_name(CAUSE_SOMETIMES, invariants.items[i].name, (struct maybe_int){0});
        if (invariants.items[i].kind == INVARIANT_SOMETIMES && !group_of(explore, &cause))
            return error_no_memory(error);
    }
    return STATUS_OK;
}

static enum status gather(struct explore *explore, struct error *error) {
    const struct ledger *ledger = &explore->ledger;
    for (size_t i = 0; i < ledger->findings.count; i++) {
        const struct finding *finding = ledger->findings.items[i];
        struct failure_group *group = group_of(explore, &finding->cause);
        if (!group)
            return error_no_memory(error);
        group->count = is_false_alarm(finding) ? 0 : finding->count + finding->others_count;
    }
    failures_sort(&explore->failures);
    explore->failures.groups.count -= (size_t)failures_unmet(&explore->failures);
    explore->total = (struct tally){.runs = ledger->tally.runs + ledger->others_tally.runs,
                                    .ticks = ledger->tally.ticks + ledger->others_tally.ticks};
    explore->has_checked =
        ledger->tally.spent[EXPENSE_CHECKS] || ledger->others_tally.spent[EXPENSE_CHECKS];
    explore->features = (int64_t)ledger->archive.features.count;
    explore->took_us = clock_now_us() - explore->began_us;
    if (!coverage_counts_add(&explore->coverage, &ledger->coverage) ||
        !coverage_counts_add(&explore->coverage, &ledger->others_coverage))
        return error_no_memory(error);
    explore->coverage.sessions = explore->total.runs;
    return STATUS_OK;
}

static bool has_failure(const struct explore *explore) {
    for (size_t i = 0; i < explore->ledger.findings.count; i++) {
        const struct finding *finding = explore->ledger.findings.items[i];
        if (finding->cause.kind != CAUSE_SOMETIMES && !is_false_alarm(finding))
            return true;
    }
    return false;
}

static bool is_over(const struct explore *explore) {
    return *explore->def.stop || explore_runs_left(explore) <= 0 ||
           clock_now_us() >= deadline_us(explore) ||
           (explore->def.fails_fast && has_failure(explore));
}

static enum status search_and_shrink(struct explore *explore, struct error *error) {
    const struct explore_def *def = &explore->def;
    int64_t late_us =
        def->runs.set ? NEVER_US : explore->began_us + def->time_us / 100 * LATE_PERCENT;
    while (!is_over(explore)) {
        bool is_late = clock_now_us() >= late_us;
        if ((is_late && settle_all(explore, false, error)) ||
            explore_search(explore, is_late ? deadline_us(explore) : late_us, error) ||
            settle_all(explore, true, error))
            return error->status;
    }
    return settle_all(explore, true, error) ? error->status : settle_all(explore, false, error);
}

enum status explore_run(struct explore *explore, struct error *error) {
    if (list_sometimes(explore, error) || search_and_shrink(explore, error) ||
        explore_save(explore, error))
        return error->status;
    return gather(explore, error);
}
