/* Runs the simulation and the renderer in lock step, with the feedback delay of headless.c. */
#include "runtime/restore/rewinder.h"

#include <string.h>

/* A saved state is this, and then the simulation's part, the renderer's, and the `invariant`
 * records.
 */
struct rewinder_header {
    size_t sim_size, render_size;
    bool has_mistake, has_overrun;
};

enum status rewinder_start(struct rewinder *rewinder, const struct session_def *def,
                           struct error *error) {
    *rewinder = (struct rewinder){.def = {.content = def->content,
                                          .seed = def->seed,
                                          .ticks = def->ticks,
                                          .mode = SESSION_SINGLE,
                                          .coverage = def->coverage,
                                          .sectors = def->sectors}};
    struct session_run *run = &rewinder->run;
    run->def = &rewinder->def;
    if (sim_driver_start(&run->sim_driver, run->def, error))
        return error->status;
    /* A search compares the counts of one tick with those of another. */
    if (def->coverage)
        rules_set_counting(run->sim_driver.coverage.rules, RULES_COUNT_EXACTLY);
    return render_driver_start(&run->render_driver, def->content, def->seed, NULL, error);
}

void rewinder_release(struct rewinder *rewinder) {
    run_release(&rewinder->run);
    pool_release(&rewinder->pool);
    bytes_release(&rewinder->part);
}

enum status rewinder_save(struct rewinder *rewinder, struct bytes *state, struct error *error) {
    struct bytes *part = &rewinder->part;
    const struct bytes *held = &rewinder->run.sim_driver.held;
    struct rewinder_header header;
    if (!rewinder_ticks(rewinder))
        return STATUS_OK;
    memset(&header, 0, sizeof header); /* its padding is copied too */
    header.has_mistake = rewinder->has_mistake;
    header.has_overrun = rewinder->has_overrun;
    part->size = 0;
    if (sim_save(rewinder_sim(rewinder), part, error))
        return error->status;
    header.sim_size = part->size;
    if (render_save(rewinder->run.render_driver.render, part, error))
        return error->status;
    header.render_size = part->size - header.sim_size;
    bytes_append(state, &header, sizeof header);
    bytes_append(state, part->data, part->size);
    bytes_append(state, held->data, held->size);
    return state->failed ? error_no_memory(error) : STATUS_OK;
}

static struct span take_part(struct span *state, size_t size) {
    struct span part = {state->data, size};
    if (size)
        *state = (struct span){state->data + size, state->size - size};
    return part;
}

static void forget_inputs(struct rewinder *rewinder) {
    rewinder->def.inputs = (struct commands){0};
    rewinder->run.sim_driver.next_input = 0;
    memset(&rewinder->commands, 0, sizeof rewinder->commands);
    memset(&rewinder->stalls, 0, sizeof rewinder->stalls);
}

enum status rewinder_rewind(struct rewinder *rewinder, uint64_t seed, struct span state,
                            struct error *error) {
    struct session_run *run = &rewinder->run;
    struct rewinder_header header = {0};
    if (state.size)
        memcpy(&header, take_part(&state, sizeof header).data, sizeof header);
    rewinder->def.seed = seed;
    rewinder->has_failed = false;
    rewinder->has_mistake = header.has_mistake;
    rewinder->has_overrun = header.has_overrun;
    forget_inputs(rewinder);
    if (sim_driver_rewind(&run->sim_driver, take_part(&state, header.sim_size), error))
        return error->status;
    pool_release(&rewinder->pool);
    run->end = sim_summary(rewinder_sim(rewinder));
    if (render_driver_rewind(&run->render_driver, seed, run->end.ticks,
                             take_part(&state, header.render_size), error))
        return error->status;
    bytes_append(&run->sim_driver.held, state.data, state.size);
    return run_repeat_requests(run, error);
}

struct rewinder_input {
    struct rewinder *rewinder;
    const struct command *command;
    const struct stall *stall;
};

static void add_input(void *context) {
    const struct rewinder_input *input = context;
    struct rewinder *rewinder = input->rewinder;
    if (input->command)
        VEC_PUSH(&rewinder->pool, &rewinder->commands, *input->command);
    else
        VEC_PUSH(&rewinder->pool, &rewinder->stalls, *input->stall);
}

enum status rewinder_give(struct rewinder *rewinder, struct command command, struct error *error) {
    command.at_us = rewinder_now_us(rewinder);
    rewinder->has_overrun = false;
    return pool_run(&rewinder->pool, add_input, &(struct rewinder_input){rewinder, &command, NULL},
                    error);
}

enum status rewinder_stall(struct rewinder *rewinder, struct stall stall, struct error *error) {
    stall.at_us = rewinder_now_us(rewinder);
    return pool_run(&rewinder->pool, add_input, &(struct rewinder_input){rewinder, NULL, &stall},
                    error);
}

static bool fail(struct rewinder *rewinder, const struct error *error, bool in_renderer) {
    in_renderer &= error->status == STATUS_FAILED;
    failure_set(&rewinder->failure, error, in_renderer ? FAILED_IN_RENDERER : FAILED_OUTSIDE,
                rewinder_ticks(rewinder), (struct failure_site){0});
    return rewinder->has_failed = true;
}

/* The inputs stay in the pool, since a bare step's command must outlive the simulation. */
static bool simulate(struct rewinder *rewinder) {
    struct sim_driver *driver = &rewinder->run.sim_driver;
    struct error error;
    rewinder->def.inputs = (struct commands){rewinder->commands.items, rewinder->commands.count};
    if (rewinder->stalls.count)
        schedule_add_stalls(&rewinder->run.render_driver.schedule,
                            (struct stalls){rewinder->stalls.items, rewinder->stalls.count},
                            rewinder_ticks(rewinder));
    enum status status = sim_driver_tick(driver, &error);
    forget_inputs(rewinder);
    if (status)
        fail(rewinder, &error, false);
    if (driver->failure.error.status)
        rewinder->failure = driver->failure;
    return !status;
}

bool rewinder_tick(struct rewinder *rewinder) {
    struct session_run *run = &rewinder->run;
    struct render_driver *renderer = &run->render_driver;
    int64_t tick = rewinder_ticks(rewinder);
    struct error error;
    if (!simulate(rewinder))
        return true;
    run->end = sim_summary(rewinder_sim(rewinder));
    renderer->records.size = renderer->feedback.size = 0;
    if (render_driver_tick(renderer, tick, bytes_span(&run->sim_driver.feed), NEVER_US, &error))
        return fail(rewinder, &error, true);
    if (sim_driver_offer(&run->sim_driver, bytes_span(&renderer->feedback), tick + FEEDBACK_TICKS,
                         &error))
        return fail(rewinder, &error, false);
    if (!rewinder->def.ticks.set && !rewinder->has_overrun)
        rewinder->has_overrun = sim_driver_is_done(&run->sim_driver);
    if (rewinder->has_mistake || !run->sim_driver.mistake.error.status)
        return false;
    rewinder->failure = run->sim_driver.mistake;
    return rewinder->has_mistake = true;
}

bool rewinder_finish(struct rewinder *rewinder) {
    struct session_run *run = &rewinder->run;
    struct error error;
    run->expected.size = 0;
    if (sim_finish(rewinder_sim(rewinder), &run->expected, &error))
        return fail(rewinder, &error, false);
    if (render_driver_finish(&run->render_driver, run->end.ticks, bytes_span(&run->expected),
                             &error))
        return fail(rewinder, &error, true);
    return false;
}
