/* Drift: measures each entity's lag once a tick, records episodes of lag, and requests resyncs.
 * Only entities that may be late are watched, so those on time cost nothing. */
#pragma once

#include "render/state.h"

struct drift {
    struct shown_entity *entity;
    struct link in_render;
    /* The last sample. */
    int64_t lag_us, sampled_us, rate;
    enum recovery recovery;
    bool cut; /* a clip was cut since then */
    bool resyncing;

    struct episode episode; /* its id is 0 between episodes */
    int64_t high_since_us;
    int64_t recovered_us[RECOVERY_COUNT];
};

/* Starts watching an entity that may be about to fall behind. */
void drift_watch(struct render *render, struct shown_entity *entity);
/* Records why an entity is falling behind, and watches it. */
void drift_blame(struct render *render, struct shown_entity *entity, struct blame blame);
/* Call when a job starts late. This catches the lag even if the job takes no time. */
void drift_note_start(struct render *render, const struct job_part *part);
/* Credits the next lag that the entity recovers to a clip that was cut, loops or is skippable. */
void drift_note_cut(struct shown_entity *entity);

void drift_step(struct render *render);
/* Call at the last tick. Ends the open episodes as not recovered. */
void drift_close(struct render *render);

/* ---- blame.c: finds why an operation is late, for each entity that performs it. */

/* Returns why one part of a job has not started. */
struct blame blame_part(struct render *render, const struct job_part *part);
/* Returns the activity of the part's entity that cannot be interrupted yet, or no cause if there is
 * none. */
struct blame blame_delay(const struct render *render, const struct job_part *part);

/* These set the blame of a job and its parts: when it leaves the queue, and if it must then wait
 * for an activity. */
void blame_release(struct render *render, struct job *job, const struct queue_entry *entry);
void blame_poise(struct render *render, struct job *job);
