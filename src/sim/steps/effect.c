/* Dispatches to each kind of effect. */
#include "sim/steps/effect.h"

#include "sim/schedule/lane.h"
#include "sim/schedule/outcome.h"
#include "sim/steps/placement.h"

static const struct {
    effect_apply_fn *apply;
    effect_complete_fn *complete;
    effect_must_wait_fn *must_wait;
    effect_undo_fn *undo;
    const char *name; /* keeps a row with no slots from being empty, which C11 forbids */
} effects[OP_KIND_COUNT] = {
#define OP(number, NAME, title, flags, parts) [number] = {.name = (title), parts},
#define SIM(slot, function) .slot = (function),
#include "record/expand.inl"
};

bool effect_sets_position(const struct op *op) {
    return op->kind == OP_PARENT || (op->kind == OP_PLACE && op->at.set);
}

bool effect_must_wait(struct sim *sim, const struct timer_fields *effect) {
    const struct op *op = &effect->op;
    if ((op_has(op, OP_SETS_STATE) && !effects[op->kind].undo) || placement_is_in(sim, op))
        return true;
    return effects[op->kind].must_wait && effects[op->kind].must_wait(sim, effect);
}

size_t effect_undo(struct sim *sim, const struct op *withdrawn, struct op *restores) {
    effect_undo_fn *undo = effects[withdrawn->kind].undo;
    if (!undo)
        return 0;
    /* If the entity's spawn is withdrawn too, removing the entity undoes everything. */
    const struct entity *entity = entity_named(sim, withdrawn->actor);
    if (entity && !entity->row && !entity->is_world && withdrawn->kind != OP_DOOR)
        undo = withdraw_spawn;
    size_t count = undo(sim, entity, withdrawn, restores);
    for (size_t i = 0; i < count; i++) {
        restores[i].id = withdrawn->id;
        restores[i].actor = withdrawn->actor;
    }
    return count;
}

/* An effect that was decided in advance may find that its actor has gone. */
static bool has_actor(const struct op *op, const struct entity *entity) {
    return !entity || op->kind == OP_SPAWN ||
           (op->kind == OP_DOOR ? entity->door != NULL : entity_has_vars(entity));
}

/* Returns the step whose operation has the handler, if it is still running. */
static const struct step *step_of_source(const struct interaction *interaction, int64_t source) {
    for (size_t i = 0; interaction && i < interaction->program->lanes.count; i++) {
        const struct lane *lane = interaction->lanes[i];
        if (lane && lane->fields->step && lane->fields->op == source)
            return lane_step_at(interaction->program, lane->fields->step);
    }
    return NULL;
}

/* Checks what a handler could not know ahead of time. If the step is wrong, records its failure and
 * returns false. */
static bool admit(struct sim *sim, struct entity *entity, const struct timer_fields *effect) {
    struct interaction *interaction = map_get(&sim->interactions, (uint64_t)effect->op.interaction);
    struct attempt attempt = {.sim = sim, .interaction = interaction};
    if ((effect->op.kind != OP_VARS || set_check(&attempt, effect)) &&
        placement_of_op_fits(&attempt, &effect->op))
        return true;
    /* The event may come during a blend, after its interaction has ended. */
    const struct step *step = step_of_source(interaction, effect->source);
    outcome_put_failed_step(sim, &(struct failed_step){.interaction = effect->op.interaction,
                                                       .at_us = sim->now_us,
                                                       .step = step ? step->number : 0,
                                                       .outcome = attempt.outcome,
                                                       .reason = attempt.reason,
                                                       .passed_over = true,
                                                       .line = effect->op.line});
    if (effect->op.kind == OP_SPAWN) {
        entity_destroy(sim, entity);
        lanes_wake(sim, entity);
    }
    return false;
}

bool effect_emit(struct sim *sim, struct timer_fields *effect) {
    struct entity *entity = entity_named(sim, effect->op.actor);
    if (!has_actor(&effect->op, entity))
        return true;
    if (effect->source && !admit(sim, entity, effect))
        return false;
    if (effects[effect->op.kind].complete)
        effects[effect->op.kind].complete(sim, entity, effect);
    emit_op(sim, &effect->op);
    effect_apply(sim, effect);
    return true;
}

void effect_apply(struct sim *sim, const struct timer_fields *effect) {
    struct entity *entity = entity_named(sim, effect->op.actor);
    int64_t outer = sim->journal.op;
    sim->journal.op = effect->op.id;
    const char *outer_removed = sim->removed;
    if (effect->op.kind == OP_REMOVE)
        sim->removed = effect->op.actor;
    if (effects[effect->op.kind].apply && has_actor(&effect->op, entity))
        effects[effect->op.kind].apply(sim, entity, effect);
    sim->journal.op = outer;
    sim->removed = outer_removed;
}

bool effect_take_source(struct attempt *attempt, struct op *op) {
    const struct ref *from = &attempt->step->subject;
    struct resolved_role role = role_of(attempt->sim, attempt->interaction, from);
    op->at = role.at;
    if (from->kind == REF_NONE || role.at.set)
        return true;
    if (!attempt_subject(attempt, from, &role))
        return false;
    op->actor = role.entity->name;
    if (op_has(op, OP_COMES_FROM_PART))
        op->mask = role_source_mask(role);
    return true;
}
