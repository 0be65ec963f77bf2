/* Ends interactions early: `cancel`, pre-emption, and `if_busy: drop`. */
#include "base/sort.h"
#include "sim/coverage.h"
#include "sim/schedule/interaction.h"
#include "sim/schedule/lineup.h"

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
    if (!interaction->fields->start_us.set) {
        lanes_drop_steps(sim, interaction);
        return;
    }
    cover(sim, interaction->program->on_cancel_site);
    lanes_rewind(sim, interaction, true, gate);
}

void cancel_because(struct sim *sim, struct interaction *interaction, const char *reason) {
    cancel(sim, interaction, sim->asker, reason, NULL);
}

static int by_id(const void *a, const void *b) {
    int64_t first = (*(struct interaction *const *)a)->id;
    int64_t second = (*(struct interaction *const *)b)->id;
    return compare_numbers(first, second);
}

void interaction_list_sort(struct interaction_list *list) {
    size_t count = 0;
    sort_items(list->items, list->count, sizeof(struct interaction *), by_id);
    for (size_t i = 0; i < list->count; i++)
        if (!count || list->items[i] != list->items[count - 1])
            list->items[count++] = list->items[i];
    list->count = count;
}

static void cancel_all(struct sim *sim, struct interaction_list *victims, struct asker asker,
                       const char *reason, const struct gate *gate) {
    if (!victims->count)
        return;
    interaction_list_sort(victims);
    for (size_t i = 0; i < victims->count; i++)
        cancel(sim, victims->items[i], asker, reason, gate);
    pool_free(&sim->pool, victims->items);
}

void cancel_holders(struct sim *sim, struct entity *entity, const char *only, int64_t spared,
                    const struct gate *gate) {
    struct interaction_list victims = {0};
    LIST_EACH (lane, &entity->lanes, struct lane, in_lanes) {
        struct interaction *holder = lane->interaction;
        if (holder->id != spared && (!only || text_equal(only, holder->program->name)))
            VEC_PUSH(&sim->pool, &victims, holder);
    }
    cancel_all(sim, &victims, sim->asker, NULL, gate);
}

void cancel_expecters(struct sim *sim, struct entity *entity, int64_t spared) {
    struct interaction_list victims = {0};
    const struct tree_node *node = tree_first(&entity->lineup.by_interaction);
    for (; node; node = tree_next(node)) {
        const struct lane *lane = OWNER_OF(node, struct lane, by_interaction);
        struct interaction *expecter = lane->interaction;
        if (lane->expected && lane->fields->next && expecter->id != spared &&
            !expecter->fields->outcome)
            VEC_PUSH(&sim->pool, &victims, expecter);
    }
    struct attempt attempt = {.sim = sim};
    attempt_fail(&attempt, OUTCOME_CANCELLED, entity->name, "was removed");
    cancel_all(sim, &victims, sim->asker, attempt.reason, NULL);
}

/* Returns the oldest interaction that the lane would wait for and cannot pre-empt, or NULL. */
static const struct interaction *obstacle_to(const struct lane *own) {
    const struct tree_node *node = tree_first(&lane_player(own)->lineup.by_interaction);
    for (; node; node = tree_next(node)) {
        const struct lane *lane = OWNER_OF(node, struct lane, by_interaction);
        const struct interaction *other = lane->interaction;
        if (lane->entity && other != own->interaction &&
            (lane->fields->next || lane->fields->step) &&
            (lane->fields->mask & own->fields->mask) &&
            other->fields->priority >= own->interaction->fields->priority)
            return other;
    }
    return NULL;
}

bool cancel_drop_if_busy(struct sim *sim, const struct lane *own, const struct step *step) {
    struct interaction *interaction = own->interaction;
    const struct interaction *obstacle =
        interaction->program->if_busy == IF_BUSY_DROP ? obstacle_to(own) : NULL;
    if (!obstacle)
        return false;
    struct attempt attempt = {
        .sim = sim, .interaction = interaction, .step = step ? step : &(struct step){0}};
    interaction_fail_busy(&attempt, lane_player(own)->name, NULL, "is held by", obstacle);
    cover_refused_step(sim, attempt.step);
    interaction_fail(&attempt);
    return true;
}

void cancel_find_victims(struct sim *sim, const struct lane *own,
                         struct interaction_list *victims) {
    const struct tree_node *node = tree_first(&lane_player(own)->lineup.by_priority);
    for (; node && node->key.major < own->interaction->fields->priority; node = tree_next(node)) {
        const struct lane *lane = OWNER_OF(node, struct lane, by_priority);
        if (lane->fields->mask & own->fields->mask)
            VEC_PUSH(&sim->pool, victims, lane->interaction);
    }
}

static struct asker asker_of(const struct interaction *winner) {
    return (struct asker){.kind = ASKER_PRIORITY, .interaction = winner->id};
}

void cancel_preempt(struct sim *sim, const struct interaction *winner, struct interaction *victim,
                    const struct gate *gate) {
    cancel(sim, victim, asker_of(winner), NULL, gate);
}

void cancel_to_make_room(struct sim *sim, struct interaction *interaction,
                         const struct gate *gate) {
    size_t count = interaction->program->lanes.count;
    for (size_t i = 0; i < count; i++) {
        const struct lane *own = interaction->lanes[i];
        if (own && own->entity && cancel_drop_if_busy(sim, own, NULL))
            return;
    }
    struct interaction_list victims = {0};
    for (size_t i = 0; i < count; i++)
        if (interaction->lanes[i] && interaction->lanes[i]->entity)
            cancel_find_victims(sim, interaction->lanes[i], &victims);
    cancel_all(sim, &victims, asker_of(interaction), NULL, gate);
}
