/* Ends interactions early: `cancel`, pre-emption, and `if_busy: drop`. */
#include "base/sort.h"
#include "sim/schedule/interaction.h"

/* `on_cancel` runs at most once, always to its end, and only if the interaction had begun. */
static void cancel(struct sim *sim, struct interaction *interaction, struct asker asker,
                   const char *reason, const struct gate *gate) {
    lanes_stop_steps(sim, interaction);
    if (interaction->fields->outcome)
        return;
    enum outcome outcome = asker.kind == ASKER_PRIORITY ? OUTCOME_PREEMPTED : OUTCOME_CANCELLED;
    interaction_set_outcome(sim, interaction,
                            (struct interaction_update){.outcome = outcome,
                                                        .reason = reason,
                                                        .cancelled_by = asker,
                                                        .cancelled_us = sim->now_us});
    if (interaction->fields->start_us.set)
        lanes_rewind(sim, interaction, true, gate);
    else
        lanes_drop_steps(sim, interaction);
}

void cancel_because(struct sim *sim, struct interaction *interaction, const char *reason) {
    cancel(sim, interaction, sim->asker, reason, NULL);
}

typedef VEC(struct interaction *) interaction_list;

static int by_id(const void *a, const void *b) {
    int64_t first = (*(struct interaction *const *)a)->id;
    int64_t second = (*(struct interaction *const *)b)->id;
    return compare_numbers(first, second);
}

/* Cancels in the order requested. Duplicates are harmless, since a second cancel does nothing. */
static void cancel_all(struct sim *sim, interaction_list *victims, struct asker asker,
                       const struct gate *gate) {
    if (!victims->count)
        return;
    sort_items(victims->items, victims->count, sizeof(struct interaction *), by_id);
    for (size_t i = 0; i < victims->count; i++)
        cancel(sim, victims->items[i], asker, NULL, gate);
    pool_free(&sim->pool, victims->items);
}

void cancel_holders(struct sim *sim, struct entity *entity, const char *only, int64_t spared,
                    const struct gate *gate) {
    interaction_list victims = {0};
    LIST_EACH (lane, &entity->lanes, struct lane, in_lanes) {
        struct interaction *holder = lane->interaction;
        if (holder->id != spared && (!only || text_equal(only, holder->program->name)))
            VEC_PUSH(&sim->pool, &victims, holder);
    }
    cancel_all(sim, &victims, sim->asker, gate);
}

/* Returns the oldest interaction that the lane would wait for and cannot pre-empt, or NULL. */
static const struct interaction *obstacle_to(const struct lane *own) {
    const struct interaction *first = NULL;
    LIST_EACH (lane, &own->entity->lanes, struct lane, in_lanes) {
        const struct interaction *other = lane->interaction;
        if (other != own->interaction && (lane->fields->next || lane->fields->step) &&
            (lane->fields->mask & own->fields->mask) &&
            other->fields->priority >= own->interaction->fields->priority &&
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

void cancel_to_make_room(struct sim *sim, struct interaction *interaction,
                         const struct gate *gate) {
    if (interaction->program->if_busy == IF_BUSY_DROP && drop_if_busy(sim, interaction))
        return;
    interaction_list victims = {0};
    for (size_t i = 0; i < interaction->program->lanes.count; i++) {
        const struct lane *own = interaction->lanes[i];
        struct entity *entity = own ? own->entity : NULL;
        if (!entity || entity->least_priority >= interaction->fields->priority)
            continue;
        entity->least_priority = interaction->fields->priority;
        LIST_EACH (lane, &entity->lanes, struct lane, in_lanes) {
            int64_t priority = lane->interaction->fields->priority;
            entity->least_priority = fixed_min(entity->least_priority, priority);
            if ((lane->fields->mask & own->fields->mask) &&
                priority < interaction->fields->priority)
                VEC_PUSH(&sim->pool, &victims, lane->interaction);
        }
    }
    cancel_all(sim, &victims,
               (struct asker){.kind = ASKER_PRIORITY, .interaction = interaction->id}, gate);
}
