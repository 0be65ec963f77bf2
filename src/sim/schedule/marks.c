/* Starts a cutscene once the actors are on their marks, or stops them if it fails. */
#include "sim/schedule/interaction.h"
#include "sim/steps/follow.h"

bool marks_begin(struct attempt *attempt) {
    struct sim *sim = attempt->sim;
    const struct interaction *interaction = attempt->interaction;
    const struct indexes lanes = attempt->step->lanes;
    struct resolved_role role;
    for (size_t i = 0; i < interaction->program->marks; i++)
        if (!attempt_subject(attempt, &interaction->program->steps.steps[i].subject, &role))
            return false;
    struct channel gate = {.op = emit_next_op(sim), .slot = 1, .mask = MASK_WHOLE};
    struct op op = {.kind = OP_BEGIN};
    attempt_address(attempt, &op, (struct channels){&gate, 1});
    emit_op(sim, &op);
    /* A lane with no entity yet has no channel to wait on. Each gets a bit of a fresh one. */
    for (size_t i = 0, gated = 0; i < lanes.count; i++) {
        struct lane *lane = interaction->lanes[lanes.items[i]];
        if (lane->entity && (lane->entity->row || lane->entity->door))
            continue;
        gate.mask = INT64_C(1) << gated++ % 32;
        lane_set_gate(sim, lane, (struct gate){gate, op.id});
    }
    return true;
}

void marks_stop_walkers(struct sim *sim, struct interaction *interaction) {
    const struct program *program = interaction->program;
    for (size_t i = 0; i < program->marks; i++) {
        struct lane *lane = interaction->lanes[program->steps.steps[i].subject_lane];
        if ((lane->fields->op || lane->fields->until_us == FOLLOW_STANDING_US) &&
            lane->fields->step == (int64_t)i + 1)
            step_stop(sim, lane);
    }
}
