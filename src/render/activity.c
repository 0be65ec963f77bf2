/* What walks, flights and clips have in common. */
#include "render/activity.h"

#include "render/arb.h"
#include "render/drift.h"
#include "render/job.h"

void activity_prepare(struct render *render, struct activity *activity,
                      const struct activity_kind *kind, const struct job_part *part) {
    activity->kind = kind;
    activity->job = part->job;
    activity->figure = part->figure;
    activity->mask = part->mask;
    activity->index = (size_t)(part - part->job->parts);
    activity->barrier = queue_add_barrier(
        &render->queue, (struct queue_channel){part->figure->id, (uint32_t)part->mask});
}

void activity_begin(struct render *render, struct activity *activity) {
    list_append(&activity->figure->activities, &activity->in_figure);
    list_append(&render->activities, &activity->in_render);
    job_retain(render, activity->job);
}

bool activity_is_going(const struct activity *activity) {
    return list_has(&activity->figure->activities, &activity->in_figure);
}

void activity_release(struct render *render, struct activity *activity) {
    struct queue_entry *barrier = activity->barrier;
    activity->barrier = NULL;
    if (barrier)
        queue_remove_barrier(&render->queue, barrier);
}

void activity_end(struct render *render, struct activity *activity) {
    heap_remove(&render->wakeups, &activity->wakeup.node);
    list_remove(&activity->figure->activities, &activity->in_figure);
    list_remove(&render->activities, &activity->in_render);
    jobs_wake(render, &activity->job->waiters);
    job_let_go(render, activity->job);
    activity_release(render, activity);
    jobs_retry(render, activity->figure);
}

void activity_wake_at(struct render *render, struct activity *activity, int64_t due_us) {
    wakeup_set(render, &activity->wakeup, due_us, WAKEUP_ACTIVITY, activity->job->op.id,
               activity->index);
}

void activity_show(struct render *render, struct activity *activity) {
    struct cue cue;
    if (activity->kind->describe(render, activity, &cue))
        render_cue(render, &cue);
}

void activities_show(struct render *render, struct shown_entity *figure) {
    LIST_EACH (activity, &figure->activities, struct activity, in_figure) {
        activity_show(render, activity);
    }
}

void activities_pace(struct render *render) {
    LIST_EACH (activity, &render->activities, struct activity, in_render) {
        activity->kind->pace(render, activity);
        if (!render->frozen && activity->kind->lag_us(activity, render->now_us))
            drift_blame(render, activity->figure, (struct blame){.cause = CAUSE_STALL});
        arena_reset(&render->scratch);
    }
}

void activities_end_idling(struct render *render, struct shown_entity *figure) {
    /* Ending one may start others, so the search begins again each time. */
    for (struct link *link = figure->activities.first; link;) {
        struct activity *activity = OWNER_OF(link, struct activity, in_figure);
        link = link->next;
        if (arb_is_idling(activity)) {
            activity->kind->give_way(render, activity);
            link = figure->activities.first;
        }
    }
}
