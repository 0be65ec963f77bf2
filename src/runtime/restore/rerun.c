/* Running the simulation, and then the renderer and audio, on from a snapshot. The renderer plays
 * the recorded operations, so it works even if the simulation no longer decides them. */
#include "runtime/restore/rerun.h"

#include "runtime/audio_driver.h"
#include "runtime/sim_driver.h"

static void show_progress(const struct session_def *def, int64_t tick) {
    if (def->progress.show)
        def->progress.show(def->progress.context, tick, def->history->ticks);
}

/* Appends each of the tick's outcomes after the tick's mark. */
static void keep_outcomes(const struct sim_driver *driver, struct bytes *outcomes) {
    struct span feed = bytes_span(&driver->feed);
    for (struct record record; !record_take(&feed, &record);) {
        if (record.kind != RECORD_OUTCOME)
            continue;
        record_put(outcomes, RECORD_TICK, &(struct mark){.tick = driver->tick.mark.tick});
        bytes_append(outcomes, record.whole.data, record.whole.size);
    }
}

static enum status simulate(struct sim_driver *driver, const struct session_def *def,
                            struct bytes *outcomes, struct error *error) {
    if (sim_driver_start(driver, def, error))
        return error->status;
    for (int64_t tick = session_start_tick(def); tick < def->history->ticks; tick++) {
        if (sim_driver_tick(driver, error))
            return error->status;
        /* The driver checks the hash of the last recorded mark. The ticks after that were quiet. */
        if (tick > def->history->last.tick && driver->log.size)
            return error_set(error, STATUS_FAILED, "a quiet tick has records");
        keep_outcomes(driver, outcomes);
        show_progress(def, tick);
    }
    return outcomes->failed ? error_no_memory(error) : STATUS_OK;
}

enum status rerun_simulation(const struct session_def *def, struct snapshot *snapshot,
                             struct bytes *outcomes, bool *is_same, struct error *error) {
    struct sim_driver driver;
    struct error failure;
    enum status status = simulate(&driver, def, outcomes, &failure);
    *is_same = !status;
    if (status)
        bytes_release(outcomes);
    if (!status)
        status = sim_driver_save(&driver, snapshot, error);
    else if (status == STATUS_IO || status == STATUS_NEWER || error_is_no_memory(&failure))
        status = error_copy(error, &failure);
    else
        status = STATUS_OK;
    sim_driver_release(&driver);
    return status;
}

struct rendering {
    const struct session_def *def;
    struct log_reader *reader;
    struct log_batch batch; /* the next that the reader has */
    size_t next_reload;
    struct span outcomes; /* those that have yet to be fed */
    struct render_driver renderer;
    struct audio_driver audio;
    struct bytes feed, heard;
};

/* Renders up to the start of a tick. Nobody needs the cues. */
static enum status reach(struct rendering *rendering, int64_t tick, struct error *error) {
    struct render_driver *renderer = &rendering->renderer;
    if (render_driver_reach(renderer, tick, error) ||
        audio_driver_follow(&rendering->audio, bytes_span(&renderer->records),
                            render_clock(renderer->render).now_us, &rendering->heard, error))
        return error->status;
    renderer->records.size = renderer->feedback.size = rendering->heard.size = 0;
    return STATUS_OK;
}

static enum status reload_if_due(struct rendering *rendering, int64_t tick, struct error *error) {
    struct revision *revision = NULL;
    enum status status = input_history_take_reload(rendering->def->history, tick,
                                                   &rendering->next_reload, &revision, error);
    if (revision)
        status = audio_driver_reload_with(&rendering->audio, &rendering->renderer, tick, revision,
                                          &rendering->heard, error);
    revision_release(revision);
    return status;
}

static void feed_outcomes(struct rendering *rendering, int64_t tick) {
    struct error error;
    struct mark mark;
    struct record record;
    for (struct span rest = rendering->outcomes;
         !record_take(&rest, &record) && !record_get(&record, NULL, &mark, &error) &&
         mark.tick == tick && !record_take(&rest, &record);
         rendering->outcomes = rest)
        bytes_append(&rendering->feed, record.whole.data, record.whole.size);
}

/* Gathers the records that the simulation gave the renderer in a tick. */
static enum status read_feed(struct rendering *rendering, int64_t tick, struct error *error) {
    struct log_batch *batch = &rendering->batch;
    rendering->feed.size = 0;
    while (!batch->end && batch->mark.tick < tick)
        if (log_reader_next(rendering->reader, batch, error))
            return error->status;
    for (size_t i = 0; !batch->end && batch->mark.tick == tick && i < batch->records.count; i++) {
        const struct record *record = &batch->records.items[i];
        if (record->kind == RECORD_OP || record->kind == RECORD_INPUT ||
            record->kind == RECORD_KEYFRAME)
            bytes_append(&rendering->feed, record->whole.data, record->whole.size);
    }
    feed_outcomes(rendering, tick);
    return rendering->feed.failed ? error_no_memory(error) : STATUS_OK;
}

static enum status render(struct rendering *rendering, int64_t ticks, struct error *error) {
    const struct session_def *def = rendering->def;
    struct render_driver *renderer = &rendering->renderer;
    if (render_driver_restore(renderer, def->content, def->seed, def->history, def->start, error) ||
        audio_driver_start(&rendering->audio, def, renderer, error))
        return error->status;
    for (int64_t tick = session_start_tick(def); tick < ticks; tick++) {
        if (reach(rendering, tick, error) || reload_if_due(rendering, tick, error) ||
            read_feed(rendering, tick, error) ||
            render_driver_tick(renderer, tick, bytes_span(&rendering->feed), NEVER_US, error))
            return error->status;
        show_progress(def, tick);
    }
    return reach(rendering, ticks, error);
}

enum status rerun_renderer(const struct session_def *def, struct log_reader *reader,
                           struct span outcomes, struct snapshot *snapshot, struct bytes *scene,
                           struct error *error) {
    struct rendering rendering = {
        .def = def, .reader = reader, .outcomes = outcomes, .batch.mark.tick = -1};
    enum status status = STATUS_OK;
    if (render(&rendering, snapshot->ticks, error) ||
        render_driver_save(&rendering.renderer, snapshot, error) ||
        audio_driver_save(&rendering.audio, snapshot, error) ||
        render_driver_scene(&rendering.renderer, scene, error))
        status = error->status;
    else
        revision_replace(&snapshot->revision, rendering.renderer.revision);
    audio_driver_release(&rendering.audio);
    render_driver_release(&rendering.renderer);
    bytes_release(&rendering.feed);
    bytes_release(&rendering.heard);
    return status;
}
