/* Decides whose turn it is among interactions that interleave. */
#include "sim/schedule/interaction.h"

/* The order of turns: whoever has waited longest, then one that interleaves, then the older
 * request. */
static bool is_before(const struct interaction *a, const struct interaction *b) {
    if (a->fields->turn_us != b->fields->turn_us)
        return a->fields->turn_us < b->fields->turn_us;
    return interleaves(a) == interleaves(b) ? a->id < b->id : interleaves(a);
}

static bool is_reserved_for_other(const struct lane *own) {
    LIST_EACH (other, &own->entity->interleaving, struct lane, in_interleaving) {
        if ((other->fields->mask & own->fields->mask) &&
            is_before(other->interaction, own->interaction) && lane_awaits_others(other))
            return true;
    }
    return false;
}

/* Returns the position of the ready step. lane_at needs it only if there are copies. */
static int64_t position_ready(const struct interaction *interaction) {
    return interaction->copies ? lanes_ready(interaction) : 0;
}

bool turn_is_kept(const struct interaction *interaction, const struct step *step) {
    int64_t position = position_ready(interaction);
    for (size_t i = 0; i < step->lanes.count && step_takes_time(step); i++) {
        const struct lane *lane = lane_at(interaction, step->lanes.items[i], position);
        if (lane->entity && is_reserved_for_other(lane))
            return true;
    }
    return false;
}

static void wake_those_ready(struct sim *sim, const struct entity *entity) {
    LIST_EACH (lane, &entity->queued, struct lane, in_queued) {
        if (lanes_ready(lane->interaction))
            interaction_wake(sim, lane->interaction);
    }
}

static void give_up_lane(struct sim *sim, const struct lane *lane) {
    if (lane && lane->entity && lane->fields->next && !lane->fields->step &&
        !lane_awaits_others(lane))
        wake_those_ready(sim, lane->entity);
}

void turn_give_up(struct sim *sim, const struct interaction *interaction) {
    if (!interleaves(interaction))
        return;
    for (size_t i = 0; i < interaction->program->lanes.count; i++)
        give_up_lane(sim, interaction->lanes[i]);
    if (!interaction->copies)
        return;
    LIST_EACH (own, &interaction->copies->waiting, struct copy_lane, in_waiting) {
        give_up_lane(sim, &own->lane);
    }
}

struct contest {
    const struct interaction *own;
    struct interaction *winner; /* another interaction that goes first, or NULL */
    bool contested;
};

/* An instant step belongs with the step before it, so nothing may come between them. */
static void consider(struct contest *contest, const struct lane *own, const struct lane *other) {
    struct interaction *contender = other->interaction;
    if (contender == contest->own || !(other->fields->mask & own->fields->mask))
        return;
    contest->contested = true;
    int64_t position = lanes_ready(contender);
    const struct step *step = position ? lane_step_at(contender->program, position) : NULL;
    if (step && (!step_takes_time(step) || is_before(contender, contest->own)) &&
        (!contest->winner || is_before(contender, contest->winner)) &&
        !turn_is_kept(contender, step))
        contest->winner = contender;
}

static void consider_all(struct contest *contest, const struct lane *own) {
    LIST_EACH (other, &own->entity->interleaving, struct lane, in_interleaving) {
        consider(contest, own, other);
    }
    if (!interleaves(contest->own))
        return;
    /* It wants the whole entity, so nothing behind it is ready. */
    const struct interaction *whole = NULL;
    LIST_EACH (other, &own->entity->queued, struct lane, in_queued) {
        if (whole && other->interaction != whole)
            break;
        consider(contest, own, other);
        if (other->fields->mask == MASK_WHOLE)
            whole = other->interaction;
    }
}

/* Returns whether another interaction is using one of its roles. If so, an uncontested step, such
 * as walking over to that role, does not use up its turn. */
static bool has_role_in_use(const struct interaction *interaction) {
    for (size_t i = 0; i < interaction->program->lanes.count; i++) {
        const struct lane *lane = interaction->lanes[i];
        const struct lane *occupant =
            lane && lane->entity && lane->fields->next ? lane_occupant(lane) : NULL;
        if (occupant && occupant->interaction != interaction)
            return true;
    }
    return false;
}

struct interaction *turn_take(struct sim *sim, struct interaction *interaction,
                              const struct step *step) {
    if (!step_takes_time(step))
        return NULL;
    struct contest contest = {
        .own = interaction, .contested = interleaves(interaction) && !has_role_in_use(interaction)};
    int64_t position = position_ready(interaction);
    for (size_t i = 0; i < step->lanes.count; i++) {
        const struct lane *lane = lane_at(interaction, step->lanes.items[i], position);
        if (lane->entity)
            consider_all(&contest, lane);
    }
    if (contest.contested && !contest.winner)
        journal_set_int(&sim->journal, interaction->row, FIELD_INTERACTION_TURN, sim->now_us);
    return contest.winner;
}
