/* Breaks a cycle of waits with the least harm: by a change of order if that is safe, and otherwise
 * by failing an interaction.
 *
 * A step that overtakes goes to the front on all its roles. Only a later overtaker can then be
 * ahead of it, so it is in no further cycle, and breaking cycles comes to an end. */
#include "content/limits.h"
#include "sim/coverage.h"
#include "sim/schedule/deadlock.h"
#include "sim/schedule/interaction.h"
#include "sim/schedule/lineup.h"

#include <stdio.h>

enum { REASON_SIZE = 4 * LIMIT_NAME_BYTES, MOST_TESTS_PASSED = 64 };

/* Returns whether a step has acted on the lane's role. Tests and claims only wait for it. */
static bool has_acted(const struct lane *lane) {
    const struct program *program = lane->interaction->program;
    size_t index = lane_index(lane);
    int64_t position = lane_next_after(program, index, 0);
    for (int i = 0; position && position != lane->fields->next; i++) {
        const struct step *step = lane_step_at(program, position);
        if (i == MOST_TESTS_PASSED ||
            (step->kind != STEP_IF && step->kind != STEP_CLAIM && indexes_have(step->named, index)))
            return true;
        position = lane_next_after(program, index, position);
    }
    return false;
}

/* Returns whether another interaction may use the role first, without spoiling this one. */
static bool gives_way(const struct lane *lane, bool to_on_cancel) {
    const struct interaction *interaction = lane->interaction;
    /* Whoever stands in a queue must stay there. The other roles are not needed meanwhile. */
    if (interaction->waiter)
        return lane->fields->next !=
               interaction->lanes[interaction->program->claims_lane.value]->fields->next;
    if (to_on_cancel || interaction->fields->outcome)
        return to_on_cancel;
    if (interleaves(interaction))
        return true;
    LINEUP_EACH_OF (sibling, lane->entity, interaction) {
        if (has_acted(sibling))
            return false;
    }
    return true;
}

/* Returns the step's lane of that number if it waits for its entity, or else NULL. */
static const struct lane *awaited_lane(const struct stuck_step *stuck, const struct step *step,
                                       size_t i) {
    const struct lane *lane = lane_at(stuck->interaction, step->lanes.items[i], stuck->position);
    return lane->entity && !indexes_have(step->renews, step->lanes.items[i]) ? lane : NULL;
}

static bool may_overtake(const struct stuck_step *stuck) {
    const struct interaction *interaction = stuck->interaction;
    const struct step *step = lane_step_at(interaction->program, stuck->position);
    if (!stuck->entity || (step->kind == STEP_CLAIM && claim_vacater(interaction)))
        return false;
    for (size_t i = 0; i < step->lanes.count; i++) {
        const struct lane *lane = awaited_lane(stuck, step, i);
        for (const struct lane *head = NULL; lane && (head = lineup_next_blocker(lane, head));)
            if (!gives_way(head, interaction->fields->outcome))
                return false;
    }
    return true;
}

static void overtake(struct sim *sim, const struct stuck_step *stuck) {
    const struct step *step = lane_step_at(stuck->interaction->program, stuck->position);
    struct ticket ticket = {0, -emit_number(sim, FIELD_SESSION_TIMERS, sim->counts->timers)};
    for (size_t i = 0; i < step->lanes.count; i++) {
        const struct lane *lane = awaited_lane(stuck, step, i);
        if (lane && lineup_blocker(lane))
            lanes_give_ticket(sim, stuck->interaction, lane->entity, ticket);
    }
}

static void fail(struct sim *sim, const struct stuck_step *stuck) {
    struct interaction *interaction = stuck->interaction;
    struct attempt attempt = {.sim = sim,
                              .interaction = interaction,
                              .step = lane_step_at(interaction->program, stuck->position)};
    interaction_fail_busy(&attempt, stuck->entity ? stuck->entity->name : "what it needs", NULL,
                          stuck->entity ? "is held by" : "is claimed by", stuck->awaited);
    char *reason = SCRATCH(sim, char, REASON_SIZE);
    (void)snprintf(reason, REASON_SIZE, "deadlock: %s, which is waiting for this interaction",
                   attempt.reason);
    attempt.reason = reason;
    if (!interaction->waiter) /* a claim that waits in a queue has started */
        cover_refused_step(sim, attempt.step);
    interaction_fail(&attempt);
    lanes_drop_steps(sim, interaction); /* even those of `on_cancel` */
}

/* Cleaning up comes first, then the higher priority, then the older request. */
static bool outranks(const struct interaction *a, const struct interaction *b) {
    if (!a->fields->outcome != !b->fields->outcome)
        return a->fields->outcome;
    if (a->fields->priority != b->fields->priority)
        return a->fields->priority > b->fields->priority;
    return a->id < b->id;
}

void deadlock_break(struct sim *sim, const struct stuck_step *cycle, size_t count) {
    const struct stuck_step *overtaker = NULL;
    const struct stuck_step *loser = cycle;
    for (const struct stuck_step *stuck = cycle; stuck < cycle + count; stuck++) {
        if ((!overtaker || outranks(stuck->interaction, overtaker->interaction)) &&
            may_overtake(stuck))
            overtaker = stuck;
        if (outranks(loser->interaction, stuck->interaction))
            loser = stuck;
    }
    if (overtaker)
        overtake(sim, overtaker);
    else
        fail(sim, loser);
}
