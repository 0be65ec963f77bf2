/* Indexes pursuits by walker and by target, and schedules their looks. */
#include "sim/following.h"
#include "sim/schedule/lane.h"
#include "sim/state/carried.h"
#include "sim/steps/meeting.h"
#include "sim/steps/quarry.h"

/* Returns a number that orders followers as their lanes' rows are ordered. */
static int64_t rank_of(const struct lane *lane) {
    return (lane->copy ? INT64_C(1) << 59 : lane->interaction->id << LANE_INDEX_BITS) |
           lane->row->key.index;
}

void follow_forget(struct sim *sim, struct lane *lane) {
    struct follower *follower = lane->follower;
    if (!follower)
        return;
    list_remove(&follower->walker->follows, &follower->in_walker);
    if (follower->target)
        list_remove(&follower->target->followers, &follower->in_target);
    heap_remove(&sim->alarms, &follower->glance.node);
    heap_remove(&sim->watches, &follower->look.node);
    pool_free(&sim->pool, follower);
    lane->follower = NULL;
    sim->follower_count--;
}

/* A route that has ended keeps its target only by name, unless a meeting is to come. */
static struct entity *watched_by(struct sim *sim, const struct pursuit *pursuit) {
    return pursuit_is_on(pursuit) || pursuit->awaits ? entity_named(sim, pursuit->target) : NULL;
}

static bool looks_now(const struct sim *sim, const struct follower *follower) {
    size_t place = follower->look.node.place;
    return place && sim->watches.entries.items[place - 1].key <= sim->now_us;
}

void follow_schedule(struct sim *sim, struct follower *follower) {
    const struct lane *lane = follower->lane;
    const struct pursuit *pursuit = follower_pursuit(follower);
    int64_t due_us = fixed_min(pursuit->look_us ? pursuit->look_us : NEVER_US,
                               pursuit->gives_up_us ? pursuit->gives_up_us : NEVER_US);
    if (looks_now(sim, follower))
        return;
    if (due_us == NEVER_US || !pursuit_is_on(pursuit))
        heap_remove(&sim->watches, &follower->look.node);
    else
        watch_set(sim, &follower->look, fixed_max(due_us, sim->now_us), WATCH_FOLLOW,
                  rank_of(lane));
}

/* Lists of followers are in the order of their rows, so that a restore gives the same order.
 * `offset` is that of the list's link in a follower. */
static void enlist(struct list *list, struct follower *follower, size_t offset) {
    struct link *before = NULL;
    for (struct link *link = list->last; link; link = link->previous) {
        const struct follower *other = (const void *)((const char *)link - offset);
        if (rank_of(other->lane) < rank_of(follower->lane))
            break;
        before = link;
    }
    list_insert(list, before, (void *)((char *)follower + offset));
}

static void adopt(struct sim *sim, struct lane *lane) {
    ENSURE(lane->entity);
    const struct pursuit *pursuit = &lane->fields->pursuit;
    struct follower *follower = lane->follower;
    if (!follower) {
        follower = lane->follower = POOL_NEW(&sim->pool, struct follower);
        *follower = (struct follower){.lane = lane,
                                      .walker = lane->entity,
                                      .glance.fire = follow_glance,
                                      .look.fire = follow_look};
        enlist(&lane->entity->follows, follower, offsetof(struct follower, in_walker));
        sim->follower_count++;
    }
    struct entity *target = watched_by(sim, pursuit);
    if (follower->target != target) {
        if (follower->target)
            list_remove(&follower->target->followers, &follower->in_target);
        if (target)
            enlist(&target->followers, follower, offsetof(struct follower, in_target));
    }
    follower->target = target;
    follow_schedule(sim, follower);
}

void follow_set(struct sim *sim, struct lane *lane, const struct pursuit *pursuit) {
    journal_set(&sim->journal, lane->row, FIELD_WAIT_PURSUIT, pursuit);
    if (lane->fields->pursuit.step)
        adopt(sim, lane);
    else
        follow_forget(sim, lane);
}

void follow_drop(struct sim *sim, struct lane *lane) {
    if (lane->fields->pursuit.step)
        follow_set(sim, lane, &(struct pursuit){0});
}

void follow_index(struct sim *sim, struct lane *lane) {
    const struct pursuit *pursuit = &lane->fields->pursuit;
    if (!pursuit->step)
        return;
    if (!lane->entity || (lane->follower && lane->follower->walker != lane->entity) ||
        (pursuit_is_on(pursuit) && pursuit->step != lane->fields->step))
        follow_drop(sim, lane);
    else if (!lane->follower)
        adopt(sim, lane);
}

struct lane *follow_lane(const struct entity *walker) {
    LIST_EACH (follower, &walker->follows, struct follower, in_walker) {
        if (follower->target && pursuit_is_on(follower_pursuit(follower)))
            return follower->lane;
    }
    return NULL;
}

void follow_look_again(struct sim *sim, struct lane *lane) {
    struct follower *follower = lane->follower;
    if (!follower || !follower->target)
        return;
    alarm_set(sim, &follower->glance, sim->now_us, ALARM_FOLLOW, rank_of(lane));
    watch_set(sim, &follower->look, sim->now_us, WATCH_FOLLOW, rank_of(lane));
}

static void wake_followers(struct sim *sim, const struct entity *target) {
    LIST_EACH (follower, &target->followers, struct follower, in_target) {
        follow_look_again(sim, follower->lane);
    }
}

void follow_keep_looks(struct sim *sim, const struct sim *old, const struct entity *former) {
    LIST_EACH (was, &former->follows, struct follower, in_walker) {
        LIST_EACH (follower, &entity_named(sim, former->name)->follows, struct follower,
                   in_walker) {
            int64_t rank = rank_of(follower->lane);
            if (rank != rank_of(was->lane))
                continue;
            follower->reopened_us = was->reopened_us;
            if (was->glance.node.place)
                alarm_set(sim, &follower->glance, old->now_us, ALARM_FOLLOW, rank);
            if (looks_now(old, was))
                watch_set(sim, &follower->look, old->now_us, WATCH_FOLLOW, rank);
        }
    }
}

void follow_refit(struct sim *sim, struct entity *walker) {
    struct lane *lane = follow_lane(walker);
    if (!lane || !lane->fields->pursuit.settled)
        return;
    struct quarry quarry = quarry_of(sim, lane);
    if (!quarry_is_settled(&quarry))
        follow_look_again(sim, lane);
}

void follow_wake(struct sim *sim, struct entity *entity) {
    wake_followers(sim, entity);
    LIST_EACH (follower, &entity->follows, struct follower, in_walker) {
        if (follower_pursuit(follower)->awaits ||
            (follower->lane->fields->until_us == FOLLOW_STANDING_US &&
             !follower_pursuit(follower)->settled && !entity->route))
            follow_look_again(sim, follower->lane);
    }
}

void follow_note_motion(struct sim *sim, struct entity *entity) {
    for (const struct entity *moved = entity; moved && sim->follower_count;
         moved = carried_next(entity, moved))
        wake_followers(sim, moved);
}

void follow_unsettle(struct sim *sim, struct lane *lane) {
    struct pursuit pursuit = lane->fields->pursuit;
    pursuit.awaits |= pursuit.arrived;
    pursuit.settled = pursuit.arrived = false;
    follow_set(sim, lane, &pursuit);
    follow_look_again(sim, lane);
}

/* A user whom somebody else takes away from a thing that it still claims has to go back. */
static bool must_return(struct sim *sim, const struct lane *lane, int64_t by) {
    const struct pursuit *pursuit = &lane->fields->pursuit;
    const struct entity *thing = map_get_text(&sim->entities, pursuit->target);
    return lane->interaction->id != by && thing && claim_is_by(thing, lane->interaction);
}

void follow_note_departure(struct sim *sim, struct entity *walker, int64_t by) {
    for (struct link *link = walker->follows.first; link;) {
        struct follower *follower = OWNER_OF(link, struct follower, in_walker);
        const struct pursuit *pursuit = follower_pursuit(follower);
        link = link->next;
        if (pursuit_is_on(pursuit))
            continue;
        bool meets = pursuit->awaits && meeting_of(follower).position;
        (meets || must_return(sim, follower->lane, by) ? follow_unsettle
                                                       : follow_drop)(sim, follower->lane);
    }
}

/* If its own interaction places it, a meeting is meant to be at a distance. */
void follow_note_placing(struct sim *sim, struct entity *walker, int64_t by) {
    for (struct link *link = walker->follows.first; link;) {
        struct lane *lane = OWNER_OF(link, struct follower, in_walker)->lane;
        const struct pursuit *pursuit = &lane->fields->pursuit;
        link = link->next;
        bool goes_on = pursuit_is_on(pursuit) || (pursuit->awaits && lane->interaction->id != by) ||
                       must_return(sim, lane, by);
        (goes_on ? follow_unsettle : follow_drop)(sim, lane);
    }
}

void follow_abandon(struct sim *sim, struct lane *lane) {
    const struct pursuit *old = &lane->fields->pursuit;
    if (!pursuit_is_on(old) || !old->gives_up_us)
        follow_drop(sim, lane);
    else
        follow_set(sim, lane,
                   &(struct pursuit){.step = old->step, .gives_up_us = old->gives_up_us});
    if (lane->fields->until_us == FOLLOW_STANDING_US)
        lane_cut_short(sim, lane, sim->now_us);
}

void follow_abandon_steps(struct sim *sim, struct interaction *interaction) {
    struct lane_list lanes =
        sim->follower_count ? lanes_list(sim, interaction) : (struct lane_list){0};
    for (size_t i = 0; i < lanes.count; i++) {
        const struct pursuit *pursuit = &lanes.items[i]->fields->pursuit;
        if (pursuit->target && pursuit->step <= interaction->program->steps.span)
            follow_abandon(sim, lanes.items[i]);
    }
}

struct following sim_following(const struct sim *sim, const char *walker) {
    const struct entity *entity = map_get_text(&sim->entities, walker);
    const struct lane *lane = entity ? follow_lane(entity) : NULL;
    return lane
               ? (struct following){lane->follower->target->name, lane->fields->pursuit.lost_us.set}
               : (struct following){0};
}
