/* Advances an interaction by one step: picks the step, takes turns, tests its condition and starts
 * it. */
#include "sim/coverage.h"
#include "sim/schedule/cohort.h"
#include "sim/schedule/interaction.h"
#include "sim/schedule/late.h"
#include "sim/schedule/outcome.h"
#include "sim/steps/claim_queue.h"
#include "sim/steps/follow.h"

#include <inttypes.h>
#include <string.h>

enum { WHERE_BYTES = 600 }; /* leaves room in an error for its cause */

/* Returns false if the step is one too many for an `on_cancel` whose steps are failing. That is no
 * mistake in the scenario, so it does not fail the session. */
static bool count_step(struct sim *sim, struct interaction *interaction, const struct step *step) {
    if (interaction->busy_tick != sim->summary.ticks)
        interaction->steps_that_tick = 0;
    interaction->busy_tick = sim->summary.ticks;
    if (++interaction->steps_that_tick <= SIM_STEPS_A_TICK_LIMIT)
        return true;
    if (futile_loop_has_failures(sim, interaction))
        return false;
    struct source_line written = step->line ? lines_locate(sim->content->sources.items,
                                                           sim->content->sources.count, step->line)
                                            : interaction->given;
    struct error where;
    if (written.line && (written.file || step->line)) {
        sim->failure_site = (struct failure_site){
            .file = written.file ? written.file : sim->content->source.name, .line = written.line};
        error_set(&where, STATUS_FAILED, "%s:%" PRId64, sim->failure_site.file, written.line);
    } else {
        error_set(&where, STATUS_FAILED, "the command %s",
                  interaction->fields->command ? interaction->fields->command : "do");
    }
    where.message[text_valid_prefix(where.message, strnlen(where.message, WHERE_BYTES))] = '\0';
    sim->failure_site.cause_at = strlen(where.message) + strlen(": ");
    pool_fail(&sim->pool, STATUS_FAILED,
              "%s: `%s` ran more than %d steps in one tick; give its loop a step that takes time",
              where.message, interaction->program->name, SIM_STEPS_A_TICK_LIMIT);
}

static void start_step(struct sim *sim, struct interaction *interaction, int64_t position) {
    const struct step *step = lane_step_at(interaction->program, position);
    if (!count_step(sim, interaction, step)) {
        lanes_drop_steps(sim, interaction);
        return;
    }
    interaction_begin(sim, interaction);
    follow_meet(sim, interaction, position);
    lanes_begin_step(sim, interaction, position);
    bool holds = condition_holds(sim, step->condition, role_bindings(sim, interaction));
    bool futile =
        holds && interaction->fields->outcome && futile_loop_ends_at(sim, interaction, step);
    if (!futile)
        cover_step(sim, interaction->program, position, holds);
    if (!holds || futile) {
        lanes_skip(sim, interaction, position);
        outcome_note_skip(interaction, position);
        return;
    }
    struct attempt attempt = {.sim = sim, .interaction = interaction, .step = step};
    int64_t outcome = interaction->fields->outcome;
    sim->asker =
        (struct asker){.kind = ASKER_STEP, .line = step->line, .interaction = interaction->id};
    if (!late_allows(&attempt) || !step_start(&attempt)) {
        interaction_fail(&attempt);
        if (outcome)
            futile_loop_note_failure(sim, interaction);
    }
    if (step->queues && interaction->waiter)
        return; /* its lanes stay at the claim until it is served */
    /* Even a step that starts can fail its interaction, by locking a door on its own route. */
    if (interaction->fields->outcome == outcome)
        lanes_pass(sim, interaction, position);
}

void interaction_advance(struct sim *sim, struct interaction *interaction) {
    if (interaction->waiter)
        claim_attend_queue(sim, interaction);
    if (interaction->fields->outcome) {
        marks_stop_walkers(sim, interaction);
        follow_abandon_steps(sim, interaction);
    }
    cohorts_refresh(sim);
    int64_t position = lanes_ready(interaction);
    if (!position) {
        if (lanes_are_finished(interaction))
            interaction_end(sim, interaction);
        else
            turn_give_up(sim, interaction);
        return;
    }
    const struct step *step = lane_step_at(interaction->program, position);
    if (turn_is_kept(interaction, step)) {
        turn_give_up(sim, interaction);
        return;
    }
    bool strays = follow_must_reopen(sim, interaction, position);
    if (!strays && late_take_for_step(sim, interaction, position))
        return;
    struct interaction *first = turn_take(sim, interaction, step, strays);
    if (first) {
        interaction_wake(sim, interaction);
        interaction_advance(sim, first);
        return;
    }
    if (strays)
        follow_reopen_for(sim, interaction, position);
    else
        start_step(sim, interaction, position);
}
