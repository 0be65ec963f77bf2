/* The table of effects. */
#include "sim/steps/effect.h"

#include "sim/emit.h"
#include "sim/state/entity.h"

static const struct {
    bool sets_state;
    void (*complete)(struct sim *sim, struct entity *entity, struct timer_fields *effect);
    void (*apply)(struct sim *sim, struct entity *entity, const struct timer_fields *effect);
} effects[OP_KIND_COUNT] = {
    [OP_PLACE] = {true, NULL, place_apply},
    [OP_PARENT] = {true, parent_complete, parent_apply},
    [OP_SPAWN] = {true, NULL, spawn_apply},
    [OP_REMOVE] = {true, NULL, remove_apply},
    [OP_VARS] = {true, set_complete, set_apply},
    [OP_DOOR] = {true, NULL, door_apply},
    [OP_DEMOLISH] = {true, NULL, demolish_apply},
    [OP_TUNE] = {true, NULL, NULL},
    [OP_SOUND] = {false, NULL, sound_apply},
};

bool effect_sets_state(const struct op *op) {
    return effects[op->kind].sets_state;
}

bool effect_sets_position(const struct op *op) {
    return op->kind == OP_PARENT || (op->kind == OP_PLACE && op->at.set);
}

bool effect_needs_later_state(struct sim *sim, const struct timer_fields *effect) {
    if (effect->op.kind == OP_VARS && set_needs_later_state(sim, &effect->op))
        return true;
    /* A game cannot put a wall back, so a demolition is never emitted while it might be withdrawn.
     * Nor is a tuning, since the simulation does not keep what it replaces. */
    return effect->add.count || effect->op.kind == OP_DEMOLISH || effect->op.kind == OP_TUNE ||
           (effect->op.kind == OP_PARENT && !effect->op.parent);
}

/* An effect that was decided in advance may find that its actor has gone. */
static bool has_actor(const struct op *op, const struct entity *entity) {
    return !entity || op->kind == OP_SPAWN || entity->door || entity_is_alive(entity);
}

void effect_emit(struct sim *sim, struct timer_fields *effect) {
    struct entity *entity = entity_named(sim, effect->op.actor);
    if (!has_actor(&effect->op, entity) || (effect->add.count && !set_admit(sim, effect)))
        return;
    if (effects[effect->op.kind].complete)
        effects[effect->op.kind].complete(sim, entity, effect);
    emit_op(sim, &effect->op);
    effect_apply(sim, effect);
}

void effect_apply(struct sim *sim, const struct timer_fields *effect) {
    struct entity *entity = entity_named(sim, effect->op.actor);
    int64_t outer = sim->journal.op;
    sim->journal.op = effect->op.id;
    if (effects[effect->op.kind].apply && has_actor(&effect->op, entity))
        effects[effect->op.kind].apply(sim, entity, effect);
    sim->journal.op = outer;
}

bool effect_take_source(struct attempt *attempt, struct op *op) {
    const struct ref *from = &attempt->step->subject;
    struct role role = role_of(attempt->sim, attempt->interaction, from);
    op->at = role.at;
    if (from->kind == REF_NONE || role.at.set)
        return true;
    if (!attempt_subject(attempt, from, &role))
        return false;
    op->actor = role.entity->name;
    if (op->kind == OP_SOUND || op->kind == OP_VFX)
        op->mask = role_source_mask(role);
    return true;
}
