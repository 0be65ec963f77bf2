/* Gathering each tick's inputs, and running the tick. */
#include "runtime/sim_driver.h"

#include <inttypes.h>

/* In real time, even ticks in which nothing happens are marked in the log this often, so that a
 * crash loses little time. */
enum { MARKS_A_SECOND = 4 };

static struct sim_def sim_def_of(struct sim_driver *driver) {
    const struct session_def *def = driver->def;
    return (struct sim_def){.content = def->content,
                            .seed = def->seed,
                            .provider = def->provider,
                            .sectors = def->sectors,
                            .hooks = host_hooks_with_rules(&driver->host_hooks)};
}

enum status sim_driver_start(struct sim_driver *driver, const struct session_def *def,
                             struct error *error) {
    *driver = (struct sim_driver){.def = def};
    for (size_t i = 0; def->parent && i < def->parent->inputs.count; i++)
        driver->parent_resyncs += def->parent->inputs.items[i].origin == ORIGIN_RENDERER;
    struct source rules = {def->content->rules_path, def->content->rules.text};
    if (rules.name && rules_create(&rules, def->printer, &driver->rules, error))
        return error->status;
    driver->host_hooks =
        (struct host_hooks){.rules = rules_hooks(driver->rules), .host = session_hooks(def)};
    struct sim_def sim_def = sim_def_of(driver);
    return sim_create(&sim_def, &driver->sim, error);
}

void sim_driver_release(struct sim_driver *driver) {
    sim_destroy(driver->sim);
    rules_destroy(driver->rules);
    host_hooks_release(&driver->host_hooks);
    bytes_release(&driver->log);
    bytes_release(&driver->feed);
    bytes_release(&driver->failed_inputs);
    pool_release(&driver->tick_pool);
    pool_release(&driver->pool);
}

struct offer {
    struct sim_driver *driver;
    struct span records;
    int64_t tick;
    const char *json;
};

static void take_offer(void *context) {
    struct offer *offer = context;
    struct sim_driver *driver = offer->driver;
    const struct input_history *parent = driver->def->parent;
    struct arena scratch = {.pool = &driver->tick_pool};
    for (struct record record; !record_take(&offer->records, &record);) {
        struct input input;
        struct error error;
        if (record.kind != RECORD_INPUT)
            continue;
        if (record_get(&record, &scratch, &input, &error))
            pool_fail_with(&driver->pool, &error);
        if (input.origin == ORIGIN_SCRIPT || !input.command)
            continue;
        /* A fork's renderer asks again for the resyncs that its parent's did. */
        if (input.origin == ORIGIN_RENDERER && driver->parent_resyncs-- > 0)
            continue;
        VEC_PUSH(&driver->pool, &driver->offered,
                 (struct recorded_input){fixed_max(offer->tick, parent ? parent->ticks : 0),
                                         (enum origin)input.origin,
                                         pool_copy_text(&driver->pool, input.command)});
    }
}

enum status sim_driver_offer(struct sim_driver *driver, struct span records, int64_t tick,
                             struct error *error) {
    if (!records.size)
        return STATUS_OK;
    return pool_run(&driver->pool, take_offer, &(struct offer){driver, records, tick, NULL}, error);
}

static void take_command(void *context) {
    const struct offer *offer = context;
    struct pool *pool = &offer->driver->pool;
    VEC_PUSH(pool, &offer->driver->offered,
             (struct recorded_input){0, ORIGIN_CLIENT, pool_copy_text(pool, offer->json)});
}

enum status sim_driver_offer_command(struct sim_driver *driver, const char *json,
                                     struct error *error) {
    return pool_run(&driver->pool, take_command, &(struct offer){driver, .json = json}, error);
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
    return driver->next_script == def->content->script.count &&
           driver->next_input == def->inputs.count && sim_is_idle(driver->sim) &&
           (!def->parent || ticks >= def->parent->ticks);
}

static void add_timed(struct sim_driver *driver, struct commands commands, size_t *next,
                      enum origin origin, int64_t start_us) {
    for (; *next < commands.count && commands.items[*next].at_us <= start_us; ++*next)
        VEC_PUSH(&driver->pool, &driver->inputs,
                 (struct sim_input){&commands.items[*next], origin, false});
}

static void add_text(struct sim_driver *driver, const struct recorded_input *input) {
    struct command *command = pool_try_alloc(&driver->tick_pool, sizeof *command);
    struct error error;
    if (!command)
        pool_fail_no_memory(&driver->pool);
    if (content_restore_command(driver->def->content, input->json, &driver->tick_pool, command,
                                &error))
        pool_fail(&driver->pool, error.status, "%.300s no longer fits: %s", input->json,
                  error.message);
    VEC_PUSH(&driver->pool, &driver->inputs, (struct sim_input){command, input->origin, true});
}

static void gather_inputs(void *context) {
    struct sim_driver *driver = context;
    const struct session_def *def = driver->def;
    const struct input_history *parent = def->parent;
    int64_t tick = sim_summary(driver->sim).ticks;
    int64_t start_us = tick_start_us(tick, def->content->tick_rate);
    driver->inputs.count = 0;
    add_timed(driver, def->content->script, &driver->next_script, ORIGIN_SCRIPT, start_us);
    while (parent && driver->next_parent_input < parent->inputs.count &&
           parent->inputs.items[driver->next_parent_input].tick <= tick)
        add_text(driver, &parent->inputs.items[driver->next_parent_input++]);
    while (parent && driver->next_parent_hook < parent->hooks.count &&
           parent->hooks.items[driver->next_parent_hook].tick <= tick)
        host_hooks_load(&driver->host_hooks,
                        parent->hooks.items[driver->next_parent_hook++].record);
    add_timed(driver, def->inputs, &driver->next_input, ORIGIN_CLIENT, start_us);
    size_t kept = 0;
    for (size_t i = 0; i < driver->offered.count; i++) {
        struct recorded_input input = driver->offered.items[i];
        if (input.tick > tick) {
            driver->offered.items[kept++] = input;
            continue;
        }
        add_text(driver, &input);
        pool_free(&driver->pool, input.json);
    }
    driver->offered.count = kept;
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

static enum status check_against_parent(const struct sim_driver *driver, struct error *error) {
    const struct input_history *parent = driver->def->parent;
    struct mark mark = driver->tick.mark;
    if (!parent || mark.tick != parent->last.tick || mark.hash == parent->last.hash)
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
    const struct input_history *parent = driver->def->parent;
    struct failure_site site;
    const struct error *mistake = sim_mistake(driver->sim, &site);
    if (mistake->status && !driver->mistake.error.status && !(parent && tick < parent->ticks))
        failure_set(&driver->mistake, mistake, FAILED_IN_STEP, tick, site);
}

enum status sim_driver_tick(struct sim_driver *driver, struct error *error) {
    const struct session_def *def = driver->def;
    int64_t tick = sim_summary(driver->sim).ticks;
    if (tick && def->restore_every && tick % def->restore_every == 0 && restore(driver, error))
        return error->status;
    if (def->drop_caches_every && tick % def->drop_caches_every == 0)
        sim_drop_caches(driver->sim);
    if (pool_run(&driver->pool, gather_inputs, driver, error))
        return error->status;
    driver->log.size = driver->feed.size = 0;
    driver->tick = (struct sim_tick){
        .inputs = driver->inputs.items,
        .input_count = driver->inputs.count,
        .log = &driver->log,
        .feed = &driver->feed,
        .always_mark = def->mode == SESSION_REALTIME &&
                       tick % fixed_div_ceil(def->content->tick_rate, MARKS_A_SECOND) == 0};
    enum status status = sim_tick(driver->sim, &driver->tick, error);
    if (status)
        keep_failed_tick(driver, tick, error);
    else
        keep_mistake(driver, tick);
    host_hooks_end_tick(&driver->host_hooks);
    pool_release(&driver->tick_pool);
    return status ? status : check_against_parent(driver, error);
}
