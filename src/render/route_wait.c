/* Delays operations that happen along an actor's route. A walk or a flight releases them as it
 * reaches their points. Behind any other target, they are as late as the target was to start, or as
 * its clips have since become. */

#include "render/job.h"
#include "render/walk.h"

/* Returns how much later the target's clips are than the job already is, as after a freeze. */
static int64_t shortfall_us(struct render *render, const struct job *job) {
    const struct shown_entity *entity =
        job->op.actor ? map_get_text(&render->entities, job->op.actor) : NULL;
    int64_t lag_us = 0;
    if (!entity)
        return 0;
    LIST_EACH (activity, &entity->activities, struct activity, in_entity) {
        if (activity->job->op.id == job->op.target)
            lag_us = fixed_max(lag_us, activity->kind->lag_us(activity, render->now_us));
    }
    return lag_us - (render->now_us - job->op.stamp_us);
}

static void fire(struct render *render, struct wakeup *wakeup) {
    struct job *job = OWNER_OF(wakeup, struct job, wakeup);
    int64_t left_us = shortfall_us(render, job);
    if (left_us > 0)
        route_wait_until(render, job, render->now_us + left_us);
    else
        job_start(render, job);
}

void route_wait_until(struct render *render, struct job *job, int64_t due_us) {
    job->wakeup.fire = fire;
    wakeup_set(render, &job->wakeup, due_us, WAKEUP_EVENT, job->op.id, 0);
}

static void follow(struct render *render, struct job *job, const struct job *target) {
    enum drift_cause cause = target->blame.cause;
    job->blame = (struct blame){cause ? cause : CAUSE_STALL, target->op.id, NULL};
    route_wait_until(render, job, target->started_us + job->op.duration_us);
}

bool route_must_wait(struct render *render, struct job *job) {
    struct job *target = op_is_on_way(&job->op) && job->op.target < job->op.id
                             ? map_get(&render->jobs, (uint64_t)job->op.target)
                             : NULL;
    if (!target || target->stage == JOB_COMING)
        return false;
    if (target->walk)
        return walk_delay_job(render, target, job);
    if (target->stage != JOB_STARTED)
        list_append(&target->waiting, &job->in_waiting);
    else if (target->started_us + job->op.duration_us > render->now_us ||
             shortfall_us(render, job) > 0)
        follow(render, job, target);
    else
        return false;
    return true;
}

void route_wait_note_start(struct render *render, struct job *target) {
    target->started_us = render->now_us;
    while (!target->walk && target->waiting.first) {
        struct job *job = OWNER_OF(target->waiting.first, struct job, in_waiting);
        list_remove(&target->waiting, &job->in_waiting);
        follow(render, job, target);
    }
}
