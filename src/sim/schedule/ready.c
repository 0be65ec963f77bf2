/* Tests whether a step may start. lane.h has the rules. */
#include "sim/schedule/arrivals.h"
#include "sim/schedule/interaction.h"
#include "sim/schedule/lineup.h"

bool lanes_claims_allow(const struct interaction *interaction, int64_t position) {
    struct maybe_int index = interaction->program->claims_lane;
    const struct lane *claims = index.set ? interaction->lanes[index.value] : NULL;
    if (!claims || !claims->fields->next || position < claims->fields->next)
        return true;
    return position == claims->fields->next && claim_may_start(interaction, position);
}

/* The order of `busy` is not in the rows, so it must not decide. */
const struct lane *lane_occupant(const struct lane *lane) {
    const struct lane *first = NULL;
    LIST_EACH (other, &lane->entity->busy, struct lane, in_busy) {
        if (!(other->fields->mask & lane->fields->mask))
            continue;
        bool is_own = other->interaction == lane->interaction;
        if (!first || (is_own == (first->interaction == lane->interaction)
                           ? other->fields->mask < first->fields->mask
                           : is_own))
            first = other;
    }
    return first;
}

/* A role that has yet to be spawned may have no entity, and so no queue to order its lanes. */
static const struct lane *earlier_of_spawned(const struct lane *lane) {
    const struct interaction *interaction = lane->interaction;
    const struct ref *own = &interaction->program->lanes.items[lane_index(lane)];
    if (own->kind != REF_ROLE || own->role < interaction->program->declared_roles)
        return NULL;
    struct indexes siblings = interaction->program->role_lanes[own->role];
    for (size_t i = 0; i < siblings.count; i++) {
        const struct lane *other = interaction->lanes[siblings.items[i]];
        if (other && other->fields->next && other->fields->next < lane->fields->next)
            return other;
    }
    return NULL;
}

/* A late role is taken whole, so until then even its different parts keep their order. */
const struct lane *lane_earlier_sibling(const struct lane *lane) {
    if (!lane_player(lane))
        return earlier_of_spawned(lane);
    LINEUP_EACH_OF (other, lane_player(lane), lane->interaction) {
        if (other->fields->next && other->fields->next < lane->fields->next &&
            (lane->expected || (other->fields->mask & lane->fields->mask)))
            return other;
    }
    return NULL;
}

bool lane_is_first(const struct lane *lane) {
    return !(lane->entity && lineup_blocker(lane)) && !lane_earlier_sibling(lane);
}

bool lane_is_free_for(const struct lane *lane, int64_t position) {
    const struct entity *entity = lane->entity;
    if (!lane_is_at(lane, position) ||
        (entity && ((entity->row && entity->fields->held) || lane_occupant(lane))))
        return false;
    return lane_is_first(lane);
}

bool lane_is_clear(const struct lane *lane) {
    if (!lane->entity)
        return true;
    LIST_EACH (other, &lane->entity->busy, struct lane, in_busy) {
        if ((other->fields->mask & lane->fields->mask) && other->interaction != lane->interaction)
            return false;
    }
    return !lineup_blocker(lane);
}

bool lane_awaits_others(const struct lane *waiting) {
    const struct interaction *interaction = waiting->interaction;
    int64_t position = waiting->fields->next;
    const struct step *step = lane_step_at(interaction->program, position);
    bool awaits = false;
    bool first = true;
    for (size_t i = 0; i < step->lanes.count; i++) {
        if (indexes_have(step->renews, step->lanes.items[i]))
            continue;
        const struct lane *lane = lane_at(interaction, step->lanes.items[i], position);
        const struct lane *occupant = lane->entity ? lane_occupant(lane) : NULL;
        if (!lane_is_at(lane, position) || (occupant && occupant->interaction == interaction))
            return false;
        awaits |= occupant != NULL;
    }
    for (size_t i = 0; i < step->lanes.count && awaits && first; i++) {
        const struct lane *lane = lane_at(interaction, step->lanes.items[i], position);
        first = !lane->entity || indexes_have(step->renews, step->lanes.items[i]) ||
                lane_is_first(lane);
    }
    return awaits && first && lanes_claims_allow(interaction, position);
}

static bool can_start(const struct interaction *interaction, const struct step *step,
                      int64_t position) {
    for (size_t i = 0; i < step->lanes.count; i++)
        if (!indexes_have(step->renews, step->lanes.items[i]) &&
            !lane_is_free_for(lane_at(interaction, step->lanes.items[i], position), position))
            return false;
    /* Jumping back reuses positions, so earlier copies must have finished with them. */
    return !(step->skips < 0 && copies_remain(interaction, step)) &&
           lanes_claims_allow(interaction, position);
}

/* Returns the earliest copy's step that can start, or 0. A step that cannot start is not tried
 * again until its lane is woken, so waiting copies cost nothing. */
static int64_t copies_ready(const struct interaction *interaction) {
    for (struct copies *copies = interaction->copies; copies && copies->candidates.entries.count;) {
        int64_t position = heap_least_key(&copies->candidates);
        if (can_start(interaction, lane_step_at(interaction->program, position), position))
            return position;
        heap_pop(&copies->candidates, position);
    }
    return 0;
}

/* A step that must wait for a claim above it ends the search, since all the later ones must too. */
static int64_t arrivals_ready(const struct interaction *interaction) {
    const struct program *program = interaction->program;
    const struct lane *claims =
        program->claims_lane.set ? interaction->lanes[program->claims_lane.value] : NULL;
    int64_t last = claims && claims->fields->next ? claims->fields->next : INT64_MAX;
    int64_t position = arrivals_next(interaction->arrivals, 0);
    for (; position && position <= last; position = arrivals_next(interaction->arrivals, position))
        if (can_start(interaction, lane_step_at(program, position), position))
            return position;
    return 0;
}

int64_t lanes_ready(const struct interaction *interaction) {
    if (interaction->arrivals)
        return arrivals_ready(interaction);
    const struct program *program = interaction->program;
    int64_t earliest = copies_ready(interaction);
    for (size_t i = 0; i < program->lanes.count; i++) {
        const struct lane *lane = interaction->lanes[i];
        int64_t position = lane && !lane->fields->step ? lane->fields->next : 0;
        if (!position || (earliest && position >= earliest))
            continue;
        /* Try each step only from its first lane, unless that lane may be a copy's. */
        const struct step *step = lane_step_at(program, position);
        if ((step->lanes.items[0] == i || respawn_of_lane(program, step->lanes.items[0])) &&
            can_start(interaction, step, position))
            earliest = position;
    }
    return earliest;
}
