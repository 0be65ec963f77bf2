/* Making a session's definition from a recording's inputs. */
#include "runtime/replay/rerecord.h"

#include "runtime/replay/replay.h"

#include <inttypes.h>

struct input_filter {
    struct rerecording *rerecording;
    int64_t same_ticks;
    size_t next_reload;
    struct revision *revision; /* in force at the input that is being checked, or NULL */
};

static const struct content *content_at(struct input_filter *filter, int64_t tick) {
    struct input_history *history = &filter->rerecording->history;
    for (;;) {
        struct revision *next = NULL;
        struct error error;
        if (input_history_take_reload(history, tick, &filter->next_reload, &next, &error))
            pool_fail_with(&history->pool, &error);
        if (!next)
            return filter->revision ? filter->revision->content : filter->rerecording->def.content;
        revision_release(filter->revision);
        filter->revision = next;
    }
}

static bool still_fits(struct input_filter *filter, const struct recorded_input *input) {
    struct rerecording *rerecording = filter->rerecording;
    struct pool *pool = &rerecording->history.pool;
    struct pool scratch = {0};
    struct command command;
    struct error error;
    enum status status = content_restore_command(content_at(filter, input->tick), input->json,
                                                 &scratch, &command, &error);
    pool_release(&scratch);
    if (status && status != STATUS_BAD_INPUT)
        pool_fail_with(pool, &error);
    if (status)
        VEC_PUSH(pool, &rerecording->left_out,
                 (struct left_out){input->tick, input->json, pool_copy_text(pool, error.message)});
    return !status;
}

static void filter_inputs(void *context) {
    struct input_filter *filter = context;
    struct input_history *history = &filter->rerecording->history;
    size_t kept = 0;
    for (size_t i = 0; i < history->inputs.count; i++) {
        struct recorded_input input = history->inputs.items[i];
        if (input.origin == ORIGIN_RENDERER ? input.tick < filter->same_ticks
                                            : still_fits(filter, &input))
            history->inputs.items[kept++] = input;
    }
    history->inputs.count = kept;
}

static enum status load_history(struct log_reader *reader, struct rerecording *rerecording,
                                struct error *error) {
    struct input_history *history = &rerecording->history;
    struct log_extent extent = {0};
    struct error *damage = &rerecording->damage;
    if (!input_history_load(reader, INT64_MAX, history, damage))
        log_reader_extent(reader, &extent, damage);
    if (damage->status &&
        (damage->status != STATUS_DAMAGED || (!extent.end && history->last.tick < 0)))
        return error_copy(error, damage);
    rerecording->original_failed = extent.end && extent.end->error;
    /* The tick that failed is not counted in `ticks`. */
    rerecording->def.ticks =
        SOME_INT(extent.end ? extent.ticks + end_is_early(extent.end) : history->last.tick + 1);

    /* Every input is still to come, and there is no state to reach. */
    history->ticks = 0;
    history->last.tick = -1;
    if (!rerecording->def.extra_stalls) {
        history->clock_ticks = 0;
        history->freezes.count = 0;
    }
    return STATUS_OK;
}

enum status rerecord_prepare(struct log_reader *reader, const struct content *edited,
                             int64_t same_ticks, struct rerecording *rerecording,
                             struct error *error) {
    const struct log_preamble *preamble = log_reader_preamble(reader);
    const struct header *header = &preamble->header;
    *rerecording = (struct rerecording){0};
    if (edited && edited->tick_rate != header->tick_rate)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s: its inputs are timed at %" PRId64
                         " ticks a second, so the scenario must keep that tick_rate",
                         log_reader_name(reader), header->tick_rate);
    if (edited ? session_shown_content(reader, &rerecording->recorded, error)
               : session_recorded_content(reader, &rerecording->recorded, error))
        return error->status;
    struct session_def *def = &rerecording->def;
    *def = (struct session_def){.start = &rerecording->start,
                                .extra_stalls = input_history_has_own_clock(header),
                                .history = &rerecording->history,
                                .no_expect = rerecording->recorded->expectations.count &&
                                             !header->expectations.count,
                                .parent_uid = header->first_tick ? header->parent : NULL,
                                .fork_tick = header->first_tick,
                                .scenario = preamble->about.scenario,
                                .label = preamble->about.label};
    if (load_history(reader, rerecording, error) ||
        snapshot_read_opening(reader, &rerecording->start, error) ||
        (edited && input_history_edit(&rerecording->history, rerecording->recorded, edited,
                                      &rerecording->edit_tick, error)))
        return error->status;
    edited = rerecording->edit_tick ? NULL : edited;
    def->content = edited ? edited : rerecording->recorded;
    def->seed = replay_seed(header, rerecording->recorded, edited);
    /* On a virtual clock the renderer asks again for each resync at the same tick. */
    struct input_filter filter = {.rerecording = rerecording,
                                  .same_ticks = def->extra_stalls ? same_ticks : 0};
    enum status status = pool_run(&rerecording->history.pool, filter_inputs, &filter, error);
    revision_release(filter.revision);
    return status;
}

size_t rerecord_lost_hook_calls(const struct rerecording *rerecording,
                                const struct session_result *result) {
    return rerecording->history.hooks.count - result->hook_calls_played;
}

void rerecord_release(struct rerecording *rerecording) {
    input_history_release(&rerecording->history);
    snapshot_release(&rerecording->start);
    content_destroy(rerecording->recorded);
}
