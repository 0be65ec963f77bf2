/* Making a save from a recording or a running session, and starting a session from one. */
#include "runtime/restore/save.h"

#include "runtime/replay/behaviour.h"
#include "runtime/restore/recorded_rows.h"
#include "runtime/restore/rerun.h"

#include <inttypes.h>

void save_release(struct save *save) {
    snapshot_release(&save->snapshot);
    bytes_release(&save->scene);
    revision_release(save->revision);
    revision_release(save->edit);
    content_destroy(save->compiled);
    pool_release(&save->pool);
    *save = (struct save){0};
}

/* Makes the content in force the save's own, so that it needs no earlier content. */
static void adopt_revision(struct save *save) {
    save->revision = save->snapshot.revision;
    save->snapshot.revision = NULL;
    if (save->revision)
        save->content = save->revision->content;
}

static void copy_names(void *context) {
    struct save *save = context;
    save->parent = pool_copy_text(&save->pool, save->parent);
    save->scenario = pool_copy_text(&save->pool, save->scenario);
}

enum status save_describe(struct save *save, const struct log_reader *reader, struct error *error) {
    const struct log_preamble *preamble = log_reader_preamble(reader);
    if (behaviour_refuse_newer(reader, error))
        return error->status;
    save->seed = preamble->header.seed;
    save->parent = preamble->header.save ? preamble->header.parent : preamble->about.uid;
    save->scenario = preamble->about.scenario;
    return pool_run(&save->pool, copy_names, save, error);
}

/* Loads the inputs from the snapshot up to `ticks`, which the recording must have. */
static enum status load_history(struct log_reader *reader, const struct snapshot *start,
                                int64_t ticks, struct input_history *history, struct error *damage,
                                struct error *error) {
    const char *name = log_reader_name(reader);
    if (ticks < start->ticks)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s has no tick %" PRId64 ": it was loaded from a save of tick %" PRId64,
                         name, ticks - 1, start->ticks - 1);
    enum status status = input_history_load_rest(reader, start->ticks, ticks, history, damage);
    if (status && (status != STATUS_DAMAGED || (ticks != SAVE_AT_END && history->ticks < ticks)))
        return error_copy(error, damage);
    if (ticks == SAVE_AT_END)
        return STATUS_OK;
    *damage = (struct error){0};
    if (history->ticks < ticks)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s has no tick %" PRId64 ": it has %" PRId64 " tick%s", name, ticks - 1,
                         history->ticks, history->ticks == 1 ? "" : "s");
    return STATUS_OK;
}

/* Takes the simulation's rows from the records, with the scenario as its release read it. */
static enum status read_rows(struct log_reader *reader, int64_t ticks, struct save *save,
                             struct error *error) {
    content_destroy(save->compiled);
    save->compiled = NULL;
    if (session_shown_content(reader, &save->compiled, error))
        return error->status;
    struct misreadings faults = save->compiled->misreadings;
    save->compiled->as_recorded =
        faults.null || faults.unreported || faults.add || faults.normal_form;
    save->snapshot.ticks = ticks;
    return ticks ? recorded_rows_at(reader, ticks - 1, &save->snapshot.sim, error) : STATUS_OK;
}

/* Restores and saves rows that came from the records. That checks them, and adds what a snapshot
 * says about the interactions, visits and sightings in progress. */
static enum status complete_rows(struct save *save, struct error *error) {
    struct sim *sim = NULL;
    struct bytes *rows = &save->snapshot.sim;
    if (sim_restore(&(struct sim_def){.content = save->content, .seed = save->seed},
                    bytes_span(rows), &sim, error))
        return error->status;
    rows->size = 0;
    enum status status = sim_save(sim, rows, error);
    sim_destroy(sim);
    return status;
}

static enum status run_to_save(struct log_reader *reader, struct session_def *def,
                               struct bytes *outcomes, struct save *save, struct error *error) {
    bool is_same = false;
    enum status status = session_recorded_content(reader, &save->compiled, error);
    if (status && status != STATUS_OUTDATED)
        return status;
    def->content = save->compiled;
    if ((!status && rerun_simulation(def, &save->snapshot, outcomes, &is_same, error)) ||
        (!is_same && read_rows(reader, def->history->ticks, save, error)))
        return error->status;
    save->content = def->content = save->compiled;

    /* The renderer reads its ticks from the start's place in the log. */
    struct snapshot again;
    status = snapshot_read_latest(reader, def->start->ticks, &again, error);
    snapshot_release(&again);
    if (status || (save->snapshot.ticks && rerun_renderer(def, reader, bytes_span(outcomes),
                                                          &save->snapshot, &save->scene, error)))
        return error->status;
    adopt_revision(save);
    *error = (struct error){0};
    return is_same ? STATUS_OK : complete_rows(save, error);
}

enum status save_from_recording(struct log_reader *reader, int64_t ticks,
                                const struct session_def *options, struct save *save,
                                struct error *error) {
    const struct log_preamble *preamble = log_reader_preamble(reader);
    struct snapshot start = {0};
    struct input_history history = {0};
    struct bytes outcomes = {0};
    struct session_def def = {.seed = preamble->header.seed,
                              .start = &start,
                              .history = &history,
                              .sectors = options->sectors,
                              .progress = options->progress};
    *save = (struct save){0};
    enum status status = STATUS_OK;
    if (save_describe(save, reader, error) || snapshot_read_latest(reader, ticks, &start, error) ||
        load_history(reader, &start, ticks, &history, &save->damage, error) ||
        run_to_save(reader, &def, &outcomes, save, error))
        status = error->status;
    bytes_release(&outcomes);
    input_history_release(&history);
    snapshot_release(&start);
    return status;
}

enum status save_finish(const struct session_def *def, const char *uid, struct snapshot *snapshot,
                        struct bytes *file, struct error *error) {
    struct session_def aside = {.content = def->content,
                                .seed = def->seed,
                                .start = snapshot,
                                .sectors = def->sectors,
                                .no_audio = def->no_audio};
    struct save save = {.content = def->content,
                        .seed = def->seed,
                        .parent = *uid ? uid : NULL,
                        .scenario = session_scenario(def)};
    enum status status = snapshot->ticks ? rerun_renderer(&aside, NULL, (struct span){0}, snapshot,
                                                          &save.scene, error)
                                         : STATUS_OK;
    save.snapshot = *snapshot;
    *snapshot = (struct snapshot){0};
    adopt_revision(&save);
    if (!status)
        status = save_encode(&save, file, error);
    save_release(&save);
    return status;
}

enum status save_define(struct save *save, struct content *edited, const char *scenario,
                        struct session_def *def, struct error *error) {
    int64_t ticks = save->snapshot.ticks;
    if (edited && revision_create(edited, scenario, save->content, &save->edit, error))
        return error->status;
    /* With the same files, or before the first tick, there is nothing to fit to the edit. */
    bool needs_reload = edited && ticks && !revision_is_unchanged(edited, save->content);
    def->content = edited && !needs_reload && !save->content->as_recorded ? edited : save->content;
    def->edit = edited && def->content != edited ? save->edit : NULL;
    def->seed = save->seed;
    def->scenario = edited ? scenario : save->scenario;
    def->start = &save->snapshot;
    def->parent_uid = save->parent;
    def->fork_tick = ticks;
    const struct content *content = session_own_content(def);
    def->ticks = session_ticks_for(content, content->duration_us);
    if (def->ticks.value <= ticks)
        def->ticks = (struct maybe_int){0};
    return STATUS_OK;
}
