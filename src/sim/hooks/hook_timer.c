/* Sets and fires the timers that hooks leave. */
#include "sim/hooks/hook_names.h"
#include "sim/schedule/interaction.h"
#include "sim/schedule/timer.h"
#include "sim/steps/operand.h"

#define IDLE_RETRY_US SECOND_US

/* A compiled command, kept for as long as its interaction lasts. */
struct hook_step {
    struct pool pool;
    struct link in_sim;
};

static struct timer *find(struct sim *sim, struct entity *entity, enum timer_kind kind,
                          const char *name) {
    struct list *timers = entity ? &entity->timers : &sim->unowned_timers;
    LIST_EACH (timer, timers, struct timer, in_entity) {
        if (timer->fields->kind == kind && text_equal(timer->fields->request.name, name))
            return timer;
    }
    return NULL;
}

/* Suppresses on_idle until `until_us`, or if that is 0, until the entity has been busy. */
static void mark_idle(struct sim *sim, struct entity *entity, int64_t until_us) {
    timer_add(sim, entity, &(struct timer_fields){.kind = TIMER_IDLE, .due_us = until_us});
}

/* Suppresses on_idle for an actor that has just been given something to do. If on_idle itself gave
 * it, and it fails, the actor rests as after a `does` that fails. */
static void defer_idle(struct sim *sim, struct entity *entity) {
    const struct hook_call *call = sim->running_hook;
    if (!entity_is_alive(entity) || !entity->kind->actor || entity->queued.first ||
        entity->busy.first || find(sim, entity, TIMER_IDLE, NULL))
        return;
    int64_t next_us = next_tick_us(sim, sim->now_us);
    mark_idle(sim, entity,
              call->kind == HOOK_IDLE ? fixed_max(sim->now_us + IDLE_RETRY_US, next_us) : next_us);
}

static void defer_idle_for_roles(struct sim *sim, const struct program *program,
                                 struct bindings roles) {
    for (size_t i = 0; hook_is_wanted(sim, HOOK_IDLE) && i < program->lanes.count; i++) {
        const struct ref *ref = &program->lanes.items[i];
        if (ref->kind == REF_ENTITY)
            defer_idle(sim, entity_named(sim, ref->entity));
        else if (ref->kind == REF_ROLE && ref->role < roles.count)
            defer_idle(sim, entity_named(sim, roles.items[ref->role].entity));
    }
    /* The further members of groups. */
    for (size_t i = program->declared_roles; hook_is_wanted(sim, HOOK_IDLE) && i < roles.count; i++)
        defer_idle(sim, entity_named(sim, roles.items[i].entity));
}

void hook_timer_postpone(struct sim *sim, const struct command *command) {
    const struct program *program = command->call.program;
    struct timer_fields fields = {.kind = TIMER_COMMAND,
                                  .due_us = next_tick_us(sim, sim->now_us),
                                  .request.name = command->json,
                                  .op.line = sim->last_rule_line.line,
                                  .gate = sim->running_hook->gate,
                                  .cause = sim->running_hook->cause};
    const char *owner = NULL;
    bool occupies = command->kind == COMMAND_DO;
    struct request request = {0};
    if (command->kind == COMMAND_DO) {
        request = role_request(sim, NULL, &command->call, NULL);
        owner = request.roles.count ? request.roles.items[0].entity : NULL;
        if (!command->condition) { /* then it need not be compiled again */
            fields.kind = TIMER_START;
            fields.request = request;
        }
    } else if (command->kind == COMMAND_STEP && program->steps.count) {
        const struct step *step = &program->steps.steps[0];
        occupies = step_takes_time(step);
        fields.pins = operand_pins(sim, program->held, (struct bindings){0});
        owner = step->kind == STEP_SPAWN ? step->text : NULL; /* so later commands may name it */
    } else if (command->kind == COMMAND_STEER && hook_is_wanted(sim, HOOK_IDLE) &&
               (command->velocity.x || command->velocity.z)) {
        defer_idle(sim, entity_named(sim, command->entity));
    }
    struct entity *entity = entity_named(sim, owner);
    timer_add(sim, entity, &fields);
    struct link *added = entity ? entity->timers.last : sim->unowned_timers.last;
    hook_names_note(sim, OWNER_OF(added, struct timer, in_entity), command, &request);
    if (occupies)
        defer_idle_for_roles(sim, program, request.roles);
}

void hook_timer_set(struct sim *sim, struct entity *entity, const char *name,
                    struct maybe_int delay_us) {
    struct timer *old = find(sim, entity, TIMER_HOOK, name);
    if (old)
        timer_remove(sim, old);
    if (delay_us.set)
        timer_add(sim, entity,
                  &(struct timer_fields){.kind = TIMER_HOOK,
                                         .due_us = fixed_max(sim->now_us + delay_us.value,
                                                             next_tick_us(sim, sim->now_us)),
                                         .request.name = name});
}

struct interaction *hook_obey_text(struct sim *sim, const char *json, const struct gate *gate) {
    struct hook_step *step = POOL_NEW(&sim->pool, struct hook_step);
    struct command command;
    struct error error;
    list_append(&sim->hook_steps, &step->in_sim);
    if (content_restore_command(sim->content, json, &step->pool, &command, &error))
        pool_fail_with(&sim->pool, &error);
    if (command.kind == COMMAND_DUMP) /* like a script's dump, it is not given again in a replay */
        emit_input(sim, &(struct sim_input){.command = &command, .origin = ORIGIN_SCRIPT});
    struct interaction *user = tick_obey(sim, &command, gate);
    if (user)
        user->own_step = step;
    else
        hook_release_step(sim, step);
    return user;
}

static void obey_postponed(struct sim *sim, const struct timer *timer) {
    const struct timer_fields *fields = timer->fields;
    struct interaction *user =
        hook_obey_text(sim, fields->request.name, &(struct gate){fields->gate, fields->cause});
    if (user && fields->pins.count)
        journal_set(&sim->journal, user->row, FIELD_INTERACTION_PINS, &fields->pins);
    if (user)
        user->given = (struct source_line){.file = sim->last_rule_line.file, .line = timer->line};
}

void hook_timer_ring(struct sim *sim, const struct timer *timer) {
    if (timer->fields->kind == TIMER_COMMAND)
        obey_postponed(sim, timer);
    else if (timer->fields->kind == TIMER_IDLE)
        lanes_wake(sim, timer->entity);
    else
        hook_raise(sim, &(struct hook_call){.kind = HOOK_TIMER,
                                            .actor = timer->row->key.entity,
                                            .name = timer->fields->request.name});
}

bool hook_run_idle(struct sim *sim, struct entity *entity) {
    if (!hook_is_wanted(sim, HOOK_IDLE) || !entity->kind->actor)
        return false;
    struct timer *mark = find(sim, entity, TIMER_IDLE, NULL);
    if (!mark) {
        hook_run(sim, &(struct hook_call){.kind = HOOK_IDLE, .actor = entity->name});
        mark = find(sim, entity, TIMER_IDLE, NULL);
    }
    if (!mark)
        mark_idle(sim, entity, 0);
    return mark && mark->fields->due_us;
}

void hook_note_busy(struct sim *sim, struct entity *entity) {
    struct timer *mark =
        entity && hook_is_wanted(sim, HOOK_IDLE) ? find(sim, entity, TIMER_IDLE, NULL) : NULL;
    if (mark)
        timer_remove(sim, mark);
}

void hook_forget_entity(struct sim *sim, struct entity *entity) {
    for (struct link *link = entity->timers.first; link;) {
        struct timer *timer = OWNER_OF(link, struct timer, in_entity);
        link = link->next;
        if (timer->fields->kind == TIMER_IDLE || timer->fields->kind == TIMER_HOOK)
            timer_remove(sim, timer);
    }
}

void hook_release_step(struct sim *sim, struct hook_step *step) {
    if (!step)
        return;
    list_remove(&sim->hook_steps, &step->in_sim);
    pool_release(&step->pool);
    pool_free(&sim->pool, step);
}

void hook_release_steps(struct sim *sim) {
    LIST_EACH (step, &sim->hook_steps, struct hook_step, in_sim) {
        pool_release(&step->pool);
    }
}
