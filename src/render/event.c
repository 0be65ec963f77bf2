/* Fires, defers and withdraws the events of clips and moves. */
#include "render/activity.h"

#include "render/job.h"
#include "render/shown_entity.h"

void events_lay_out(struct job *job) {
    const struct op *op = &job->op;
    if (!op->events.count)
        return;
    size_t sources = op->controllers.count ? op->controllers.count : 1;
    job->events = JOB_NEW(job, struct job_event, op->events.count);
    job->first_events = JOB_NEW(job, size_t, sources);
    for (size_t i = 0; i < sources; i++)
        job->first_events[i] = op->events.count;
    for (size_t i = op->events.count; i-- > 0;) {
        size_t *first = &job->first_events[op->events.items[i].controller];
        job->events[i] = (struct job_event){.job = job, .next = *first};
        *first = i;
    }
}

size_t event_first(const struct job *job, size_t controller) {
    return job->first_events ? job->first_events[controller] : 0;
}

void events_prepare(struct render *render, struct job *job) {
    for (size_t i = 0; i < job->op.events.count; i++)
        if (job->op.events.items[i].slot && !job->events[i].spent)
            job->events[i].barrier = queue_add_barrier(&render->queue, event_channel(job, i));
}

static void lift_barrier(struct render *render, struct job_event *event) {
    struct queue_entry *barrier = event->barrier;
    event->barrier = NULL;
    event->spent = true;
    if (barrier)
        queue_remove_barrier(&render->queue, barrier);
}

static const struct controller *source_of(const struct job *job, size_t index) {
    const struct op *op = &job->op;
    return op->controllers.count ? &op->controllers.items[op->events.items[index].controller]
                                 : NULL;
}

void event_reach(struct render *render, struct job *job, size_t index,
                 struct shown_entity *entity) {
    const struct event *event = &job->op.events.items[index];
    if (event->slot) {
        lift_barrier(render, &job->events[index]);
        return;
    }
    struct cue common = {.op = job->op.id, .actor = entity->name, .event = event->name};
    const struct controller *source = source_of(job, index);
    shown_entity_emit_from(render, entity, source ? source->mask : 0, &common);
    if (event->foley && source && entity->kind && entity->kind->character) {
        struct cue foley = common;
        foley.kind = CUE_FOLEY;
        foley.clip = source->clip;
        render_cue(render, &foley);
        return;
    }
    struct cue sound = common;
    struct cue vfx = common;
    sound.kind = CUE_SOUND;
    sound.sound = event->sound;
    vfx.kind = CUE_VFX;
    vfx.vfx = event->vfx;
    if (event->sound)
        render_cue(render, &sound);
    if (event->vfx)
        render_cue(render, &vfx);
}

static void fire(struct render *render, struct wakeup *wakeup) {
    struct job_event *event = OWNER_OF(wakeup, struct job_event, wakeup);
    struct job *job = event->job;
    size_t index = (size_t)(event - job->events);
    const struct controller *source = source_of(job, index);
    event_reach(render, job, index, job->parts[source ? source->track : 0].entity);
    job_release(render, job);
}

int64_t event_stamp_us(const struct job *job, size_t index) {
    const struct controller *source = source_of(job, index);
    return job->op.stamp_us + (source ? source->start_us : 0) + job->op.events.items[index].at_us;
}

void event_defer(struct render *render, struct job *job, size_t index, int64_t due_us) {
    struct job_event *event = &job->events[index];
    if (event->spent)
        return;
    event->spent = true;
    event->wakeup.fire = fire;
    wakeup_set(render, &event->wakeup, fixed_max(due_us, event_stamp_us(job, index)), WAKEUP_EVENT,
               job->op.id, index);
    job_retain(render, job);
}

void event_withdraw(struct render *render, struct job *job, size_t index) {
    struct job_event *event = &job->events[index];
    if (event->wakeup.node.place) {
        heap_remove(&render->wakeups, &event->wakeup.node);
        job_release(render, job);
    }
    lift_barrier(render, event);
}
