/* Dispatches to each kind of step, and runs the steps in a clip event's handler. */
#include "sim/steps/step.h"

#include "sim/coverage.h"
#include "sim/schedule/interaction.h"
#include "sim/schedule/timer.h"
#include "sim/steps/effect.h"
#include "sim/steps/placement.h"

static bool test_start(struct attempt *attempt) {
    (void)attempt;
    return true;
}

static const struct {
    step_start_fn *start;
    step_stop_fn *stop;
    step_resume_fn *resume;
    step_prepare_fn *prepare;
} steps[STEP_KIND_COUNT] = {
#define STEP(NAME, timing, compile, parts, ...) [STEP_##NAME] = {parts},
#define SIM(slot, function) .slot = (function),
#include "record/expand.inl"
    [STEP_IF] = {.start = test_start},
};

static struct timer *start_next_tick(struct sim *sim, struct timer_fields *effect,
                                     int64_t time_us) {
    const struct bindings roles = effect->request.roles;
    effect->due_us = next_tick_us(sim, time_us);
    return timer_add(sim, roles.count ? entity_named(sim, roles.items[0].entity) : NULL, effect);
}

/* If a reaction's first step is `do`, the new interaction must wait for the reaction's trigger too.
 */
static void pass_on_gate(const struct attempt *attempt, struct timer_fields *effect) {
    const struct indexes lanes = attempt->step->lanes;
    for (size_t i = 0; i < lanes.count && !effect->gate.mask; i++) {
        const struct wait_fields *lane = attempt_lane(attempt, lanes.items[i])->fields;
        effect->gate = lane->gate;
        effect->cause = lane->cause;
    }
}

bool step_start(struct attempt *attempt) {
    struct sim *sim = attempt->sim;
    if (steps[attempt->step->kind].start)
        return steps[attempt->step->kind].start(attempt);
    struct timer_fields effect = {0};
    if (!steps[attempt->step->kind].prepare(attempt, &effect))
        return false;
    if (effect.kind == TIMER_START) {
        pass_on_gate(attempt, &effect);
        start_next_tick(sim, &effect, sim->now_us);
        return true;
    }
    /* A spawn has tested this already, before taking a name. */
    if (effect.op.kind != OP_SPAWN && !placement_of_op_fits(attempt, &effect.op))
        return false;
    attempt_address(attempt, &effect.op, effect.op.channels);
    effect_emit(sim, &effect);
    return true;
}

void step_stop(struct sim *sim, struct lane *lane) {
    enum step_kind kind = lane_step_at(lane->interaction->program, lane->fields->step)->kind;
    if (steps[kind].stop)
        steps[kind].stop(sim, lane);
}

bool step_resume(struct sim *sim, struct lane *lane) {
    enum step_kind kind = lane_step_at(lane->interaction->program, lane->fields->step)->kind;
    return steps[kind].resume && steps[kind].resume(sim, lane);
}

typedef VEC(const struct step *) step_list;

static void choose_steps(const struct attempt *owner, struct block block, step_list *chosen) {
    for (size_t i = 0; i < block.count; i++) {
        const struct step *step = &block.steps[i];
        bool holds = condition_holds(owner->sim, step->condition,
                                     role_bindings(owner->sim, owner->interaction));
        cover_condition(owner->sim, step, holds);
        if (step->kind == STEP_IF)
            choose_steps(owner, holds ? step->body : step->otherwise, chosen);
        else if (holds)
            VEC_PUSH(&owner->sim->pool, chosen, step);
    }
}

/* A step has run only when its event comes, since a cancel may withdraw it until then. The first
 * timer also counts the handler. */
static void cover_when_due(struct timer *timer, const struct step *step, uint32_t *handler_site) {
    timer->step_site = step->sites.own;
    timer->handler_site = *handler_site;
    *handler_site = 0;
}

static void run_handler(const struct attempt *owner, const struct op *source, size_t event) {
    struct sim *sim = owner->sim;
    const struct handler *handler = &owner->step->handlers[event];
    int64_t due_us = sim->now_us + handler->expected_us;
    struct channel channel = {
        .op = source->id, .slot = source->events.items[event].slot, .mask = MASK_WHOLE};
    bool deferring = false;
    uint32_t uncounted = handler->site;
    step_list chosen = {0};
    choose_steps(owner, handler->steps, &chosen);
    for (size_t i = 0; i < chosen.count; i++) {
        const struct step *step = chosen.items[i];
        struct attempt attempt = {
            .sim = sim, .interaction = owner->interaction, .step = step, .in_handler = true};
        struct timer_fields effect = {.source = source->id, .event = (int64_t)event};
        sim->asker = (struct asker){.kind = ASKER_STEP,
                                    .line = step->line,
                                    .interaction = owner->interaction->id,
                                    .op = source->id};
        if (!steps[step->kind].prepare(&attempt, &effect)) {
            cover_refused_step(sim, step);
            interaction_fail(&attempt);
            continue;
        }
        if (effect.kind == TIMER_START) {
            effect.gate = channel;
            effect.cause = source->id;
            cover_when_due(start_next_tick(sim, &effect, due_us), step, &uncounted);
            continue;
        }
        if (step->kind == STEP_SPAWN)
            attempt_hold_until_born(owner, step->subject.role, due_us);
        struct op *op = &effect.op;
        op->interaction = source->interaction;
        op->cause = source->id;
        op->channels = (struct channels){&channel, 1};
        op->line = step->line;
        /* Once one step has to wait for the state, those after it that set state wait too, or they
         * would take effect before it. */
        deferring |= effect_must_wait(sim, &effect);
        effect.kind = deferring && op_has(op, OP_SETS_STATE) ? TIMER_EMIT : TIMER_APPLY;
        effect.due_us = due_us;
        if (effect.kind == TIMER_APPLY) {
            op->early = true;
            op->stamp_us = due_us;
            emit_op(sim, op);
        }
        cover_when_due(timer_add(sim, entity_named(sim, op->actor), &effect), step, &uncounted);
    }
    cover(sim, uncounted);
    pool_free(&sim->pool, chosen.items);
}

void step_run_handlers(const struct attempt *attempt, const struct op *op) {
    struct asker outer = attempt->sim->asker;
    for (size_t i = 0; i < op->events.count; i++)
        run_handler(attempt, op, i);
    attempt->sim->asker = outer;
}
