/* Why an operation is late, as seen by one of its performers. */
#ifndef TROUPE_RENDER_BLAME_H
#define TROUPE_RENDER_BLAME_H

#include "render/state.h"

/* Of a job that has not started. */
struct blame blame_part(const struct render *render, const struct job_part *part);
/* What the part's figure is still doing that cannot give way yet; no cause if nothing. */
struct blame blame_delay(const struct render *render, const struct job_part *part);

/* Settle the blame of a job and its parts: as it is handled, and if it then has to wait. */
void blame_release(struct render *render, struct job *job, const struct queue_entry *entry);
void blame_poise(struct render *render, struct job *job);

#endif
