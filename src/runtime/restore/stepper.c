/* Runs the simulation and the renderer in lock step, with the feedback delay of headless.c. */
#include "runtime/restore/stepper.h"

#include <string.h>

/* A saved state is this, and then the simulation's part, the renderer's, and the `invariant`
 * records.
 */
struct stepper_header {
    size_t sim_size, render_size;
    bool has_mistake, has_overrun;
};

enum status stepper_start(struct stepper *stepper, const struct session_def *def,
                          struct error *error) {
    *stepper = (struct stepper){.def = {.content = def->content,
                                        .seed = def->seed,
                                        .ticks = def->ticks,
                                        .mode = SESSION_SINGLE,
                                        .coverage = def->coverage,
                                        .sectors = def->sectors}};
    struct session_run *run = &stepper->run;
    run->def = &stepper->def;
    if (sim_driver_start(&run->sim_driver, run->def, error))
        return error->status;
    return render_driver_start(&run->render_driver, def->content, def->seed, NULL, error);
}

void stepper_release(struct stepper *stepper) {
    run_release(&stepper->run);
    pool_release(&stepper->pool);
    bytes_release(&stepper->part);
}

enum status stepper_save(struct stepper *stepper, struct bytes *state, struct error *error) {
    struct bytes *part = &stepper->part;
    const struct bytes *held = &stepper->run.sim_driver.held;
    struct stepper_header header;
    if (!stepper_ticks(stepper))
        return STATUS_OK;
    memset(&header, 0, sizeof header); /* its padding is copied too */
    header.has_mistake = stepper->has_mistake;
    header.has_overrun = stepper->has_overrun;
    part->size = 0;
    if (sim_save(stepper_sim(stepper), part, error))
        return error->status;
    header.sim_size = part->size;
    if (render_save(stepper->run.render_driver.render, part, error))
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

static void forget_inputs(struct stepper *stepper) {
    stepper->def.inputs = (struct commands){0};
    stepper->run.sim_driver.next_input = 0;
    memset(&stepper->commands, 0, sizeof stepper->commands);
    memset(&stepper->stalls, 0, sizeof stepper->stalls);
}

enum status stepper_rewind(struct stepper *stepper, uint64_t seed, struct span state,
                           struct error *error) {
    struct session_run *run = &stepper->run;
    struct stepper_header header = {0};
    if (state.size)
        memcpy(&header, take_part(&state, sizeof header).data, sizeof header);
    stepper->def.seed = seed;
    stepper->has_failed = false;
    stepper->has_mistake = header.has_mistake;
    stepper->has_overrun = header.has_overrun;
    forget_inputs(stepper);
    if (sim_driver_rewind(&run->sim_driver, take_part(&state, header.sim_size), error))
        return error->status;
    pool_release(&stepper->pool);
    run->end = sim_summary(stepper_sim(stepper));
    if (render_driver_rewind(&run->render_driver, seed, run->end.ticks,
                             take_part(&state, header.render_size), error))
        return error->status;
    bytes_append(&run->sim_driver.held, state.data, state.size);
    return run_repeat_requests(run, error);
}

struct stepper_input {
    struct stepper *stepper;
    const struct command *command;
    const struct stall *stall;
};

static void add_input(void *context) {
    const struct stepper_input *input = context;
    struct stepper *stepper = input->stepper;
    if (input->command)
        VEC_PUSH(&stepper->pool, &stepper->commands, *input->command);
    else
        VEC_PUSH(&stepper->pool, &stepper->stalls, *input->stall);
}

enum status stepper_give(struct stepper *stepper, struct command command, struct error *error) {
    command.at_us = stepper_now_us(stepper);
    stepper->has_overrun = false;
    return pool_run(&stepper->pool, add_input, &(struct stepper_input){stepper, &command, NULL},
                    error);
}

enum status stepper_stall(struct stepper *stepper, struct stall stall, struct error *error) {
    stall.at_us = stepper_now_us(stepper);
    return pool_run(&stepper->pool, add_input, &(struct stepper_input){stepper, NULL, &stall},
                    error);
}

static bool fail(struct stepper *stepper, const struct error *error, bool in_renderer) {
    in_renderer &= error->status == STATUS_FAILED;
    failure_set(&stepper->failure, error, in_renderer ? FAILED_IN_RENDERER : FAILED_OUTSIDE,
                stepper_ticks(stepper), (struct failure_site){0});
    return stepper->has_failed = true;
}

/* The inputs stay in the pool, since a bare step's command must outlive the simulation. */
static bool simulate(struct stepper *stepper) {
    struct sim_driver *driver = &stepper->run.sim_driver;
    struct error error;
    stepper->def.inputs = (struct commands){stepper->commands.items, stepper->commands.count};
    if (stepper->stalls.count)
        schedule_add_stalls(&stepper->run.render_driver.schedule,
                            (struct stalls){stepper->stalls.items, stepper->stalls.count},
                            stepper_ticks(stepper));
    enum status status = sim_driver_tick(driver, &error);
    forget_inputs(stepper);
    if (status)
        fail(stepper, &error, false);
    if (driver->failure.error.status)
        stepper->failure = driver->failure;
    return !status;
}

bool stepper_tick(struct stepper *stepper) {
    struct session_run *run = &stepper->run;
    struct render_driver *renderer = &run->render_driver;
    int64_t tick = stepper_ticks(stepper);
    struct error error;
    if (!simulate(stepper))
        return true;
    run->end = sim_summary(stepper_sim(stepper));
    renderer->records.size = renderer->feedback.size = 0;
    if (render_driver_tick(renderer, tick, bytes_span(&run->sim_driver.feed), NEVER_US, &error))
        return fail(stepper, &error, true);
    if (sim_driver_offer(&run->sim_driver, bytes_span(&renderer->feedback), tick + FEEDBACK_TICKS,
                         &error))
        return fail(stepper, &error, false);
    if (!stepper->def.ticks.set && !stepper->has_overrun)
        stepper->has_overrun = sim_driver_is_done(&run->sim_driver);
    if (stepper->has_mistake || !run->sim_driver.mistake.error.status)
        return false;
    stepper->failure = run->sim_driver.mistake;
    return stepper->has_mistake = true;
}

bool stepper_finish(struct stepper *stepper) {
    struct session_run *run = &stepper->run;
    struct error error;
    run->expected.size = 0;
    if (sim_finish(stepper_sim(stepper), &run->expected, &error))
        return fail(stepper, &error, false);
    if (render_driver_finish(&run->render_driver, run->end.ticks, bytes_span(&run->expected),
                             &error))
        return fail(stepper, &error, true);
    return false;
}
