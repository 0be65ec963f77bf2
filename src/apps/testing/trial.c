/* Running a trial, and ending it as soon as its result is known. */
#include "apps/testing/trial.h"

#include "base/decimal.h"
#include "content/inputs.h"
#include "log/file.h"
#include "runtime/driver.h"
#include "runtime/replay/replay.h"
#include "sim/rest.h"

#include <string.h>

void trial_inputs_put(struct bytes *text, struct trial_inputs inputs) {
    for (size_t i = 0; i < inputs.count; i++) {
        const struct trial_input *input = &inputs.items[i];
        char number[DECIMAL_TEXT_SIZE];
        bytes_printf(text, "{\"at\":%s,", decimal_format(input->at_us, 6, number));
        if (input->command)
            bytes_printf(text, "%s\n", strchr(input->command, '{') + 1);
        else
            bytes_printf(text, "\"stall\":%s%s}\n", decimal_format(input->stall_us, 6, number),
                         input->stalls_renderer ? ",\"thread\":\"render\"" : "");
    }
}

enum status trial_inputs_merge(struct commands commands, const struct stall *stalls,
                               size_t stall_count, struct pool *pool, struct trial_inputs *inputs,
                               struct error *error) {
    size_t count = commands.count + stall_count;
    struct trial_input *items = pool_try_alloc(pool, (count + 1) * sizeof *items);
    if (!items)
        return error_no_memory(error);
    for (size_t i = 0, next = 0; i < count; i++) {
        const struct stall *stall = i - next < stall_count ? &stalls[i - next] : NULL;
        if (stall && (next == commands.count || stall->at_us < commands.items[next].at_us)) {
            items[i] = (struct trial_input){stall->at_us, NULL, stall->for_us, stall->render};
            continue;
        }
        const struct command *command = &commands.items[next++];
        items[i] = (struct trial_input){.at_us = command->at_us, .command = command->json};
    }
    *inputs = (struct trial_inputs){items, count};
    return STATUS_OK;
}

struct trial {
    const struct trial_def *def;
    struct trial_result *result;
    struct session_def session;
    const struct sim_driver *driver; /* while the session runs */
    size_t held_bytes_seen;
    bool has_seen_mistake;
    atomic_bool stop;
    struct bytes log;
    struct pool pool;
};

static bool is_goal(const struct trial *trial, const struct invariant *invariant) {
    const struct cause *goal = &trial->def->goal;
    return goal->kind == (invariant->kind == INVARIANT_NEVER ? CAUSE_NEVER : CAUSE_SOMETIMES) &&
           text_equal(invariant->name, goal->key);
}

/* Notes each invariant as soon as it holds, so that a later crash does not lose it. */
static void note_invariants(struct trial *trial) {
    struct span rest = bytes_span(&trial->driver->held);
    struct arena arena = {.pool = &trial->pool};
    if (rest.size <= trial->held_bytes_seen)
        return;
    rest = (struct span){rest.data + trial->held_bytes_seen, rest.size - trial->held_bytes_seen};
    trial->held_bytes_seen += rest.size;
    for (struct record record; !record_take(&rest, &record);) {
        struct invariant invariant;
        struct error error;
        if (record_get(&record, &arena, &invariant, &error))
            break;
        bool is_never = invariant.kind == INVARIANT_NEVER;
        struct cause cause = cause_of_name(is_never ? CAUSE_NEVER : CAUSE_SOMETIMES, invariant.name,
                                           SOME_INT(invariant.at_us));
        if (is_never)
            causes_add(&trial->result->causes, &cause);
        if (is_goal(trial, &invariant))
            trial->result->goal = cause;
    }
    arena_release(&arena);
}

static bool is_hopeless(const struct trial *trial, int64_t ticks) {
    const struct sim_driver *driver = trial->driver;
    struct trial_inputs inputs = trial->def->inputs;
    int64_t last_us = inputs.count ? inputs.items[inputs.count - 1].at_us : 0;
    return ticks > trial->def->last_tick ||
           (ticks > tick_at_or_after(last_us, driver->content->tick_rate) &&
            driver->next_script == driver->content->script.count && sim_is_at_rest(driver->sim));
}

static void check_progress(void *context, int64_t ticks, int64_t total) {
    struct trial *trial = context;
    const struct trial_def *def = trial->def;
    (void)total;
    trial->result->ticks = ticks;
    if (def->times_ticks && def->worker)
        worker_beat(def->worker);
    note_invariants(trial);
    const struct failure *mistake = &trial->driver->mistake;
    bool is_met = trial->result->goal.kind;
    if (mistake->error.status && !trial->has_seen_mistake) {
        struct cause cause = cause_of_failure(session_own_content(&trial->session), mistake);
        trial->has_seen_mistake = true;
        is_met |= cause_is_same(&cause, &def->goal);
    }
    if (((is_met && !def->runs_on) || (def->last_tick && is_hopeless(trial, ticks))) &&
        !trial->driver->failure.error.status && !sim_driver_is_done(trial->driver))
        trial->stop = true;
}

/* Does what session_run does, where check_progress can see the simulation. */
static enum status drive(void *context, const struct session_def *def,
                         struct session_result *result, struct error *error) {
    struct trial *trial = context;
    struct session_run run;
    enum status status = run_start(&run, def, error);
    if (!status) {
        struct error failure = {0};
        trial->driver = &run.sim_driver;
        drive_headless(&run, &failure);
        trial->driver = NULL;
        status = run_finish(&run, failure, result, error);
    }
    run_release(&run);
    return status;
}

/* A crash or a hang may be in any part of what a soak does with a seed. */
static bool needs(const struct trial_def *def, enum cause_kind kind) {
    return def->goal.kind == kind || def->goal.kind == CAUSE_CRASH ||
           (def->goal.kind == CAUSE_TIMEOUT && !def->times_ticks);
}

static bool needs_replay(const struct trial_def *def) {
    return def->replays || needs(def, CAUSE_DIVERGENCE);
}

static enum status define(struct trial *trial, struct error *error) {
    const struct trial_def *def = trial->def;
    struct session_def *session = &trial->session;
    struct inputs inputs = {0};
    struct bytes text = {0};
    trial_inputs_put(&text, def->inputs);
    const char *lines = bytes_text(&text);
    enum status status = text.failed ? error_no_memory(error)
                                     : inputs_read(session_own_content(session), "inputs.jsonl",
                                                   lines, &trial->pool, &inputs, error);
    bytes_release(&text);
    session->inputs = inputs.commands;
    session->stalls = inputs.stalls;
    session->source = (struct input_source){0};
    session->mode = SESSION_SINGLE;
    session->log_path = NULL;
    session->store = NULL;
    session->notify = NULL;
    session->held = NULL;
    session->printer = (struct rules_printer){0};
    session->stop = &trial->stop;
    session->progress = (struct session_progress){check_progress, trial};
    session->no_expect |= def->last_tick || (def->goal.kind && !needs(def, CAUSE_EXPECT));
    session->no_audio |= def->goal.kind && !needs(def, CAUSE_EXPECT) && !needs_replay(def);
    session->sink = (struct log_sink){0};
    if (def->log || needs_replay(def))
        session->sink = log_memory_sink(&trial->log);
    return status;
}

static enum status run_session(struct trial *trial, bool *failed, struct error *error) {
    const struct cause *goal = &trial->def->goal;
    struct trial_result *result = trial->result;
    struct test_run run;
    struct error failure = {0};
    failure.status = test_run_execute_with((struct session_runner){drive, trial}, &trial->session,
                                           &run, &failure);
    bool is_endless = !failure.status && !trial->stop &&
                      test_run_check_ended(&trial->session, &run.result, &failure);
    result->ticks = run.result.ticks;
    result->ops = run.result.ops;
    result->ended = !trial->stop && !is_endless;
    *failed = failure.status;
    if (failure.status != STATUS_IO)
        causes_add_run(&result->causes, session_own_content(&trial->session), &run, &failure);
    /* The list of causes may be too short to hold every query. */
    for (size_t i = 0; goal->kind == CAUSE_EXPECT && !*failed && i < run.verdicts.count; i++) {
        const struct verdict *verdict = &run.verdicts.items[i];
        if (verdict->kind == EXPECT_QUERY && !verdict->passed &&
            text_equal(verdict->name, goal->key))
            result->goal = cause_of_verdict(verdict);
    }
    test_run_release(&run);
    return failure.status == STATUS_IO ? error_copy(error, &failure) : STATUS_OK;
}

static enum status replay(struct trial *trial, struct error *error) {
    struct replay_def def = {.sectors = trial->session.sectors};
    struct replay_result result = {0};
    struct error failure = {0};
    struct cause cause = {0};
    if (log_reader_open_memory("the trial", &trial->log, &def.reader, &failure) ||
        replay_run(&def, &result, &failure)) {
        cause = cause_of_error(trial->session.content, NULL, 0, failure.message);
    } else if (result.divergence) {
        struct bytes text = {0};
        bytes_append_text(&text, "its replay diverged at ");
        replay_describe(&text, &result);
        cause = cause_of_divergence(bytes_text(&text), (struct maybe_int){0});
        bytes_release(&text);
    }
    if (cause.kind)
        causes_add(&trial->result->causes, &cause);
    replay_release(&result);
    log_reader_destroy(def.reader);
    return failure.status == STATUS_IO ? error_copy(error, &failure) : STATUS_OK;
}

static void find_goal(const struct trial_def *def, struct trial_result *result) {
    const struct cause *found = causes_find(&result->causes, &def->goal);
    if (found)
        result->goal = *found;
    if (def->goal.manner && def->goal.manner != result->goal.manner)
        result->goal = (struct cause){0};
}

/* Leaves the list's items alone: in shared memory, each page that is touched has a cost. */
static void clear(struct trial_result *result) {
    result->goal = (struct cause){0};
    result->ticks = result->ops = 0;
    result->ended = false;
    result->causes.count = 0;
}

enum status trial_run_here(const struct trial_def *def, struct trial_result *result,
                           struct error *error) {
    struct trial trial = {.def = def, .result = result, .session = def->session};
    bool failed = false;
    clear(result);
    enum status status = define(&trial, error);
    if (!status)
        status = run_session(&trial, &failed, error);
    if (!status && def->log)
        bytes_append(def->log, trial.log.data, trial.log.size);
    if (!status && !failed && needs_replay(def))
        status = replay(&trial, error);
    find_goal(def, result);
    bytes_release(&trial.log);
    pool_release(&trial.pool);
    return status;
}

void trial_note_death(const struct trial_def *def, const struct child *child, bool timed_out,
                      struct trial_result *result) {
    struct cause cause = cause_of_death(child, timed_out);
    causes_add(&result->causes, &cause);
    find_goal(def, result);
    result->ended = false;
}

struct trial_answer {
    struct error error;
    struct trial_result result;
};

struct trial_job {
    const struct trial_def *def;
    struct trial_result *result;
};

static void run_job(void *context, const struct worker *worker) {
    const struct trial_job *job = context;
    struct trial_answer *answer = worker->shared;
    struct trial_def def = *job->def;
    def.worker = worker;
    answer->error.status = trial_run_here(&def, &answer->result, &answer->error);
}

static enum status finish_job(void *context, const struct worker *worker, struct error *error) {
    const struct trial_job *job = context;
    const struct trial_answer *answer = worker->shared;
    *job->result = answer->result;
    if (!worker->returned)
        trial_note_death(job->def, &worker->child, worker->timed_out, job->result);
    return error_copy(error, &answer->error);
}

enum status trial_run(const struct trial_def *def, const atomic_bool *stop,
                      struct trial_result *result, struct error *error) {
    clear(result);
    return workers_run_one(&(struct workers_def){.timeout_us = def->timeout_us,
                                                 .memory_mb = def->memory_mb,
                                                 .shared_size = sizeof(struct trial_answer),
                                                 .stop = stop,
                                                 .run = run_job,
                                                 .finish = finish_job,
                                                 .context = &(struct trial_job){def, result}},
                           error);
}
