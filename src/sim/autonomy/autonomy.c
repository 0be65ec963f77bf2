/* Starts idle actors' interactions, and applies their results.
 *
 * A look at the offers that finds nothing writes nothing, and a look by a busy actor does nothing.
 * So the set of actors waiting to look need not be saved: after a restore, it is all those with
 * needs. */
#include "sim/autonomy/autonomy.h"

#include "sim/coverage.h"
#include "sim/schedule/interaction.h"
#include "sim/schedule/timer.h"
#include "sim/steps/effect.h"

enum { AUTONOMY_PRIORITY = -1, MOST_SHUNNED = 256 };
#define RETRY_US SECOND_US
#define SHUN_US (30 * SECOND_US)

/* Schedules a look at the next whole second, if the actor has needs. */
static void schedule_look(struct sim *sim, struct entity *actor, int64_t time_us) {
    if (actor->row && actor->kind->needs.count)
        watch_set(sim, &actor->look, (time_us / SECOND_US + 1) * SECOND_US, WATCH_OFFERS,
                  actor->order);
}

static bool has_own_interaction(const struct entity *entity) {
    LIST_EACH (interaction, &entity->interactions, struct interaction, in_actor) {
        if (interaction->fields->own_accord)
            return true;
    }
    return false;
}

/* Runs on_idle first, so the rules can give the actor something else to do. */
static bool is_left_idle(struct sim *sim, struct entity *entity) {
    return entity_is_alive(entity) && !entity->queued.first && !entity->busy.first &&
           !steer_is_on(entity) && !has_own_interaction(entity) && !hook_run_idle(sim, entity) &&
           !entity->fields->resting;
}

/* Starts the best offer, or else `fallback` if that has a name. */
static void choose(struct sim *sim, struct entity *entity, struct request fallback) {
    struct choice choice =
        choice_make(sim, entity, fallback.name ? SCORES_ALWAYS : SCORES_IF_CHOSEN);
    struct request request = choice.offer ? choice.request : fallback;
    if (!request.name) {
        schedule_look(sim, entity, sim->now_us);
        return;
    }
    struct interaction_fields fields = {.name = request.name,
                                        .roles = request.roles,
                                        .priority = AUTONOMY_PRIORITY,
                                        .own_accord = true};
    if (choice.offer) {
        fields.offerer = choice.offerer->name;
        fields.satisfies = choice.offer->satisfies;
        cover(sim, choice.offer->site);
    } else if (entity->kind->does.program &&
               text_equal(request.name, entity->kind->does.program->name)) {
        cover(sim, entity->kind->does_site);
    }
    sim->asker = (struct asker){.kind = choice.offer ? ASKER_CHOICE : ASKER_DOES};
    interaction_ask_chosen(sim, entity, fields, choice.scores);
}

void autonomy_start_idle(struct sim *sim, struct entity *entity) {
    if (is_left_idle(sim, entity))
        choose(sim, entity, entity->fields->does);
}

static void look(struct sim *sim, struct alarm *alarm) {
    struct entity *actor = OWNER_OF(alarm, struct entity, look);
    if (is_left_idle(sim, actor))
        choose(sim, actor, (struct request){0});
}

void autonomy_admit(struct entity *entity) {
    entity->look.fire = look;
}

void autonomy_forget(struct sim *sim, struct entity *entity) {
    heap_remove(&sim->watches, &entity->look.node);
}

void autonomy_resume(struct sim *sim) {
    int64_t last_us = tick_start_us(sim->summary.ticks, sim->content->tick_rate) - 1;
    LIST_EACH (entity, &sim->entity_list, struct entity, in_sim) {
        schedule_look(sim, entity, last_us);
    }
}

bool autonomy_would_start(struct sim *sim) {
    LIST_EACH (entity, &sim->entity_list, struct entity, in_sim) {
        arena_reset(&sim->scratch);
        if (entity_is_alive(entity) && entity->kind->needs.count && !steer_is_on(entity) &&
            choice_make(sim, entity, SCORES_NEVER).offer)
            return true;
    }
    return false;
}

struct outlook autonomy_outlook(struct sim *sim, struct entity *actor) {
    size_t count = actor->kind->needs.count;
    struct need_state *needs = SCRATCH(sim, struct need_state, count);
    for (size_t i = 0; i < count; i++) {
        const struct need *need = &actor->kind->needs.items[i];
        struct value value = entity_var(sim, actor, need->name);
        needs[i] = (struct need_state){
            need->name, {value.kind == VALUE_NUMBER, value.number}, need->above};
    }
    const char *held_by = NULL;
    LIST_EACH (lane, &actor->lanes, struct lane, in_lanes) {
        if (!held_by && (lane->fields->next || lane->fields->step))
            held_by = lane->interaction->program->name;
    }
    return (struct outlook){held_by,
                            steer_is_on(actor),
                            actor->fields->resting,
                            {needs, count},
                            choice_make(sim, actor, SCORES_ALWAYS).scores};
}

/* Reduces the actor's needs. The operation has no channel, so that it does not wait for the actor's
 * next interaction. */
static void satisfy(struct sim *sim, const struct interaction *interaction) {
    const struct entity *actor = interaction->actor;
    const struct vars amounts = interaction->fields->satisfies;
    struct var *adds = SCRATCH(sim, struct var, amounts.count);
    size_t count = 0;
    for (size_t i = 0; i < amounts.count; i++) {
        for (size_t k = 0; k < actor->kind->needs.count; k++) {
            const struct need *need = &actor->kind->needs.items[k];
            if (!text_equal(need->name, amounts.items[i].name))
                continue;
            struct var var = entity_whole_var(sim, actor, need->name);
            if (var.value.kind != VALUE_NUMBER)
                continue;
            int64_t relief = choice_relief(need, &var, amounts.items[i].value.number);
            adds[count++] = (struct var){.name = need->name,
                                         .value = {.kind = VALUE_NUMBER, .number = -relief}};
        }
    }
    struct timer_fields effect = {
        .op = {.kind = OP_VARS, .actor = actor->name, .interaction = interaction->id},
        .add = {adds, count}};
    if (count)
        effect_emit(sim, &effect);
}

/* Adds a failed offer to those that the actor avoids. Each failure also extends the earlier ones,
 * so the actor gets through any series of bad offers, however long each takes to fail. Returns
 * false if the list was full and the oldest was dropped. */
static bool shun(struct sim *sim, const struct interaction *interaction) {
    const struct interaction_fields *fields = interaction->fields;
    const struct shuns *old = &interaction->actor->fields->shuns;
    int64_t began_us = fields->start_us.set ? fields->start_us.value : sim->now_us;
    size_t kept = old->until_us > began_us ? old->offers.count : 0;
    size_t dropped = kept == MOST_SHUNNED;
    struct shun *offers = SCRATCH(sim, struct shun, kept + 1);
    for (size_t i = 0; i < kept; i++)
        offers[i] = old->offers.items[i];
    offers[kept] = (struct shun){fields->name, fields->offerer};
    struct shuns shuns = {{offers + dropped, kept + 1 - dropped}, sim->now_us + SHUN_US};
    journal_set(&sim->journal, interaction->actor->row, FIELD_ENTITY_SHUNS, &shuns);
    return !dropped;
}

void autonomy_conclude(struct sim *sim, const struct interaction *interaction) {
    struct entity *actor = interaction->actor;
    const struct interaction_fields *fields = interaction->fields;
    bool failed = fields->outcome == OUTCOME_BUSY || fields->outcome == OUTCOME_UNREACHABLE ||
                  fields->outcome == OUTCOME_BLOCKED;
    bool rests = failed || !fields->start_us.set || fields->start_us.value == sim->now_us;
    if (fields->offerer && failed)
        rests = !shun(sim, interaction);
    else if (fields->offerer &&
             (fields->outcome == OUTCOME_NONE || fields->outcome == OUTCOME_DONE))
        satisfy(sim, interaction);
    if (rests) {
        journal_set_bool(&sim->journal, actor->row, FIELD_ENTITY_RESTING, true);
        timer_add(sim, actor,
                  &(struct timer_fields){.kind = TIMER_WAKE, .due_us = sim->now_us + RETRY_US});
    }
    lanes_wake(sim, actor);
}
