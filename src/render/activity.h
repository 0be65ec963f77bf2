/* An activity is something that an entity is shown doing over time: a walk, a flight or a track of
 * clips. These functions are common to all of them. */
#pragma once

#include "render/state.h"

static inline struct queue_channel activity_channel(const struct activity *activity) {
    return (struct queue_channel){activity->entity->id, (uint32_t)activity->mask};
}

void activity_lay_out(struct activity *activity, const struct activity_kind *kind,
                      const struct job_part *part);
/* Adds a barrier on the activity's part of the entity. Call from the queue's handler. */
void activity_prepare(struct render *render, struct activity *activity);
void activity_begin(struct render *render, struct activity *activity);
bool activity_is_going(const struct activity *activity);
/* Removes the activity's barrier, if it still has one. That may start other jobs. */
void activity_release(struct render *render, struct activity *activity);
/* Ends and releases the activity, and starts any motion that was waiting for it. */
void activity_end(struct render *render, struct activity *activity);

void activity_wake_at(struct render *render, struct activity *activity, int64_t due_us);
/* Sends the cue that describes the activity. */
void activity_show(struct render *render, struct activity *activity);
void activities_show(struct render *render, struct shown_entity *entity);
/* Makes every activity choose its rate again, when a freeze begins or ends. */
void activities_pace(struct render *render);
/* Ends the entity's loops and skippable clips. */
void activities_end_idling(struct render *render, struct shown_entity *entity);

static inline struct catch_up shown_entity_catch_up(const struct shown_entity *entity) {
    return entity->kind ? entity->kind->catch_up : (struct catch_up){false, FIXED_ONE, NEVER_US};
}

/* ---- event.c: the events of clips and moves. An event with a handler holds a barrier on its
 * channel until it fires, which it does exactly once and never before its stamp. The renderer plays
 * other events by itself. */

static inline struct queue_channel event_channel(const struct job *job, size_t index) {
    return (struct queue_channel){fresh_channel_id(job->op.id, job->op.events.items[index].slot),
                                  (uint32_t)MASK_WHOLE};
}

void events_lay_out(struct job *job);
/* Adds the events' barriers. Call from the queue's handler. */
void events_prepare(struct render *render, struct job *job);
/* Returns the index of a controller's first event, or the number of events if it has none. */
size_t event_first(const struct job *job, size_t controller);

/* Call when the playhead reaches an event. One with a handler fires only the first time. */
void event_reach(struct render *render, struct job *job, size_t index, struct shown_entity *entity);
/* Returns the time at which the simulation expects the event. */
int64_t event_stamp_us(const struct job *job, size_t index);
/* Schedules an event whose clip has ended, for `due_us` or its stamp, whichever is later. */
void event_defer(struct render *render, struct job *job, size_t index, int64_t due_us);
/* Cancels an event. Its barrier is removed, and its withdrawn operations leave the queue
 * unperformed. */
void event_withdraw(struct render *render, struct job *job, size_t index);
