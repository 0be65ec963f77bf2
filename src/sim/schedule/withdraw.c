/* Withdraws the effects of clip events that will not happen. A renderer that ran on through a stall
 * may have shown them already, so the `stop` carries "restores": operations that undo each one.
 *
 * A restore has the id of the operation that it undoes. If another pending operation should be in
 * force instead, the restore has that one's stamp, and its id as `target`. Otherwise the renderer
 * uses the stop's own stamp and id. */
#include "sim/schedule/timer.h"
#include "sim/state/door.h"
#include "sim/steps/effect.h"

static const struct var *var_set_by(const struct op *op, const char *name) {
    for (size_t i = 0; op->kind == OP_VARS && i < op->vars.count; i++)
        if (text_equal(op->vars.items[i].name, name))
            return &op->vars.items[i];
    return NULL;
}

enum undone_field { UNDO_POSITION, UNDO_VAR, UNDO_SPAWN, UNDO_REMOVAL, UNDO_OPEN, UNDO_LOCKED };

/* Returns whether the operation sets the field. `name` is only for a variable. */
static bool sets(const struct op *op, enum undone_field field, const char *name) {
    switch (field) {
    case UNDO_POSITION:
        return effect_sets_position(op);
    case UNDO_VAR:
        return var_set_by(op, name) != NULL;
    case UNDO_SPAWN:
        return op->kind == OP_SPAWN;
    case UNDO_REMOVAL:
        return op->kind == OP_REMOVE;
    case UNDO_OPEN:
        return op->open.set;
    default:
        return op->locked.set;
    }
}

/* Returns the last operation on the field that was emitted early, is still pending, and is no later
 * than `withdrawn`; or NULL. The renderer may have shown it too. */
static const struct op *last_pending(const struct entity *entity, const struct op *withdrawn,
                                     enum undone_field field, const char *name) {
    const struct op *last = NULL;
    LIST_EACH (timer, &entity->timers, struct timer, in_entity) {
        const struct op *op = &timer->fields->op;
        if (timer->fields->kind == TIMER_APPLY && op->stamp_us <= withdrawn->stamp_us &&
            sets(op, field, name) && (!last || op->stamp_us >= last->stamp_us))
            last = op;
    }
    return last;
}

/* Makes the restore count as `op` when the renderer decides which operation wins. */
static void stand_in_for(struct op *restore, const struct op *op) {
    restore->stamp_us = op ? op->stamp_us : 0;
    restore->target = op ? op->id : 0;
}

size_t withdraw_pose(struct sim *sim, const struct entity *entity, const struct op *withdrawn,
                     struct op *restores) {
    const struct op *pending = last_pending(entity, withdrawn, UNDO_POSITION, NULL);
    const struct route_fields *route = pose_route(entity);
    struct pose pose = pose_of(sim, entity);
    struct op *restore = restores;
    *restore = (struct op){.kind = OP_PARENT, .facing = SOME_INT(pose.facing)};
    if (pending) {
        restore->at = pending->at;
        restore->parent = pending->parent;
        restore->socket = pending->socket;
        stand_in_for(restore, pending);
    } else if (route) {
        restore->at = SOME_POINT(course_position(&route->course, NEVER_US));
        stand_in_for(restore, &(struct op){.id = route->op, .stamp_us = route->start_us});
    } else {
        restore->at = (struct maybe_point){!entity->parent, pose.at};
        restore->parent = entity->fields->parent;
        restore->socket = entity->fields->socket;
    }
    return 1;
}

size_t withdraw_vars(struct sim *sim, const struct entity *entity, const struct op *withdrawn,
                     struct op *restores) {
    for (size_t i = 0; i < withdrawn->vars.count; i++) {
        const char *name = withdrawn->vars.items[i].name;
        const struct op *pending = last_pending(entity, withdrawn, UNDO_VAR, name);
        struct var *var = SCRATCH(sim, struct var, 1);
        *var = pending ? *var_set_by(pending, name) : entity_whole_var(sim, entity, name);
        restores[i] = (struct op){.kind = OP_VARS, .vars = {var, 1}};
        stand_in_for(&restores[i], pending);
    }
    return withdrawn->vars.count;
}

size_t withdraw_spawn(struct sim *sim, const struct entity *entity, const struct op *withdrawn,
                      struct op *restores) {
    (void)sim, (void)entity, (void)withdrawn;
    *restores = (struct op){.kind = OP_REMOVE};
    return 1;
}

size_t withdraw_removal(struct sim *sim, const struct entity *entity, const struct op *withdrawn,
                        struct op *restores) {
    (void)sim;
    const struct op *pending = last_pending(entity, withdrawn, UNDO_REMOVAL, NULL);
    /* The entity may be gone already, with its name reserved for a later spawn. */
    bool is_absent =
        pending || (entity->fields->unborn && !last_pending(entity, withdrawn, UNDO_SPAWN, NULL));
    *restores = (struct op){.kind = is_absent ? OP_REMOVE : OP_SPAWN,
                            .like = is_absent ? NULL : entity->fields->like};
    stand_in_for(restores, pending);
    return 1;
}

size_t withdraw_door(struct sim *sim, const struct entity *entity, const struct op *withdrawn,
                     struct op *restores) {
    (void)sim;
    const struct door_fields *door = door_state(entity);
    size_t count = 0;
    if (withdrawn->open.set) {
        const struct op *pending = last_pending(entity, withdrawn, UNDO_OPEN, NULL);
        restores[count] =
            (struct op){.kind = OP_DOOR, .open = pending ? pending->open : SOME_INT(door->open)};
        stand_in_for(&restores[count++], pending);
    }
    if (withdrawn->locked.set) {
        const struct op *pending = last_pending(entity, withdrawn, UNDO_LOCKED, NULL);
        restores[count] = (struct op){.kind = OP_DOOR,
                                      .locked = pending ? pending->locked : SOME_INT(door->locked)};
        stand_in_for(&restores[count++], pending);
    }
    return count;
}

void effect_emit_stop(struct sim *sim, struct timer *const *timers, size_t count, struct op *stop) {
    int64_t *ids = SCRATCH(sim, int64_t, count);
    size_t room = 0;
    for (size_t i = 0; i < count; i++) {
        timer_disarm(sim, timers[i]);
        if (timers[i]->fields->op.kind == OP_SPAWN)
            entity_destroy(sim, timers[i]->entity);
        room += timers[i]->fields->op.vars.count + 2;
    }
    struct op *restores = SCRATCH(sim, struct op, room);
    stop->withdrawn.items = ids;
    stop->restores.items = restores;
    for (size_t i = 0; i < count; i++) {
        const struct timer_fields *effect = timers[i]->fields;
        if (effect->kind != TIMER_APPLY)
            continue;
        ids[stop->withdrawn.count++] = effect->op.id;
        stop->restores.count += effect_undo(sim, &effect->op, restores + stop->restores.count);
    }
    /* Undoing state cannot wait, since later operations may build on the result. */
    if (stop->restores.count)
        stop->channels = (struct channels){0};
    emit_op(sim, stop);
    for (size_t i = 0; i < count; i++)
        timer_remove(sim, timers[i]);
}
