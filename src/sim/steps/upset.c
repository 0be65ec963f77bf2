/* Finds who is upset by a move or a removal. A move is noticed in the middle of another step, so
 * its cancels wait for an alarm that comes before anything else at that instant. */
#include "sim/steps/upset.h"

#include "base/sort.h"
#include "sim/schedule/interaction.h"
#include "sim/state/carried.h"
#include "sim/steps/claim.h"
#include "sim/steps/follow.h"
#include "sim/steps/in_range.h"
#include "sim/steps/meeting.h"

struct upset {
    int64_t interaction, thing_order, serial;
    char *reason;
    struct asker asker;
};

struct upsets {
    VEC(struct upset) pending;
    struct alarm due;
};

static int by_interaction(const void *first, const void *second) {
    const struct upset *a = first;
    const struct upset *b = second;
    if (a->interaction != b->interaction)
        return compare_numbers(a->interaction, b->interaction);
    return a->thing_order != b->thing_order ? compare_numbers(a->thing_order, b->thing_order)
                                            : compare_numbers(a->serial, b->serial);
}

static void cancel_pending(struct sim *sim, struct alarm *alarm) {
    struct upset *items = sim->upsets->pending.items;
    size_t count = sim->upsets->pending.count;
    struct asker outer = sim->asker;
    heap_remove(&sim->alarms, &alarm->node);
    *sim->upsets = (struct upsets){0};
    sort_items(items, count, sizeof *items, by_interaction);
    for (size_t i = 0; i < count; i++) {
        struct interaction *upset = map_get(&sim->interactions, (uint64_t)items[i].interaction);
        sim->asker = items[i].asker;
        if (upset && !upset->fields->outcome)
            cancel_because(sim, upset, items[i].reason);
        pool_free(&sim->pool, items[i].reason);
    }
    pool_free(&sim->pool, items);
    sim->asker = outer;
}

void upset_cancel(struct sim *sim, const struct interaction *interaction,
                  const struct entity *thing, const char *reason) {
    if (!sim->upsets)
        sim->upsets = POOL_NEW(&sim->pool, struct upsets);
    struct upsets *upsets = sim->upsets;
    struct upset upset = {interaction->id, thing->order, (int64_t)upsets->pending.count,
                          pool_copy_text(&sim->pool, reason), sim->asker};
    VEC_PUSH(&sim->pool, &upsets->pending, upset);
    upsets->due.fire = cancel_pending;
    heap_set(&sim->pool, &sim->alarms, &upsets->due.node, sim->now_us, -1);
}

void upset_by(struct sim *sim, const struct interaction *interaction, const struct entity *thing,
              const char *what) {
    struct attempt words = {.sim = sim};
    attempt_fail(&words, OUTCOME_CANCELLED, thing->name, what);
    upset_cancel(sim, interaction, thing, words.reason);
}

/* ---- Who has arrived */

/* The routes of an interaction that lead to one thing. */
struct routes_to {
    struct sim *sim;
    const struct interaction *interaction;
    const struct entity *thing;
    bool is_ahead;   /* one is still to come */
    int64_t near_mm; /* the greatest `near` */
};

static void find_routes(struct routes_to *routes, struct block block) {
    const struct interaction *interaction = routes->interaction;
    for (const struct step *step = block.steps; block.count--; step++) {
        find_routes(routes, step->body);
        if (step->kind != STEP_ROUTE ||
            role_of(routes->sim, interaction, &step->to).entity != routes->thing)
            continue;
        const struct lane *lane = interaction->lanes[step->subject_lane];
        int64_t next = lane ? lane->fields->next : 0;
        routes->near_mm = fixed_max(routes->near_mm, step->near_mm);
        routes->is_ahead |=
            next && lane_step_at(interaction->program, next)->number <= step->number;
    }
}

static bool is_within(const struct sim *sim, const struct entity *user, struct entity *thing,
                      int64_t reach_mm) {
    struct point feet = pose_position(sim, user);
    const struct solid *solid = thing->kind->solid;
    int64_t size_mm = solid ? fixed_max(solid->size.x, solid->size.z) / 2 : 0;
    bool within = is_in_range(sim->world, feet, pose_position(sim, thing), reach_mm + size_mm);
    for (size_t i = 0; !within && i < thing->kind->parts.count; i++) {
        struct resolved_role part = {.entity = thing, .part = thing->kind->parts.items[i].name};
        struct spot spot;
        within =
            role_spot(sim, part, &spot) && is_in_range(sim->world, feet, spot.approach, reach_mm);
    }
    return within;
}

/* Returns whether the lane's entity has arrived at the thing, and has not walked off again. Without
 * a route that says so, it must be standing in reach with no such route to come. */
static bool has_arrived(const struct lane *lane, struct entity *thing,
                        const struct routes_to *routes) {
    const struct pursuit *pursuit = &lane->fields->pursuit;
    const struct entity *user = lane->entity;
    if (text_equal(pursuit->target, thing->name))
        return pursuit->arrived;
    if (pose_carries(user, thing))
        return true;
    return user->kind->actor && !routes->is_ahead && !walking_lane(user) &&
           is_within(routes->sim, user, thing, fixed_max(routes->near_mm + 1, ARMS_REACH_MM));
}

/* A user who is moved together with the thing is still at it. If that user carries it, the
 * interaction's other actors do not count. */
static bool is_parted(struct sim *sim, const struct interaction *holder, struct entity *thing,
                      const struct entity *moved) {
    struct routes_to routes = {.sim = sim, .interaction = holder, .thing = thing};
    struct lane_list lanes = lanes_list(sim, holder);
    bool parted = false;
    find_routes(&routes, holder->program->steps);
    for (size_t i = 0; i < lanes.count; i++) {
        const struct entity *user = lanes.items[i]->entity;
        if (!entity_is_alive(user) || user == thing)
            continue;
        if (!pose_carries(moved, user))
            parted = parted || has_arrived(lanes.items[i], thing, &routes);
        else if (user->kind->actor && pose_carries(user, thing))
            return false;
    }
    return parted;
}

void upset_move(struct sim *sim, struct entity *moved, int64_t by) {
    if (!sim->journal.rows[TABLE_CLAIMS].first)
        return;
    for (struct entity *thing = moved; thing; thing = carried_next(moved, thing)) {
        struct claim_holders holders = claim_holders(sim, thing);
        for (size_t i = 0; i < holders.count; i++) {
            const struct interaction *holder = holders.items[i];
            if (holder->id != by && !holder->fields->outcome &&
                is_parted(sim, holder, thing, moved))
                upset_by(sim, holder, thing, "was moved");
        }
    }
}

void upset_removal(struct sim *sim, struct entity *removed, int64_t by) {
    struct claim_holders holders = claim_holders(sim, removed);
    for (size_t i = 0; i < holders.count; i++)
        if (holders.items[i]->id != by)
            upset_by(sim, holders.items[i], removed, "was removed");
    LIST_EACH (follower, &removed->followers, struct follower, in_target) {
        if (follower->lane->interaction->id != by &&
            (!follower_pursuit(follower)->awaits || meeting_of(follower).position))
            upset_by(sim, follower->lane->interaction, removed, "was removed");
    }
    if (sim->upsets && sim->upsets->pending.count)
        cancel_pending(sim, &sim->upsets->due);
    while (removed->followers.first)
        follow_abandon(sim, OWNER_OF(removed->followers.first, struct follower, in_target)->lane);
}
