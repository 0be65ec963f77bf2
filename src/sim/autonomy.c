/* When an actor looks at the offers, and what comes of one that it took.
 *
 * A look that finds nothing writes nothing, and one by an actor who is not idle does nothing. So
 * who is waiting to look is not state: after a restore, everyone with needs is. */
#include "sim/autonomy.h"

#include "base/text.h"
#include "sim/choice.h"
#include "sim/effect.h"
#include "sim/entity.h"
#include "sim/interaction.h"
#include "sim/steer.h"

enum { MOST_SHUNNED = 256 };
#define SHUN_US (30 * SECOND_US)

static void look(struct sim *sim, struct alarm *alarm) {
    interaction_ask_offered(sim, OWNER_OF(alarm, struct entity, look));
}

void autonomy_admit(struct sim *sim, struct entity *entity) {
    entity->look.ring = look;
    if (entity->kind->offers.count)
        list_append(&sim->offerers, &entity->in_offerers);
}

void autonomy_forget(struct sim *sim, struct entity *entity) {
    list_remove(&sim->offerers, &entity->in_offerers);
    heap_remove(&sim->watches, &entity->look.node);
}

static void look_after(struct sim *sim, struct entity *actor, int64_t time_us) {
    if (actor->row && actor->kind->needs.count)
        watch_set(sim, &actor->look, (time_us / SECOND_US + 1) * SECOND_US, WATCH_OFFERS,
                  actor->order);
}

void autonomy_look_later(struct sim *sim, struct entity *actor) {
    look_after(sim, actor, sim->now_us);
}

void autonomy_resume(struct sim *sim) {
    int64_t last_us = tick_start_us(sim->summary.ticks, sim->content->tick_rate) - 1;
    LIST_EACH (entity, &sim->entity_list, struct entity, in_sim) {
        look_after(sim, entity, last_us);
    }
}

bool autonomy_has_taker(struct sim *sim) {
    LIST_EACH (entity, &sim->entity_list, struct entity, in_sim) {
        arena_reset(&sim->scratch);
        if (entity_is_alive(entity) && entity->kind->needs.count && !steer_is_on(entity) &&
            choice_make(sim, entity).offer)
            return true;
    }
    return false;
}

/* The operation has no channel: the actor has done, and must not wait for what it does next. */
static void satisfy(struct sim *sim, const struct interaction *interaction) {
    const struct entity *actor = interaction->actor;
    const struct vars amounts = interaction->is->satisfies;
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
            adds[count++] =
                (struct var){.name = need->name, .value = {VALUE_NUMBER, -relief, NULL}};
        }
    }
    struct timer_fields effect = {
        .op = {.kind = OP_VARS, .actor = actor->name, .interaction = interaction->id},
        .add = {adds, count}};
    if (count)
        effect_emit(sim, &effect);
}

/* Each failure keeps the earlier ones in mind, so that an actor gets to the end of any run of bad
 * offers, however long each takes to fail. */
static bool shun(struct sim *sim, const struct interaction *interaction) {
    const struct interaction_fields *is = interaction->is;
    const struct shuns *old = &interaction->actor->is->shuns;
    int64_t began_us = is->start_us.set ? is->start_us.value : sim->now_us;
    size_t kept = old->until_us > began_us ? old->offers.count : 0;
    size_t dropped = kept == MOST_SHUNNED;
    struct shun *offers = SCRATCH(sim, struct shun, kept + 1);
    for (size_t i = 0; i < kept; i++)
        offers[i] = old->offers.items[i];
    offers[kept] = (struct shun){is->name, is->offerer};
    struct shuns shuns = {{offers + dropped, kept + 1 - dropped}, sim->now_us + SHUN_US};
    journal_set(&sim->journal, interaction->actor->row, FIELD_ENTITY_SHUNS, &shuns);
    return !dropped;
}

bool autonomy_conclude(struct sim *sim, const struct interaction *interaction) {
    int64_t outcome = interaction->is->outcome;
    if (outcome == OUTCOME_BUSY || outcome == OUTCOME_UNREACHABLE)
        return shun(sim, interaction);
    if (outcome == OUTCOME_NONE || outcome == OUTCOME_DONE)
        satisfy(sim, interaction);
    return false;
}
