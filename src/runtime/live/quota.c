/* Weighing a client's command against the room that a live session has left. */
#include "runtime/live/quota.h"

#include "content/limits.h"

/* What some steps may do at one moment. */
struct weight {
    int64_t steps, names;
    int64_t rows; /* that each lap of a loop adds again, */
    int64_t vars; /* and that only its first does */
    bool lasts;
};

static struct weight weigh_alone(const struct sim *sim, const struct step *step) {
    struct weight weight = {.steps = step->kind != STEP_REPEAT,
                            .rows = step->kind == STEP_DEMOLISH,
                            .vars = (int64_t)(step->vars.count + step->add.count),
                            .lasts = step->kind != STEP_REPEAT && step_takes_time(step)};
    if (step->kind == STEP_SPAWN) {
        weight.rows = 1 + (int64_t)step->like->vars.count;
        weight.names = !sim_remembers(sim, step->text);
    }
    return weight;
}

static void add(struct weight *sum, struct weight part, int64_t laps) {
    sum->steps = fixed_min(sum->steps + part.steps * laps, LIMIT_INSTANT_SPAN);
    sum->rows = fixed_min(sum->rows + part.rows * laps, SIM_ROW_LIMIT);
    sum->names += part.names;
    sum->vars += part.vars;
    sum->lasts |= part.lasts;
}

static struct weight weigh(const struct sim *sim, struct block block) {
    struct weight sum = {0};
    for (size_t i = 0; i < block.count; i++) {
        const struct step *step = &block.steps[i];
        struct weight body = weigh(sim, step->body);
        bool at_once = step->kind == STEP_REPEAT && !body.lasts;
        add(&sum, weigh_alone(sim, step), 1);
        add(&sum, body, at_once ? fixed_min(step->times, LIMIT_INSTANT_SPAN) : 1);
        add(&sum, weigh(sim, step->otherwise), 1);
        for (size_t k = 0; k < step->events.count; k++)
            add(&sum, weigh(sim, step->handlers[k].steps), 1);
    }
    return sum;
}

static bool is_removal(const struct program *program) {
    return program->steps.count == 1 && program->steps.steps[0].kind == STEP_REMOVE;
}

enum status quota_take(struct quota *quota, const struct command *command, struct error *error) {
    if (command->kind != COMMAND_STEP && command->kind != COMMAND_DO)
        return STATUS_OK;
    const struct program *program = command->call.program;
    struct weight weight = weigh(quota->sim, program->steps);
    struct quota_share sum = quota->taken;
    /* An interaction has a row, and so has each of its lanes. */
    sum.rows += 1 + (int64_t)program->lanes.count + weight.rows + weight.vars;
    sum.ops += weight.steps;
    sum.names += weight.names;
    int64_t cast = (int64_t)quota->content->cast.count;
    struct sim_load load = sim_load(quota->sim);
    if (load.free_rows - sum.rows <
        (is_removal(program) ? QUOTA_SPARE_ROWS_TO_REMOVE : QUOTA_SPARE_ROWS))
        return error_set(error, STATUS_FAILED,
                         "the session has no room for this: too many steps are waiting, or too "
                         "much has been made; cancel or remove some, or let them end");
    if (sim_summary(quota->sim).ops - quota->shown_ops + sum.ops > QUOTA_UNSHOWN_OPS + cast)
        return error_set(error, STATUS_FAILED,
                         "too many operations are waiting to be shown; send this again later");
    if (weight.names && load.names + sum.names > QUOTA_NAMES + cast)
        return error_set(error, STATUS_FAILED,
                         "the session has used its %d new names; spawn under one that has been "
                         "used before, which is numbered if it is taken",
                         QUOTA_NAMES);
    quota->taken = sum;
    return STATUS_OK;
}
