/* Operations that fall on an actor's way. A walk or a flight releases them as it gets there; behind
 * any other target they are as late as that was to start. */
#include "render/way.h"

#include "render/job.h"
#include "render/walk.h"

static void ring(struct render *render, struct wakeup *wakeup) {
    job_start(render, OWNER_OF(wakeup, struct job, wakeup));
}

static void follow(struct render *render, struct job *job, const struct job *target) {
    enum drift_cause cause = target->blame.cause;
    job->blame = (struct blame){cause ? cause : CAUSE_STALL, target->op.id, NULL};
    job->wakeup.ring = ring;
    wakeup_set(render, &job->wakeup, target->started_us + job->op.duration_us, WAKEUP_EVENT,
               job->op.id, 0);
}

bool way_detain(struct render *render, struct job *job) {
    struct job *target = op_is_on_way(&job->op) && job->op.target < job->op.id
                             ? map_get(&render->jobs, (uint64_t)job->op.target)
                             : NULL;
    if (!target)
        return false;
    if (target->walk)
        return walk_detain(render, target, job);
    if (target->stage != JOB_STARTED)
        list_append(&target->waiting, &job->in_way);
    else if (target->started_us + job->op.duration_us > render->now_us)
        follow(render, job, target);
    else
        return false;
    return true;
}

void way_begin(struct render *render, struct job *target) {
    target->started_us = render->now_us;
    while (!target->walk && target->waiting.first) {
        struct job *job = OWNER_OF(target->waiting.first, struct job, in_way);
        list_remove(&target->waiting, &job->in_way);
        follow(render, job, target);
    }
}
