/* The life of an interaction: asked for, run, and done, failed or cancelled. */
#include "sim/interaction.h"

#include "base/sort.h"
#include "base/text.h"
#include "content/limits.h"
#include "record/lines.h"
#include "sim/autonomy.h"
#include "sim/choice.h"
#include "sim/claim.h"
#include "sim/condition.h"
#include "sim/emit.h"
#include "sim/entity.h"
#include "sim/hook_timer.h"
#include "sim/marks.h"
#include "sim/role.h"
#include "sim/steer.h"
#include "sim/step.h"
#include "sim/timer.h"
#include "sim/turns.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { OWN_ACCORD_PRIORITY = -1 };
enum { REASON_SIZE = 5 * LIMIT_NAME_BYTES }; /* four names, and the words between */
enum { WHERE_BYTES = 600 };                  /* leaves room in an error for its cause */
#define RETRY_US SECOND_US

static void tell(struct sim *sim, struct interaction *interaction, struct interaction_news news) {
    news.id = interaction->id;
    if (list_has(&sim->untold, &interaction->in_untold)) {
        list_remove(&sim->untold, &interaction->in_untold);
        news.name = interaction->program->name;
        news.actor = interaction->row->key.entity;
        news.asked_us = interaction->asked_us;
    }
    record_put(sim->tick->log, RECORD_INTERACTION, &news);
}

void interaction_tell_rest(struct sim *sim) {
    while (sim->untold.first)
        tell(sim, OWNER_OF(sim->untold.first, struct interaction, in_untold),
             (struct interaction_news){0});
}

void interaction_wake(struct sim *sim, struct interaction *interaction) {
    if (!interaction->ready.place)
        heap_set(&sim->pool, &sim->ready, &interaction->ready, interaction->id, 0);
}

static struct interaction *index_row(struct sim *sim, struct row *row,
                                     const struct program *program) {
    struct interaction *interaction = pool_alloc(
        &sim->pool, 1, sizeof *interaction + program->lanes.count * sizeof(struct lane *));
    interaction->row = row;
    interaction->is = row->fields;
    interaction->id = row->key.id;
    interaction->program = program;
    interaction->actor = entity_named(sim, row->key.entity);
    if (interaction->actor)
        list_append(&interaction->actor->interactions, &interaction->in_actor);
    if (interaction->is->offerer)
        list_append(&entity_named(sim, interaction->is->offerer)->takers, &interaction->in_takers);
    map_put(&sim->pool, &sim->interactions, (uint64_t)interaction->id, interaction);
    return interaction;
}

static const struct program *program_named(const struct sim *sim, const char *name) {
    const struct program *program = map_get_text(&sim->content->programs, name);
    ENSURE(program);
    return program;
}

void interaction_adopt(struct sim *sim, struct row *row) {
    const struct interaction_fields *fields = row->fields;
    struct command command;
    struct error error;
    if (fields->name)
        command.call.program = program_named(sim, fields->name);
    else if (content_restore_command(sim->content, fields->command, &sim->pool, &command, &error))
        pool_fail_with(&sim->pool, &error);
    index_row(sim, row, command.call.program);
}

/* Binds what a block will spawn to the names that it will take if they stay free, so that later
 * commands on those names queue behind it. */
static void foresee_spawns(struct sim *sim, const struct block *block, struct binding *roles) {
    for (size_t i = 0; i < block->count; i++) {
        const struct step *step = &block->steps[i];
        if (step->kind == STEP_SPAWN && entity_name_is_free(entity_named(sim, step->text), NULL))
            roles[step->subject.role].entity = step->text;
        foresee_spawns(sim, &step->body, roles);
        foresee_spawns(sim, &step->otherwise, roles);
        for (size_t k = 0; k < step->events.count; k++)
            foresee_spawns(sim, &step->handlers[k].steps, roles);
    }
}

/* Its first role that is an entity; failing that, the first entity that its steps have as one. */
static const char *lead_of(const struct program *program, const struct binding *roles) {
    for (size_t i = 0; i < program->role_count; i++)
        if (roles[i].entity)
            return roles[i].entity;
    const struct step *first = program->steps.count ? &program->steps.steps[0] : NULL;
    if (first && first->subject.kind == REF_ENTITY)
        return first->subject.entity;
    for (size_t i = 0; i < program->lanes.count; i++)
        if (program->lanes.items[i].kind == REF_ENTITY)
            return program->lanes.items[i].entity;
    return NULL;
}

static struct interaction *create(struct sim *sim, const struct program *program,
                                  struct interaction_fields fields, struct entity *actor,
                                  const struct gate *gate) {
    struct binding *roles = SCRATCH(sim, struct binding, program->role_count);
    ENSURE(fields.roles.count == program->declared_roles);
    for (size_t i = 0; i < fields.roles.count; i++)
        roles[i] = fields.roles.items[i];
    if (program->role_count > program->declared_roles)
        foresee_spawns(sim, &program->steps, roles);
    fields.roles = (struct bindings){roles, program->role_count};
    if (!actor)
        actor = entity_named(sim, lead_of(program, roles));

    int64_t id = emit_number(sim, FIELD_SESSION_INTERACTIONS, sim->counts->interactions);
    struct row *row =
        journal_add(&sim->journal,
                    (struct row_key){TABLE_INTERACTIONS, actor ? actor->name : NULL, NULL, id, 0});
    journal_set_all(&sim->journal, row, &fields);
    struct interaction *interaction = index_row(sim, row, program);
    interaction->asked_us = sim->now_us;
    list_append(&sim->untold, &interaction->in_untold);
    lanes_rewind(sim, interaction, false, gate);
    interaction_wake(sim, interaction);
    return interaction;
}

static void set_outcome(struct sim *sim, struct interaction *interaction,
                        struct interaction_news news) {
    journal_set_int(&sim->journal, interaction->row, FIELD_INTERACTION_OUTCOME, news.outcome);
    tell(sim, interaction, news);
}

/* `on_cancel` runs once, to its end, and only for what has begun. */
static void cancel(struct sim *sim, struct interaction *interaction, enum outcome outcome,
                   const struct gate *gate) {
    for (size_t i = 0; i < interaction->program->lanes.count; i++) {
        struct lane *lane = interaction->lanes[i];
        if (lane && lane->is->step && lane->is->step <= interaction->program->steps.span)
            step_stop(sim, lane);
    }
    if (interaction->is->outcome)
        return;
    set_outcome(sim, interaction, (struct interaction_news){.outcome = outcome});
    if (interaction->is->start_us.set)
        lanes_rewind(sim, interaction, true, gate);
    else
        lanes_drop_steps(sim, interaction);
}

struct victims {
    VEC(struct interaction *) list;
};

static int by_id(const void *a, const void *b) {
    int64_t first = (*(struct interaction *const *)a)->id;
    int64_t second = (*(struct interaction *const *)b)->id;
    return (first > second) - (first < second);
}

/* In the order asked. One may be listed twice, since cancelling it again does nothing. */
static void cancel_all(struct sim *sim, struct victims *victims, enum outcome outcome,
                       const struct gate *gate) {
    if (!victims->list.count)
        return;
    sort_items(victims->list.items, victims->list.count, sizeof(struct interaction *), by_id);
    for (size_t i = 0; i < victims->list.count; i++)
        cancel(sim, victims->list.items[i], outcome, gate);
    pool_free(&sim->pool, victims->list.items);
}

void interaction_cancel_on(struct sim *sim, struct entity *entity, const char *only, int64_t spared,
                           const struct gate *gate) {
    struct victims victims = {0};
    LIST_EACH (lane, &entity->lanes, struct lane, in_lanes) {
        struct interaction *holder = lane->interaction;
        if (holder->id != spared && (!only || text_equal(only, holder->program->name)))
            VEC_PUSH(&sim->pool, &victims.list, holder);
    }
    cancel_all(sim, &victims, OUTCOME_CANCELLED, gate);
}

bool interaction_fail_busy(struct attempt *attempt, const char *name, const char *part,
                           const char *why, const struct interaction *holder) {
    const char *actor = holder->row->key.entity;
    char *reason = SCRATCH(attempt->sim, char, REASON_SIZE);
    (void)snprintf(reason, REASON_SIZE, "%s%s%s %s %s%s%s%s", name, part ? "." : "",
                   part ? part : "", why, actor ? actor : "", actor ? " (" : "",
                   holder->program->name, actor ? ")" : "");
    attempt->outcome = OUTCOME_BUSY;
    attempt->reason = reason;
    return false;
}

/* The first asked for of those that the lane would wait for and cannot pre-empt, or NULL. */
static const struct interaction *obstacle_to(const struct lane *own) {
    const struct interaction *first = NULL;
    LIST_EACH (lane, &own->entity->lanes, struct lane, in_lanes) {
        const struct interaction *other = lane->interaction;
        if (other != own->interaction && (lane->is->next || lane->is->step) &&
            (lane->is->mask & own->is->mask) &&
            other->is->priority >= own->interaction->is->priority &&
            (!first || other->id < first->id))
            first = other;
    }
    return first;
}

static bool drop_if_busy(struct sim *sim, struct interaction *interaction) {
    for (size_t i = 0; i < interaction->program->lanes.count; i++) {
        const struct lane *own = interaction->lanes[i];
        const struct interaction *obstacle = own && own->entity ? obstacle_to(own) : NULL;
        if (!obstacle)
            continue;
        struct attempt attempt = {
            .sim = sim, .interaction = interaction, .step = &(struct step){0}};
        interaction_fail_busy(&attempt, own->entity->name, NULL, "is held by", obstacle);
        interaction_fail(&attempt);
        return true;
    }
    return false;
}

/* One that is dropped disturbs nobody. */
static void pre_empt_for(struct sim *sim, struct interaction *interaction,
                         const struct gate *gate) {
    if (interaction->program->if_busy == IF_BUSY_DROP && drop_if_busy(sim, interaction))
        return;
    struct victims victims = {0};
    for (size_t i = 0; i < interaction->program->lanes.count; i++) {
        const struct lane *own = interaction->lanes[i];
        struct entity *entity = own ? own->entity : NULL;
        if (!entity || entity->least_priority >= interaction->is->priority)
            continue;
        entity->least_priority = interaction->is->priority;
        LIST_EACH (lane, &entity->lanes, struct lane, in_lanes) {
            int64_t priority = lane->interaction->is->priority;
            entity->least_priority = fixed_min(entity->least_priority, priority);
            if ((lane->is->mask & own->is->mask) && priority < interaction->is->priority)
                VEC_PUSH(&sim->pool, &victims.list, lane->interaction);
        }
    }
    cancel_all(sim, &victims, OUTCOME_PREEMPTED, gate);
}

void interaction_ask(struct sim *sim, const struct request *request, const struct gate *gate) {
    const struct program *program = program_named(sim, request->name);
    struct interaction_fields fields = {
        .name = request->name, .roles = request->roles, .priority = program->priority};
    pre_empt_for(sim, create(sim, program, fields, NULL, gate), gate);
}

struct interaction *interaction_ask_step(struct sim *sim, const struct command *command,
                                         const struct gate *gate) {
    return create(sim, command->call.program, (struct interaction_fields){.command = command->json},
                  NULL, gate);
}

static bool is_doing(const struct entity *entity) {
    LIST_EACH (interaction, &entity->interactions, struct interaction, in_actor) {
        if (interaction->is->own_accord)
            return true;
    }
    return false;
}

/* The rules have the first say. */
static bool is_left_idle(struct sim *sim, struct entity *entity) {
    return entity_is_alive(entity) && !entity->queued.first && !entity->busy.first &&
           !steer_is_on(entity) && !is_doing(entity) && !hook_takes_idler(sim, entity) &&
           !entity->is->resting;
}

/* Starts the best offer, or else the fallback if that has a name. */
static void choose(struct sim *sim, struct entity *entity, struct request fallback) {
    struct choice choice = choice_make(sim, entity);
    struct request request = choice.offer ? choice.request : fallback;
    if (!request.name) {
        autonomy_look_later(sim, entity);
        return;
    }
    struct interaction_fields fields = {.name = request.name,
                                        .roles = request.roles,
                                        .priority = OWN_ACCORD_PRIORITY,
                                        .own_accord = true};
    if (choice.offer) {
        fields.offerer = choice.offerer->name;
        fields.satisfies = choice.offer->satisfies;
    }
    struct interaction *chosen = create(sim, program_named(sim, fields.name), fields, entity, NULL);
    if (choice.scores.count)
        tell(sim, chosen, (struct interaction_news){.offers = choice.scores});
    pre_empt_for(sim, chosen, NULL);
}

void interaction_ask_idle(struct sim *sim, struct entity *entity) {
    if (is_left_idle(sim, entity))
        choose(sim, entity, entity->is->does);
}

void interaction_ask_offered(struct sim *sim, struct entity *entity) {
    if (is_left_idle(sim, entity))
        choose(sim, entity, (struct request){0});
}

bool interaction_is_pending(const struct entity *entity, const char *name) {
    LIST_EACH (interaction, &entity->interactions, struct interaction, in_actor) {
        if (!interaction->is->outcome && text_equal(interaction->is->name, name))
            return true;
    }
    return false;
}

void interaction_cast(struct sim *sim, struct interaction *interaction, size_t role,
                      struct binding player) {
    struct bindings old = interaction->is->roles;
    struct binding *roles = SCRATCH(sim, struct binding, old.count);
    memcpy(roles, old.items, old.count * sizeof *roles);
    roles[role] = player;
    journal_set(&sim->journal, interaction->row, FIELD_INTERACTION_ROLES,
                &(struct bindings){roles, old.count});
    lanes_rebind(sim, interaction, role);
}

static void stop_doing(struct sim *sim, const struct interaction *interaction) {
    struct entity *actor = interaction->actor;
    const struct interaction_fields *is = interaction->is;
    if (is->offerer && autonomy_conclude(sim, interaction)) {
        lanes_wake(sim, actor);
        return;
    }
    if (is->outcome == OUTCOME_UNREACHABLE || is->outcome == OUTCOME_BUSY || !is->start_us.set ||
        is->start_us.value == sim->now_us) {
        journal_set_bool(&sim->journal, actor->row, FIELD_ENTITY_RESTING, true);
        timer_add(sim, actor,
                  &(struct timer_fields){.kind = TIMER_WAKE, .due_us = sim->now_us + RETRY_US});
    }
    lanes_wake(sim, actor);
}

/* Not for a bare step that simply happened, or a hook that answers with one would never rest. */
static void raise_done(struct sim *sim, const struct interaction *interaction) {
    const struct interaction_fields *is = interaction->is;
    if (!is->name && !is->outcome && interaction->program->steps.count &&
        !step_takes_time(&interaction->program->steps.steps[0]))
        return;
    hook_raise(sim,
               &(struct hook_call){.kind = HOOK_DONE,
                                   .actor = interaction->row->key.entity,
                                   .name = interaction->program->name,
                                   .interaction = interaction->id,
                                   .outcome = is->outcome ? is->outcome : OUTCOME_DONE,
                                   .roles = {is->roles.items, interaction->program->declared_roles},
                                   .role_names = interaction->program->roles});
}

void interaction_end(struct sim *sim, struct interaction *interaction) {
    struct entity *actor = interaction->actor;
    tell(sim, interaction,
         (struct interaction_news){.end_us = SOME_INT(sim->now_us),
                                   .outcome =
                                       interaction->is->outcome ? OUTCOME_NONE : OUTCOME_DONE});
    raise_done(sim, interaction);
    lanes_destroy(sim, interaction);
    claims_drop_by(sim, interaction);
    if (actor && actor->row && interaction->is->own_accord)
        stop_doing(sim, interaction);
    if (actor)
        list_remove(&actor->interactions, &interaction->in_actor);
    if (interaction->is->offerer)
        list_remove(&entity_named(sim, interaction->is->offerer)->takers, &interaction->in_takers);
    heap_remove(&sim->ready, &interaction->ready);
    map_put(&sim->pool, &sim->interactions, (uint64_t)interaction->id, NULL);
    journal_remove(&sim->journal, interaction->row);
    hook_release_step(sim, interaction->own_step);
    pool_free(&sim->pool, interaction);
}

static void count_step(struct sim *sim, struct interaction *interaction, const struct step *step) {
    if (interaction->busy_tick != sim->summary.ticks)
        interaction->steps_that_tick = 0;
    interaction->busy_tick = sim->summary.ticks;
    if (++interaction->steps_that_tick <= SIM_STEPS_A_TICK_LIMIT)
        return;
    struct source_line written = step->line ? lines_locate(sim->content->sources.items,
                                                           sim->content->sources.count, step->line)
                                            : interaction->given;
    struct error where;
    if (written.line && (written.file || step->line))
        error_set(&where, STATUS_FAILED, "%s:%" PRId64,
                  written.file ? written.file : sim->content->source.name, written.line);
    else
        error_set(&where, STATUS_FAILED, "the command %s",
                  interaction->is->command ? interaction->is->command : "do");
    where.message[text_valid_prefix(where.message, strnlen(where.message, WHERE_BYTES))] = '\0';
    pool_fail(&sim->pool, STATUS_FAILED,
              "%s: `%s` ran more than %d steps in one tick; give its loop a step that takes time",
              where.message, interaction->program->name, SIM_STEPS_A_TICK_LIMIT);
}

void interaction_run(struct sim *sim, struct interaction *interaction) {
    if (interaction->is->outcome)
        marks_call_off(sim, interaction);
    int64_t position = lanes_ready(interaction);
    if (!position) {
        if (lanes_are_finished(interaction))
            interaction_end(sim, interaction);
        return;
    }
    const struct step *step = lane_step_at(interaction->program, position);
    struct interaction *rival = turn_take(sim, interaction, step);
    if (rival) {
        interaction_wake(sim, interaction);
        interaction_run(sim, rival);
        return;
    }
    count_step(sim, interaction, step);
    if (!interaction->is->start_us.set) {
        struct maybe_int now = SOME_INT(sim->now_us);
        journal_set(&sim->journal, interaction->row, FIELD_INTERACTION_START, &now);
        tell(sim, interaction, (struct interaction_news){.start_us = now});
    }
    if (!condition_holds(sim, step->condition, interaction->is->roles)) {
        lanes_skip(sim, interaction, position);
        return;
    }
    struct attempt attempt = {.sim = sim, .interaction = interaction, .step = step};
    int64_t outcome = interaction->is->outcome;
    if (!step_start(&attempt))
        interaction_fail(&attempt);
    /* Even a step that starts can fail its interaction: by locking a door in its own way. */
    if (interaction->is->outcome == outcome)
        lanes_pass(sim, interaction, position);
}

void interaction_fail(const struct attempt *attempt) {
    /* A step of `on_cancel` that fails is passed over: the others still have to tidy up. */
    if (attempt->interaction->is->outcome)
        return;
    set_outcome(attempt->sim, attempt->interaction,
                (struct interaction_news){.outcome = attempt->outcome,
                                          .failed_step = attempt->step->number,
                                          .reason = attempt->reason});
    lanes_drop_steps(attempt->sim, attempt->interaction);
}
