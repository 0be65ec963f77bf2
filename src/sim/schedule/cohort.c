/* Sorts the interleavers of crowded entities into cohorts, and wakes one member at a time. */
#include "sim/schedule/cohort.h"

#include "base/hash.h"
#include "base/sort.h"
#include "sim/schedule/interaction.h"
#include "sim/schedule/lineup.h"

static bool is_crowded(const struct lane *lane) {
    return lane->entity && lineup_is_crowded(lane->entity);
}

/* The hash only finds a cohort in a map, so an address in it decides nothing. */
static uint64_t hash_lane(uint64_t hash, const struct lane *lane) {
    return hash_number(hash ^ (uint64_t)lane->fields->mask, (uintptr_t)lane->entity);
}

/* What a step waits for, other than steps in progress on crowded entities. */
enum hindrance { BY_NOTHING = 0, BY_OTHERS_STEP = 1, BY_OWN_STEP = 2, BY_ANYTHING = 4 };

static unsigned hindrance_of(const struct lane *lane, int64_t position) {
    const struct lane *occupant = lane->entity ? lane_occupant(lane) : NULL;
    if (occupant)
        return BY_ANYTHING |
               (occupant->interaction == lane->interaction ? BY_OWN_STEP : BY_OTHERS_STEP);
    return lane_is_free_for(lane, position) ? BY_NOTHING : BY_ANYTHING;
}

/* Returns a hash of what decides whether the step is ready, or awaits others. Returns 0 if it can
 * be neither until the interaction is noted again. */
static uint64_t hash_step(const struct interaction *interaction, const struct step *step,
                          int64_t position) {
    uint64_t hash = step_takes_time(step);
    unsigned hindrance = BY_NOTHING;
    for (size_t i = 0; i < step->lanes.count; i++) {
        if (indexes_have(step->renews, step->lanes.items[i]))
            continue;
        const struct lane *lane = interaction->lanes[step->lanes.items[i]];
        if (!lane_is_at(lane, position) || (lane->entity && !lane_is_first(lane)))
            return 0;
        if (is_crowded(lane))
            hash = hash_lane(hash, lane);
        else
            hindrance |= hindrance_of(lane, position);
    }
    return lanes_claims_allow(interaction, position) ? hash_number(hash, hindrance) | 1 : 0;
}

/* Whose step occupies such a lane depends on the others' steps too. */
static bool overlaps_own_step(const struct lane *lane) {
    LINEUP_EACH_OF (other, lane->entity, lane->interaction) {
        if (other != lane && other->fields->step && (other->fields->mask & lane->fields->mask))
            return true;
    }
    return false;
}

struct next_step {
    int64_t position;
    uint64_t hash;
};

static int by_position(const void *a, const void *b) {
    return compare_numbers(((const struct next_step *)a)->position,
                           ((const struct next_step *)b)->position);
}

/* The earliest step that is ready is the one that contends, so the order of the steps counts. */
static uint64_t hash_steps(struct sim *sim, const struct interaction *interaction, uint64_t hash) {
    const struct program *program = interaction->program;
    struct next_step *steps = SCRATCH(sim, struct next_step, program->lanes.count);
    size_t count = 0;
    for (size_t i = 0; i < program->lanes.count; i++) {
        const struct lane *lane = interaction->lanes[i];
        int64_t position = lane && !lane->fields->step ? lane->fields->next : 0;
        const struct step *step = position ? lane_step_at(program, position) : NULL;
        uint64_t own =
            step && step->lanes.items[0] == i ? hash_step(interaction, step, position) : 0;
        if (own)
            steps[count++] = (struct next_step){position, own};
    }
    sort_items(steps, count, sizeof *steps, by_position);
    for (size_t i = 0; i < count; i++)
        hash = hash_number(hash, steps[i].hash);
    return hash;
}

/* Keeps only the lanes that have a step left on a crowded entity. */
static struct lane_list crowded_lanes(struct sim *sim, const struct interaction *interaction) {
    struct lane_list lanes = lanes_list(sim, interaction);
    size_t count = 0;
    for (size_t i = 0; i < lanes.count; i++)
        if (lanes.items[i]->fields->next && is_crowded(lanes.items[i]))
            lanes.items[count++] = lanes.items[i];
    return (struct lane_list){lanes.items, count};
}

/* One whose next steps cannot be summed up gets a cohort of its own. */
static uint64_t key_of(struct sim *sim, const struct interaction *interaction,
                       struct lane_list crowded) {
    bool alone = interaction->program->respawns != NULL;
    uint64_t hash = 0;
    for (size_t i = 0; i < crowded.count; i++) {
        hash = hash_lane(hash, crowded.items[i]);
        alone |= overlaps_own_step(crowded.items[i]);
    }
    return alone ? hash_number(~hash, (uint64_t)interaction->id)
                 : hash_steps(sim, interaction, hash);
}

static struct cohort *cohort_with(struct sim *sim, uint64_t key, struct lane_list crowded) {
    struct cohort *cohort = map_get(&sim->scheduler.cohorts, key);
    if (cohort)
        return cohort;
    cohort = pool_alloc(&sim->pool, 1, sizeof *cohort + crowded.count * sizeof *cohort->seats);
    cohort->key = key;
    for (size_t i = 0; i < crowded.count; i++) {
        struct list *cohorts = &crowded.items[i]->entity->lineup.cohorts;
        if (cohorts->last &&
            OWNER_OF(cohorts->last, struct cohort_seat, in_entity)->cohort == cohort)
            continue;
        struct cohort_seat *seat = &cohort->seats[cohort->seat_count++];
        *seat = (struct cohort_seat){.cohort = cohort, .entity = crowded.items[i]->entity};
        list_append(cohorts, &seat->in_entity);
    }
    map_put(&sim->pool, &sim->scheduler.cohorts, key, cohort);
    return cohort;
}

static struct interaction *oldest_of(const struct cohort *cohort) {
    return OWNER_OF(cohort->members.root->least, struct interaction, in_cohort);
}

static void stir_from(struct sim *sim, struct cohort *cohort, const struct interaction *member) {
    heap_set(&sim->pool, &sim->scheduler.stirred, &cohort->stirred, member->id, 0);
}

void cohort_leave(struct sim *sim, struct interaction *interaction) {
    struct scheduler *scheduler = &sim->scheduler;
    struct cohort *cohort = interaction->cohort;
    list_remove(&scheduler->ungrouped, &interaction->in_ungrouped);
    if (!cohort)
        return;
    interaction->cohort = NULL;
    tree_remove(&cohort->members, &interaction->in_cohort);
    if (cohort->members.root) {
        if (cohort->stirred.place)
            stir_from(sim, cohort, oldest_of(cohort));
        return;
    }
    heap_remove(&scheduler->stirred, &cohort->stirred);
    for (size_t i = 0; i < cohort->seat_count; i++)
        list_remove(&cohort->seats[i].entity->lineup.cohorts, &cohort->seats[i].in_entity);
    map_put(&sim->pool, &scheduler->cohorts, cohort->key, NULL);
    pool_free(&sim->pool, cohort);
}

/* Returns whether the interaction has moved to another cohort, or to none. */
static bool regroup(struct sim *sim, struct interaction *interaction) {
    struct lane_list crowded = crowded_lanes(sim, interaction);
    struct cohort *former = interaction->cohort;
    struct cohort *cohort =
        crowded.count ? cohort_with(sim, key_of(sim, interaction, crowded), crowded) : NULL;
    if (cohort != former) {
        /* It was woken with its cohort, and must stay awake without it. */
        if (former && former->stirred.place)
            interaction_wake(sim, interaction);
        cohort_leave(sim, interaction);
    }
    list_remove(&sim->scheduler.ungrouped, &interaction->in_ungrouped);
    interaction->cohort = cohort;
    if (cohort)
        tree_set(&cohort->members, &interaction->in_cohort, turn_key(interaction));
    return cohort != former;
}

void cohorts_refresh(struct sim *sim) {
    while (sim->scheduler.ungrouped.first)
        regroup(sim, OWNER_OF(sim->scheduler.ungrouped.first, struct interaction, in_ungrouped));
}

/* A cohort that is kept gives up its own roles when it is woken. So that this ends, it is offered a
 * role only once in each state. */
static bool takes_offer(const struct sim *sim, struct cohort *cohort) {
    int64_t state = sim->journal.writes[TABLE_WAITS] + sim->journal.writes[TABLE_INTERACTIONS];
    bool is_new = cohort->offered_in != state;
    cohort->offered_in = state;
    return is_new && lanes_ready(oldest_of(cohort));
}

void cohorts_wake(struct sim *sim, const struct entity *entity, bool only_ready) {
    LIST_EACH (seat, &entity->lineup.cohorts, struct cohort_seat, in_entity) {
        struct interaction *oldest = oldest_of(seat->cohort);
        if (only_ready && !takes_offer(sim, seat->cohort))
            continue;
        if (!oldest->program->respawns) {
            stir_from(sim, seat->cohort, oldest);
            continue;
        }
        LINEUP_EACH_OF (lane, entity, oldest) {
            lineup_wake_lane(sim, lane);
        }
    }
}

/* Returns the oldest member for whose ready step no crowded entity is reserved, or NULL. */
static struct interaction *oldest_unreserved(const struct cohort *cohort, const struct step *step) {
    struct tree_key limit = {INT64_MAX, 0, 0};
    for (size_t i = 0; i < step->lanes.count && step_takes_time(step); i++) {
        const struct lane *lane = oldest_of(cohort)->lanes[step->lanes.items[i]];
        const struct interaction *reserver = is_crowded(lane) ? turn_reserver(lane, NULL) : NULL;
        if (reserver && tree_key_is_before(turn_key(reserver), limit)) {
            limit = turn_key(reserver);
            limit.minor++; /* nobody is kept waiting by its own reservation */
        }
    }
    return OWNER_OF(tree_least_before(&cohort->members, limit), struct interaction, in_cohort);
}

/* Wakes the oldest member that can start a step, if its id is `due`. If it is later, others may act
 * first, so the cohort is only put off until then. */
static void deliver(struct sim *sim, struct cohort *cohort, int64_t due) {
    struct interaction *oldest = oldest_of(cohort);
    int64_t position = lanes_ready(oldest);
    if (!position && regroup(sim, oldest))
        return;
    const struct step *step = position ? lane_step_at(oldest->program, position) : NULL;
    struct interaction *chosen = step ? oldest_unreserved(cohort, step) : NULL;
    if (chosen && turn_is_open(chosen)) {
        stir_from(sim, cohort, chosen);
        if (chosen->id <= due)
            interaction_wake(sim, chosen);
        return;
    }
    heap_remove(&sim->scheduler.stirred, &cohort->stirred);
    if (!chosen) /* so that it gives up what the cohort no longer reserves */
        interaction_wake(sim, oldest);
    /* A role that is not crowded is reserved, which says nothing about the other members. */
    for (struct interaction *member = chosen ? cohort_first(cohort) : NULL; member;
         member = cohort_next(member))
        if (member == oldest || turn_is_open(member))
            interaction_wake(sim, member);
}

void cohorts_deliver(struct sim *sim) {
    struct heap *stirred = &sim->scheduler.stirred;
    cohorts_refresh(sim);
    while (heap_least_key(stirred) < heap_least_key(&sim->ready))
        deliver(sim, OWNER_OF(stirred->entries.items[0].node, struct cohort, stirred),
                heap_least_key(stirred));
}
