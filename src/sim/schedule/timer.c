/* Indexes timers by time, entity and source operation, and fires them. */
#include "sim/schedule/timer.h"

#include "sim/coverage.h"
#include "sim/schedule/interaction.h"
#include "sim/schedule/outcome.h"
#include "sim/state/door.h"
#include "sim/steps/effect.h"

static void start_interaction(struct sim *sim, const struct timer *timer) {
    const struct timer_fields *fields = timer->fields;
    if (fields->kind == TIMER_REACT &&
        (!entity_is_alive(timer->entity) ||
         interaction_is_pending(timer->entity, fields->request.name)))
        return;
    interaction_ask(sim, &fields->request, &(struct gate){fields->gate, fields->cause});
}

static void wake(struct sim *sim, struct entity *entity) {
    if (!entity->row)
        return;
    journal_set_bool(&sim->journal, entity->row, FIELD_ENTITY_RESTING, false);
    lanes_wake(sim, entity);
}

/* An operation's timers form a list, in which the first one's `previous_of_source` is the last. */
static void unlink_from_source(struct sim *sim, struct timer *timer) {
    struct timer *first = timer_first_of(sim, timer->fields->source);
    struct timer *next = timer->next_of_source;
    if (!timer->previous_of_source)
        return;
    if (timer == first)
        map_put(&sim->pool, &sim->timers_by_source, (uint64_t)timer->fields->source, next);
    else
        timer->previous_of_source->next_of_source = next;
    (next ? next : first)->previous_of_source = timer->previous_of_source;
    timer->previous_of_source = NULL;
}

static void link_to_source(struct sim *sim, struct timer *timer) {
    struct timer *first = timer_first_of(sim, timer->fields->source);
    timer->previous_of_source = first ? first->previous_of_source : timer;
    if (first) {
        first->previous_of_source->next_of_source = timer;
        first->previous_of_source = timer;
    } else {
        map_put(&sim->pool, &sim->timers_by_source, (uint64_t)timer->fields->source, timer);
    }
}

void timer_disarm(struct sim *sim, struct timer *timer) {
    heap_remove(&sim->alarms, &timer->due.node);
    unlink_from_source(sim, timer);
    list_remove(&sim->reactions, &timer->in_reactions);
    list_remove(timer->entity ? &timer->entity->timers : &sim->unowned_timers, &timer->in_entity);
}

static void emit(struct sim *sim, const struct timer *timer, struct timer_fields *effect) {
    if (!effect_emit(sim, effect))
        cover_failure(sim, timer->step_site);
}

static void fire(struct sim *sim, struct alarm *alarm) {
    struct timer *timer = OWNER_OF(alarm, struct timer, due);
    struct timer_fields effect = *timer->fields;
    effect.op.line = timer->line;
    sim->asker = timer->asker;
    cover(sim, timer->handler_site);
    cover(sim, timer->step_site);
    timer_disarm(sim, timer); /* so that its own effects cannot withdraw it */
    if (effect.kind == TIMER_WAKE)
        wake(sim, timer->entity);
    else if (effect.kind == TIMER_APPLY)
        effect_apply(sim, &effect);
    else if (effect.kind == TIMER_REACH)
        door_reach(sim, timer->entity, &effect);
    else if (effect.kind == TIMER_EMIT)
        emit(sim, timer, &effect);
    else if (effect.kind == TIMER_COMMAND || effect.kind == TIMER_HOOK || effect.kind == TIMER_IDLE)
        hook_timer_ring(sim, timer);
    else
        start_interaction(sim, timer);
    timer_remove(sim, timer);
}

struct timer *timer_adopt(struct sim *sim, struct row *row, int64_t line, struct asker asker) {
    struct timer *timer = POOL_NEW(&sim->pool, struct timer);
    timer->row = row;
    timer->line = line;
    timer->fields = row->fields;
    timer->asker = timer->fields->kind == TIMER_REACT
                       ? (struct asker){.kind = ASKER_REACTION, .op = timer->fields->cause}
                       : asker;
    timer->entity = entity_named(sim, row->key.entity);
    timer->due.fire = fire;
    list_append(timer->entity ? &timer->entity->timers : &sim->unowned_timers, &timer->in_entity);
    if (timer->fields->source)
        link_to_source(sim, timer);
    if (timer->fields->kind == TIMER_REACT)
        list_append(&sim->reactions, &timer->in_reactions);
    if (timer->fields->kind == TIMER_IDLE && !timer->fields->due_us)
        return timer;
    /* Operations take effect in the order of their ids, which is how the renderer breaks ties. So
     * those that already have an id come before those that are about to get one. */
    alarm_set(sim, &timer->due, timer->fields->due_us,
              timer->fields->kind == TIMER_APPLY ? ALARM_APPLY : ALARM_TIMER, row->key.id);
    return timer;
}

struct timer *timer_add(struct sim *sim, struct entity *entity, const struct timer_fields *fields) {
    int64_t id = emit_number(sim, FIELD_SESSION_TIMERS, sim->counts->timers);
    struct row *row = journal_add(
        &sim->journal, (struct row_key){TABLE_TIMERS, entity ? entity->name : NULL, NULL, id, 0});
    struct timer_fields stateless = *fields;
    stateless.op.line = 0;
    journal_set_all(&sim->journal, row, &stateless);
    return timer_adopt(sim, row, fields->op.line, outcome_asker(sim));
}

void timer_remove(struct sim *sim, struct timer *timer) {
    timer_disarm(sim, timer);
    journal_remove(&sim->journal, timer->row);
    pool_free(&sim->pool, timer);
}

struct timer *timer_first_of(const struct sim *sim, int64_t source) {
    return map_get(&sim->timers_by_source, (uint64_t)source);
}
