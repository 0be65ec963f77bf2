/* An operation's way through the renderer. A kind of operation is a row in job.c and its functions.
 */
#ifndef TROUPE_RENDER_JOB_H
#define TROUPE_RENDER_JOB_H

#include "render/state.h"

struct job *job_create(struct render *render);
/* Takes in a decoded operation, which may come from a file and is checked. */
void job_accept(struct render *render, struct job *job);
void job_enqueue(struct render *render, struct job *job);
/* The queue's handler; the context is the renderer. */
void job_handle(void *context, const struct queue_entry *entry);
/* For one that has been handled, and then kept waiting. */
void job_start(struct render *render, struct job *job);
/* Starts the jobs that were waiting for what the figure did to give way. */
void jobs_retry(struct render *render, struct shown_entity *figure);
/* Whether a motion for that part of the figure is in the queue, or with `poised`, is past it. */
bool jobs_want(const struct shown_entity *figure, int64_t mask, bool poised);

void job_release_holds(struct render *render, struct job *job, bool blocks_only);
/* Records that the operation has finished or given way. */
void job_end(struct render *render, struct job *job);

/* A job that nothing uses is freed once no `stop` can name it. */
void job_retain(struct render *render, struct job *job);
void job_let_go(struct render *render, struct job *job);
void jobs_collect(struct render *render);
void job_free(struct render *render, struct job *job);

#define JOB_NEW(job, type, count) ((type *)arena_alloc(&(job)->arena, count, sizeof(type)))
/* Starts a poised job, if it now can. */
void job_retry(struct render *render, struct job *job);

/* For a poised job that waits outside the queue. job_wait_in returns true. */
bool job_wait_in(struct job *job, struct list *waiters);
void job_stop_waiting(struct job *job);
void job_retry_at(struct render *render, struct job *job, int64_t due_us);
/* Has all that wait in the list try again, at this instant. */
void jobs_wake(struct render *render, struct list *waiters);

#endif
