/* Chooses what each run does: where it starts, how many commands it gives, and when. */
#include "apps/explore/batch.h"

#include "apps/explore/rework.h"
#include "apps/testing/chaos.h"
#include "apps/testing/trial.h"

#include <string.h>

enum {
    MOST_RUN_WORK = 20000000, /* a run does not begin to wait, or go on waiting, beyond this */
    MOST_RUN_COMMANDS = 40,
    MOST_PATIENCE_S = 120,
    LONG_WAIT_S = 4,
    LONG_WAIT_WORK = 500000,
    MOST_DOUBLINGS = 16,
    MOST_PICKS = 8,   /* in search of a cell with a snapshot */
    FIRST_RUN_S = 60, /* if it would never end */
    CHECK_WORK = 200000,
    CHECK_WORK_A_TICK = 100,
    CHECK_WORK_AN_OP = 2000,
    MOST_CHECKS = 3,            /* in a batch */
    MOST_CHECK_DEBT = 50000000, /* by which one check may exceed all the work so far */
};

enum gap {
    GAP_NONE,   /* the same tick */
    GAP_TICKS,  /* a few ticks */
    GAP_MOMENT, /* up to a few seconds, so often in the middle of a walk or a clip */
    GAP_EVENT,  /* just after something has changed */
    GAP_DONE,   /* as soon as the commands so far are carried out */
    GAP_REST,   /* a while after that */
    GAP_LONG,
};

enum { TEMPER_GAPS = 8 };

/* A run keeps one temper, since a story may need many gaps of one kind in a row. */
static const enum gap tempers[][TEMPER_GAPS] = {
    {GAP_DONE, GAP_DONE, GAP_DONE, GAP_DONE, GAP_DONE, GAP_DONE, GAP_DONE, GAP_DONE},
    {GAP_DONE, GAP_DONE, GAP_DONE, GAP_DONE, GAP_DONE, GAP_REST, GAP_REST, GAP_MOMENT},
    {GAP_NONE, GAP_NONE, GAP_NONE, GAP_TICKS, GAP_TICKS, GAP_TICKS, GAP_EVENT, GAP_MOMENT},
    {GAP_NONE, GAP_TICKS, GAP_MOMENT, GAP_MOMENT, GAP_MOMENT, GAP_EVENT, GAP_EVENT, GAP_DONE},
    {GAP_NONE, GAP_TICKS, GAP_MOMENT, GAP_EVENT, GAP_DONE, GAP_REST, GAP_REST, GAP_LONG},
};

struct batch_run {
    struct runner *runner;
    const struct explore_batch *batch;
    int64_t rate;
    int64_t work_before;        /* the batch's, when this run began to do something new */
    int64_t runs, work, checks; /* of the batch */
    int64_t next_stall;         /* the tick */
    bool has_commands;
};

static int64_t below(struct batch_run *run, int64_t bound) {
    return (int64_t)random_below(&run->runner->random, (uint64_t)bound);
}

/* Returns n half as often as n - 1. */
static int draw_doublings(struct batch_run *run) {
    int doublings = 0;
    while (doublings < MOST_DOUBLINGS && below(run, 2))
        doublings++;
    return doublings;
}

/* ---- Waiting */

static void plan_stall(struct batch_run *run) {
    int64_t count = run->runner->def->stalls_a_minute;
    run->next_stall = INT64_MAX;
    if (count)
        run->next_stall =
            rewinder_ticks(&run->runner->rewinder) + below(run, run->rate * 2 * 60 / count + 1);
}

/* Returns whether the run may go on. */
static bool tick(struct batch_run *run) {
    struct runner *runner = run->runner;
    if (rewinder_ticks(&runner->rewinder) >= run->next_stall) {
        runner_stall(runner, chaos_draw_stall(&runner->random, 0));
        plan_stall(run);
    }
    if (runner_tick(runner) && runner->rewinder.has_overrun && !run->has_commands)
        runner_finish(runner);
    return !runner->has_ended && runner->tally.work - run->work_before < MOST_RUN_WORK;
}

static void wait_ticks(struct batch_run *run, int64_t ticks) {
    while (ticks-- > 0 && tick(run))
        continue;
}

/* A command that was given in this tick has yet to show. */
static void wait_until_done(struct batch_run *run) {
    const struct runner *runner = run->runner;
    int64_t left =
        fixed_min(run->rate * LONG_WAIT_S * 4 << draw_doublings(run), run->rate * MOST_PATIENCE_S);
    while ((runner->rewinder.commands.count || runner->novelty.is_busy) && left-- > 0 && tick(run))
        continue;
}

static void wait_for_event(struct batch_run *run) {
    int events = 1 + draw_doublings(run);
    for (int64_t left = run->rate * LONG_WAIT_S * 2; events && left && tick(run); left--)
        events -= run->runner->novelty.has_changed;
}

/* Each doubling is half as likely, so all lengths take a like share of the time. One wait must not
 * use up a short search. */
static void wait_long(struct batch_run *run) {
    struct tally *tally = &run->runner->tally;
    int64_t least = run->rate * LONG_WAIT_S << draw_doublings(run);
    int64_t work_before = tally->work;
    int64_t most_work = LONG_WAIT_WORK + run->runner->ledger->tally.work / 16;
    for (int64_t left = least + below(run, least); left && tally->work - work_before < most_work;
         left--)
        if (!tick(run))
            break;
    tally->spent[EXPENSE_WAITS] += tally->work - work_before;
}

static void wait(struct batch_run *run, enum gap gap) {
    if (gap == GAP_DONE || gap == GAP_REST)
        wait_until_done(run);
    if (gap == GAP_TICKS) {
        wait_ticks(run, 1 + below(run, 4));
    } else if (gap == GAP_MOMENT || gap == GAP_REST) {
        int64_t most = run->rate * (1 + below(run, LONG_WAIT_S));
        wait_ticks(run, 1 + below(run, most));
    } else if (gap == GAP_EVENT) {
        wait_for_event(run);
    } else if (gap == GAP_LONG && ledger_affords(run->runner->ledger, EXPENSE_WAITS)) {
        wait_long(run);
    }
}

/* Runs as `troupe run` would with no further input. */
static void run_out(struct batch_run *run, int64_t most_ticks) {
    struct runner *runner = run->runner;
    bool had_overrun = runner->rewinder.has_overrun;
    while (!runner->rewinder.has_overrun && most_ticks-- > 0 && tick(run))
        continue;
    if (!had_overrun && runner->rewinder.has_overrun && !runner->has_ended)
        runner_finish(runner);
}

/* ---- Runs */

static void begin_playing(struct batch_run *run) {
    run->work_before = run->runner->tally.work;
    plan_stall(run);
    if (run->next_stall != INT64_MAX) /* a run is seldom as long as the gap between two stalls */
        run->next_stall -= below(run, run->next_stall - rewinder_ticks(&run->runner->rewinder) + 1);
}

/* A run goes on for longer while it finds new things. Some repeat one command, to drive a count,
 * and some keep to the kind of command that got this far. */
static void play(struct batch_run *run, int64_t commands) {
    struct runner *runner = run->runner;
    const enum gap *temper = tempers[below(run, COUNT_OF(tempers))];
    int64_t repeats_in_eight = below(run, 8) ? 1 : 7;
    bool follows_on = !below(run, 3);
    struct random last = {.key = random_next(&runner->random)};
    begin_playing(run);
    for (int64_t extra = 2; commands > 0 && !runner->has_ended; commands--) {
        int64_t finds = runner->finds;
        wait(run, temper[below(run, TEMPER_GAPS)]);
        if (below(run, 8) >= repeats_in_eight)
            last.key = random_next(&runner->random);
        struct random stream = last;
        runner_draw(runner, &stream, follows_on);
        commands += runner->finds > finds && extra-- > 0;
    }
    int64_t ending = below(run, 16);
    wait(run, ending < 10 ? GAP_DONE : GAP_REST);
    if (ending == 15)
        wait(run, GAP_LONG);
    else if (ending == 14 && !runner->rewinder.def.ticks.set)
        run_out(run, run->rate * LONG_WAIT_S << draw_doublings(run));
}

static int64_t draw_commands(struct batch_run *run) {
    if (!run->has_commands || !below(run, 16))
        return 0;
    return below(run, 32) ? 1 + draw_doublings(run) : 1 + below(run, MOST_RUN_COMMANDS);
}

/* Small seeds are likelier, since they are easier to type. */
static uint64_t draw_seed(struct batch_run *run) {
    const struct explore_def *def = run->runner->def;
    if (!below(run, 4))
        return def->session.seed;
    uint64_t most = UINT64_C(4) << below(run, 20);
    return def->seeds.first +
           random_below(&run->runner->random, most < def->seeds.count ? most : def->seeds.count);
}

/* Runs a history again from tick 0, with a small change. */
static void rework(struct batch_run *run, const struct history *history) {
    struct runner *runner = run->runner;
    bool reseeds = runner->def->seeds.count > 1 && (!history->commands || !below(run, 4));
    int64_t ticks = history->ticks;
    runner_begin(runner, reseeds ? draw_seed(run) : history->seed);
    struct inputs inputs = runner_compile(runner, history->inputs);
    struct error error;
    if (!reseeds)
        runner_require(runner,
                       rework_inputs(&inputs, &ticks, run->rate, &runner->random,
                                     &runner->rewinder.pool, &error),
                       &error);
    runner_follow(runner, inputs, ticks);
    play(run, below(run, 2) ? 0 : draw_commands(run));
    runner->tally.spent[EXPENSE_REWORKS] = runner->tally.work;
}

/* After a resume no cell has a snapshot, so in the end any will do. */
static struct feature *pick(struct runner *runner) {
    for (int picks = 1;; picks++) {
        struct feature *feature = archive_pick(&runner->ledger->archive, &runner->random);
        if (!feature || feature->cell->snapshot.size || picks == MOST_PICKS ||
            ledger_affords(runner->ledger, EXPENSE_REPLAYS))
            return feature;
    }
}

static void make_run(struct batch_run *run) {
    struct runner *runner = run->runner;
    struct feature *feature = pick(runner);
    if (!feature) {
        runner_begin(runner, draw_seed(run));
        play(run, draw_commands(run));
        return;
    }
    novelty_count_pick(&runner->novelty, feature);
    if (ledger_affords(runner->ledger, EXPENSE_REWORKS) && !below(run, 4)) {
        rework(run, &feature->cell->history);
        return;
    }
    runner_resume(runner, feature->cell);
    play(run, draw_commands(run));
}

static void make_first_run(struct batch_run *run) {
    runner_begin(run->runner, run->runner->def->session.seed);
    run->work_before = run->runner->tally.work;
    run->next_stall = INT64_MAX;
    const struct session_def *session = &run->runner->def->session;
    bool is_endless = !session->ticks.set && content_has_routine(session->content);
    run_out(run, is_endless ? FIRST_RUN_S * run->rate : INT64_MAX);
}

/* Runs the last run's history whole, into a database, and judges the `expect` queries. */
static void check(struct batch_run *run) {
    struct runner *runner = run->runner;
    struct pool *pool = &runner->ledger->pool;
    struct trial_def def = {
        .session = runner->def->session, .times_ticks = true, .worker = runner->worker};
    struct trial_result *result = POOL_NEW(pool, struct trial_result);
    struct error error;
    if (runner->def->stalls_a_minute) /* for the rest of the session too */
        run_out(run, INT64_MAX);
    if (runner->rewinder.has_failed)
        return;
    struct inputs inputs = runner_compile(runner, runner->answer->inputs);
    def.session.seed = runner->answer->run.seed;
    runner->answer->is_checking = true;
    runner_require(runner,
                   trial_inputs_merge(inputs.commands, inputs.stalls.items, inputs.stalls.count,
                                      pool, &def.inputs, &error),
                   &error);
    runner_require(runner, trial_run_here(&def, result, &error), &error);
    runner->answer->is_checking = false;
    for (size_t i = 0; i < result->causes.count; i++)
        if (result->causes.items[i].kind == CAUSE_EXPECT)
            runner_note_cause(runner, &result->causes.items[i]);
    int64_t work = CHECK_WORK + result->ticks * CHECK_WORK_A_TICK + result->ops * CHECK_WORK_AN_OP;
    ledger_put_tally(&runner->entry, (struct tally){.work = work, .spent[EXPENSE_CHECKS] = work});
    runner_send(runner, false);
    run->checks++;
}

/* One session of a scenario that lasts for hours could take all of a short search's time. */
static bool is_session_affordable(const struct runner *runner) {
    struct tally tally = runner->ledger->tally;
    struct maybe_int ticks = runner->def->session.ticks;
    int64_t tick_work = (tally.work - fixed_min(tally.spent[EXPENSE_CHECKS], tally.work)) /
                        fixed_max(tally.ticks, 1);
    return !ticks.set ||
           ticks.value <= (MOST_CHECK_DEBT + tally.work) / (CHECK_WORK_A_TICK + tick_work);
}

/* A history that reached something new is the likeliest to break a query. */
static bool should_check(struct batch_run *run) {
    const struct runner *runner = run->runner;
    return run->batch->checks && run->checks < MOST_CHECKS &&
           ledger_affords(runner->ledger, EXPENSE_CHECKS) && is_session_affordable(runner) &&
           ((run->batch->is_first && !run->runs) || !below(run, runner->finds ? 2 : 16));
}

/* It is sent after each run that found something, since the worker may not get to its end. */
static void send_coverage(struct runner *runner) {
    struct coverage_counts *counts = &runner->rewinder.run.sim_driver.coverage.counts;
    ledger_put_coverage(&runner->entry, counts);
    runner_send(runner, true);
    memset(counts->items, 0, counts->count * sizeof *counts->items);
}

static void send_visits(struct runner *runner) {
    for (size_t i = 0; i < runner->novelty.visited.count; i++) {
        const struct feature *feature = runner->novelty.visited.items[i];
        ledger_put_visits(&runner->entry, feature->key, feature->new_picks, feature->new_hits);
    }
    runner_send(runner, true);
}

static bool is_over(const struct batch_run *run) {
    const struct runner *runner = run->runner;
    return run->runs >= run->batch->most_runs || run->work >= run->batch->most_work ||
           runner->has_new_failure || runner->answer->entry_bytes > BATCH_MOST_ENTRY_BYTES / 2;
}

/* A run is counted before it begins, since it may crash. */
static void make_runs(void *context) {
    struct batch_run *run = context;
    struct runner *runner = run->runner;
    for (; !is_over(run); run->runs++) {
        ledger_put_tally(&runner->entry, (struct tally){.runs = 1});
        runner_send(runner, true);
        runner->tally = (struct tally){0};
        if (run->batch->is_first && !run->runs)
            make_first_run(run);
        else
            make_run(run);
        run->work += runner->tally.work;
        ledger_put_tally(&runner->entry, runner->tally);
        runner_send(runner, false);
        if (runner->finds)
            send_coverage(runner);
        if (should_check(run))
            check(run);
    }
    send_visits(runner);
    send_coverage(runner);
}

void explore_batch_run(struct runner *runner, const struct explore_batch *batch,
                       const struct worker *worker) {
    const struct content *content = runner->def->session.content;
    struct batch_run run = {.runner = runner,
                            .batch = batch,
                            .rate = content->tick_rate,
                            .has_commands = player_has_commands(content)};
    runner->worker = worker;
    runner->answer = worker->shared;
    runner->random = (struct random){.key = batch->key};
    struct error error;
    if (pool_run(&runner->ledger->pool, make_runs, &run, &error))
        runner->answer->error = error;
}
