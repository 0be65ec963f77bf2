/* Starts batches in workers, and reads their answers into the ledger.
 *
 * With --runs, the result must not depend on how many workers there are, or on which ends first. So
 * answers are read in order, and batch n starts when exactly n - window(n) of them have been read.
 */
#include "apps/explore/batch.h"
#include "apps/explore/explore.h"
#include "platform/clock.h"

#include <inttypes.h>
#include <string.h>

/* A batch grows with the search: a short one passes on its finds soon, and a long one spends less
 * on its process and on filling caches. */
enum {
    LEAST_BATCH_WORK = 300000,
    MOST_BATCH_WORK = 20000000,
    BATCH_SHARE = 64, /* of all the work so far */
    LEAST_BATCH_RUNS = 16,
    MOST_WINDOW = 64,
    BATCHES_A_WIDENING = 16,
    LEAST_SEARCH_US = SECOND_US / 2, /* between two pauses for shrinking */
};

struct pending_batch {
    int64_t runs; /* as planned */
    bool has_ended;
    struct bytes entries;
};

struct search {
    struct explore *explore;
    bool is_ordered;
    int64_t began_us, until_us;
    struct explore_batch batch; /* the one that is about to start */
    int64_t started, read;      /* batches */
    int64_t planned_runs;       /* of the batches that have started and have not been read */
    struct pending_batch pending[MOST_WINDOW];
    struct error error;
};

int64_t explore_runs_left(const struct explore *explore) {
    const struct explore_def *def = &explore->def;
    if (!def->runs.set)
        return INT64_MAX;
    int64_t share = (def->runs.value + def->shards - def->shard) / def->shards;
    return share - explore->ledger.tally.runs - explore->ledger.others_tally.runs;
}

static bool should_pause(const struct search *search) {
    const struct explore *explore = search->explore;
    const struct ledger *ledger = &explore->ledger;
    bool is_due = !search->is_ordered && clock_now_us() - search->began_us >= LEAST_SEARCH_US;
    for (size_t i = 0; i < ledger->findings.count; i++) {
        const struct finding *finding = ledger->findings.items[i];
        if (!finding->is_settled && finding->cause.kind != CAUSE_SOMETIMES &&
            (explore->def.fails_fast || (is_due && finding_is_urgent(finding))))
            return true;
    }
    return false;
}

static bool is_over(const struct search *search) {
    return search->error.status || should_pause(search) || clock_now_us() >= search->until_us;
}

static bool can_check(const struct session_def *session) {
    return session_expectations(session).count &&
           (session->ticks.set || !content_has_routine(session->content));
}

static struct explore_batch plan_batch(const struct search *search, int64_t most_runs) {
    const struct explore *explore = search->explore;
    const struct explore_def *def = &explore->def;
    struct tally tally = explore->ledger.tally;
    const int64_t parts[] = {
        (int64_t)def->session.seed, (int64_t)def->seeds.first, def->shard, def->shards,
        explore->resumed_runs,      explore->batches};
    struct explore_batch batch = {.is_first = !explore->batches && !explore->resumed_runs};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        batch.key = hash_number(batch.key, (uint64_t)parts[i]);
    int64_t run_work =
        tally.runs ? fixed_max(tally.work - tally.spent[EXPENSE_CHECKS], 0) / tally.runs + 1 : 0;
    batch.most_work = fixed_clamp(fixed_max(tally.work / BATCH_SHARE, run_work * LEAST_BATCH_RUNS),
                                  LEAST_BATCH_WORK, MOST_BATCH_WORK);
    batch.most_runs = most_runs;
    if (search->is_ordered) { /* the runs are shared out, so a batch should get what it will use */
        batch.most_runs =
            fixed_min(most_runs, run_work ? batch.most_work / run_work + 1 : LEAST_BATCH_RUNS);
        batch.most_work *= 2;
    }
    batch.checks = can_check(&def->session);
    return batch;
}

static void read_entries(struct search *search, struct span entries) {
    if (!search->error.status)
        (void)ledger_read(&search->explore->ledger, entries, false, &search->error);
}

static bool read_next(struct search *search) {
    struct pending_batch *oldest = &search->pending[search->read % MOST_WINDOW];
    if (!oldest->has_ended)
        return false;
    read_entries(search, bytes_span(&oldest->entries));
    search->planned_runs -= oldest->runs;
    search->read++;
    bytes_release(&oldest->entries);
    *oldest = (struct pending_batch){0};
    return true;
}

static bool is_ready(const struct search *search) {
    int64_t window = fixed_min(2 + search->explore->batches / BATCHES_A_WIDENING, MOST_WINDOW);
    return search->started - search->read < window &&
           explore_runs_left(search->explore) > search->planned_runs;
}

static bool next_batch(void *context, uint64_t *job) {
    struct search *search = context;
    while (search->is_ordered && !is_over(search) && !is_ready(search))
        if (!read_next(search))
            return false;
    if (is_over(search))
        return false;
    search->batch = plan_batch(search, explore_runs_left(search->explore) - search->planned_runs);
    if (search->is_ordered) {
        search->pending[search->started % MOST_WINDOW].runs = search->batch.most_runs;
        search->planned_runs += search->batch.most_runs;
    }
    search->explore->batches++;
    *job = (uint64_t)search->started++;
    return true;
}

static void run_batch(void *context, const struct worker *worker) {
    struct search *search = context;
    explore_batch_run(&search->explore->runner, &search->batch, worker);
}

/* The queries on a long session may take longer than the timeout, with nothing wrong. */
static void give_up_checks(struct search *search, struct bytes *entries) {
    progress_clear(&search->explore->progress);
    terminal_report("checking the `expect` queries took longer than --timeout, so this search "
                    "checks them no more");
    ledger_put_tally(entries, (struct tally){.spent[EXPENSE_CHECKS] = INT64_MAX});
}

static void put_death(struct search *search, struct bytes *entries, const struct worker *worker) {
    struct batch_answer *answer = worker->shared;
    struct finding finding = {.cause = cause_of_death(&worker->child, worker->timed_out),
                              .history = answer->run,
                              .count = 1};
    answer->inputs[sizeof answer->inputs - 1] = '\0';
    finding.history.inputs = answer->inputs;
    if (worker->timed_out && answer->is_checking)
        give_up_checks(search, entries);
    else
        ledger_put_finding(entries, &finding);
    if (!answer->entry_bytes) /* or else the search would never have its runs */
        ledger_put_tally(entries, (struct tally){.runs = 1});
}

static struct span entries_of(const struct worker *worker) {
    const struct batch_answer *answer = worker->shared;
    return (struct span){answer->entries, answer->entry_bytes};
}

static enum status finish_batch(void *context, const struct worker *worker, struct error *error) {
    struct search *search = context;
    const struct batch_answer *answer = worker->shared;
    struct pending_batch unordered = {0};
    struct pending_batch *batch =
        search->is_ordered ? &search->pending[worker->job % MOST_WINDOW] : &unordered;
    struct span entries = entries_of(worker);
    if (answer->error.status)
        return error_copy(error, &answer->error);
    if (search->is_ordered)
        bytes_append(&batch->entries, entries.data, entries.size);
    else
        read_entries(search, entries);
    if (!worker->returned)
        put_death(search, &batch->entries, worker);
    batch->has_ended = true;
    if (batch->entries.failed)
        error_no_memory(&search->error);
    read_entries(search, bytes_span(&unordered.entries));
    bytes_release(&unordered.entries);
    return error_copy(error, &search->error);
}

static void abandon_batch(void *context, const struct worker *worker) {
    struct search *search = context;
    if (!search->is_ordered)
        read_entries(search, entries_of(worker));
}

static void show_progress(const struct search *search) {
    struct explore *explore = search->explore;
    const struct ledger *ledger = &explore->ledger;
    int64_t failures = 0;
    for (size_t i = 0; i < ledger->findings.count; i++)
        failures += ledger->findings.items[i]->cause.kind != CAUSE_SOMETIMES;
    int64_t runs = ledger->tally.runs + ledger->others_tally.runs;
    int64_t done = search->is_ordered ? runs : clock_now_us() - explore->began_us;
    int64_t all = search->is_ordered ? runs + explore_runs_left(explore) : explore->def.time_us;
    progress_show(&explore->progress,
                  "exploring: %d%%, %" PRId64 " runs, %zu features, %" PRId64 " failure%s",
                  (int)fixed_min(fixed_scale(done, 100, fixed_max(all, 1)), 100), runs,
                  ledger->archive.features.count, failures, plural(failures));
}

static bool poll_search(void *context) {
    struct search *search = context;
    show_progress(search);
    if (!search->error.status && clock_now_us() >= search->explore->next_save_us)
        (void)explore_save(search->explore, &search->error);
    return !is_over(search);
}

/* Once a hang is known, waiting out each further one would leave no time for anything else. */
static int64_t timeout_of(const struct explore *explore) {
    int64_t timeout_us = explore->def.timeout_us;
    for (size_t i = 0; i < explore->ledger.findings.count; i++) {
        const struct finding *finding = explore->ledger.findings.items[i];
        if (finding->cause.kind == CAUSE_TIMEOUT && finding->is_kept)
            return fixed_min(timeout_us, fixed_max(timeout_us / 10, SECOND_US));
    }
    return timeout_us;
}

enum status explore_search(struct explore *explore, int64_t until_us, struct error *error) {
    const struct explore_def *def = &explore->def;
    struct search search = {.explore = explore,
                            .is_ordered = def->runs.set,
                            .began_us = clock_now_us(),
                            .until_us = until_us};
    enum status status =
        workers_run(&(struct workers_def){.jobs = def->jobs,
                                          .timeout_us = timeout_of(explore),
                                          .shared_size = sizeof(struct batch_answer),
                                          .stop = def->stop,
                                          .next = next_batch,
                                          .run = run_batch,
                                          .finish = finish_batch,
                                          .abandon = abandon_batch,
                                          .poll = poll_search,
                                          .context = &search},
                    error);
    for (size_t i = 0; i < MOST_WINDOW; i++)
        bytes_release(&search.pending[i].entries);
    progress_clear(&explore->progress);
    return status ? status : error_copy(error, &search.error);
}
