/* Running a series of candidates in child processes, and judging them in order.
 *
 * Starting a process costs more than a short trial, so each process runs a block of candidates. */
#include "apps/shrink/search.h"

#include "apps/player/player.h"
#include "apps/testing/workers.h"
#include "platform/clock.h"

#include <string.h>

enum {
    DEFAULT_TRIALS = 50000,
    DEFAULT_WORK = 300 * SECOND_US,
    SERIES_WORK = 2 * SECOND_US,
    SERIES_MOST_TRIALS = 2048,
    SERIES_SHARE = 4,
    BLOCK_WORK = 30000,
    BLOCK_MOST_TRIALS = 64,
    SLACK_S = 5,
};

/* The work of a trial's parts. */
enum { WORK_START = 300, WORK_INPUT = 10, WORK_OP = 20, WORK_DATABASE = 10000, WORK_STORED = 3 };

uint64_t inputs_hash(struct trial_inputs inputs) {
    uint64_t hash = 0;
    for (size_t i = 0; i < inputs.count; i++) {
        const struct trial_input *input = &inputs.items[i];
        hash = hash_text(hash_number(hash, (uint64_t)input->at_us), input->command);
        hash = hash_number(hash, (uint64_t)input->stall_us * 2 + input->stalls_renderer);
    }
    return hash;
}

int64_t search_time_of(const struct search *search, int64_t tick) {
    int64_t start_us = tick_start_us(tick, search->tick_rate);
    int64_t unit_us = SECOND_US;
    while (tick > 0 && tick_at_or_after(start_us - start_us % unit_us, search->tick_rate) != tick)
        unit_us /= 10;
    return start_us - start_us % unit_us;
}

void draft_remove(struct draft *draft, size_t from, size_t to) {
    memmove(draft->items + from, draft->items + to, (draft->count - to) * sizeof *draft->items);
    draft->count -= to - from;
}

void draft_shift(const struct search *search, struct draft *draft, size_t from, size_t to,
                 int64_t ticks) {
    for (size_t i = from; ticks && i < to; i++) {
        int64_t tick = search_tick_of(search, &draft->items[i]) + ticks;
        draft->items[i].at_us = search_time_of(search, fixed_max(tick, search->first_tick));
    }
}

/* An insertion sort, since a draft is nearly in order. */
void draft_sort(struct draft *draft) {
    for (size_t i = 1; i < draft->count; i++) {
        struct trial_input input = draft->items[i];
        size_t place = i;
        for (; place && draft->items[place - 1].at_us > input.at_us; place--)
            draft->items[place] = draft->items[place - 1];
        draft->items[place] = input;
    }
}

bool search_allows(const struct search *search, const char *command, const char *changed) {
    bool was_allowed = false;
    bool is_allowed = false;
    struct error error;
    if (search->player && (player_allows(search->player, changed, &is_allowed, &error) ||
                           player_allows(search->player, command, &was_allowed, &error)))
        pool_fail_with(search->pool, &error);
    return is_allowed || !was_allowed;
}

static int64_t most_work(const struct search *search) {
    return search->def->worth_us ? search->def->worth_us : DEFAULT_WORK;
}

size_t search_allowance(const struct search *search, size_t least) {
    int64_t most_trials = search->def->most_trials;
    int64_t cost = search->cost;
    if (search->looks_far && search->cause.at_us.set)
        cost *= 1 + (search->given_ticks - search->first_tick) /
                        (search->goal_tick - search->first_tick + SLACK_S * search->tick_rate);
    int64_t left = (most_trials ? most_trials : DEFAULT_TRIALS) - search->trials;
    if (!most_trials)
        left = fixed_min(left, (most_work(search) - search->work) / cost);
    int64_t wanted = fixed_min(SERIES_WORK / cost, SERIES_MOST_TRIALS);
    return (size_t)fixed_clamp(left / SERIES_SHARE, 0, fixed_max(wanted, (int64_t)least));
}

static int64_t work_of(const struct search *search, size_t inputs,
                       const struct trial_result *result) {
    enum cause_kind kind = search->trial.goal.kind;
    int64_t work = WORK_START + WORK_INPUT * (int64_t)inputs + WORK_OP * result->ops +
                   fixed_max(result->ticks - search->first_tick, 0) / 2;
    if (kind != CAUSE_NEVER && kind != CAUSE_SOMETIMES && kind != CAUSE_ERROR)
        work = WORK_DATABASE + WORK_STORED * work;
    bool timed_out = causes_find(&result->causes, &(struct cause){.kind = CAUSE_TIMEOUT});
    return timed_out ? work + search->trial.timeout_us : work;
}

void search_spend(struct search *search, int64_t work) {
    int64_t most_trials = search->def->most_trials;
    search->trials++;
    search->work += work;
    if (most_trials ? search->trials >= most_trials
                    : search->trials >= DEFAULT_TRIALS || search->work >= most_work(search))
        search->end = SHRINK_EXHAUSTED;
}

bool search_goes_on(struct search *search) {
    const struct shrink_def *def = search->def;
    if (def->progress)
        def->progress(def->context, (struct shrink_progress){search->trials, search->best.count});
    if (def->most_us && clock_now_us() - search->began_us > def->most_us)
        search->end = SHRINK_EXHAUSTED;
    if (search->stop && *search->stop)
        search->end = SHRINK_STOPPED;
    return search->end == SHRINK_FINISHED;
}

bool search_try(struct search *search, const struct trial_def *def, struct trial_result *result) {
    struct error error;
    enum status status = trial_run(def, search->stop, result, &error);
    if (status && status != STATUS_BAD_INPUT)
        pool_fail_with(search->pool, &error);
    search_spend(search, work_of(search, def->inputs.count, result));
    search_goes_on(search);
    return result->goal.kind;
}

static const char *keep_text(struct search *search, const char *text) {
    const char *kept = text ? map_get_text(&search->texts, text) : NULL;
    if (text && !kept) {
        kept = pool_copy_text(search->pool, text);
        map_put_text(search->pool, &search->texts, kept, kept);
    }
    return kept;
}

static void adopt(struct search *search, struct trial_inputs inputs, const struct cause *cause,
                  int64_t ticks) {
    struct trial_input *items = pool_alloc(search->pool, inputs.count + 1, sizeof *items);
    for (size_t i = 0; i < inputs.count; i++) {
        items[i] = inputs.items[i];
        items[i].command = keep_text(search, items[i].command);
    }
    if (search->best.items != search->given.items)
        pool_free(search->pool, search->best.items);
    pool_free(search->pool, search->effects);
    search->effects = NULL;
    search->best = (struct trial_inputs){items, inputs.count};
    search->cause = *cause;
    search->goal_tick =
        cause->at_us.set ? tick_at_or_after(cause->at_us.value, search->tick_rate) : ticks;
}

void search_adopt(struct search *search, struct trial_inputs inputs,
                  const struct trial_result *result) {
    adopt(search, inputs, &result->goal, result->ticks);
    search->cost = work_of(search, inputs.count, result);
}

/* ---- Series */

struct candidate_outcome {
    bool was_tried;
    uint64_t hash;
    int64_t last_tick, work;
};

/* What became of some consecutive candidates. Only the last of them can have reached the goal. */
struct candidate_block {
    bool has_ended;
    size_t count;
    struct candidate_outcome outcomes[BLOCK_MOST_TRIALS];
    struct cause goal;
    int64_t ticks;
    bool died; /* so the rest of the block was not run */
};

struct block_answer {
    struct candidate_block block;
    struct error error;
    struct trial_result result; /* of the latest trial */
};

struct series {
    struct search *search;
    draft_maker *make;
    const void *context;
    size_t from, to; /* `from` is the first candidate of block 0 */
    size_t block_size, started, judged, ring_size;
    struct candidate_block *ring; /* the blocks that have started and are not judged */
    size_t next;                  /* the first candidate that is not judged */
    bool is_over;                 /* no later block counts */
    const struct candidate_block *winner;
};

static bool make_draft(const struct series *series, size_t index, struct arena *arena,
                       struct trial_inputs *inputs) {
    const struct search *search = series->search;
    struct trial_inputs best = search->best;
    struct draft draft = {arena_alloc(arena, best.count + 1, sizeof *best.items), best.count,
                          arena};
    memcpy(draft.items, best.items, best.count * sizeof *best.items);
    if (!series->make(search, series->context, index, &draft))
        return false;
    draft_sort(&draft);
    *inputs = (struct trial_inputs){draft.items, draft.count};
    return true;
}

static int64_t last_input_tick(const struct search *search, struct trial_inputs inputs) {
    return inputs.count ? search_tick_of(search, &inputs.items[inputs.count - 1])
                        : search->first_tick;
}

/* A candidate may reach the goal later than the best does, so it gets half as long again. Returns
 * INT64_MAX if the goal has no time. */
static int64_t horizon_of(const struct search *search, struct trial_inputs inputs) {
    if (!search->cause.at_us.set)
        return INT64_MAX;
    int64_t delay = fixed_max(search->goal_tick - last_input_tick(search, search->best), 0);
    int64_t tick = fixed_max(search->goal_tick, last_input_tick(search, inputs) + delay);
    tick += (tick - search->first_tick) / 2 + SLACK_S * search->tick_rate;
    return search->looks_far ? fixed_max(tick, search->given_ticks) : tick;
}

static bool is_known_miss(const struct search *search, const struct candidate_outcome *outcome) {
    const int64_t *last_tick = map_get(&search->misses, outcome->hash);
    return last_tick && *last_tick >= fixed_min(outcome->last_tick, search->end_tick);
}

struct block_run {
    const struct series *series;
    const struct worker *worker;
};

static void run_block(void *context) {
    const struct block_run *run = context;
    const struct series *series = run->series;
    const struct search *search = series->search;
    struct block_answer *answer = run->worker->shared;
    struct candidate_block *block = &answer->block;
    struct arena arena = {.pool = search->pool};
    struct trial_def def = search->trial;
    def.worker = run->worker;
    size_t index = series->from + (size_t)run->worker->job * series->block_size;
    for (; index < series->to && block->count < series->block_size && !block->goal.kind; index++) {
        struct candidate_outcome *outcome = &block->outcomes[block->count++];
        struct error error;
        arena_reset(&arena);
        if (!make_draft(series, index, &arena, &def.inputs))
            continue;
        *outcome = (struct candidate_outcome){.hash = inputs_hash(def.inputs),
                                              .last_tick = horizon_of(search, def.inputs)};
        if (is_known_miss(search, outcome))
            continue;
        outcome->was_tried = true;
        def.last_tick =
            outcome->last_tick == INT64_MAX ? search->trial.last_tick : outcome->last_tick;
        worker_beat(run->worker);
        enum status status = trial_run_here(&def, &answer->result, &error);
        if (status && status != STATUS_BAD_INPUT)
            pool_fail_with(search->pool, &error);
        outcome->work = work_of(search, def.inputs.count, &answer->result);
        block->goal = answer->result.goal;
        block->ticks = answer->result.ticks;
    }
}

static void run_job(void *context, const struct worker *worker) {
    const struct series *series = context;
    struct block_answer *answer = worker->shared;
    answer->error.status = pool_run(series->search->pool, run_block,
                                    &(struct block_run){series, worker}, &answer->error);
}

static bool next_job(void *context, uint64_t *job) {
    struct series *series = context;
    if (series->is_over || series->started == series->judged + series->ring_size ||
        series->started * series->block_size >= series->to - series->from)
        return false;
    series->ring[series->started % series->ring_size].has_ended = false;
    *job = series->started++;
    return true;
}

/* A candidate that an earlier block has ruled out does not count, since with fewer processes it
 * would not have been run. */
static void judge(struct search *search, const struct candidate_outcome *outcome, bool has_won) {
    if (!outcome->was_tried || (!has_won && is_known_miss(search, outcome)))
        return;
    search_spend(search, outcome->work);
    if (has_won) {
        search->cost = outcome->work;
        return;
    }
    int64_t *last_tick = arena_alloc(&search->kept, 1, sizeof *last_tick);
    *last_tick = outcome->last_tick;
    map_put(search->pool, &search->misses, outcome->hash, last_tick);
}

static void judge_blocks(void *context) {
    struct series *series = context;
    struct search *search = series->search;
    while (!series->is_over && series->judged < series->started) {
        const struct candidate_block *block = &series->ring[series->judged % series->ring_size];
        if (!block->has_ended)
            return;
        series->judged++;
        for (size_t i = 0; i < block->count && search->end == SHRINK_FINISHED; i++) {
            series->winner = block->goal.kind && i + 1 == block->count ? block : NULL;
            judge(search, &block->outcomes[i], series->winner);
            series->next++;
        }
        series->is_over = series->winner || block->died || search->end != SHRINK_FINISHED;
    }
}

static enum status finish_job(void *context, const struct worker *worker, struct error *error) {
    struct series *series = context;
    struct search *search = series->search;
    struct block_answer *answer = worker->shared;
    struct candidate_block *block = &series->ring[worker->job % series->ring_size];
    if (error_copy(error, &answer->error))
        return error->status;
    *block = answer->block;
    block->has_ended = true;
    block->died = !worker->returned;
    block->count += !block->count;
    struct candidate_outcome *last = &block->outcomes[block->count - 1];
    if (block->died && last->was_tried) {
        trial_note_death(&search->trial, &worker->child, worker->timed_out, &answer->result);
        last->work = work_of(search, search->best.count, &answer->result);
        block->goal = answer->result.goal;
        block->ticks = answer->result.ticks;
    }
    return pool_run(search->pool, judge_blocks, series, error);
}

static bool poll_series(void *context) {
    struct series *series = context;
    return search_goes_on(series->search) && !series->is_over;
}

static void run_series(struct series *series) {
    struct search *search = series->search;
    struct workers_def def = {.jobs = (int64_t)series->ring_size / 2,
                              .timeout_us = search->trial.timeout_us,
                              .memory_mb = search->trial.memory_mb,
                              .shared_size = sizeof(struct block_answer),
                              .stop = search->stop,
                              .next = next_job,
                              .run = run_job,
                              .finish = finish_job,
                              .poll = poll_series,
                              .context = series};
    struct error error;
    series->from = series->next;
    series->started = series->judged = 0;
    series->is_over = false;
    if (workers_run(&def, &error))
        pool_fail_with(search->pool, &error);
}

bool search_range(struct search *search, draft_maker *make, const void *context, size_t from,
                  size_t *to) {
    struct series series = {
        .search = search,
        .make = make,
        .context = context,
        .to = *to,
        .next = from,
        .block_size = (size_t)fixed_clamp(BLOCK_WORK / search->cost, 1, BLOCK_MOST_TRIALS),
        .ring_size = 2 * (size_t)fixed_clamp(search->def->jobs, 1, WORKERS_MOST)};
    series.ring = pool_alloc(search->pool, series.ring_size, sizeof *series.ring);
    while (!series.winner && series.next < series.to && search_goes_on(search))
        run_series(&series);
    if (series.winner) {
        struct arena arena = {.pool = search->pool};
        struct trial_inputs inputs = {0};
        *to = series.next - 1;
        ENSURE(make_draft(&series, *to, &arena, &inputs));
        adopt(search, inputs, &series.winner->goal, series.winner->ticks);
        arena_release(&arena);
    }
    pool_free(search->pool, series.ring);
    return series.winner;
}

bool search_first(struct search *search, draft_maker *make, const void *context, size_t count) {
    return search_range(search, make, context, 0, &count);
}
