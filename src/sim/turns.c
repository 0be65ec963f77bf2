/* Taking turns: who goes next where an interaction that interleaves shares a role with others. */
#include "sim/turns.h"

static bool takes_time(const struct step *step) {
    return step->kind == STEP_ROUTE || step->kind == STEP_PLAY || step->kind == STEP_WAIT ||
           step->kind == STEP_MOVE;
}

/* The one whose last turn was longest ago; then one that interleaves; then in the order asked. */
static bool is_before(const struct interaction *a, const struct interaction *b) {
    if (a->is->turn_us != b->is->turn_us)
        return a->is->turn_us < b->is->turn_us;
    return interleaves(a) == interleaves(b) ? a->id < b->id : interleaves(a);
}

struct contest {
    const struct interaction *own;
    struct interaction *winner; /* if another */
    bool contested;
};

/* A step that takes no time belongs with the one before it, so nothing comes between them. */
static void consider(struct contest *contest, const struct lane *own, const struct lane *other) {
    struct interaction *rival = other->interaction;
    if (rival == contest->own || !(other->is->mask & own->is->mask))
        return;
    contest->contested = true;
    int64_t position = lanes_ready(rival);
    if (position &&
        (!takes_time(lane_step_at(rival->program, position)) || is_before(rival, contest->own)) &&
        (!contest->winner || is_before(rival, contest->winner)))
        contest->winner = rival;
}

static void consider_all(struct contest *contest, const struct lane *own) {
    LIST_EACH (other, &own->entity->interleaving, struct lane, in_interleaving) {
        consider(contest, own, other);
    }
    if (!interleaves(contest->own))
        return;
    const struct interaction *whole = NULL; /* nothing else behind it can be ready */
    LIST_EACH (other, &own->entity->queued, struct lane, in_queued) {
        if (whole && other->interaction != whole)
            break;
        consider(contest, own, other);
        if (other->is->mask == MASK_WHOLE)
            whole = other->interaction;
    }
}

struct interaction *turn_take(struct sim *sim, struct interaction *interaction,
                              const struct step *step) {
    if (!takes_time(step))
        return NULL;
    struct contest contest = {.own = interaction, .contested = interleaves(interaction)};
    for (size_t i = 0; i < step->lanes.count; i++)
        if (interaction->lanes[step->lanes.items[i]]->entity)
            consider_all(&contest, interaction->lanes[step->lanes.items[i]]);
    if (contest.contested && !contest.winner)
        journal_set_int(&sim->journal, interaction->row, FIELD_INTERACTION_TURN, sim->now_us);
    return contest.winner;
}
