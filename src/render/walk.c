/* Moves walkers and flying objects along their courses, with detours and stops. */
#include "render/walk.h"

#include "render/activity.h"
#include "render/crowd/crowd.h"
#include "render/drift.h"
#include "render/job.h"
#include "render/shown_entity.h"

static struct walk *walk_of(const struct activity *activity) {
    return OWNER_OF(activity, struct walk, activity);
}

static bool is_on_detour(const struct walk *walk, int64_t played_us) {
    return walk->detour.points.count && played_us < walk->rejoin_us;
}

static int64_t detour_time_us(const struct walk *walk, int64_t played_us) {
    return played_us - walk->rejoin_us + course_duration_us(&walk->detour);
}

struct point walk_position(const struct walk *walk, int64_t played_us) {
    if (is_on_detour(walk, played_us))
        return course_position(&walk->detour, detour_time_us(walk, played_us));
    return course_position(&walk->route, fixed_min(played_us, walk->end_us));
}

int64_t walk_facing(const struct walk *walk, int64_t played_us) {
    int64_t before = walk->activity.entity->facing;
    if (is_on_detour(walk, played_us))
        return course_facing(&walk->detour, detour_time_us(walk, played_us), before);
    return course_facing(&walk->route, fixed_min(played_us, walk->end_us), before);
}

struct walk_leg walk_leg(const struct walk *walk, int64_t played_us) {
    bool aside = is_on_detour(walk, played_us);
    const struct course *course = aside ? &walk->detour : &walk->route;
    int64_t time_us = aside ? detour_time_us(walk, played_us) : played_us;
    size_t ahead = course_ahead(course, time_us);
    struct walk_leg none = {.until_us = INT64_MIN};
    if (time_us < 0 || ahead == course->points.count || course->arc_mm)
        return none;
    int64_t left_us = ahead > 1 ? course->times_us.items[ahead - 2] : 0;
    struct walk_leg leg = {.from = course->points.items[ahead - 1],
                           .to = course->points.items[ahead],
                           .from_us = played_us - time_us + left_us,
                           .takes_us = course->times_us.items[ahead - 1] - left_us};
    leg.until_us = fixed_min(leg.from_us + leg.takes_us, aside ? walk->rejoin_us : walk->end_us);
    return leg.takes_us <= INT32_MAX ? leg : none;
}

static bool locate(const struct activity *activity, int64_t now_us, struct point *at) {
    if (!shown_entity_is_moved_by(activity->entity, &activity->job->op))
        return false;
    *at = walk_position(walk_of(activity), playhead_at(&activity->head, now_us));
    return true;
}

struct polyline {
    struct point *points;
    size_t count;
};

static void extend(struct polyline *line, struct point point) {
    if (!line->count || !point_equal(line->points[line->count - 1], point))
        line->points[line->count++] = point;
}

/* Returns the path from the walker's position to the route's point at `to_us`, which may be behind
 * it. The path is in scratch memory. */
static struct polyline path_to(struct render *render, const struct walk *walk, int64_t played_us,
                               int64_t to_us) {
    const struct course *route = &walk->route;
    size_t room = walk->detour.points.count + route->points.count + 3;
    struct polyline line = {SCRATCH(render, struct point, room), 0};
    if (is_on_detour(walk, played_us)) {
        int64_t time_us = detour_time_us(walk, played_us);
        extend(&line, course_position(&walk->detour, time_us));
        for (size_t i = course_ahead(&walk->detour, time_us); i < walk->detour.points.count; i++)
            extend(&line, walk->detour.points.items[i]);
        played_us = walk->rejoin_us;
    }
    extend(&line, course_position(route, played_us));
    size_t from = course_ahead(route, played_us);
    size_t to = course_ahead(route, to_us);
    for (size_t i = from; i < to; i++)
        extend(&line, route->points.items[i]);
    for (size_t i = from; i > to; i--)
        extend(&line, route->points.items[i - 1]);
    extend(&line, course_position(route, to_us));
    return line;
}

static bool describe(struct render *render, const struct activity *activity, struct cue *cue) {
    const struct walk *walk = walk_of(activity);
    const struct op *op = &activity->job->op;
    int64_t played_us = playhead_at(&activity->head, render->now_us);
    if (!shown_entity_is_moved_by(activity->entity, op) || !activity->entity->exists ||
        played_us >= walk->end_us)
        return false;
    *cue = (struct cue){.kind = CUE_MOVE, .op = op->id, .actor = op->actor};
    if (op->kind == OP_MOVE) {
        int64_t speed = fixed_scale(points_length(op->points), SECOND_US, op->duration_us);
        cue->points = op->points;
        cue->speed = activity->head.rate ? fixed_max(speed, 1) : 0;
        cue->arc_mm = op->arc_mm;
        cue->link = op->link;
        cue->duration_us = op->duration_us;
        cue->offset_us = played_us;
        return true;
    }
    struct polyline line = path_to(render, walk, played_us, walk->end_us);
    cue->points = (struct points){line.points, line.count};
    cue->speed = fixed_scale(op->speed, activity->head.rate, FIXED_ONE);
    return true;
}

static int64_t wanted_rate(const struct render *render, const struct walk *walk) {
    const struct activity *activity = &walk->activity;
    if (render->frozen || walk->yielding || walk->halted_at)
        return 0;
    bool catches_up =
        activity->job->op.kind == OP_ROUTE && playhead_lag_us(&activity->head, render->now_us) > 0;
    int64_t rate = catches_up ? shown_entity_catch_up(activity->entity).route_rate : FIXED_ONE;
    return walk->avoider.rate_limit ? fixed_min(rate, walk->avoider.rate_limit) : rate;
}

static struct job *first_waiting(const struct walk *walk) {
    return OWNER_OF(walk->activity.job->waiting.first, struct job, in_waiting);
}

static void schedule(struct render *render, struct activity *activity) {
    const struct walk *walk = walk_of(activity);
    const struct op *op = &activity->job->op;
    int64_t waiting_us =
        activity->job->waiting.first ? first_waiting(walk)->op.duration_us : NEVER_US;
    if (walk->halted_at) {
        activity_wake_at(
            render, activity,
            fixed_min(playhead_reaches_us(&activity->head, waiting_us), walk->halted_at->retry_us));
        return;
    }
    int64_t goal_us = fixed_min(fixed_min(walk->end_us, waiting_us), transits_next_us(walk));
    if (walk->next_event < op->events.count)
        goal_us = fixed_min(goal_us, op->events.items[walk->next_event].at_us);
    activity_wake_at(render, activity,
                     fixed_min(playhead_reaches_us(&activity->head, goal_us),
                               playhead_catches_up_us(&activity->head)));
}

static void pace(struct render *render, struct activity *activity) {
    struct walk *walk = walk_of(activity);
    playhead_set(&activity->head, render->now_us, playhead_at(&activity->head, render->now_us),
                 wanted_rate(render, walk));
    if (walk->avoider.rate_limit >= FIXED_ONE && !playhead_lag_us(&activity->head, render->now_us))
        walk->avoider.rate_limit = 0;
    activity_show(render, activity);
    schedule(render, &walk->activity);
}

static void drop_detour(struct render *render, struct walk *walk) {
    pool_free(&render->pool, walk->detour.points.items);
    pool_free(&render->pool, walk->detour.times_us.items);
    walk->detour = (struct course){0};
    transits_follow_detour(render, walk);
}

static void finish(struct render *render, struct walk *walk) {
    struct activity *activity = &walk->activity;
    const struct op *op = &activity->job->op;
    struct shown_entity *entity = activity->entity;
    drop_detour(render, walk);
    crowd_leave(render, walk);
    if (op->kind == OP_ROUTE) {
        /* In the simulation, an arrival comes before everything else at its instant. */
        struct last_write written = {op->stamp_us + walk->end_us, walk->end_us ? 0 : op->id};
        shown_entity_turn(entity, written,
                          walk->facing.set
                              ? walk->facing.value
                              : course_facing(&walk->route, walk->end_us, entity->facing));
    }
}

static void arrive(struct render *render, struct walk *walk) {
    struct job *job = walk->activity.job;
    finish(render, walk);
    shown_entity_halt(render, walk->activity.entity, &job->op,
                      course_position(&walk->route, walk->end_us));
    job_end(render, job);
}

static void release_waiting(struct render *render, struct walk *walk, int64_t played_us) {
    enum drift_cause cause = walk->activity.entity->blame.cause;
    for (struct job *job = NULL; (job = first_waiting(walk)) && job->op.duration_us <= played_us;) {
        list_remove(&walk->activity.job->waiting, &job->in_waiting);
        job->blame = (struct blame){cause ? cause : CAUSE_STALL, job->op.target, NULL};
        job_start(render, job);
    }
}

static void reach_events(struct render *render, struct walk *walk, int64_t played_us) {
    struct job *job = walk->activity.job;
    while (walk->next_event < job->op.events.count &&
           job->op.events.items[walk->next_event].at_us <= played_us)
        event_reach(render, job, walk->next_event++, walk->activity.entity);
}

/* Passes the doors that the walker has reached, up to the first that halts it. Returns the
 * resulting playhead time. */
static int64_t pass_doors(struct render *render, struct walk *walk) {
    struct playhead *head = &walk->activity.head;
    int64_t played_us = playhead_at(head, render->now_us);
    for (struct door_transit *next = NULL; (next = transits_reached(walk, played_us));) {
        if (transit_must_wait(render, next)) {
            played_us = next->enter_us;
            playhead_set(head, render->now_us, played_us, head->rate);
            break;
        }
        reach_events(render, walk, next->enter_us);
        transit_enter(render, next);
    }
    transits_pass(render, walk, played_us);
    return played_us;
}

static void wake(struct render *render, struct wakeup *wakeup) {
    struct walk *walk = OWNER_OF(wakeup, struct walk, activity.wakeup);
    struct activity *activity = &walk->activity;
    bool was_halted = walk->halted_at != NULL;
    int64_t played_us = pass_doors(render, walk);
    if (was_halted != (walk->halted_at != NULL))
        crowd_set_off(render, walk);
    bool arrived = played_us >= walk->end_us;
    if (arrived)
        arrive(render, walk);
    if (!walk->halted_at)
        reach_events(render, walk, arrived ? NEVER_US : played_us);
    release_waiting(render, walk, arrived ? NEVER_US : played_us);
    if (arrived)
        activity_end(render, activity);
    else if (activity->head.rate != wanted_rate(render, walk))
        pace(render, activity);
    else
        schedule(render, &walk->activity);
}

static int64_t lag_us(const struct activity *activity, int64_t now_us) {
    return playhead_lag_us(&activity->head, now_us);
}

/* A walk's barrier keeps motions away. So this is called only if it had arrived and is walking back
 * from beyond a stop. */
static enum drift_cause delay(const struct activity *activity, int64_t now_us) {
    (void)activity;
    (void)now_us;
    return CAUSE_STALL;
}

static const struct activity_kind walk_kind = {.recovery = RECOVERY_ROUTE,
                                               .wake = wake,
                                               .schedule = schedule,
                                               .pace = pace,
                                               .describe = describe,
                                               .locate = locate,
                                               .lag_us = lag_us,
                                               .delay = delay};

void walk_lay_out(struct job *job) {
    const struct op *op = &job->op;
    struct walk *walk = job->walk = JOB_NEW(job, struct walk, 1);
    int64_t *times = JOB_NEW(job, int64_t, op->points.count - 1);
    if (op->kind == OP_ROUTE)
        course_time(op->points, op->speed, times);
    else
        times[0] = op->duration_us;
    walk->route = (struct course){op->points, {times, op->points.count - 1}, op->arc_mm, false};
    walk->end_us = course_duration_us(&walk->route);
    walk->facing = op->facing;
    activity_lay_out(&walk->activity, &walk_kind, &job->parts[0]);
    job->stoppable_us = op->stamp_us + walk->end_us;
}

void walk_prepare(struct render *render, struct job *job) {
    activity_prepare(render, &job->walk->activity);
}

bool walk_avoids(const struct walk *walk) {
    const struct kind *kind = walk->activity.entity->kind;
    return walk->activity.job->op.kind == OP_ROUTE && kind && kind->avoidance;
}

void walk_start(struct render *render, struct job *job) {
    struct walk *walk = job->walk;
    struct activity *activity = &walk->activity;
    activity->head = (struct playhead){.origin_us = job->op.stamp_us, .since_us = render->now_us};
    if (walk->detour.points.count) { /* see walk_hand_over */
        activity->head.played_us = fixed_min(walk->rejoin_us - course_duration_us(&walk->detour),
                                             render->now_us - job->op.stamp_us);
        transits_follow_detour(render, walk);
    }
    activity_begin(render, activity);
    shown_entity_claim(render, activity->entity, &job->op, job->op.points.items[0]);
    crowd_set_off(render, walk);
    pace(render, activity);
}

bool walk_delay_job(struct render *render, struct job *motion, struct job *job) {
    struct walk *walk = motion->walk;
    bool started = motion->stage == JOB_STARTED;
    if (started && (!activity_is_going(&walk->activity) ||
                    (!motion->waiting.first &&
                     playhead_at(&walk->activity.head, render->now_us) >= job->op.duration_us)))
        return false;
    list_append(&motion->waiting, &job->in_waiting);
    if (started)
        schedule(render, &walk->activity);
    return true;
}

void walk_set_detour(struct render *render, struct walk *walk, struct points way) {
    int64_t *times = pool_alloc(&render->pool, way.count, sizeof *times);
    course_time(way, walk->activity.job->op.speed, times);
    way.items = pool_copy(&render->pool, way.items, way.count * sizeof *way.items);
    walk->detour = (struct course){.points = way, .times_us = {times, way.count - 1}};
}

static void take_detour(struct render *render, struct walk *walk, struct points way,
                        int64_t rejoin_us) {
    struct playhead *head = &walk->activity.head;
    drop_detour(render, walk);
    walk_set_detour(render, walk, way);
    walk->rejoin_us = rejoin_us;
    int64_t played_us = rejoin_us - course_duration_us(&walk->detour);
    playhead_set(head, render->now_us, fixed_min(played_us, render->now_us - head->origin_us),
                 head->rate);
    transits_follow_detour(render, walk);
}

struct points walk_detour_after(const struct walk *walk, int64_t played_us) {
    if (!is_on_detour(walk, played_us))
        return (struct points){0};
    size_t ahead = course_ahead(&walk->detour, detour_time_us(walk, played_us));
    return (struct points){walk->detour.points.items + ahead, walk->detour.points.count - ahead};
}

void walk_change_plan(struct render *render, struct walk *walk, struct points way,
                      int64_t rejoin_us, int64_t rate_limit) {
    if (way.count)
        take_detour(render, walk, way, rejoin_us);
    walk->yielding = !rate_limit;
    bool limits = rate_limit < shown_entity_catch_up(walk->activity.entity).route_rate;
    walk->avoider.rate_limit = limits ? rate_limit : 0;
    pace(render, &walk->activity);
}

void walk_hand_over(struct render *render, struct walk *walk, struct walk *next) {
    struct activity *activity = &walk->activity;
    struct shown_entity *entity = activity->entity;
    const struct op *op = &activity->job->op;
    struct polyline rest =
        path_to(render, walk, playhead_at(&activity->head, render->now_us), walk->end_us);
    struct polyline then = path_to(render, next, 0, next->end_us);
    struct polyline onward = {SCRATCH(render, struct point, rest.count + then.count), 0};
    for (size_t i = 0; i < rest.count; i++)
        extend(&onward, rest.points[i]);
    for (size_t i = 0; i < then.count; i++)
        extend(&onward, then.points[i]);
    struct points way =
        crowd_straighten(render, walk, (struct points){onward.points, onward.count});
    if (next->end_us - walk_time_for_us(next, points_length(way)) >
        render->now_us - next->activity.job->op.stamp_us)
        return; /* it would be ahead of the simulation */
    walk_set_detour(render, next, way);
    next->rejoin_us = next->end_us;
    finish(render, walk);
    entity->at = course_position(&walk->route, walk->end_us);
    job_end(render, activity->job);
    release_waiting(render, walk, NEVER_US);
    activity_end(render, activity);
    if (!activity_is_going(&next->activity)) {
        drop_detour(render, next);
        shown_entity_halt(render, entity, op, entity->at);
    }
}

void walk_stop(struct render *render, struct job *job, const struct op *stop) {
    struct walk *walk = job->walk;
    struct activity *activity = &walk->activity;
    int64_t former_end_us = walk->end_us;
    int64_t end_us = fixed_min(stop->duration_us, former_end_us);
    bool started = job->stage == JOB_STARTED;
    bool going = started && activity_is_going(activity);
    bool shown = started && shown_entity_is_moved_by(activity->entity, &job->op);
    walk->facing = stop->facing;
    walk->end_us = end_us;
    transits_cut(render, walk);
    if (!going && !shown)
        return;
    int64_t played_us = going ? playhead_at(&activity->head, render->now_us) : former_end_us;
    playhead_set(&activity->head, render->now_us, played_us, FIXED_ONE);
    if (!going) {
        activity_begin(render, activity);
        activity->entity->heading = (struct last_write){0};
    }
    crowd_set_off(render, walk);
    if (shown &&
        (played_us > end_us || (is_on_detour(walk, played_us) && walk->rejoin_us > end_us))) {
        struct polyline way = path_to(render, walk, played_us, end_us);
        take_detour(render, walk,
                    crowd_straighten(render, walk, (struct points){way.points, way.count}), end_us);
        drift_blame(render, activity->entity,
                    (struct blame){.cause = played_us > end_us ? CAUSE_STALL : CAUSE_AVOIDANCE});
    }
    pace(render, activity);
}
