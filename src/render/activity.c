/* Begins, wakes and ends activities. */
#include "render/activity.h"

#include "render/arb.h"
#include "render/crowd/crowd.h"
#include "render/drift.h"
#include "render/job.h"

void activity_lay_out(struct activity *activity, const struct activity_kind *kind,
                      const struct job_part *part) {
    activity->kind = kind;
    activity->job = part->job;
    activity->entity = part->entity;
    activity->mask = part->mask;
    activity->index = (size_t)(part - part->job->parts);
    activity->wakeup.fire = kind->wake;
}

void activity_prepare(struct render *render, struct activity *activity) {
    activity->barrier = queue_add_barrier(&render->queue, activity_channel(activity));
}

void activity_begin(struct render *render, struct activity *activity) {
    list_append(&activity->entity->activities, &activity->in_entity);
    list_append(&render->activities, &activity->in_render);
    job_retain(render, activity->job);
}

bool activity_is_going(const struct activity *activity) {
    return list_has(&activity->entity->activities, &activity->in_entity);
}

void activity_release(struct render *render, struct activity *activity) {
    struct queue_entry *barrier = activity->barrier;
    activity->barrier = NULL;
    if (barrier)
        queue_remove_barrier(&render->queue, barrier);
}

void activity_end(struct render *render, struct activity *activity) {
    heap_remove(&render->wakeups, &activity->wakeup.node);
    list_remove(&activity->entity->activities, &activity->in_entity);
    list_remove(&render->activities, &activity->in_render);
    crowd_note_change(render, activity->entity);
    jobs_wake(render, &activity->job->waiters);
    job_release(render, activity->job);
    activity_release(render, activity);
    jobs_retry(render, activity->entity);
}

void activity_wake_at(struct render *render, struct activity *activity, int64_t due_us) {
    wakeup_set(render, &activity->wakeup, due_us, WAKEUP_ACTIVITY, activity->job->op.id,
               activity->index);
}

void activity_show(struct render *render, struct activity *activity) {
    struct cue cue;
    crowd_note_change(render, activity->entity);
    if (activity->kind->describe(render, activity, &cue))
        render_cue(render, &cue);
}

void activities_show(struct render *render, struct shown_entity *entity) {
    LIST_EACH (activity, &entity->activities, struct activity, in_entity) {
        activity_show(render, activity);
    }
}

void activities_pace(struct render *render) {
    LIST_EACH (activity, &render->activities, struct activity, in_render) {
        activity->kind->pace(render, activity);
        if (!render->frozen && activity->kind->lag_us(activity, render->now_us))
            drift_blame(render, activity->entity, (struct blame){.cause = CAUSE_STALL});
        arena_reset(&render->scratch);
    }
}

void activities_end_idling(struct render *render, struct shown_entity *entity) {
    /* Ending one activity may start others, so the search restarts each time. */
    for (struct link *link = entity->activities.first; link;) {
        struct activity *activity = OWNER_OF(link, struct activity, in_entity);
        link = link->next;
        if (arb_is_idling(activity)) {
            activity->kind->give_way(render, activity);
            link = entity->activities.first;
        }
    }
}
