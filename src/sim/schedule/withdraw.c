/* Withdrawing the effects of events that will not come. A renderer that ran on through a stall may
 * have shown them already, so the `stop` carries the values that put each back. A restore has the
 * id of what it undoes; its stamp and `target` are those of the operation that should be in force
 * instead, where that matters, and otherwise the stop's own count. */
#include "base/text.h"
#include "sim/emit.h"
#include "sim/schedule/timer.h"
#include "sim/state/door.h"
#include "sim/state/entity.h"
#include "sim/steps/effect.h"

static const struct var *var_set_by(const struct op *op, const char *name) {
    for (size_t i = 0; op->kind == OP_VARS && i < op->vars.count; i++)
        if (text_equal(op->vars.items[i].name, name))
            return &op->vars.items[i];
    return NULL;
}

/* Each says whether the operation sets some field; `name` is only for a variable. */
typedef bool setter(const struct op *op, const char *name);

static bool sets_position(const struct op *op, const char *name) {
    (void)name;
    return effect_sets_position(op);
}

static bool sets_var(const struct op *op, const char *name) {
    return var_set_by(op, name) != NULL;
}

static bool removes(const struct op *op, const char *name) {
    (void)name;
    return op->kind == OP_REMOVE;
}

static bool sets_open(const struct op *op, const char *name) {
    (void)name;
    return op->open.set;
}

static bool sets_locked(const struct op *op, const char *name) {
    (void)name;
    return op->locked.set;
}

/* The last emitted effect on the field that is still to come, no later than `gone`. The renderer
 * may have shown it too. */
static const struct op *last_pending(const struct entity *entity, const struct op *gone,
                                     setter *sets, const char *name) {
    const struct op *last = NULL;
    LIST_EACH (timer, &entity->timers, struct timer, in_entity) {
        const struct op *op = &timer->is->op;
        if (timer->is->kind == TIMER_APPLY && op->stamp_us <= gone->stamp_us && sets(op, name) &&
            (!last || op->stamp_us >= last->stamp_us))
            last = op;
    }
    return last;
}

static void take_force_of(struct op *restore, const struct op *op) {
    restore->stamp_us = op->stamp_us;
    restore->target = op->id;
}

static void restore_pose(struct sim *sim, const struct entity *entity, const struct op *gone,
                         struct op *restore) {
    const struct op *pending = last_pending(entity, gone, sets_position, NULL);
    const struct route_fields *route = pose_route(entity);
    struct pose pose = pose_of(sim, entity);
    restore->kind = OP_PARENT;
    restore->facing = SOME_INT(pose.facing);
    if (pending) {
        restore->at = pending->at;
        restore->parent = pending->parent;
        restore->socket = pending->socket;
        take_force_of(restore, pending);
    } else if (route) {
        restore->at = SOME_POINT(course_position(&route->course, NEVER_US));
        take_force_of(restore, &(struct op){.id = route->op, .stamp_us = route->start_us});
    } else {
        restore->at = (struct maybe_point){!entity->parent, pose.at};
        restore->parent = entity->is->parent;
        restore->socket = entity->is->socket;
    }
}

static void restore_var(struct sim *sim, const struct entity *entity, const struct op *gone,
                        const char *name, struct op *restore) {
    const struct op *pending = last_pending(entity, gone, sets_var, name);
    struct var *var = SCRATCH(sim, struct var, 1);
    *var = pending ? *var_set_by(pending, name) : entity_whole_var(sim, entity, name);
    restore->kind = OP_VARS;
    restore->vars = (struct vars){var, 1};
    if (pending)
        take_force_of(restore, pending);
}

static void restore_existence(const struct entity *entity, const struct op *gone,
                              struct op *restore) {
    const struct op *pending = last_pending(entity, gone, removes, NULL);
    restore->kind = pending ? OP_REMOVE : OP_SPAWN;
    if (pending)
        take_force_of(restore, pending);
    else
        restore->like = entity->is->like;
}

static void restore_door(const struct entity *door, const struct op *gone, bool lock,
                         struct op *restore) {
    const struct op *pending = last_pending(door, gone, lock ? sets_locked : sets_open, NULL);
    restore->kind = OP_DOOR;
    if (lock)
        restore->locked = pending ? pending->locked : SOME_INT(door_state(door)->locked);
    else
        restore->open = pending ? pending->open : SOME_INT(door_state(door)->open);
    if (pending)
        take_force_of(restore, pending);
}

/* Writes the operations that undo `gone`, and returns how many. */
static size_t undo(struct sim *sim, const struct op *gone, struct op *restores) {
    const struct entity *entity = entity_named(sim, gone->actor);
    if (!effect_sets_state(gone))
        return 0;
    size_t count = gone->kind == OP_VARS && entity->row ? gone->vars.count : 1;
    count += gone->open.set && gone->locked.set;
    for (size_t i = 0; i < count; i++) {
        struct op *restore = &restores[i];
        *restore = (struct op){.id = gone->id, .actor = entity->name};
        if (entity->door)
            restore_door(entity, gone, i == 1 || !gone->open.set, restore);
        else if (!entity->row)
            restore->kind = OP_REMOVE;
        else if (gone->kind == OP_VARS)
            restore_var(sim, entity, gone, gone->vars.items[i].name, restore);
        else if (gone->kind == OP_REMOVE)
            restore_existence(entity, gone, restore);
        else
            restore_pose(sim, entity, gone, restore);
    }
    return count;
}

void effect_emit_stop(struct sim *sim, struct timer *const *timers, size_t count, struct op *stop) {
    int64_t *ids = SCRATCH(sim, int64_t, count);
    size_t room = 0;
    for (size_t i = 0; i < count; i++) {
        timer_disarm(sim, timers[i]);
        if (timers[i]->is->op.kind == OP_SPAWN)
            entity_destroy(sim, timers[i]->entity);
        room += timers[i]->is->op.vars.count + 2;
    }
    struct op *restores = SCRATCH(sim, struct op, room);
    stop->withdrawn.items = ids;
    stop->restores.items = restores;
    for (size_t i = 0; i < count; i++) {
        const struct timer_fields *effect = timers[i]->is;
        if (effect->kind != TIMER_APPLY)
            continue;
        ids[stop->withdrawn.count++] = effect->op.id;
        stop->restores.count += undo(sim, &effect->op, restores + stop->restores.count);
    }
    emit_op(sim, stop);
    for (size_t i = 0; i < count; i++)
        timer_remove(sim, timers[i]);
}
