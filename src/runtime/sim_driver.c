/* The simulation's side of a session. */
#include "runtime/sim_driver.h"

#include "base/fixed.h"

#include <inttypes.h>

/* In real time a quiet tick is marked this often, so that a crash loses little of the clock. */
enum { MARKS_A_SECOND = 4 };

static struct sim_def sim_def_of(struct decider *decider) {
    const struct session_def *def = decider->def;
    return (struct sim_def){.content = def->content,
                            .seed = def->seed,
                            .oracle = def->oracle,
                            .sectors = def->sectors,
                            .hooks = native_and_rules(&decider->native)};
}

enum status decider_start(struct decider *decider, const struct session_def *def,
                          struct error *error) {
    *decider = (struct decider){.def = def};
    for (size_t i = 0; def->parent && i < def->parent->inputs.count; i++)
        decider->feedback_in_past += def->parent->inputs.items[i].origin == ORIGIN_RENDERER;
    struct source rules = {def->content->rules_path, def->content->rules.text};
    if (rules.name && rules_create(&rules, def->printer, &decider->rules, error))
        return error->status;
    decider->native =
        (struct native){.rules = rules_hooks(decider->rules), .host = session_hooks(def)};
    struct sim_def sim_def = sim_def_of(decider);
    return sim_create(&sim_def, &decider->sim, error);
}

void decider_release(struct decider *decider) {
    sim_destroy(decider->sim);
    rules_destroy(decider->rules);
    native_release(&decider->native);
    bytes_release(&decider->log);
    bytes_release(&decider->feed);
    bytes_release(&decider->fatal_inputs);
    pool_release(&decider->brief);
    pool_release(&decider->pool);
}

struct offer {
    struct decider *decider;
    struct span records;
    int64_t tick;
};

static void take_offer(void *context) {
    struct offer *offer = context;
    struct decider *decider = offer->decider;
    const struct past *parent = decider->def->parent;
    struct arena scratch = {.pool = &decider->brief};
    for (struct record record; !record_take(&offer->records, &record);) {
        struct input input;
        struct error error;
        if (record.kind != RECORD_INPUT)
            continue;
        if (record_get(&record, &scratch, &input, &error))
            pool_fail_with(&decider->pool, &error);
        if (input.origin == ORIGIN_SCRIPT || !input.command)
            continue;
        /* A fork's renderer asks again for the resyncs that its parent's did. */
        if (input.origin == ORIGIN_RENDERER && decider->feedback_in_past-- > 0)
            continue;
        VEC_PUSH(&decider->pool, &decider->offered,
                 (struct past_input){fixed_max(offer->tick, parent ? parent->ticks : 0),
                                     (enum origin)input.origin,
                                     pool_copy_text(&decider->pool, input.command)});
    }
}

enum status decider_offer(struct decider *decider, struct span records, int64_t tick,
                          struct error *error) {
    if (!records.size)
        return STATUS_OK;
    return pool_run(&decider->pool, take_offer, &(struct offer){decider, records, tick}, error);
}

struct command_offer {
    struct decider *decider;
    const char *json;
};

static void take_command(void *context) {
    const struct command_offer *offer = context;
    struct pool *pool = &offer->decider->pool;
    VEC_PUSH(pool, &offer->decider->offered,
             (struct past_input){0, ORIGIN_CLIENT, pool_copy_text(pool, offer->json)});
}

enum status decider_offer_command(struct decider *decider, const char *json, struct error *error) {
    return pool_run(&decider->pool, take_command, &(struct command_offer){decider, json}, error);
}

bool decider_is_done(const struct decider *decider) {
    const struct session_def *def = decider->def;
    int64_t ticks = sim_summary(decider->sim).ticks;
    if (def->stop && atomic_load_explicit(def->stop, memory_order_relaxed))
        return true;
    if (def->ticks.set)
        return ticks >= def->ticks.value;
    if (def->most_ticks && ticks >= def->most_ticks)
        return true;
    return decider->next_script == def->content->script.count &&
           decider->next_input == def->inputs.count && sim_is_idle(decider->sim) &&
           (!def->parent || ticks >= def->parent->ticks);
}

static void add_timed(struct decider *decider, struct commands commands, size_t *next,
                      enum origin origin, int64_t start_us) {
    for (; *next < commands.count && commands.items[*next].at_us <= start_us; ++*next)
        VEC_PUSH(&decider->pool, &decider->inputs,
                 (struct sim_input){&commands.items[*next], origin, false});
}

static void add_text(struct decider *decider, const struct past_input *input) {
    struct command *command = pool_try_alloc(&decider->brief, sizeof *command);
    struct error error;
    if (!command)
        pool_fail_no_memory(&decider->pool);
    if (content_restore_command(decider->def->content, input->json, &decider->brief, command,
                                &error))
        pool_fail(&decider->pool, error.status, "%.300s no longer fits: %s", input->json,
                  error.message);
    VEC_PUSH(&decider->pool, &decider->inputs, (struct sim_input){command, input->origin, true});
}

static void gather_inputs(void *context) {
    struct decider *decider = context;
    const struct session_def *def = decider->def;
    const struct past *parent = def->parent;
    int64_t tick = sim_summary(decider->sim).ticks;
    int64_t start_us = tick_start_us(tick, def->content->tick_rate);
    decider->inputs.count = 0;
    add_timed(decider, def->content->script, &decider->next_script, ORIGIN_SCRIPT, start_us);
    while (parent && decider->next_past < parent->inputs.count &&
           parent->inputs.items[decider->next_past].tick <= tick)
        add_text(decider, &parent->inputs.items[decider->next_past++]);
    while (parent && decider->next_past_hook < parent->hooks.count &&
           parent->hooks.items[decider->next_past_hook].tick <= tick)
        native_load(&decider->native, parent->hooks.items[decider->next_past_hook++].record);
    add_timed(decider, def->inputs, &decider->next_input, ORIGIN_CLIENT, start_us);
    size_t kept = 0;
    for (size_t i = 0; i < decider->offered.count; i++) {
        struct past_input input = decider->offered.items[i];
        if (input.tick > tick) {
            decider->offered.items[kept++] = input;
            continue;
        }
        add_text(decider, &input);
        pool_free(&decider->pool, input.json);
    }
    decider->offered.count = kept;
}

static enum status restore(struct decider *decider, struct error *error) {
    struct sim_def sim_def = sim_def_of(decider);
    struct bytes snapshot = {0};
    struct sim *restored = NULL;
    enum status status = sim_save(decider->sim, &snapshot, error);
    if (!status)
        status = sim_restore(&sim_def, bytes_span(&snapshot), &restored, error);
    bytes_release(&snapshot);
    if (status)
        return status;
    sim_destroy(decider->sim);
    decider->sim = restored;
    return STATUS_OK;
}

static enum status check_against_parent(const struct decider *decider, struct error *error) {
    const struct past *parent = decider->def->parent;
    struct mark mark = decider->tick.mark;
    if (!parent || mark.tick != parent->last.tick || mark.hash == parent->last.hash)
        return STATUS_OK;
    return error_set(error, STATUS_FAILED,
                     "this release does not reach the recording's state at tick %" PRId64
                     "; `troupe replay` says why",
                     mark.tick);
}

/* All of its inputs, even those that it did not come to, so that the same tick can be run again. */
static void keep_failed_tick(struct decider *decider, int64_t tick, const struct error *error) {
    struct bytes *kept = &decider->fatal_inputs;
    const struct bytes *hooks = &decider->native.done;
    failure_set(&decider->failure, error, FAILED_IN_TICK, tick, sim_failure_site(decider->sim));
    for (size_t i = 0; i < decider->inputs.count; i++) {
        struct input record = sim_input_record(&decider->inputs.items[i]);
        record_put(kept, RECORD_INPUT, &record);
    }
    bytes_append(kept, hooks->data, hooks->size);
    if (kept->failed || hooks->failed) {
        bytes_release(kept);
        decider->failure.place = FAILED_OUTSIDE;
    }
}

static void keep_mistake(struct decider *decider, int64_t tick) {
    const struct past *parent = decider->def->parent;
    struct failure_site site;
    const struct error *mistake = sim_mistake(decider->sim, &site);
    if (mistake->status && !decider->mistake.error.status && !(parent && tick < parent->ticks))
        failure_set(&decider->mistake, mistake, FAILED_IN_STEP, tick, site);
}

enum status decider_tick(struct decider *decider, struct error *error) {
    const struct session_def *def = decider->def;
    int64_t tick = sim_summary(decider->sim).ticks;
    if (tick && def->restore_every && tick % def->restore_every == 0 && restore(decider, error))
        return error->status;
    if (def->chill_every && tick % def->chill_every == 0)
        sim_drop_caches(decider->sim);
    if (pool_run(&decider->pool, gather_inputs, decider, error))
        return error->status;
    decider->log.size = decider->feed.size = 0;
    decider->tick = (struct sim_tick){
        .inputs = decider->inputs.items,
        .input_count = decider->inputs.count,
        .log = &decider->log,
        .feed = &decider->feed,
        .always_mark = def->mode == SESSION_REALTIME &&
                       tick % fixed_div_ceil(def->content->tick_rate, MARKS_A_SECOND) == 0};
    enum status status = sim_tick(decider->sim, &decider->tick, error);
    if (status)
        keep_failed_tick(decider, tick, error);
    else
        keep_mistake(decider, tick);
    native_end_tick(&decider->native);
    pool_release(&decider->brief);
    return status ? status : check_against_parent(decider, error);
}
