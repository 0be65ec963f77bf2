/* Estimating a command's cost, and comparing it with the room that is left. */
#include "runtime/live/quota.h"

#include "content/limits.h"

/* The most that some steps can add in one instant. */
struct step_cost {
    int64_t steps;
    int64_t rows; /* rows that every pass of a loop adds */
    int64_t vars; /* rows that only the first pass adds */
    bool lasts;
};

static struct step_cost cost_of_step(const struct step *step) {
    struct step_cost cost = {.steps = step->kind != STEP_REPEAT,
                             .rows = step->kind == STEP_DEMOLISH,
                             .vars = (int64_t)(step->vars.count + step->add.count),
                             .lasts = step->kind != STEP_REPEAT && step_takes_time(step)};
    if (step->kind == STEP_SPAWN)
        cost.rows = 1 + (int64_t)step->like->vars.count;
    return cost;
}

static void add(struct step_cost *sum, struct step_cost part, int64_t times) {
    sum->steps = fixed_min(sum->steps + part.steps * times, LIMIT_INSTANT_SPAN);
    sum->rows = fixed_min(sum->rows + part.rows * times, SIM_ROW_LIMIT);
    sum->vars += part.vars;
    sum->lasts |= part.lasts;
}

static struct step_cost cost_of_block(struct block block) {
    struct step_cost sum = {0};
    for (size_t i = 0; i < block.count; i++) {
        const struct step *step = &block.steps[i];
        struct step_cost body = cost_of_block(step->body);
        bool at_once = step->kind == STEP_REPEAT && !body.lasts;
        add(&sum, cost_of_step(step), 1);
        add(&sum, body, at_once ? fixed_min(step->times, LIMIT_INSTANT_SPAN) : 1);
        add(&sum, cost_of_block(step->otherwise), 1);
        for (size_t k = 0; k < step->events.count; k++)
            add(&sum, cost_of_block(step->handlers[k].steps), 1);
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
    struct step_cost cost = cost_of_block(program->steps);
    struct quota_share sum = quota->taken;
    /* An interaction takes one row, and one more for each of its lanes. */
    sum.rows += 1 + (int64_t)program->lanes.count + cost.rows + cost.vars;
    sum.ops += cost.steps;
    int64_t cast = (int64_t)quota->content->cast.count;
    if (sim_free_rows(quota->sim) - sum.rows <
        (is_removal(program) ? QUOTA_SPARE_ROWS_TO_REMOVE : QUOTA_SPARE_ROWS))
        return error_set(error, STATUS_FAILED,
                         "the session has no room for this: too many steps are waiting, or too "
                         "much has been made; cancel or remove some, or let them end");
    if (sim_summary(quota->sim).ops - quota->shown_ops + sum.ops > QUOTA_UNSHOWN_OPS + cast)
        return error_set(error, STATUS_FAILED,
                         "too many operations are waiting to be shown; send this again later");
    quota->taken = sum;
    return STATUS_OK;
}
