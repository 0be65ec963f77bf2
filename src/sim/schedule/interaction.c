/* Creates, logs and ends interactions. */
#include "sim/schedule/interaction.h"

#include "content/limits.h"
#include "sim/autonomy/autonomy.h"
#include "sim/coverage.h"
#include "sim/schedule/cohort.h"
#include "sim/schedule/group.h"
#include "sim/schedule/late.h"
#include "sim/schedule/outcome.h"
#include "sim/schedule/timer.h"
#include "sim/steps/claim_queue.h"
#include "sim/steps/operand.h"

#include <stdio.h>

enum { REASON_SIZE = 5 * LIMIT_NAME_BYTES }; /* four names, and the words between */

static void log_update(struct sim *sim, struct interaction *interaction,
                       struct interaction_update update) {
    update.id = interaction->id;
    if (list_has(&sim->unlogged, &interaction->in_unlogged)) {
        list_remove(&sim->unlogged, &interaction->in_unlogged);
        update.name = interaction->program->name;
        update.actor = interaction->row->key.entity;
        update.asked_us = interaction->asked_us;
        update.asked_by = interaction->asker;
    }
    record_put(sim->tick->log, RECORD_INTERACTION, &update);
}

void interaction_log_requests(struct sim *sim) {
    while (sim->unlogged.first)
        log_update(sim, OWNER_OF(sim->unlogged.first, struct interaction, in_unlogged),
                   (struct interaction_update){0});
}

void interaction_wake(struct sim *sim, struct interaction *interaction) {
    cohort_note(sim, interaction);
    if (interaction->program->lateness)
        heap_set(&sim->pool, &sim->ready, &interaction->ready, LATE_FIRST_LOOK, interaction->id);
    else if (!interaction->ready.place)
        heap_set(&sim->pool, &sim->ready, &interaction->ready, interaction->id, 0);
}

struct interaction *interaction_adopt(struct sim *sim, struct row *row,
                                      const struct program *program) {
    struct interaction *interaction = pool_alloc(
        &sim->pool, 1, sizeof *interaction + program->lanes.count * sizeof(struct lane *));
    interaction->row = row;
    interaction->fields = row->fields;
    interaction->id = row->key.id;
    interaction->program = program;
    sized_program_hold(sim, program);
    interaction->actor = entity_named(sim, row->key.entity);
    if (interaction->actor)
        list_append(&interaction->actor->interactions, &interaction->in_actor);
    if (interaction->fields->offerer)
        list_append(&entity_named(sim, interaction->fields->offerer)->taken_offers,
                    &interaction->in_taken_offers);
    map_put(&sim->pool, &sim->interactions, (uint64_t)interaction->id, interaction);
    return interaction;
}

static const struct program *program_named(const struct sim *sim, const char *name) {
    const struct program *program = map_get_text(&sim->content->programs, name);
    ENSURE(program);
    return program;
}

static bool is_reserved(const struct program *program, const struct binding *roles,
                        const char *name) {
    for (size_t i = program->declared_roles; i < program->role_count; i++)
        if (text_equal(roles[i].entity, name))
            return true;
    return false;
}

/* Binds each role that a block will spawn to the name that it will take if that stays free, so that
 * later commands on that name queue behind the spawn. Members may spawn in any order, so none of
 * theirs has a name in advance. */
static void reserve_spawn_names(struct sim *sim, const struct program *program,
                                const struct block *block, struct binding *roles) {
    for (size_t i = 0; i < block->count; i++) {
        const struct step *step = &block->steps[i];
        if (step->kind == STEP_SPAWN && !member_of_role(program, step->subject.role).group &&
            entity_name_is_free(entity_named(sim, step->text), NULL) &&
            !is_reserved(program, roles, step->text))
            roles[step->subject.role].entity = step->text;
        reserve_spawn_names(sim, program, &step->body, roles);
        reserve_spawn_names(sim, program, &step->otherwise, roles);
        for (size_t k = 0; k < step->events.count; k++)
            reserve_spawn_names(sim, program, &step->handlers[k].steps, roles);
    }
}

/* Returns the interaction's actor: its first role that is an entity, or else the first entity that
 * its steps name as a role. */
static const char *actor_of(const struct program *program, const struct binding *roles) {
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
        reserve_spawn_names(sim, program, &program->steps, roles);
    group_label(program, roles);
    fields.roles = (struct bindings){roles, program->role_count};
    fields.pins = operand_pins(sim, program->held, fields.roles);
    if (!actor)
        actor = entity_named(sim, actor_of(program, roles));

    int64_t id = emit_number(sim, FIELD_SESSION_INTERACTIONS, sim->counts->interactions);
    struct row *row =
        journal_add(&sim->journal,
                    (struct row_key){TABLE_INTERACTIONS, actor ? actor->name : NULL, NULL, id, 0});
    journal_set_all(&sim->journal, row, &fields);
    struct interaction *interaction = interaction_adopt(sim, row, program);
    interaction->asked_us = sim->now_us;
    interaction->asker = sim->asker;
    size_t got_roles = program->role_count - program->declared_roles;
    if (got_roles && hook_is_wanted(sim, HOOK_DONE))
        interaction->lives = pool_alloc(&sim->pool, got_roles, sizeof *interaction->lives);
    list_append(&sim->unlogged, &interaction->in_unlogged);
    lanes_rewind(sim, interaction, false, gate);
    interaction_wake(sim, interaction);
    return interaction;
}

void interaction_begin(struct sim *sim, struct interaction *interaction) {
    if (interaction->fields->start_us.set)
        return;
    struct maybe_int now = SOME_INT(sim->now_us);
    cover(sim, interaction->program->site);
    journal_set(&sim->journal, interaction->row, FIELD_INTERACTION_START, &now);
    log_update(sim, interaction, (struct interaction_update){.start_us = now});
}

void interaction_set_outcome(struct sim *sim, struct interaction *interaction,
                             struct interaction_update update) {
    journal_set_int(&sim->journal, interaction->row, FIELD_INTERACTION_OUTCOME, update.outcome);
    pool_free(&sim->pool, interaction->reason);
    interaction->reason = pool_copy_text(&sim->pool, outcome_reason(sim, &update));
    log_update(sim, interaction, update);
    outcome_report(sim, interaction, update.failed_step);
    claim_leave_queue(sim, interaction);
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

/* Creates an interaction of the scenario's. If its groups are too large, it fails at once. */
static void ask_named(struct sim *sim, struct interaction_fields fields, struct entity *actor,
                      struct scored_offers scores, const struct gate *gate) {
    const char *problem = NULL;
    const struct program *program =
        group_muster(sim, program_named(sim, fields.name), &fields.roles, &problem);
    struct interaction *interaction = create(sim, program, fields, actor, gate);
    if (scores.count)
        log_update(sim, interaction, (struct interaction_update){.offers = scores});
    if (problem)
        interaction_fail(&(struct attempt){.sim = sim,
                                           .interaction = interaction,
                                           .step = &(struct step){0},
                                           .outcome = OUTCOME_CANCELLED,
                                           .reason = problem});
    else
        cancel_to_make_room(sim, interaction, gate);
}

void interaction_ask(struct sim *sim, const struct request *request, const struct gate *gate) {
    const struct program *program = program_named(sim, request->name);
    struct interaction_fields fields = {
        .name = request->name, .roles = request->roles, .priority = program->priority};
    ask_named(sim, fields, NULL, (struct scored_offers){0}, gate);
}

void interaction_ask_chosen(struct sim *sim, struct entity *actor, struct interaction_fields fields,
                            struct scored_offers scores) {
    ask_named(sim, fields, actor, scores, NULL);
}

struct interaction *interaction_ask_step(struct sim *sim, const struct command *command,
                                         const struct gate *gate) {
    return create(sim, command->call.program, (struct interaction_fields){.command = command->json},
                  NULL, gate);
}

bool interaction_is_pending(const struct entity *entity, const char *name) {
    LIST_EACH (interaction, &entity->interactions, struct interaction, in_actor) {
        if (!interaction->fields->outcome && text_equal(interaction->fields->name, name))
            return true;
    }
    return false;
}

void interaction_cast(struct sim *sim, struct interaction *interaction, size_t role,
                      struct binding player) {
    player.group = interaction->fields->roles.items[role].group;
    journal_set_item(&sim->journal, interaction->row, FIELD_INTERACTION_ROLES, role, &player);
    if (interaction->lives)
        interaction->lives[role - interaction->program->declared_roles] =
            1 + entity_named(sim, player.entity)->fields->born;
    lanes_rebind(sim, interaction, role);
}

/* Leaves out the names that were only reserved, and pins the others, which may have been reused. */
static struct bindings roles_as_played(struct sim *sim, const struct interaction *interaction) {
    struct bindings all = interaction->fields->roles;
    if (!interaction->lives)
        return all;
    size_t declared = interaction->program->declared_roles;
    struct binding *roles = SCRATCH(sim, struct binding, all.count);
    for (size_t i = 0; i < all.count; i++) {
        roles[i] = all.items[i];
        if (i >= declared && interaction->lives[i - declared] > 0)
            roles[i].born = SOME_INT(interaction->lives[i - declared] - 1);
        else if (i >= declared)
            roles[i].entity = NULL;
    }
    return (struct bindings){roles, all.count};
}

/* Raises on_done, but not for an instant bare step that succeeded: a hook that replied with such a
 * step would loop for ever. */
static void raise_done(struct sim *sim, const struct interaction *interaction) {
    const struct interaction_fields *fields = interaction->fields;
    if (!fields->name && !fields->outcome && interaction->program->steps.count &&
        !step_takes_time(&interaction->program->steps.steps[0]))
        return;
    hook_raise(sim, &(struct hook_call){.kind = HOOK_DONE,
                                        .actor = interaction->row->key.entity,
                                        .name = interaction->program->name,
                                        .interaction = interaction->id,
                                        .outcome = fields->outcome ? fields->outcome : OUTCOME_DONE,
                                        .reason = interaction->reason,
                                        .roles = roles_as_played(sim, interaction),
                                        .declared_roles = interaction->program->declared_roles,
                                        .role_names = interaction->program->roles});
}

void interaction_end(struct sim *sim, struct interaction *interaction) {
    struct entity *actor = interaction->actor;
    if (!interaction->fields->start_us.set && !interaction->fields->outcome) /* it has no steps */
        cover(sim, interaction->program->site);
    log_update(sim, interaction,
               (struct interaction_update){.end_us = SOME_INT(sim->now_us),
                                           .outcome = interaction->fields->outcome ? OUTCOME_NONE
                                                                                   : OUTCOME_DONE});
    if (!interaction->fields->outcome)
        outcome_report(sim, interaction, 0);
    raise_done(sim, interaction);
    lanes_destroy(sim, interaction);
    claims_drop_by(sim, interaction);
    if (actor && actor->row && interaction->fields->own_accord)
        autonomy_conclude(sim, interaction);
    if (actor)
        list_remove(&actor->interactions, &interaction->in_actor);
    if (interaction->fields->offerer)
        list_remove(&entity_named(sim, interaction->fields->offerer)->taken_offers,
                    &interaction->in_taken_offers);
    heap_remove(&sim->ready, &interaction->ready);
    list_remove(&sim->scheduler.suspects, &interaction->in_suspects);
    map_put(&sim->pool, &sim->interactions, (uint64_t)interaction->id, NULL);
    journal_remove(&sim->journal, interaction->row);
    hook_release_step(sim, interaction->own_step);
    futile_loop_release(sim, interaction);
    sized_program_drop(sim, interaction->program);
    pool_free(&sim->pool, interaction->reason);
    pool_free(&sim->pool, interaction->lives);
    pool_free(&sim->pool, interaction);
}

void interaction_fail(const struct attempt *attempt) {
    /* The other steps of `on_cancel` must still run, to clean up. */
    bool passed_over = attempt->in_handler || attempt->interaction->fields->outcome;
    cover_failed_step(attempt->sim, attempt->step);
    outcome_put_failed_step(
        attempt->sim,
        &(struct failed_step){.interaction = attempt->interaction->id,
                              .at_us = attempt->sim->now_us,
                              .step = attempt->step->number,
                              .outcome = attempt->outcome,
                              .reason = attempt->reason,
                              .passed_over = passed_over,
                              .line = recorded_line(attempt->sim, attempt->step->line)});
    if (passed_over)
        return;
    interaction_set_outcome(attempt->sim, attempt->interaction,
                            (struct interaction_update){.outcome = attempt->outcome,
                                                        .failed_step = attempt->step->number,
                                                        .reason = attempt->reason});
    lanes_drop_steps(attempt->sim, attempt->interaction);
}
