/* The `place`, `turn` and `parent` steps. */
#include "sim/state/entity.h"
#include "sim/steps/effect.h"

bool place_prepare(struct attempt *attempt, struct timer_fields *effect) {
    struct role role;
    struct spot spot;
    if (!attempt_subject(attempt, &attempt->step->subject, &role) ||
        !attempt_target(attempt, &attempt->step->to, &spot))
        return false;
    effect->op = (struct op){.kind = OP_PLACE,
                             .actor = role.entity->name,
                             .mask = role.part ? role_mask(role) : 0,
                             .at = SOME_POINT(spot.at),
                             .facing = spot.facing};
    return attempt_facing(attempt, spot.at, &effect->op.facing);
}

bool turn_prepare(struct attempt *attempt, struct timer_fields *effect) {
    struct role role;
    if (!attempt_subject(attempt, &attempt->step->subject, &role))
        return false;
    struct pose pose = pose_of(attempt->sim, role.entity);
    effect->op = (struct op){.kind = OP_PLACE,
                             .actor = role.entity->name,
                             .mask = role.part ? role_mask(role) : 0,
                             .facing = SOME_INT(pose.facing)};
    return attempt_facing(attempt, pose.at, &effect->op.facing);
}

void place_apply(struct sim *sim, struct entity *entity, const struct timer_fields *effect) {
    const struct op *op = &effect->op;
    if (op->at.set) {
        route_interrupt(sim, entity);
        pose_stand(sim, entity, (struct pose){op->at.value, pose_of(sim, entity).facing});
    }
    if (op->facing.set)
        journal_set_int(&sim->journal, entity->row, FIELD_ENTITY_FACING, op->facing.value);
}

bool parent_prepare(struct attempt *attempt, struct timer_fields *effect) {
    const struct step *step = attempt->step;
    struct role child;
    struct role parent = {0};
    if (!attempt_subject(attempt, &step->subject, &child) ||
        (step->to.kind != REF_NONE && !attempt_subject(attempt, &step->to, &parent)))
        return false;
    if (!attempt->in_handler && pose_carries(child.entity, parent.entity))
        return attempt_fail(attempt, OUTCOME_CANCELLED, child.entity->name,
                            "would end up carrying itself");
    effect->op = (struct op){.kind = OP_PARENT, .actor = child.entity->name};
    if (parent.entity) {
        effect->op.parent = parent.entity->name;
        effect->op.socket = step->text ? step->text : parent.part;
    }
    return true;
}

void parent_complete(struct sim *sim, struct entity *entity, struct timer_fields *effect) {
    if (effect->op.parent)
        return;
    struct pose pose = pose_of(sim, entity);
    effect->op.at = SOME_POINT(pose.at);
    effect->op.facing = SOME_INT(pose.facing);
}

void parent_apply(struct sim *sim, struct entity *entity, const struct timer_fields *effect) {
    const struct op *op = &effect->op;
    struct entity *parent = entity_named(sim, op->parent);
    if (!parent) {
        place_apply(sim, entity, effect);
        return;
    }
    /* Things may have changed since a handler decided this, and the renderer must be told. */
    if (!entity_is_alive(parent) || pose_carries(entity, parent)) {
        parent_let_go(sim, entity, op);
        return;
    }
    route_interrupt(sim, entity);
    if (entity->route)
        pose_stand(sim, entity, pose_of(sim, entity));
    pose_attach(sim, entity, parent, op->socket);
}

static bool is_about_to_be_put(const struct sim *sim, const struct entity *entity) {
    LIST_EACH (timer, &entity->timers, struct timer, in_entity) {
        if (timer->is->kind == TIMER_APPLY && timer->is->due_us == sim->now_us &&
            effect_sets_position(&timer->is->op))
            return true;
    }
    return false;
}

void parent_let_go(struct sim *sim, struct entity *entity, const struct op *cause) {
    /* A new operation would win the tie in the renderer, though here it comes first. */
    if (is_about_to_be_put(sim, entity)) {
        route_interrupt(sim, entity);
        pose_stand(sim, entity, pose_of(sim, entity));
        return;
    }
    effect_emit(sim, &(struct timer_fields){.op = {.kind = OP_PARENT,
                                                   .actor = entity->name,
                                                   .interaction = cause->interaction,
                                                   .cause = cause->id,
                                                   .channels = cause->channels,
                                                   .line = cause->line}});
}
