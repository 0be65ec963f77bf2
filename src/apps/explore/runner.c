/* The moves of a run, and what is noted after each tick. */
#include "apps/explore/runner.h"

#include "apps/testing/trial.h"
#include "sim/traits.h"

#include <string.h>

enum {
    TICK_WORK = 8,
    REWIND_WORK = 400,
    COMMAND_COST_S = 2,
    MISTAKE_COST_COMMANDS = 1000,
    /* Each tick allows this many rows of the state to be looked at, and a few looks can be saved
       up. */
    ROWS_A_TICK = 8,
    SAVED_LOOKS = 4,
    EAGER_SNAPSHOT_BYTES = 128 << 10,
    TIME_BITS = 4,
    MOST_DRAWS = 8,
};

/* What is built here need not be built by each worker. */
static enum status warm_caches(struct runner *runner, struct error *error) {
    struct random random = {0};
    struct command command;
    for (size_t i = 0; i < player_entry_count(runner->player); i++)
        if (player_draw_entry(runner->player, i, &random, (struct player_moment){0},
                              &runner->rewinder.pool, &command, error))
            return error->status;
    return sim_warm_caches(rewinder_sim(&runner->rewinder), error);
}

enum status runner_start(struct runner *runner, const struct explore_def *def,
                         struct ledger *ledger, struct error *error) {
    const struct session_def *session = &def->session;
    int64_t last_tick = session->ticks.set ? session->ticks.value : session->most_ticks - 1;
    *runner = (struct runner){.def = def,
                              .ledger = ledger,
                              .last_tick = last_tick,
                              .command_cost = fixed_clamp(
                                  last_tick / 32, 1, COMMAND_COST_S * session->content->tick_rate),
                              .novelty.archive = &ledger->archive};
    struct session_def counted = *session;
    counted.coverage = &ledger->coverage;
    if (rewinder_start(&runner->rewinder, &counted, error) ||
        player_create(session->content, &runner->player, error))
        return error->status;
    return warm_caches(runner, error);
}

void runner_release(struct runner *runner) {
    rewinder_release(&runner->rewinder);
    player_destroy(runner->player);
    bytes_release(&runner->entry);
    bytes_release(&runner->snapshot);
}

void runner_require(struct runner *runner, enum status status, const struct error *error) {
    if (status)
        pool_fail_with(&runner->ledger->pool, error);
}

/* An entry that does not fit is dropped. A batch ends long before that, unless one run fills it. */
void runner_send(struct runner *runner, bool is_known) {
    struct batch_answer *answer = runner->answer;
    struct bytes *entry = &runner->entry;
    size_t size = answer->entry_bytes;
    struct error error;
    if (entry->failed)
        pool_fail_no_memory(&runner->ledger->pool);
    if (entry->size && entry->size <= sizeof answer->entries - size) {
        memcpy(answer->entries + size, entry->data, entry->size);
        answer->entry_bytes = size + entry->size;
    }
    if (!is_known)
        runner_require(runner, ledger_read(runner->ledger, bytes_span(entry), false, &error),
                       &error);
    entry->size = 0;
}

/* ---- The run's history */

/* A session reports only its first mistake, so one that has had none can show more. */
static void update_history(struct runner *runner) {
    struct history *run = &runner->answer->run;
    int64_t commands = run->commands + (runner->rewinder.has_mistake ? MISTAKE_COST_COMMANDS : 0);
    run->ticks = rewinder_ticks(&runner->rewinder);
    /* Stalls count for a little too. */
    run->cost = run->ticks + commands * runner->command_cost + (int64_t)runner->input_bytes / 256;
    runner->novelty.cost = run->cost;
}

static void adopt(struct runner *runner, const struct history *history) {
    runner->answer->run = *history;
    runner->input_bytes = strnlen(history->inputs, sizeof runner->answer->inputs - 1);
    memcpy(runner->answer->inputs, history->inputs, runner->input_bytes);
    runner->answer->inputs[runner->input_bytes] = '\0';
    runner->answer->run.inputs = runner->answer->inputs;
}

/* Returns false if the history has no room for the input. */
static bool append_input(struct runner *runner, struct trial_input input) {
    struct bytes *line = &runner->entry;
    trial_inputs_put(line, (struct trial_inputs){&input, 1});
    const char *text = bytes_text(line);
    bool fits = !line->failed && line->size < sizeof runner->answer->inputs - runner->input_bytes;
    if (fits) {
        memcpy(runner->answer->inputs + runner->input_bytes, text, line->size + 1);
        runner->input_bytes += line->size;
    }
    line->size = 0;
    return fits;
}

static uint64_t move_of(const struct command *command) {
    return hash_text(hash_text(0, command->name),
                     command->kind == COMMAND_DO ? command->call.program->name : NULL);
}

static bool give(struct runner *runner, const struct command *command) {
    struct rewinder *rewinder = &runner->rewinder;
    struct error error;
    if (runner->has_ended ||
        !append_input(runner, (struct trial_input){.at_us = rewinder_now_us(rewinder),
                                                   .command = command->json}))
        return false;
    runner->answer->run.commands++;
    runner->answer->run.last_move = move_of(command);
    runner->must_look = true;
    runner_require(runner, rewinder_give(rewinder, *command, &error), &error);
    return true;
}

void runner_stall(struct runner *runner, struct stall stall) {
    struct rewinder *rewinder = &runner->rewinder;
    struct error error;
    if (!runner->has_ended &&
        append_input(runner, (struct trial_input){rewinder_now_us(rewinder), NULL, stall.for_us,
                                                  stall.render}))
        runner_require(runner, rewinder_stall(rewinder, stall, &error), &error);
}

static struct command draw(struct runner *runner, struct random *random) {
    struct rewinder *rewinder = &runner->rewinder;
    struct player_moment moment = {.seed = rewinder->def.seed};
    struct command command = {0};
    struct error error;
    if (!rewinder->has_failed && rewinder_ticks(rewinder))
        moment.sim = rewinder_sim(rewinder);
    runner_require(runner,
                   player_draw(runner->player, random, moment, &rewinder->pool, &command, &error),
                   &error);
    return command;
}

bool runner_draw(struct runner *runner, struct random *random, bool follows_on) {
    const struct history *run = &runner->answer->run;
    struct command command = {0};
    for (int left = follows_on && run->commands ? MOST_DRAWS : 1; left && !runner->has_ended;
         left--) {
        command = draw(runner, random);
        if (!command.json || move_of(&command) == run->last_move)
            break;
    }
    return command.json && give(runner, &command);
}

/* ---- Findings */

void runner_note_cause(struct runner *runner, const struct cause *cause) {
    const struct finding *known = ledger_finding(runner->ledger, cause);
    struct finding finding = {.cause = *cause, .history = runner->answer->run, .count = 1};
    if (!ledger_wants_history(known, finding.history.cost))
        finding.history.inputs = NULL;
    runner->has_new_failure |= !known && cause->kind != CAUSE_SOMETIMES;
    ledger_put_finding(&runner->entry, &finding);
    runner_send(runner, false);
}

/* A session with no length gets this far only if another command is to come. */
static void note_cause_after(struct runner *runner, const struct cause *cause, bool has_overrun) {
    size_t input_bytes = runner->input_bytes;
    int64_t later_us = tick_start_us(rewinder_ticks(&runner->rewinder) + 1,
                                     runner->rewinder.def.content->tick_rate);
    const char *later = has_overrun ? draw(runner, &runner->random).json : NULL;
    if (!has_overrun ||
        (later && append_input(runner, (struct trial_input){.at_us = later_us, .command = later})))
        runner_note_cause(runner, cause);
    runner->input_bytes = input_bytes;
    runner->answer->inputs[input_bytes] = '\0';
}

static void note_failure(struct runner *runner, bool has_overrun) {
    const struct failure *failure = &runner->rewinder.failure;
    if (failure->error.status == STATUS_IO || error_is_no_memory(&failure->error))
        pool_fail_with(&runner->ledger->pool, &failure->error);
    struct cause cause = cause_of_failure(runner->rewinder.def.content, failure);
    note_cause_after(runner, &cause, has_overrun);
}

static void note_invariants(struct runner *runner, bool has_overrun) {
    const struct content *content = runner->rewinder.def.content;
    const struct bytes *records = &runner->rewinder.run.sim_driver.held;
    struct span news = {records->data + runner->held_bytes, records->size - runner->held_bytes};
    struct held_invariants held;
    struct error error;
    runner_require(runner, held_sum_up(content, news, &held, &error), &error);
    for (size_t i = 0; i < content->invariants.count; i++) {
        const struct invariant_def *def = &content->invariants.items[i];
        if (!held.at_us[i].set)
            continue;
        struct cause cause = cause_of_name(
            def->kind == INVARIANT_NEVER ? CAUSE_NEVER : CAUSE_SOMETIMES, def->name, held.at_us[i]);
        note_cause_after(runner, &cause, has_overrun);
        if (!runner->rewinder.has_failed)
            novelty_note(&runner->novelty, SORT_CODE, 0, def->hash);
    }
}

/* ---- Cells */

static void send_cell(struct runner *runner, bool has_snapshot) {
    struct novelty *novelty = &runner->novelty;
    struct bytes *snapshot = &runner->snapshot;
    struct error error;
    if (has_snapshot) {
        snapshot->size = 0;
        runner_require(runner, rewinder_save(&runner->rewinder, snapshot, &error), &error);
        runner->tally.work += (int64_t)snapshot->size / 2;
    }
    has_snapshot &= snapshot->size < (BATCH_MOST_ENTRY_BYTES - runner->answer->entry_bytes) / 2;
    ledger_put_cell(&runner->entry, &runner->answer->run,
                    has_snapshot ? bytes_span(snapshot) : (struct span){0}, novelty->wanted.items,
                    novelty->wanted.count);
    novelty->wanted.count = 0;
    runner_send(runner, false);
}

static bool has_major_clue(const struct novelty *novelty) {
    for (size_t i = 0; i < novelty->wanted.count; i++)
        if (archive_is_major(novelty->archive, &novelty->wanted.items[i]))
            return true;
    return false;
}

static bool has_come_to_rest(const struct runner *runner) {
    return runner->novelty.is_busy && runner->rewinder.run.sim_driver.log.size &&
           !sim_client_interactions(rewinder_sim(&runner->rewinder));
}

/* A cell that gets no snapshot now gets one when it is first picked. */
static void look(struct runner *runner) {
    struct novelty *novelty = &runner->novelty;
    const struct sim *sim = rewinder_sim(&runner->rewinder);
    int64_t ticks = rewinder_ticks(&runner->rewinder);
    int64_t rate = runner->rewinder.def.content->tick_rate;
    struct span log = bytes_span(&runner->rewinder.run.sim_driver.log);
    novelty->has_changed = false;
    runner->has_unseen |= log.size > 0;
    if (log.size) {
        novelty_read_log(novelty, log);
        novelty_read_coverage(novelty, &runner->rewinder.run.sim_driver.coverage);
    }
    if (ticks % rate == 0 && novelty_round(ticks / rate, TIME_BITS) == (uint64_t)(ticks / rate)) {
        novelty_note(novelty, SORT_TIME, 0, (uint64_t)ticks);
        runner->has_unseen = true; /* variables with a rate change without a record */
    }
    int64_t rows = sim_row_count(sim);
    runner->look_credit = fixed_min(runner->look_credit + ROWS_A_TICK, SAVED_LOOKS * rows);
    if (runner->has_unseen &&
        (runner->must_look || runner->look_credit >= rows || has_come_to_rest(runner))) {
        runner->has_unseen = runner->must_look = false;
        runner->look_credit = fixed_max(runner->look_credit - rows, 0);
        runner->tally.work += rows;
        novelty_look(novelty, sim);
    }
    if (novelty->wanted.count && !runner->has_ended) {
        bool matters = has_major_clue(novelty);
        runner->finds += matters;
        int64_t work_before = runner->tally.work;
        send_cell(runner, runner->snapshot.size < EAGER_SNAPSHOT_BYTES &&
                              (matters || ledger_affords(runner->ledger, EXPENSE_SNAPSHOTS)));
        runner->tally.spent[EXPENSE_SNAPSHOTS] += matters ? 0 : runner->tally.work - work_before;
    }
}

bool runner_tick(struct runner *runner) {
    struct rewinder *rewinder = &runner->rewinder;
    const struct sim_driver *driver = &rewinder->run.sim_driver;
    bool has_overrun = rewinder->has_overrun;
    if (runner->has_ended)
        return false;
    bool fails = rewinder_tick(rewinder);
    worker_beat(runner->worker);
    runner->tally.ticks++;
    runner->tally.work += TICK_WORK + (int64_t)driver->log.size;
    runner->has_ended = rewinder->has_failed || rewinder_ticks(rewinder) >= runner->last_tick;
    update_history(runner);
    if (runner->is_quiet)
        return !runner->has_ended;
    if (driver->held.size > runner->held_bytes)
        note_invariants(runner, has_overrun);
    runner->held_bytes = driver->held.size;
    if (fails)
        note_failure(runner, has_overrun);
    if (!rewinder->has_failed)
        look(runner);
    if (runner->has_ended && rewinder->def.ticks.set)
        runner_finish(runner);
    return !runner->has_ended;
}

void runner_finish(struct runner *runner) {
    runner->has_ended = true;
    if (!runner->rewinder.has_failed && rewinder_finish(&runner->rewinder))
        note_failure(runner, false);
}

void runner_follow(struct runner *runner, struct inputs inputs, int64_t ticks) {
    const struct rewinder *rewinder = &runner->rewinder;
    size_t command = 0;
    size_t stall = 0;
    while (rewinder_ticks(rewinder) < ticks && !runner->has_ended) {
        int64_t now_us = rewinder_now_us(rewinder);
        for (; command < inputs.commands.count && inputs.commands.items[command].at_us <= now_us;
             command++) {
            const struct command *next = &inputs.commands.items[command];
            (void)(next->json ? give(runner, next) : runner_draw(runner, &runner->random, false));
        }
        for (; stall < inputs.stalls.count && inputs.stalls.items[stall].at_us <= now_us; stall++)
            runner_stall(runner, inputs.stalls.items[stall]);
        runner_tick(runner);
    }
}

/* ---- Beginning a run */

static void begin_looking(struct runner *runner) {
    const struct sim_driver *driver = &runner->rewinder.run.sim_driver;
    runner->is_quiet = runner->has_unseen = false;
    runner->finds = 0;
    runner->look_credit = SAVED_LOOKS * sim_row_count(rewinder_sim(&runner->rewinder));
    runner->held_bytes = driver->held.size;
    runner->novelty.wanted.count = 0;
    if (!runner->rewinder.has_failed)
        novelty_begin(&runner->novelty, rewinder_sim(&runner->rewinder), &driver->coverage.counts);
}

static void rewind_to(struct runner *runner, const struct history *history, struct span snapshot) {
    struct error error;
    adopt(runner, history);
    runner_require(runner, rewinder_rewind(&runner->rewinder, history->seed, snapshot, &error),
                   &error);
    runner->tally.work += REWIND_WORK + (int64_t)snapshot.size;
    runner->has_ended = rewinder_ticks(&runner->rewinder) >= runner->last_tick;
    update_history(runner);
    begin_looking(runner);
}

void runner_begin(struct runner *runner, uint64_t seed) {
    rewind_to(runner, &(struct history){.seed = seed, .inputs = ""}, (struct span){0});
}

struct inputs runner_compile(struct runner *runner, const char *text) {
    struct rewinder *rewinder = &runner->rewinder;
    struct inputs inputs;
    struct error error;
    runner_require(
        runner,
        inputs_read(rewinder->def.content, "a history", text, &rewinder->pool, &inputs, &error),
        &error);
    return inputs;
}

void runner_resume(struct runner *runner, const struct cell *cell) {
    if (cell->snapshot.size) {
        rewind_to(runner, &cell->history, cell->snapshot);
        return;
    }
    int64_t work_before = runner->tally.work;
    runner_begin(runner, cell->history.seed);
    runner->is_quiet = true;
    runner_follow(runner, runner_compile(runner, cell->history.inputs), cell->history.ticks);
    begin_looking(runner);
    if (!runner->has_ended)
        send_cell(runner, true);
    runner->tally.spent[EXPENSE_REPLAYS] += runner->tally.work - work_before;
}
