/* Halts walkers at closed doors, and lets them through. */

#include "render/activity.h"
#include "render/door.h"
#include "render/drift.h"
#include "render/job.h"
#include "render/shown_entity.h"
#include "render/walk.h"

enum { BRUSH_MM = 5 }; /* a walker that halts at a door may be this far inside, by rounding */

static struct door_spans spans_of(struct render *render, const struct world *world,
                                  const struct course *course) {
    return world_door_spans(world, course->points, course->times_us.items, &render->scratch);
}

static void add(struct render *render, struct transit_list *list, struct door_span span,
                struct door_transit transit) {
    transit.door = door_numbered(render, span.door);
    transit.enter_us += span.enter_us;
    transit.leave_us += span.leave_us;
    list->items[list->count] = transit;
    list_append(&transit.door->transits, &list->items[list->count++].in_door);
}

static struct walk_transits *transits_of(struct walk *walk) {
    if (!walk->transits)
        walk->transits = JOB_NEW(walk->activity.job, struct walk_transits, 1);
    return walk->transits;
}

/* These two leave out the doors that the walker has left by `played_us`. */
static void lay_out_route(struct render *render, struct walk *walk, int64_t played_us) {
    struct job *job = walk->activity.job;
    struct door_spans spans = spans_of(render, render->world, &walk->route);
    struct transit_list *list = &transits_of(walk)->route;
    list->items = JOB_NEW(job, struct door_transit, spans.count);
    for (size_t i = 0; i < spans.count && spans.items[i].enter_us < walk->end_us; i++)
        if (spans.items[i].leave_us > played_us)
            add(render, list, spans.items[i],
                (struct door_transit){.walk = walk,
                                      .reached_us = job->op.stamp_us + spans.items[i].enter_us});
}

static void lay_out_detour(struct render *render, struct walk *walk, int64_t played_us) {
    if (!walk->detour.points.count || !render->doors)
        return;
    struct door_spans spans = spans_of(render, render->world, &walk->detour);
    if (!spans.count)
        return;
    struct transit_list *list = &transits_of(walk)->detour;
    int64_t start_us = walk->rejoin_us - course_duration_us(&walk->detour);
    list->items = pool_alloc(&render->pool, spans.count, sizeof *list->items);
    for (size_t i = 0; i < spans.count; i++)
        if (spans.items[i].leave_us > walk_time_for_us(walk, BRUSH_MM) &&
            start_us + spans.items[i].leave_us > played_us)
            add(render, list, spans.items[i],
                (struct door_transit){.walk = walk,
                                      .enter_us = start_us,
                                      .leave_us = start_us,
                                      .reached_us = render->now_us,
                                      .on_detour = true});
}

void transits_lay_out(struct render *render, struct walk *walk) {
    lay_out_route(render, walk, INT64_MIN);
}

static void stop_halting(struct door_transit *transit) {
    if (transit->halted_in)
        list_remove(transit->halted_in, &transit->in_halted);
    transit->halted_in = NULL;
    if (transit->walk->halted_at == transit)
        transit->walk->halted_at = NULL;
}

static void finish(struct render *render, struct door_transit *transit) {
    stop_halting(transit);
    list_remove(&transit->door->transits, &transit->in_door);
    jobs_wake(render, &transit->waiters);
    if (transit->holds)
        door_release(render, transit->door);
}

/* Keeps only the first `count` transits. */
static void shorten(struct render *render, struct transit_list *list, size_t count) {
    for (; list->count > count; list->count--)
        if (list->count > list->left)
            finish(render, &list->items[list->count - 1]);
    list->entered = list->entered < count ? list->entered : count;
    list->left = list->left < count ? list->left : count;
}

void transits_cut(struct render *render, struct walk *walk) {
    if (!walk->transits)
        return;
    struct transit_list *route = &walk->transits->route;
    size_t kept = route->count;
    while (kept && route->items[kept - 1].enter_us >= walk->end_us)
        kept--;
    shorten(render, route, kept);
}

static void drop_detours_transits(struct render *render, struct walk *walk) {
    if (!walk->transits)
        return;
    shorten(render, &walk->transits->detour, 0);
    pool_free(&render->pool, walk->transits->detour.items);
    walk->transits->detour.items = NULL;
}

void transits_follow_detour(struct render *render, struct walk *walk) {
    /* A detour may set the playhead back to before the door at which the walker was halted. */
    if (walk->halted_at && walk->activity.head.played_us < walk->halted_at->enter_us)
        stop_halting(walk->halted_at);
    drop_detours_transits(render, walk);
    lay_out_detour(render, walk, INT64_MIN);
}

static struct door_transit *next_reached(const struct transit_list *list, int64_t played_us) {
    struct door_transit *next = list->entered < list->count ? &list->items[list->entered] : NULL;
    return next && next->enter_us <= played_us ? next : NULL;
}

struct door_transit *transits_reached(const struct walk *walk, int64_t played_us) {
    return walk->transits ? next_reached(&walk->transits->route, played_us) : NULL;
}

/* Returns when the operations stamped `stamp_us` enter the queue, if that is still to come. Returns
 * NEVER_US if their tick has not been submitted. */
static int64_t arrival_us_of(const struct render *render, int64_t stamp_us) {
    if (stamp_us >= render->submitted_until_us)
        return NEVER_US;
    int64_t tick = tick_containing(stamp_us, render->content->tick_rate);
    size_t low = render->next_late_tick;
    for (size_t high = render->late_ticks.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (render->late_ticks.items[middle].tick > tick)
            high = middle;
        else
            low = middle + 1;
    }
    return low > render->next_late_tick ? render->late_ticks.items[low - 1].at_us : 0;
}

static void retry_at(struct render *render, struct list *halted, struct door_transit *transit,
                     int64_t due_us) {
    list_remove(halted, &transit->in_halted);
    transit->halted_in = NULL;
    transit->retry_us = due_us;
    activity_wake_at(render, &transit->walk->activity, due_us);
}

void transits_wake(struct render *render, struct list *halted) {
    while (halted->first)
        retry_at(render, halted, OWNER_OF(halted->first, struct door_transit, in_halted),
                 render->now_us);
}

void transits_note_tick(struct render *render, int64_t tick, int64_t due_us) {
    while (render->next_late_tick < render->late_ticks.count &&
           render->late_ticks.items[render->next_late_tick].at_us <= render->now_us)
        render->next_late_tick++;
    if (render->next_late_tick == render->late_ticks.count)
        render->next_late_tick = render->late_ticks.count = 0;
    if (due_us > tick_start_us(tick, render->content->tick_rate))
        VEC_PUSH(&render->pool, &render->late_ticks, (struct arrival){tick, due_us});
    for (struct link *link = render->halted.first; link;) {
        struct door_transit *transit = OWNER_OF(link, struct door_transit, in_halted);
        link = link->next;
        if (transit->reached_us < render->submitted_until_us)
            retry_at(render, &render->halted, transit, due_us);
    }
}

static bool halt(struct render *render, struct door_transit *transit, struct list *list,
                 int64_t retry_us, struct blame blame) {
    transit->walk->halted_at = transit;
    transit->retry_us = retry_us;
    transit->halted_in = list;
    if (list)
        list_append(list, &transit->in_halted);
    drift_blame(render, transit->walk->activity.entity, blame);
    return true;
}

/* The operations on a closed door that the simulation had done when the walker reached it, and that
 * have not been shown yet. */
struct openers {
    struct job *own, *other_walkers, *step, *unlocking;
};

static struct openers openers_for(const struct door_transit *transit) {
    const struct shown_door *door = transit->door;
    struct openers found = {0};
    LIST_EACH (job, &door->jobs, struct job, in_door) {
        const struct op *op = &job->op;
        if (job->withdrawn || job->shown_early || op->stamp_us > transit->reached_us)
            continue;
        if (op->locked.set && !op->locked.value && write_before(door->locking, write_of(op)))
            found.unlocking = job;
        if (!op->open.value || !write_before(door->opening, write_of(op)))
            continue;
        if (!op->source)
            found.step = job;
        else if (op->cause == transit->walk->activity.job->op.id)
            found.own = job;
        else
            found.other_walkers = job;
    }
    return found;
}

static bool is_shown(const struct door_transit *transit) {
    const struct activity *walker = &transit->walk->activity;
    return walker->entity->exists && shown_entity_is_moved_by(walker->entity, &walker->job->op);
}

bool transit_must_wait(struct render *render, struct door_transit *transit) {
    const struct door *shown = door_shown(render, transit->door);
    stop_halting(transit);
    if (shown->open || !is_shown(transit))
        return false;
    int64_t arrival_us = arrival_us_of(render, transit->reached_us);
    if (arrival_us > render->now_us)
        return halt(render, transit, arrival_us == NEVER_US ? &render->halted : NULL, arrival_us,
                    (struct blame){.cause = CAUSE_STALL});
    struct openers openers = openers_for(transit);
    const struct job *awaited = shown->locked ? openers.unlocking : NULL;
    if (!awaited && !openers.own && !openers.other_walkers)
        awaited = openers.step;
    if (awaited && !transit->patient_until_us.set)
        transit->patient_until_us = SOME_INT(render->now_us + TRANSIT_PATIENCE_US);
    if (awaited && render->now_us < transit->patient_until_us.value)
        return halt(render, transit, &transit->door->halted, transit->patient_until_us.value,
                    (struct blame){CAUSE_PARTNER, awaited->op.id, transit->door->name});
    if (!openers.own && openers.other_walkers)
        door_open_early(render, openers.other_walkers, transit->walk->activity.entity->name);
    return false;
}

/* Returns whether a walker who has been turned back starts beyond the middle of the door. */
static bool backs_through(const struct render *render, const struct door_transit *transit) {
    const struct point *points = transit->walk->route.points.items;
    return !transit->enter_us &&
           world_door_at(render->world, points[0]) == transit->door->def->number &&
           !world_can_walk(render->world, points[0], points[1]);
}

/* Any other route that was planned with the door already locked only leaves the door on the
 * walker's side, or brushes it, so the door stays shut. */
static bool stays_shut(const struct render *render, const struct door_transit *transit) {
    const struct shown_door *door = transit->door;
    const struct door *shown = door_shown(render, door);
    struct last_write planned = write_of(&transit->walk->activity.job->op);
    return !shown->open && shown->locked && !transit->on_detour && !transit->patient_until_us.set &&
           write_before(door->opening, planned) && write_before(door->locking, planned) &&
           !backs_through(render, transit);
}

void transit_enter(struct render *render, struct door_transit *transit) {
    struct walk_transits *all = transit->walk->transits;
    struct shown_door *door = transit->door;
    (transit->on_detour ? &all->detour : &all->route)->entered++;
    transit->entered = true;
    transit->holds = is_shown(transit) && !stays_shut(render, transit);
    jobs_wake(render, &transit->waiters);
    if (!transit->on_detour)
        door->last_reached_us = fixed_max(door->last_reached_us, transit->reached_us);
    if (transit->holds)
        door_hold(render, door, &transit->walk->activity.job->op);
}

static void leave(struct render *render, struct transit_list *list, int64_t played_us) {
    while (list->left < list->entered && list->items[list->left].leave_us <= played_us)
        finish(render, &list->items[list->left++]);
}

void transits_pass(struct render *render, struct walk *walk, int64_t played_us) {
    struct walk_transits *all = walk->transits;
    if (!all)
        return;
    for (struct door_transit *next = NULL; (next = next_reached(&all->detour, played_us));)
        transit_enter(render, next);
    if (played_us >= walk->end_us) {
        shorten(render, &all->route, 0);
        shorten(render, &all->detour, 0);
    }
    leave(render, &all->route, played_us);
    leave(render, &all->detour, played_us);
}

static int64_t next_of(const struct transit_list *list) {
    return fixed_min(list->left < list->entered ? list->items[list->left].leave_us : NEVER_US,
                     list->entered < list->count ? list->items[list->entered].enter_us : NEVER_US);
}

int64_t transits_next_us(const struct walk *walk) {
    const struct walk_transits *all = walk->transits;
    return all ? fixed_min(next_of(&all->route), next_of(&all->detour)) : NEVER_US;
}

/* ---- Reloads */

static bool meets_same_doors(struct render *render, const struct course *course,
                             const struct content *former) {
    if (!course->points.count)
        return true;
    struct door_spans was = spans_of(render, render->former_world, course);
    struct door_spans is = spans_of(render, render->world, course);
    bool same = was.count == is.count;
    for (size_t i = 0; same && i < is.count; i++)
        same = was.items[i].enter_us == is.items[i].enter_us &&
               was.items[i].leave_us == is.items[i].leave_us &&
               text_equal(former->doors.items[was.items[i].door - 1].name,
                          door_numbered(render, is.items[i].door)->name);
    return same;
}

static bool has_lost_door(const struct transit_list *list) {
    for (size_t i = list->left; i < list->count; i++)
        if (!list->items[i].door->def)
            return true;
    return false;
}

static bool still_fits(struct render *render, const struct walk *walk,
                       const struct content *former) {
    const struct walk_transits *all = walk->transits;
    return !(all && (has_lost_door(&all->route) || has_lost_door(&all->detour))) &&
           meets_same_doors(render, &walk->route, former) &&
           meets_same_doors(render, &walk->detour, former);
}

void transits_follow_level(struct render *render, struct walk *walk, const struct content *former) {
    if (still_fits(render, walk, former))
        return;
    struct activity *activity = &walk->activity;
    bool going = activity_is_going(activity);
    bool was_halted = walk->halted_at != NULL;
    int64_t played_us = going ? playhead_at(&activity->head, render->now_us) : INT64_MIN;
    struct walk_transits *all = transits_of(walk);
    shorten(render, &all->route, 0);
    drop_detours_transits(render, walk);
    lay_out_route(render, walk, played_us);
    lay_out_detour(render, walk, played_us);
    if (!going)
        return;
    /* A walker that is already inside a door does not go back to halt at its edge. */
    for (struct door_transit *next = NULL; (next = next_reached(&all->route, played_us - 1));)
        transit_enter(render, next);
    for (struct door_transit *next = NULL; (next = next_reached(&all->detour, played_us));)
        transit_enter(render, next);
    struct door_transit *ahead = next_reached(&all->route, played_us);
    if (was_halted && ahead) {
        walk->halted_at = ahead;
        ahead->retry_us = render->now_us;
    }
    if (was_halted && !ahead)
        activity->kind->pace(render, activity);
    else
        activity->kind->schedule(render, activity);
}
