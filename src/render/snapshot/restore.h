/* The steps of a restore, which restore.c calls. Each fails the pool if what it reads is damaged.
 * The renderer's time is 0 until all are done, so a wakeup that is overdue in a freeze keeps its
 * place in the order. */
#pragma once

#include "render/snapshot/format.h"

/* restore_job.c: sets up a job that is not coming, with its entries in the queue. */
void restore_job(struct render *render, struct job *job, const struct saved_job *saved);
/* Call once every job exists. Adds the jobs that wait for this one. */
void restore_job_links(struct render *render, struct job *job, const struct saved_job *saved);
/* Adds poised jobs, by their ids, to a list of waiters. */
void restore_waiters(struct render *render, struct list *waiters, struct ints ids);
/* Returns the job of an operation that has entered the queue. */
struct job *restored_job(struct render *render, int64_t id);

/* verify.c: call last, with the time set. Checks what must hold between the members, if the
 * renderer is to play on without crashing or hanging. */
void verify_restored(struct render *render);
