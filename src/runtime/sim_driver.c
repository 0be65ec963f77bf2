/* Starting, reloading and saving the simulation, and running its ticks. */
#include "runtime/sim_driver.h"

#include "base/decimal.h"
#include "log/describe.h"
#include "sim/snapshot/rewind.h"
#include "store/query.h"

#include <inttypes.h>

/* In real time, even ticks in which nothing happens are marked in the log this often, so that a
 * crash loses little time. */
enum { MARKS_A_SECOND = 4 };

enum { REPORTED_ADJUSTMENTS = 40 };

/* Work is counted in bytes of the simulation's records, and a quiet tick counts as a few. A
 * checkpoint is due after many times its own size in work, so it is a small share of the log and of
 * the time. The end is where sessions are resumed, so it needs much less to earn one. */
enum {
    TICK_WORK = 8,
    CHECKPOINT_LEAST_WORK = 512 << 10,
    CHECKPOINT_WORK_A_BYTE = 64,
    LAST_CHECKPOINT_DISCOUNT = 32,
};

static struct sim_def sim_def_of(struct sim_driver *driver) {
    const struct session_def *def = driver->def;
    return (struct sim_def){.content = driver->content,
                            .seed = def->seed,
                            .provider = def->provider,
                            .sectors = def->sectors,
                            .coverage = driver->coverage.counts.items,
                            .hooks = host_hooks_with_rules(&driver->host_hooks)};
}

/* The parent has already printed the lines of the ticks that a fork runs again. */
static void print_line(void *context, const char *line) {
    const struct sim_driver *driver = context;
    const struct session_def *def = driver->def;
    if (def->printer.print && (!driver->sim || sim_summary(driver->sim).ticks >= def->fork_tick))
        def->printer.print(def->printer.context, line);
}

/* Returns the index of the first command that is due in `tick` or later. */
static size_t first_due(struct commands commands, int64_t tick, int64_t rate) {
    size_t index = 0;
    while (index < commands.count && tick_at_or_after(commands.items[index].at_us, rate) < tick)
        index++;
    return index;
}

static enum rules_counting counting_for(const struct session_def *def) {
    if (def->coverage)
        return RULES_COUNT_UNTIL_RUN;
    if (!session_is_recorded(def))
        return RULES_COUNT_NOTHING;
    return query_any_has_word(session_expectations(def), "coverage") ? RULES_COUNT_UNTIL_RUN
                                                                     : RULES_COUNT_WHILE_CHEAP;
}

/* Makes the content's rules and script those of the ticks from `tick` on. */
static enum status take_content(struct sim_driver *driver, const struct content *content,
                                int64_t tick, struct error *error) {
    struct rules_printer printer = {driver->def->printer.print ? print_line : NULL, driver};
    struct content_coverage coverage;
    if (coverage_begin(&coverage, content, printer, tick, error)) {
        coverage_release(&coverage);
        return error->status;
    }
    if (driver->reloads) /* no tick has had the content that this replaces */
        coverage_release(&driver->coverage);
    else
        driver->outgoing = driver->coverage;
    rules_set_counting(coverage.rules, counting_for(driver->def));
    driver->coverage = coverage;
    driver->host_hooks.rules = rules_hooks(coverage.rules);
    driver->content = content;
    driver->next_script = first_due(content->script, tick, content->tick_rate);
    return STATUS_OK;
}

/* Takes the reload that the parent had in this tick, or the definition's edit. */
static enum status take_due_reload(struct sim_driver *driver, int64_t tick, struct error *error) {
    const struct session_def *def = driver->def;
    if (driver->reloads)
        return STATUS_OK;
    if (def->edit && tick == def->fork_tick)
        return sim_driver_reload(driver, def->edit, error);
    struct revision *revision = NULL;
    enum status status = input_history_take_reload(def->history, tick,
                                                   &driver->next_recorded_reload, &revision, error);
    if (revision)
        status = sim_driver_reload(driver, revision, error);
    revision_release(revision);
    return status;
}

enum status sim_driver_start(struct sim_driver *driver, const struct session_def *def,
                             struct error *error) {
    int64_t tick = session_start_tick(def);
    *driver = (struct sim_driver){
        .def = def,
        .revision = tick ? revision_retain(def->start->revision) : NULL,
        .host_hooks.host = session_hooks(def),
        .next_input = first_due(def->inputs, def->fork_tick, def->content->tick_rate),
        .state_bytes = tick ? (int64_t)def->start->sim.size : 0,
        /* The records that a fork copies have no checkpoint. */
        .work = def->past ? INT32_MAX : 0};
    for (size_t i = 0; def->history && i < def->history->inputs.count; i++)
        driver->answered_resyncs += def->history->inputs.items[i].origin == ORIGIN_RENDERER;
    if (take_content(driver, session_first_content(def), tick, error))
        return error->status;
    if (def->past)
        coverage_restore(&driver->coverage, &def->start->coverage);
    struct sim_def sim_def = sim_def_of(driver);
    if (tick ? sim_restore(&sim_def, bytes_span(&def->start->sim), &driver->sim, error)
             : sim_create(&sim_def, &driver->sim, error))
        return error->status;
    if (sim_summary(driver->sim).ticks != tick)
        return error_set(error, STATUS_DAMAGED, "a snapshot is of the wrong tick");
    return take_due_reload(driver, tick, error);
}

enum status sim_driver_rewind(struct sim_driver *driver, struct span snapshot,
                              struct error *error) {
    const struct content *content = driver->content;
    struct sim_def sim_def = sim_def_of(driver);
    if (sim_rewind(&sim_def, snapshot, &driver->sim, error))
        return error->status;
    int64_t tick = sim_summary(driver->sim).ticks;
    driver->next_script = first_due(content->script, tick, content->tick_rate);
    driver->next_input = first_due(driver->def->inputs, tick, content->tick_rate);
    driver->answered_resyncs = 0;
    driver->held.size = driver->failed_inputs.size = 0;
    driver->failure.error.status = driver->mistake.error.status = STATUS_OK;
    VEC_RELEASE(&driver->pool, &driver->offered);
    VEC_RELEASE(&driver->pool, &driver->inputs);
    pool_release(&driver->pool);
    return STATUS_OK;
}

enum status sim_driver_reload(struct sim_driver *driver, struct revision *revision,
                              struct error *error) {
    if (take_content(driver, revision->content, sim_summary(driver->sim).ticks, error))
        return error->status;
    if (!driver->reloads)
        driver->retiring = revision_retain(driver->revision);
    revision_replace(&driver->revision, revision);
    driver->reloads = true;
    return STATUS_OK;
}

static struct snapshot empty_snapshot(const struct sim_driver *driver) {
    return (struct snapshot){
        .ticks = sim_summary(driver->sim).ticks,
        .revision = revision_retain(driver->reloads ? driver->retiring : driver->revision)};
}

enum status sim_driver_begin_save(struct sim_driver *driver, struct snapshot *snapshot,
                                  struct state_copy **rest, struct error *error) {
    *snapshot = empty_snapshot(driver);
    *rest = NULL;
    return snapshot->ticks ? sim_save_begin(driver->sim, &snapshot->sim, rest, error) : STATUS_OK;
}

enum status sim_driver_save(struct sim_driver *driver, struct snapshot *snapshot,
                            struct error *error) {
    *snapshot = empty_snapshot(driver);
    if (snapshot->ticks && sim_save(driver->sim, &snapshot->sim, error))
        return error->status;
    if (session_is_recorded(driver->def))
        coverage_save(driver->reloads ? &driver->outgoing : &driver->coverage, &snapshot->coverage);
    driver->state_bytes =
        (int64_t)(snapshot->sim.size + (snapshot->revision ? snapshot->revision->records.size : 0));
    return STATUS_OK;
}

bool sim_driver_wants_checkpoint(struct sim_driver *driver, bool is_last_tick) {
    int64_t due = fixed_max(CHECKPOINT_LEAST_WORK, CHECKPOINT_WORK_A_BYTE * driver->state_bytes);
    if (driver->work < (is_last_tick ? due / LAST_CHECKPOINT_DISCOUNT : due) ||
        !session_is_recorded(driver->def))
        return false;
    driver->work = 0;
    return true;
}

void sim_driver_release(struct sim_driver *driver) {
    sim_destroy(driver->sim);
    coverage_release(&driver->coverage);
    coverage_release(&driver->outgoing);
    revision_release(driver->revision);
    revision_release(driver->retiring);
    host_hooks_release(&driver->host_hooks);
    bytes_release(&driver->log);
    bytes_release(&driver->feed);
    bytes_release(&driver->held);
    bytes_release(&driver->failed_inputs);
    pool_release(&driver->tick_pool);
    pool_release(&driver->pool);
}

bool sim_driver_is_done(const struct sim_driver *driver) {
    const struct session_def *def = driver->def;
    int64_t ticks = sim_summary(driver->sim).ticks;
    if (def->stop && atomic_load_explicit(def->stop, memory_order_relaxed))
        return true;
    if (def->ticks.set)
        return ticks >= def->ticks.value;
    if (def->most_ticks && ticks >= def->most_ticks)
        return true;
    if (def->source.next &&
        ticks <= tick_at_or_after(def->source.until_us, def->content->tick_rate))
        return false;
    return ticks >= def->fork_tick + (def->edit != NULL) && !driver->reloads &&
           driver->next_script == driver->content->script.count &&
           driver->next_input == def->inputs.count && sim_is_idle(driver->sim);
}

static enum status restore(struct sim_driver *driver, struct error *error) {
    struct sim_def sim_def = sim_def_of(driver);
    struct bytes snapshot = {0};
    struct sim *restored = NULL;
    enum status status = sim_save(driver->sim, &snapshot, error);
    if (!status)
        status = sim_restore(&sim_def, bytes_span(&snapshot), &restored, error);
    bytes_release(&snapshot);
    if (status)
        return status;
    sim_destroy(driver->sim);
    driver->sim = restored;
    return STATUS_OK;
}

static enum status check_against_history(const struct sim_driver *driver, struct error *error) {
    const struct input_history *history = driver->def->history;
    struct mark mark = driver->tick.mark;
    if (!history || mark.tick != history->last.tick || mark.hash == history->last.hash)
        return STATUS_OK;
    return error_set(error, STATUS_FAILED,
                     "this release does not reach the recording's state at tick %" PRId64
                     "; `troupe replay` says why",
                     mark.tick);
}

/* Keeps all of the failed tick's inputs, even those that it did not reach, so that a replay can run
 * the same tick. */
static void keep_failed_tick(struct sim_driver *driver, int64_t tick, const struct error *error) {
    struct bytes *kept = &driver->failed_inputs;
    const struct bytes *hooks = &driver->host_hooks.records;
    failure_set(&driver->failure, error, FAILED_IN_TICK, tick, sim_failure_site(driver->sim));
    if (driver->has_reloaded)
        bytes_append(kept, driver->revision->records.data, driver->revision->records.size);
    for (size_t i = 0; i < driver->inputs.count; i++) {
        struct input record = sim_input_record(&driver->inputs.items[i]);
        record_put(kept, RECORD_INPUT, &record);
    }
    bytes_append(kept, hooks->data, hooks->size);
    if (kept->failed || hooks->failed) {
        bytes_release(kept);
        driver->failure.place = FAILED_OUTSIDE;
    }
}

static void keep_mistake(struct sim_driver *driver, int64_t tick) {
    const struct input_history *history = driver->def->history;
    struct failure_site site;
    const struct error *mistake = sim_mistake(driver->sim, &site);
    if (mistake->status && !driver->mistake.error.status && !(history && tick < history->ticks))
        failure_set(&driver->mistake, mistake, FAILED_IN_STEP, tick, site);
}

/* Tells the user what was done to fit a loaded or forked world to its content. */
static void report_adjustments(const struct sim_driver *driver) {
    struct span log = bytes_span(&driver->log);
    struct pool pool = {0};
    struct arena arena = {.pool = &pool};
    struct error line;
    int64_t count = 0;
    for (struct record record; !record_take(&log, &record);) {
        struct adjustment adjustment;
        if (record.kind == RECORD_ADJUSTMENT && driver->def->adjustments)
            bytes_append(driver->def->adjustments, record.whole.data, record.whole.size);
        if (record.kind == RECORD_ADJUSTMENT && ++count <= REPORTED_ADJUSTMENTS &&
            !record_get(&record, &arena, &adjustment, &line))
            driver->def->notify(adjustment.text);
    }
    pool_release(&pool);
    error_set(&line, STATUS_OK, "and %" PRId64 " more; the table `adjustments` has them all",
              count - REPORTED_ADJUSTMENTS);
    if (count > REPORTED_ADJUSTMENTS)
        driver->def->notify(line.message);
}

/* Tells the user of each `never` among the records from byte `start` of `held` on. */
static void report_broken(const struct sim_driver *driver, size_t start) {
    struct span rest = {driver->held.data + start, driver->held.size - start};
    struct pool pool = {0};
    struct arena arena = {.pool = &pool};
    struct bytes line = {0};
    struct error error;
    struct invariant invariant;
    for (struct record record; !record_take(&rest, &record); line.size = 0) {
        char seconds[DECIMAL_TEXT_SIZE];
        if (record_get(&record, &arena, &invariant, &error) || invariant.kind != INVARIANT_NEVER)
            continue;
        bytes_printf(&line, "at %s s, ",
                     decimal_format((invariant.at_us + 500) / 1000, 3, seconds));
        describe_invariant(&line, &invariant);
        driver->def->notify(bytes_text(&line));
    }
    bytes_release(&line);
    pool_release(&pool);
}

/* Leaves out content that was replaced before it ran anything, as when a save is loaded with an
 * edit. A reload itself may run `on_cancel` steps of the old content. */
static void put_outgoing(const struct sim_driver *driver, struct bytes *records) {
    const struct content_coverage *old = &driver->outgoing;
    bool ran = old->content && old->first_tick < driver->coverage.first_tick;
    for (size_t i = 1; old->content && i < old->content->sites->all.count; i++)
        ran |= old->counts.items[i].hits > 0;
    if (ran)
        coverage_put_records(old, records);
}

void sim_driver_put_coverage(const struct sim_driver *driver, struct bytes *records) {
    put_outgoing(driver, records);
    if (!driver->reloads)
        coverage_put_records(&driver->coverage, records);
}

/* Puts the old content's coverage in the tick that has reloaded, just after the new content. */
static enum status log_outgoing(struct sim_driver *driver, struct error *error) {
    struct bytes log = {0};
    size_t first = driver->revision->records.size;
    bytes_append(&log, driver->log.data, first);
    if (session_is_recorded(driver->def))
        put_outgoing(driver, &log);
    driver->tick.keyframe_at += log.size - first;
    bytes_append(&log, driver->log.data + first, driver->log.size - first);
    bytes_release(&driver->log);
    driver->log = log;
    coverage_release(&driver->outgoing);
    return log.failed ? error_no_memory(error) : STATUS_OK;
}

enum status sim_driver_tick(struct sim_driver *driver, struct error *error) {
    const struct session_def *def = driver->def;
    int64_t tick = sim_summary(driver->sim).ticks;
    if (tick && def->restore_every && tick % def->restore_every == 0 && !driver->reloads &&
        restore(driver, error))
        return error->status;
    if (def->drop_caches_every && tick % def->drop_caches_every == 0)
        sim_drop_caches(driver->sim);
    if (take_due_reload(driver, tick, error) || sim_driver_gather(driver, error))
        return error->status;
    struct sim_def reloaded = driver->reloads ? sim_def_of(driver) : (struct sim_def){0};
    driver->has_reloaded = driver->reloads;
    driver->reloads = false;
    driver->log.size = driver->feed.size = 0;
    if (driver->has_reloaded)
        bytes_append(&driver->log, driver->revision->records.data, driver->revision->records.size);
    driver->tick = (struct sim_tick){
        .inputs = driver->inputs.items,
        .input_count = driver->inputs.count,
        .log = &driver->log,
        .feed = &driver->feed,
        .held = &driver->held,
        .reload = driver->has_reloaded ? &reloaded : NULL,
        .always_mark = def->mode == SESSION_REALTIME &&
                       tick % fixed_div_ceil(def->content->tick_rate, MARKS_A_SECOND) == 0};
    size_t held_size = driver->held.size;
    enum status status = sim_tick(driver->sim, &driver->tick, error);
    if (status)
        keep_failed_tick(driver, tick, error);
    else
        keep_mistake(driver, tick);
    if (!status && tick && tick == def->fork_tick && def->notify)
        report_adjustments(driver);
    if (driver->held.size > held_size && def->mode == SESSION_REALTIME && def->notify)
        report_broken(driver, held_size);
    driver->tick.reload = NULL;
    driver->work += TICK_WORK + (int64_t)driver->log.size;
    if (!tick) /* the first tick writes every row */
        driver->state_bytes = (int64_t)driver->log.size;
    if (!status && driver->has_reloaded)
        status = log_outgoing(driver, error);
    if (!status) /* a failed simulation may still point into it */
        revision_replace(&driver->retiring, NULL);
    host_hooks_end_tick(&driver->host_hooks);
    pool_release(&driver->tick_pool);
    return status ? status : check_against_history(driver, error);
}
