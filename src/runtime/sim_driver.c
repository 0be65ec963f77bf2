/* The simulation's side of a session. */
#include "runtime/sim_driver.h"

#include "base/fixed.h"

#include <inttypes.h>

/* In real time a quiet tick is marked this often, so that a crash loses little of the clock. */
enum { MARKS_A_SECOND = 4 };

static struct sim_def sim_def_of(struct sim_driver *sim_driver) {
    const struct session_def *def = sim_driver->def;
    return (struct sim_def){.content = def->content,
                            .seed = def->seed,
                            .provider = def->provider,
                            .sectors = def->sectors,
                            .hooks = native_and_rules(&sim_driver->native)};
}

enum status sim_driver_start(struct sim_driver *sim_driver, const struct session_def *def,
                             struct error *error) {
    *sim_driver = (struct sim_driver){.def = def};
    for (size_t i = 0; def->parent && i < def->parent->inputs.count; i++)
        sim_driver->feedback_in_past += def->parent->inputs.items[i].origin == ORIGIN_RENDERER;
    struct source rules = {def->content->rules_path, def->content->rules.text};
    if (rules.name && rules_create(&rules, def->printer, &sim_driver->rules, error))
        return error->status;
    sim_driver->native =
        (struct host_hooks){.rules = rules_hooks(sim_driver->rules), .host = session_hooks(def)};
    struct sim_def sim_def = sim_def_of(sim_driver);
    return sim_create(&sim_def, &sim_driver->sim, error);
}

void sim_driver_release(struct sim_driver *sim_driver) {
    sim_destroy(sim_driver->sim);
    rules_destroy(sim_driver->rules);
    host_hooks_release(&sim_driver->native);
    bytes_release(&sim_driver->log);
    bytes_release(&sim_driver->feed);
    bytes_release(&sim_driver->fatal_inputs);
    pool_release(&sim_driver->brief);
    pool_release(&sim_driver->pool);
}

struct offer {
    struct sim_driver *sim_driver;
    struct span records;
    int64_t tick;
};

static void take_offer(void *context) {
    struct offer *offer = context;
    struct sim_driver *sim_driver = offer->sim_driver;
    const struct input_history *parent = sim_driver->def->parent;
    struct arena scratch = {.pool = &sim_driver->brief};
    for (struct record record; !record_take(&offer->records, &record);) {
        struct input input;
        struct error error;
        if (record.kind != RECORD_INPUT)
            continue;
        if (record_get(&record, &scratch, &input, &error))
            pool_fail_with(&sim_driver->pool, &error);
        if (input.origin == ORIGIN_SCRIPT || !input.command)
            continue;
        /* A fork's renderer asks again for the resyncs that its parent's did. */
        if (input.origin == ORIGIN_RENDERER && sim_driver->feedback_in_past-- > 0)
            continue;
        VEC_PUSH(&sim_driver->pool, &sim_driver->offered,
                 (struct recorded_input){fixed_max(offer->tick, parent ? parent->ticks : 0),
                                         (enum origin)input.origin,
                                         pool_copy_text(&sim_driver->pool, input.command)});
    }
}

enum status sim_driver_offer(struct sim_driver *sim_driver, struct span records, int64_t tick,
                             struct error *error) {
    if (!records.size)
        return STATUS_OK;
    return pool_run(&sim_driver->pool, take_offer, &(struct offer){sim_driver, records, tick},
                    error);
}

struct command_offer {
    struct sim_driver *sim_driver;
    const char *json;
};

static void take_command(void *context) {
    const struct command_offer *offer = context;
    struct pool *pool = &offer->sim_driver->pool;
    VEC_PUSH(pool, &offer->sim_driver->offered,
             (struct recorded_input){0, ORIGIN_CLIENT, pool_copy_text(pool, offer->json)});
}

enum status sim_driver_offer_command(struct sim_driver *sim_driver, const char *json,
                                     struct error *error) {
    return pool_run(&sim_driver->pool, take_command, &(struct command_offer){sim_driver, json},
                    error);
}

bool sim_driver_is_done(const struct sim_driver *sim_driver) {
    const struct session_def *def = sim_driver->def;
    int64_t ticks = sim_summary(sim_driver->sim).ticks;
    if (def->stop && atomic_load_explicit(def->stop, memory_order_relaxed))
        return true;
    if (def->ticks.set)
        return ticks >= def->ticks.value;
    if (def->most_ticks && ticks >= def->most_ticks)
        return true;
    return sim_driver->next_script == def->content->script.count &&
           sim_driver->next_input == def->inputs.count && sim_is_idle(sim_driver->sim) &&
           (!def->parent || ticks >= def->parent->ticks);
}

static void add_timed(struct sim_driver *sim_driver, struct commands commands, size_t *next,
                      enum origin origin, int64_t start_us) {
    for (; *next < commands.count && commands.items[*next].at_us <= start_us; ++*next)
        VEC_PUSH(&sim_driver->pool, &sim_driver->inputs,
                 (struct sim_input){&commands.items[*next], origin, false});
}

static void add_text(struct sim_driver *sim_driver, const struct recorded_input *input) {
    struct command *command = pool_try_alloc(&sim_driver->brief, sizeof *command);
    struct error error;
    if (!command)
        pool_fail_no_memory(&sim_driver->pool);
    if (content_restore_command(sim_driver->def->content, input->json, &sim_driver->brief, command,
                                &error))
        pool_fail(&sim_driver->pool, error.status, "%.300s no longer fits: %s", input->json,
                  error.message);
    VEC_PUSH(&sim_driver->pool, &sim_driver->inputs,
             (struct sim_input){command, input->origin, true});
}

static void gather_inputs(void *context) {
    struct sim_driver *sim_driver = context;
    const struct session_def *def = sim_driver->def;
    const struct input_history *parent = def->parent;
    int64_t tick = sim_summary(sim_driver->sim).ticks;
    int64_t start_us = tick_start_us(tick, def->content->tick_rate);
    sim_driver->inputs.count = 0;
    add_timed(sim_driver, def->content->script, &sim_driver->next_script, ORIGIN_SCRIPT, start_us);
    while (parent && sim_driver->next_past < parent->inputs.count &&
           parent->inputs.items[sim_driver->next_past].tick <= tick)
        add_text(sim_driver, &parent->inputs.items[sim_driver->next_past++]);
    while (parent && sim_driver->next_past_hook < parent->hooks.count &&
           parent->hooks.items[sim_driver->next_past_hook].tick <= tick)
        host_hooks_load(&sim_driver->native,
                        parent->hooks.items[sim_driver->next_past_hook++].record);
    add_timed(sim_driver, def->inputs, &sim_driver->next_input, ORIGIN_CLIENT, start_us);
    size_t kept = 0;
    for (size_t i = 0; i < sim_driver->offered.count; i++) {
        struct recorded_input input = sim_driver->offered.items[i];
        if (input.tick > tick) {
            sim_driver->offered.items[kept++] = input;
            continue;
        }
        add_text(sim_driver, &input);
        pool_free(&sim_driver->pool, input.json);
    }
    sim_driver->offered.count = kept;
}

static enum status restore(struct sim_driver *sim_driver, struct error *error) {
    struct sim_def sim_def = sim_def_of(sim_driver);
    struct bytes snapshot = {0};
    struct sim *restored = NULL;
    enum status status = sim_save(sim_driver->sim, &snapshot, error);
    if (!status)
        status = sim_restore(&sim_def, bytes_span(&snapshot), &restored, error);
    bytes_release(&snapshot);
    if (status)
        return status;
    sim_destroy(sim_driver->sim);
    sim_driver->sim = restored;
    return STATUS_OK;
}

static enum status check_against_parent(const struct sim_driver *sim_driver, struct error *error) {
    const struct input_history *parent = sim_driver->def->parent;
    struct mark mark = sim_driver->tick.mark;
    if (!parent || mark.tick != parent->last.tick || mark.hash == parent->last.hash)
        return STATUS_OK;
    return error_set(error, STATUS_FAILED,
                     "this release does not reach the recording's state at tick %" PRId64
                     "; `troupe replay` says why",
                     mark.tick);
}

/* All of its inputs, even those that it did not come to, so that the same tick can be run again. */
static void keep_failed_tick(struct sim_driver *sim_driver, int64_t tick,
                             const struct error *error) {
    struct bytes *kept = &sim_driver->fatal_inputs;
    const struct bytes *hooks = &sim_driver->native.done;
    failure_set(&sim_driver->failure, error, FAILED_IN_TICK, tick,
                sim_failure_site(sim_driver->sim));
    for (size_t i = 0; i < sim_driver->inputs.count; i++) {
        struct input record = sim_input_record(&sim_driver->inputs.items[i]);
        record_put(kept, RECORD_INPUT, &record);
    }
    bytes_append(kept, hooks->data, hooks->size);
    if (kept->failed || hooks->failed) {
        bytes_release(kept);
        sim_driver->failure.place = FAILED_OUTSIDE;
    }
}

static void keep_mistake(struct sim_driver *sim_driver, int64_t tick) {
    const struct input_history *parent = sim_driver->def->parent;
    struct failure_site site;
    const struct error *mistake = sim_mistake(sim_driver->sim, &site);
    if (mistake->status && !sim_driver->mistake.error.status && !(parent && tick < parent->ticks))
        failure_set(&sim_driver->mistake, mistake, FAILED_IN_STEP, tick, site);
}

enum status sim_driver_tick(struct sim_driver *sim_driver, struct error *error) {
    const struct session_def *def = sim_driver->def;
    int64_t tick = sim_summary(sim_driver->sim).ticks;
    if (tick && def->restore_every && tick % def->restore_every == 0 && restore(sim_driver, error))
        return error->status;
    if (def->chill_every && tick % def->chill_every == 0)
        sim_drop_caches(sim_driver->sim);
    if (pool_run(&sim_driver->pool, gather_inputs, sim_driver, error))
        return error->status;
    sim_driver->log.size = sim_driver->feed.size = 0;
    sim_driver->tick = (struct sim_tick){
        .inputs = sim_driver->inputs.items,
        .input_count = sim_driver->inputs.count,
        .log = &sim_driver->log,
        .feed = &sim_driver->feed,
        .always_mark = def->mode == SESSION_REALTIME &&
                       tick % fixed_div_ceil(def->content->tick_rate, MARKS_A_SECOND) == 0};
    enum status status = sim_tick(sim_driver->sim, &sim_driver->tick, error);
    if (status)
        keep_failed_tick(sim_driver, tick, error);
    else
        keep_mistake(sim_driver, tick);
    host_hooks_end_tick(&sim_driver->native);
    pool_release(&sim_driver->brief);
    return status ? status : check_against_parent(sim_driver, error);
}
