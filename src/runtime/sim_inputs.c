/* Gathering each tick's inputs for the simulation's driver. */
#include "runtime/sim_driver.h"

struct offer {
    struct sim_driver *driver;
    struct span records;
    int64_t tick;
    const char *json;
};

static void take_offer(void *context) {
    struct offer *offer = context;
    struct sim_driver *driver = offer->driver;
    const struct input_history *history = driver->def->history;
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
        if (input.origin == ORIGIN_RENDERER && driver->answered_resyncs-- > 0)
            continue;
        VEC_PUSH(&driver->pool, &driver->offered,
                 (struct recorded_input){fixed_max(offer->tick, history ? history->ticks : 0),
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

static void add_timed(struct sim_driver *driver, struct commands commands, size_t *next,
                      enum origin origin, int64_t start_us) {
    for (; *next < commands.count && commands.items[*next].at_us <= start_us; ++*next)
        VEC_PUSH(&driver->pool, &driver->inputs,
                 (struct sim_input){&commands.items[*next], origin, false});
}

static enum status try_add_text(struct sim_driver *driver, const char *json, enum origin origin,
                                struct error *error) {
    struct command *command = pool_try_alloc(&driver->tick_pool, sizeof *command);
    if (!command)
        pool_fail_no_memory(&driver->pool);
    if (content_restore_command(driver->content, json, &driver->tick_pool, command, error))
        return error_set(error, error->status, "%.300s no longer fits: %s", json, error->message);
    VEC_PUSH(&driver->pool, &driver->inputs, (struct sim_input){command, origin, true});
    return STATUS_OK;
}

static void add_text(struct sim_driver *driver, const struct recorded_input *input) {
    struct error error;
    if (try_add_text(driver, input->json, input->origin, &error))
        pool_fail_with(&driver->pool, &error);
}

/* Adds the definition's commands that are due. After a reload they must be compiled again, and one
 * that no longer fits is left out, as a client's would be refused. */
static void add_inputs(struct sim_driver *driver, int64_t start_us) {
    const struct session_def *def = driver->def;
    if (driver->content == session_own_content(def))
        add_timed(driver, def->inputs, &driver->next_input, ORIGIN_CLIENT, start_us);
    for (; driver->next_input < def->inputs.count &&
           def->inputs.items[driver->next_input].at_us <= start_us;
         driver->next_input++) {
        struct error error;
        enum status status =
            try_add_text(driver, def->inputs.items[driver->next_input].json, ORIGIN_CLIENT, &error);
        if (status && status != STATUS_BAD_INPUT)
            pool_fail_with(&driver->pool, &error);
        if (status && def->notify)
            def->notify(error.message);
    }
}

static void add_from_source(struct sim_driver *driver, int64_t start_us) {
    const struct input_source *source = &driver->def->source;
    for (const char *json = ""; json;) {
        struct error error;
        if (source->next(source->context, driver->sim, start_us, &json, &error) ||
            (json && try_add_text(driver, json, ORIGIN_CLIENT, &error)))
            pool_fail_with(&driver->pool, &error);
    }
}

static void gather_inputs(void *context) {
    struct sim_driver *driver = context;
    const struct session_def *def = driver->def;
    const struct input_history *history = def->history;
    int64_t tick = sim_summary(driver->sim).ticks;
    int64_t start_us = tick_start_us(tick, def->content->tick_rate);
    driver->inputs.count = 0;
    add_timed(driver, driver->content->script, &driver->next_script, ORIGIN_SCRIPT, start_us);
    while (history && driver->next_recorded_input < history->inputs.count &&
           history->inputs.items[driver->next_recorded_input].tick <= tick)
        add_text(driver, &history->inputs.items[driver->next_recorded_input++]);
    while (history && driver->next_recorded_hook < history->hooks.count &&
           history->hooks.items[driver->next_recorded_hook].tick <= tick)
        host_hooks_load(&driver->host_hooks,
                        history->hooks.items[driver->next_recorded_hook++].record);
    add_inputs(driver, start_us);
    if (def->source.next)
        add_from_source(driver, start_us);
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

enum status sim_driver_gather(struct sim_driver *driver, struct error *error) {
    return pool_run(&driver->pool, gather_inputs, driver, error);
}
