/* Finding a recording's causes, and turning its commands and late ticks into a trial's inputs. */
#include "apps/shrink/recorded.h"

#include "content/inputs.h"
#include "runtime/replay/behaviour.h"

#include <stdlib.h>
#include <string.h>

enum { SPARE_S = 60 }; /* that a session which ended early may run beyond that point */

static const struct header *header_of(const struct recorded_failure *failure) {
    return &log_reader_preamble(failure->recording->reader)->header;
}

/* ---- Causes */

static void take_invariant(struct recorded_failure *failure, const struct record *record) {
    struct arena arena = {.pool = &failure->pool};
    struct invariant invariant;
    struct error error;
    if (record_get(record, &arena, &invariant, &error))
        pool_fail_with(&failure->pool, &error);
    bool is_never = invariant.kind == INVARIANT_NEVER;
    struct cause cause = cause_of_name(is_never ? CAUSE_NEVER : CAUSE_SOMETIMES, invariant.name,
                                       SOME_INT(invariant.at_us));
    if (is_never)
        causes_add(&failure->causes, &cause);
    else
        VEC_PUSH(&failure->pool, &failure->held, cause);
    arena_release(&arena);
}

static void read_invariants(void *context) {
    struct recorded_failure *failure = context;
    struct log_reader *reader = failure->recording->reader;
    struct error error;
    if (log_reader_rewind(reader, &error))
        pool_fail_with(&failure->pool, &error);
    /* Loading the history has already met any damage. */
    for (struct log_batch batch = {0}; !batch.end && !log_reader_next(reader, &batch, &error);)
        for (size_t i = 0; i < batch.records.count; i++)
            if (batch.records.items[i].kind == RECORD_INVARIANT)
                take_invariant(failure, &batch.records.items[i]);
}

/* A log file has no verdicts until it is imported. */
static enum status read_verdicts(struct recorded_failure *failure, struct error *error) {
    const struct recording *tables = failure->recording;
    struct recording imported = {0};
    struct verdicts verdicts = {0};
    if (!tables->store && recording_open(NULL, tables->name, RECORDING_TABLES, &imported, error))
        return error->status;
    tables = tables->store ? tables : &imported;
    enum status status =
        expect_read(tables->store, tables->session, &failure->pool, &verdicts, error);
    for (size_t i = 0; i < verdicts.count; i++) {
        struct cause cause = cause_of_verdict(&verdicts.items[i]);
        if (!verdicts.items[i].passed)
            causes_add(&failure->causes, &cause);
    }
    recording_close(&imported, STATUS_OK, &(struct error){0});
    return status;
}

/* Finds the last reload up to a tick, and leaves its content in `revision`. */
static enum status find_content(struct recorded_failure *failure, int64_t tick,
                                const struct content **content, struct error *error) {
    const struct recorded_reload *reloads = failure->history.reloads.items;
    size_t count = failure->history.reloads.count;
    while (count && reloads[count - 1].tick > tick)
        count--;
    revision_replace(&failure->revision, NULL);
    failure->reload_tick = count ? SOME_INT(reloads[count - 1].tick) : (struct maybe_int){0};
    if (count && revision_decode(failure->recording->reader, reloads[count - 1].records,
                                 &failure->revision, error))
        return error->status;
    *content = count ? failure->revision->content : failure->first;
    return STATUS_OK;
}

static enum status read_end(struct recorded_failure *failure, struct error *error) {
    const struct end *end = failure->extent.end;
    const struct content *content = NULL;
    if (!end)
        return STATUS_OK;
    if (find_content(failure, INT64_MAX, &content, error))
        return error->status;
    if (!end->error)
        return content->expectations.count && !failure->no_expect ? read_verdicts(failure, error)
                                                                  : STATUS_OK;
    struct failure recorded;
    failure_from_end(&recorded, end);
    struct cause cause = cause_of_failure(content, &recorded);
    causes_add(&failure->causes, &cause);
    return STATUS_OK;
}

enum status recorded_failure_open(const struct recording *recording, bool no_expect,
                                  struct recorded_failure *failure, struct error *error) {
    struct log_reader *reader = recording->reader;
    *failure = (struct recorded_failure){.recording = recording, .no_expect = no_expect};
    if (header_of(failure)->save)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s is a save, which has no inputs; shrink the recording of a session",
                         log_reader_name(reader));
    if (behaviour_refuse_newer(reader, error) ||
        session_recorded_content(reader, &failure->first, error))
        return error->status;
    struct error *damage = &failure->damage;
    struct error later = {0};
    input_history_load(reader, INT64_MAX, &failure->history, damage);
    log_reader_extent(reader, &failure->extent, damage->status ? &later : damage);
    if (damage->status && damage->status != STATUS_DAMAGED)
        return error_copy(error, damage);
    if (pool_run(&failure->pool, read_invariants, failure, error))
        return error->status;
    return read_end(failure, error);
}

void recorded_failure_release(struct recorded_failure *failure) {
    save_release(&failure->save);
    revision_release(failure->revision);
    content_destroy(failure->first);
    input_history_release(&failure->history);
    bytes_release(&failure->save_file);
    pool_release(&failure->pool);
}

/* ---- Inputs */

struct input_gathering {
    struct recorded_failure *failure;
    const struct content *content;
    int64_t from_tick, to_tick;
    VEC(struct command) commands;
    VEC(struct stall) stalls;
};

/* Returns how long the scenario's own stalls hold up a tick. `*next` is the first not yet passed.
 */
static int64_t own_delay_us(const struct content *content, int64_t tick, size_t *next) {
    int64_t delay_us = 0;
    for (; *next < content->stalls.count; ++*next) {
        const struct stall *stall = &content->stalls.items[*next];
        int64_t stalled = tick_at_or_after(stall->at_us, content->tick_rate);
        if (stalled > tick)
            break;
        delay_us += stalled == tick && !stall->render ? stall->for_us : 0;
    }
    return delay_us;
}

/* Uses up the scenario's own stall of the renderer, if the freeze is that. */
static bool is_own_freeze(const struct content *content, struct freeze freeze, size_t *next) {
    const struct stall *stalls = content->stalls.items;
    while (*next < content->stalls.count &&
           (!stalls[*next].render || stalls[*next].at_us < freeze.at_us))
        ++*next;
    bool is_own = *next < content->stalls.count && stalls[*next].at_us == freeze.at_us &&
                  stalls[*next].for_us == freeze.for_us;
    *next += is_own;
    return is_own;
}

static void add_stall(struct input_gathering *gathering, struct stall stall) {
    int64_t rate = gathering->content->tick_rate;
    if (stall.for_us > 0 && stall.at_us >= tick_start_us(gathering->from_tick, rate) &&
        tick_containing(stall.at_us, rate) < gathering->to_tick)
        VEC_PUSH(&gathering->failure->pool, &gathering->stalls, stall);
}

/* A tick that is late only because the one before was is no stall of its own. The two lists are
 * merged by time. */
static void gather_stalls(struct input_gathering *gathering) {
    const struct input_history *history = &gathering->failure->history;
    const struct content *content = gathering->content;
    size_t next_freeze = 0;
    size_t own_stall = 0;
    size_t own_freeze = 0;
    int64_t busy_until_us = 0;
    for (size_t i = 0; i <= history->arrivals.count; i++) {
        const struct arrival *late =
            i < history->arrivals.count ? &history->arrivals.items[i] : NULL;
        int64_t start_us = late ? tick_start_us(late->tick, content->tick_rate) : INT64_MAX;
        while (next_freeze < history->freezes.count &&
               history->freezes.items[next_freeze].at_us <= start_us) {
            struct freeze freeze = history->freezes.items[next_freeze++];
            if (!is_own_freeze(content, freeze, &own_freeze))
                add_stall(gathering, (struct stall){freeze.at_us, freeze.for_us, true});
        }
        if (!late)
            break;
        int64_t delay_us = late->at_us - fixed_max(start_us, busy_until_us);
        add_stall(gathering,
                  (struct stall){start_us, delay_us - own_delay_us(content, late->tick, &own_stall),
                                 false});
        busy_until_us = late->at_us;
    }
}

static bool has_outside_stalls(const struct header *header) {
    return header->realtime || header->extra_stalls || header->fork_tick > header->first_tick;
}

static void gather(void *context) {
    struct input_gathering *gathering = context;
    struct recorded_failure *failure = gathering->failure;
    for (size_t i = 0; i < failure->history.inputs.count; i++) {
        const struct recorded_input *input = &failure->history.inputs.items[i];
        if (input->origin == ORIGIN_CLIENT && input->tick >= gathering->from_tick &&
            input->tick < gathering->to_tick && *input->json == '{')
            VEC_PUSH(&failure->pool, &gathering->commands,
                     (struct command){
                         .json = input->json,
                         .at_us = tick_start_us(input->tick, gathering->content->tick_rate)});
    }
    if (has_outside_stalls(header_of(failure)))
        gather_stalls(gathering);
}

/* Returns the number of the first line that `--inputs` refuses, or 0. */
static size_t find_refused(const struct content *content, struct trial_inputs inputs,
                           struct error *error) {
    struct bytes text = {0};
    struct pool pool = {0};
    struct inputs compiled;
    trial_inputs_put(&text, inputs);
    enum status status = inputs_read(content, "line", bytes_text(&text), &pool, &compiled, error);
    pool_release(&pool);
    bytes_release(&text);
    const char *colon = status == STATUS_BAD_INPUT ? strchr(error->message, ':') : NULL;
    size_t line = colon ? strtoul(colon + 1, NULL, 10) : 0;
    return line <= inputs.count ? line : 0;
}

/* A client may name an entity that only a hook has spawned, or that a reload has since removed. */
static void drop_refused(struct recorded_failure *failure, const struct content *content,
                         struct trial_inputs *inputs) {
    struct trial_input *items = (struct trial_input *)inputs->items;
    struct error error;
    failure->refused = 0;
    for (size_t line = 0; (line = find_refused(content, *inputs, &error));) {
        const char *command = items[line - 1].command;
        const char *reason = strstr(error.message, ": ");
        if (!failure->refused)
            error_set(&failure->refusal, STATUS_BAD_INPUT, "%.200s%s",
                      command ? command : "a stall", reason ? reason : "");
        size_t kept = line - 1;
        for (size_t i = line; i < inputs->count; i++)
            if (!text_equal(items[i].command, command))
                items[kept++] = items[i];
        failure->refused += inputs->count - kept;
        inputs->count = kept;
    }
}

static enum status find_inputs(struct recorded_failure *failure, struct trial_def *def,
                               struct error *error) {
    struct input_gathering gathering = {.failure = failure,
                                        .content = session_own_content(&def->session),
                                        .from_tick = def->session.fork_tick,
                                        .to_tick = def->session.ticks.value};
    if (pool_run(&failure->pool, gather, &gathering, error) ||
        trial_inputs_merge((struct commands){gathering.commands.items, gathering.commands.count},
                           gathering.stalls.items, gathering.stalls.count, &failure->pool,
                           &def->inputs, error))
        return error->status;
    drop_refused(failure, gathering.content, &def->inputs);
    return STATUS_OK;
}

/* ---- The session */

/* The trial loads the very bytes that `troupe run` will. */
static enum status start_from_save(struct recorded_failure *failure, const struct content *content,
                                   int64_t ticks, struct session_def *session,
                                   struct error *error) {
    struct log_reader *reader = failure->recording->reader;
    struct save made = {0};
    enum status status = ticks ? save_from_recording(reader, ticks, session, &made, error)
                               : save_describe(&made, reader, error);
    made.content = ticks ? made.content : content;
    if (!status)
        status = save_encode(&made, &failure->save_file, error);
    save_release(&made);
    if (status ||
        save_load(log_reader_name(reader), bytes_span(&failure->save_file), &failure->save, error))
        return error->status;
    return save_define(&failure->save, NULL, NULL, session, error);
}

static int64_t length_of(const struct recorded_failure *failure, const struct content *content) {
    const struct end *end = failure->extent.end;
    int64_t ticks = failure->extent.ticks;
    struct maybe_int own = session_ticks_for(content, content->duration_us);
    if (end && !end_is_early(end))
        return ticks;
    return own.set && own.value > ticks ? own.value : ticks + SPARE_S * content->tick_rate;
}

enum status recorded_failure_define(struct recorded_failure *failure, enum recorded_start start,
                                    const struct content *on_disk, struct shrink_def *def,
                                    struct error *error) {
    const struct log_preamble *preamble = log_reader_preamble(failure->recording->reader);
    const struct header *header = &preamble->header;
    struct session_def *session = &def->trial.session;
    struct maybe_int at_us = def->trial.goal.at_us;
    int64_t tick = at_us.set ? tick_containing(at_us.value, header->tick_rate) : INT64_MAX;
    const struct content *content = NULL;
    save_release(&failure->save);
    bytes_release(&failure->save_file);
    if (find_content(failure, tick, &content, error))
        return error->status;
    struct maybe_int reload = failure->reload_tick;
    if (start == RECORDED_FROM_START ? reload.set && header->first_tick
                                     : !reload.set || reload.value >= failure->extent.ticks)
        return error_set(error, STATUS_FAILED, "the recording has no such start");
    int64_t ticks = start == RECORDED_FROM_START ? header->first_tick : reload.value + 1;
    failure->is_edited = !on_disk || !revision_is_unchanged(on_disk, content);
    *session = (struct session_def){.content = on_disk,
                                    .seed = header->seed,
                                    .scenario = preamble->about.scenario,
                                    .sectors = session->sectors};
    if ((ticks || failure->is_edited) && start_from_save(failure, content, ticks, session, error))
        return error->status;
    session->ticks = SOME_INT(length_of(failure, content));
    session->no_expect =
        failure->no_expect || (!header->first_tick && !reload.set && !header->expectations.count);
    def->has_real_stalls = header->realtime || header->parent;
    return find_inputs(failure, &def->trial, error);
}
