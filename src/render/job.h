/* Jobs: operations on their way through the renderer. A job is accepted, waits in the queue, is
 * handled, may wait again ("poised"), starts, and ends. What each kind does is named by its OP row
 * in record/kinds.inl. */
#pragma once

#include "render/state.h"

/* ---- The RENDER slots of an OP row. A kind needs `start` or SENDS; the rest are optional. */

/* Returns whether the renderer can rely on the operation's values, which may come from a file. */
typedef bool job_check_fn(const struct op *op);
/* Allocates what the job needs, when its tick has arrived. */
typedef void job_lay_out_fn(struct job *job);
/* Adds the job's barriers when the queue hands it over. Having this slot means that the kind takes
 * time, and calls job_end itself. */
typedef void job_prepare_fn(struct render *render, struct job *job);
/* Performs the operation, and sends its cues with render_cue. */
typedef void job_start_fn(struct render *render, struct job *job);
/* Ends the job early, because it is the target of `stop`. */
typedef void job_stop_fn(struct render *render, struct job *job, const struct op *stop);
/* Applies an operation of this kind that `stop` carries to undo a withdrawn one. */
typedef void job_restore_fn(struct render *render, const struct op *restore, const struct op *stop);

#define OP(number, NAME, name, flags, parts) parts
#define RENDER(slot, function) job_##slot##_fn function;
#include "record/expand.inl"

struct job_kind {
    job_check_fn *check;
    job_lay_out_fn *lay_out;
    job_prepare_fn *prepare;
    job_start_fn *start;
    job_stop_fn *stop;
    job_restore_fn *restore;
    enum cue_kind cue; /* from SENDS */
};

extern const struct job_kind job_kinds[OP_KIND_COUNT];

/* ---- A job's stages */

struct job *job_create(struct render *render);
/* Checks the job's decoded operation, without looking at the content. Fails the pool if it is
 * damaged. */
void job_accept(struct render *render, struct job *job);
/* Adds the job to those that wait to enter the queue. */
void job_add_coming(struct render *render, struct job *job);
void job_lay_out(struct render *render, struct job *job);
/* Adds an unstarted job to the lists of its entities and its door. */
void job_enlist(struct render *render, struct job *job);
void job_enqueue(struct render *render, struct job *job);
/* Takes a job that has reached the front of the queue. `context` is the renderer. */
void job_handle(void *context, const struct queue_entry *entry);
/* Starts a job that has been handled. */
void job_start(struct render *render, struct job *job);
/* Removes the barriers that the job holds: those from `also_blocks`, or else the others. */
void job_release_holds(struct render *render, struct job *job, bool blocks_only);
/* Records that the operation has finished or given way. */
void job_end(struct render *render, struct job *job);

/* ---- Waiting outside the queue */

/* Tries to start the jobs that were waiting for the entity's activities to give way. */
void jobs_retry(struct render *render, struct shown_entity *entity);
/* Returns whether a motion for that part of the entity is waiting. With `poised`, counts only a
 * motion that has left the queue. */
bool jobs_want(const struct shown_entity *entity, int64_t mask, bool poised);
/* Adds a poised job to a list of waiters. Always returns true. */
bool job_wait_in(struct job *job, struct list *waiters);
void job_stop_waiting(struct job *job);
/* Makes a poised job try to start again at that time. */
void job_retry_at(struct render *render, struct job *job, int64_t due_us);
/* Makes every job in the list try to start again at this instant. */
void jobs_wake(struct render *render, struct list *waiters);

/* ---- Memory. Jobs are reference counted. */

#define JOB_NEW(job, type, count) ((type *)arena_alloc(&(job)->arena, count, sizeof(type)))

void job_retain(struct render *render, struct job *job);
void job_release(struct render *render, struct job *job);
/* Frees the jobs that nothing uses and that no later `stop` can name. */
void jobs_collect(struct render *render);
void job_free(struct render *render, struct job *job);

/* ---- intake.c, for job_accept and job_lay_out */

/* Fails the pool unless the renderer can rely on the operation. */
void intake_check(struct render *render, const struct op *op);
/* Works out the job's channels and parts. An ARB has a part for each track, in order. */
void intake_lay_out(struct render *render, struct job *job);

/* ---- Waits outside the queue, which keep a cause before its effect on screen.
 *
 * sight_wait.c: a `see` or a `lose` starts once the renderer shows what the simulation saw: both
 * entities have got to where they were, and the doors and walls between them have changed. It waits
 * only for earlier operations, and takes no entity's channel. So it delays nothing but its
 * reactions, and no wait can be circular. */

/* Returns whether the job must wait. If so, it is retried when that may have changed. */
bool sighting_must_wait(struct render *render, struct job *job);

/* Call for every job when it enters the queue, and when it starts or is withdrawn. */
void sightings_note_entry(struct render *render, struct job *job);
void sightings_note_exit(struct render *render, struct job *job);

/* ---- route_wait.c: an operation that happens along an actor's route, such as a footstep, waits
 * until the actor is shown at that point. See op_is_on_way. */

/* Returns whether the job that is being handled must wait. If so, it is started when the time
 * comes. */
bool route_must_wait(struct render *render, struct job *job);
/* Makes a job that waits for no walk see at that time whether it can start. */
void route_wait_until(struct render *render, struct job *job, int64_t due_us);
/* Call when any job starts or is withdrawn. */
void route_wait_note_start(struct render *render, struct job *target);
