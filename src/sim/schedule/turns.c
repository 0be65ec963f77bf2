/* Decides whose turn it is among interactions that interleave. */
#include "sim/schedule/cohort.h"
#include "sim/schedule/interaction.h"
#include "sim/schedule/lineup.h"
#include "sim/steps/follow.h"

/* The order of turns: whoever has waited longest, then one that interleaves, then the older
 * request. */
static bool is_before(const struct interaction *a, const struct interaction *b) {
    if (a->fields->turn_us != b->fields->turn_us)
        return a->fields->turn_us < b->fields->turn_us;
    return interleaves(a) == interleaves(b) ? a->id < b->id : interleaves(a);
}

static bool reserves(const struct lane *other, const struct lane *own,
                     const struct interaction *rival) {
    return other->fields->next && (other->fields->mask & own->fields->mask) &&
           (!rival || is_before(other->interaction, rival)) && lane_awaits_others(other);
}

const struct interaction *turn_reserver(const struct lane *own, const struct interaction *rival) {
    const struct interaction *first = rival;
    if (!lineup_is_crowded(own->entity)) {
        LIST_EACH (other, &own->entity->interleaving, struct lane, in_interleaving) {
            first = reserves(other, own, first) ? other->interaction : first;
        }
    }
    LIST_EACH (seat, &own->entity->lineup.cohorts, struct cohort_seat, in_entity) {
        LINEUP_EACH_OF (other, own->entity, cohort_first(seat->cohort)) {
            first = reserves(other, own, first) ? other->interaction : first;
        }
    }
    return first == rival ? NULL : first;
}

/* Returns the position of the ready step. lane_at needs it only if there are copies. */
static int64_t position_ready(const struct interaction *interaction) {
    return interaction->copies ? lanes_ready(interaction) : 0;
}

/* Returns a lane of the ready step that is reserved for another interaction, or NULL. */
static const struct lane *reserved_lane(const struct interaction *interaction,
                                        const struct step *step) {
    int64_t position = position_ready(interaction);
    for (size_t i = 0; i < step->lanes.count && step_takes_time(step); i++) {
        const struct lane *lane = lane_at(interaction, step->lanes.items[i], position);
        if (lane->entity && lane->entity->interleaving.first && turn_reserver(lane, interaction))
            return lane;
    }
    return NULL;
}

bool turn_is_kept(const struct interaction *interaction, const struct step *step) {
    return reserved_lane(interaction, step) != NULL;
}

bool turn_is_open(const struct interaction *interaction) {
    int64_t position = lanes_ready(interaction);
    return position && !turn_is_kept(interaction, lane_step_at(interaction->program, position));
}

/* Waking one that is kept could go on for ever, since it gives up its own lanes in turn. */
static void wake_if_open(void *sim, struct lane *lane) {
    if (turn_is_open(lane->interaction))
        interaction_wake(sim, lane->interaction);
}

static void wake_those_open(struct sim *sim, const struct entity *entity) {
    lineup_visit_front(entity, false, wake_if_open, sim);
    if (lineup_is_crowded(entity)) {
        cohorts_wake(sim, entity, true);
        return;
    }
    LIST_EACH (lane, &entity->interleaving, struct lane, in_interleaving) {
        wake_if_open(sim, lane);
    }
}

/* One that has just had a turn still reserves, but now behind the others. */
static void give_up_lane(struct sim *sim, const struct lane *lane) {
    if (lane && lane->entity && lane->fields->next && !lane->fields->step &&
        (lane->interaction->fields->turn_us == sim->now_us || !lane_awaits_others(lane)))
        wake_those_open(sim, lane->entity);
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

static void wake_if_it_has_more(void *sim, struct lane *lane) {
    if (!lane->fields->step && lane->interaction->program->lanes.count > 1)
        interaction_wake(sim, lane->interaction);
}

void turn_note_start(struct sim *sim, const struct entity *entity) {
    if (!entity->interleaving.first)
        return;
    lineup_visit_front(entity, false, wake_if_it_has_more, sim);
    if (lineup_is_crowded(entity)) {
        cohorts_wake(sim, entity, false);
        return;
    }
    LIST_EACH (lane, &entity->interleaving, struct lane, in_interleaving) {
        wake_if_it_has_more(sim, lane);
    }
}

struct contest {
    struct sim *sim;
    const struct interaction *own;
    const struct lane *lane;    /* the one of its lanes that is being contested */
    struct interaction *winner; /* another interaction that goes first, or NULL */
    bool contested;
    bool yields; /* `own` has to walk back first, so any step that can start goes before it */
};

/* Returns whether the contender lost only because a role of its own is reserved or has strayed, so
 * that the next member of its cohort may still win. An instant step belongs with the step before
 * it, so nothing may come between them. */
static bool consider(struct contest *contest, struct interaction *contender) {
    if (contender == contest->own)
        return true;
    contest->contested = true;
    if (contest->winner && !is_before(contender, contest->winner))
        return false;
    int64_t position = lanes_ready(contender);
    const struct step *step = position ? lane_step_at(contender->program, position) : NULL;
    if (!step || (step_takes_time(step) && !contest->yields && !is_before(contender, contest->own)))
        return false;
    if (follow_must_reopen(contest->sim, contender, position))
        return true;
    const struct lane *reserved = reserved_lane(contender, step);
    if (!reserved)
        contest->winner = contender;
    return reserved && !lineup_is_crowded(reserved->entity);
}

static bool contends(const struct contest *contest, const struct lane *other) {
    return other->fields->next && (other->fields->mask & contest->lane->fields->mask);
}

static void consider_lane(void *contest, struct lane *other) {
    if (contends(contest, other))
        consider(contest, other->interaction);
}

static void consider_cohort(struct contest *contest, const struct cohort *cohort) {
    struct interaction *member = cohort_first(cohort);
    bool overlaps = false;
    LINEUP_EACH_OF (other, contest->lane->entity, member) {
        overlaps |= contends(contest, other);
    }
    while (overlaps && member && consider(contest, member))
        member = cohort_next(member);
}

static void consider_all(struct contest *contest, const struct lane *own) {
    contest->lane = own;
    if (!lineup_is_crowded(own->entity)) {
        LIST_EACH (other, &own->entity->interleaving, struct lane, in_interleaving) {
            consider_lane(contest, other);
        }
    }
    LIST_EACH (seat, &own->entity->lineup.cohorts, struct cohort_seat, in_entity) {
        consider_cohort(contest, seat->cohort);
    }
    if (interleaves(contest->own))
        lineup_visit_front(own->entity, true, consider_lane, contest);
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
                              const struct step *step, bool yields) {
    if (!step_takes_time(step) && !yields)
        return NULL;
    struct contest contest = {.sim = sim,
                              .yields = yields,
                              .own = interaction,
                              .contested =
                                  interleaves(interaction) && !has_role_in_use(interaction)};
    int64_t position = position_ready(interaction);
    for (size_t i = 0; i < step->lanes.count; i++) {
        const struct lane *lane = lane_at(interaction, step->lanes.items[i], position);
        if (lane->entity)
            consider_all(&contest, lane);
    }
    if (contest.contested && !contest.winner && !yields) {
        journal_set_int(&sim->journal, interaction->row, FIELD_INTERACTION_TURN, sim->now_us);
        cohort_note(sim, interaction);
    }
    return contest.winner;
}
