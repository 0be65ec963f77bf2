/* Drops the timers that name something that an edit has taken away. */
#include "base/sort.h"
#include "sim/reload/reload.h"
#include "sim/schedule/timer.h"
#include "sim/steps/effect.h"

void timer_follow_with(struct sim *sim, const struct timer *timer, struct op op) {
    const struct timer_fields *first = timer->fields;
    op.actor = first->op.actor;
    op.interaction = first->op.interaction;
    op.cause = first->op.cause;
    op.channels = first->op.channels;
    timer_add(sim, timer->entity,
              &(struct timer_fields){.kind = TIMER_EMIT,
                                     .due_us = first->due_us,
                                     .op = op,
                                     .source = first->source,
                                     .event = first->event});
}

/* Returns whether the name is a door's on only one side of the edit. */
static bool door_changes(const struct edit *edit, const struct entity *entity) {
    return entity && !entity->door != !map_get_text(&edit->after->door_names, entity->name);
}

/* Returns the name of what the timer's operation can no longer use, or NULL. */
static const char *missing_for_op(const struct edit *edit, const struct timer *timer) {
    const struct op *op = &timer->fields->op;
    if (op->sound && !map_get_text(&edit->after->sounds, op->sound))
        return op->sound;
    if (timer->entity && timer->entity->is_world && !edit->after->world)
        return op->actor;
    bool unborn = op->kind == OP_SPAWN && cast_why_gone(edit, timer->entity);
    return unborn || door_changes(edit, timer->entity) ? op->actor : NULL;
}

/* A `set` may carry a `does`, or the word for clearing it. */
static void refit_does(const struct edit *edit, const struct timer *timer) {
    struct request request = timer->fields->request;
    if (!request.name || !map_get_text(&edit->before->programs, request.name))
        return;
    if (!request_refit(edit, &request)) {
        adjustment_put(edit->sim, "dropped", timer->row->key.entity, timer->fields->op.interaction,
                       "%s will not take up %s, which is gone or has other roles",
                       timer->row->key.entity, request.name);
        request = (struct request){0};
    }
    journal_set(&edit->sim->journal, timer->row, FIELD_TIMER_REQUEST, &request);
}

static void refit_effect(const struct edit *edit, struct timer *timer) {
    struct sim *sim = edit->sim;
    const struct op *op = &timer->fields->op;
    const char *missing = missing_for_op(edit, timer);
    if (!missing) {
        refit_does(edit, timer);
        return;
    }
    adjustment_put(
        sim, "dropped", op->actor, op->interaction,
        "a clip event's `%s` was dropped, because the scenario no longer has %s as it was",
        op_kind_name(op->kind), missing);
    struct op stop = {.kind = OP_STOP, .interaction = op->interaction};
    effect_emit_stop(sim, &timer, 1, &stop);
}

static void refit_request(const struct edit *edit, struct timer *timer) {
    struct sim *sim = edit->sim;
    struct request request = timer->fields->request;
    if (request_refit(edit, &request) && !door_changes(edit, timer->entity)) {
        journal_set(&sim->journal, timer->row, FIELD_TIMER_REQUEST, &request);
        return;
    }
    adjustment_put(sim, "dropped", timer->row->key.entity, 0,
                   "%s was about to start, but is gone or has other roles", request.name);
    timer_remove(sim, timer);
}

/* An idle mark that never ends would outlast the rules that set it. */
static bool is_spent_mark(const struct edit *edit, const struct timer *timer) {
    const struct kind *kind = cast_next_kind(edit, timer->entity);
    return kind && !timer->fields->due_us &&
           (!kind->actor || !hook_is_wanted(edit->sim, HOOK_IDLE));
}

/* A rule's command is due at the next tick, so none is waiting once the alarms have fired. */
static void refit(const struct edit *edit, struct timer *timer) {
    int64_t kind = timer->fields->kind;
    if (kind == TIMER_APPLY || kind == TIMER_EMIT)
        refit_effect(edit, timer);
    else if (kind == TIMER_START || kind == TIMER_REACT)
        refit_request(edit, timer);
    else if ((kind == TIMER_REACH && edit->moves_walls) ||
             (kind == TIMER_IDLE && is_spent_mark(edit, timer)) ||
             (kind == TIMER_WAKE && door_changes(edit, timer->entity)))
        timer_remove(edit->sim, timer);
}

struct numbered_timer {
    int64_t id;
    struct timer *timer;
};

typedef VEC(struct numbered_timer) timer_list;

static void gather(struct sim *sim, const struct list *timers, timer_list *all) {
    LIST_EACH (timer, timers, struct timer, in_entity) {
        if (timer->fields->kind != TIMER_HOOK)
            VEC_PUSH(&sim->pool, all, (struct numbered_timer){timer->row->key.id, timer});
    }
}

void timers_drop_misfits(const struct edit *edit) {
    struct sim *sim = edit->sim;
    timer_list all = {0};
    gather(sim, &sim->unowned_timers, &all);
    LIST_EACH (entity, &sim->entity_list, struct entity, in_sim) {
        gather(sim, &entity->timers, &all);
    }
    if (all.count)
        sort_items(all.items, all.count, sizeof *all.items, sort_by_number);
    for (size_t i = 0; i < all.count; i++) {
        refit(edit, all.items[i].timer);
        arena_reset(&sim->scratch);
    }
    pool_free(&sim->pool, all.items);
}
