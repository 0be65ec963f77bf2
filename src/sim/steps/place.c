/* The `place`, `turn` and `parent` steps. */
#include "content/compile/compiler.h"
#include "sim/nearest/vacancies.h"
#include "sim/state/solid.h"
#include "sim/steps/effect.h"
#include "sim/steps/follow.h"
#include "sim/steps/upset.h"

void place_compile(struct scope *scope, struct node *map, struct step *step) {
    step_read_subject(scope, map, step, ALLOW_PART);
    step_read_to(scope, map, step, ALLOW_PLACE);
    step_read_face(scope, node_get(map, "face"), "face", step);
}

bool place_prepare(struct attempt *attempt, struct timer_fields *effect) {
    struct resolved_role role;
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

void turn_compile(struct scope *scope, struct node *map, struct step *step) {
    step_read_subject(scope, map, step, ALLOW_PART);
    step_read_face(scope, step_require(scope, map, step, "to"), "to", step);
}

bool turn_prepare(struct attempt *attempt, struct timer_fields *effect) {
    struct resolved_role role;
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
    struct pose was = pose_of(sim, entity);
    bool moves = op->at.set && !point_equal(op->at.value, was.at);
    if (moves || (op->facing.set && op->facing.value != was.facing))
        upset_move(sim, entity, op->interaction);
    if (op->at.set) {
        route_displace(sim, entity);
        pose_stand(sim, entity, (struct pose){op->at.value, was.facing});
    }
    if (moves)
        follow_note_placing(sim, entity, op->interaction);
    if (op->facing.set)
        journal_set_int(&sim->journal, entity->row, FIELD_ENTITY_FACING, op->facing.value);
    solid_moved(sim, entity);
    vacancies_note_move(sim, entity);
    follow_note_motion(sim, entity);
}

void parent_compile(struct scope *scope, struct node *map, struct step *step) {
    struct reader *in = scope->in;
    step_read_subject(scope, map, step, 0);
    step_read_to(scope, map, step, ALLOW_PART | ALLOW_NONE);
    const struct node *socket = node_get(map, "socket");
    if (socket && step->to.kind == REF_NONE)
        reader_fail(in, socket->at, "with \"to: none\" there is no parent to have a socket");
    if (socket)
        step->text = reader_keep_text(in, socket->at, node_name(in, socket, "socket"));
}

bool parent_prepare(struct attempt *attempt, struct timer_fields *effect) {
    const struct step *step = attempt->step;
    struct resolved_role child;
    struct resolved_role parent = {0};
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

/* Where a dropped object lands is known only when it is dropped. */
bool parent_must_wait(struct sim *sim, const struct timer_fields *effect) {
    (void)sim;
    return !effect->op.parent;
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
    if (entity->parent != parent)
        upset_move(sim, entity, op->interaction);
    route_pick_up(sim, entity, parent);
    if (!point_equal(pose_position(sim, entity), pose_position(sim, parent)))
        follow_note_placing(sim, entity, op->interaction);
    if (entity->route)
        pose_stand(sim, entity, pose_of(sim, entity));
    pose_attach(sim, entity, parent, op->socket);
}

static bool is_about_to_be_put(const struct sim *sim, const struct entity *entity) {
    LIST_EACH (timer, &entity->timers, struct timer, in_entity) {
        if (timer->fields->kind == TIMER_APPLY && timer->fields->due_us == sim->now_us &&
            effect_sets_position(&timer->fields->op))
            return true;
    }
    return false;
}

void parent_let_go(struct sim *sim, struct entity *entity, const struct op *cause) {
    /* Emit nothing: in the renderer, a new operation would override the pending one, by its higher
     * id. */
    if (is_about_to_be_put(sim, entity)) {
        route_displace(sim, entity);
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
