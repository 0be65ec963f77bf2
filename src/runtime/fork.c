/* Where a fork may start, how long it runs, and the history that it copies. */
#include "runtime/fork.h"

#include "runtime/recorder/recorder.h"
#include "runtime/replay/replay.h"

#include <inttypes.h>

enum status fork_open(struct log_reader *reader, struct fork *fork, struct error *error) {
    const struct log_preamble *preamble = log_reader_preamble(reader);
    *fork = (struct fork){.reader = reader};
    enum status status = session_recorded_content(reader, &fork->content, error);
    fork->scenario_refused = status == STATUS_OUTDATED;
    if (fork->scenario_refused)
        error_set(error, status, "%s. The recording is outdated", error->message);
    if (status)
        return status;
    fork->def = (struct session_def){.content = fork->content,
                                     .seed = preamble->header.seed,
                                     .start = &fork->start,
                                     .parent_uid = preamble->about.uid,
                                     .history = &fork->history,
                                     .scenario = preamble->about.scenario};
    return STATUS_OK;
}

/* Records that another release decided would not replay under this one's header. */
static bool can_copy(const struct header *header) {
    return header->sequencer == behaviour_version(BEHAVIOUR_SEQUENCER) &&
           header->paths == behaviour_version(BEHAVIOUR_PATHS) &&
           header->hearing == behaviour_version(BEHAVIOUR_HEARING) &&
           header->renderer == behaviour_version(BEHAVIOUR_RENDERER);
}

/* Starts from the last checkpoint of at most `most_ticks` ticks, or else from the opening. */
static enum status load_start(struct fork *fork, int64_t most_ticks, int64_t tick,
                              struct error *error) {
    struct log_reader *reader = fork->reader;
    struct input_history *history = &fork->history;
    input_history_release(history);
    snapshot_release(&fork->start);
    fork->def.past = NULL;
    if (snapshot_read_latest(reader, most_ticks, &fork->start, error) ||
        (input_history_load_rest(reader, fork->start.ticks, tick, history, error) &&
         (error->status != STATUS_DAMAGED || history->ticks < tick)))
        return error->status;
    *error = (struct error){0};
    if (fork->start.ticks == log_reader_preamble(reader)->header.first_tick)
        return STATUS_OK;
    fork->def.past = reader;
    /* Reading it once beforehand finds any damage before a session has begun. */
    return fork_copy_past(&fork->def, NULL, NULL, NULL, error);
}

static enum status load_past(struct fork *fork, int64_t tick, struct error *error) {
    struct log_reader *reader = fork->reader;
    const struct input_history *history = &fork->history;
    enum status status =
        load_start(fork, can_copy(&log_reader_preamble(reader)->header) ? tick : 0, tick, error);
    /* A checkpoint counts records that come after its last tick's mark. A crash may have left them
     * with no later mark, and then they cannot be read. */
    if (status == STATUS_DAMAGED && fork->def.past)
        status = load_start(fork, fork->start.ticks - 1, tick, error);
    if (status)
        return status;
    if (history->reloads.count)
        return revision_decode(reader, history->reloads.items[history->reloads.count - 1].records,
                               &fork->def.inherited, error);
    fork->def.inherited = revision_retain(fork->start.revision);
    return STATUS_OK;
}

static enum status check_tick(struct fork *fork, int64_t tick, struct log_extent *extent,
                              struct error *error) {
    const char *name = log_reader_name(fork->reader);
    int64_t first_tick = log_reader_preamble(fork->reader)->header.first_tick;
    if (log_reader_extent(fork->reader, extent, &fork->damage) &&
        (fork->damage.status != STATUS_DAMAGED || tick > extent->ticks))
        return error_copy(error, &fork->damage);
    if (tick > extent->ticks)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s cannot be forked at tick %" PRId64 ": it has %" PRId64 " tick%s", name,
                         tick, extent->ticks, extent->ticks == 1 ? "" : "s");
    if (tick < first_tick)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s cannot be forked at tick %" PRId64
                         ": it was loaded from a save, and begins at tick %" PRId64,
                         name, tick, first_tick);
    return STATUS_OK;
}

enum status fork_at(struct fork *fork, int64_t tick, struct content *edited, const char *scenario,
                    struct error *error) {
    struct session_def *def = &fork->def;
    struct log_extent extent;
    if ((edited && revision_create(edited, scenario, fork->content, &fork->edit, error)) ||
        check_tick(fork, tick, &extent, error) || load_past(fork, tick, error))
        return error->status;
    def->fork_tick = tick;
    def->scenario = edited ? scenario : def->scenario;
    if (edited && !tick)
        def->content = edited;
    else if (edited && !revision_is_unchanged(edited, session_own_content(def)))
        def->edit = fork->edit;
    const struct content *content = session_own_content(def);
    def->ticks = session_ticks_for(content, content->duration_us);
    /* Without a duration or a routine, the fork ends by itself when all actors are idle. */
    if (extent.end && !end_is_early(extent.end) && (def->ticks.set || content_has_routine(content)))
        def->ticks = SOME_INT(extent.ticks);
    return STATUS_OK;
}

enum status fork_verify(struct fork *fork, struct sector_source sectors, struct error *error) {
    const struct log_preamble *preamble = log_reader_preamble(fork->reader);
    if (!behaviour_explain(behaviour_history, preamble, DIFFERS_IN_DECISIONS).count)
        return STATUS_OK;
    struct replay_def def = {
        .reader = fork->reader, .ticks = SOME_INT(fork->history.ticks), .sectors = sectors};
    struct replay_result result;
    enum status status = replay_run(&def, &result, error);
    if (result.outdated) {
        fork->scenario_refused = result.scenario_refused;
        status = error_set(error, STATUS_OUTDATED,
                           "%s is outdated from tick %" PRId64
                           ", so this release cannot go on from it; `troupe replay` says why",
                           log_reader_name(fork->reader), result.outdated->tick);
    } else if (status == STATUS_DAMAGED) {
        /* Loading the inputs met the same damage, and found that it does not matter. */
        *error = (struct error){0};
        status = STATUS_OK;
    }
    replay_release(&result);
    return status;
}

void fork_release(struct fork *fork) {
    input_history_release(&fork->history);
    snapshot_release(&fork->start);
    revision_release(fork->def.inherited);
    revision_release(fork->edit);
    content_destroy(fork->content);
}

/* Returns whether a record led up to the snapshot. In real time the simulation, the renderer and
 * audio each reach the snapshot at another place in the log, so each has its own limit. `left` has
 * the limits, and is counted down. */
static bool is_before(const struct record *record, bool is_earlier_tick, struct snapshot *left) {
    enum record_source source = record_source_of(record->kind);
    int64_t *bytes = source == RECORD_OF_AUDIO ? &left->audio_bytes : &left->rendered_bytes;
    if (source != RECORD_OF_AUDIO && source != RECORD_OF_CLOCK && source != RECORD_OF_RENDERER)
        return is_earlier_tick;
    if (*bytes <= 0)
        return false;
    *bytes -= (int64_t)record->whole.size;
    return true;
}

/* Gives the totals at the end of a tick. Returns false if no operation in it tells its count. */
static bool find_totals(const struct log_batch *batch, struct end *totals) {
    const struct record *last = NULL;
    for (size_t i = 0; !batch->end && i < batch->records.count; i++)
        if (batch->records.items[i].kind == RECORD_OP)
            last = &batch->records.items[i];
    struct pool pool = {0};
    struct op op;
    struct error ignored;
    bool found = last && !record_get(last, &(struct arena){.pool = &pool}, &op, &ignored);
    if (found)
        *totals =
            (struct end){.ticks = batch->mark.tick + 1, .ops = op.id, .hash = batch->mark.hash};
    pool_release(&pool);
    return found;
}

/* Passes a batch's records on, and fails if the copying must end there. */
static enum status send_copied(const struct session_def *def, struct outbox *outbox,
                               const struct log_batch *batch, struct end *totals,
                               struct error *error) {
    outbox_send_if_due(outbox);
    recorder_await(outbox->recorder);
    if (def->progress.show)
        def->progress.show(def->progress.context, batch->mark.tick, def->ticks.value);
    if (def->stop && atomic_load(def->stop) && batch->mark.tick < def->start->ticks &&
        find_totals(batch, totals))
        return error_set(error, STATUS_FAILED,
                         "the fork was stopped before it had all of its parent's history");
    return recorder_check(outbox->recorder, error);
}

static void copy_record(const struct record *record, struct outbox *outbox, struct bytes *held) {
    outbox_add(outbox, record->whole, record->kind == RECORD_KEYFRAME ? 0 : SIZE_MAX);
    if (record->kind == RECORD_INVARIANT)
        bytes_append(held, record->whole.data, record->whole.size);
}

enum status fork_copy_past(const struct session_def *def, struct outbox *outbox, struct end *totals,
                           struct bytes *held, struct error *error) {
    struct snapshot left = *def->start;
    struct log_batch batch = {.mark.tick = -1};
    if (log_reader_rewind(def->past, error))
        return error->status;
    while (!batch.end &&
           (batch.mark.tick < left.ticks - 1 || left.rendered_bytes > 0 || left.audio_bytes > 0)) {
        if (log_reader_next(def->past, &batch, error))
            return error->status;
        for (size_t i = 0; i < batch.records.count; i++) {
            const struct record *record = &batch.records.items[i];
            if (is_before(record, !batch.end && batch.mark.tick < left.ticks, &left) && outbox)
                copy_record(record, outbox, held);
        }
        if (outbox && send_copied(def, outbox, &batch, totals, error))
            return error->status;
    }
    return STATUS_OK;
}

struct maybe_int fork_early_input_us(const struct session_def *def) {
    int64_t rate = def->content->tick_rate;
    if (def->inputs.count && tick_at_or_after(def->inputs.items->at_us, rate) < def->fork_tick)
        return SOME_INT(def->inputs.items->at_us);
    for (size_t i = 0; i < def->stalls.count; i++) {
        const struct stall *stall = &def->stalls.items[i];
        if ((stall->render ? tick_containing : tick_at_or_after)(stall->at_us, rate) <
            def->fork_tick)
            return SOME_INT(stall->at_us);
    }
    return (struct maybe_int){0};
}

bool fork_ends_too_early(const struct session_def *def) {
    return def->ticks.set && def->ticks.value < def->fork_tick;
}

enum status fork_check_edit(const struct session_def *def, struct error *error) {
    if (!def->edit || !def->ticks.set || def->ticks.value > def->fork_tick)
        return STATUS_OK;
    return error_set(error, STATUS_BAD_INPUT,
                     "%s: the session has no tick left in which to apply this edit; give it a "
                     "longer duration",
                     session_scenario(def));
}
