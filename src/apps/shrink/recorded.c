/* Finding a recording's causes, and the session in which a trial can repeat one. */
#include "apps/shrink/recorded.h"

#include "runtime/replay/behaviour.h"

#include <inttypes.h>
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

static void read_soak(struct recorded_failure *failure) {
    const char *log = failure->recording->name;
    uint64_t seed = header_of(failure)->seed;
    struct campaign folder = {0};
    struct soak_result *result = pool_try_alloc(&failure->pool, sizeof *result);
    path_folder(log, folder.folder);
    if (!result || failure->recording->store ||
        !text_equal(file_name(log),
                    file_name(campaign_path(&folder, "seed-%" PRIu64 ".trp", seed).text)) ||
        !soak_read_result(&(struct soak){.campaign = folder}, seed, result))
        return;
    failure->soaked = result;
    for (size_t i = 0; i < result->causes.count; i++)
        if (!failure->no_expect || result->causes.items[i].kind != CAUSE_EXPECT)
            causes_add(&failure->causes, &result->causes.items[i]);
    json_t *settings = campaign_load_json(campaign_path(&folder, "soak.json").text, NULL);
    failure->soak_timeout_us =
        fixed_max(json_integer_value(json_object_get(settings, "--timeout")), 0);
    failure->soak_ticks = fixed_clamp(json_integer_value(json_object_get(settings, "--duration")),
                                      0, LIMIT_TIME_US / SECOND_US * header_of(failure)->tick_rate);
    json_decref(settings);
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
    if (pool_run(&failure->pool, read_invariants, failure, error) || read_end(failure, error))
        return error->status;
    if (!failure->extent.end || !failure->causes.count)
        read_soak(failure);
    return STATUS_OK;
}

void recorded_failure_release(struct recorded_failure *failure) {
    if (failure->soaked)
        soak_result_release(failure->soaked);
    save_release(&failure->save);
    revision_release(failure->revision);
    content_destroy(failure->first);
    input_history_release(&failure->history);
    bytes_release(&failure->save_file);
    pool_release(&failure->pool);
}

static bool is_at(const struct cause *cause, const char *place) {
    const char *found = strchr(place, ':') ? strstr(cause->what, place) : NULL;
    return found && (found == cause->what || found[-1] == '/') && found[strlen(place)] == ':';
}

static bool is_named(const struct cause *cause, const char *name) {
    return text_equal(cause->key, name) || text_equal(cause->what, name) ||
           (cause->kind == CAUSE_ERROR && is_at(cause, file_name(name)));
}

const struct cause *recorded_failure_find(const struct recorded_failure *failure,
                                          const char *name) {
    static const struct cause divergence = {.kind = CAUSE_DIVERGENCE, .what = "a divergence"};
    const struct causes *causes = &failure->causes;
    for (size_t i = 0; i < causes->count; i++)
        if (is_named(&causes->items[i], name))
            return &causes->items[i];
    for (size_t i = 0; i < failure->held.count; i++)
        if (is_named(&failure->held.items[i], name))
            return &failure->held.items[i];
    char *rest = NULL;
    long long number = strtoll(name, &rest, 10);
    if (!*rest && number >= 1 && number <= (long long)causes->count)
        return &causes->items[number - 1];
    for (size_t i = 0; i < causes->count; i++)
        if (causes->items[i].kind == cause_kind_named(name))
            return &causes->items[i];
    return cause_kind_named(name) == CAUSE_DIVERGENCE ? &divergence : NULL;
}

enum status recorded_failure_explain(const struct recorded_failure *failure,
                                     const struct cause *cause, struct error *error) {
    const struct log_reader *reader = failure->recording->reader;
    const struct log_preamble *preamble = log_reader_preamble(reader);
    const struct end *end = failure->extent.end;
    const char *reason = "`troupe replay` shows whether the recording itself repeats";
    enum status status = STATUS_FAILED;
    if (failure->history.hooks.count) {
        reason = "a host's C hooks acted in it, and `troupe run` has none";
    } else if (failure->refused) {
        reason = "it has commands that --inputs refuses, such as ";
    } else if (failure->reload_tick.set) {
        reason = "it depends on a reload, which an inputs file cannot hold";
    } else if (end && end->failed_in == FAILED_OUTSIDE) {
        reason = "the machine or the host caused it. If memory ran out, give the same --memory";
    } else if (behaviour_explain(behaviour_history, preamble, DIFFERS_IN_DECISIONS).count) {
        reason = "behaviour has changed since the release that recorded it; see `troupe replay`";
        status = STATUS_OUTDATED;
    } else if (preamble->header.realtime) {
        reason = "it depends on when a resync came in real time; `troupe replay` repeats that";
    }
    return error_set(error, status, "%s does not repeat from its inputs (%.400s): %s%s",
                     log_reader_name(reader), cause->what, reason,
                     failure->refused && !failure->history.hooks.count ? failure->refusal.message
                                                                       : "");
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
    if (failure->soak_ticks)
        return failure->soak_ticks;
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
    const struct content *content = failure->first;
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
    if (failure->soaked && !failure->soak_ticks) { /* it may have failed by never ending */
        session->ticks = (struct maybe_int){0};
        if (test_run_prepare(session, error))
            return error->status;
    }
    def->has_real_stalls = header->realtime || header->parent;
    return recorded_failure_inputs(failure, &def->trial, error);
}
